"""The metrics, with a weight for each site so that a bootstrap need not sort again."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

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
    """One model's metrics. Without calls or proteins, those that need them are NaN."""

    def __init__(
        self, positive: np.ndarray, scores: np.ndarray, calls: np.ndarray | None, proteins: Any
    ) -> None:
        distinct, level = np.unique(-scores, return_inverse=True)
        self._cell, self._n_cells = 2 * level + positive, 2 * len(distinct)
        self._outcome = None if calls is None else 2 * positive + calls
        each = protein_aurocs(
            positive, scores, np.arange(len(scores)) if proteins is None else proteins
        )
        self._protein_row, self._protein_auroc = each["row"].to_numpy(), each["auroc"].to_numpy()

    def __call__(self, weights: np.ndarray) -> list[float]:
        """Return the metrics in the order of `METRICS`."""
        zeros, ones = np.bincount(self._cell, weights, self._n_cells).reshape(-1, 2).T
        hits, alarms = ones.cumsum(), zeros.cumsum()
        each = weights[self._protein_row]
        with np.errstate(invalid="ignore", divide="ignore"):
            auroc = (zeros * (hits - ones / 2)).sum() / (hits[-1] * alarms[-1])
            auprc = (ones * hits / np.maximum(hits + alarms, 1)).sum() / hits[-1]
            within = (each * self._protein_auroc).sum() / each.sum()
            return [*self._of_calls(weights), auroc, auprc, within]

    def _of_calls(self, weights: np.ndarray) -> list[float]:
        if self._outcome is None:
            return [np.nan] * 6
        tn, fp, fn, tp = np.bincount(self._outcome, weights, 4)
        spread = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        return [
            tp / (tp + fn),
            tn / (tn + fp),
            tp / max(tp + fp, 1),
            (tp + tn) / (tp + tn + fp + fn),
            2 * tp / (2 * tp + fp + fn),
            (tp * tn - fp * fn) / max(spread, 1),
        ]


def bootstrap(
    metrics: dict[str, WeightedMetrics], groups: np.ndarray, rounds: int, random_state: Any
) -> dict[str, pd.DataFrame]:
    """Resample whole groups, and score every model on the same resamples."""
    rng, count = check_random_state(random_state), groups.max() + 1
    rows: dict[str, list[list[float]]] = {name: [] for name in metrics}
    for _ in range(rounds):
        weights = np.bincount(rng.randint(count, size=count), minlength=count).astype(float)[groups]
        for name, measure in metrics.items():
            rows[name].append(measure(weights))
    return {name: pd.DataFrame(found, columns=METRICS, dtype=float) for name, found in rows.items()}
