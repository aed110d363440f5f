"""How the selector and the search got to their answers."""

import re
from typing import Any

import numpy as np

from succpred.plotting._axes import DOWN, NEUTRAL, UP, axes, metric_in_words, plain


def plot_ifs_curve(model: Any, *, ax: Any = None) -> Any:
    """Plot the score by number of features, with its standard deviation over the folds.

    Parameters
    ----------
    model : IncrementalFeatureSelector or Pipeline
        A fitted selector, or a Pipeline that holds one.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    selector = _step_with(model, "importances_", "IncrementalFeatureSelector")
    curve, ax = selector.cv_results_, axes(ax)
    sizes, mean, spread = curve["n_features"], curve["mean_test_score"], curve["std_test_score"]
    ax.plot(sizes, mean, ".-", color=DOWN)
    ax.fill_between(sizes, mean - spread, mean + spread, color=DOWN, alpha=0.15, linewidth=0)
    ax.axvline(selector.n_features_, color=UP, linestyle="--", label=f"kept {selector.n_features_}")
    ax.set(xscale="log", xlabel="Top-ranked features", ylabel=_label(selector.scoring or "f1"))
    ax.legend(frameon=False)
    return ax


def plot_convergence(model: Any, *, ax: Any = None) -> Any:
    """Plot each candidate's score in a search, and the best so far.

    Parameters
    ----------
    model : search or Pipeline
        A fitted search, such as `BayesSearchCV`, or a Pipeline that holds one.
    ax : Axes, default=None
        Where to draw. By default a new figure.

    Returns
    -------
    Axes
    """
    search = _step_with(model, "best_params_", "search")
    # A search of several metrics follows the one that `refit` names.
    scoring = search.refit if search.multimetric_ else search.scoring or "accuracy"
    scores = search.cv_results_[f"mean_test_{scoring if search.multimetric_ else 'score'}"]
    tries, ax = np.arange(1, len(scores) + 1), axes(ax)
    ax.plot(tries, scores, "o", color=NEUTRAL, label="candidate")
    ax.step(tries, np.fmax.accumulate(scores), where="post", color=UP, label="best so far")
    ax.set(xlabel="Candidate", ylabel=_label(scoring))
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False)
    return ax


def _step_with(model: Any, attribute: str, wanted: str) -> Any:
    """Return the model, or the step of a Pipeline, that has a fitted attribute."""
    for step in [*getattr(model, "named_steps", {}).values(), model]:
        if hasattr(step, attribute):
            return step
    raise ValueError(f"This plot needs a fitted {wanted}, or a Pipeline that holds one.")


def _label(scoring: Any) -> str:
    if made := re.match(r"make_scorer\((\w+)", repr(scoring)):
        scoring = made[1]
    elif not isinstance(scoring, str):
        scoring = getattr(scoring, "__name__", type(scoring).__name__)
    return f"Cross-validated {plain(metric_in_words(scoring))}"
