"""The metrics, with a weight for each protein so that a bootstrap need not sort again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import rankdata
from sklearn.utils import check_random_state, gen_batches

from succpred.evaluation._further import Scorer, scorer_values
from succpred.evaluation._intervals import effective_count

_WEIGHTS_AT_ONCE = 16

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
_NEED_BOTH_CLASSES = ["precision", "f_measure", "mcc", "auprc"]  # which would be 0 or 1, not NaN


def metric_names(specificities: Sequence[float]) -> list[str]:
    """Name the built-in metrics."""
    return METRICS + [f"sensitivity_at_specificity_{level:g}" for level in specificities]


def protein_aurocs(
    positive: np.ndarray, scores: np.ndarray, proteins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the AUROC and the first row of each protein that has both classes."""
    _, first, protein, size = np.unique_all(proteins)
    ranks = rankdata(protein * len(scores) + rankdata(scores, "dense"))
    ranks -= (size.cumsum() - size)[protein]
    ones = np.bincount(protein, positive)
    wins = np.bincount(protein, ranks * positive) - ones * (ones + 1) / 2
    pairs = ones * (size - ones)
    return wins[pairs > 0] / pairs[pairs > 0], first[pairs > 0]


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
        specificities: Sequence[float] = (),
    ) -> None:
        def tally(cell: np.ndarray, n_cells: int, rows: Any = ..., value: Any = 1.0) -> csr_array:
            values = np.broadcast_to(value, cell.shape)
            return csr_array((values, (cell, groups[rows])), shape=(n_cells, groups.max() + 1))

        steps = np.append(np.unique(-scores[positive]), [np.inf])
        step = np.searchsorted(steps, -scores)
        kind = np.where(positive, 2, steps[step] == -scores)
        self._curve = tally(3 * step + kind, 3 * len(steps))
        self._outcomes = None if calls is None else tally(2 * positive + calls, 4)
        self._specificities = specificities
        names = np.arange(len(scores)) if proteins is None else pd.factorize(proteins)[0]
        aurocs, rows = protein_aurocs(positive, scores, names * (groups.max() + 1) + groups)
        first = np.zeros(len(rows), dtype=int)
        self._within = tally(first, 2, rows, aurocs) + tally(first + 1, 2, rows)

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        """Return `METRICS`, then a sensitivity at each specificity, for each column of weights."""
        counts = (self._curve @ weights).reshape(-1, 3, weights.shape[1])
        above, tied, ones = counts.transpose(1, 0, 2)
        hits, alarms = ones.cumsum(axis=0), (above + tied).cumsum(axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            auroc = 1 - (ones * (alarms - tied / 2)).sum(axis=0) / (hits[-1] * alarms[-1])
            auprc = (ones * hits / np.maximum(hits + alarms, 1)).sum(axis=0) / hits[-1]
            within = np.divide(*(self._within @ weights))
            rejected = (alarms[-1] - alarms) / alarms[-1]
            reached = [(hits * (rejected >= level)).max(axis=0) for level in self._specificities]
            at_levels = [found / (hits[-1] * (alarms[-1] > 0)) for found in reached]
            return np.column_stack([*self._of_calls(weights), auroc, auprc, within, *at_levels])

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


@dataclass
class Scored:
    """Each model's scores and calls in each repeat, and the tables that follow from them."""

    positive: np.ndarray
    table: pd.DataFrame  # the rows, with their `protein` if that is known
    responses: Mapping[str, list[tuple[np.ndarray, np.ndarray | None]]]
    specificities: Sequence[float]
    scorers: Mapping[str, Scorer]

    @property
    def columns(self) -> list[str]:
        return [*metric_names(self.specificities), *self.scorers]

    def by_repeat(self) -> pd.DataFrame:
        """Measure each model on all the sites, in each of its repeats."""
        whole = np.zeros(len(self.positive), dtype=int)
        found = {
            (name, number): self._metrics(response, whole)(np.ones((1, 1)))[0]
            for name, repeats in self.responses.items()
            for number, response in enumerate(repeats)
        }
        return pd.DataFrame(found, self.columns).T.rename_axis(["model", "repeat"])

    def by(self, level: str, labels: list[np.ndarray]) -> pd.DataFrame:
        """Measure each model within each label, given for each repeat, and average the repeats."""
        tables = {}
        for name, repeats in self.responses.items():
            each = [self._within(repeats[n % len(repeats)], own) for n, own in enumerate(labels)]
            tables[name] = pd.concat(each).groupby(level=0).mean()
        return pd.concat(tables, names=["model", level]).astype({"lysines": int, "sites": int})

    def bootstrap(
        self, groups: np.ndarray, rounds: int, random_state: Any
    ) -> dict[str, pd.DataFrame]:
        """Resample whole groups, and measure each model on each, averaged over its repeats."""
        groups, rng = pd.factorize(groups, sort=True)[0], check_random_state(random_state)
        metrics = {n: [self._metrics(r, groups) for r in rs] for n, rs in self.responses.items()}
        found = {name: np.empty((rounds, len(self.columns))) for name in metrics}
        size = groups.max() + 1
        for part in gen_batches(rounds, _WEIGHTS_AT_ONCE) if rounds else []:
            draws = rng.randint(size, size=(part.stop - part.start, size))
            weights = np.column_stack([np.bincount(draw, minlength=size) for draw in draws]) * 1.0
            for name, repeats in metrics.items():
                found[name][part] = np.mean([measure(weights) for measure in repeats], axis=0)
        return {name: pd.DataFrame(rows, columns=self.columns) for name, rows in found.items()}

    def sample_sizes(self, groups: np.ndarray, values: pd.DataFrame) -> pd.DataFrame:
        """Count the effective `proteins` and the `rows` on which each model's `values` rest."""
        groups = pd.factorize(groups)[0]
        sites, others = np.bincount(groups, self.positive), np.bincount(groups, ~self.positive)
        proteins = min(effective_count(sites), effective_count(others))
        rarer = min(sites.sum(), others.sum())
        tables = {}
        for name, ((scores, calls), *_) in self.responses.items():
            sizes = dict.fromkeys(metric_names(self.specificities), (proteins, rarer))
            sizes |= dict.fromkeys(self.scorers, (proteins, np.nan))
            sizes["sensitivity"] = proteins, sites.sum()
            sizes["specificity"] = proteins, others.sum()
            sizes["accuracy"] = proteins, len(groups)
            if calls is not None:
                called = effective_count(np.bincount(groups, calls))
                sizes["precision"] = min(proteins, called), calls.sum()
            if "protein" in self.table:
                names = pd.factorize(self.table["protein"])[0] * (groups.max() + 1) + groups
                rows = protein_aurocs(self.positive, scores, names)[1]
                sizes["within_protein_auroc"] = effective_count(np.bincount(groups[rows])), rarer
            tables[name] = pd.DataFrame(sizes, ["proteins", "rows"]).T
            tables[name].loc[values.loc[name].isna()] = np.nan
        return pd.concat(tables, names=["model", "metric"])

    def _metrics(
        self, response: tuple[np.ndarray, Any], groups: np.ndarray
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Make the function that gives every metric, for each column of weights of the groups."""
        proteins = self.table.get("protein")
        built_in = WeightedMetrics(self.positive, *response, proteins, groups, self.specificities)

        def with_scorers(weights: np.ndarray) -> np.ndarray:
            # Rows are repeated, since not every scorer takes weights.
            samples = (np.arange(len(groups)).repeat(w[groups]) for w in weights.T.astype(int))
            given = self.scorers.values(), response, self.table, self.positive
            return np.hstack([built_in(weights), [scorer_values(*given, s) for s in samples]])

        return with_scorers if self.scorers else built_in

    def _within(self, response: tuple[np.ndarray, Any], labels: np.ndarray) -> pd.DataFrame:
        groups, names = pd.factorize(labels, sort=True)
        measure, numbers = self._metrics(response, groups), np.arange(len(names))
        batches = gen_batches(len(names), _WEIGHTS_AT_ONCE)
        rows = [measure(1.0 * (numbers[:, None] == numbers[part])) for part in batches]
        table = pd.DataFrame(np.vstack(rows), names, self.columns)
        table.insert(0, "lysines", np.bincount(groups))
        table.insert(1, "sites", np.bincount(groups, self.positive))
        table.loc[table["sites"] % table["lysines"] == 0, _NEED_BOTH_CLASSES] = np.nan
        return table
