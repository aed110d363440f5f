"""The individual fits that the selector runs: ranking the features, and scoring a subset."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from succpred.classifiers import FoldScorer
from succpred.selection._ranking import Ranking, checked_importances, importances_of
from succpred.splitting import Fold, fit_on


@dataclass
class TrainingData:
    """The selector's validated training data. Each method is one job for a parallel worker."""

    X: Any
    y: np.ndarray
    groups: np.ndarray | None
    weights: np.ndarray | None

    def rank(self, ranker: Any, rows: np.ndarray | None) -> Ranking:
        """Rank the features on these rows, or with None on all."""
        if hasattr(ranker, "fit"):
            fitted = fit_on(ranker, rows, self.X, self.y, self.groups, sample_weight=self.weights)
            return Ranking(checked_importances(importances_of(fitted), self.X.shape[1]), fitted)
        taken = slice(None) if rows is None else rows
        weighted = {} if self.weights is None else {"sample_weight": self.weights[taken]}
        importances = ranker(self.X[taken], self.y[taken], **weighted)
        return Ranking(checked_importances(importances, self.X.shape[1]))

    def fit_and_score(
        self,
        estimator: Any,
        scorer: FoldScorer,
        fold: Fold,
        columns: np.ndarray,
        shuffle: bool = False,
    ) -> dict[str, float]:
        """Score these columns on one fold. With `shuffle`, test rows get each other's labels."""
        (train, test), X = fold, self.X[:, columns]
        fitted = fit_on(estimator, train, X, self.y, self.groups, sample_weight=self.weights)
        rows = np.random.default_rng(0).permutation(test) if shuffle else test
        return scorer(fitted, X[rows], self.y[test], self._weights_of(test))

    def score(self, fitted: Any, scorer: FoldScorer, test: np.ndarray) -> dict[str, float]:
        """Score a model that was fitted on all the columns."""
        return scorer(fitted, self.X[test], self.y[test], self._weights_of(test))

    def _weights_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.weights is None else self.weights[rows]
