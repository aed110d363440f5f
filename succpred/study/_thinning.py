"""Fitting on the lysines that look like sites: most others are plainly none, and teach little."""

from typing import Any, Self

import numpy as np

from succpred.classifiers import CalibratedThresholdClassifier, regularised_trees

_FEW = 3000  # unreported lysines, of which all are kept
_LEAST_CHANCE = 0.03


class ThinnedClassifier(CalibratedThresholdClassifier):
    """Learns from a weighted sample of the training rows. X's index numbers their proteins."""

    def fit(self, X: Any, y: np.ndarray) -> Self:  # type: ignore[override]
        trees = getattr(self.estimator, "estimator", self.estimator)
        weight = thinning_weights(X.to_numpy(), y, trees.random_state)
        kept = weight > 0
        return super().fit(X[kept], y[kept], X.index.to_numpy()[kept], weight[kept])


def thinning_weights(features: np.ndarray, positive: np.ndarray, random_state: Any) -> np.ndarray:
    """Sample the unreported lysines by a rough model's score, and weigh them to stand for all.

    Every site has the weight 1, and a row that is left out has 0.
    """
    n_sites, n_others = positive.sum(), (~positive).sum()
    if n_others <= max(_FEW, 4 * n_sites):
        return np.ones(len(positive))
    rough = quick_trees(random_state, 25, 12, learning_rate=0.2, colsample_bytree=0.4)
    first = _sampled(np.where(positive, 1, 2 * n_sites / n_others), features.sum(axis=1))
    score = rough.fit(features[first], positive[first]).booster_.predict(features)
    chance = np.where(positive, 1, np.clip(2 * score, max(_LEAST_CHANCE, _FEW / n_others), 1))
    return _sampled(chance, score) / chance


def quick_trees(random_state: Any, n_estimators: int, num_leaves: int, **parameters: Any) -> Any:
    """Make `regularised_trees` that learn faster."""
    parameters = {"learning_rate": 0.06, "subsample_for_bin": 3000} | parameters
    return regularised_trees(
        random_state, n_estimators=n_estimators, num_leaves=num_leaves, **parameters
    )


def _sampled(chance: np.ndarray, key: np.ndarray) -> np.ndarray:
    """Take each row with its chance, evenly along `key`, so that their order does not matter."""
    order = np.lexsort([key, chance])
    is_taken = np.diff(np.floor(np.cumsum(chance[order])), prepend=0) > 0
    return is_taken[np.argsort(order)] | (chance == 1)
