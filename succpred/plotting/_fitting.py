"""How the selector and the search got to their answers."""

from typing import Any

import numpy as np

from succpred.plotting._axes import DOWN, NEUTRAL, UP, axes, step_with


def plot_ifs_curve(model: Any, *, ax: Any = None) -> Any:
    """Plot the score of each prefix, ± its SD over folds, for a fitted selector or its Pipeline."""
    selector = step_with(model, "importances_", "IncrementalFeatureSelector")
    curve, ax = selector.cv_results_, axes(ax)
    sizes, mean, spread = curve["n_features"], curve["mean_test_score"], curve["std_test_score"]
    ax.plot(sizes, mean, ".-", color=DOWN)
    ax.fill_between(sizes, mean - spread, mean + spread, color=DOWN, alpha=0.15, linewidth=0)
    ax.axvline(selector.n_features_, color=UP, linestyle="--", label=f"kept {selector.n_features_}")
    ax.set(xscale="log", xlabel="Top-ranked features", ylabel="Cross-validated score")
    ax.legend(frameon=False)
    return ax


def plot_convergence(model: Any, *, ax: Any = None) -> Any:
    """Plot each candidate's score and the best so far, for a fitted search or its Pipeline."""
    scores = step_with(model, "best_params_", "search").cv_results_["mean_test_score"]
    tries, ax = np.arange(1, len(scores) + 1), axes(ax)
    ax.plot(tries, scores, "o", color=NEUTRAL, label="candidate")
    ax.step(tries, np.fmax.accumulate(scores), where="post", color=UP, label="best so far")
    ax.set(xlabel="Candidate", ylabel="Cross-validated score")
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False)
    return ax
