"""Gradient boosting from an initial score, which the pretrained network gives."""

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
from succpred.sites import check_aligned, checked_weights, row_keys, take_rows

# Chosen by examples/recipes/score_transfer.py.
NAMED_PRIOR = 0.999  # that labels which name a task are of that task
UNNAMED_PRIOR = 0.9  # that labels which name nothing are of succinylation
KNOWN_TREES, NEW_TREES = 1.5, 35.0  # see `_tree_count`

_IMPORTANCE_ROWS = 200
_SUREST = 30.0  # the log-odds that stand for infinite ones


class InitialScoreClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Boost LightGBM's trees from an initial score: a weighted sum of the network's log-odds.

    This is the classifier of `make_transfer`. If the network knows the labels' modification, the
    initial score starts at that task and leaves it only as far as the labels demand, and a few
    sites grow only a few trees. For a new modification it starts at the mean of all tasks, and
    grows more trees. The trees read every feature, which may be categorical, missing or infinite.

    Parameters
    ----------
    estimator : LGBMClassifier
        The trees. Its `n_estimators` is the most that are grown.
    modification : str, default="auto"
        What the labels are of. With "auto", a `SitePipeline` gives it the model's. If there is
        none, succinylation is taken as the likeliest, and the labels decide.
    score_columns : list of int, default=None
        Which columns hold log-odds, if they are another model's. By default they are those of
        `PretrainedScores`, found by their names, so X must be a DataFrame.
    alpha : float, default=10.0
        The L2 penalty that draws the weights of a new modification towards equal shares.

    Attributes
    ----------
    score_columns_ : ndarray of shape (n_tasks,)
        The columns of the log-odds.
    coef_, intercept_ : ndarray of shape (n_tasks,), float
        Their weights in the initial score, and its intercept.
    booster_ : Booster
        The trees.
    feature_importances_ : ndarray of shape (n_features,)
        The mean size of each feature's contribution in training.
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
            Each row's protein. The sites of one protein then count as less than independent.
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
        order = np.lexsort([weights, positive, row_keys(log_odds)])  # sums then ignore row order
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
        """Split each row's log-odds among the features. The last column is what they add to."""
        check_is_fitted(self, "booster_")
        return self._contributions(self._features(X))

    def _contributions(self, features: Any) -> np.ndarray:
        shares = np.asarray(self.booster_.predict(features, pred_contrib=True, num_threads=0))
        shares[:, self.score_columns_] += (self._log_odds(features) - self.center_) * self.coef_
        shares[:, -1] += self.center_ @ self.coef_ + self.intercept_
        return shares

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
        """Return the task that the labels should be of, and the priors of each task and of none."""
        prior = np.zeros(len(self.score_columns_) + 1)
        is_named = self.modification != "auto"
        name = modification_name(self.modification) if is_named else "succinylation"
        if name not in tasks:
            prior[-1] = 1
            return None, prior
        expected, chance = tasks.index(name), NAMED_PRIOR if is_named else UNNAMED_PRIOR
        prior[:-1], prior[-1] = (1 - chance) / 2 / max(len(tasks) - 1, 1), (1 - chance) / 2
        prior[expected] = chance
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
        return np.nan_to_num(scores, posinf=_SUREST, neginf=-_SUREST)

    def _initial(self, features: Any) -> np.ndarray:
        return (self._log_odds(features) * self.coef_).sum(axis=1) + self.intercept_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.input_tags.allow_nan = False, True
        return tags


def _tree_count(rarer: float, known: float) -> int:
    """Grow more trees the more rows the rarer class has, and the less likely the task is `known`.

    From 30, 300 and 3,000 sites, a known task gets 20, 109 and 609, and a new one 109, 235 and 609.
    """
    if_known = KNOWN_TREES * rarer**0.75
    if_new = max(NEW_TREES * rarer ** (1 / 3), if_known)
    return 1 + int(if_known**known * if_new ** (1 - known))
