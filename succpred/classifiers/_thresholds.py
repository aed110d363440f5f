"""Thresholds and calibrated probabilities, from one round of cross-validation."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from succpred.sites import checked_weights, take_rows
from succpred.splitting import known_groups, resolve_folds

_MIN_SLOPE = 1e-3  # above 0, so that calibration never reverses or erases the ranking
_COMMON_ROWS = 500
_FEW_PROTEINS = 10
_FEW_SITES = 20


class _OutOfFoldClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Fits a binary classifier, and Platt's curve on its out-of-fold scores."""

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, estimator: Any, *, cv: Any = 5, n_jobs: int | None = None) -> None:
        self.estimator = estimator
        self.cv = cv
        self.n_jobs = n_jobs

    def _fit_curve(self, X: Any, y: Any, groups: Any, weights: Any) -> tuple[np.ndarray, ...]:
        """Return the calibrated out-of-fold probabilities, and their weights."""
        validate_data(self, X, y, skip_check_array=True)
        if hasattr(X, "columns") and not len(X.columns):
            raise ValueError(
                "There are no features: encoders of whole proteins need whole proteins."
            )
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        if (kind := type_of_target(labels, input_name="y")) != "binary":
            raise ValueError(f"Only binary classification is supported; y is {kind}.")
        weights = checked_weights(weights, y)
        proteins, (X, *_) = known_groups(X, y), indexable(X, labels)
        self.estimator_ = _fitted(self.estimator, X, labels, weights, None)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class.")

        folds = resolve_folds(self.cv, X, y, groups)
        held_out = np.concatenate([test for _, test in folds])
        jobs = (delayed(_held_out)(self.estimator, X, labels, weights, *fold) for fold in folds)
        fits, parts = zip(*Parallel(self.n_jobs)(jobs), strict=True)
        # Evenly spread over the scores, so a few rows do, and their order does not matter.
        spread = folds[0][1][np.argsort(parts[0])]
        common = take_rows(X, spread[:: 1 + len(spread) // _COMMON_ROWS])
        scores = np.concatenate([s - _offset(f, common) for f, s in zip(fits, parts, strict=True)])
        positive = labels[held_out] == self.classes_[1]
        weights = np.ones(len(scores)) if weights is None else weights[held_out]
        order = np.lexsort([weights, positive, scores])  # sums then ignore the order of the rows
        scores, positive, weights = scores[order], positive[order], weights[order]
        self.slope_, intercept = _platt(scores, positive, weights)
        self.intercept_ = intercept - self.slope_ * _offset(self.estimator_, common)
        if proteins is not None:
            self._check_enough_data(X, labels, len(np.unique(proteins)))
        return expit(self.slope_ * scores + intercept), weights

    def _check_enough_data(self, X: Any, labels: np.ndarray, n_proteins: int) -> None:
        rarer = np.unique(labels, return_counts=True)[1].min()
        is_flat = self.slope_ <= _MIN_SLOPE
        problem = (
            f"There is too little data: {n_proteins} separate proteins, with {rarer} sites in the "
            "rarer class. "
        )
        if is_flat and not np.ptp(_scores(self.estimator_, X)):
            raise ValueError(f"{problem}The model gives every lysine the same score.")
        if n_proteins <= _FEW_PROTEINS or (is_flat and rarer < _FEW_SITES):
            warnings.warn(f"{problem}The scores and calls cannot be trusted.", stacklevel=4)

    def _calibrated(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if hasattr(X, "columns"):  # LightGBM would accept reordered columns
            validate_data(self, X, reset=False, skip_check_array=True)
        return expit(self.slope_ * _scores(self.estimator_, X) + self.intercept_)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class at the learned threshold."""
        above = self._calibrated(X) >= self.threshold_
        return self.classes_[above.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


class CalibratedThresholdClassifier(_OutOfFoldClassifier):
    """Calibrate a binary classifier by Platt's method, and learn the threshold with the best MCC.

    Both come from the same out-of-fold scores, so it takes `cv` + 1 fits. scikit-learn's two
    wrappers, nested, take that number squared. The MCC is the one that the calibrated
    probabilities lead one to expect, because the peak of the observed one jumps with the seed.

    Parameters
    ----------
    estimator : classifier
        With `predict_proba` or `decision_function`.
    cv : int or splitter, default=5
        The inner folds. A number means `ProteinKFold` wherever the proteins are known, and
        stratified folds on any other matrix.
    n_jobs : int, default=None
        Workers to share the folds.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on all the data.
    slope_, intercept_ : float
        The calibrated log-odds are `slope_` × the estimator's + `intercept_`.
    threshold_ : float
        The probability of `classes_[1]` from which `predict` gives it.

    See Also
    --------
    make_succpred : Ends in this step.

    References
    ----------
    Platt 1999, Probabilistic outputs for support vector machines.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X = [[value] for value in range(20)]
    >>> model = CalibratedThresholdClassifier(GaussianNB()).fit(X, [0] * 15 + [1] * 5)
    >>> model.predict([[2], [19]]).tolist()
    [0, 1]
    """

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit the estimator, its calibration and the threshold."""
        probability, weights = self._fit_curve(X, y, groups, sample_weight)
        self.threshold_ = best_expected_mcc(probability, weights)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the calibrated probability of each class."""
        probability = self._calibrated(X)
        return np.column_stack([1 - probability, probability])


class PlattClassifier(CalibratedThresholdClassifier):
    """Calibrate as `CalibratedThresholdClassifier` does, and cut at a probability of 0.5.

    scikit-learn's own calibration renumbers the labels, so a sampler inside loses its `pos_label`.
    """

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit the estimator and its calibration."""
        probability, weights = self._fit_curve(X, y, groups, sample_weight)
        self.mean_probability_ = float(np.average(probability, weights=weights))
        self.threshold_ = 0.5
        return self


class BalancedThresholdClassifier(_OutOfFoldClassifier):
    """Keep a classifier's own scores, and learn the threshold with the best balanced accuracy.

    That is where the calibrated probability equals its own mean. The parameters are
    those of `CalibratedThresholdClassifier`.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the estimator and the threshold."""
        if isinstance(self.estimator, PlattClassifier):  # calibrated already
            validate_data(self, X, y, skip_check_array=True)
            self.estimator_ = clone(self.estimator).fit(X, y, groups)
            self.classes_, self.slope_, self.intercept_ = self.estimator_.classes_, 1.0, 0.0
            self.threshold_ = self.estimator_.mean_probability_
        else:
            self.threshold_ = float(self._fit_curve(X, y, groups, None)[0].mean())
        return self

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the estimator's probabilities."""
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the estimator's scores."""
        check_is_fitted(self)
        return self.estimator_.decision_function(X)


def best_expected_mcc(probability: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the threshold with the best MCC, were labels drawn with these probabilities."""
    values, level = np.unique(-probability, return_inverse=True)
    share = np.bincount(level, weights)
    values, share = -values[share > 0], share[share > 0] / share.sum()
    called, found = share.cumsum(), (share * values).cumsum()
    # MCC, less a factor that is the same for every threshold.
    merit = (found - called * found[-1]) / np.sqrt(np.maximum(called * (1 - called), 1e-12))
    best = merit[:-1].argmax() if len(merit) > 1 else 0
    return float(values[best : best + 2].mean())  # midway to the next score down


def _fitted(estimator: Any, X: Any, y: np.ndarray, weights: Any, rows: np.ndarray | None) -> Any:
    if rows is not None:
        X, y, weights = take_rows(X, rows), y[rows], None if weights is None else weights[rows]
    return clone(estimator).fit(X, y, **({} if weights is None else {"sample_weight": weights}))


def _held_out(
    estimator: Any, X: Any, y: np.ndarray, weights: Any, train: np.ndarray, test: np.ndarray
) -> tuple[Any, np.ndarray]:
    if len(np.unique(y[train])) < 2:
        raise ValueError("There is too little data: an inner fold has only one class to learn.")
    fitted = _fitted(estimator, X, y, weights, train)
    return fitted, _scores(fitted, take_rows(X, test))


def _offset(estimator: Any, common: Any) -> float:
    """Line fits up on the same rows: on weak data an SVM's zero moves more than its scores do."""
    return 0.0 if hasattr(estimator, "predict_proba") else float(_scores(estimator, common).mean())


def _scores(estimator: Any, X: Any) -> np.ndarray:
    if not hasattr(estimator, "predict_proba"):
        return estimator.decision_function(X)
    return logit(estimator.predict_proba(X)[:, 1].astype(float).clip(1e-12, 1 - 1e-12))


def _platt(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    # Platt's soft targets keep the slope finite where the classes separate.
    ones, zeros = (weights[positive] > 0).sum(), (weights[~positive] > 0).sum()
    target = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    design, weights = np.column_stack([scores, np.ones(len(scores))]), weights / weights.mean()

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ line
        errors = weights * (expit(odds) - target)
        return weights @ (np.logaddexp(0, odds) - target * odds), design.T @ errors

    best = minimize(loss, [_MIN_SLOPE, 0], jac=True, bounds=[(_MIN_SLOPE, None), (None, None)])
    return float(best.x[0]), float(best.x[1])
