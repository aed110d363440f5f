"""Plots of the residues that are enriched or depleted around modified lysines."""

from typing import Any

import numpy as np
import pandas as pd

from succpred.plotting._axes import DOWN, NEUTRAL, UP, axes, name_modification
from succpred.runtime import import_extra
from succpred.sites import (
    SitesLike,
    as_sites,
    check_aligned,
    is_suspect,
    modification_of,
    positive_mask,
    residue_enrichment,
)

_COLOURS = {"KRH": DOWN, "DE": UP, "NQST": "#2f855a", "GAPC": "#b7791f", "MVILFYW": "#222222"}
_BY_CHEMISTRY = list("".join(_COLOURS))


def plot_enrichment(
    X: SitesLike,
    y: Any,
    *,
    flank: int = 10,
    protease: str = "trypsin",
    alpha: float = 0.01,
    pos_label: Any = None,
    ax: Any = None,
) -> Any:
    """Plot a heat map of the residues that are enriched or depleted around the sites.

    Only the cells that are significant in the test of `find_motifs` are coloured, so the map is
    blank if there is no motif.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    X : site table or peptides
        Modified and unmodified lysines.
    y : array-like
        The label of each lysine: modified or not.
    flank : int, default=10
        The number of residues to show on each side of the lysine.
    protease : str, default="trypsin"
        The protease used in the study. `TrypticContext` lists the choices.
    alpha : float, default=0.01
        The family-wise error rate: the highest acceptable probability that any cell is coloured by
        chance. 1 colours every cell.
    pos_label : default=None
        The label of modified sites. Required unless the labels are 0/1, -1/1 or booleans.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    check_aligned(X, y)
    sites, positive = as_sites(X), positive_mask(y, pos_label)
    cells = residue_enrichment(sites, positive, flank, protease).query("adjusted_p <= @alpha")
    cells.attrs["suspect"] = is_suspect(X, sites, positive, protease)
    ratio = _by_offset(cells, cells["log2_ratio"], flank).T.to_numpy()
    limit, extent = np.abs(ratio).max() or 1, (-flank - 0.5, flank + 0.5, 19.5, -0.5)
    ax = axes(ax, (7, 4.5))
    image = ax.imshow(ratio, cmap="RdBu_r", vmin=-limit, vmax=limit, extent=extent, aspect="auto")
    ax.set_yticks(range(20), _BY_CHEMISTRY)
    ax.figure.colorbar(image, ax=ax, label="log2 (observed / expected)")
    return name_modification(_annotate_axes(ax, cells, flank), modification_of(X))


def plot_motifs(motifs: pd.DataFrame, *, ax: Any = None) -> Any:
    """Draw a sequence logo, with enriched residues above the line and depleted ones below.

    A letter's height is the percentage of sites that have the residue at that offset, minus the
    expected percentage.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    motifs : DataFrame
        The result of `find_motifs`, or some of its rows.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    logomaker, ax = import_extra("logomaker", "plot"), axes(ax, (7, 3))
    flank = motifs.attrs.get("flank") or int(np.abs(motifs["offset"].to_numpy()).max(initial=1))
    heights = _by_offset(motifs, 100 * (motifs["share"] - motifs["expected_share"]), flank)
    if len(motifs):
        logomaker.Logo(heights, color_scheme=_COLOURS, flip_below=False, vpad=0.05, ax=ax)
    top, bottom = heights.clip(lower=0).sum(axis=1).max(), heights.clip(upper=0).sum(axis=1).min()
    margin = 0.06 * (top - bottom) or 1
    ax.set(xlim=(-flank - 0.5, flank + 0.5), ylim=(bottom - margin, top + margin))
    ax.set(ylabel="Excess among sites\n(percentage points)")
    return name_modification(_annotate_axes(ax, motifs, flank), modification_of(motifs))


def _by_offset(cells: pd.DataFrame, values: pd.Series, flank: int) -> pd.DataFrame:
    table = cells.assign(value=values).pivot_table("value", "offset", "residue")
    return table.reindex(index=range(-flank, flank + 1), columns=_BY_CHEMISTRY).fillna(0.0)


def _annotate_axes(ax: Any, cells: pd.DataFrame, flank: int) -> Any:
    offsets = [at for at in range(-flank, flank + 1) if at % (1 + flank // 9) == 0]
    ax.set_xticks(offsets, [f"{at:+d}" if at else "K" for at in offsets])
    ax.set(xlabel="Offset from the lysine")
    if cells.attrs.get("suspect"):
        caution = "Suspect study: this may be a digestion artefact"
        ax.set_title(caution, loc="left", color=UP, fontsize="medium")
    if cells.empty:
        note = "No residue is significantly enriched or depleted"
        ax.text(0.5, 0.5, note, transform=ax.transAxes, ha="center", va="center", color=NEUTRAL)
    return ax
