"""The outer folds of `evaluate`."""

import warnings
from collections.abc import Iterator, Sequence
from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold
from sklearn.utils import check_random_state, check_scalar

from succpred.evaluation._data import EvaluationData
from succpred.splitting import Fold, ProteinKFold, as_splitter

_MAX_RANDOM_SPLITS = 200


def outer_folds(
    cv: Any, data: EvaluationData, positive: np.ndarray, n_repeats: int, random_state: Any
) -> list[list[Fold]]:
    """Return the folds of each repeat. Within a repeat, every site is held out exactly once.

    No two repeats have the same split, so there are fewer than `n_repeats` if the groups do not
    allow that many.
    """
    X, proteins, groups = data.train, data.proteins, data.groups
    if groups is not None:
        groups = pd.factorize(groups, sort=True)[0]
        if groups.max() < 1:
            raise ValueError("groups must have at least two values, so that one can be held out.")
        cv = min(cv, groups.max() + 1) if isinstance(cv, Integral) else cv
    splitters = _reseeded(as_splitter(cv, random_state), n_repeats, random_state)
    folds = [fold for splitter in splitters for fold in splitter.split(X, positive, groups)]
    distinct: dict[frozenset[bytes], list[Fold]] = {}
    for repeat in _repeats(folds, len(positive)):
        distinct.setdefault(_split_key(repeat), repeat)
    if isinstance(splitters[0], ProteinKFold) and splitters[0].identity is None:
        # A stratified splitter only shuffles groups that have equal class counts. With few groups
        # there are seldom any, so every seed gives the same split. Add unstratified splits then.
        units = proteins if groups is None else groups
        splits = _random_splits(units, positive, splitters[0].n_splits, random_state)
        while len(distinct) < n_repeats and (split := next(splits, None)):
            distinct.setdefault(_split_key(split), split)
    repeats = list(distinct.values())
    if groups is not None:
        # Two studies can share a protein, and two species a near-duplicate. Do not train on those.
        repeats = [
            [(train[~np.isin(proteins[train], proteins[test])], test) for train, test in repeat]
            for repeat in repeats
        ]
        if not all(len(train) for repeat in repeats for train, _ in repeat):
            raise ValueError(
                "A fold has nothing to train on, because all its proteins are in its test set too. "
                "cv must keep each group whole, as ProteinKFold does, and the groups must differ."
            )
    elif any(np.isin(proteins[test], proteins[train]).any() for train, test in folds):
        warnings.warn(
            "These folds put sites of one protein, or of near-duplicate sequences, on both sides "
            "of a split. That data leakage inflates every score. Use cv=ProteinKFold().",
            stacklevel=3,
        )
    return repeats


def by_repeat(values: Sequence[np.ndarray], repeats: list[list[Fold]]) -> np.ndarray:
    """Arrange each fold's values for its held-out sites as an array of (n_repeats, n_sites)."""
    rows = np.concatenate([test for repeat in repeats for _, test in repeat])
    order = rows.reshape(len(repeats), -1).argsort(axis=1)
    return np.take_along_axis(np.concatenate(values).reshape(order.shape), order, axis=1)


def _reseeded(splitter: Any, n_repeats: int, random_state: Any) -> list[Any]:
    """Return a splitter for each repeat: the given one, then copies with other seeds."""
    check_scalar(n_repeats, "n_repeats", Integral, min_val=1)
    if n_repeats > 1 and not hasattr(splitter, "shuffle"):
        raise ValueError(f"n_repeats needs folds that can be shuffled, and {splitter} cannot.")
    splitters = [splitter]
    for seed in check_random_state(random_state).randint(2**31 - 1, size=n_repeats - 1):
        splitters.append(copy(splitter))
        vars(splitters[-1]).update(shuffle=True, random_state=seed)
    return splitters


def _repeats(folds: list[Fold], n_rows: int) -> list[list[Fold]]:
    """Group consecutive folds into repeats, each of which holds out every row once."""
    repeats: dict[int, list[Fold]] = {}
    n_held_out = 0
    for fold in folds:
        if len(fold[1]):
            repeats.setdefault(n_held_out // n_rows, []).append(fold)
            n_held_out += len(fold[1])
    for repeat in repeats.values():
        if not np.array_equal(np.sort(np.concatenate([b for _, b in repeat])), np.arange(n_rows)):
            raise ValueError(
                "cv must hold out each site exactly once per repeat, as ProteinKFold does."
            )
    return list(repeats.values())


def _split_key(repeat: list[Fold]) -> frozenset[bytes]:
    """Return a key that identifies a split, whatever the order of its folds."""
    return frozenset(np.sort(test).astype(np.intp).tobytes() for _, test in repeat)


def _random_splits(
    groups: np.ndarray, positive: np.ndarray, n_splits: int, random_state: Any
) -> Iterator[list[Fold]]:
    """Yield unstratified splits of the groups in which every training set has both classes."""
    splitter = GroupKFold(n_splits, shuffle=True, random_state=check_random_state(random_state))
    for _ in range(_MAX_RANDOM_SPLITS):
        folds = list(splitter.split(groups, groups=groups))
        if all(0 < positive[train].mean() < 1 for train, _ in folds):
            yield folds
