"""Encoding each fold of proteins with a copy that never saw its labels."""

from contextvars import copy_context
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone

from succpred.sites import (
    Sites,
    SitesLike,
    as_frame,
    as_sites,
    carried_groups,
    protein_groups,
    take_rows,
)
from succpred.splitting import ProteinKFold

Folds = list[tuple[np.ndarray, np.ndarray]]

_ROWS_TO_COMPARE = 2000
_SAME, _RELATED = 0.9, 0.3  # correlations between a column and its counterpart in a fold


def protein_folds(X: SitesLike, y: Any, cv: Any = 5, random_state: Any = 0) -> Folds:
    """Choose the rows that each copy learns from, and those that it encodes.

    The folds stand in a ring, and each learns from the half of the others that follows it. If two
    folds learned from each other, a chance likeness of their labels would show in the features of
    both, and a model trained on one would seem to predict the other.
    """
    sites, labels = as_sites(X), pd.factorize(np.ravel(y), sort=True)[0]
    if not isinstance(cv, Integral):
        folds = list(cv.split(X, y) if hasattr(cv, "split") else cv)
        if sorted(row for _, test in folds for row in test) != list(range(len(sites))):
            raise ValueError(f"cv must hold out each site exactly once, unlike {cv!r:.80}.")
        return folds
    groups = None if isinstance(X, Sites) else carried_groups(as_frame(X))
    groups = protein_groups(X, sites) if groups is None else groups
    if (count := len(np.unique(groups))) < 2:
        raise ValueError("An encoder that learns from labels needs sites of two proteins or more.")
    size = min(int(cv), count, max(np.bincount(labels).min(), 2))
    splitter = ProteinKFold(size, shuffle=True, random_state=random_state)

    # Sorted by content, so that neither the folds nor a sample of one depends on the order of X.
    window = sites.window(5 if sites.peptide_flank is None else sites.peptide_flank)
    order = np.lexsort([*window.T, sites.before, groups])
    tests = [order[test] for _, test in splitter.split(order, labels[order], groups[order])]
    tests = [test for test in tests if len(test)]
    folds = []
    for number, test in enumerate(tests):
        others = tests[number + 1 :] + tests[:number]
        train = np.concatenate(others[: max(len(others) // 2, 1)])
        has_both_classes = len(np.unique(labels[train])) > 1  # else the data set is tiny
        folds.append((train if has_both_classes else np.concatenate(others), test))
    return folds


def cross_fit(
    fitted: Any, X: Any, y: Any, folds: Folds, params: dict[str, Any], *, columns_vary: bool
) -> np.ndarray:
    """Encode each fold with a copy of `fitted`, in the columns and on the scale of `fitted`.

    A copy learns from fewer sites, so its counts are lower and its rates are noisier. It is
    compared with `fitted` on rows that both have seen, and its output is adjusted to match.
    """

    def encoded(transformer: Any, rows: np.ndarray) -> np.ndarray:
        return dense(transformer.transform(take_rows(X, rows))).astype(float)

    parts = []
    for train, test in folds:
        own = {k: take_rows(v, train) if k == "sample_weight" else v for k, v in params.items()}
        copy = aside(clone(fitted).fit, take_rows(X, train), take_rows(y, train), **own)
        sample = train[:: -(-len(train) // _ROWS_TO_COMPARE)]
        target, seen, values = encoded(fitted, sample), encoded(copy, sample), encoded(copy, test)
        if columns_vary:
            ours, theirs, signs = _counterparts(target, seen)
            # A column with no counterpart may owe its place to this fold's labels: shuffle it.
            part = np.random.default_rng(0).permutation(encoded(fitted, test))
            part[:, ours] = _rescaled(values[:, theirs], seen[:, theirs], target[:, ours], signs)
        else:
            part = _rescaled(values, seen, target, 1)
        parts.append(part)
    return np.vstack(parts)[np.argsort(np.concatenate([test for _, test in folds]))]


def aside(fit: Any, X: Any, y: Any, **params: Any) -> Any:
    """Make a trial fit, which must not replace the proteins that go with the real labels."""
    return copy_context().run(fit, X, y, **params)


def dense(features: Any) -> np.ndarray:
    """Turn any transformer's output into an array with a row for each site."""
    values = features.toarray() if sparse.issparse(features) else np.asarray(features)
    return values[:, None] if values.ndim == 1 else values


def _counterparts(target: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, ...]:
    """Pair columns by correlation: a selector may pick others, and a projection may flip them."""
    first, second = (_standardised(table) / np.sqrt(len(table)) for table in (target, seen))
    both = slice(min(target.shape[1], seen.shape[1]))
    agree = (first[:, both] * second[:, both]).sum(axis=0) > _SAME
    same = np.flatnonzero(agree | (target[:, both] == seen[:, both]).all(axis=0))
    left, right = (np.setdiff1d(np.arange(table.shape[1]), same) for table in (target, seen))
    correlation = first[:, left].T @ second[:, right]
    a, b = linear_sum_assignment(np.abs(correlation), maximize=True)
    a, b = (side[np.abs(correlation[a, b]) > _RELATED] for side in (a, b))
    signs = np.append(np.ones(len(same)), np.sign(correlation[a, b]))
    return np.append(same, left[a]), np.append(same, right[b]), signs


def _rescaled(values: np.ndarray, seen: np.ndarray, target: np.ndarray, signs: Any) -> np.ndarray:
    """Apply the map that gives `seen` the mean and spread of `target`, within the known range."""
    (mean, spread), (target_mean, target_spread) = _moments(seen), _moments(target)
    varies = (spread > 0) & (target_spread > 0)
    scale = signs * np.divide(target_spread, spread, out=np.ones_like(spread), where=varies)
    known = np.vstack([target, signs * values])
    moved = scale * values + (target_mean - scale * mean)
    return moved.clip(np.fmin.reduce(known), np.fmax.reduce(known))


def _standardised(table: np.ndarray) -> np.ndarray:
    mean, spread = _moments(table)
    return np.where(np.isfinite(table), table - mean, 0) / np.where(spread > 0, spread, 1)


def _moments(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    finite = np.ma.masked_invalid(table)
    return np.ma.filled(finite.mean(axis=0), 0), np.ma.filled(finite.std(axis=0), 0)
