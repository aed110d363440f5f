"""Which residue is where."""

import numpy as np

from succpred.encoders._base import SiteEncoder, window_names
from succpred.sites import AMINO_ACIDS, UNKNOWN, Sites

_ONE_HOT = np.eye(UNKNOWN + 1, UNKNOWN, dtype=np.float32)


class OneHotWindow(SiteEncoder):
    """1 for the residue at each place in the window. Padding and unknown residues are all 0.

    There are 20 × (2 × flank + 1) features.

    Parameters
    ----------
    flank : int
        Residues on each side of the lysine.

    Examples
    --------
    >>> features = OneHotWindow(flank=1).set_output(transform="pandas").fit_transform(["-KE"])
    >>> features.columns[features.iloc[0] == 1].tolist()
    ['residue_+0_K', 'residue_+1_E']
    """

    def __init__(self, flank: int = 10) -> None:
        self.flank = flank

    def feature_names(self) -> list[str]:
        return window_names("residue", self.flank, AMINO_ACIDS)

    def encode(self, sites: Sites) -> np.ndarray:
        return _ONE_HOT.take(sites.window(self.flank), axis=0).reshape(len(sites), -1)
