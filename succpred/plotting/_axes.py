"""Colours and helper functions that all the plots share."""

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
    """Return the Figure subclass that the plots use, so that your own figures can use it too.

    Returns
    -------
    type
        A subclass of matplotlib's Figure whose `savefig` embeds TrueType fonts in PDF and
        PostScript files. matplotlib's default is Type 3 fonts, which many journals reject.
    """
    import_extra("matplotlib", "plot")
    from succpred.plotting._figure import TrueTypeFigure

    return TrueTypeFigure


def plain(text: object) -> str:
    """Escape `$` in a user's text, so that matplotlib does not read it as a formula."""
    return str(text).replace("$", r"\$")


def metric_in_words(name: str) -> str:
    """Turn a succpred or scikit-learn metric name into an axis label, such as AUROC."""
    name = name.removesuffix("_scorer").removesuffix("_score")
    return _METRICS.get(name, name.replace("_", " "))


def name_modification(ax: Any, modification: str | None, **style: Any) -> Any:
    """Show the modification, if it is known, as the right-hand title. Return the Axes."""
    if modification:
        title = plain(modification[0].upper() + modification[1:])
        ax.set_title(title, loc="right", fontsize="medium", **style)
    return ax
