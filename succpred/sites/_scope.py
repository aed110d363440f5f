"""Detecting whether a data set covers a whole proteome, or only proteins with a known site."""

import numpy as np

from succpred.sites._sites import Sites

# In a random subset of the rows of modified proteins, at most a quarter of the proteins are
# expected to keep most of their lysines but lose every site. The limit must be above that.
MIN_UNMODIFIED_SHARE = 1 / 3


def is_whole_proteome(sites: Sites, positive: np.ndarray) -> bool:
    """Return whether over a third of the proteins have most of their lysines listed but no site."""
    if sites.peptide_flank is not None or not len(sites):
        return False
    _, first, protein = np.unique(sites.owner, return_index=True, return_inverse=True)
    lysines = np.array([sites.sequences[owner].count("K") for owner in sites.owner[first]])
    is_unmodified = (np.bincount(protein, positive) == 0) & (2 * np.bincount(protein) > lysines)
    return bool(is_unmodified.mean() > MIN_UNMODIFIED_SHARE)
