"""Plots of feature importance, for a whole model and for a single site."""

import re
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd

from succpred.encoders import SiteEncoder
from succpred.models import Explanation, feature_importances, model_facts
from succpred.plotting._axes import DOWN, UP, axes, metric_in_words, name_modification, plain


def plot_encoder_importance(
    importances: pd.DataFrame, *, metric: Literal["auroc", "auprc"] = "auroc", ax: Any = None
) -> Any:
    """Plot the permutation importance of each encoder, with its standard deviation.

    The importance is the decrease in the score when the encoder's features are shuffled.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    importances : DataFrame
        The result of `encoder_importances`.
    metric : {"auroc", "auprc"}, default="auroc"
        The metric whose decrease is plotted.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    if not isinstance(importances, pd.DataFrame):
        raise TypeError("Pass the table that encoder_importances(model, X, y) returns.")
    if f"{metric}_std" not in importances:
        raise ValueError(
            f"The table has no column {metric}_std. Pass the result of encoder_importances, with "
            'metric="auroc" or "auprc".'
        )
    table, ax = importances.sort_values(metric), axes(ax)
    _bars(ax, table[metric], color=DOWN, xerr=table[f"{metric}_std"])
    ax.set(xlabel=f"Decrease in {metric_in_words(metric)} when the encoder is shuffled")
    return ax


def plot_position_importance(model: Any, *, ax: Any = None) -> Any:
    """Plot the fraction of a model's feature importance at each offset from the lysine.

    The values are sums of `feature_importances`. Only features that describe a single position of
    the window are counted.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    model : Pipeline
        A fitted Pipeline that ends in LightGBM or a `NetworkClassifier`.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    fractions = feature_importances(model).groupby("offset")["importance"].sum()
    if fractions.empty:
        raise ValueError("None of this model's features describes a single position of the window.")
    ax = axes(ax)
    ax.bar(fractions.index.to_numpy(dtype=int), fractions, color=DOWN)
    ax.set(xlabel="Offset from the lysine", ylabel="Fraction of the model's importance")
    ax.locator_params(axis="x", integer=True)
    return name_modification(ax, model_facts(model).modification)


def plot_explanation(
    explanation: Explanation,
    row: int = 0,
    *,
    by: Literal["encoder", "residue"] = "encoder",
    ax: Any = None,
) -> Any:
    """Plot the contributions that raised (red) and lowered (blue) one site's score.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    explanation : Explanation
        The result of `explain_sites`.
    row : int, default=0
        The row of the explanation to plot, counted from 0.
    by : {"encoder", "residue"}, default="encoder"
        Whether to draw a bar for each encoder, or for each residue around the lysine.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    if by not in ("encoder", "residue"):
        raise ValueError(f'by must be "encoder" or "residue"; got {by!r}.')
    label = "Contribution to the log-odds"
    if by == "encoder":
        values, ax = explanation.by_encoder.iloc[row].sort_values(), axes(ax)
        _bars(ax, values, color=np.where(values > 0, UP, DOWN))
        ax.set(xlabel=label)
    else:
        values, ax = explanation.by_residue.iloc[row], axes(ax, (7, 4))
        ax.bar(values.index, values, color=np.where(values > 0, UP, DOWN))
        ax.axhline(0, color="black", linewidth=0.8)
        ticks = [f"{residue}\n{at}" for at, residue in explanation.residues.iloc[row].items()]
        ax.set_xticks(values.index, ticks, fontsize="small")
        ax.set(xlabel="Residue and offset", ylabel=label)
    return name_modification(ax, explanation.modification)


def _bars(ax: Any, by_encoder: pd.Series, **style: Any) -> None:
    ax.barh(range(len(by_encoder)), by_encoder, tick_label=_step_labels(by_encoder.index), **style)
    ax.axvline(0, color="black", linewidth=0.8)


def _step_labels(steps: Iterable[str]) -> list[str]:
    """Turn step names into labels: `proteincomposition-2` becomes "Protein composition 2"."""
    classes = [SiteEncoder]
    for encoder in classes:
        classes += encoder.__subclasses__()
    spelt = {encoder.__name__.lower(): encoder.__name__ for encoder in classes}
    names = []
    for step in steps:
        name = " ".join(spelt.get(part) or part for part in re.split("[-_]", step))
        name = re.sub(r"(?<=\S)[A-Z][a-z]{2,}", lambda word: f" {word[0].lower()}", name)
        names.append(plain(name[:1].upper() + name[1:]))
    return names
