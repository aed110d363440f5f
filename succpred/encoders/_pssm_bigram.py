"""Bigrams of the window's residue frequencies."""

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._bigrams import bigrams
from succpred.profiles import Source
from succpred.sites import AMINO_ACIDS, Sites


class PSSMBigram(SiteEncoder):
    """B[p, q] = Σ m[k, p] · m[k + 1, q] over the window, where m is the `frequency` track.

    The 400 features sum to the number of neighbour pairs. The window is mirrored past a terminus,
    as in `StructureWindow`. López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Parameters
    ----------
    flank : int
        Residues on each side of the lysine.
    source : source, optional
        Where the tracks come from. By default `PredictedProfiles()`.

    Examples
    --------
    >>> round(PSSMBigram(flank=2).fit_transform(["AAKAA"]).sum().item(), 3)
    4.0
    """

    tracks = ("frequency",)

    def __init__(self, flank: int = 15, *, source: Source | None = None) -> None:
        self.flank = flank
        self.source = source

    def feature_names(self) -> list[str]:
        return [f"pssm_bigram_{a}{b}" for a in AMINO_ACIDS for b in AMINO_ACIDS]

    def encode(self, sites: Sites) -> np.ndarray:
        return bigrams(sites, "frequency", self.flank)
