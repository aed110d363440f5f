"""A hash index of integer keys, and light tables for the inner loops of the search.

The search joins millions of integer keys (encoded k-mers, and row numbers). A Python dict would
need a loop, and a pandas merge hashes its keys anew on every call and cannot be memory-mapped.
`KeyIndex` is built once, consists of four plain arrays, and looks up a whole array of keys at a
time. For the same reason, intermediate results are a `Table`: a dict of equally long arrays.

Throughout the package, `a << 31 | b` packs two non-negative integers below 2**31 into one key.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2**64 / golden ratio, for Fibonacci hashing


Table = dict[str, np.ndarray]


def rows_of(table: Table, rows: np.ndarray) -> Table:
    """Select rows by integer index or by boolean mask."""
    return {name: column[rows] for name, column in table.items()}


def joined(tables: Sequence[Table]) -> Table:
    """Concatenate tables that have the same columns."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Concatenate the ranges `start, ..., start + count - 1`, without a Python loop.

    Returns two arrays: the index of the range that each element came from, and the element itself.
    Starts `[5, 20]` and counts `[2, 1]` give `[0, 0, 1]` and `[5, 6, 20]`.
    """
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (starts - np.cumsum(counts) + counts)[which]


def numbered(*columns: np.ndarray) -> np.ndarray:
    """Give equal rows of the columns the same id, counting from 0 in order of appearance."""
    number = pd.factorize(columns[0])[0]
    for column in columns[1:]:
        number = pd.factorize(number << 31 | pd.factorize(column)[0])[0]
    return number


class KeyIndex(NamedTuple):
    """A read-only hash table that finds all stored keys equal to each query key.

    Keys may repeat. A negative key means "missing" and matches nothing.

    The keys are sorted by hash bucket, as in a CSR matrix: bucket `b` occupies
    `keys[starts[b]:starts[b + 1]]`, and `places` holds each key's index in the original array.
    There are more buckets than keys, so a bucket is short unless a key repeats.

    Most query keys are absent. To reject them with a single memory access, each bucket has a
    one-byte Bloom filter in `marks`: three further bits of a key's hash choose one of its eight
    bits. A query whose bit is not set cannot be in the bucket. The remaining queries are compared
    with the bucket's keys in full, so the result is exact.
    """

    keys: np.ndarray
    places: np.ndarray
    starts: np.ndarray
    marks: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray) -> Self:
        """Build the index of an array of keys."""
        places = np.flatnonzero(keys >= 0).astype(np.int32)
        marks = np.zeros(1 << len(places).bit_length(), dtype=np.uint8)
        bucket, mark = _hashed(keys[places], len(marks))
        np.bitwise_or.at(marks, bucket, mark)
        starts = np.append(0, np.bincount(bucket, minlength=len(marks)).cumsum()).astype(np.int32)
        places = np.sort(bucket << 31 | places) % 2**31  # a fast stable sort by bucket
        return cls(keys[places], places.astype(np.int32), starts, marks)

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return `(query_index, stored_index)` for each pair of equal keys, sorted by both."""
        bucket, mark = _hashed(keys, len(self.marks))
        candidates = np.flatnonzero(self.marks.take(bucket) & mark > 0)
        first, last = (self.starts[shift:].take(bucket[candidates]) for shift in (0, 1))
        which, slot = ranges(first, last - first)
        equal = np.flatnonzero(self.keys[slot] == keys[candidates][which])
        return candidates[which[equal]], self.places[slot[equal]].astype(np.intp)


def _hashed(keys: np.ndarray, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each key's bucket, and its bit in that bucket's Bloom filter."""
    top = keys.astype(np.uint64)
    top *= _GOLDEN
    top >>= np.uint64(62 - buckets.bit_length())
    return top.view(np.int64) >> 3, np.uint8(1) << (top.astype(np.uint8) & 7)
