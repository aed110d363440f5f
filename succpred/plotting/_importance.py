"""What a model leans on, overall and at one site."""

import re
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from succpred.encoders import SiteEncoder
from succpred.models import Explanation, feature_importances
from succpred.plotting._axes import DOWN, UP, axes, plain

_SHARE = "Share of the model's importance"


def plot_encoder_importance(model: Any, *, ax: Any = None) -> Any:
    """Plot each encoder's share of a model's `feature_importances`.

    Parameters
    ----------
    model : Pipeline
        A fitted one that ends in LightGBM or a `NetworkClassifier`.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes

    See Also
    --------
    succpred.feature_importances : The numbers, by feature.

    Examples
    --------
    >>> from succpred import load_pretrained
    >>> bars = plot_encoder_importance(load_pretrained()).patches
    >>> round(float(sum(bar.get_width() for bar in bars)), 6)
    1.0
    """
    shares = feature_importances(model).groupby("encoder")["importance"].sum().sort_values()
    ax = axes(ax)
    ax.barh(range(len(shares)), shares, color=DOWN, tick_label=_in_words(shares.index))
    ax.set(xlabel=_SHARE)
    return ax


def plot_position_importance(model: Any, *, ax: Any = None) -> Any:
    """Plot the share of `feature_importances` at each offset, from the features of one residue.

    Parameters
    ----------
    model : Pipeline
        A fitted one that ends in LightGBM or a `NetworkClassifier`.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes

    See Also
    --------
    plot_enrichment : Which residues the sites themselves favour.

    Examples
    --------
    >>> from succpred import OneHotWindow, datasets, make_succpred
    >>> model = make_succpred(encoders=[OneHotWindow(flank=3)], cv=2).fit(*datasets.make_sites(30))
    >>> len(plot_position_importance(model).patches)
    7
    """
    shares = feature_importances(model).groupby("offset")["importance"].sum()
    if shares.empty:
        raise ValueError("None of this model's features belongs to one place in the window.")
    ax = axes(ax)
    ax.bar(shares.index.to_numpy(dtype=int), shares, color=DOWN)
    ax.set(xlabel="Offset from the lysine", ylabel=_SHARE)
    ax.locator_params(axis="x", integer=True)
    return ax


def plot_explanation(
    explanation: Explanation,
    row: int = 0,
    *,
    by: Literal["encoder", "residue"] = "encoder",
    ax: Any = None,
) -> Any:
    """Plot what raised and lowered one site's score.

    Parameters
    ----------
    explanation : Explanation
        The result of `explain_sites`.
    row : int, default=0
        Which of the explained sites, counted from 0.
    by : {"encoder", "residue"}, default="encoder"
        A bar for each encoder, or for each residue around the lysine.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes

    See Also
    --------
    succpred.explain_sites : Computes the contributions.

    Examples
    --------
    >>> from succpred import explain_sites, lysine_sites
    >>> explanation = explain_sites(lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"}))
    >>> ax = plot_explanation(explanation, row=1, by="residue")
    >>> "R\\n1" in [tick.get_text() for tick in ax.get_xticklabels()]
    True
    """
    if by not in ("encoder", "residue"):
        raise ValueError(f'by is "encoder" or "residue"; got {by!r}.')
    label = "Contribution to the log-odds"
    if by == "encoder":
        values, ax = explanation.by_encoder.iloc[row].sort_values(), axes(ax)
        colours, names = np.where(values > 0, UP, DOWN), _in_words(values.index)
        ax.barh(range(len(values)), values, color=colours, tick_label=names)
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


def _in_words(steps: Iterable[str]) -> list[str]:
    """Write a step such as `proteincomposition-2` as its class is spelt: Protein composition 2."""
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
