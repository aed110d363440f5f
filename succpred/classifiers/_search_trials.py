"""The record of a search: each candidate's scores, which ones to prune, and `cv_results_`."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata

_FEWEST_TO_COMPARE = 5
_PRUNED_FRACTION = 2 / 3


class FoldResult(NamedTuple):
    """One candidate on one fold. The scores are by the name of the metric."""

    test: dict[str, float]
    train: dict[str, float]
    fit_time: float
    score_time: float
    n_trees: int | None  # from early stopping, converted to the candidate's own learning rate


@dataclass
class Trial:
    """A candidate, and its results on the first fold or on all of them."""

    hyperparameters: dict[str, Any]
    folds: list[FoldResult] = field(default_factory=list)


def worth_finishing(new: list[Trial], earlier: list[Trial], metric: str) -> list[Trial]:
    """Return the new trials whose first fold is in the best third of all trials so far."""
    firsts = np.array([trial.folds[0].test.get(metric, np.nan) for trial in earlier + new])
    if np.isfinite(firsts).sum() < _FEWEST_TO_COMPARE:
        return new
    is_below = firsts[len(earlier) :] < np.nanquantile(firsts, _PRUNED_FRACTION, method="nearest")
    return [trial for trial, below in zip(new, is_below, strict=True) if not below]


def results_table(trials: list[Trial], n_splits: int) -> dict[str, Any]:
    """Lay out the trials as scikit-learn's `cv_results_`, with a further column `pruned`."""
    pruned = np.array([len(trial.folds) < n_splits for trial in trials])
    table: dict[str, Any] = {}
    for name in ("fit_time", "score_time"):
        times = [[getattr(fold, name) for fold in trial.folds] for trial in trials]
        table[f"mean_{name}"] = np.array([np.mean(row) for row in times])
        table[f"std_{name}"] = np.array([np.std(row) for row in times])
    table["params"] = [trial.hyperparameters for trial in trials]
    for name in sorted({name for params in table["params"] for name in params}):
        table[f"param_{name}"] = column = np.ma.masked_all(len(trials), dtype=object)
        for row, params in enumerate(table["params"]):
            if name in params:
                column.mask[row], column.data[row] = False, params[name]
    for part in ("test", "train"):
        results = [[getattr(fold, part) for fold in trial.folds] for trial in trials]
        for metric in dict.fromkeys(name for folds in results for name in folds[0]):
            scores = np.full((len(trials), n_splits), np.nan)
            for row, folds in enumerate(results):
                scores[row, : len(folds)] = [fold.get(metric, np.nan) for fold in folds]
            means = _means(scores, pruned)
            table |= {f"split{k}_{part}_{metric}": scores[:, k] for k in range(n_splits)}
            table[f"mean_{part}_{metric}"] = means
            table[f"std_{part}_{metric}"] = scores.std(axis=1)
            ranks = rankdata(-np.nan_to_num(means, nan=-np.inf), method="min")
            table[f"rank_{part}_{metric}"] = ranks.astype(np.int32)
    return table | {"pruned": pruned}


def _means(scores: np.ndarray, pruned: np.ndarray) -> np.ndarray:
    """Average each trial's folds, and estimate that mean for the pruned ones.

    One fold can be much harder than another. So the estimate is the first fold's score, plus the
    average amount by which the finished trials' means exceed theirs. It is kept below the best
    finished trial, so that only a candidate that ran on every fold can win.
    """
    is_scored = ~np.isnan(scores[~pruned]).all(axis=0)  # AUROC is NaN on a fold of one class
    means = scores[:, is_scored if is_scored.any() else slice(None)].mean(axis=1)
    finished = ~pruned & np.isfinite(means)
    if pruned.any() and finished.any():
        estimates = scores[pruned, 0] + np.mean(means[finished] - scores[finished, 0])
        means[pruned] = np.minimum(estimates, np.nextafter(means[finished].max(), -np.inf))
    return means
