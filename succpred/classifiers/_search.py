"""Bayesian optimisation of a classifier."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from joblib import effective_n_jobs, parallel_config
from scipy.special import expit, logit
from skopt import BayesSearchCV
from skopt.space import Categorical

from succpred.classifiers._thresholds import PlattClassifier
from succpred.classifiers._trees import StableLGBMClassifier
from succpred.runtime import available_cores, progress
from succpred.splitting import Fold, resolve_folds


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


class _SplitOnce:
    """Resolves the folds for the first candidate, and gives every other the same."""

    def __init__(self, cv: Any) -> None:
        self._cv, self._folds = cv, list[Fold]()

    def split(self, X: Any, y: Any, groups: Any = None) -> list[Fold]:
        self._folds = self._folds or resolve_folds(self._cv, X, y, groups)
        return self._folds


class ProgressBayesSearchCV(BayesSearchCV):
    """`BayesSearchCV` with a progress bar, in which a number of folds means folds by protein."""

    def fit(self, X: Any, y: Any = None, *, callback: Any = None, **params: Any) -> Self:
        """Run the search."""
        given = [callback] if callable(callback) else list(callback or [])
        is_one_space = isinstance(self.search_spaces, dict)  # whose keys skopt counts as spaces
        bar = progress(None, "Tuning", total=self.n_iter if is_one_space else self.total_iterations)
        with bar, warnings.catch_warnings(), self._folds_side_by_side():
            # It then draws a random point instead, and the user has nothing to act on.
            warnings.filterwarnings("ignore", "The objective has been evaluated at")
            super().fit(X, y, callback=[SearchProgress(bar), *given], **params)
        best = getattr(self, "best_estimator_", None)
        if isinstance(best, StableLGBMClassifier) and best.threshold_ != 0.5:
            # It cuts at the share of sites, which overconfident trees would seldom reach.
            line = PlattClassifier(best, cv=self.cv, n_jobs=self.n_jobs)
            line.fit(X, y, params.get("groups"), params.get("sample_weight"))
            best.threshold_ = expit((logit(line.mean_probability_) - line.intercept_) / line.slope_)
        return self

    def _run_search(self, evaluate_candidates: Any) -> None:  # scikit-learn's hook for subclasses
        folds = _SplitOnce(self.cv)

        def evaluate(candidates: Any) -> Any:
            with warnings.catch_warnings():  # threads can disturb the filters
                return evaluate_candidates(candidates, cv=folds)

        super()._run_search(evaluate)

    @contextmanager
    def _folds_side_by_side(self) -> Iterator[None]:
        """Give each fold of our LightGBM a thread, since GOSS would leave the other cores idle."""
        takes_all = isinstance(self.estimator, StableLGBMClassifier) and self.estimator.n_jobs == 0
        if not takes_all or self.n_jobs or effective_n_jobs(None) > 1 or available_cores() < 2:
            yield
            return
        self.estimator.set_params(n_jobs=1)  # LightGBM keeps one count for the whole process
        try:
            with parallel_config("threading", n_jobs=available_cores() + 1):  # 3 folds on 2 cores
                yield
        finally:
            self.estimator.set_params(n_jobs=0)
        if self.refit:
            self.best_estimator_.set_params(n_jobs=0)
