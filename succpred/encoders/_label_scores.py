"""Supervised encoders, which compare a window with the labelled windows of the training set."""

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
    """Position-specific propensities: how enriched each residue and pair is around modified sites.

    The propensity of a residue at a position is its frequency there among the modified training
    sites minus its frequency among the unmodified ones, from -1 to 1. A site gets the propensity of
    its own residue at each position except the central lysine. It also gets the propensity of each
    pair of its residues with up to `max_gap` residues between them, named after the pair's first
    position. Two further features are the sum over the single residues and the sum over the pairs.
    Padding and unknown residues score 0.

    Read more in the [user guide](../encoders.md#encoders-that-learn-from-labels).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    max_gap : int or None, default=0
        The largest number of residues between the two residues of a pair. None leaves pairs out.
    cv : int or splitter, default=5
        The folds that `fit_transform` uses for cross-fitting; see `SupervisedEncoder`.
    random_state : int, RandomState or None, default=0
        Seeds the assignment of proteins to folds.

    Attributes
    ----------
    residues_ : ndarray of shape (2 × flank + 1, 21)
        The propensities, indexed by position and residue code.
    pairs_ : ndarray of shape (n_pairs, 21, 21)
        The propensities of pairs, indexed by the pair of positions and the two residue codes.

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
            raise ValueError(
                f"max_gap={self.max_gap} does not fit a flank of {self.flank}. It must be less "
                "than twice the flank."
            )

    def learn(self, sites: Sites, positive: np.ndarray) -> None:
        window = sites.window(self.flank)
        self.residues_ = _frequency_differences(window, positive, _CODES)
        pairs = _frequency_differences(self._pair_codes(window), positive, _CODES**2)
        self.pairs_ = pairs.reshape(-1, _CODES, _CODES)
        self.residues_[:, UNKNOWN] = self.pairs_[:, UNKNOWN] = self.pairs_[:, :, UNKNOWN] = 0

    def feature_names(self) -> list[str]:
        positions = [
            f"{position:+d}" for position in range(-self.flank, self.flank + 1) if position
        ]
        pairs = [f"{a - self.flank:+d}_pair_gap{b - a - 1}" for a, b in self._paired_positions()]
        names = [*positions, "total", *pairs, *(["pair_total"] if pairs else [])]
        return [f"propensity_{name}" for name in names]

    def encode(self, sites: Sites) -> np.ndarray:
        window = sites.window(self.flank)
        parts = [np.delete(_look_up(self.residues_, window), self.flank, axis=1)]
        if self.max_gap is not None:
            parts.append(_look_up(self.pairs_, self._pair_codes(window)))
        return np.column_stack([both for part in parts for both in (part, sum(part.T))])

    def _paired_positions(self) -> np.ndarray:
        steps = [] if self.max_gap is None else range(1, self.max_gap + 2)
        pairs = [(a, a + step) for step in steps for a in range(2 * self.flank + 1 - step)]
        return np.array(pairs, dtype=np.intp).reshape(-1, 2)

    def _pair_codes(self, window: np.ndarray) -> np.ndarray:
        first, second = self._paired_positions().T
        return window[:, first] * np.uint16(_CODES) + window[:, second]


def _frequency_differences(codes: np.ndarray, positive: np.ndarray, n_codes: int) -> np.ndarray:
    def frequencies(rows: np.ndarray) -> np.ndarray:
        counts = [np.bincount(column, minlength=n_codes) for column in rows.T]
        return np.reshape(counts, (-1, n_codes)) / len(rows)

    return frequencies(codes[positive]) - frequencies(codes[~positive])


def _look_up(tables: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return tables.take(codes + tables[0].size * np.arange(len(tables)))


class KNNScore(SupervisedEncoder):
    """The fraction of modified sites among a window's nearest neighbours in the training set.

    The similarity of two windows is the sum of their BLOSUM62 scores, position by position. Padding
    and unknown residues score 0. There is one feature for each neighbourhood size. If several
    training windows tie for the last places in a neighbourhood, they share those places equally, so
    the result does not depend on the order of the training rows.

    The encoder stores every training window. Its running time is proportional to the number of
    training windows times the number of sites to encode.

    Read more in the [user guide](../encoders.md#encoders-that-learn-from-labels).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    shares : sequence of float, default=(0.0025, 0.005, 0.01, 0.02, 0.04)
        The neighbourhood sizes, as fractions of the number of training sites. Each is rounded up to
        a whole number of neighbours.
    cv : int or splitter, default=5
        The folds that `fit_transform` uses for cross-fitting; see `SupervisedEncoder`.
    random_state : int, RandomState or None, default=0
        Seeds the assignment of proteins to folds.

    Attributes
    ----------
    windows_ : ndarray of shape (n_sites, 2 × flank + 1)
        The training windows, as residue codes.
    positive_ : ndarray of bool of shape (n_sites,)
        True for the training windows of modified sites.

    See Also
    --------
    PositionPropensity : Scores each position separately, and is far faster.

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
                f"shares must list distinct fractions above 0 and up to 1; got {self.shares!r}."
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
            unmodified, modified = (_counts_by_distance(window[rows], pairs) for pairs in known)
            tied = unmodified + modified  # the number of training windows at each distance
            closer, rate = tied.cumsum(axis=1) - tied, modified / np.maximum(tied, 1)
            for column, k in enumerate(sizes):
                features[rows, column] = ((k - closer).clip(0, tied) * rate).sum(axis=1) / k
        return features


def _pair_codes_by_label(window: np.ndarray, positive: np.ndarray) -> list[np.ndarray]:
    """Combine adjacent positions into one code, for the unmodified and the modified windows.

    That halves the number of table look-ups. A window has an odd width, so its last position is
    paired with a dummy position of code 0.
    """
    codes = np.pad(window, [(0, 0), (0, 1)]).astype(np.intp)
    pairs = codes[:, ::2] * _CODES + codes[:, 1::2]
    return [np.ascontiguousarray(pairs[rows].T) for rows in (~positive, positive)]


def _counts_by_distance(window: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return for each query window a histogram of its distances to the training windows `known`.

    The distance at one position is the largest BLOSUM62 score minus the score of the two residues.
    A window's distance is the sum of those, and so a small integer. The nearest neighbours can
    therefore be read from a histogram, without sorting. Each query gets a table of its distance to
    every possible pair of residues at each pair of positions, so that the distances to all training
    windows are sums of table look-ups.
    """
    scores = np.pad(blosum62(), [(0, 0), (0, 1)])
    n_bins = int(np.ptp(scores)) * window.shape[1] + 1
    n_cells = n_bins * len(window)
    losses = (scores.max() - scores).astype(np.min_scalar_type(n_cells))[window]
    losses = np.pad(losses.transpose(1, 2, 0), [(0, 1), (0, 0), (0, 0)])  # position, code, site
    losses[-1] = np.arange(0, n_cells, n_bins)  # the dummy position shifts each site to its bins
    tables = np.add(losses[::2, :, None], losses[1::2, None], order="C")
    tables = tables.reshape(len(known), -1, len(window))
    counts = np.zeros(n_cells, dtype=np.intp)
    for part in gen_batches(known.shape[1], _WINDOWS_AT_ONCE):
        cells = tables[0].take(known[0, part], axis=0)
        for table, codes in zip(tables[1:], known[1:, part], strict=True):
            cells += table.take(codes, axis=0)
        counts += np.bincount(cells.ravel(), minlength=n_cells)
    return counts.reshape(len(window), n_bins)
