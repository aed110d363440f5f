"""Whether labelled lysines are those of modified proteins, or those of a whole proteome."""

import numpy as np

from succpred.sites._sites import Sites

# Dropping rows at random from a set of modified proteins leaves at most a quarter unmodified.
MIN_UNMODIFIED_SHARE = 1 / 3


def is_whole_proteome(sites: Sites, positive: np.ndarray) -> bool:
    """Tell whether over a third of the proteins have most of their lysines here, but no site."""
    if sites.peptide_flank is not None or not len(sites):
        return False
    _, first, protein = np.unique(sites.owner, return_index=True, return_inverse=True)
    lysines = np.array([sites.sequences[owner].count("K") for owner in sites.owner[first]])
    is_unmodified = (np.bincount(protein, positive) == 0) & (2 * np.bincount(protein) > lysines)
    return bool(is_unmodified.mean() > MIN_UNMODIFIED_SHARE)
