"""Exact ranks by Euclidean distance, at the speed of a float32 matrix product.

A rank (see `_ranks.py`) takes two steps for each row: find its *radius*, the distance to the
nearest row of another class, and then count the rows of its own class inside that radius. Three
things make that fast:

1. Identical rows are handled once, and counted as often as they occur.
2. Distances are not computed but bounded. |a - b|² = |a|² + |b|² - 2 a·b is one float32 matrix
   product, whose rounding error has a known limit. That gives each squared distance a lower and
   an upper bound, which settle nearly every comparison. Only where the radius lies between the
   bounds is the distance computed, in float64 and from the differences. The result therefore does
   not depend on how BLAS rounds.
3. Distances are symmetric, so each pair within the class is bounded once, for both of its rows.

All distances here are squared. They are made for one block of rows at a time, to limit memory.
"""

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

from succpred.runtime import progress

BLOCK_CELLS = 2**23
_MIN_BLOCK_ROWS = 64
_CACHED_ROWS = 64  # a batch of this many rows fits in the processor's cache
# If a larger fraction of a block's pairs may be inside the radius, listing them all is too slow.
_CROWDED_FRACTION = 0.02


def euclidean_ranks(X: np.ndarray, is_ranked: np.ndarray) -> np.ndarray:
    """Return the rank of each row under the mask, among all the rows of X."""
    # With the other classes first, every set of rows below is a slice, and a row that occurs in
    # both parts is represented by its occurrence in another class.
    order = np.argsort(is_ranked, kind="stable")
    X = np.ascontiguousarray(X)
    distinct_row = pd.factorize(np.array([X[row].tobytes() for row in order], dtype=object))[0]
    _, first, copies = np.unique(distinct_row, return_index=True, return_counts=True)
    distances, n_rows = _BoundedDistances(X, order[first]), len(first)
    others = slice(0, np.count_nonzero(~is_ranked[order[first]]))
    size = max(BLOCK_CELLS // n_rows, _MIN_BLOCK_ROWS)
    blocks = [slice(at, min(at + size, n_rows)) for at in range(others.stop, n_rows, size)]

    radius = np.zeros(n_rows)
    for block in blocks:
        radius[block] = distances.to_nearest(block, others)

    # Each row lies inside its own radius, which supplies the 1 of the rank.
    inside = np.zeros(n_rows, dtype=np.intp)
    for block in progress(blocks, "Undersampling"):
        onward, later = slice(block.start, n_rows), slice(block.stop, n_rows)
        lower = distances.lower_bounds(block, onward)
        inside[block] += distances.count_inside(radius, copies, block, onward, lower)
        mirrored = lower[:, block.stop - block.start :].T
        inside[later] += distances.count_inside(radius, copies, later, block, mirrored)
    ranks = np.maximum(inside, 1)  # nothing is inside a radius of 0
    return ranks[distinct_row[np.count_nonzero(~is_ranked) :]]


class _BoundedDistances:
    """Squared distances between some rows of X, which are numbered by their place in `rows`.

    Bounds are in the units of a centred copy of X that is scaled into [-1, 1], where float32 can
    neither overflow nor lose the differences to a large offset. For rows a and b,

        lower bound ≤ distance / scale² ≤ lower bound + slack[a] + slack[b].
    """

    def __init__(self, X: np.ndarray, rows: np.ndarray) -> None:
        self._X, self._rows_of_X = X, rows
        mean, n_features = X.mean(axis=0, dtype=np.float64), X.shape[1]
        self._scale = np.abs([X.min(axis=0), X.max(axis=0)] - mean).max() or 1.0
        # Each row is stored as (a, |a|² - error, 1).
        self._extended = np.ones((len(rows), n_features + 2), dtype=np.float32)
        norms = np.empty(len(rows))
        for batch in gen_batches(len(rows), _CACHED_ROWS):
            self._extended[batch, :-2] = centred = (X[rows[batch]] - mean) / self._scale
            norms[batch] = np.vecdot(centred, centred)
        # A sum of n products is off by at most n × eps × the sum of their sizes, and the sizes
        # here add up to at most 2 (|a|² + |b|²). The 8 covers the casts, and 1e-30 any underflow.
        error = norms * (n_features + 8) * 2 * np.finfo(np.float32).eps + 1e-30
        self._extended[:, -2], self._slack = norms - error, 2 * error

    def lower_bounds(self, rows: slice, columns: slice) -> np.ndarray:
        """Return a lower bound for each pair, as (-2a, 1, |a|² - error) · (b, |b|² - error, 1)."""
        own = self._extended[rows]
        queries = np.hstack([-2 * own[:, :-2], own[:, -1:], own[:, -2:-1]])
        return queries @ self._extended[columns].T

    def to_nearest(self, rows: slice, columns: slice) -> np.ndarray:
        """Return the exact distance from each of `rows` to the nearest of `columns`."""
        lower = self.lower_bounds(rows, columns)
        # Only a column whose lower bound is under the likeliest one's upper bound can be nearest.
        likeliest = lower.argmin(axis=1)
        upper = lower[np.arange(len(lower)), likeliest] + self._slack[rows]
        upper += self._slack[columns][likeliest]
        row, column = _true_cells(lower <= _as_float32(upper, towards=np.inf)[:, None])
        nearest = np.full(len(lower), np.inf)
        np.minimum.at(nearest, row, self._exact(rows.start + row, columns.start + column))
        return nearest

    def count_inside(
        self, radius: np.ndarray, copies: np.ndarray, rows: slice, columns: slice, lower: np.ndarray
    ) -> np.ndarray:
        """Count for each of `rows` the copies of `columns` that lie strictly inside its radius."""
        radius, copies = radius[rows], copies[columns]
        # A pair is surely inside if its lower bound + its column's slack is under this limit.
        limit = radius / self._scale**2 - self._slack[rows]
        slack, counts = self._slack[columns], np.zeros(len(radius))
        is_candidate = lower <= _as_float32(radius / self._scale**2, towards=np.inf)[:, None]
        if np.count_nonzero(is_candidate) > _CROWDED_FRACTION * lower.size:
            is_sure = lower < _as_float32(limit - slack.max(), towards=-np.inf)[:, None]
            counts += np.einsum("ij,j->i", is_sure, copies)
            is_candidate ^= is_sure

        row, column = _true_cells(is_candidate)
        is_inside = lower[row, column] + slack[column] < limit[row]
        unsure = np.flatnonzero(~is_inside)
        exact = self._exact(rows.start + row[unsure], columns.start + column[unsure])
        is_inside[unsure] = exact < radius[row[unsure]]
        counts += np.bincount(row, is_inside * copies[column], minlength=len(counts))
        return counts.astype(np.intp)

    def _exact(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the distance of each pair, in the units of X."""
        first, second = self._rows_of_X[first], self._rows_of_X[second]
        squares, size = np.empty(len(first)), max(_CACHED_ROWS, 2**15 // self._X.shape[1])
        for batch in gen_batches(len(first) or 1, size):
            differences = self._X[first[batch]].astype(np.float64) - self._X[second[batch]]
            squares[batch] = (differences * differences).sum(axis=1)
        return squares


def _as_float32(values: np.ndarray, towards: float) -> np.ndarray:
    """Round a threshold to its safe side, so that a whole block can be compared in float32."""
    return np.nextafter(values.astype(np.float32), np.float32(towards))


def _true_cells(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of the true cells, much faster than `np.nonzero` does."""
    if mask.flags.fnc:
        return _true_cells(mask.T)[::-1]
    return np.divmod(np.flatnonzero(mask), mask.shape[1] or 1)
