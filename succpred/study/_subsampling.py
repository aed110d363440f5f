"""Faster training on a large study, by subsampling the easy negatives.

Most unreported lysines look nothing like a site, and contribute little to the fit. So a small pilot
model scores all the lysines, and each negative is kept with a probability that rises with its
score. A kept row is weighted by the inverse of that probability, so that the weighted loss
estimates the loss on the whole study. Every site is kept.
"""

from typing import Any, Self

import numpy as np

from succpred.classifiers import CalibratedThresholdClassifier, regularised_trees

_MIN_NEGATIVES = 3000  # a study with no more unreported lysines than this is not subsampled
_MIN_PROBABILITY = 0.03


class SubsampledClassifier(CalibratedThresholdClassifier):
    """Fit on a weighted subsample of the rows. X's index must hold each row's protein number."""

    def fit(self, X: Any, y: np.ndarray) -> Self:  # type: ignore[override]
        trees = getattr(self.estimator, "estimator", self.estimator)
        weight = subsample_weights(X.to_numpy(), y, trees.random_state)
        kept = weight > 0
        return super().fit(X[kept], y[kept], X.index.to_numpy()[kept], weight[kept])


def subsample_weights(features: np.ndarray, positive: np.ndarray, random_state: Any) -> np.ndarray:
    """Subsample the unreported lysines, and return a sample weight for every row.

    Sites have weight 1, rows that are left out have weight 0, and the other rows have the inverse
    of their sampling probability.
    """
    n_sites, n_others = positive.sum(), (~positive).sum()
    if n_others <= max(_MIN_NEGATIVES, 4 * n_sites):
        return np.ones(len(positive))
    pilot = quick_trees(random_state, 25, 12, learning_rate=0.2, colsample_bytree=0.4)
    pilot_rows = _systematic_sample(
        np.where(positive, 1, 2 * n_sites / n_others), features.sum(axis=1)
    )
    score = pilot.fit(features[pilot_rows], positive[pilot_rows]).booster_.predict(features)
    probability = np.where(
        positive, 1, np.clip(2 * score, max(_MIN_PROBABILITY, _MIN_NEGATIVES / n_others), 1)
    )
    return _systematic_sample(probability, score) / probability


def quick_trees(random_state: Any, n_estimators: int, num_leaves: int, **parameters: Any) -> Any:
    """Make `regularised_trees` with hyperparameters that fit faster."""
    parameters = {"learning_rate": 0.06, "subsample_for_bin": 3000} | parameters
    return regularised_trees(
        random_state, n_estimators=n_estimators, num_leaves=num_leaves, **parameters
    )


def _systematic_sample(probability: np.ndarray, key: np.ndarray) -> np.ndarray:
    """Select each row with its probability, by systematic sampling. Return a mask.

    The rows are sorted by probability and then by `key`, and a row is selected whenever the running
    sum of probabilities passes a whole number. No random numbers are used, so the sample does not
    depend on the order of the rows.
    """
    order = np.lexsort([key, probability])
    is_taken = np.diff(np.floor(np.cumsum(probability[order])), prepend=0) > 0
    return is_taken[np.argsort(order)] | (probability == 1)
