"""Fitting each model on each fold."""

from collections.abc import Mapping
from functools import partial
from itertools import chain, islice, product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from succpred.classifiers import ProgressBayesSearchCV, StableLGBMClassifier, parts
from succpred.encoders import LanguageModelEmbedding
from succpred.evaluation._folds import by_repeat
from succpred.models import scores_and_calls
from succpred.runtime import run_fits
from succpred.sites import check_aligned, take_rows
from succpred.splitting import Fold, fit_with_groups, with_step_names

Response = tuple[np.ndarray, np.ndarray | None]  # scores, and calls if there is a threshold

SMALL_DATA = 20_000  # rows; with more, one fit fills the cores, and several would fill the memory


def held_out(
    models: Mapping[str, Any],
    params: Mapping[str, Mapping[str, Any]],
    data: tuple[Any, np.ndarray, Any, Any],
    repeats: list[list[Fold]],
    keep: bool,
    n_jobs: int | None,
) -> tuple[dict[str, list[Response]], dict[str, list[Any]]]:
    """Return by name each repeat's responses in the order of the rows, and each fold's model.

    `data` is X, y, the groups for inner folds (or None) and the X that is scored.
    """
    folds = list(chain(*repeats))
    responses: dict[str, list[Response]] = {}
    fitted = {}
    for in_threads in (False, True):
        names = [n for n, m in models.items() if _shares_process(m, len(data[1])) == in_threads]
        fits = [
            partial(_fit_and_score, models[name], params[name], *data, fold, keep)
            for name, fold in product(names, folds)
        ]
        done = iter(run_fits(fits, "Folds", n_jobs, in_threads=in_threads) if fits else [])
        for name in names:
            scores, calls, kept = zip(*islice(done, len(folds)), strict=True)
            in_order = by_repeat(scores, repeats), by_repeat(calls, repeats)
            responses[name], fitted[name] = list(zip(*in_order, strict=True)), list(kept)
    return responses, fitted


def _shares_process(model: Any, n_rows: int) -> bool:
    """Tell our own trees on light encoders. Other code may draw on one seed, or on every core."""
    trees = [part for part in parts(model) if isinstance(part, StableLGBMClassifier)]
    are_light = all(
        type(part).__module__.startswith("succpred.")
        and getattr(part, "n_jobs", None) == (0 if part in trees else None)
        and not isinstance(part, ProgressBayesSearchCV | LanguageModelEmbedding)
        and not getattr(part, "tracks", ())
        for part in parts(model)
    )
    return n_rows <= SMALL_DATA and bool(trees) and are_light


def _fit_and_score(
    model: Any,
    params: Mapping[str, Any],
    X: Any,
    y: np.ndarray,
    groups: Any,
    X_test: Any,
    fold: Fold,
    keep: bool,
) -> tuple[np.ndarray, np.ndarray, Any]:
    train, test = fold
    own: dict[str, Any] = {}
    for name, value in params.items():
        if pd.api.types.is_list_like(value) and len(value) == len(y):
            check_aligned(X, value)
            value = np.asarray(value)[train]
        own |= with_step_names(model, name, value)
    fitted = clone(model)
    if groups is None:
        fitted.fit(take_rows(X, train), y[train], **own)
    else:
        fit_with_groups(fitted, take_rows(X, train), y[train], groups[train], own)
    return *scores_and_calls(fitted, take_rows(X_test, test), 1), fitted if keep else None
