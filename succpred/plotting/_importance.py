"""What a model leans on, overall and at one site."""

from typing import Any, Literal

import numpy as np

from succpred.models import Explanation, feature_importances
from succpred.plotting._axes import DOWN, UP, axes

_GAIN = "Share of LightGBM's gain"


def plot_encoder_importance(model: Any, *, ax: Any = None) -> Any:
    """Plot each encoder's share of the gain, for a fitted Pipeline that ends in LightGBM."""
    shares = feature_importances(model).groupby("encoder")["importance"].sum().sort_values()
    ax = axes(ax)
    ax.barh(shares.index, shares, color=DOWN)
    ax.set(xlabel=_GAIN)
    return ax


def plot_position_importance(model: Any, *, ax: Any = None) -> Any:
    """Plot the share of the gain at each offset, from the features tied to one residue."""
    shares = feature_importances(model).groupby("offset")["importance"].sum()
    if shares.empty:
        raise ValueError("None of this model's features belongs to one place in the window.")
    ax = axes(ax)
    ax.bar(shares.index.to_numpy(dtype=int), shares, color=DOWN)
    ax.set(xlabel="Offset from the lysine", ylabel=_GAIN)
    ax.locator_params(axis="x", integer=True)
    return ax


def plot_explanation(
    explanation: Explanation,
    row: int = 0,
    *,
    by: Literal["encoder", "residue"] = "encoder",
    ax: Any = None,
) -> Any:
    """Plot what raised and lowered one site's score. `row` counts the explained sites from 0."""
    if by not in ("encoder", "residue"):
        raise ValueError(f'by is "encoder" or "residue"; got {by!r}.')
    label = "Contribution to the log-odds"
    if by == "encoder":
        values, ax = explanation.by_encoder.iloc[row].sort_values(), axes(ax)
        ax.barh(values.index, values, color=np.where(values > 0, UP, DOWN))
        ax.axvline(0, color="black", linewidth=0.8)
        ax.set(xlabel=label)
    else:
        values, ax = explanation.by_residue.iloc[row], axes(ax, (7, 4))
        ax.bar(values.index, values, color=np.where(values > 0, UP, DOWN))
        ax.axhline(0, color="black", linewidth=0.8)
        ticks = [f"{residue}\n{at}" for at, residue in explanation.residues.iloc[row].items()]
        ax.set_xticks(values.index, ticks, fontsize="small")
        ax.set(xlabel="Residue and offset", ylabel=label)
    return ax
