"""The window's disorder."""

import numpy as np

from succpred.encoders._base import SiteEncoder, window_names
from succpred.profiles import Source
from succpred.sites import Sites


class Disorder(SiteEncoder):
    """The disorder of each residue in the window, from 0 to 1; 0 past a terminus.

    There are 2 × flank + 1 features. Zhang et al. 2020, doi:10.1155/2020/8858489.

    Parameters
    ----------
    flank : int
        Residues on each side of the lysine.
    source : source, optional
        Where the tracks come from. By default `PredictedProfiles()`.

    Examples
    --------
    >>> Disorder(flank=2).fit_transform(["--KSE"])[0, :2].tolist()
    [0.0, 0.0]
    """

    tracks = ("disorder",)

    def __init__(self, flank: int = 10, *, source: Source | None = None) -> None:
        self.flank = flank
        self.source = source

    def feature_names(self) -> list[str]:
        return window_names("disorder", self.flank)

    def encode(self, sites: Sites) -> np.ndarray:
        return sites.track_window("disorder", self.flank)[:, :, 0]
