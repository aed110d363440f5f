"""The window's local structure."""

import numpy as np

from succpred.encoders._base import SiteEncoder, window_names
from succpred.profiles import Source
from succpred.sites import Sites


class StructureWindow(SiteEncoder):
    """ASA, helix, strand, coil, phi, psi, theta and tau of each residue in the window.

    Past a terminus, offset -i takes the values of offset +i, and 0 if both are missing. There are
    8 × (2 × flank + 1) features. López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Parameters
    ----------
    flank : int
        Residues on each side of the lysine.
    source : source, optional
        Where the tracks come from. By default `PredictedProfiles()`.

    Examples
    --------
    >>> left, site, right = StructureWindow(flank=1).fit_transform(["-KA"]).reshape(3, 8)
    >>> bool((left == right).all())
    True
    """

    tracks = ("asa", "ss3", "phi", "psi", "theta", "tau")

    def __init__(self, flank: int = 15, *, source: Source | None = None) -> None:
        self.flank = flank
        self.source = source

    def feature_names(self) -> list[str]:
        columns = ["asa", "helix", "strand", "coil", "phi", "psi", "theta", "tau"]
        return window_names("structure", self.flank, columns)

    def encode(self, sites: Sites) -> np.ndarray:
        parts = [sites.track_window(track, self.flank, mirror=True) for track in self.tracks]
        return np.concatenate(parts, axis=2).reshape(len(sites), -1)
