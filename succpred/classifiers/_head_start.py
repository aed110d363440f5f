"""Trees that start from other models' log-odds."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags
from sklearn.utils._param_validation import HasMethods, Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from succpred.classifiers._inputs import binary_labels
from succpred.classifiers._logistic import logistic_line
from succpred.sites import checked_weights, row_keys

TREES_PER_ROOT = 20.0


class HeadStartClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Weigh some models' log-odds by a logistic regression, and let trees mend what that misses.

    With few rows it stays near the mean of those log-odds. The more there are, the more trees it
    grows: 20 times the square root of the rarer class's rows, up to their `n_estimators`.

    The log-odds are the first `n_start` features, and `alpha` says how strongly their weights,
    `coef_`, are drawn towards an equal share. The trees, an `LGBMClassifier`, read every feature.
    """

    __metadata_request__fit: ClassVar = {"sample_weight": True}
    _parameter_constraints: ClassVar = {
        "estimator": [HasMethods("fit")],
        "n_start": [Interval(Integral, 1, None, closed="left")],
        "alpha": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(self, estimator: Any, *, n_start: int = 1, alpha: float = 2.0) -> None:
        self.estimator = estimator
        self.n_start = n_start
        self.alpha = alpha

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the regression, and then the trees."""
        self._validate_params()
        weights, (labels, self.classes_) = checked_weights(sample_weight, X, y), binary_labels(y)
        X, _ = validate_data(self, X, labels, dtype=np.float32, ensure_all_finite="allow-nan")
        positive, start = labels == self.classes_[1], self._start(X)
        weights = np.ones(len(X)) if weights is None else weights
        order = np.lexsort([weights, positive, row_keys(start)])  # sums then ignore the rows' order
        line = self._line(start[order], positive[order], weights[order] / weights.mean())
        self.coef_, self.intercept_ = line[:-1], float(line[-1])
        rarer = np.bincount(positive, weights > 0).min()
        count = min(self.estimator.n_estimators, 1 + int(TREES_PER_ROOT * rarer**0.5))
        trees = clone(self.estimator).set_params(n_estimators=count)
        odds = (start * self.coef_).sum(axis=1) + self.intercept_
        self.booster_ = trees.fit(X, positive, sample_weight=weights, init_score=odds).booster_
        self.feature_importances_ = np.abs(
            self._contributions(X[order[:: 1 + len(X) // 200]])[:, :-1]
        ).mean(axis=0)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of the second class."""
        X = self._checked(X)
        change = self.booster_.predict(X, raw_score=True, num_threads=0)
        return (self._start(X) * self.coef_).sum(axis=1) + self.intercept_ + change

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        """Return the likelier class."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def contributions(self, X: Any) -> np.ndarray:
        """Split each row's log-odds among the features. The last column is what they add to."""
        return self._contributions(self._checked(X))

    def _contributions(self, X: np.ndarray) -> np.ndarray:
        shares = np.asarray(self.booster_.predict(X, pred_contrib=True, num_threads=0))
        shares[:, : self.n_start] += (self._start(X) - self.center_) * self.coef_
        shares[:, -1] += self.center_ @ self.coef_ + self.intercept_
        return shares

    def _line(self, start: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
        self.center_ = np.average(start, axis=0, weights=weights)
        equal = [1 / self.n_start] * self.n_start
        # With few rows, negative weights would only pit one score against another.
        line = logistic_line(start - self.center_, positive, weights, equal, 0, self.alpha)
        return np.append(line[:-1], line[-1] - self.center_ @ line[:-1])

    def _start(self, X: np.ndarray) -> np.ndarray:
        return np.nan_to_num(X[:, : self.n_start].astype(float))

    def _checked(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "booster_")
        return validate_data(self, X, dtype=np.float32, ensure_all_finite="allow-nan", reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.input_tags.allow_nan = False, True
        return tags
