"""Cross-fitting: encoding each fold of proteins with a copy that was fitted on other folds."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from succpred.sites import (
    Sites,
    SitesLike,
    as_sites,
    check_aligned,
    protein_groups,
    take_rows,
)
from succpred.splitting import ProteinKFold, inner_folds, known_groups

Folds = list[tuple[np.ndarray, np.ndarray]]

_ROWS_TO_COMPARE = 2000
_MIN_CORRELATION = 0.3  # between two fits' versions of a column, for it to count as one feature


def protein_folds(X: SitesLike, y: Any, groups: Any, cv: Any = 5, random_state: Any = 0) -> Folds:
    """Return, for each copy, the rows that it is fitted on and the rows that it encodes.

    With a number as `cv`, the folds are arranged in a circle, and each is encoded by a copy fitted
    on the half of the other folds that follows it. So, given three folds or more, fold A's labels
    go into fold B's features or the reverse, but not both. If they did both, any chance similarity
    between the labels of A and B would leak into the features of both folds, and a model trained on
    one of them would appear to predict the other. If that half lacks a class, all the other folds
    are used.
    """
    sites, labels = as_sites(X), pd.factorize(np.ravel(y), sort=True)[0]
    if not isinstance(cv, Integral):
        folds = inner_folds(cv, X, y, groups)[0]
        if sorted(row for _, test in folds for row in test) != list(range(len(sites))):
            raise ValueError(f"cv must hold out each site exactly once, unlike {cv!r:.80}.")
        return folds
    check_aligned(X, groups)
    if groups is None:
        groups = protein_groups(X, sites) if isinstance(X, Sites) else known_groups(X)
    groups = pd.factorize(np.asarray(groups), sort=True)[0]
    if (count := len(np.unique(groups))) < 2:
        raise ValueError(
            "An encoder that learns from labels is cross-fitted by protein, so X needs sites of "
            "two proteins or more."
        )
    size = min(int(cv), count, max(np.bincount(labels).min(), 2))
    splitter = ProteinKFold(size, shuffle=True, random_state=random_state)

    # Sort the rows by content, so that the folds and any sample of them do not depend on X's order.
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


def cross_fitted(fitted: Any, copies: list[Any], X: Any, folds: Folds) -> np.ndarray:
    """Encode each fold with its own copy of `fitted`, and rescale the result to match `fitted`.

    A copy was fitted on fewer sites, so its counts are lower and its rates are noisier than those
    of `fitted`, which will encode new sites. To correct for that, both encode rows that both were
    fitted on, and the copy's output is shifted and scaled to the same mean and standard deviation.
    """
    parts = [
        _rescaled(_encoded(copy, X, test), *_on_common_rows(copy, fitted, X, train))
        for copy, (train, test) in zip(copies, folds, strict=True)
    ]
    return np.vstack(parts)[np.argsort(np.concatenate([test for _, test in folds]))]


def has_same_columns(fitted: Any, copy: Any, X: Any, train: np.ndarray) -> bool:
    """Return whether each column is the same feature in `copy` as in `fitted`.

    The two must give the same number of columns, and each column that varies must correlate between
    them. A transformer that selects or reorders columns by the labels fails this test.
    """
    seen, target = _on_common_rows(copy, fitted, X, train)
    if seen.shape != target.shape:
        return False
    varies = (_moments(seen)[1] > 0) & (_moments(target)[1] > 0)
    return bool(
        ((_standardised(seen) * _standardised(target)).mean(0) > _MIN_CORRELATION)[varies].all()
    )


def dense(features: Any) -> np.ndarray:
    """Turn any transformer's output into an array with a row for each site."""
    values = features.toarray() if sparse.issparse(features) else np.asarray(features)
    return values[:, None] if values.ndim == 1 else values


def _encoded(transformer: Any, X: Any, rows: np.ndarray) -> np.ndarray:
    return dense(transformer.transform(take_rows(X, rows))).astype(float)


def _on_common_rows(copy: Any, fitted: Any, X: Any, train: np.ndarray) -> tuple[np.ndarray, ...]:
    sample = train[:: -(-len(train) // _ROWS_TO_COMPARE)]
    return _encoded(copy, X, sample), _encoded(fitted, X, sample)


def _rescaled(values: np.ndarray, seen: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Apply to `values` the linear map that gives `seen` the mean and deviation of `target`.

    The result is clipped to the range of `values` and `target`, so that a rate stays a valid rate.
    """
    (mean, spread), (target_mean, target_spread) = _moments(seen), _moments(target)
    varies = (spread > 0) & (target_spread > 0)
    scale = np.divide(target_spread, spread, out=np.ones_like(spread), where=varies)
    known = np.vstack([target, values])
    moved = scale * values + (target_mean - scale * mean)
    return moved.clip(np.fmin.reduce(known), np.fmax.reduce(known))


def _standardised(table: np.ndarray) -> np.ndarray:
    mean, spread = _moments(table)
    return np.where(np.isfinite(table), table - mean, 0) / np.where(spread > 0, spread, 1)


def _moments(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    finite = np.ma.masked_invalid(table)
    return np.ma.filled(finite.mean(axis=0), 0), np.ma.filled(finite.std(axis=0), 0)
