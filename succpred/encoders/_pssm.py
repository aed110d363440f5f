"""The window's log-odds profile."""

import numpy as np

from succpred.encoders._base import SiteEncoder, window_names
from succpred.profiles import Source
from succpred.sites import AMINO_ACIDS, Sites


class PSSM(SiteEncoder):
    """The window's 20 log-odds a residue, row by row, then the 20 column means.

    Rows past a terminus are 0 and do not count in the means. There are 20 × (2 × flank + 2)
    features. Zhang et al. 2020, doi:10.1155/2020/8858489.

    Parameters
    ----------
    flank : int
        Residues on each side of the lysine.
    source : source, optional
        Where the tracks come from. By default `PredictedProfiles()`.

    Examples
    --------
    >>> PSSM().fit_transform(["VQLLEGEVTPKKSAMGDDGTI"]).shape
    (1, 440)
    """

    tracks = ("pssm",)

    def __init__(self, flank: int = 10, *, source: Source | None = None) -> None:
        self.flank = flank
        self.source = source

    def feature_names(self) -> list[str]:
        means = [f"pssm_mean_{residue}" for residue in AMINO_ACIDS]
        return window_names("pssm", self.flank, AMINO_ACIDS) + means

    def encode(self, sites: Sites) -> np.ndarray:
        rows = sites.track_window("pssm", self.flank)
        means = rows.sum(axis=1, dtype=float) / sites.inside(self.flank).sum(axis=1, keepdims=True)
        return np.hstack([rows.reshape(len(sites), -1), means], dtype=np.float32)
