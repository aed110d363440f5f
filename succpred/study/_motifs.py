"""The residues that favour or disfavour a modification."""

import warnings
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from succpred.sites import (
    Sites,
    SitesLike,
    as_sites,
    check_aligned,
    is_suspect,
    modification_of,
    positive_mask,
    residue_enrichment,
    with_modification,
)

SUSPECT_MOTIFS = (
    "Suspect study: its sites follow the digestion, and so may its motifs. Proteases also skip "
    "lysines beside acids."
)


def find_motifs(
    X: SitesLike,
    y: Any,
    *,
    flank: int = 7,
    protease: str = "trypsin",
    alpha: float = 0.01,
    pos_label: Any = None,
) -> pd.DataFrame:
    """Find the residues that are more or less common around sites than around other lysines.

    A site is compared only with lysines that were as easy to observe, by an exact stratified test
    with Holm's correction. If the study fails `check_study`, a warning and the logo say so.

    Parameters
    ----------
    X : site table or peptides
        Modified and unmodified lysines.
    y : array-like
        Which are modified.
    flank : int, default=7
        Residues to test on each side of the lysine.
    protease : str, default="trypsin"
        The protease of the study; see `TrypticContext`.
    alpha : float, default=0.01
        The most that the chance of any false finding may be. 1 keeps every residue and offset.
    pos_label : default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.

    Returns
    -------
    DataFrame
        A row per finding, the most certain first, and no rows if there is no motif:

        - `offset` from the lysine, and `residue`;
        - `count` of sites that have it, and the count `expected` without a motif;
        - `share` and `expected_share`, the same as fractions, and their `log2_ratio`, which is
          negative for a residue that sites avoid;
        - the two-sided `p_value`, and `adjusted_p` after Holm's correction;
        - `log10_p`, which stays exact below 1e-308, where the other two underflow to 0;
        - the `modification`, if X names it.

    Examples
    --------
    >>> from succpred.datasets import make_sites
    >>> X, y = make_sites()  # plants EDKWY
    >>> find_motifs(X, y).sort_values("offset")[["offset", "residue", "count"]].to_numpy().tolist()
    [[-2, 'E', 69], [-1, 'D', 79], [1, 'W', 76], [2, 'Y', 61]]
    """
    check_aligned(X, y)
    check_scalar(alpha, "alpha", Real, min_val=0, max_val=1, include_boundaries="right")
    sites, positive = as_sites(X), positive_mask(y, pos_label)
    if suspect := is_suspect(X, sites, positive, protease):
        warnings.warn(SUSPECT_MOTIFS, stacklevel=2)
    motifs = checked_motifs(sites, positive, suspect, flank, protease, alpha)
    return with_modification(motifs, name) if (name := modification_of(X)) else motifs


def checked_motifs(
    sites: Sites,
    positive: np.ndarray,
    suspect: bool,
    flank: int,
    protease: str,
    alpha: float = 0.01,
) -> pd.DataFrame:
    """Make the table of `find_motifs` for a study whose check is done."""
    table = residue_enrichment(sites, positive, flank, protease)
    motifs = table[table["adjusted_p"] <= alpha].sort_values(
        ["log10_p", "log2_ratio"], ascending=[True, False], ignore_index=True
    )
    motifs.attrs.update(flank=flank, suspect=suspect)
    return motifs
