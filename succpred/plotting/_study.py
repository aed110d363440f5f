"""The plot that compares one study's missed-cleavage pattern with published studies."""

from typing import Any

from succpred.plotting._axes import DOWN, NEUTRAL, UP, axes, name_modification


def plot_study_check(check: Any, *, ax: Any = None) -> Any:
    """Plot the fraction of sites in missed-cleavage contexts, with 95% confidence intervals.

    The first row is the study. Below it, for comparison, are the observable lysines of its proteins
    and, for trypsin, published succinylomes. The dotted line is the chance level.

    Read more in the [user guide](../study.md#can-the-sites-be-trusted).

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
    this_study, published = contexts.iloc[-1], check.published
    rows = [("This study", *this_study[["share", "low", "high"]], UP if check.suspect else DOWN)]
    if this_study.notna()["lysines"]:
        rows.append(("Its observable lysines", *this_study.filter(like="lysines"), "black"))
    published = published[published["context"] == this_study.name].sort_values(
        "share", ascending=False
    )
    for study in published.itertuples():
        name, is_suspect = f"{study.species}, PubMed {study.pubmed}", study.verdict == "suspect"
        rows.append((name, study.share, study.low, study.high, UP if is_suspect else NEUTRAL))
    names, fractions, lows, highs, colours = zip(*rows, strict=True)
    ax, heights = axes(ax, (7.5, 1.5 + 0.2 * len(rows))), range(len(rows))
    ax.hlines(heights, lows, highs, colours)
    ax.scatter(fractions, heights, c=colours, s=20)
    ax.axvline(
        this_study["expected"], color="black", linestyle=":", linewidth=0.8, label="Chance level"
    )
    for colour, verdict in {UP: "Suspect", NEUTRAL: "Ordinary"}.items():
        if colour in colours:
            ax.plot([], [], "o-", color=colour, markersize=4, label=verdict)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, fontsize="small")
    ax.xaxis.set_major_formatter(lambda fraction, _: f"{100 * fraction:g}%")
    ax.set_yticks(heights, names, fontsize="small")
    ax.get_yticklabels()[0].set_fontweight("bold")
    where = ", or ".join(contexts.index.drop("either", errors="ignore"))
    ax.set(xlabel=f"Fraction {where}", xlim=(0, None), ylim=(len(rows) - 0.3, -0.7))
    return name_modification(ax, check.modification, pad=24)  # above the legend
