"""Plots of the progress of feature selection and of a hyperparameter search."""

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
    """Plot the cross-validated score against the number of top-ranked features.

    The band is one standard deviation over the folds, and a ring marks the number of features that
    was selected. Each curve drawn on the same Axes gets its curve_colour colour.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    model : IncrementalFeatureSelector, Pipeline or dict
        A fitted selector, or a Pipeline that contains one. To compare several, pass a dict that
        maps legend labels to them.
    metric : str, default=None
        The metric to plot, as named in the model's `scoring`. By default the metric that was
        optimised.
    label : str, default=None
        The legend label, for a single model.
    color : color, default=None
        The colour, for a single model. By default the next colour of the Axes' cycle.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    curves = []
    for name, each in _labelled_models(model, label, color):
        selector = _step_with(each, "importances_", "IncrementalFeatureSelector")
        curves.append((name, selector, *_metric(selector.cv_results_, selector.metric_, metric)))
    ax = _axes_for(ax, [shown for *_, shown in curves])
    for name, selector, column, _ in curves:
        table, kept = selector.cv_results_, selector.n_features_
        sizes, mean = table["n_features"], table[f"mean_test_{column}"]
        spread = table[f"std_test_{column}"]
        text = f"kept {kept}" if name is None else f"{plain(name)} (kept {kept})"
        curve_colour = ax.plot(sizes, mean, ".-", color=color, label=text)[0].get_color()
        ax.fill_between(
            sizes, mean - spread, mean + spread, color=curve_colour, alpha=0.12, linewidth=0
        )
        ax.scatter(
            kept, mean[sizes == kept], s=110, facecolors="none", edgecolors=[curve_colour], zorder=3
        )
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
    """Plot the score of each candidate in a hyperparameter search, and the best score so far.

    Candidates are dots, and the best score so far is a line. A pruned candidate was scored on only
    one fold, so its dot is hollow and it does not raise the line. Each search drawn on the same
    Axes gets its curve_colour colour.

    Read more in the [user guide](../plots.md).

    Parameters
    ----------
    model : search, Pipeline or dict
        A fitted search such as `ProgressBayesSearchCV` or `GridSearchCV`, or a Pipeline that
        contains one. To compare several, pass a dict that maps legend labels to them.
    metric : str, default=None
        The metric to plot, as named in the model's `scoring`. By default the metric that was
        optimised.
    label : str, default=None
        The legend label, for a single model.
    color : color, default=None
        The colour, for a single model. By default the next colour of the Axes' cycle.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    curves = []
    for name, each in _labelled_models(model, label, color):
        search = _step_with(each, "best_params_", "search")
        table = search.cv_results_
        optimised = (
            search.refit if search.multimetric_ else metric_name(search.scoring or "accuracy")
        )
        curves.append((name, table, *_metric(table, optimised, metric)))
    ax = _axes_for(ax, [shown for *_, shown in curves])
    for name, table, column, _ in curves:
        scores = table[f"mean_test_{column}"]
        pruned = table.get("pruned", np.zeros(len(scores), dtype=bool))
        numbers, finished = np.arange(1, len(scores) + 1), np.where(pruned, np.nan, scores)
        curve_colour = ax.plot(numbers, finished, "o", color=color, alpha=0.6)[0].get_color()
        text = "best so far" if name is None else plain(name)
        ax.step(numbers, np.fmax.accumulate(finished), where="post", color=curve_colour, label=text)
        ax.scatter(
            numbers[pruned], scores[pruned], facecolors="none", edgecolors=[curve_colour], alpha=0.6
        )
    ax.set(xlabel="Candidate")
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False)
    return ax


def _labelled_models(model: Any, label: str | None, color: Any) -> list[tuple[str | None, Any]]:
    if not isinstance(model, Mapping):
        return [(label, model)]
    if not model or label is not None or color is not None:
        raise ValueError(
            "A dict must contain at least one model. Its keys are the labels and the colours are "
            "automatic, so it takes no label= or color=."
        )
    return list(model.items())


def _step_with(model: Any, attribute: str, wanted: str) -> Any:
    """Return the model, or the step of a Pipeline, that has the given fitted attribute."""
    for step in [*getattr(model, "named_steps", {}).values(), model]:
        if hasattr(step, attribute):
            return step
    raise ValueError(f"This plot needs a fitted {wanted}, or a Pipeline that contains one.")


def _metric(table: Mapping[str, Any], optimised: str, wanted: str | None) -> tuple[str, str]:
    """Return the suffix of a metric's columns in `cv_results_`, and the metric's name."""
    columns = [name.removeprefix("mean_test_") for name in table if name.startswith("mean_test_")]
    by_name = {optimised if column == "score" else column: column for column in columns}
    name = optimised if wanted is None else wanted
    if name not in by_name:
        raise ValueError(
            f"The model was scored by {list(by_name)}, and not by {name!r}. Add that metric to "
            "its scoring and fit it again."
        )
    return by_name[name], name


def _axes_for(ax: Any, metrics: list[str]) -> Any:
    """Return the Axes, with a y label that lists every metric drawn on it so far."""
    ax, prefix = axes(ax), "Cross-validated "
    earlier = ax.get_ylabel().removeprefix(prefix).split(", ") if prefix in ax.get_ylabel() else []
    names = dict.fromkeys([*earlier, *(plain(metric_in_words(name)) for name in metrics)])
    ax.set_ylabel(prefix + ", ".join(names))
    return ax
