"""How large the protein is, and where in it the site lies."""

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.sites import LYSINE, Sites


class ProteinSize(SiteEncoder):
    """The protein's length and lysine count, and the site's place in it: 5 features.

    These predict because every protein in a benchmark has a site, not through chemistry. A peptide
    has no protein length, so fitted on peptides this encoder gives no columns.

    See Also
    --------
    ProteinComposition : What the protein is made of.

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> ProteinSize().fit_transform(lysine_sites({"A": "MKVLAKEE"}))[0].tolist()
    [8.0, 2.0, 2.0, 6.0, 0.25]
    """

    def feature_names(self) -> list[str]:
        names = ["protein_length", "protein_lysines", "site_position", "site_to_end", "site_share"]
        return names if self.peptide_flank_ is None else []

    def encode(self, sites: Sites) -> np.ndarray:
        places = np.flatnonzero(sites.codes == LYSINE)
        lysines = (places.searchsorted(sites.ends) - places.searchsorted(sites.starts))[sites.owner]
        position = sites.before + 1
        length = position + sites.after
        return np.column_stack([length, lysines, position, sites.after, position / length])
