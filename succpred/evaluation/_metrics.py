"""The metrics, with a weight for each protein so that a bootstrap need not sort again."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.utils import check_random_state

_RESAMPLES_AT_ONCE = 16

METRICS = [
    "sensitivity",
    "specificity",
    "precision",
    "accuracy",
    "f_measure",
    "mcc",
    "auroc",
    "auprc",
    "within_protein_auroc",
]


def protein_aurocs(positive: np.ndarray, scores: np.ndarray, proteins: Any) -> pd.DataFrame:
    """Return `auroc` and a `row` of each protein that has both classes."""
    table = pd.DataFrame({"positive": positive, "score": scores, "protein": np.asarray(proteins)})
    table["rank"] = table.groupby("protein")["score"].rank() * positive
    table["row"] = np.arange(len(table))
    each = table.groupby("protein").agg(
        ones=("positive", "sum"), size=("row", "size"), ranks=("rank", "sum"), row=("row", "first")
    )
    each = each[(each["ones"] > 0) & (each["ones"] < each["size"])]
    wins = each["ranks"] - each["ones"] * (each["ones"] + 1) / 2
    return each[["row"]].assign(auroc=wins / (each["ones"] * (each["size"] - each["ones"])))


class WeightedMetrics:
    """One model's metrics. Without calls or proteins, those that need them are NaN.

    Every count is a sum over groups, so a sparse product gives them all for any weights. Only the
    positives' scores are steps of the curves; negatives are counted at or between those steps.
    """

    def __init__(
        self,
        positive: np.ndarray,
        scores: np.ndarray,
        calls: np.ndarray | None,
        proteins: Any,
        groups: np.ndarray,
    ) -> None:
        def tally(cell: np.ndarray, n_cells: int, rows: Any = ..., value: Any = 1.0) -> csr_array:
            values = np.broadcast_to(value, cell.shape)
            return csr_array((values, (cell, groups[rows])), shape=(n_cells, groups.max() + 1))

        steps = np.append(np.unique(-scores[positive]), [np.inf])
        step = np.searchsorted(steps, -scores)
        kind = np.where(positive, 2, steps[step] == -scores)
        self._curve = tally(3 * step + kind, 3 * len(steps))
        self._outcomes = None if calls is None else tally(2 * positive + calls, 4)
        names = np.arange(len(scores)) if proteins is None else proteins
        each = protein_aurocs(positive, scores, names)
        rows, first = each["row"].to_numpy(), np.zeros(len(each), dtype=int)
        self._within = tally(first, 2, rows, each["auroc"].to_numpy()) + tally(first + 1, 2, rows)

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        """Return a row of `METRICS` for each column of weights, which has one for each group."""
        counts = (self._curve @ weights).reshape(-1, 3, weights.shape[1])
        above, tied, ones = counts.transpose(1, 0, 2)
        hits, alarms = ones.cumsum(axis=0), (above + tied).cumsum(axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            auroc = 1 - (ones * (alarms - tied / 2)).sum(axis=0) / (hits[-1] * alarms[-1])
            auprc = (ones * hits / np.maximum(hits + alarms, 1)).sum(axis=0) / hits[-1]
            within = np.divide(*(self._within @ weights))
            return np.column_stack([*self._of_calls(weights), auroc, auprc, within])

    def _of_calls(self, weights: np.ndarray) -> list[np.ndarray]:
        if self._outcomes is None:
            return [np.full(weights.shape[1], np.nan)] * 6
        tn, fp, fn, tp = self._outcomes @ weights
        spread = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        return [
            tp / (tp + fn),
            tn / (tn + fp),
            tp / np.maximum(tp + fp, 1),
            (tp + tn) / (tp + tn + fp + fn),
            2 * tp / (2 * tp + fp + fn),
            (tp * tn - fp * fn) / np.maximum(spread, 1),
        ]


def bootstrap(
    metrics: dict[str, list[WeightedMetrics]], n_groups: int, rounds: int, random_state: Any
) -> dict[str, pd.DataFrame]:
    """Resample whole groups, and score every model, averaged over its repeats, on each resample."""
    rng = check_random_state(random_state)
    found = {name: np.empty((rounds, len(METRICS))) for name in metrics}
    for start in range(0, rounds, _RESAMPLES_AT_ONCE):
        draws = rng.randint(n_groups, size=(min(_RESAMPLES_AT_ONCE, rounds - start), n_groups))
        weights = np.column_stack([np.bincount(draw, minlength=n_groups) for draw in draws]) * 1.0
        for name, repeats in metrics.items():
            found[name][start : start + len(draws)] = np.mean([m(weights) for m in repeats], axis=0)
    return {name: pd.DataFrame(rows, columns=METRICS) for name, rows in found.items()}
