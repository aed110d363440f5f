"""How far down its list of neighbours each row first meets another class.

A row's *rank* is 1 + the number of other rows that are strictly closer to it than the nearest row
of another class. So a row has another class among its k nearest neighbours exactly when its rank
is at most k, and one pass over the distances answers that for every k at once.
"""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from cachetools import LRUCache
from scipy.sparse import issparse
from sklearn.metrics import pairwise_distances_chunked

from succpred.sampling._euclidean import euclidean_ranks

CACHE_BYTES = 32 * 2**20
MAX_DENSE_CELLS = 2**26  # a sparse matrix with more stays sparse
_CHUNK_MEGABYTES = 64
_ENTRY_OVERHEAD = 500  # bytes, for a key and an array's header

# Ranks, keyed by a hash of all their inputs. A grid search asks for the same ranks many times.
cache: LRUCache[bytes, np.ndarray] = LRUCache(CACHE_BYTES, lambda r: r.nbytes + _ENTRY_OVERHEAD)
_cache_lock = threading.Lock()


def other_class_ranks(
    X: Any, codes: np.ndarray, classes: Sequence[int], metric: Any, metric_params: dict[str, Any]
) -> np.ndarray:
    """Return the rank of each row of these `classes`. `codes` numbers each row's class.

    The entries of the other rows mean nothing. The array is read-only, since it may be cached.
    """
    if not classes:
        return np.zeros(len(codes), dtype=np.intp)
    if issparse(X):
        X = X.toarray() if X.shape[0] * X.shape[1] <= MAX_DENSE_CELLS else X.tocsr()
    if callable(metric) or metric_params:  # these cannot be hashed reliably, so do not cache
        return _ranks_by_any_metric(X, codes, metric, metric_params)

    key = _content_hash(X, codes, classes, metric)
    with _cache_lock:
        ranks = cache.get(key)
    if ranks is not None:
        return ranks
    if metric in ("euclidean", "l2") and not issparse(X):
        ranks = np.zeros(len(codes), dtype=np.intp)
        for code in classes:
            ranks[codes == code] = euclidean_ranks(X, codes == code)
    else:
        ranks = _ranks_by_any_metric(X, codes, metric, metric_params)
    ranks.flags.writeable = False
    with _cache_lock, suppress(ValueError):  # raised if the array exceeds the whole cache
        cache[key] = ranks
    return ranks


def _ranks_by_any_metric(
    X: Any, codes: np.ndarray, metric: Any, metric_params: dict[str, Any]
) -> np.ndarray:
    """Apply the definition to scikit-learn's distances, a few rows at a time."""

    def ranks_of_chunk(distances: np.ndarray, start: int) -> np.ndarray:
        if np.isnan(distances).any():
            raise ValueError(f"metric={metric!r} gives NaN for some rows, such as constant ones.")
        rows = np.arange(len(distances))
        distances[rows, start + rows] = np.inf  # a row is not its own neighbour
        is_other = codes[start + rows, None] != codes
        nearest_other = distances.min(axis=1, where=is_other, initial=np.inf, keepdims=True)
        return 1 + np.count_nonzero(distances < nearest_other, axis=1)

    chunks = pairwise_distances_chunked(
        X.astype(np.float64) if X.dtype == np.float32 else X,
        reduce_func=ranks_of_chunk,
        metric=metric,
        working_memory=_CHUNK_MEGABYTES,
        **metric_params,
    )
    return np.concatenate(list(chunks))


def _content_hash(X: Any, codes: np.ndarray, classes: Sequence[int], metric: str) -> bytes:
    # Hashing the transpose of a Fortran array spares a copy. `layout` records the transposition.
    arrays = [X.data, X.indices, X.indptr] if issparse(X) else [X.T if X.flags.fnc else X]
    layout = [(array.shape, array.dtype, array is X) for array in arrays]
    digest = hashlib.sha256(repr((X.shape, layout, sorted(classes), metric)).encode())
    for array in (*arrays, codes):
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()
