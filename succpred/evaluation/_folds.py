"""The outer folds of `evaluate`."""

import warnings
from collections.abc import Sequence
from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state, check_scalar

from succpred.sites import check_aligned
from succpred.splitting import Fold, as_splitter


def outer_folds(
    cv: Any,
    X: pd.DataFrame,
    positive: np.ndarray,
    proteins: np.ndarray,
    groups: Any,
    n_repeats: int,
    random_state: Any,
) -> list[list[Fold]]:
    """Return the folds of each repeat, which between them hold out every site once."""
    if groups is not None:
        groups = pd.factorize(groups, sort=True)[0]
        if groups.max() < 1:
            raise ValueError("groups must name at least two, so that one can be held out.")
        cv = min(cv, groups.max() + 1) if isinstance(cv, Integral) else cv
    splitters = _reseeded(as_splitter(cv, random_state), n_repeats, random_state)
    folds = [fold for splitter in splitters for fold in splitter.split(X, positive, groups)]
    if groups is not None:  # a protein can be in two studies, and a near copy in two species
        folds = [(train[~np.isin(proteins[train], proteins[test])], test) for train, test in folds]
    elif any(np.isin(proteins[test], proteins[train]).any() for train, test in folds):
        warnings.warn(
            "These folds put sites of one protein, or of its near copies, on both sides, which "
            "inflates every score. Use ProteinKFold.",
            stacklevel=3,
        )
    repeats: dict[int, list[Fold]] = {}
    held_out = 0
    for fold in folds:
        if len(fold[1]):
            repeats.setdefault(held_out // len(X), []).append(fold)
            held_out += len(fold[1])
    for repeat in repeats.values():
        if not np.array_equal(np.sort(np.concatenate([b for _, b in repeat])), np.arange(len(X))):
            raise ValueError("cv must hold out each site exactly once a repeat, like ProteinKFold.")
    return list(repeats.values())


def by_repeat(values: Sequence[np.ndarray], repeats: list[list[Fold]]) -> np.ndarray:
    """Put each fold's values for its held-out sites in X's order, in a row for each repeat."""
    rows = np.concatenate([test for repeat in repeats for _, test in repeat])
    order = rows.reshape(len(repeats), -1).argsort(axis=1)
    return np.take_along_axis(np.concatenate(values).reshape(order.shape), order, axis=1)


def group_labels(X: pd.DataFrame, groups: Any) -> np.ndarray:
    """Return each site's group, from a column's name or from the values themselves."""
    if isinstance(groups, str):
        if groups not in X:
            raise ValueError(f"groups={groups!r} is not one of X's columns, {list(X.columns)}.")
        groups = X[groups]
    check_aligned(X, groups)
    if pd.isna(labels := np.asarray(groups)).any():
        raise ValueError("groups must give every site a group.")
    return labels


def _reseeded(splitter: Any, n_repeats: int, random_state: Any) -> list[Any]:
    check_scalar(n_repeats, "n_repeats", Integral, min_val=1)
    if n_repeats > 1 and not hasattr(splitter, "shuffle"):
        raise ValueError(f"n_repeats needs folds that can be shuffled, and {splitter} cannot.")
    splitters = [splitter]
    for seed in check_random_state(random_state).randint(2**31 - 1, size=n_repeats - 1):
        splitters.append(copy(splitter))
        vars(splitters[-1]).update(shuffle=True, random_state=seed)
    return splitters
