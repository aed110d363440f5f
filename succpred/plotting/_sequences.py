"""Plots along a window and along a protein."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length

from succpred.encoders._counting import residue_counts
from succpred.plotting._axes import DOWN, NEUTRAL, UP, axes
from succpred.sites import AMINO_ACIDS, SitesLike, positive_mask, windows

_BY_CHEMISTRY = "KRHDENQSTGAPCMVILFYW"
_PRIOR_SITES = 200


def plot_enrichment(
    X: SitesLike, y: Any, *, flank: int = 10, pos_label: Any = None, ax: Any = None
) -> Any:
    """Plot log2 of each residue's frequency at each offset, modified over unmodified sites.

    Both are shrunk towards the window's composition, so that rare residues do not stand out by
    chance.
    """
    check_consistent_length(X, y)
    codes, positive = windows(X, flank), positive_mask(y, pos_label)
    places = np.arange(2 * flank + 1)
    counts = [residue_counts(codes[rows], places, len(places)) for rows in (positive, ~positive)]
    overall = np.delete(counts[0] + counts[1], flank, axis=0).sum(axis=0) + 1
    shrunk = [count + _PRIOR_SITES * overall / overall.sum() for count in counts]
    modified, others = (count / count.sum(axis=1, keepdims=True) for count in shrunk)
    ratio = np.log2(modified / others)[:, [AMINO_ACIDS.index(a) for a in _BY_CHEMISTRY]]
    ratio[flank] = 0
    ax, limit = axes(ax, (7, 4.5)), np.abs(ratio).max() or 1
    extent = (-flank - 0.5, flank + 0.5, 19.5, -0.5)
    image = ax.imshow(ratio.T, cmap="RdBu_r", vmin=-limit, vmax=limit, extent=extent, aspect="auto")
    ax.set_yticks(range(20), list(_BY_CHEMISTRY))
    ax.set(xlabel="Offset from the lysine")
    ax.locator_params(axis="x", integer=True)
    ax.figure.colorbar(image, ax=ax, label="log2 (modified / unmodified)")
    return ax


def plot_protein_scores(
    sites: pd.DataFrame, protein: str | None = None, *, top: int = 3, ax: Any = None
) -> Any:
    """Plot the scores along one protein of a `predict_sites` table, naming its `top` lysines."""
    names = sites["protein"].unique().tolist()
    if protein is None and len(names) == 1:
        protein = names[0]
    if protein not in names:
        raise ValueError(f"Name one of the table's {len(names)} proteins, such as {names[:3]}.")
    sites, ax = sites[sites["protein"] == protein], axes(ax, (8, 3.2))
    column = "probability" if "probability" in sites else "score"
    kinds = {
        "predicted": (sites["predicted"], UP),
        "not predicted": (~sites["predicted"] & sites["observable"], DOWN),
        "hard to observe": (~sites["predicted"] & ~sites["observable"], NEUTRAL),
    }
    for label, (rows, colour) in kinds.items():
        if rows.any():
            ax.vlines(sites["position"][rows], 0, sites[column][rows], color=colour, linewidth=1)
            ax.plot(sites["position"][rows], sites[column][rows], "o", color=colour, label=label)
    for position, score in sites.nlargest(top, column)[["position", column]].itertuples(False):
        ax.annotate(
            f"K{position}", (position, score), (0, 6), textcoords="offset points", ha="center"
        )
    ax.margins(y=0.12)
    ax.set(xlabel="Position", ylabel=column.capitalize(), xlim=(0, None))
    ax.set_title(str(protein), loc="left", parse_math=False)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, fontsize="small")
    return ax
