"""Bayesian optimisation of an estimator's hyperparameters."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, get_tags, indexable
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted
from skopt import BayesSearchCV, Optimizer
from skopt.utils import cook_estimator

from succpred.classifiers._inputs import adapt_features
from succpred.classifiers._scorers import FoldScorer
from succpred.classifiers._search_candidates import FoldFitter, configured, trees_to_stop
from succpred.classifiers._search_space import Choice, SearchSpace, spaces_and_budgets
from succpred.classifiers._search_trials import Trial, results_table, worth_finishing
from succpred.classifiers._threads import can_share_process
from succpred.classifiers._thresholds import (
    CalibratedThresholdClassifier,
    with_prevalence_threshold,
)
from succpred.runtime import progress, run_fits
from succpred.sites import checked_weights
from succpred.splitting import Fold, fit_with_groups, inner_folds

__all__ = ["Choice", "ProgressBayesSearchCV", "SearchProgress"]  # stored models name them here

_OPTIMIZER = {
    "base_estimator": "GP",
    "acq_func": "EI",
    # The best of many random points is as good a candidate as L-BFGS finds, and far cheaper.
    "acq_optimizer": "sampling",
    "acq_optimizer_kwargs": {"n_points": 2000},
    "model_queue_size": 1,
}


class SearchProgress:
    """The empty callback that searches of formats v1 to v3 were stored with."""


class ProgressBayesSearchCV(BayesSearchCV):
    """Tune an estimator by Bayesian optimisation: a Gaussian process and expected improvement.

    It is used like `GridSearchCV` or scikit-optimize's `BayesSearchCV`, on any data. It also passes
    `groups` and weights to the estimator in every fold, can prune weak candidates and stop LightGBM
    early, and shows a progress bar.

    Read more in the [user guide](../ifs-lightgbm.md#the-search).

    Parameters
    ----------
    estimator : estimator
        The estimator to tune. A `CalibratedThresholdClassifier` with `cv=None` gets the search's
        folds when it is refitted, so that it calibrates once and not for every candidate.
    search_spaces : dict, or list of dict or of (dict, int)
        The values of each hyperparameter: `(low, high)`, `(low, high, "log-uniform")`, a `range`,
        a list of any values, or a dimension from `skopt.space`. Two numbers are always the ends of
        an interval. Several spaces are searched in turn, each with its number of candidates.
    optimizer_kwargs : dict, default=None
        Arguments of `skopt.Optimizer`, such as `n_initial_points`.
    n_iter : int, default=50
        The number of candidates. The first 10 are random.
    scoring : str, scorer, list or dict, default=None
        As in `GridSearchCV`. By default the estimator's `score`.
    n_points : int, default=1
        Candidates that are proposed together, so that their fits can run side by side.
    prune : bool, default=False
        Skip the other folds of a candidate whose first fold is not in the best third so far.
    early_stopping_rounds : int, default=None
        For LightGBM: stop adding trees after this many that do not lower the test fold's loss.
        `n_estimators` is then an upper limit, and `best_params_` has the number that was found.
        Since the test fold chose it, `best_score_` is a little optimistic.
    learning_rate_factor : float, default=1
        With early stopping, score each candidate at this multiple of its learning rate. That
        divides the number of trees by the same factor, and ranks the candidates in much the same
        order. The final fit has the candidate's own rate, and correspondingly more trees.
    rule : {"mcc", "balanced", "auto"} or float, default=None
        The decision threshold of `predict`, as in `CalibratedThresholdClassifier`. The estimator,
        a binary classifier, is wrapped in that class unless it is one already. With None the
        estimator keeps its own threshold.
    refit : bool or str, default=True
        Fit the best candidate on all the data. With several metrics, the name of the deciding one.
    cv : int or splitter, default=None
        The folds. A number, by default 5, means stratified folds that keep each group together.
    n_jobs : int, default=None
        The number of parallel fits. By default, on small data, succpred's own LightGBM classifier
        is fitted in parallel threads.
    verbose : int, default=0
        If positive, print each candidate and its score.
    random_state : int, RandomState or None, default=None
        Seeds the choice of candidates.
    error_score : "raise" or float, default="raise"
        The score of a fit that fails.
    return_train_score : bool, default=False
        Also score the training folds.

    Attributes
    ----------
    best_estimator_ : estimator
        The best candidate, fitted on all the data.
    best_params_ : dict
        Its hyperparameters.
    best_score_ : float
        Its mean score over the folds.
    best_index_ : int
        Its row in `cv_results_`.
    cv_results_ : dict of ndarray
        As in `GridSearchCV`, and the column `pruned`. A pruned candidate has NaN for the folds
        that it skipped, and its mean is an estimate from the first fold.
    optimizer_results_ : list of OptimizeResult
        One for each space, for the functions in `skopt.plots`.

    References
    ----------
    Snoek et al. 2012, Practical Bayesian optimization of machine learning algorithms.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import StratifiedKFold
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> space = {"n_neighbors": range(1, 30, 2)}
    >>> search = ProgressBayesSearchCV(
    ...     KNeighborsClassifier(), space, n_iter=5, cv=StratifiedKFold(3), random_state=0
    ... )
    >>> search.fit(*load_iris(return_X_y=True)).best_score_ > 0.95
    True
    """

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    __metadata_request__score: ClassVar = {"sample_weight": True}
    _parameter_constraints: ClassVar = {
        "estimator": [HasMethods("fit")],
        "search_spaces": [dict, list],
        "optimizer_kwargs": [dict, None],
        "n_iter": [Interval(Integral, 1, None, closed="left")],
        "scoring": [str, callable, list, tuple, dict, None],
        "n_points": [Interval(Integral, 1, None, closed="left")],
        "prune": ["boolean"],
        "early_stopping_rounds": [Interval(Integral, 1, None, closed="left"), None],
        "learning_rate_factor": [Interval(Real, 1, None, closed="left")],
        "rule": [StrOptions({"mcc", "balanced", "auto"}), Real, None],
        "refit": ["boolean", str],
        "cv": ["cv_object"],
        "n_jobs": [Integral, None],
        "verbose": ["verbose"],
        "random_state": ["random_state"],
        "error_score": [StrOptions({"raise"}), Real],
        "return_train_score": ["boolean"],
    }

    def __init__(
        self,
        estimator: Any,
        search_spaces: Any,
        *,
        optimizer_kwargs: dict[str, Any] | None = None,
        n_iter: int = 50,
        scoring: Any = None,
        n_points: int = 1,
        prune: bool = False,
        early_stopping_rounds: int | None = None,
        learning_rate_factor: float = 1,
        rule: str | float | None = None,
        refit: bool | str = True,
        cv: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
        error_score: str | float = "raise",
        return_train_score: bool = False,
    ) -> None:
        self.estimator = estimator
        self.search_spaces = search_spaces
        self.optimizer_kwargs = optimizer_kwargs
        self.n_iter = n_iter
        self.scoring = scoring
        self.n_points = n_points
        self.prune = prune
        self.early_stopping_rounds = early_stopping_rounds
        self.learning_rate_factor = learning_rate_factor
        self.rule = rule
        self.refit = refit
        self.cv = cv
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state
        self.error_score = error_score
        self.return_train_score = return_train_score

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        groups: Any = None,
        sample_weight: Any = None,
        callback: Any = None,
        **params: Any,
    ) -> Self:
        """Run the search, and fit the best candidate on all the data.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            The features, in any form that the estimator accepts.
        y : array-like of shape (n_samples,), default=None
            The target.
        groups : array-like of shape (n_samples,), default=None
            Rows that must stay in one fold, here and in any folds inside the estimator.
        sample_weight : array-like of shape (n_samples,), default=None
            Weights for the estimator and the metrics.
        callback : function or list of functions, default=None
            Called with scikit-optimize's result after each round of candidates. If one returns
            True, the search of that space ends.
        **params
            Further arguments of the estimator's `fit`. Those with a value for each row are split.

        Returns
        -------
        self
            The fitted search.
        """
        self._validate_params()
        if self.learning_rate_factor != 1 and self.early_stopping_rounds is None:
            raise ValueError("learning_rate_factor needs early_stopping_rounds.")
        spaces = spaces_and_budgets(self.search_spaces, self.n_iter)
        X, y = indexable(X, y)
        scorer = FoldScorer(self.estimator, self.scoring)
        if (weights := checked_weights(sample_weight, X, y)) is not None:
            scorer.check_takes_weights()
            params["sample_weight"] = weights
        folds, groups = self._folds(X, y, groups)
        fitter = FoldFitter(
            adapt_features(self.estimator, X),
            y,
            groups,
            params,
            scorer,
            get_tags(self).input_tags.pairwise,
            self.early_stopping_rounds,
            self.learning_rate_factor,
            self.error_score,
            self.return_train_score,
        )
        callbacks = [callback] if callable(callback) else list(callback or [])
        results, metric = self._search(spaces, fitter, folds, callbacks)

        if np.isnan(scores := results[f"mean_test_{metric}"]).all():
            raise ValueError("Every candidate failed or scored NaN.")
        self.cv_results_, self.n_splits_ = results, len(folds)
        self.multimetric_ = metric != "score" or len(scorer.by_name) > 1
        self.scorer_ = scorer.scorer if "score" in scorer.by_name else scorer.by_name
        self.best_index_ = int(np.nanargmax(scores))
        self.best_score_ = float(scores[self.best_index_])
        self.best_params_ = results["params"][self.best_index_]
        if self.refit:
            began, best = time.perf_counter(), self._final_model(folds)
            fit_with_groups(best, adapt_features(best, X), y, groups, params)
            self.best_estimator_, self.refit_time_ = best, time.perf_counter() - began
            if hasattr(best, "feature_names_in_"):
                self.feature_names_in_ = best.feature_names_in_
        return self

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Score the best estimator by the metric that the search optimised.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            The test rows.
        y : array-like of shape (n_samples,), default=None
            Their target.
        sample_weight : array-like of shape (n_samples,), default=None
            Their weights.

        Returns
        -------
        float
            The score; higher is better.
        """
        check_is_fitted(self, "best_estimator_")
        scorer = FoldScorer(self.best_estimator_, self.scoring)
        scores = scorer(self.best_estimator_, X, y, sample_weight)
        return scores[self._deciding_metric(list(scores))]

    @property
    def optimizer_results_(self) -> list[Any]:
        """scikit-optimize's result for each space."""
        check_is_fitted(self, "optimizers_")
        return [optimizer.get_result() for optimizer in self.optimizers_]

    @property
    def _cv(self) -> Any:
        return 5 if self.cv is None else self.cv

    def _folds(self, X: Any, y: Any, groups: Any) -> tuple[list[Fold], Any]:
        has_classes = y is not None and type_of_target(y) in ("binary", "multiclass")
        if isinstance(self._cv, Integral) and not has_classes:
            y = np.zeros(np.shape(X)[0], dtype=int)  # there is nothing to stratify by
        return inner_folds(self._cv, X, y, groups)

    def _search(
        self,
        spaces: list[tuple[SearchSpace, int]],
        fitter: FoldFitter,
        folds: list[Fold],
        callbacks: list[Callable[[Any], Any]],
    ) -> tuple[dict[str, Any], str]:
        """Let an optimiser propose candidates in each space. Return the results and the metric."""
        random_state = check_random_state(self.random_state)
        self.optimizers_ = [self._optimizer(space, random_state) for space, _ in spaces]
        trials: list[Trial] = []
        with progress(None, "Tuning", total=sum(budget for _, budget in spaces)) as bar:
            for (space, budget), optimizer in zip(spaces, self.optimizers_, strict=True):
                for count in _round_sizes(budget, optimizer.n_initial_points_, self.n_points):
                    points = _propose(optimizer, count)
                    new = [Trial(space.hyperparameters(point)) for point in points]
                    metric = self._evaluate(new, trials, fitter, folds)
                    trials += new
                    results = results_table(trials, len(folds))
                    scores = results[f"mean_test_{metric}"]
                    state = optimizer.tell(points, _losses(scores)[-count:].tolist())
                    bar.update(count)
                    if self.verbose:
                        for trial, score in zip(new, scores[-count:], strict=True):
                            print(f"{metric}={score:.4f} {trial.hyperparameters}")
                    if True in [bool(callback(state)) for callback in callbacks]:
                        break
        return results, metric

    def _optimizer(self, space: SearchSpace, random_state: np.random.RandomState) -> Optimizer:
        options = _OPTIMIZER | (self.optimizer_kwargs or {}) | {"random_state": random_state}
        if str(options["base_estimator"]).upper() == "GP":
            # Optimizer would hand its own model `n_jobs`, which fails since scikit-learn 1.10.
            seed = random_state.randint(2**31 - 1)
            model = cook_estimator("GP", space.dimensions, random_state=seed)
            options["base_estimator"] = model.set_params(n_restarts_optimizer=0)
        return Optimizer(space.dimensions, **options)

    def _evaluate(
        self, new: list[Trial], earlier: list[Trial], fitter: FoldFitter, folds: list[Fold]
    ) -> str:
        """Cross-validate the new trials, pruning weak ones. Return the deciding metric's name."""
        self._run_folds(new, fitter, folds[:1] if self.prune else folds)
        metric = self._deciding_metric(list(new[0].folds[0].test))
        if self.prune:
            self._run_folds(worth_finishing(new, earlier, metric), fitter, folds[1:])
        if self.early_stopping_rounds is not None:
            # The final fit has more rows than a fold, so it gets proportionally more trees.
            growth = len(fitter.y) / np.mean([len(train) for train, _ in folds])
            for trial in new:
                prefix, trees = trees_to_stop(configured(self.estimator, trial.hyperparameters))
                if counts := [fold.n_trees for fold in trial.folds if fold.n_trees]:
                    n_trees = min(round(growth * np.mean(counts)), trees.n_estimators)
                    trial.hyperparameters[f"{prefix}n_estimators"] = n_trees
        return metric

    def _run_folds(self, trials: list[Trial], fitter: FoldFitter, folds: list[Fold]) -> None:
        models = [self._candidate(trial.hyperparameters) for trial in trials]
        jobs = [partial(fitter, model, fold) for model in models for fold in folds]
        in_threads = all(can_share_process(model, fitter.X) for model in models)
        results = iter(run_fits(jobs, None, self.n_jobs, in_threads=in_threads))
        for trial in trials:
            trial.folds += [next(results) for _ in folds]

    def _deciding_metric(self, names: list[str]) -> str:
        if names == ["score"]:
            return "score"
        if self.refit not in names:
            raise ValueError(
                f"With several metrics, refit must name the one to optimise, from {names}; got "
                f"{self.refit!r}."
            )
        return str(self.refit)

    def _candidate(self, hyperparameters: dict[str, Any]) -> Any:
        """Make the estimator that is scored. A threshold that would need folds is left out."""
        model = configured(self.estimator, hyperparameters)
        if self.rule is None:
            return model
        if not isinstance(model, CalibratedThresholdClassifier):
            if not hasattr(model, "predict_proba"):
                return model
            model = with_prevalence_threshold(model)
        return model.set_params(rule=self.rule)

    def _final_model(self, folds: list[Fold]) -> Any:
        model = self._candidate(self.best_params_)
        if self.rule is not None and not isinstance(model, CalibratedThresholdClassifier):
            model = with_prevalence_threshold(model).set_params(rule=self.rule)
        if isinstance(model, CalibratedThresholdClassifier) and model.cv is None:
            # Folds that came from a generator cannot be drawn from it again.
            cv = folds if isinstance(self._cv, Iterable) else self._cv
            model.set_params(cv=cv, n_jobs=self.n_jobs)
        return model

    def get_metadata_routing(self) -> Any:
        """Request `groups` and `sample_weight`, which the search passes on by itself."""
        return BaseEstimator.get_metadata_routing(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        added_in_v4 = {
            "prune": False,
            "early_stopping_rounds": None,
            "learning_rate_factor": 1,
            "rule": None,
        }
        super().__setstate__(added_in_v4 | state)


def _round_sizes(budget: int, n_random: int, n_points: int) -> Iterator[int]:
    """Yield the number of candidates in each round. The random ones need not wait for a model."""
    count = max(n_random, 1)
    while budget > 0:
        yield min(count, budget)
        budget, count = budget - count, n_points


def _propose(optimizer: Optimizer, count: int) -> list[Any]:
    with warnings.catch_warnings():
        # The optimiser replaces a repeated point by a random one, so the user need not act.
        warnings.filterwarnings("ignore", "The objective has been evaluated at")
        # Asking for a number of points refits the model twice, even if that number is 1.
        return optimizer.ask(count) if count > 1 else [optimizer.ask()]


def _losses(scores: np.ndarray) -> np.ndarray:
    """Return what the optimiser minimises. A failed candidate counts as the worst one so far."""
    is_finite = np.isfinite(scores)
    return -np.where(is_finite, scores, scores[is_finite].min() if is_finite.any() else 0.0)
