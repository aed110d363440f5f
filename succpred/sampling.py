"""Undersampling of negatives by their nearest neighbours."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from imblearn.under_sampling.base import BaseCleaningSampler
from scipy.sparse import issparse
from sklearn.utils import gen_batches
from sklearn.utils._param_validation import Interval

from succpred.runtime import progress
from succpred.sites import check_aligned, positive_mask
from succpred.stored import forget_pos_label

_BLOCK_CELLS = 2**23
_CACHED_ROWS = 64  # which fit in the processor's cache


class KNNUndersampler(BaseCleaningSampler):
    """Drop each negative that has a positive among its k nearest neighbours.

    A negative's rank is 1 + the number of other rows strictly closer, by Euclidean distance, than
    its nearest positive. It is dropped if rank ≤ k. k is the value, 0 included, that lands nearest
    to `ratio` and leaves some negative. Time is quadratic in the rows and memory is linear.

    Use it inside an imblearn Pipeline, after scaling, so that it only ever sees training rows.
    `sample_weight` is not supported.

    Parameters
    ----------
    ratio : float, default=1.0
        The negatives wanted for each positive.

    Attributes
    ----------
    k_ : int
        The number of neighbours that it chose.
    sample_indices_ : ndarray
        The rows that were kept, in their order.

    References
    ----------
    López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Examples
    --------
    >>> X, y = [[0.0], [1.0], [5.0], [9.0]], [1, 0, 0, 0]
    >>> sampler = KNNUndersampler(ratio=2)
    >>> sampler.fit_resample(X, y), sampler.k_
    (([[0.0], [5.0], [9.0]], [1, 0, 0]), 1)
    """

    _parameter_constraints: ClassVar = {"ratio": [Interval(Real, 0, np.inf, closed="right")]}
    sampling_strategy = "all"  # imblearn reads it; `ratio` is what decides here

    def __init__(self, *, ratio: float = 1.0) -> None:
        self.ratio = ratio

    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        """Return the rows that are kept, with their index, which tells later steps the proteins."""
        check_aligned(X, y)
        resampled = super().fit_resample(X, y, **params)
        for given, kept in zip((X, y), resampled, strict=True):
            if isinstance(given, pd.DataFrame | pd.Series):
                kept.index = given.index[self.sample_indices_]
        return resampled

    def _fit_resample(self, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
        forget_pos_label(self)
        classes, counts = np.unique(y, return_counts=True)
        positive = positive_mask(y, classes[::-1][counts[::-1].argmin()])  # the minority class
        kept, wanted = np.ones(len(y), dtype=bool), self.ratio * positive.sum()
        self.k_ = 0
        if (~positive).sum() > wanted:
            ranks = _ranks(X.toarray() if issparse(X) else X, positive)
            left_at_k = len(ranks) - np.bincount(ranks).cumsum()[:-1]
            self.k_ = int(np.abs(left_at_k - wanted).argmin())
            kept[~positive] = ranks > self.k_
        self.sample_indices_ = np.flatnonzero(kept)
        return X[self.sample_indices_], y[self.sample_indices_]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.sampler_tags.sample_indices = True
        return tags


def _ranks(X: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Rank each negative. Copies of a row are handled once, so they cost nothing."""
    order = np.argsort(~positive, kind="stable")  # positives first, so that all blocks are slices
    copy_of = pd.factorize(np.array([X[row].tobytes() for row in order], dtype=object))[0]
    first, copies = np.unique(copy_of, return_index=True, return_counts=True)[1:]
    distances, n_positive = _Distances(X[order[first]]), np.count_nonzero(positive[order[first]])
    size = max(_BLOCK_CELLS // len(first), 64)
    blocks = [slice(start, start + size) for start in range(n_positive, len(first), size)]
    radius = np.zeros(len(first))
    for rows in blocks:
        radius[rows] = distances.to_nearest(rows, slice(0, n_positive))
    # A row is among those closer than its nearest positive: that is the rank's 1.
    ranks = np.zeros(len(first), dtype=np.intp)
    for rows in progress(blocks, "Undersampling"):
        row, other = distances.within(radius, rows)
        np.add.at(ranks, row, copies[other])
    return np.maximum(ranks, 1)[copy_of[positive.sum() :]]  # 1 is right where a positive is a copy


class _Distances:
    """Squared distances: bounded fast in float32, and computed exactly only where that is close."""

    def __init__(self, X: np.ndarray) -> None:
        self._X, mean = X, X.mean(axis=0, dtype=np.float64)
        self._scale = np.abs([X.min(axis=0), X.max(axis=0)] - mean).max() or 1.0
        # With two more columns, one product gives a lower bound on each squared distance.
        self._rows, norms = np.ones((len(X), X.shape[1] + 2), dtype=np.float32), np.empty(len(X))
        for part in gen_batches(len(X), _CACHED_ROWS):
            self._rows[part, :-2] = centred = (X[part] - mean) / self._scale
            norms[part] = np.vecdot(centred, centred)
        error = norms * (X.shape[1] + 8) * 2 * np.finfo(np.float32).eps + 1e-30
        self._rows[:, -2], self._slack = norms - error, 2 * error

    def to_nearest(self, rows: slice, targets: slice) -> np.ndarray:
        """Return the exact distance from each of `rows` to its nearest target."""
        lower = self._lower_bounds(rows, targets)
        best = lower.argmin(axis=1)
        at_most = lower[np.arange(len(best)), best] + self._slack[rows] + self._slack[targets][best]
        row, target = _cells(lower <= at_most[:, None])
        radius = np.full(len(lower), np.inf)
        np.minimum.at(radius, row, self._exact(rows.start + row, targets.start + target))
        return radius

    def within(self, radius: np.ndarray, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """Pair rows with those that are closer than their radius, where the earlier is in `rows`.

        Distances are symmetric, so one product serves the block's radii and the later rows'.
        """
        lower, scaled = self._lower_bounds(rows, slice(rows.start, None)), radius / self._scale**2
        reach = np.nextafter(scaled[rows.start :].astype(np.float32), np.float32(np.inf))
        size = len(lower)
        own, near = _cells(lower <= reach[:size, None])
        block, later = _cells(lower[:, size:] <= reach[size:])
        bound = np.append(lower[own, near], lower[block, size + later])
        row, other = rows.start + np.append(own, size + later), rows.start + np.append(near, block)
        closer = bound + self._slack[row] + self._slack[other] < scaled[row]
        unsure = ~closer
        closer[unsure] = self._exact(row[unsure], other[unsure]) < radius[row[unsure]]
        return row[closer], other[closer]

    def _lower_bounds(self, rows: slice, others: slice) -> np.ndarray:
        queries = self._rows[rows]
        return np.hstack([-2 * queries[:, :-2], queries[:, :-3:-1]]) @ self._rows[others].T

    def _exact(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        squares = np.empty(len(first))
        for part in gen_batches(len(first) or 1, _CACHED_ROWS):
            gaps = self._X[first[part]].astype(np.float64) - self._X[second[part]]
            squares[part] = (gaps * gaps).sum(axis=1)
        return squares


def _cells(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.divmod(np.flatnonzero(mask), mask.shape[1] or 1)  # np.nonzero is slow on a matrix
