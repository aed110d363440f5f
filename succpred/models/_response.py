"""Getting the scores and predictions of the modified class from any fitted classifier."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from succpred.classifiers import CalibratedThresholdClassifier, underlying_model
from succpred.encoders import EncoderUnion
from succpred.models._facts import stated_pos_label
from succpred.sites import SiteIndexer, Sites, has_standard_labels

MAX_ROWS_AT_ONCE = 20_000


def last_step(model: Any, X: Any) -> tuple[Any, Any]:
    """Return a model's final step and X transformed for it, so that X is encoded only once."""
    if not isinstance(model := underlying_model(model), Pipeline):
        return model, X
    for _, step in model.steps[:-1]:
        if hasattr(step, "transform"):  # samplers act in fit only
            X = step.transform(X)
    return last_step(model[-1], X)


def positive_column(model: Any, pos_label: Any = None) -> int:
    """Return the index of the modified class in a fitted model's `classes_`."""
    classes = np.asarray(model.classes_).tolist()
    label = stated_pos_label(model) if pos_label is None else pos_label
    if label is None and has_standard_labels(classes):
        label = 1
    if label not in classes:
        raise ValueError(
            f"This model does not say which of its classes, {classes}, is the modified one. Fit "
            f"it on 0/1 labels or booleans, such as y == {classes[0]!r}."
        )
    return classes.index(label)


def scores_and_predictions(
    model: Any, X: Any, pos_label: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each site's score, which is higher for likelier sites, and its boolean prediction."""
    classifier, features = last_step(model, X)
    column = positive_column(model, pos_label)
    if hasattr(classifier, "predict_proba"):
        probabilities = classifier.predict_proba(features)
        scores, second_class_scores = probabilities[:, column], probabilities[:, 1]
    elif hasattr(classifier, "decision_function"):
        second_class_scores = classifier.decision_function(features)
        scores = second_class_scores if column else -second_class_scores
    else:
        predicted = classifier.predict(features) == model.classes_[column]
        return predicted.astype(float), predicted
    if isinstance(classifier, CalibratedThresholdClassifier):  # `predict` would score X again
        return scores, (second_class_scores >= classifier.threshold_) == column
    return scores, classifier.predict(features) == model.classes_[column]


def site_scores(model: Any, X: pd.DataFrame, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
    """Return `scores_and_predictions` of a validated site table, in blocks that limit the memory.

    `sites` is the validated form of X. A model that needs nothing else from X gets it directly.
    """
    steps = getattr(underlying_model(model), "steps", [])
    takes_sites = [type(step) for _, step in steps[:2]] == [SiteIndexer, EncoderUnion]
    takes_sites = takes_sites and steps[1][1].reads_only_sites
    scores, predicted = np.empty(len(X)), np.empty(len(X), dtype=bool)
    for rows, block in sites.blocks(MAX_ROWS_AT_ONCE):
        scores[rows], predicted[rows] = scores_and_predictions(
            model, block if takes_sites else X.iloc[rows]
        )
    return scores, predicted


def threshold_of(model: Any) -> float | None:
    """Return a model's decision threshold for the modified class, or None if it exposes none."""
    last = underlying_model(model)
    while isinstance(last, Pipeline):
        last = underlying_model(last[-1])
    threshold = getattr(last, "threshold_", getattr(last, "best_threshold_", None))
    if threshold is None or positive_column(model):
        return threshold
    return 1 - threshold if hasattr(last, "predict_proba") else -threshold
