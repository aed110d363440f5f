"""An index of whole numbers, and tables as plain columns, which are far faster than pandas'."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # the top bits of a product with it are a good hash


Table = dict[str, np.ndarray]


def rows_of(table: Table, rows: np.ndarray) -> Table:
    """Take rows by place or by mask."""
    return {name: column[rows] for name, column in table.items()}


def joined(tables: Sequence[Table]) -> Table:
    """Put tables below one another."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay ranges end to end, and return the number of each member's range and its value."""
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (starts - np.cumsum(counts) + counts)[which]


def numbered(*columns: np.ndarray) -> np.ndarray:
    """Number the distinct rows of some columns, from 0 in their order of appearance."""
    number = pd.factorize(columns[0])[0]
    for column in columns[1:]:
        number = pd.factorize(number << 31 | pd.factorize(column)[0])[0]
    return number


class KeyIndex(NamedTuple):
    """A hash table that finds every stored key equal to a given one. A negative key equals nothing.

    Most keys that are asked for are absent, and eight bits of `marks` a bucket rule those out fast.
    """

    keys: np.ndarray
    places: np.ndarray
    starts: np.ndarray
    marks: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray) -> Self:
        """Index these keys."""
        places = np.flatnonzero(keys >= 0).astype(np.int32)
        marks = np.zeros(1 << len(places).bit_length(), dtype=np.uint8)
        bucket, mark = _hashed(keys[places], len(marks))
        np.bitwise_or.at(marks, bucket, mark)
        starts = np.append(0, np.bincount(bucket, minlength=len(marks)).cumsum()).astype(np.int32)
        places = np.sort(bucket << 31 | places) % 2**31  # a stable sort, but far faster
        return cls(keys[places], places.astype(np.int32), starts, marks)

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a place in `keys` and one among the stored keys for each equal pair, in order."""
        bucket, mark = _hashed(keys, len(self.marks))
        asked = np.flatnonzero(self.marks.take(bucket) & mark > 0)
        first, last = (self.starts[shift:].take(bucket[asked]) for shift in (0, 1))
        which, slot = ranges(first, last - first)
        equal = np.flatnonzero(self.keys[slot] == keys[asked][which])
        return asked[which[equal]], self.places[slot[equal]].astype(np.intp)


def _hashed(keys: np.ndarray, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    top = keys.astype(np.uint64)
    top *= _GOLDEN
    top >>= np.uint64(62 - buckets.bit_length())
    return top.view(np.int64) >> 3, np.uint8(1) << (top.astype(np.uint8) & 7)
