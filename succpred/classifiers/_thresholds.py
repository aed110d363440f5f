"""Thresholds and calibrated probabilities, from one round of cross-validation."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from succpred.classifiers._inputs import adapt_features, binary_labels
from succpred.classifiers._logistic import bounded_logistic_regression
from succpred.runtime import check_lightgbm_parameters
from succpred.sites import check_aligned, checked_weights, take_rows
from succpred.splitting import fit_on, inner_folds, known_groups
from succpred.stored import forget_pos_label

BALANCED_PREVALENCE = 0.4  # from which the rarer class is common enough for the usual cut of 0.5

_MIN_SLOPE = 1e-3  # above 0, so that calibration never reverses or erases the ranking
_COMMON_ROWS = 500
_FEW_PROTEINS = 10
_FEW_SITES = 20
_MANY_SITES = 100


class CalibratedThresholdClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Calibrate a binary classifier by Platt's method, and learn the threshold of `predict`.

    Both come from the same out-of-fold scores, so it takes `cv` + 1 fits. scikit-learn's two
    wrappers, nested, take that number squared.

    Parameters
    ----------
    estimator : classifier
        With `predict_proba` or `decision_function`.
    rule : {"mcc", "balanced", "auto"} or float, default="mcc"
        Where to cut. "mcc" is at the best MCC that the calibrated probabilities lead one to expect,
        because the peak of the observed one jumps with the seed. "balanced" is at the best balanced
        accuracy, where the chance of a site equals the share of sites. "auto" is that, or 0.5 if
        each class has 40% of the rows. A number is the threshold itself, on the scale of
        `threshold_`.
    calibrate : bool, default=True
        With False the scores stay the estimator's own, and `threshold_` is on their scale.
    cv : int, splitter or None, default=5
        The inner folds. A number means `ProteinKFold`. With None there are none: the estimator's
        probabilities are taken as calibrated already, so it must have `predict_proba`.
    n_jobs : int, default=None
        Workers to share the folds.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on all the data.
    slope_, intercept_ : float
        The log-odds are `slope_` × the estimator's + `intercept_`.
    threshold_ : float
        The score of `classes_[1]` from which `predict` gives it: that of `predict_proba`, or else
        of `decision_function`.

    References
    ----------
    Platt 1999, Probabilistic outputs for support vector machines.

    Examples
    --------
    >>> from sklearn.model_selection import StratifiedKFold
    >>> from sklearn.naive_bayes import GaussianNB
    >>> model = CalibratedThresholdClassifier(GaussianNB(), cv=StratifiedKFold())
    >>> model.fit([[value] for value in range(20)], [0] * 15 + [1] * 5).predict([[2], [19]])
    array([0, 1])
    """

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    _parameter_constraints: ClassVar = {
        "estimator": [HasMethods("fit")],
        "rule": [
            StrOptions({"mcc", "balanced", "auto"}),
            Interval(Real, None, None, closed="neither"),
        ],
        "calibrate": ["boolean"],
        "cv": ["cv_object"],
        "n_jobs": [Integral, None],
    }
    threshold_: float

    def __init__(
        self,
        estimator: Any,
        *,
        rule: str | float = "mcc",
        calibrate: bool = True,
        cv: Any = 5,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.rule = rule
        self.calibrate = calibrate
        self.cv = cv
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit the estimator, its calibration and the threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Whatever the estimator takes.
        y : array-like of shape (n_samples,)
            Labels of two classes. The one that sorts last is the positive class.
        groups : array-like of shape (n_samples,), default=None
            The rows that the inner folds must keep together, such as each row's protein.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each row. Only their ratios matter.

        Returns
        -------
        self
            The fitted classifier.
        """
        self._validate_params()
        check_lightgbm_parameters(self, self.get_params())
        validate_data(self, X, y, skip_check_array=True)
        if hasattr(X, "columns") and not len(X.columns):
            raise ValueError(
                "There are no features: encoders of whole proteins need whole proteins."
            )
        (labels, self.classes_), weights = binary_labels(y), checked_weights(sample_weight, X, y)
        check_aligned(X, y, groups)
        share = float(np.average(labels == self.classes_[1], weights=weights))
        keeps_boundary = (
            self.rule == "auto" and BALANCED_PREVALENCE <= share <= 1 - BALANCED_PREVALENCE
        )
        (X,) = indexable(X)
        groups = proteins = known_groups(X) if groups is None else groups
        forget_pos_label(self)
        folds = None
        if self.cv is not None and (
            self.calibrate or (isinstance(self.rule, str) and not keeps_boundary)
        ):
            folds, groups = inner_folds(self.cv, X, labels, groups)

        X = adapt_features(self.estimator, X)
        self.estimator_ = fit_on(self.estimator, None, X, labels, groups, sample_weight=weights)
        self._check_scores()  # only now, since a stack shows its methods once it is fitted
        rule: Any = "balanced" if self.rule == "auto" else self.rule
        if keeps_boundary:
            rule = 0.5 if hasattr(self, "predict_proba") else 0.0
        self.slope_, self.intercept_ = 1.0, 0.0
        if folds is not None:
            probability, weights = self._fit_curve(X, labels, groups, weights, folds)
            share = float(np.average(probability, weights=weights))
            if proteins is not None:
                self._check_enough_data(X, labels, len(np.unique(proteins)))
        elif rule == "mcc":
            probability = expit(_log_odds(self.estimator_, X))
        elif rule == "balanced" and hasattr(self, "predict_proba"):
            rule = np.nextafter(share, 1)  # trees with nothing to say give the share itself

        if not isinstance(rule, str):
            self.threshold_ = float(rule)
            return self
        self.threshold_ = best_expected_mcc(probability, weights) if rule == "mcc" else share
        if not self.calibrate:
            own = (logit(self.threshold_) - self.intercept_) / self.slope_
            self.threshold_ = float(expit(own) if hasattr(self, "predict_proba") else own)
            self.slope_, self.intercept_ = 1.0, 0.0
        return self

    @available_if(lambda self: self.calibrate or hasattr(self._inner, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class."""
        X = self._checked(X)
        if not self.calibrate:
            return self.estimator_.predict_proba(X)
        probability = expit(self.slope_ * _log_odds(self.estimator_, X) + self.intercept_)
        return np.column_stack([1 - probability, probability])

    @available_if(lambda self: not self.calibrate and hasattr(self._inner, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the estimator's scores."""
        X = self._checked(X)
        return self.estimator_.decision_function(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class at the learned threshold."""
        has_proba = hasattr(self, "predict_proba")
        scores = self.predict_proba(X)[:, 1] if has_proba else self.decision_function(X)
        return self.classes_[(scores >= self.threshold_).astype(int)]

    def _check_scores(self) -> None:
        name, has_proba = type(self.estimator).__name__, hasattr(self.estimator_, "predict_proba")
        if not has_proba and not hasattr(self.estimator_, "decision_function"):
            raise TypeError(
                f"The estimator needs predict_proba or decision_function; {name} has neither."
            )
        is_number = not isinstance(self.rule, str)
        if is_number and hasattr(self, "predict_proba") and not 0 <= float(self.rule) <= 1:
            raise ValueError(f"A number as rule is a probability, from 0 to 1; got {self.rule}.")
        needs_probabilities = self.cv is None and (self.calibrate or not is_number)
        if needs_probabilities and not has_proba:
            raise ValueError(
                "With cv=None the estimator's own probabilities are used, and "
                f"{name} has no predict_proba. Pass a number of folds."
            )

    @property
    def _inner(self) -> Any:
        return vars(self).get("estimator_", self.estimator)  # stored trees can do less

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self, "estimator_")
        if hasattr(X, "columns"):  # LightGBM would accept reordered columns
            validate_data(self, X, reset=False, skip_check_array=True)
        return adapt_features(self.estimator_, X)

    def _fit_curve(
        self, X: Any, labels: np.ndarray, groups: Any, weights: Any, folds: list[Any]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit Platt's curve. Return the calibrated out-of-fold probabilities, and their weights."""
        held_out = np.concatenate([test for _, test in folds])
        jobs = (delayed(_held_out)(self.estimator, X, labels, groups, weights, f) for f in folds)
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
        return expit(self.slope_ * scores + intercept), weights

    def _check_enough_data(self, X: Any, labels: np.ndarray, n_proteins: int) -> None:
        rarer = np.unique(labels, return_counts=True)[1].min()
        is_flat = self.slope_ <= _MIN_SLOPE
        problem = (
            f"There is too little data: {n_proteins} separate proteins, with {rarer} sites in the "
            "rarer class. "
        )
        if is_flat and not np.ptp(_log_odds(self.estimator_, X)):
            raise ValueError(f"{problem}The model gives every lysine the same score.")
        # Groups that a user gives, such as species, can be few and still hold many proteins.
        if (n_proteins <= _FEW_PROTEINS and rarer < _MANY_SITES) or (
            is_flat and rarer < _FEW_SITES
        ):
            warnings.warn(f"{problem}The scores and calls cannot be trusted.", stacklevel=3)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def with_prevalence_threshold(trees: Any) -> CalibratedThresholdClassifier:
    """Have trees call a rare class, which a cut at 0.5 would leave all but uncalled."""
    return CalibratedThresholdClassifier(trees, rule="auto", calibrate=False, cv=None)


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


def expected_count_threshold(probability: Any) -> float:
    """Return the threshold that calls as many rows as these probabilities add up to."""
    return float(np.quantile(probability, 1 - np.mean(probability)))


def _held_out(
    estimator: Any, X: Any, y: np.ndarray, groups: Any, weights: Any, fold: Any
) -> tuple[Any, np.ndarray]:
    train, test = fold
    if len(np.unique(y[train])) < 2:
        raise ValueError("There is too little data: an inner fold has only one class to learn.")
    fitted = fit_on(estimator, train, X, y, groups, sample_weight=weights)
    return fitted, _log_odds(fitted, take_rows(X, test))


def _offset(fitted: Any, common: Any) -> float:
    """Line fits up on the same rows: on weak data an SVM's zero moves more than its scores do."""
    return 0.0 if hasattr(fitted, "predict_proba") else float(_log_odds(fitted, common).mean())


def _log_odds(estimator: Any, X: Any) -> np.ndarray:
    if not hasattr(estimator, "predict_proba"):
        return estimator.decision_function(X)
    return logit(estimator.predict_proba(X)[:, 1].astype(float).clip(1e-12, 1 - 1e-12))


def _platt(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    # Platt's soft targets keep the slope finite where the classes separate.
    ones, zeros = (weights[positive] > 0).sum(), (weights[~positive] > 0).sum()
    target = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    line = bounded_logistic_regression(
        scores, target, weights / weights.mean(), [_MIN_SLOPE], _MIN_SLOPE
    )
    return float(line[0]), float(line[1])
