"""Shares of residues in the window, and in stretches that slide along it."""

from collections.abc import Mapping
from numbers import Integral
from typing import ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval

from succpred.encoders._base import FLANK, WindowEncoder
from succpred.encoders._scales import CHEMICAL_GROUPS, EACH_RESIDUE, membership
from succpred.sites import AMINO_ACIDS, UNKNOWN, Sites


class AAC(WindowEncoder):
    """Amino acid composition: each residue's share of the window, the lysine included.

    Padding and unknown residues are not counted, so the 20 features sum to 1.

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
        places = np.ascontiguousarray(sites.window(self.flank).T)  # so that sums run along sites
        matches = places[:, None] == np.arange(UNKNOWN + 1, dtype=np.uint8)[:, None]
        counts = matches.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(places)))
        return (counts[:UNKNOWN] / (len(places) - counts[UNKNOWN]).astype(np.float32)).T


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
            raise ValueError(f"width={self.width} is wider than the window, {2 * self.flank + 1}.")

    def feature_names(self) -> list[str]:
        starts = range(-self.flank, self.flank - self.width + 2)
        middles = [start + (self.width - 1) // 2 for start in starts]
        return [f"{self._prefix}_{place:+d}_{name}" for place in middles for name in self._groups]

    def encode(self, sites: Sites) -> np.ndarray:
        table = membership(self._groups.values()).astype(np.min_scalar_type(self.width))
        members = table.take(sites.window(self.flank), axis=0)
        stretches = 2 * self.flank + 2 - self.width
        counts = sum(members[:, step : step + stretches] for step in range(self.width))
        return np.divide(counts, self.width, dtype=np.float32).reshape(len(sites), -1)


class EAAC(_SlidingComposition):
    """Enhanced amino acid composition: each residue's share of every stretch of the window.

    A share is the count over `width`, also where padding fills part of the stretch. A feature is
    named after its stretch's middle place. There are 20 × (2 × flank + 2 - width) features.

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    width : int, default=5
        The length of a stretch.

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
    """Enhanced grouped composition: five groups' shares of every stretch of the window.

    The groups are aliphatic (GAVLMI), aromatic (FYW), positive (KRH), negative (DE) and uncharged
    (STCPNQ). All else is as in `EAAC`. There are 5 × (2 × flank + 2 - width) features.

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    width : int, default=5
        The length of a stretch.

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
