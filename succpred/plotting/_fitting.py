"""How the selector and the search got to their answers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from succpred.classifiers import metric_name
from succpred.plotting._axes import axes, metric_in_words, plain


def plot_ifs_curve(
    model: Any,
    *,
    metric: str | None = None,
    label: str | None = None,
    color: Any = None,
    ax: Any = None,
) -> Any:
    """Plot the score by number of features, with its standard deviation over the folds.

    A ring marks the number that was kept. Each curve on an Axes gets a colour of its own.

    Parameters
    ----------
    model : IncrementalFeatureSelector, Pipeline or dict
        A fitted selector, a Pipeline that holds one, or several of those by their labels.
    metric : str, default=None
        One of the selector's metrics, as named in its `scoring`. By default the deciding one.
    label : str, default=None
        The name of a single curve in the legend.
    color : color, default=None
        The colour of a single curve. By default the next of the Axes' colours.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    curves = []
    for name, each in _labelled(model, label, color):
        selector = _step_with(each, "importances_", "IncrementalFeatureSelector")
        curves.append((name, selector, *_metric(selector.cv_results_, selector.metric_, metric)))
    ax = _axes_for(ax, [shown for *_, shown in curves])
    for name, selector, column, _ in curves:
        table, kept = selector.cv_results_, selector.n_features_
        sizes, mean = table["n_features"], table[f"mean_test_{column}"]
        spread = table[f"std_test_{column}"]
        text = f"kept {kept}" if name is None else f"{plain(name)} (kept {kept})"
        own = ax.plot(sizes, mean, ".-", color=color, label=text)[0].get_color()
        ax.fill_between(sizes, mean - spread, mean + spread, color=own, alpha=0.12, linewidth=0)
        ax.scatter(kept, mean[sizes == kept], s=110, facecolors="none", edgecolors=[own], zorder=3)
    ax.set(xscale="log", xlabel="Top-ranked features")
    ax.legend(frameon=False)
    return ax


def plot_convergence(
    model: Any,
    *,
    metric: str | None = None,
    label: str | None = None,
    color: Any = None,
    ax: Any = None,
) -> Any:
    """Plot each candidate's score in a search as a dot, and the best so far as a line.

    A pruned candidate, whose score is an estimate from one fold, is hollow and does not raise the
    line. Each search on an Axes gets a colour of its own.

    Parameters
    ----------
    model : search, Pipeline or dict
        A fitted search such as `ProgressBayesSearchCV` or `GridSearchCV`, a Pipeline that holds
        one, or several of those by their labels.
    metric : str, default=None
        One of the search's metrics, as named in its `scoring`. By default the deciding one.
    label : str, default=None
        The name of a single search in the legend.
    color : color, default=None
        The colour of a single search. By default the next of the Axes' colours.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    curves = []
    for name, each in _labelled(model, label, color):
        search = _step_with(each, "best_params_", "search")
        table = search.cv_results_
        deciding = (
            search.refit if search.multimetric_ else metric_name(search.scoring or "accuracy")
        )
        curves.append((name, table, *_metric(table, deciding, metric)))
    ax = _axes_for(ax, [shown for *_, shown in curves])
    for name, table, column, _ in curves:
        scores = table[f"mean_test_{column}"]
        pruned = table.get("pruned", np.zeros(len(scores), dtype=bool))
        numbers, finished = np.arange(1, len(scores) + 1), np.where(pruned, np.nan, scores)
        own = ax.plot(numbers, finished, "o", color=color, alpha=0.6)[0].get_color()
        text = "best so far" if name is None else plain(name)
        ax.step(numbers, np.fmax.accumulate(finished), where="post", color=own, label=text)
        ax.scatter(numbers[pruned], scores[pruned], facecolors="none", edgecolors=[own], alpha=0.6)
    ax.set(xlabel="Candidate")
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False)
    return ax


def _labelled(model: Any, label: str | None, color: Any) -> list[tuple[str | None, Any]]:
    if not isinstance(model, Mapping):
        return [(label, model)]
    if not model or label is not None or color is not None:
        raise ValueError("A dict must hold at least one model, and takes no label= or color=.")
    return list(model.items())


def _step_with(model: Any, attribute: str, wanted: str) -> Any:
    """Return the model, or the step of a Pipeline, that has a fitted attribute."""
    for step in [*getattr(model, "named_steps", {}).values(), model]:
        if hasattr(step, attribute):
            return step
    raise ValueError(f"This plot needs a fitted {wanted}, or a Pipeline that holds one.")


def _metric(table: Mapping[str, Any], deciding: str, wanted: str | None) -> tuple[str, str]:
    """Return how a metric's columns in `cv_results_` end, and its name."""
    columns = [name.removeprefix("mean_test_") for name in table if name.startswith("mean_test_")]
    by_name = {deciding if column == "score" else column: column for column in columns}
    name = deciding if wanted is None else wanted
    if name not in by_name:
        raise ValueError(
            f"The model was scored by {list(by_name)}, and not by {name!r}. Add that to its "
            "scoring and fit it again."
        )
    return by_name[name], name


def _axes_for(ax: Any, metrics: list[str]) -> Any:
    """Return the Axes, with a label that names each metric that is drawn on it."""
    ax, prefix = axes(ax), "Cross-validated "
    earlier = ax.get_ylabel().removeprefix(prefix).split(", ") if prefix in ax.get_ylabel() else []
    names = dict.fromkeys([*earlier, *(plain(metric_in_words(name)) for name in metrics)])
    ax.set_ylabel(prefix + ", ".join(names))
    return ax
