"""Fitting each model on each fold, and predicting the held-out sites."""

from collections.abc import Mapping
from functools import partial
from itertools import chain, islice, product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from succpred.classifiers import ProgressBayesSearchCV, StableLGBMClassifier, walk_estimators
from succpred.encoders import LanguageModelEmbedding
from succpred.evaluation._folds import by_repeat
from succpred.models import scores_and_predictions
from succpred.runtime import run_fits
from succpred.sites import check_aligned, take_rows
from succpred.splitting import Fold, fit_with_groups, with_step_names

# The scores, and the predicted labels, which are None if there is no decision threshold.
Predictions = tuple[np.ndarray, np.ndarray | None]

# Above this many rows, one fit already uses every core, and parallel fits need too much memory.
SMALL_DATA = 20_000


def fit_and_predict(
    models: Mapping[str, Any],
    params: Mapping[str, Mapping[str, Any]],
    data: tuple[Any, np.ndarray, Any, Any],
    repeats: list[list[Fold]],
    keep_models: bool,
    n_jobs: int | None,
) -> tuple[dict[str, list[Predictions]], dict[str, list[Any]]]:
    """Fit each model on each fold, and return the held-out predictions and the fitted models.

    `data` is the training X, its y, the groups for inner folds (or None) and the X that is scored.
    Both results are keyed by the model's name. The first has each repeat's predictions, in the
    order of the rows. The second has each fold's fitted model, or None without `keep_models`.
    """
    folds = list(chain(*repeats))
    predictions: dict[str, list[Predictions]] = {}
    fitted = {}
    for in_threads in (False, True):
        names = [n for n, m in models.items() if _can_fit_in_threads(m, len(data[1])) == in_threads]
        fits = [
            partial(_fit_and_score, models[name], params[name], *data, fold, keep_models)
            for name, fold in product(names, folds)
        ]
        done = iter(run_fits(fits, "Folds", n_jobs, in_threads=in_threads) if fits else [])
        for name in names:
            scores, predicted, kept = zip(*islice(done, len(folds)), strict=True)
            in_order = by_repeat(scores, repeats), by_repeat(predicted, repeats)
            predictions[name], fitted[name] = list(zip(*in_order, strict=True)), list(kept)
    return predictions, fitted


def _can_fit_in_threads(model: Any, n_rows: int) -> bool:
    """Return whether several fits of this model can safely run in threads of one process.

    That holds on small data for succpred's own LightGBM models with cheap encoders. Other code may
    share a global random generator between threads, or use every core in each of them.
    """
    boosters = [part for part in walk_estimators(model) if isinstance(part, StableLGBMClassifier)]
    are_light = all(
        type(part).__module__.startswith("succpred.")
        and getattr(part, "n_jobs", None) == (0 if part in boosters else None)
        and not isinstance(part, ProgressBayesSearchCV | LanguageModelEmbedding)
        and not getattr(part, "tracks", ())
        for part in walk_estimators(model)
    )
    return n_rows <= SMALL_DATA and bool(boosters) and are_light


def _fit_and_score(
    model: Any,
    params: Mapping[str, Any],
    X: Any,
    y: np.ndarray,
    groups: Any,
    X_test: Any,
    fold: Fold,
    keep_models: bool,
) -> tuple[np.ndarray, np.ndarray, Any]:
    train, test = fold
    fold_params: dict[str, Any] = {}
    for name, value in params.items():
        if pd.api.types.is_list_like(value) and len(value) == len(y):
            check_aligned(X, value)
            value = np.asarray(value)[train]
        fold_params |= with_step_names(model, name, value)
    fitted = clone(model)
    if groups is None:
        fitted.fit(take_rows(X, train), y[train], **fold_params)
    else:
        fit_with_groups(fitted, take_rows(X, train), y[train], groups[train], fold_params)
    return *scores_and_predictions(
        fitted, take_rows(X_test, test), 1
    ), fitted if keep_models else None
