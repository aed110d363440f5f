"""Encoders that score a window by the labelled windows of the training set."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import gen_batches
from sklearn.utils._param_validation import Interval

from succpred.encoders._base import COUNT, FLANK, MAX_FLANK
from succpred.encoders._scales import blosum62
from succpred.encoders._supervised import SupervisedEncoder
from succpred.sites import UNKNOWN, Sites

_CODES = UNKNOWN + 1
_SITES_AT_ONCE = 64
_WINDOWS_AT_ONCE = 2048  # so that their distances stay in the processor's cache


class PositionPropensity(SupervisedEncoder):
    """How much more often modified sites have this residue, or this pair, at this place.

    A feature is the share of modified training sites that have it, less the share of the other
    sites that do, from -1 to 1. There is one for each place but the lysine's, and one for each
    pair of places up to `max_gap` residues apart, named after the first. Two more sum the
    residues' and the pairs' features. Padding and unknown residues score 0.

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    max_gap : int or None, default=0
        The most residues between the two of a pair. None leaves pairs out.
    cv : int or splitter, default=5
        The folds of `fit_transform`; see `SupervisedEncoder`.
    random_state : int, RandomState or None, default=0
        Seeds the folds.

    Attributes
    ----------
    residues_ : ndarray of shape (2 × flank + 1, 21)
        The propensities by place and residue code.
    pairs_ : ndarray of shape (n_pairs, 21, 21)
        The propensities by pair of places and the two codes.

    Examples
    --------
    >>> encoder = PositionPropensity(flank=1).fit(["AKE", "GKE", "AKP", "GKE"], [1, 1, 0, 0])
    >>> encoder.set_output(transform="pandas").transform(["WKE"])["propensity_+1"].item()
    0.5
    """

    _parameter_constraints: ClassVar = SupervisedEncoder._parameter_constraints | {
        "flank": [Interval(Integral, 1, MAX_FLANK, closed="both")],
        "max_gap": [COUNT, None],
    }

    def __init__(
        self,
        flank: int = 10,
        *,
        max_gap: int | None = 0,
        cv: Any = 5,
        random_state: Any = 0,
    ) -> None:
        self.flank = flank
        self.max_gap = max_gap
        self.cv = cv
        self.random_state = random_state

    def _set_up(self) -> None:
        if self.max_gap is not None and self.max_gap >= 2 * self.flank:
            raise ValueError(f"max_gap={self.max_gap} does not fit a flank of {self.flank}.")

    def learn(self, sites: Sites, positive: np.ndarray) -> None:
        window = sites.window(self.flank)
        self.residues_ = _share_differences(window, positive, _CODES)
        pairs = _share_differences(self._pair_codes(window), positive, _CODES**2)
        self.pairs_ = pairs.reshape(-1, _CODES, _CODES)
        self.residues_[:, UNKNOWN] = self.pairs_[:, UNKNOWN] = self.pairs_[:, :, UNKNOWN] = 0

    def feature_names(self) -> list[str]:
        places = [f"{place:+d}" for place in range(-self.flank, self.flank + 1) if place]
        pairs = [f"{a - self.flank:+d}_pair_gap{b - a - 1}" for a, b in self._paired_places()]
        names = [*places, "total", *pairs, *(["pair_total"] if pairs else [])]
        return [f"propensity_{name}" for name in names]

    def encode(self, sites: Sites) -> np.ndarray:
        window = sites.window(self.flank)
        parts = [np.delete(_look_up(self.residues_, window), self.flank, axis=1)]
        if self.max_gap is not None:
            parts.append(_look_up(self.pairs_, self._pair_codes(window)))
        return np.column_stack([both for part in parts for both in (part, sum(part.T))])

    def _paired_places(self) -> np.ndarray:
        steps = [] if self.max_gap is None else range(1, self.max_gap + 2)
        pairs = [(a, a + step) for step in steps for a in range(2 * self.flank + 1 - step)]
        return np.array(pairs, dtype=np.intp).reshape(-1, 2)

    def _pair_codes(self, window: np.ndarray) -> np.ndarray:
        first, second = self._paired_places().T
        return window[:, first] * np.uint16(_CODES) + window[:, second]


def _share_differences(codes: np.ndarray, positive: np.ndarray, n_codes: int) -> np.ndarray:
    def shares(rows: np.ndarray) -> np.ndarray:
        counts = [np.bincount(column, minlength=n_codes) for column in rows.T]
        return np.reshape(counts, (-1, n_codes)) / len(rows)

    return shares(codes[positive]) - shares(codes[~positive])


def _look_up(tables: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return tables.take(codes + tables[0].size * np.arange(len(tables)))


class KNNScore(SupervisedEncoder):
    """The share of modified sites among the training windows most like this one.

    Two windows' likeness is the sum of their BLOSUM62 scores, place by place, where padding and
    unknown residues score 0. There is a feature for each size of neighbourhood. Windows that tie
    for its last places count in equal parts, so the order of the training rows does not matter.

    The encoder keeps every training window, and its time grows with their number times the number
    of sites to encode.

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    shares : sequence of float, default=(0.0025, 0.005, 0.01, 0.02, 0.04)
        The sizes of the neighbourhoods, as shares of the training sites, rounded up.
    cv : int or splitter, default=5
        The folds of `fit_transform`; see `SupervisedEncoder`.
    random_state : int, RandomState or None, default=0
        Seeds the folds.

    Attributes
    ----------
    windows_ : ndarray of shape (n_sites, 2 × flank + 1)
        The training windows, as residue codes.
    positive_ : ndarray of bool
        Which of them are modified.

    See Also
    --------
    PositionPropensity : Scores each place on its own, and is far faster.

    References
    ----------
    Chen et al. 2022, iFeatureOmega, doi:10.1093/nar/gkac351, whose KNN has the same distance.

    Examples
    --------
    >>> encoder = KNNScore(flank=1, shares=[0.5, 1]).fit(["DKE", "EKE", "WKP", "FKW"], [1, 1, 0, 0])
    >>> encoder.transform(["DKD"]).tolist()
    [[1.0, 0.5]]
    """

    _parameter_constraints: ClassVar = SupervisedEncoder._parameter_constraints | {
        "flank": [FLANK],
        "shares": ["array-like"],
    }

    def __init__(
        self,
        flank: int = 10,
        *,
        shares: Sequence[float] = (0.0025, 0.005, 0.01, 0.02, 0.04),
        cv: Any = 5,
        random_state: Any = 0,
    ) -> None:
        self.flank = flank
        self.shares = shares
        self.cv = cv
        self.random_state = random_state

    def _set_up(self) -> None:
        shares = np.asarray(self.shares, dtype=float)
        in_range = shares.ndim == 1 and ((shares > 0) & (shares <= 1)).all()
        if not (in_range and 0 < len(shares) == len(set(shares))):
            raise ValueError(
                f"shares must list different numbers above 0 and up to 1; got {self.shares!r}."
            )

    def learn(self, sites: Sites, positive: np.ndarray) -> None:
        self.windows_, self.positive_ = sites.window(self.flank), positive

    def feature_names(self) -> list[str]:
        return [f"knn_{100 * share:g}_percent" for share in self.shares]

    def encode(self, sites: Sites) -> np.ndarray:
        window = sites.window(self.flank)
        known = _pair_codes_by_label(self.windows_, self.positive_)
        sizes = np.ceil(np.round(np.multiply(self.shares, len(self.windows_)), 9)).clip(1)
        features = np.empty((len(sites), len(sizes)))
        for rows in gen_batches(len(sites), _SITES_AT_ONCE):
            others, ones = (_counts_by_distance(window[rows], pairs) for pairs in known)
            level = others + ones
            closer, rate = level.cumsum(axis=1) - level, ones / np.maximum(level, 1)
            for column, k in enumerate(sizes):
                features[rows, column] = ((k - closer).clip(0, level) * rate).sum(axis=1) / k
        return features


def _pair_codes_by_label(window: np.ndarray, positive: np.ndarray) -> list[np.ndarray]:
    """Code each two places as one, which halves the look-ups. The odd place is paired with 0."""
    codes = np.pad(window, [(0, 0), (0, 1)]).astype(np.intp)
    pairs = codes[:, ::2] * _CODES + codes[:, 1::2]
    return [np.ascontiguousarray(pairs[rows].T) for rows in (~positive, positive)]


def _counts_by_distance(window: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Count the known windows by site and by distance from the best score.

    Distances are small whole numbers, so look-ups replace products and counting replaces sorting.
    """
    scores = np.pad(blosum62(), [(0, 0), (0, 1)])
    n_bins = int(np.ptp(scores)) * window.shape[1] + 1
    n_cells = n_bins * len(window)
    losses = (scores.max() - scores).astype(np.min_scalar_type(n_cells))[window]
    losses = np.pad(losses.transpose(1, 2, 0), [(0, 1), (0, 0), (0, 0)])  # by place, code and site
    losses[-1] = np.arange(0, n_cells, n_bins)  # the spare place leads each site to its own bins
    tables = np.add(losses[::2, :, None], losses[1::2, None], order="C")
    tables = tables.reshape(len(known), -1, len(window))
    counts = np.zeros(n_cells, dtype=np.intp)
    for part in gen_batches(known.shape[1], _WINDOWS_AT_ONCE):
        cells = tables[0].take(known[0, part], axis=0)
        for table, codes in zip(tables[1:], known[1:, part], strict=True):
            cells += table.take(codes, axis=0)
        counts += np.bincount(cells.ravel(), minlength=n_cells)
    return counts.reshape(len(window), n_bins)
