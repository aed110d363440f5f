"""Amino acid composition of the whole window, and of segments that slide along it."""

from collections.abc import Mapping
from numbers import Integral
from typing import ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval

from succpred.encoders._base import FLANK, WindowEncoder
from succpred.encoders._scales import CHEMICAL_GROUPS, EACH_RESIDUE, membership
from succpred.sites import AMINO_ACIDS, UNKNOWN, Sites


class AAC(WindowEncoder):
    """Amino acid composition: the fraction of the window that each of the 20 residues makes up.

    The central lysine is counted. Padding and unknown residues are not, so the 20 features sum to
    1.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.

    Examples
    --------
    >>> AAC(flank=2).set_output(transform="pandas").fit_transform(["-AKAE"])["aac_A"].item()
    0.5
    """

    def feature_names(self) -> list[str]:
        return [f"aac_{residue}" for residue in AMINO_ACIDS]

    def encode(self, sites: Sites) -> np.ndarray:
        positions = np.ascontiguousarray(sites.window(self.flank).T)  # so that sums run along sites
        matches = positions[:, None] == np.arange(UNKNOWN + 1, dtype=np.uint8)[:, None]
        counts = matches.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(positions)))
        return (counts[:UNKNOWN] / (len(positions) - counts[UNKNOWN]).astype(np.float32)).T


class _SlidingComposition(WindowEncoder):
    _parameter_constraints: ClassVar = {
        "flank": [FLANK],
        "width": [Interval(Integral, 1, None, closed="left")],
    }
    _prefix: ClassVar[str]
    _groups: ClassVar[Mapping[str, str]]

    def __init__(self, flank: int = 10, *, width: int = 5) -> None:
        self.flank = flank
        self.width = width

    def _set_up(self) -> None:
        if self.width > 2 * self.flank + 1:
            raise ValueError(
                f"width={self.width} is wider than the window of {2 * self.flank + 1} residues. "
                "Reduce width, or increase flank."
            )

    def feature_names(self) -> list[str]:
        starts = range(-self.flank, self.flank - self.width + 2)
        middles = [start + (self.width - 1) // 2 for start in starts]
        return [
            f"{self._prefix}_{position:+d}_{name}" for position in middles for name in self._groups
        ]

    def encode(self, sites: Sites) -> np.ndarray:
        table = membership(self._groups.values()).astype(np.min_scalar_type(self.width))
        in_group = table.take(sites.window(self.flank), axis=0)
        segments = 2 * self.flank + 2 - self.width
        counts = sum(in_group[:, step : step + segments] for step in range(self.width))
        return np.divide(counts, self.width, dtype=np.float32).reshape(len(sites), -1)


class EAAC(_SlidingComposition):
    """Enhanced amino acid composition: the composition of each sliding segment of the window.

    A feature is a residue's count in a segment divided by `width`, even if part of the segment is
    padding. It is named after the middle position of its segment. There are 20 × (2 × flank + 2 -
    width) features.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    width : int, default=5
        The number of residues in each sliding segment.

    References
    ----------
    Chen et al. 2022, iFeatureOmega, doi:10.1093/nar/gkac351.

    Examples
    --------
    >>> encoder = EAAC(flank=2, width=4).set_output(transform="pandas")
    >>> encoder.fit_transform(["AAKAE"])[["eaac_-1_A", "eaac_+0_A"]].to_numpy().tolist()
    [[0.75, 0.5]]
    """

    _prefix = "eaac"
    _groups = EACH_RESIDUE


class EGAAC(_SlidingComposition):
    """Enhanced grouped amino acid composition: `EAAC` for five chemical groups of residues.

    The groups are aliphatic (GAVLMI), aromatic (FYW), positive (KRH), negative (DE) and uncharged
    (STCPNQ). A feature is a group's count in a sliding segment divided by `width`, as in `EAAC`.
    There are 5 × (2 × flank + 2 - width) features.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    width : int, default=5
        The number of residues in each sliding segment.

    References
    ----------
    Chen et al. 2022, iFeatureOmega, doi:10.1093/nar/gkac351.

    Examples
    --------
    >>> encoder = EGAAC(flank=2, width=4).set_output(transform="pandas")
    >>> encoder.fit_transform(["DEKAE"])["egaac_-1_negative"].item()
    0.5
    """

    _prefix = "egaac"
    _groups = CHEMICAL_GROUPS
