"""Making an estimator from a candidate's hyperparameters, and scoring it on one fold."""

import math
import time
import warnings
from collections import defaultdict
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier, LGBMModel, early_stopping
from sklearn.base import clone
from sklearn.exceptions import FitFailedWarning
from sklearn.frozen import FrozenEstimator

from succpred.classifiers._scorers import FoldScorer
from succpred.classifiers._search_trials import FoldResult
from succpred.classifiers._thresholds import CalibratedThresholdClassifier
from succpred.runtime import check_lightgbm_parameters, lightgbm_main_names
from succpred.sites import take_rows
from succpred.splitting import Fold, fit_with_groups


def configured(estimator: Any, hyperparameters: dict[str, Any]) -> Any:
    """Return a clone with these hyperparameters, which also override their LightGBM aliases."""
    model = clone(estimator).set_params(**clone(hyperparameters, safe=False))
    by_owner: dict[str, dict[str, Any]] = defaultdict(dict)
    for full_name, value in hyperparameters.items():
        path, _, name = full_name.rpartition("__")
        by_owner[path][name] = value
    for path, own in by_owner.items():
        owner = model.get_params()[path] if path else model
        if isinstance(owner, LGBMModel):
            check_lightgbm_parameters(owner, own)
            trees = _without_aliases(owner, own)
            model = model.set_params(**{path: trees}) if path else trees
    return model


def _without_aliases(trees: LGBMModel, searched: dict[str, Any]) -> LGBMModel:
    """Set each searched parameter under one name only: of two, LightGBM silently ignores one."""
    main = lightgbm_main_names()
    # The arguments of the constructor always reach LightGBM, so they are the names to use.
    arguments = {main.get(name, name): name for name in signature(LGBMModel).parameters}
    values = {main.get(name, name): value for name, value in searched.items()}
    others = {
        name: v for name, v in trees.get_params().items() if main.get(name, name) not in values
    }
    return type(trees)(**others, **{arguments.get(name, name): v for name, v in values.items()})


def trees_to_stop(estimator: Any) -> tuple[str, LGBMClassifier]:
    """Find the LightGBM classifier for early stopping, and the prefix of its parameters' names."""
    if isinstance(estimator, LGBMClassifier):
        return "", estimator
    is_wrapper = isinstance(estimator, CalibratedThresholdClassifier) and estimator.cv is None
    if is_wrapper and isinstance(estimator.estimator, LGBMClassifier):
        return "estimator__", estimator.estimator
    raise ValueError(
        "early_stopping_rounds needs an LGBMClassifier, alone or in a "
        f"CalibratedThresholdClassifier with cv=None; got {estimator!r}."
    )


@dataclass
class FoldFitter:
    """The data and the settings that all the fits of a search share."""

    X: Any
    y: Any
    groups: np.ndarray | None
    fit_params: dict[str, Any]
    scorer: FoldScorer
    is_pairwise: bool  # X is a precomputed kernel, with a column for each row
    early_stopping_rounds: int | None
    learning_rate_factor: float
    error_score: Any
    return_train_score: bool

    def __call__(self, candidate: Any, fold: Fold) -> FoldResult:
        """Fit a clone on the training rows of a fold, and score it on the test rows."""
        (train, test), began = fold, time.perf_counter()
        try:
            fitted, n_trees = self._fit(clone(candidate), train, test)
        except Exception as error:
            if self.error_score == "raise":
                raise
            message = f"A fit failed, and scores {self.error_score}: {error!r}"
            warnings.warn(message, FitFailedWarning, stacklevel=2)
            scores = dict.fromkeys(self.scorer.by_name, self.error_score)
            train_scores = scores if self.return_train_score else {}
            return FoldResult(scores, train_scores, time.perf_counter() - began, 0.0, None)
        fit_time = time.perf_counter() - began
        scores = self._score(fitted, test, train)
        score_time = time.perf_counter() - began - fit_time
        train_scores = self._score(fitted, train, train) if self.return_train_score else {}
        return FoldResult(scores, train_scores, fit_time, score_time, n_trees)

    def _fit(self, model: Any, train: np.ndarray, test: np.ndarray) -> tuple[Any, int | None]:
        X = self._features(train, train)
        y, groups = self._rows(self.y, train), self._rows(self.groups, train)
        params = {name: self._rows(value, train) for name, value in self.fit_params.items()}
        if self.early_stopping_rounds is None:
            fit_with_groups(model, X, y, groups, params)
            return model, None
        trees, weights = trees_to_stop(model)[1], self._weights(test)
        factor = self.learning_rate_factor
        trees.set_params(
            learning_rate=trees.learning_rate * factor,
            n_estimators=math.ceil(trees.n_estimators / factor),
        )
        trees.fit(
            X,
            y,
            eval_X=self._rows(self.X, test),
            # LightGBM 4.7 numbers the classes of y, and takes those of eval_y as numbered already.
            eval_y=np.searchsorted(np.unique(y), self._rows(self.y, test)),
            eval_sample_weight=None if weights is None else [weights],
            callbacks=[early_stopping(self.early_stopping_rounds, verbose=False)],
            **params,
        )
        if model is not trees:  # its threshold remains to be set
            model.set_params(estimator=FrozenEstimator(trees))
            model.fit(X, y, sample_weight=self._weights(train))
        return model, round(factor * (trees.best_iteration_ or trees.n_estimators_))

    def _score(self, fitted: Any, rows: np.ndarray, train: np.ndarray) -> dict[str, float]:
        X, y = self._features(rows, train), self._rows(self.y, rows)
        return self.scorer(fitted, X, y, self._weights(rows))

    def _features(self, rows: np.ndarray, train: np.ndarray) -> Any:
        X = take_rows(self.X, rows)
        return take_rows(X.T, train).T if self.is_pairwise else X

    def _weights(self, rows: np.ndarray) -> np.ndarray | None:
        return self._rows(self.fit_params.get("sample_weight"), rows)

    def _rows(self, values: Any, rows: np.ndarray) -> Any:
        """Take these rows of whatever has a value for each row, and leave anything else whole."""
        return take_rows(values, rows) if _length(values) == _length(self.X) else values


def _length(values: Any) -> int | None:
    if isinstance(values, list | tuple):
        return len(values)
    return next(iter(getattr(values, "shape", ())), None)
