"""Bayesian optimisation of a classifier."""

import warnings
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from typing import Any, Self

from joblib import effective_n_jobs, parallel_config
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import indexable
from skopt import BayesSearchCV
from skopt.space import Categorical
from skopt.utils import cook_estimator, dimensions_aslist

from succpred.classifiers._inputs import as_taken_by
from succpred.classifiers._parts import parts
from succpred.classifiers._trees import StableLGBMClassifier
from succpred.runtime import available_cores, progress
from succpred.sites import checked_weights
from succpred.splitting import ForwardsGroups, SitePipeline, fit_with_groups, inner_folds


class Choice(Categorical):
    """`Categorical` that is stored without SciPy's sampler, whose cycles defeat skops."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_rvs"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ |= state
        self.set_transformer(self.transform_)


class SearchProgress:
    """Moves a bar. The search keeps its callbacks, so this one pickles, without the bar."""

    def __init__(self, bar: Any) -> None:
        self._bar = bar

    def __call__(self, result: Any) -> None:
        self._bar.update()

    def __getstate__(self) -> dict[str, Any]:
        return {}


class ProgressBayesSearchCV(ForwardsGroups, BayesSearchCV):
    """`BayesSearchCV` with a progress bar, in which a number of folds means folds by protein.

    An estimator whose own `cv` is None gets the search's folds when it is refitted, so that it
    calibrates once and not for every candidate.
    """

    def fit(
        self, X: Any, y: Any = None, *, groups: Any = None, callback: Any = None, **params: Any
    ) -> Self:
        """Run the search."""
        X, y = indexable(X, y)
        checked_weights(params.get("sample_weight"), X, y)
        search = copy(self)  # whose parameters may change
        search.refit = self.refit if isinstance(self.refit, str) else False
        search.cv, groups = inner_folds(5 if self.cv is None else self.cv, X, y, groups)
        search.estimator = clone(self.estimator)
        if isinstance(search.estimator, Pipeline):
            search.estimator = SitePipeline(**search.estimator.get_params(deep=False))
        given = [callback] if callable(callback) else list(callback or [])
        is_one_space = isinstance(self.search_spaces, dict)  # whose keys skopt counts as spaces
        bar = progress(None, "Tuning", total=self.n_iter if is_one_space else self.total_iterations)
        with bar, warnings.catch_warnings(), search._folds_side_by_side():
            # It then draws a random point instead, and the user has nothing to act on.
            warnings.filterwarnings("ignore", "The objective has been evaluated at")
            callbacks = [SearchProgress(bar), *given]
            table = as_taken_by(self.estimator, X)
            has_folds = any(getattr(part, "cv", None) for part in parts(self.estimator))
            routed = {"groups": groups} if has_folds and groups is not None else {}
            with config_context(**{"enable_metadata_routing": True} if routed else {}):
                BayesSearchCV.fit(search, table, y, callback=callbacks, **routed, **params)
        self.__dict__ |= vars(search) | self.get_params(deep=False)
        if self.refit:
            best = clone(self.estimator).set_params(**self.best_params_)
            if best.get_params().get("cv", 0) is None:
                best.set_params(cv=self.cv, n_jobs=self.n_jobs)
            self.best_estimator_ = fit_with_groups(best, X, y, groups, params)
        return self

    def _run_search(self, evaluate_candidates: Any) -> None:  # scikit-learn's hook for subclasses
        def evaluate(candidates: Any) -> Any:
            with warnings.catch_warnings():  # threads can disturb the filters
                return evaluate_candidates(candidates)

        super()._run_search(evaluate)

    def _make_optimizer(self, params_space: Any) -> Any:
        # scikit-optimize would hand its model `n_jobs`, which fails since scikit-learn 1.10.
        if (self.optimizer_kwargs or {}).get("base_estimator", "GP") == "GP":
            seed = self.optimizer_kwargs_["random_state"].randint(2**31 - 1)
            model = cook_estimator("GP", dimensions_aslist(params_space), random_state=seed)
            self.optimizer_kwargs_["base_estimator"] = model
        return super()._make_optimizer(params_space)

    def _folds_side_by_side(self) -> AbstractContextManager[Any]:
        """Give each fold of our LightGBM a thread, since GOSS would leave the other cores idle."""
        trees = [part for part in parts(self.estimator) if isinstance(part, StableLGBMClassifier)]
        takes_all = any(part.n_jobs == 0 for part in trees)
        if not takes_all or self.n_jobs or effective_n_jobs(None) > 1 or available_cores() < 2:
            return nullcontext()
        for part in trees:
            part.set_params(n_jobs=1)  # LightGBM keeps one count for the whole process
        return parallel_config("threading", n_jobs=available_cores() + 1)  # 3 folds on 2 cores
