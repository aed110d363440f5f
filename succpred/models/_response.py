"""Scores and calls for the modified class, from any fitted classifier."""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from succpred.models._calibration import CalibratedThresholdClassifier
from succpred.sites import SiteIndexer, positive_mask


def last_step(model: Any, X: Any) -> tuple[Any, Any]:
    """Return a model's classifier and the features that it gets, so that X is encoded once."""
    model = model.estimator if isinstance(model, FrozenEstimator) else model
    if not isinstance(model, Pipeline):
        return model, X
    for _, step in model.steps[:-1]:
        if hasattr(step, "transform"):  # samplers act in fit only
            X = step.transform(X)
    return model[-1], X


def positive_column(model: Any, pos_label: Any = None) -> int:
    """Tell which of a fitted model's two classes is the modified one."""
    steps = getattr(model, "steps", [("", None)])
    if pos_label is None and isinstance(steps[0][1], SiteIndexer):
        pos_label = steps[0][1].pos_label
    return int(positive_mask(model.classes_, pos_label).argmax())


def scores_and_calls(model: Any, X: Any, pos_label: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """Return each site's score, higher if more likely modified, and whether it is called so."""
    classifier, features = last_step(model, X)
    column = positive_column(model, pos_label)
    if isinstance(classifier, CalibratedThresholdClassifier):
        probability = classifier.predict_proba(features)
        return probability[:, column], (probability[:, 1] >= classifier.threshold_) == column
    calls = classifier.predict(features) == model.classes_[column]
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(features)[:, column], calls
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(features) * (1 if column else -1), calls
    return calls.astype(float), calls
