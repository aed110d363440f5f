"""How much each feature matters, by any kind of ranker."""

from typing import Any

import numpy as np
from sklearn.base import clone


def feature_importances(ranker: Any, X: Any, y: np.ndarray) -> np.ndarray:
    """Score the features with an estimator's importances or coefficients, or a score function."""
    if hasattr(ranker, "fit"):
        fitted = clone(ranker).fit(X, y)
        fitted = fitted[-1] if hasattr(fitted, "steps") else fitted
        if hasattr(fitted, "feature_importances_"):
            scores = fitted.feature_importances_
        elif hasattr(fitted, "coef_"):
            scores = np.abs(np.atleast_2d(fitted.coef_)).sum(axis=0)
        else:
            raise TypeError(f"The ranker {ranker!r} has neither feature_importances_ nor coef_.")
    else:
        scores = ranker(X, y)
        scores = scores[0] if isinstance(scores, tuple) else scores  # as f_classif adds p-values
    if np.shape(scores) != (X.shape[1],):
        raise ValueError(f"The ranker gave {np.size(scores)} scores for {X.shape[1]} features.")
    return np.asarray(scores, dtype=float)


def best_first(importances: np.ndarray) -> np.ndarray:
    """Order the features. Ties keep their order, and NaN goes last."""
    return np.argsort(-importances, kind="stable")
