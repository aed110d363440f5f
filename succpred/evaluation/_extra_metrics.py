"""The metrics of `evaluate(scoring=...)`: scikit-learn's scorers, on held-out predictions.

A scorer expects a fitted estimator and X, but the pooled predictions come from a different model in
each fold. So the scorer is given a stand-in estimator, which looks the predictions up.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer

Scorer = Callable[..., float]


def named_scorers(scoring: Any, built_in: Collection[str]) -> dict[str, Scorer]:
    """Return the scorers in `scoring`, keyed by the names of their columns in the result."""
    if scoring is None:
        return {}
    if not isinstance(scoring, Mapping):
        listed = [scoring] if isinstance(scoring, str) or callable(scoring) else list(scoring)
        scoring = {s if isinstance(s, str) else getattr(s, "__name__", "score"): s for s in listed}
        if len(scoring) < len(listed):
            raise ValueError("Two scorers have the same name. Give scoring= as a dict.")
    # scikit-learn's "accuracy" and "precision" are already built in, under the same names.
    extra = {
        name: get_scorer(s) for name, s in scoring.items() if name not in built_in or s != name
    }
    if taken := sorted(extra.keys() & {*built_in, "status", "lysines", "sites"}):
        raise ValueError(f"The result already has a column {taken[0]!r}. Rename that scorer.")
    for name, scorer in extra.items():
        if not callable(scorer):
            raise TypeError(f"scoring= takes scorers or their names, and {name!r} is {scorer!r}.")
    return extra


def scorer_values(
    scorers: Collection[Scorer],
    prediction: tuple[np.ndarray, np.ndarray | None],
    table: pd.DataFrame,
    positive: np.ndarray,
    rows: np.ndarray,
) -> list[float]:
    """Apply each scorer to these rows of `table`. Its value is NaN if it cannot be computed."""
    labels = positive[rows].astype(int)
    if labels.all() or not labels.any():
        return [np.nan] * len(scorers)
    predictions, X, values = _StoredPredictions(*prediction), table.iloc[rows].set_axis(rows), []
    for scorer in scorers:
        try:
            values.append(float(scorer(predictions, X, labels)))
        except _NotPredictedError:
            values.append(np.nan)
    return values


class _NotPredictedError(Exception):
    """A scorer asked for probabilities or predicted labels that the model does not give."""


class _StoredPredictions(ClassifierMixin, BaseEstimator):
    """A stand-in estimator that returns stored predictions. X's index holds the row numbers."""

    classes_ = np.array([0, 1])

    def __init__(self, scores: np.ndarray, predicted: np.ndarray | None) -> None:
        self.scores = scores
        self.predicted = predicted

    def decision_function(self, X: pd.DataFrame) -> np.ndarray:
        return self.scores[X.index]

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        if self.scores.min() < 0 or self.scores.max() > 1:
            raise _NotPredictedError
        return np.column_stack([1 - self.scores[X.index], self.scores[X.index]])

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        if self.predicted is None:
            raise _NotPredictedError
        return self.predicted[X.index].astype(int)
