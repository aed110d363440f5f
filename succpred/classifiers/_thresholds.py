"""Probability calibration and a decision threshold, both from one round of cross-validation."""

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

# If the rarer class has at least this fraction of the rows, rule="auto" keeps a threshold of 0.5.
BALANCED_PREVALENCE = 0.4

_MIN_SLOPE = 1e-3  # above 0, so that calibration never reverses or erases the ranking
_REFERENCE_ROWS = 500
_FEW_GROUPS = 10
_FEW_RARE_ROWS = 20
_MANY_RARE_ROWS = 100


class CalibratedThresholdClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Calibrate a binary classifier by Platt scaling, and learn the threshold of `predict`.

    The calibration and the decision threshold both come from the same out-of-fold scores, so `fit`
    fits the estimator `cv` + 1 times. Nesting scikit-learn's `CalibratedClassifierCV` inside its
    `TunedThresholdClassifierCV` takes the square of that number.

    Read more in the [user guide](../composing.md#choose-the-threshold).

    Parameters
    ----------
    estimator : classifier
        A binary classifier with `predict_proba` or `decision_function`.
    rule : {"mcc", "balanced", "auto"} or float, default="mcc"
        How the decision threshold is chosen.

        - "mcc" maximises the MCC that is expected from the calibrated probabilities. That is more
          stable than the observed MCC, whose maximum moves with the random seed.
        - "balanced" maximises the expected balanced accuracy. The threshold is the score at which
          the calibrated probability equals the prevalence.
        - "auto" is "balanced", unless each class has at least 40% of the rows. The threshold is
          then a probability of 0.5, or a decision function of 0 if there are no probabilities.
        - A number is the threshold itself, on the scale of `threshold_`.
    calibrate : bool, default=True
        If False, the estimator's scores are returned unchanged, and `threshold_` is on their scale.
    cv : int, splitter or None, default=5
        The inner folds. A number means `ProteinKFold`, which keeps each group in one fold. With
        None there is no cross-validation: the estimator's probabilities are assumed to be
        calibrated already, so it must have `predict_proba`.
    n_jobs : int, default=None
        The number of inner folds to fit in parallel.

    Attributes
    ----------
    estimator_ : classifier
        The estimator, fitted on all the data.
    slope_, intercept_ : float
        The calibrated log-odds are `slope_` × s + `intercept_`, where s is the estimator's
        log-odds or, if it has no probabilities, its decision function.
    threshold_ : float
        `predict` returns `classes_[1]` for scores at or above this. The scores are that class's
        column of `predict_proba` if the method exists, and otherwise `decision_function`.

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
            The features, in any form that the estimator accepts.
        y : array-like of shape (n_samples,)
            Labels of two classes. The one that sorts last is the positive class.
        groups : array-like of shape (n_samples,), default=None
            Each row's group, such as its protein. The inner folds never split a group.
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
                "X has no features. A common cause is giving peptides to encoders that need whole "
                "proteins, such as ProteinComposition."
            )
        (labels, self.classes_), weights = binary_labels(y), checked_weights(sample_weight, X, y)
        check_aligned(X, y, groups)
        prevalence = float(np.average(labels == self.classes_[1], weights=weights))
        uses_default_threshold = (
            self.rule == "auto" and BALANCED_PREVALENCE <= prevalence <= 1 - BALANCED_PREVALENCE
        )
        (X,) = indexable(X)
        groups = given_groups = known_groups(X) if groups is None else groups
        forget_pos_label(self)
        folds = None
        if self.cv is not None and (
            self.calibrate or (isinstance(self.rule, str) and not uses_default_threshold)
        ):
            folds, groups = inner_folds(self.cv, X, labels, groups)

        X = adapt_features(self.estimator, X)
        self.estimator_ = fit_on(self.estimator, None, X, labels, groups, sample_weight=weights)
        self._check_scores()  # after fitting, since a stacking ensemble has no methods until then
        rule: Any = "balanced" if self.rule == "auto" else self.rule
        if uses_default_threshold:
            rule = 0.5 if hasattr(self, "predict_proba") else 0.0
        self.slope_, self.intercept_ = 1.0, 0.0
        if folds is not None:
            probability, weights = self._fit_calibration(X, labels, groups, weights, folds)
            prevalence = float(np.average(probability, weights=weights))
            if given_groups is not None:
                self._check_enough_data(X, labels, len(np.unique(given_groups)))
        elif rule == "mcc":
            probability = expit(_log_odds(self.estimator_, X))
        elif rule == "balanced" and hasattr(self, "predict_proba"):
            # An uninformative model predicts exactly the prevalence, which must stay negative.
            rule = np.nextafter(prevalence, 1)

        if not isinstance(rule, str):
            self.threshold_ = float(rule)
            return self
        self.threshold_ = best_expected_mcc(probability, weights) if rule == "mcc" else prevalence
        if not self.calibrate:
            # Convert the threshold from a calibrated probability to the estimator's own scale.
            raw = (logit(self.threshold_) - self.intercept_) / self.slope_
            self.threshold_ = float(expit(raw) if hasattr(self, "predict_proba") else raw)
            self.slope_, self.intercept_ = 1.0, 0.0
        return self

    @available_if(lambda self: self.calibrate or hasattr(self._inner, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict the probability of each class.

        With `calibrate=False`, this method exists only if the estimator has it.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            A column for each of `classes_`. They are calibrated unless `calibrate` is False.
        """
        X = self._checked_features(X)
        if not self.calibrate:
            return self.estimator_.predict_proba(X)
        probability = expit(self.slope_ * _log_odds(self.estimator_, X) + self.intercept_)
        return np.column_stack([1 - probability, probability])

    @available_if(lambda self: not self.calibrate and hasattr(self._inner, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the estimator's decision function. This method needs `calibrate=False`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The scores, which are higher for `classes_[1]`. They are not shifted by the threshold.
        """
        X = self._checked_features(X)
        return self.estimator_.decision_function(X)

    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's class with the learned decision threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            `classes_[1]` where the score is at least `threshold_`, and `classes_[0]` elsewhere.
        """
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
            raise ValueError(f"A numeric rule must be a probability, from 0 to 1; got {self.rule}.")
        needs_probabilities = self.cv is None and (self.calibrate or not is_number)
        if needs_probabilities and not has_proba:
            raise ValueError(
                "With cv=None the estimator's own probabilities are used, and "
                f"{name} has no predict_proba. Pass a number of folds as cv."
            )

    @property
    def _inner(self) -> Any:
        # Prefer the fitted estimator: loaded from a model file, it may have fewer methods.
        return vars(self).get("estimator_", self.estimator)

    def _checked_features(self, X: Any) -> Any:
        check_is_fitted(self, "estimator_")
        if hasattr(X, "columns"):  # LightGBM would accept reordered columns
            validate_data(self, X, reset=False, skip_check_array=True)
        return adapt_features(self.estimator_, X)

    def _fit_calibration(
        self, X: Any, labels: np.ndarray, groups: Any, weights: Any, folds: list[Any]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit Platt scaling. Return the calibrated out-of-fold probabilities and their weights."""
        held_out = np.concatenate([test for _, test in folds])
        jobs = (delayed(_fit_fold)(self.estimator, X, labels, groups, weights, f) for f in folds)
        fits, fold_scores = zip(*Parallel(self.n_jobs)(jobs), strict=True)
        # The reference rows for `_score_offset` are evenly spaced in the order of their scores. A
        # small sample is then representative, and does not depend on the order of the rows.
        spread = folds[0][1][np.argsort(fold_scores[0])]
        reference_rows = take_rows(X, spread[:: 1 + len(spread) // _REFERENCE_ROWS])
        scores = np.concatenate(
            [s - _score_offset(f, reference_rows) for f, s in zip(fits, fold_scores, strict=True)]
        )
        positive = labels[held_out] == self.classes_[1]
        weights = np.ones(len(scores)) if weights is None else weights[held_out]
        order = np.lexsort([weights, positive, scores])  # so that row order cannot affect rounding
        scores, positive, weights = scores[order], positive[order], weights[order]
        self.slope_, intercept = _platt(scores, positive, weights)
        self.intercept_ = intercept - self.slope_ * _score_offset(self.estimator_, reference_rows)
        return expit(self.slope_ * scores + intercept), weights

    def _check_enough_data(self, X: Any, labels: np.ndarray, n_groups: int) -> None:
        rarer = np.unique(labels, return_counts=True)[1].min()
        is_flat = self.slope_ <= _MIN_SLOPE
        problem = (
            f"There is too little data: {n_groups} separate proteins or groups, with {rarer} rows "
            "in the rarer class. "
        )
        if is_flat and not np.ptp(_log_odds(self.estimator_, X)):
            raise ValueError(f"{problem}The model gives every row the same score.")
        # A few groups alone are no problem: a user's groups, such as species, can be large.
        if (n_groups <= _FEW_GROUPS and rarer < _MANY_RARE_ROWS) or (
            is_flat and rarer < _FEW_RARE_ROWS
        ):
            warnings.warn(f"{problem}The scores and predictions cannot be trusted.", stacklevel=3)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def with_prevalence_threshold(estimator: Any) -> CalibratedThresholdClassifier:
    """Wrap a classifier so that, on imbalanced data, its decision threshold is the prevalence.

    At the usual threshold of 0.5, a rare class would hardly ever be predicted. The wrapper needs
    no extra fits and does not change the probabilities. On balanced data it keeps 0.5.
    """
    return CalibratedThresholdClassifier(estimator, rule="auto", calibrate=False, cv=None)


def best_expected_mcc(probability: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the threshold with the best expected MCC, assuming calibrated probabilities.

    Let q be the fraction of the rows above a threshold, p the prevalence, and t the fraction of
    the rows that are true positives. Then MCC = (t - q p) / sqrt(q (1 - q) p (1 - p)). Summing
    probabilities in place of labels gives the expected t and p, so the curve is smooth and its
    maximum is far more stable than that of the observed MCC.
    """
    values, level = np.unique(-probability, return_inverse=True)
    fraction = np.bincount(level, weights)
    values, fraction = -values[fraction > 0], fraction[fraction > 0] / fraction.sum()
    predicted, true_positives = fraction.cumsum(), (fraction * values).cumsum()
    # The factor sqrt(p (1 - p)) is the same for every threshold, so it is left out.
    spread = np.sqrt(np.maximum(predicted * (1 - predicted), 1e-12))
    scaled_mcc = (true_positives - predicted * true_positives[-1]) / spread
    best = scaled_mcc[:-1].argmax() if len(scaled_mcc) > 1 else 0
    return float(values[best : best + 2].mean())  # halfway to the next lower probability


def expected_count_threshold(probability: Any) -> float:
    """Return the threshold that predicts as many positives as the probabilities add up to."""
    return float(np.quantile(probability, 1 - np.mean(probability)))


def _fit_fold(
    estimator: Any, X: Any, y: np.ndarray, groups: Any, weights: Any, fold: Any
) -> tuple[Any, np.ndarray]:
    """Fit a clone on a fold's training rows. Return it, and its scores of the test rows."""
    train, test = fold
    if len(np.unique(y[train])) < 2:
        raise ValueError("There is too little data: an inner training fold has only one class.")
    fitted = fit_on(estimator, train, X, y, groups, sample_weight=weights)
    return fitted, _log_odds(fitted, take_rows(X, test))


def _score_offset(fitted: Any, reference_rows: Any) -> float:
    """Return the value to subtract from a fit's scores, to make them comparable with other fits'.

    On weak data, the zero of an SVM's decision function can vary more between fits than its scores
    vary between rows. Each fit is therefore centred on its mean score of the same reference rows.
    Probabilities already share a scale, and need no offset.
    """
    return (
        0.0 if hasattr(fitted, "predict_proba") else float(_log_odds(fitted, reference_rows).mean())
    )


def _log_odds(estimator: Any, X: Any) -> np.ndarray:
    if not hasattr(estimator, "predict_proba"):
        return estimator.decision_function(X)
    return logit(estimator.predict_proba(X)[:, 1].astype(float).clip(1e-12, 1 - 1e-12))


def _platt(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    # Platt's soft targets keep the slope finite where the classes separate.
    """Return the slope and the intercept of Platt scaling."""
    ones, zeros = (weights[positive] > 0).sum(), (weights[~positive] > 0).sum()
    target = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    line = bounded_logistic_regression(
        scores, target, weights / weights.mean(), [_MIN_SLOPE], _MIN_SLOPE
    )
    return float(line[0]), float(line[1])
