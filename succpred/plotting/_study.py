"""One study beside published ones."""

from typing import Any

from succpred.plotting._axes import DOWN, NEUTRAL, UP, axes, name_modification


def plot_study_check(check: Any, *, ax: Any = None) -> Any:
    """Plot the share of sites that lie where the protease skips lysines, with 95% intervals.

    The study stands above its own observable lysines and the published succinylomes.

    Parameters
    ----------
    check : StudyCheck
        The result of `check_study`.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    contexts = check.table.dropna(subset=["expected", "share"])
    if contexts.empty:
        raise ValueError(f"There is nothing to plot. {check.message}")
    own, published = contexts.iloc[-1], check.published
    rows = [("This study", *own[["share", "low", "high"]], UP if check.suspect else DOWN)]
    if own.notna()["lysines"]:
        rows.append(("Its observable lysines", *own.filter(like="lysines"), "black"))
    published = published[published["context"] == own.name].sort_values("share", ascending=False)
    for study in published.itertuples():
        name, is_suspect = f"{study.species}, PubMed {study.pubmed}", study.verdict == "suspect"
        rows.append((name, study.share, study.low, study.high, UP if is_suspect else NEUTRAL))
    names, shares, lows, highs, colours = zip(*rows, strict=True)
    ax, places = axes(ax, (7.5, 1.5 + 0.2 * len(rows))), range(len(rows))
    ax.hlines(places, lows, highs, colours)
    ax.scatter(shares, places, c=colours, s=20)
    ax.axvline(own["expected"], color="black", linestyle=":", linewidth=0.8, label="Chance")
    for colour, verdict in {UP: "Suspect", NEUTRAL: "Ordinary"}.items():
        if colour in colours:
            ax.plot([], [], "o-", color=colour, markersize=4, label=verdict)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, fontsize="small")
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    ax.set_yticks(places, names, fontsize="small")
    ax.get_yticklabels()[0].set_fontweight("bold")
    where = ", or ".join(contexts.index.drop("either", errors="ignore"))
    ax.set(xlabel=f"Share {where}", xlim=(0, None), ylim=(len(rows) - 0.3, -0.7))
    return name_modification(ax, check.modification, pad=24)  # above the legend
