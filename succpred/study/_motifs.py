"""Finding the residues that are enriched or depleted around modified lysines."""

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
    "Suspect study: its sites follow the protease's cleavage pattern, so its motifs may be "
    "artefacts of digestion. That includes D and E, next to which proteases also miss cleavages."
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
    """Find the residues that are enriched or depleted at each offset from the sites.

    Sites are compared only with lysines that are equally detectable by mass spectrometry, by an
    exact stratified test with Holm's correction. If `check_study` finds the study suspect, there is
    a warning, and `plot_motifs` marks the logo.

    Read more in the [user guide](../study.md#is-there-a-motif).

    Parameters
    ----------
    X : site table or peptides
        Modified and unmodified lysines.
    y : array-like
        The label of each lysine: modified or not.
    flank : int, default=7
        The number of residues to test on each side of the lysine.
    protease : str, default="trypsin"
        The protease used in the study. `TrypticContext` lists the choices.
    alpha : float, default=0.01
        The family-wise error rate: the highest acceptable probability of any false positive. 1
        keeps every residue at every offset.
    pos_label : default=None
        The label of modified sites. Required unless the labels are 0/1, -1/1 or booleans.

    Returns
    -------
    DataFrame
        One row per significant residue and offset, the most significant first. There are no rows
        if there is no motif. The columns are:

        - `offset` from the lysine, and `residue`;
        - `count`, the number of sites with that residue there, and the count `expected` by chance;
        - `share` and `expected_share`, the same as fractions of the sites, and their `log2_ratio`,
          which is negative for a depleted residue;
        - the two-sided `p_value`, and `adjusted_p` after Holm's correction;
        - `log10_p`, which stays accurate below 1e-308, where those two underflow to 0;
        - the `modification`, if X names it.

    Examples
    --------
    >>> from succpred.datasets import make_sites
    >>> X, y = make_sites()  # synthetic sites with the motif EDKWY
    >>> find_motifs(X, y).sort_values("offset")[["offset", "residue", "count"]].to_numpy().tolist()
    [[-2, 'E', 69], [-1, 'D', 79], [1, 'W', 76], [2, 'Y', 61]]
    """
    check_aligned(X, y)
    check_scalar(alpha, "alpha", Real, min_val=0, max_val=1, include_boundaries="right")
    sites, positive = as_sites(X), positive_mask(y, pos_label)
    if suspect := is_suspect(X, sites, positive, protease):
        warnings.warn(SUSPECT_MOTIFS, stacklevel=2)
    motifs = motif_table(sites, positive, suspect, flank, protease, alpha)
    return with_modification(motifs, name) if (name := modification_of(X)) else motifs


def motif_table(
    sites: Sites,
    positive: np.ndarray,
    suspect: bool,
    flank: int,
    protease: str,
    alpha: float = 0.01,
) -> pd.DataFrame:
    """Build the table of `find_motifs`, given whether the study is suspect."""
    table = residue_enrichment(sites, positive, flank, protease)
    motifs = table[table["adjusted_p"] <= alpha].sort_values(
        ["log10_p", "log2_ratio"], ascending=[True, False], ignore_index=True
    )
    motifs.attrs.update(flank=flank, suspect=suspect)
    return motifs
