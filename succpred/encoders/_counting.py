"""Counts and sums over residues.

They are computed as integers, so a site's result is exact and cannot depend, through rounding, on
which other sites are in the same block.
"""

import numpy as np

from succpred.sites import UNKNOWN

_N_CODES = UNKNOWN + 1


def running_total(values: np.ndarray) -> np.ndarray:
    """Return `total`, such that `total[b] - total[a]` is the sum of `values[a:b]`."""
    total = np.zeros(len(values) + 1, dtype=np.int64)
    np.cumsum(values, out=total[1:])
    return total


def residue_counts(codes: np.ndarray, row: np.ndarray, n_rows: int) -> np.ndarray:
    """Count the 20 residues in each row of a table. `row` is broadcast against `codes`."""
    return _by_code((row * _N_CODES + codes).ravel(), n_rows)[:, :UNKNOWN]


def segment_counts(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Count each residue code, unknown included, in each segment `codes[start:end]`.

    Segments may overlap. The codes are counted once between consecutive segment boundaries, and a
    segment's counts are the difference of two cumulative sums. They are returned as floats, because
    a matrix product of whole-number floats is still exact and far faster than one of integers.
    """
    edges, place = np.unique(np.concatenate([starts, ends]), return_inverse=True)
    cells = np.repeat(np.arange(1, len(edges)) * _N_CODES, np.diff(edges))
    cells += codes[edges[0] : edges[-1]]
    running = _by_code(cells, len(edges)).cumsum(axis=0)
    before, through = running.take(place.reshape(2, -1), axis=0)
    return (through - before).astype(float)


def _by_code(cells: np.ndarray, n_rows: int) -> np.ndarray:
    return np.bincount(cells, minlength=n_rows * _N_CODES).reshape(n_rows, _N_CODES)


def window_totals(table: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Look up each residue of a window in a table of 0s and 1s, and sum the rows that are found."""
    totals = np.zeros((len(window), table.shape[1]), dtype=np.min_scalar_type(window.shape[1]))
    for codes in np.ascontiguousarray(window.T, dtype=np.intp):
        totals += table.take(codes, axis=0)
    return totals
