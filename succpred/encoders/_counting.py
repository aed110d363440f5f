"""Counts and sums of residues in whole numbers, which are exact whatever else is in the batch."""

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


def stretch_counts(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Count each code, unknown included, in each stretch. Stretches may overlap.

    The counts are floats, whose products with whole numbers are as exact and far faster.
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
    """Sum the rows of a table of 0s and 1s over the codes of each window."""
    totals = np.zeros((len(window), table.shape[1]), dtype=np.min_scalar_type(window.shape[1]))
    for codes in np.ascontiguousarray(window.T, dtype=np.intp):
        totals += table.take(codes, axis=0)
    return totals
