"""One importance for each feature, from any kind of ranker."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata

from succpred.classifiers import CalibratedThresholdClassifier, underlying_model


@dataclass
class Ranking:
    """The importances from one set of rows, and the fitted ranker unless it is a function."""

    importances: np.ndarray
    fitted: Any = None

    @property
    def n_used(self) -> int:
        """The number of features with any importance."""
        return int(np.count_nonzero(self.importances))

    def top(self, size: int) -> np.ndarray:
        """Return the columns of the best `size` features, in their order in X."""
        return np.sort(best_first(self.importances)[:size])


def importances_of(ranker: Any) -> np.ndarray:
    """Read the importances of a fitted model or feature selector. Higher is better."""
    ranker = underlying_model(ranker)
    if hasattr(ranker, "steps"):
        return importances_of(ranker[-1])
    if isinstance(ranker, CalibratedThresholdClassifier):
        return importances_of(ranker.estimator_)
    if hasattr(ranker, "feature_importances_"):
        return ranker.feature_importances_
    if hasattr(ranker, "coef_"):
        coefficients = abs(ranker.coef_).reshape(-1, ranker.coef_.shape[-1])  # a row for each class
        return np.asarray(coefficients.sum(axis=0)).ravel()
    if hasattr(ranker, "get_support"):
        return _importances_of_selector(ranker)
    raise TypeError(
        f"The ranker {ranker!r} has neither feature_importances_ nor coef_, and is not a feature "
        "selector."
    )


def _importances_of_selector(selector: Any) -> np.ndarray:
    for name in ("scores_", "importances_", "variances_"):  # SelectKBest, ours, VarianceThreshold
        if hasattr(selector, name):
            return getattr(selector, name)
    if hasattr(selector, "ranking_"):
        # RFE gives rank 1 to every feature that it keeps. Its last model tells those apart.
        importances = -selector.ranking_.astype(float)
        if getattr(selector, "importance_getter", None) == "auto":
            importances[selector.get_support()] += rankdata(importances_of(selector.estimator_))
        return importances
    if hasattr(selector, "estimator_") and getattr(selector, "importance_getter", None) == "auto":
        return importances_of(selector.estimator_)  # SelectFromModel
    return selector.get_support()  # no scores, but this ranks the kept features first


def checked_importances(importances: Any, n_features: int) -> np.ndarray:
    """Validate a ranker's output, and return one float for each feature."""
    if isinstance(importances, tuple):  # f_classif and chi2 add p-values
        importances = importances[0]
    if np.shape(importances) != (n_features,):
        raise ValueError(
            f"The ranker gave {np.size(importances)} scores for {n_features} features."
        )
    return np.asarray(importances, dtype=float)


def best_first(importances: np.ndarray) -> np.ndarray:
    """Order the features. Ties keep the order of the columns, and NaN goes last."""
    return np.argsort(-importances, kind="stable")
