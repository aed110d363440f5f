"""Find the reported sites whose 21-residue windows are similar to a query lysine's window.

Windows are centred on their lysines, so they are compared position by position, without gaps.
Comparing every query with every report would be quadratic, so candidates are found with spaced
seeds, as in sequence database search:

1. A seed is a fixed set of five positions in the window. Each reported window is indexed under its
   residues at each of the 20 `SEEDS`.
2. A query is compared in full only with the windows that match it exactly at one seed or more.
3. Pairs with at least `MIN_WIDTH` identical positions are returned, with their identity.

The seeds overlap little, so a few substitutions cannot spoil them all. The search is still a
heuristic, which misses some windows near `MIN_IDENTITY`. docs/known.md gives the measured rate.

Low-complexity windows, such as runs of K and E, are similar in unrelated proteins. A match is
therefore "convincing" on its own only if enough identical positions remain when each amino acid is
counted at most `MAX_COPIES` times. `_search` accepts weaker matches only between proteins that are
known to be homologous.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex, Table, numbered, rows_of
from succpred.sites import UNKNOWN

FLANK = 10
MIN_IDENTITY = 0.6
MIN_WIDTH = 11
# Low-complexity filter: each amino acid counts at most MAX_COPIES times among the identical
# positions of two windows, and the total must reach MIN_WEIGHT.
MAX_COPIES = 3
MIN_WEIGHT = 11.5

# Each row is a seed, as offsets from the lysine. The first four lie on one side of it, to find
# sites next to a terminus or a splice junction. The others share few positions with one another.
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
    """An index of the reported sites' windows.

    `windows` holds each distinct window once, as residue codes. `seeds` leads from a seed's key to
    those windows, and `sites` from a window to the reported sites that have it.
    """

    windows: np.ndarray
    seeds: KeyIndex
    sites: KeyIndex

    @classmethod
    def of(cls, windows: np.ndarray) -> Self:
        """Index the window of each reported site."""
        number, windows = distinct(windows)
        return cls(windows, KeyIndex.of(_seed_keys(windows)), KeyIndex.of(number))

    def similar(self, windows: np.ndarray) -> Table:
        """Return a row for each pair of a query `window` and a similar reported `site`.

        `identity` is the fraction of identical residues, among the positions known in both windows.
        `convincing` is True if the windows alone are evidence of homology. `one_side` is True if
        all ten residues on one side of the lysine are identical.
        """
        query, reported = (key // len(SEEDS) for key in self.seeds.find(_seed_keys(windows)))
        query, reported = np.divmod(pd.unique(query << 31 | reported), 2**31)
        one, other = windows.take(query, axis=0), self.windows.take(reported, axis=0)
        agree = (one == other) & (one != UNKNOWN)
        close = np.flatnonzero(_count(agree) >= MIN_WIDTH)
        one, other, agree = (matrix.take(close, axis=0) for matrix in (one, other, agree))
        identity = _count(agree) / _count((one != UNKNOWN) & (other != UNKNOWN))
        pairs = {
            "window": query[close],
            "identity": identity,
            "convincing": (identity >= MIN_IDENTITY) & (_weight(one, agree) >= MIN_WEIGHT),
            "one_side": np.maximum(_count(agree[:, :FLANK]), _count(agree[:, -FLANK:])) == FLANK,
        }
        pair, site = self.sites.find(reported[close])
        return rows_of(pairs, pair) | {"site": site}


def distinct(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each window's index among the distinct windows, and the distinct windows."""
    digits = (UNKNOWN + 1) ** np.arange(FLANK)
    number = numbered(windows[:, :FLANK] @ digits, windows[:, -FLANK:] @ digits)
    return number, windows[np.unique(number, return_index=True)[1]]


def _seed_keys(windows: np.ndarray) -> np.ndarray:
    """Return an integer key for each window and seed, which is negative if a residue is unknown.

    A key is the seed's five residues read as a number in base `UNKNOWN`, combined with the seed's
    index. One matrix product computes all of them. The digit of an unknown residue is so negative
    that it outweighs the other four.
    """
    powers = np.zeros((2 * FLANK + 1, len(SEEDS)), dtype=np.float32)  # exact up to 2**24
    powers[SEEDS, np.arange(len(SEEDS))[:, None]] = UNKNOWN ** np.arange(5)
    digits = np.append(np.arange(UNKNOWN), -(UNKNOWN**5)).astype(np.float32)
    keys = (digits[windows] @ powers).clip(-1).astype(np.int32)
    return (keys * len(SEEDS) + np.arange(len(SEEDS), dtype=np.int32)).ravel()


def _count(flags: np.ndarray) -> np.ndarray:
    return np.einsum("ij->i", flags.view(np.uint8))  # several times faster than `sum`


def _weight(windows: np.ndarray, agree: np.ndarray) -> np.ndarray:
    """Count the identical positions, with at most `MAX_COPIES` for any one amino acid."""
    slots = np.arange(len(windows))[:, None] * UNKNOWN + windows
    copies = np.bincount(slots[agree], minlength=len(windows) * UNKNOWN)
    return np.einsum("ij->i", copies.reshape(-1, UNKNOWN).clip(max=MAX_COPIES))
