"""Bigrams of the window's secondary structure."""

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._bigrams import bigrams
from succpred.profiles import Source
from succpred.sites import Sites


class StructureBigram(SiteEncoder):
    """B[p, q] = Σ m[k, p] · m[k + 1, q] over the window, where m is the `ss3` track.

    The 9 features sum to the number of neighbour pairs. The window is mirrored past a terminus,
    as in `StructureWindow`. López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Parameters
    ----------
    flank : int
        Residues on each side of the lysine.
    source : source, optional
        Where the tracks come from. By default `PredictedProfiles()`.

    Examples
    --------
    >>> round(StructureBigram(flank=3).fit_transform(["AAAKAAA"]).sum().item(), 3)
    6.0
    """

    tracks = ("ss3",)

    def __init__(self, flank: int = 15, *, source: Source | None = None) -> None:
        self.flank = flank
        self.source = source

    def feature_names(self) -> list[str]:
        states = ["helix", "strand", "coil"]
        return [f"structure_bigram_{a}_{b}" for a in states for b in states]

    def encode(self, sites: Sites) -> np.ndarray:
        return bigrams(sites, "ss3", self.flank)
