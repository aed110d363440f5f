"""Scores, reports and regions along one protein."""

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
    """Plot the scores along one protein, above a row for each modification and region.

    Parameters
    ----------
    sites : DataFrame
        The result of `predict_sites`. If that was given `known=`, the reported sites and each
        other modification get a row.
    protein : str, default=None
        The protein's name, accession or entry name. Needed if the table has several.
    top : int, default=3
        Name this many of the best lysines.
    label : list of int, default=()
        Also name the lysines at these positions.
    regions : mapping, default=None
        For each name, such as a domain's, its first and last position, or a list of such pairs.
    marks : mapping, default=None
        For each name, such as "This study", the positions to mark in a further row.
    threshold : float, default=None
        The drawn score from which to colour a lysine. By default those that the table calls
        `predicted`, or where it has no such column, `predicted_if_modified`.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    protein, column = _named(sites, protein), next(name for name in _SCORES if name in sites)
    sites = sites[sites["protein"] == protein]
    if len(modifications := modifications_in(sites)) > 1:
        raise ValueError(f"The table has scores of {' and '.join(modifications)}. Select one.")
    if threshold is None:
        called = sites["predicted" if "predicted" in sites else "predicted_if_modified"]
        thresholds = _thresholds(sites, column)
    else:
        called, thresholds = sites[column] >= threshold, {"Threshold": threshold}
    scores = sites.set_index("position")[column]
    named = list(dict.fromkeys([*scores.nlargest(top).index, *label]))
    if unknown := [position for position in named if position not in scores.index]:
        raise ValueError(f"The table has no lysine of {protein} at {unknown}.")
    marks = _reports(sites) | {name: list(places) for name, places in (marks or {}).items()}
    spans = {name: _spans(name, given) for name, given in (regions or {}).items()}

    n_rows = len(marks) + len(spans)
    ax = axes(ax, (8, 3.4 + n_rows * _ROW_POINTS / 72))
    _draw_scores(ax, sites, column, called, thresholds)
    ends: list[Any] = [scores.index, *marks.values(), *(pairs[:, 1] for pairs in spans.values())]
    last = np.concatenate([*ends, sites.get("protein_length", [])]).max()
    ax.hlines(0, 1, last, color="black", linewidth=1.2, zorder=1)  # the protein, from end to end
    ax.set(xlabel="Position", ylabel=_SCORES[column], xlim=(-0.015 * last, 1.025 * last))
    ax.set_title(plain(": ".join([str(protein), *modifications])), loc="left", pad=24)

    # Text has its size in points, so room for it is measured once the rest has its place.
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
    if n_rows:  # beside the scores, not beyond the rows' names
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


def _named(sites: pd.DataFrame, protein: str | None) -> Any:
    names = {str(name): name for name in sites["protein"].unique()}
    if protein is None and len(names) == 1:
        return sites["protein"].iloc[0]
    if protein is None or (found := NameIndex(list(names)).find(str(protein))) is None:
        raise ValueError(f"Name one of the table's {len(names)} proteins, such as {[*names][:3]}.")
    return names[found]


def _thresholds(sites: pd.DataFrame, column: str) -> dict[str, float]:
    """Return the drawn scores from which this protein's lysines get each call, if any can."""
    whole, conditional = (sites.attrs.get(name) for name in ("threshold", "threshold_if_modified"))
    if "predicted" not in sites:
        lines = {"Threshold": conditional}
    elif whole is None or column != "probability_if_modified":
        lines = {"Threshold": whole}
    else:
        of_protein = sites["probability"].max() / sites[column].max()
        reachable = whole / of_protein if of_protein >= whole else None
        lines = {"Threshold": reachable, "Threshold if modified": conditional}
    return {name: score for name, score in lines.items() if score is not None}


def _reports(sites: pd.DataFrame) -> dict[str, list[int]]:
    rows = {}
    # An empty row would say that nothing is published, where nothing could have been found.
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
    """`height` is that of a row in scores, and `point` the residues in a point."""
    for row in rows:
        ax.axhline(row, color="#e4e6ea", linewidth=0.8, zorder=0)
    for row, positions in zip(rows, map(sorted, marks.values()), strict=False):
        places = row + 0.26 * height * _lanes(positions, 1.4 * _MARK_POINTS * point)
        ax.plot(positions, places, "D", color="#222222", ms=_MARK_POINTS, mec="white", mew=0.5)
    for row, pairs in zip(rows[len(marks) :], spans.values(), strict=True):
        bars = [(first - 0.5, last - first + 1) for first, last in pairs]
        ax.broken_barh(bars, (row - height / 4, height / 2), color="#7fa6d1", linewidth=0)


def _lanes(positions: list[int], gap: float) -> np.ndarray:
    """Put a mark above (1) or below (-1) its row where it would touch the one before."""
    free_from, lanes = dict.fromkeys([0, 1, -1], -np.inf), []
    for position in positions:
        lanes.append(min(free_from, key=lambda lane: max(free_from[lane], position)))
        free_from[lanes[-1]] = position + gap
    return np.array(lanes)


def _fit_labels(texts: list[Any], width: float) -> tuple[float, float]:
    """Turn, then shrink, the labels until they fit side by side. Return the points of one."""
    letters = max((len(text.get_text()) for text in texts), default=0)
    long, short = 0.75 * letters + 0.6, 1.35  # in units of the font's size, with a margin
    is_upright = (len(texts) + 1) * long * _LABEL_SIZE <= width
    size = _LABEL_SIZE if is_upright else min(_LABEL_SIZE, width / (len(texts) + 1) / short)
    for text in texts:
        text.set(fontsize=size, rotation=0 if is_upright else 90)
    return (long * size, short * size) if is_upright else (short * size, long * size)


def _spread(positions: np.ndarray, share: float, limits: tuple[float, float]) -> np.ndarray:
    """Move positions as little as keeps them this share of the axis apart, and inside it."""
    gap, order = share * (limits[1] - limits[0]), np.argsort(positions)
    steps = gap * np.arange(len(positions))
    packed = isotonic_regression(positions[order] - steps).x
    packed = packed.clip(limits[0] + 0.7 * gap, limits[1] - 0.7 * gap - steps.max(initial=0))
    return (packed + steps)[np.argsort(order)]
