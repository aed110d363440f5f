"""Bayesian optimisation of a classifier."""

import warnings
from functools import partial
from typing import Any, Self

from skopt import BayesSearchCV
from skopt.space import Categorical

from succpred.runtime import progress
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
        bar = progress(None, "Tuning", total=self.total_iterations)
        with bar, warnings.catch_warnings():
            # It then draws a random point instead, and the user has nothing to act on.
            warnings.filterwarnings("ignore", "The objective has been evaluated at")
            return super().fit(X, y, callback=[SearchProgress(bar), *given], **params)

    def _run_search(self, evaluate_candidates: Any) -> None:  # scikit-learn's hook for subclasses
        super()._run_search(partial(evaluate_candidates, cv=_SplitOnce(self.cv)))
