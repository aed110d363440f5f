"""ROC and precision-recall curves of the held-out scores from `evaluate`."""

from typing import Any

from sklearn.metrics import precision_recall_curve, roc_curve

from succpred.evaluation import Evaluation
from succpred.plotting._axes import NEUTRAL, axes, name_modification, plain


def plot_roc(evaluation: Evaluation, *, ax: Any = None) -> Any:
    """Plot the ROC curve of each model, with its AUROC in the legend.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    evaluation : Evaluation
        The result of `evaluate`.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    ax = axes(ax, (5, 5))
    for name, scores in evaluation.scores.items():
        label = f"{plain(name)} ({evaluation.table['auroc'][name]:.3f})"
        ax.plot(*roc_curve(evaluation.y, scores)[:2], label=label)
    ax.plot([0, 1], [0, 1], ":", color=NEUTRAL)
    ax.set(xlabel="False positive rate", ylabel="Sensitivity")
    ax.legend(title="AUROC", loc="lower right", frameon=False)
    return name_modification(ax, evaluation.modification)


def plot_precision_recall(evaluation: Evaluation, *, ax: Any = None) -> Any:
    """Plot the precision-recall curve of each model, with its AUPRC in the legend.

    The dotted line is the chance level, which equals the prevalence of modified lysines.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    evaluation : Evaluation
        The result of `evaluate`.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    ax = axes(ax, (5, 5))
    for name, scores in evaluation.scores.items():
        precision, recall, _ = precision_recall_curve(evaluation.y, scores, drop_intermediate=True)
        label = f"{plain(name)} ({evaluation.table['auprc'][name]:.3f})"
        ax.step(recall, precision, where="post", label=label)
    ax.axhline(evaluation.y.mean(), linestyle=":", color=NEUTRAL)
    ax.set(xlabel="Sensitivity", ylabel="Precision", ylim=(0, 1.02))
    ax.legend(title="AUPRC", loc="upper right", frameon=False)
    return name_modification(ax, evaluation.modification)
