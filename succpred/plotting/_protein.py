"""The plot of scores, published sites and regions along one protein."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from succpred.names import NameIndex
from succpred.plotting._axes import DOWN, NEUTRAL, UP, axes, plain
from succpred.sites import modifications_in

_SCORES = {
    "probability_if_modified": "Probability, if the\nprotein is modified",
    "probability": "Probability",
    "score": "Score",
}
_ROW_POINTS, _MARK_POINTS, _LABEL_SIZE = 18, 4, 9


def plot_protein_scores(
    sites: pd.DataFrame,
    protein: str | None = None,
    *,
    top: int = 3,
    label: Iterable[int] = (),
    regions: Mapping[str, Any] | None = None,
    marks: Mapping[str, Iterable[int]] | None = None,
    threshold: float | None = None,
    ax: Any = None,
) -> Any:
    """Plot the scores along one protein, with rows for published sites and regions below.

    Read more in the [user guide](../protein.md#draw-the-figure).

    Parameters
    ----------
    sites : DataFrame
        The result of `predict_sites`. If it was made with `known=`, the plot has a row for the
        published sites, and one for each other modification.
    protein : str, default=None
        The protein's name, accession or entry name. Required if the table has several proteins.
    top : int, default=3
        The number of highest-scoring lysines to label.
    label : list of int, default=()
        The positions of further lysines to label.
    regions : mapping, default=None
        Maps the name of each region, such as a domain, to its first and last position, or to a list
        of such pairs.
    marks : mapping, default=None
        Maps the name of each extra row, such as "This study", to the positions to mark in it.
    threshold : float, default=None
        Lysines whose plotted score is at least this are red. By default the red lysines are those
        with `predicted` True or, if the table has no such column, `predicted_if_modified`.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    protein, column = _find_protein(sites, protein), next(name for name in _SCORES if name in sites)
    sites = sites[sites["protein"] == protein]
    if len(modifications := modifications_in(sites)) > 1:
        raise ValueError(
            f"The table has scores of {' and '.join(modifications)}. Select the rows of one "
            "modification."
        )
    if threshold is None:
        is_predicted = sites["predicted" if "predicted" in sites else "predicted_if_modified"]
        thresholds = _thresholds(sites, column)
    else:
        is_predicted, thresholds = sites[column] >= threshold, {"Threshold": threshold}
    scores = sites.set_index("position")[column]
    named = list(dict.fromkeys([*scores.nlargest(top).index, *label]))
    if unknown := [position for position in named if position not in scores.index]:
        raise ValueError(f"The table has no lysine of {protein} at the positions {unknown}.")
    marks = _published_rows(sites) | {name: list(places) for name, places in (marks or {}).items()}
    spans = {name: _spans(name, given) for name, given in (regions or {}).items()}

    n_rows = len(marks) + len(spans)
    ax = axes(ax, (8, 3.4 + n_rows * _ROW_POINTS / 72))
    _draw_scores(ax, sites, column, is_predicted, thresholds)
    ends: list[Any] = [scores.index, *marks.values(), *(pairs[:, 1] for pairs in spans.values())]
    last = np.concatenate([*ends, sites.get("protein_length", [])]).max()
    ax.hlines(0, 1, last, color="black", linewidth=1.2, zorder=1)  # the protein, from end to end
    ax.set(xlabel="Position", ylabel=_SCORES[column], xlim=(-0.015 * last, 1.025 * last))
    ax.set_title(plain(": ".join([str(protein), *modifications])), loc="left", pad=24)

    # Text is sized in points, not in data units. So the figure is laid out once, and the room for
    # the labels and rows is then converted from points to scores.
    low, high = min(scores.min(), 0), max(scores.max(), 0, *thresholds.values())
    ax.locator_params(axis="x", integer=True)
    ax.locator_params(axis="y", nbins=6)
    ticks = ax.yaxis.get_major_locator().tick_values(low, high + (high == low)).round(10)
    low, high = ticks[[0, -1]]
    names = [*(f"{tick:g}" for tick in ticks), *map(plain, [*marks, *spans])]
    ax.set_yticks([*ticks, *[low] * n_rows], names)
    ax.figure.draw_without_rendering()
    width, height = ax.bbox.size * 72 / ax.figure.dpi
    texts = [ax.text(at, high, f"K{at}", ha="center", va="bottom") for at in named]
    label_width, label_height = _fit_labels(texts, width)
    room = min((n_rows + 0.6) * _ROW_POINTS, 0.55 * height), label_height + 22
    point = (high - low) / max(height - sum(room), 0.1 * height)
    ax.set_ylim(low - room[0] * point, high + room[1] * point)
    if n_rows:  # keep the y label beside the score ticks, not left of the longer row names
        beside = -(14 + 6.5 * max(map(len, names[: len(ticks)]))) / width
        ax.yaxis.set_label_coords(beside, (1 + room[0] / height) / 2)

    rows = low - room[0] * point * np.arange(1, n_rows + 1) / (n_rows + 0.6)
    ax.set_yticks([*ticks, *rows], names)
    _draw_rows(ax, rows, marks, spans, room[0] * point / (n_rows + 0.6), last / width)
    places = _spread(np.array(named), label_width / width, ax.get_xlim())
    for text, position, place in zip(texts, named, places, strict=True):
        text.set_position((place, high + 16 * point))
        leader = (
            [position, position, place],
            [scores[position], high + 5 * point, high + 15 * point],
        )
        ax.plot(*leader, color="#b8bcc4", linewidth=0.6, zorder=1)
    return ax


def _find_protein(sites: pd.DataFrame, protein: str | None) -> Any:
    names = {str(name): name for name in sites["protein"].unique()}
    if protein is None and len(names) == 1:
        return sites["protein"].iloc[0]
    if protein is None or (found := NameIndex(list(names)).find(str(protein))) is None:
        raise ValueError(
            f"Name one of the table's {len(names)} proteins with protein=, such as {[*names][:3]}."
        )
    return names[found]


def _thresholds(sites: pd.DataFrame, column: str) -> dict[str, float]:
    """Return the decision thresholds, on the scale of the plotted column.

    `probability` is `probability_if_modified` times the probability that the protein is modified.
    So its threshold is divided by that factor, and is left out if no lysine could reach it.
    """
    overall, conditional = (
        sites.attrs.get(name) for name in ("threshold", "threshold_if_modified")
    )
    if "predicted" not in sites:
        lines = {"Threshold": conditional}
    elif overall is None or column != "probability_if_modified":
        lines = {"Threshold": overall}
    else:
        protein_probability = sites["probability"].max() / sites[column].max()
        reachable = overall / protein_probability if protein_probability >= overall else None
        lines = {"Threshold": reachable, "Threshold if modified": conditional}
    return {name: score for name, score in lines.items() if score is not None}


def _published_rows(sites: pd.DataFrame) -> dict[str, list[int]]:
    """Return the published positions of this and of other modifications, by row name."""
    rows = {}
    # Omit the row if no source covers the species: an empty one would suggest that none is known.
    if "reported" in sites and sites["reported"].notna().any():
        year = sites.iloc[0].get("published_until", sites.attrs.get("published_until"))
        name = "Reported" if pd.isna(year) else f"Reported ({year:.0f} sources)"
        rows[name] = sites.loc[sites["reported"].eq(True), "position"].tolist()
    if "other_modifications" in sites:
        others = sites.set_index("position")["other_modifications"].fillna("").astype(str)
        for name, found in others[others != ""].str.get_dummies("; ").items():
            rows[name.capitalize()] = found.index[found > 0].tolist()
    return rows


def _spans(name: str, given: Any) -> np.ndarray:
    pairs = np.atleast_2d(given)
    is_pairs = pairs.shape[1:] == (2,) and pairs.dtype.kind in "iuf"
    if not is_pairs or (pairs[:, 0] < 1).any() or (pairs[:, 0] > pairs[:, 1]).any():
        raise ValueError(
            f"The region {name!r} needs a first and a last position, such as (1, 39); got {given}."
        )
    return pairs


def _draw_scores(
    ax: Any, sites: pd.DataFrame, column: str, above: pd.Series, thresholds: dict[str, float]
) -> None:
    kinds = {
        "Above threshold": (above, UP, UP),
        "Below": (~above & sites["observable"], DOWN, DOWN),
        "Hard to observe": (~above & ~sites["observable"], NEUTRAL, "white"),
    }
    for name, (rows, colour, fill) in kinds.items():
        if rows.any():
            positions, scores = sites["position"][rows], sites[column][rows]
            ax.vlines(positions, 0, scores, color=colour, linewidth=1)
            ax.plot(positions, scores, "o", color=colour, mfc=fill, markersize=5, label=name)
    for name, threshold in thresholds.items():
        colour, style = (UP, "--") if name == "Threshold" else ("black", ":")
        ax.axhline(threshold, color=colour, linewidth=0.8, linestyle=style, label=name, zorder=1)
    ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=5,
        frameon=False,
        fontsize="small",
        borderaxespad=0.2,
        columnspacing=1,
        handletextpad=0.3,
    )


def _draw_rows(ax: Any, rows: Any, marks: Any, spans: Any, height: float, point: float) -> None:
    """Draw the rows of marks and regions under the scores.

    `height` is the height of a row in score units, and `point` is the number of residues that one
    typographic point spans.
    """
    for row in rows:
        ax.axhline(row, color="#e4e6ea", linewidth=0.8, zorder=0)
    for row, positions in zip(rows, map(sorted, marks.values()), strict=False):
        places = row + 0.26 * height * _lanes(positions, 1.4 * _MARK_POINTS * point)
        ax.plot(positions, places, "D", color="#222222", ms=_MARK_POINTS, mec="white", mew=0.5)
    for row, pairs in zip(rows[len(marks) :], spans.values(), strict=True):
        bars = [(first - 0.5, last - first + 1) for first, last in pairs]
        ax.broken_barh(bars, (row - height / 4, height / 2), color="#7fa6d1", linewidth=0)


def _lanes(positions: list[int], gap: float) -> np.ndarray:
    """Shift a mark above (1) or below (-1) its row if it would overlap the previous mark."""
    free_from, lanes = dict.fromkeys([0, 1, -1], -np.inf), []
    for position in positions:
        lanes.append(min(free_from, key=lambda lane: max(free_from[lane], position)))
        free_from[lanes[-1]] = position + gap
    return np.array(lanes)


def _fit_labels(texts: list[Any], width: float) -> tuple[float, float]:
    """Rotate, then shrink, the labels until they fit side by side.

    Return the width and height of one label, in points.
    """
    letters = max((len(text.get_text()) for text in texts), default=0)
    long, short = 0.75 * letters + 0.6, 1.35  # in units of the font's size, with a margin
    is_upright = (len(texts) + 1) * long * _LABEL_SIZE <= width
    size = _LABEL_SIZE if is_upright else min(_LABEL_SIZE, width / (len(texts) + 1) / short)
    for text in texts:
        text.set(fontsize=size, rotation=0 if is_upright else 90)
    return (long * size, short * size) if is_upright else (short * size, long * size)


def _spread(positions: np.ndarray, fraction: float, limits: tuple[float, float]) -> np.ndarray:
    """Move labels as little as possible so that they are `fraction` of the axis apart.

    After subtracting i gaps from the i-th position, the labels are far enough apart exactly when
    the values do not decrease. Isotonic regression finds the nearest such values. They are then
    clipped so that every label stays within `limits`.
    """
    gap, order = fraction * (limits[1] - limits[0]), np.argsort(positions)
    steps = gap * np.arange(len(positions))
    packed = isotonic_regression(positions[order] - steps).x
    packed = packed.clip(limits[0] + 0.7 * gap, limits[1] - 0.7 * gap - steps.max(initial=0))
    return (packed + steps)[np.argsort(order)]
