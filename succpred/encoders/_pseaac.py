"""Chou's pseudo amino acid composition."""

from numbers import Real
from typing import ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval

from succpred.encoders._base import COUNT, FLANK, WindowEncoder
from succpred.encoders._counting import residue_counts
from succpred.encoders._scales import HYDROPHILICITY, HYDROPHOBICITY, SIDE_CHAIN_MASS
from succpred.sites import AMINO_ACIDS, UNKNOWN, Sites

_FRACTION_BITS = 32
_COUNT_BITS = 48


def _pair_table() -> np.ndarray:
    """Tabulate Chou's correlation Θ for each pair of residue codes, packed into one integer.

    The low bits hold Θ in fixed point, and the high bits hold 1. One exact integer sum over a
    window then gives both the total of Θ and the number of pairs. A pair with an unknown residue is
    0.
    """
    properties = np.column_stack([HYDROPHOBICITY, HYDROPHILICITY, SIDE_CHAIN_MASS])[:UNKNOWN]
    standard = (properties - properties.mean(axis=0)) / properties.std(axis=0)
    theta = ((standard[:, None] - standard) ** 2).mean(axis=2)
    packed = np.rint(theta * 2**_FRACTION_BITS).astype(np.int64) + 2**_COUNT_BITS
    return np.pad(packed, (0, 1)).ravel()


_PAIRS = _pair_table()


class PseAAC(WindowEncoder):
    """Chou's type 1 pseudo amino acid composition of the window: 20 + `lam` values that sum to 1.

    The features are x = (frequencies, weight · θ) / (1 + weight · Σθ), where the frequencies are
    those of the 20 residues. For each lag j, θ_j is the mean of Θ over all pairs of residues that
    are j positions apart. Θ is the mean squared difference between two residues in standardised
    hydrophobicity, hydrophilicity and side-chain mass. Padding and unknown residues keep their
    positions but are not part of any pair, and θ_j is 0 if no pair has that lag.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    lam : int, default=20
        λ, the number of lags.
    weight : float, default=0.05
        w, the weight of the sequence-order terms θ relative to the frequencies.

    References
    ----------
    Chou 2001; as in Zhang et al. 2020, doi:10.1155/2020/8858489.

    Examples
    --------
    >>> round(PseAAC().fit_transform(["VQLLEGEVTPKKSAMGDDGTI"])[0, 0].item(), 6)
    0.018705
    """

    _parameter_constraints: ClassVar = {
        "flank": [FLANK],
        "lam": [COUNT],
        "weight": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(self, flank: int = 10, *, lam: int = 20, weight: float = 0.05) -> None:
        self.flank = flank
        self.lam = lam
        self.weight = weight

    def feature_names(self) -> list[str]:
        lags = [f"theta{lag}" for lag in range(1, self.lam + 1)]
        return [f"pseaac_{name}" for name in [*AMINO_ACIDS, *lags]]

    def encode(self, sites: Sites) -> np.ndarray:
        window = np.ascontiguousarray(sites.window(self.flank).T, dtype=np.intp)
        row_start = window * (UNKNOWN + 1)
        features = np.zeros((20 + self.lam, len(sites)))
        scale = np.ones(len(sites))
        for lag in range(1, min(self.lam, 2 * self.flank) + 1):
            packed = _PAIRS.take(row_start[:-lag] + window[lag:], mode="wrap").sum(axis=0)
            theta = (packed & (2**_COUNT_BITS - 1)) / np.maximum(packed >> _COUNT_BITS, 1)
            features[19 + lag] = theta * (self.weight / 2**_FRACTION_BITS)
            scale += features[19 + lag]
        counts = residue_counts(window, np.arange(len(sites)), len(sites)).T
        features[:20] = counts / (window != UNKNOWN).sum(axis=0)
        features /= scale
        return features.T
