"""Calibrated probabilities and a threshold, from one round of cross-validation."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.metrics import roc_curve
from sklearn.model_selection import check_cv, cross_val_predict
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

_MIN_SLOPE = 1e-3  # above 0, so that calibration never reverses or erases the ranking


class CalibratedThresholdClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Calibrate a binary classifier by Platt's method, and learn the threshold with the best MCC.

    Both come from the same out-of-fold scores, so it takes `cv` + 1 fits. scikit-learn's two
    wrappers, nested, take that number squared.

    Parameters
    ----------
    estimator : classifier
        With `predict_proba` or `decision_function`.
    cv : int or splitter
        Use `ProteinKFold` for sites.
    n_jobs : int, optional

    Attributes
    ----------
    estimator_ : classifier
        Fitted on all the data.
    slope_, intercept_ : float
        The calibrated log-odds are `slope_` × the estimator's + `intercept_`.
    threshold_ : float
        The probability of `classes_[1]` from which `predict` gives it.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, estimator: Any, *, cv: Any = 5, n_jobs: int | None = None) -> None:
        self.estimator = estimator
        self.cv = cv
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the estimator, its calibration and the threshold."""
        validate_data(self, X, y, skip_check_array=True)
        if hasattr(X, "columns") and not len(X.columns):
            raise ValueError(
                "There are no features: encoders of whole proteins need whole proteins."
            )
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        if (kind := type_of_target(y, input_name="y")) != "binary":
            raise ValueError(f"Only binary classification is supported; y is {kind}.")
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class.")
        folds = list(check_cv(self.cv, y, classifier=True).split(X, y, groups))
        held_out = cross_val_predict(
            self.estimator, X, y, cv=folds, method=self._method(), n_jobs=self.n_jobs
        )
        scores, positive = _log_odds(held_out), y == self.classes_[1]
        self.slope_, self.intercept_ = _platt(scores, positive)
        self.threshold_ = _best_threshold(expit(self.slope_ * scores + self.intercept_), positive)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the calibrated probability of each class."""
        check_is_fitted(self)
        if hasattr(X, "columns"):  # LightGBM would accept reordered columns
            validate_data(self, X, reset=False, skip_check_array=True)
        scores = _log_odds(getattr(self.estimator_, self._method())(X))
        probability = expit(self.slope_ * scores + self.intercept_)
        return np.column_stack([1 - probability, probability])

    def predict(self, X: Any) -> np.ndarray:
        """Return the class at the learned threshold."""
        above = self.predict_proba(X)[:, 1] >= self.threshold_
        return self.classes_[above.astype(int)]

    def _method(self) -> str:
        return "predict_proba" if hasattr(self.estimator_, "predict_proba") else "decision_function"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _log_odds(response: np.ndarray) -> np.ndarray:
    if response.ndim == 1:
        return response
    return logit(response[:, 1].astype(float).clip(1e-12, 1 - 1e-12))


def _platt(scores: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    # Platt's soft targets keep the slope finite where the classes separate.
    ones, zeros = positive.sum(), (~positive).sum()
    target = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    design = np.column_stack([scores, np.ones(len(scores))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ weights
        return (np.logaddexp(0, odds) - target * odds).sum(), design.T @ (expit(odds) - target)

    best = minimize(loss, [_MIN_SLOPE, 0], jac=True, bounds=[(_MIN_SLOPE, None), (None, None)])
    return float(best.x[0]), float(best.x[1])


def _best_threshold(probability: np.ndarray, positive: np.ndarray) -> float:
    false_rate, true_rate, thresholds = roc_curve(positive, probability, drop_intermediate=False)
    called = true_rate * positive.mean() + false_rate * (1 - positive.mean())
    # MCC, less a factor that is the same for every threshold.
    merit = (true_rate - false_rate) / np.sqrt(np.maximum(called * (1 - called), 1e-12))
    best = merit[1:].argmax() + 1
    return float(thresholds[best : best + 2].mean())  # midway to the next score down
