"""Which reported windows resemble a lysine's."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex, Table, numbered, rows_of
from succpred.sites import UNKNOWN

FLANK = 10
MIN_IDENTITY = 0.6
MIN_WIDTH = 11
# A residue that fills a window says little, so all its copies together count as this many.
MAX_COPIES = 3
MIN_WEIGHT = 11.5

# Windows are compared if they agree at all five places of a seed. The first four seeds lie on one
# side, for sites at a terminus or a junction. The others share few places with one another.
SEEDS = FLANK + np.array(
    [
        [-5, -4, -3, -2, -1],
        [1, 2, 3, 4, 5],
        [-10, -9, -8, -7, -6],
        [6, 7, 8, 9, 10],
        [-9, -4, 1, 7, 10],
        [-10, -1, 5, 6, 8],
        [-7, -5, -3, 3, 9],
        [-6, -2, 3, 4, 8],
        [-8, -2, 2, 5, 10],
        [-7, -1, 2, 7, 9],
        [-8, -4, 1, 8, 9],
        [-10, -3, 1, 4, 6],
        [-9, -6, -5, 4, 10],
        [-8, -5, 2, 6, 7],
        [-7, -6, -3, 5, 10],
        [-10, -9, -2, 3, 8],
        [-9, -1, 4, 5, 9],
        [-6, -4, -1, 1, 3],
        [-9, -3, 2, 6, 8],
        [-10, -5, -2, 1, 7],
    ]
)


class WindowIndex(NamedTuple):
    """The distinct reported windows, as codes, under their seeds, and the sites that have each."""

    windows: np.ndarray
    seeds: KeyIndex
    sites: KeyIndex

    @classmethod
    def of(cls, windows: np.ndarray) -> Self:
        """Index the window of each reported site."""
        number, windows = distinct(windows)
        return cls(windows, KeyIndex.of(_seed_keys(windows)), KeyIndex.of(number))

    def similar(self, windows: np.ndarray) -> Table:
        """Return a row for each `window` and reported `site` that may be of one origin.

        `identity` is over the places that both have. `convincing` says that the windows alone
        show kinship, and `one_side` that they agree on a whole side of the lysine.
        """
        ours, theirs = (key // len(SEEDS) for key in self.seeds.find(_seed_keys(windows)))
        ours, theirs = np.divmod(pd.unique(ours << 31 | theirs), 2**31)
        one, other = windows.take(ours, axis=0), self.windows.take(theirs, axis=0)
        agree = (one == other) & (one != UNKNOWN)
        close = np.flatnonzero(_count(agree) >= MIN_WIDTH)
        one, other, agree = (matrix.take(close, axis=0) for matrix in (one, other, agree))
        identity = _count(agree) / _count((one != UNKNOWN) & (other != UNKNOWN))
        pairs = {
            "window": ours[close],
            "identity": identity,
            "convincing": (identity >= MIN_IDENTITY) & (_weight(one, agree) >= MIN_WEIGHT),
            "one_side": np.maximum(_count(agree[:, :FLANK]), _count(agree[:, -FLANK:])) == FLANK,
        }
        pair, site = self.sites.find(theirs[close])
        return rows_of(pairs, pair) | {"site": site}


def distinct(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the number of each window among the distinct ones, and those."""
    digits = (UNKNOWN + 1) ** np.arange(FLANK)
    number = numbered(windows[:, :FLANK] @ digits, windows[:, -FLANK:] @ digits)
    return number, windows[np.unique(number, return_index=True)[1]]


def _seed_keys(windows: np.ndarray) -> np.ndarray:
    """Number the residues at each seed of each window. An unknown one makes the key negative."""
    powers = np.zeros((2 * FLANK + 1, len(SEEDS)), dtype=np.float32)  # exact up to 2**24
    powers[SEEDS, np.arange(len(SEEDS))[:, None]] = UNKNOWN ** np.arange(5)
    digits = np.append(np.arange(UNKNOWN), -(UNKNOWN**5)).astype(np.float32)
    keys = (digits[windows] @ powers).clip(-1).astype(np.int32)
    return (keys * len(SEEDS) + np.arange(len(SEEDS), dtype=np.int32)).ravel()


def _count(flags: np.ndarray) -> np.ndarray:
    return np.einsum("ij->i", flags.view(np.uint8))  # several times faster than `sum`


def _weight(windows: np.ndarray, agree: np.ndarray) -> np.ndarray:
    """Count the agreeing places, with at most `MAX_COPIES` for any one residue."""
    slots = np.arange(len(windows))[:, None] * UNKNOWN + windows
    copies = np.bincount(slots[agree], minlength=len(windows) * UNKNOWN)
    return np.einsum("ij->i", copies.reshape(-1, UNKNOWN).clip(max=MAX_COPIES))
