"""What the plots share."""

from typing import Any

from succpred.runtime import import_extra

UP, DOWN, NEUTRAL = "#c0392b", "#2b6cb0", "#8a8f98"
_METRICS = {
    **dict.fromkeys(["auroc", "roc_auc"], "AUROC"),
    **dict.fromkeys(["auprc", "average_precision"], "AUPRC"),
    **dict.fromkeys(["f1", "FMeasure"], "F-measure"),
    "matthews_corrcoef": "MCC",
    "within_protein_auroc": "AUROC within a protein",
}


def axes(ax: Any, size: tuple[float, float] = (6, 4)) -> Any:
    """Return `ax`, or the Axes of a new figure."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot")
        ax = pyplot.subplots(figsize=size, layout="constrained", FigureClass=figure_class())[1]
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def figure_class() -> Any:
    """Return the class of the figures that the plots make, for figures of your own.

    Returns
    -------
    type
        A subclass of matplotlib's Figure whose `savefig` embeds TrueType fonts in PDF and
        PostScript files. matplotlib's default is Type 3 fonts, which journals refuse.
    """
    import_extra("matplotlib", "plot")
    from succpred.plotting._figure import TrueTypeFigure

    return TrueTypeFigure


def plain(text: object) -> str:
    """Keep matplotlib from reading a user's `$` as the start of a formula."""
    return str(text).replace("$", r"\$")


def metric_in_words(name: str) -> str:
    """Write a metric's name, ours or scikit-learn's, as a paper would."""
    name = name.removesuffix("_scorer").removesuffix("_score")
    return _METRICS.get(name, name.replace("_", " "))


def name_modification(ax: Any, modification: str | None, **style: Any) -> Any:
    """Put the modification, if it is known, in the title of the Axes, and return them."""
    if modification:
        title = plain(modification[0].upper() + modification[1:])
        ax.set_title(title, loc="right", fontsize="medium", **style)
    return ax
