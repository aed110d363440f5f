"""Gradient boosting from an initial score that comes from the pretrained network."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, check_array
from sklearn.utils._param_validation import HasMethods, Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from succpred.classifiers import binary_labels
from succpred.models._pretrained_scores import task_columns
from succpred.models._task_weights import task_weights
from succpred.names import modification_name
from succpred.sites import DEFAULT_MODIFICATION, check_aligned, checked_weights, row_keys, take_rows

# Chosen by examples/recipes/score_transfer.py.
NAMED_PRIOR = 0.999  # the prior probability that a named modification is the right task
UNNAMED_PRIOR = 0.9  # the prior probability of succinylation, if no modification is named
KNOWN_TREES, NEW_TREES = 1.5, 35.0  # see `_tree_count`

_IMPORTANCE_ROWS = 200
_MAX_LOG_ODDS = 30.0  # replaces infinite log-odds


class InitialScoreClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Boost LightGBM from an initial score: a weighted sum of the pretrained network's log-odds.

    This is the classifier of `make_transfer`. The network has one output, or *task*, for each of
    its modifications. If the labels are of one of these, the weights start at that task and move
    away only as far as the labels require, and few trees are grown from few sites. For a new
    modification, the weights start equal and more trees are grown. The trees use every feature, and
    accept categorical, missing and infinite values.

    Read more in the [user guide](../training.md#how-transfer-works).

    Parameters
    ----------
    estimator : LGBMClassifier
        The gradient-boosted trees. Its `n_estimators` is an upper limit.
    modification : str, default="auto"
        The modification that the labels describe. With "auto", a `SitePipeline` passes in the
        model's modification. If there is none, it is inferred from the labels, with a prior that
        favours succinylation.
    score_columns : list of int, default=None
        The indices of the columns that hold log-odds, if these come from another model. By default
        the columns of `PretrainedScores` are found by name, so X must be a DataFrame.
    alpha : float, default=10.0
        For a new modification, the strength of the L2 penalty that keeps the weights near equal.

    Attributes
    ----------
    score_columns_ : ndarray of shape (n_tasks,)
        The indices of the columns of log-odds.
    coef_ : ndarray of shape (n_tasks,)
        Their weights in the initial score.
    intercept_ : float
        The intercept of the initial score.
    booster_ : Booster
        The fitted trees.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's mean absolute contribution, on a sample of the training rows.
    """

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    _parameter_constraints: ClassVar = {
        "estimator": [HasMethods("fit")],
        "modification": [str],
        "score_columns": ["array-like", None],
        "alpha": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self,
        estimator: Any,
        *,
        modification: str = "auto",
        score_columns: Any = None,
        alpha: float = 10.0,
    ) -> None:
        self.estimator = estimator
        self.modification = modification
        self.score_columns = score_columns
        self.alpha = alpha

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit the initial score, and then the trees.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The features, with the log-odds among them.
        y : array-like of shape (n_samples,)
            Labels of two classes. The log-odds are those of the second.
        groups : array-like of shape (n_samples,), default=None
            Each row's protein. The initial score then treats a protein's sites as correlated.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each row.

        Returns
        -------
        self
            The fitted classifier.
        """
        self._validate_params()
        weights, (labels, self.classes_) = checked_weights(sample_weight, X, y), binary_labels(y)
        features = self._features(X, reset=True)
        check_aligned(X, y, groups)
        self.score_columns_, tasks = self._find_scores()
        positive, log_odds = labels == self.classes_[1], self._log_odds(features)
        weights = np.ones(len(positive)) if weights is None else weights
        order = np.lexsort([weights, positive, row_keys(log_odds)])  # for reproducible sums
        self.center_ = np.average(log_odds[order], axis=0, weights=weights[order])

        expected, prior = self._prior(tasks)
        groups = None if groups is None else np.asarray(groups)[order]
        rows = log_odds[order], positive[order], weights[order], groups
        found = task_weights(*rows, prior, self.alpha)
        self.coef_, self.intercept_ = found.coef, found.intercept

        rarer = np.bincount(positive, weights > 0).min()
        count = _tree_count(rarer, 0.0 if expected is None else found.posterior[expected])
        trees = clone(self.estimator)
        trees.set_params(n_estimators=min(trees.n_estimators, count))
        trees.fit(features, positive, sample_weight=weights, init_score=self._initial(features))
        self.booster_ = trees.booster_
        sample = take_rows(features, order[:: 1 + len(order) // _IMPORTANCE_ROWS])
        self.feature_importances_ = np.abs(self._contributions(sample)[:, :-1]).mean(axis=0)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of the second class.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The initial score plus the trees' output.
        """
        check_is_fitted(self, "booster_")
        features = self._features(X)
        change = self.booster_.predict(features, raw_score=True, num_threads=0)
        return self._initial(features) + change

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            A column for each of `classes_`.
        """
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        """Return the likelier class.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            One of `classes_` for each row.
        """
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def contributions(self, X: Any) -> np.ndarray:
        """Split each row's log-odds into a contribution from each feature.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_features + 1)
            The contributions, followed by the base value. Each row adds up to `decision_function`.
        """
        check_is_fitted(self, "booster_")
        return self._contributions(self._features(X))

    def _contributions(self, features: Any) -> np.ndarray:
        contributions = np.asarray(
            self.booster_.predict(features, pred_contrib=True, num_threads=0)
        )
        contributions[:, self.score_columns_] += (
            self._log_odds(features) - self.center_
        ) * self.coef_
        contributions[:, -1] += self.center_ @ self.coef_ + self.intercept_
        return contributions

    def _find_scores(self) -> tuple[np.ndarray, list[str]]:
        """Return the columns of the log-odds, and the names of their tasks if they have any."""
        if self.score_columns is not None:
            return np.arange(self.n_features_in_)[list(self.score_columns)], []
        if not hasattr(self, "feature_names_in_"):
            raise ValueError(
                "The network's log-odds are found by their column names, and these features have "
                'none. Call set_output(transform="pandas") on the model.'
            )
        if not (columns := task_columns(self.feature_names_in_)):
            raise ValueError(
                "Transfer starts from the columns of PretrainedScores, and these features have "
                "none. Add PretrainedScores() to the encoders, or use make_succpred."
            )
        return np.array(list(columns.values())), list(columns)

    def _prior(self, tasks: list[str]) -> tuple[int | None, np.ndarray]:
        """Return the index of the expected task, if any, and the prior of each hypothesis.

        The hypotheses are that the labels are of each task, and lastly of a new modification.
        """
        prior = np.zeros(len(self.score_columns_) + 1)
        is_named = self.modification != "auto"
        name = modification_name(self.modification) if is_named else DEFAULT_MODIFICATION
        if name not in tasks:
            prior[-1] = 1
            return None, prior
        expected, probability = tasks.index(name), NAMED_PRIOR if is_named else UNNAMED_PRIOR
        prior[:-1], prior[-1] = (
            (1 - probability) / 2 / max(len(tasks) - 1, 1),
            (1 - probability) / 2,
        )
        prior[expected] = probability
        return expected, prior

    def _features(self, X: Any, reset: bool = False) -> Any:
        """Return a float32 matrix, or a DataFrame if only that can carry X's categories."""
        kinds = list(X.dtypes) if isinstance(X, pd.DataFrame) else []
        is_category = [isinstance(kind, pd.CategoricalDtype) for kind in kinds]
        if any(is_category):
            table = X.set_axis(range(len(is_category)), axis=1)  # LightGBM refuses some names
            numeric = table.columns[~np.array(is_category)]
            features = table.astype(dict.fromkeys(numeric, np.float32))
        else:
            # A DataFrame's own check is far slower, and only pandas' nullable types need it.
            is_plain = kinds and all(isinstance(kind, np.dtype) for kind in kinds)
            features = check_array(
                X.to_numpy() if is_plain else X, dtype=np.float32, ensure_all_finite=False
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        return features

    def _log_odds(self, features: Any) -> np.ndarray:
        scores = np.asarray(features.take(self.score_columns_, axis=1), dtype=float)
        return np.nan_to_num(scores, posinf=_MAX_LOG_ODDS, neginf=-_MAX_LOG_ODDS)

    def _initial(self, features: Any) -> np.ndarray:
        return (self._log_odds(features) * self.coef_).sum(axis=1) + self.intercept_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.input_tags.allow_nan = False, True
        return tags


def _tree_count(rarer: float, known: float) -> int:
    """Return the number of trees, which grows with `rarer`, the size of the rarer class.

    `known` is the posterior probability that the labels are of the expected task. From 30, 300 and
    3,000 sites, a known task gets 20, 109 and 609 trees, and a new one gets 109, 235 and 609.
    """
    if_known = KNOWN_TREES * rarer**0.75
    if_new = max(NEW_TREES * rarer ** (1 / 3), if_known)
    return 1 + int(if_known**known * if_new ** (1 - known))
