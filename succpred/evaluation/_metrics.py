"""The built-in metrics, computed for many bootstrap resamples at once.

A resample of proteins is the same as giving each protein an integer weight: the number of times
that it was drawn. Every metric is a function of counts of sites, and each count is a weighted sum
over proteins. So the scores are sorted and counted once, by protein, and each resample then costs
one sparse matrix product instead of another sort.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import rankdata
from sklearn.utils import check_random_state, gen_batches

from succpred.evaluation._extra_metrics import Scorer, scorer_values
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
# With one class these are meaningless, but their formulas would give 0 or 1 rather than NaN.
_NEED_BOTH_CLASSES = ["precision", "f_measure", "mcc", "auprc"]


def metric_names(specificities: Sequence[float]) -> list[str]:
    """Return the names of the built-in metrics."""
    return METRICS + [f"sensitivity_at_specificity_{level:g}" for level in specificities]


def protein_aurocs(
    positive: np.ndarray, scores: np.ndarray, proteins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the AUROC and the first row of each protein that has both classes.

    AUROC is the Mann-Whitney U statistic divided by the number of pairs of a positive and a
    negative. Ranking by protein and then by score gives every protein's ranks in one pass.
    """
    _, first, protein, size = np.unique_all(proteins)
    ranks = rankdata(protein * len(scores) + rankdata(scores, "dense"))
    ranks -= (size.cumsum() - size)[protein]
    positives = np.bincount(protein, positive)
    u_statistic = np.bincount(protein, ranks * positive) - positives * (positives + 1) / 2
    pairs = positives * (size - positives)
    return u_statistic[pairs > 0] / pairs[pairs > 0], first[pairs > 0]


class WeightedMetrics:
    """One model's metrics, as a function of a weight for each group of rows.

    The ROC and precision-recall curves rise only at the scores of positives, so those scores are
    their steps. For each step and group, a sparse matrix counts three kinds of row: the negatives
    between the previous step and this one, the negatives tied with it, and its positives. The
    product of that matrix and the weights gives both curves. Two more matrices hold the confusion
    matrix and the within-protein AUROCs.

    Metrics that need predicted labels or proteins are NaN if those are None.
    """

    def __init__(
        self,
        positive: np.ndarray,
        scores: np.ndarray,
        predicted: np.ndarray | None,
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
        self._confusion = None if predicted is None else tally(2 * positive + predicted, 4)
        self._specificities = specificities
        names = np.arange(len(scores)) if proteins is None else pd.factorize(proteins)[0]
        aurocs, rows = protein_aurocs(positive, scores, names * (groups.max() + 1) + groups)
        first = np.zeros(len(rows), dtype=int)
        self._within = tally(first, 2, rows, aurocs) + tally(first + 1, 2, rows)

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        """Return the metrics for each column of `weights`, of shape (n_groups, n_resamples).

        The result has a row per resample, with `METRICS` and then the sensitivity at each
        specificity.
        """
        counts = (self._curve @ weights).reshape(-1, 3, weights.shape[1])
        above, tied, positives = counts.transpose(1, 0, 2)
        tp, fp = positives.cumsum(axis=0), (above + tied).cumsum(axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            auroc = 1 - (positives * (fp - tied / 2)).sum(axis=0) / (tp[-1] * fp[-1])
            auprc = (positives * tp / np.maximum(tp + fp, 1)).sum(axis=0) / tp[-1]
            within = np.divide(*(self._within @ weights))
            specificity = (fp[-1] - fp) / fp[-1]
            reached = [(tp * (specificity >= level)).max(axis=0) for level in self._specificities]
            at_levels = [found / (tp[-1] * (fp[-1] > 0)) for found in reached]
            return np.column_stack(
                [*self._threshold_metrics(weights), auroc, auprc, within, *at_levels]
            )

    def _threshold_metrics(self, weights: np.ndarray) -> list[np.ndarray]:
        if self._confusion is None:
            return [np.full(weights.shape[1], np.nan)] * 6
        tn, fp, fn, tp = self._confusion @ weights
        mcc_scale = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        return [
            tp / (tp + fn),
            tn / (tn + fp),
            tp / np.maximum(tp + fp, 1),
            (tp + tn) / (tp + tn + fp + fn),
            2 * tp / (2 * tp + fp + fn),
            (tp * tn - fp * fn) / np.maximum(mcc_scale, 1),
        ]


@dataclass
class HeldOutScores:
    """Each model's held-out predictions in each repeat, and the tables of metrics from them."""

    positive: np.ndarray
    table: pd.DataFrame  # the rows, with their `protein` if that is known
    predictions: Mapping[str, list[tuple[np.ndarray, np.ndarray | None]]]
    specificities: Sequence[float]
    scorers: Mapping[str, Scorer]

    @property
    def columns(self) -> list[str]:
        return [*metric_names(self.specificities), *self.scorers]

    def by_repeat(self) -> pd.DataFrame:
        """Return the metrics on all sites, for each model and repeat."""
        whole = np.zeros(len(self.positive), dtype=int)
        found = {
            (name, number): self._metrics(prediction, whole)(np.ones((1, 1)))[0]
            for name, repeats in self.predictions.items()
            for number, prediction in enumerate(repeats)
        }
        return pd.DataFrame(found, self.columns).T.rename_axis(["model", "repeat"])

    def by(self, level: str, labels: list[np.ndarray]) -> pd.DataFrame:
        """Return the metrics for each model and fold, or for each model and group.

        `labels` has each row's fold or group, in one array per repeat. A label that occurs in
        several repeats gets their mean.
        """
        tables = {}
        for name, repeats in self.predictions.items():
            each = [
                self._within(repeats[n % len(repeats)], repeat_labels)
                for n, repeat_labels in enumerate(labels)
            ]
            tables[name] = pd.concat(each).groupby(level=0).mean()
        return pd.concat(tables, names=["model", level]).astype({"lysines": int, "sites": int})

    def bootstrap(
        self, groups: np.ndarray, n_resamples: int, random_state: Any
    ) -> dict[str, pd.DataFrame]:
        """Return each model's metrics on resamples of whole groups, averaged over the repeats."""
        groups, rng = pd.factorize(groups, sort=True)[0], check_random_state(random_state)
        metrics = {n: [self._metrics(r, groups) for r in rs] for n, rs in self.predictions.items()}
        found = {name: np.empty((n_resamples, len(self.columns))) for name in metrics}
        size = groups.max() + 1
        for part in gen_batches(n_resamples, _WEIGHTS_AT_ONCE) if n_resamples else []:
            draws = rng.randint(size, size=(part.stop - part.start, size))
            weights = np.column_stack([np.bincount(draw, minlength=size) for draw in draws]) * 1.0
            for name, repeats in metrics.items():
                found[name][part] = np.mean([measure(weights) for measure in repeats], axis=0)
        return {name: pd.DataFrame(rows, columns=self.columns) for name, rows in found.items()}

    def sample_sizes(self, groups: np.ndarray, values: pd.DataFrame) -> pd.DataFrame:
        """Return the effective number of `proteins`, and of `rows`, behind each metric."""
        groups = pd.factorize(groups)[0]
        sites, others = np.bincount(groups, self.positive), np.bincount(groups, ~self.positive)
        proteins = min(effective_count(sites), effective_count(others))
        rarer = min(sites.sum(), others.sum())
        tables = {}
        for name, ((scores, predicted), *_) in self.predictions.items():
            sizes = dict.fromkeys(metric_names(self.specificities), (proteins, rarer))
            sizes |= dict.fromkeys(self.scorers, (proteins, np.nan))
            sizes["sensitivity"] = proteins, sites.sum()
            sizes["specificity"] = proteins, others.sum()
            sizes["accuracy"] = proteins, len(groups)
            if predicted is not None:
                n_predicted = effective_count(np.bincount(groups, predicted))
                sizes["precision"] = min(proteins, n_predicted), predicted.sum()
            if "protein" in self.table:
                names = pd.factorize(self.table["protein"])[0] * (groups.max() + 1) + groups
                rows = protein_aurocs(self.positive, scores, names)[1]
                sizes["within_protein_auroc"] = effective_count(np.bincount(groups[rows])), rarer
            tables[name] = pd.DataFrame(sizes, ["proteins", "rows"]).T
            tables[name].loc[values.loc[name].isna()] = np.nan
        return pd.concat(tables, names=["model", "metric"])

    def _metrics(
        self, prediction: tuple[np.ndarray, Any], groups: np.ndarray
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function that computes every metric for each column of group weights."""
        proteins = self.table.get("protein")
        built_in = WeightedMetrics(self.positive, *prediction, proteins, groups, self.specificities)

        def with_scorers(weights: np.ndarray) -> np.ndarray:
            # Rows are repeated, since not every scorer takes weights.
            samples = (np.arange(len(groups)).repeat(w[groups]) for w in weights.T.astype(int))
            given = self.scorers.values(), prediction, self.table, self.positive
            return np.hstack([built_in(weights), [scorer_values(*given, s) for s in samples]])

        return with_scorers if self.scorers else built_in

    def _within(self, prediction: tuple[np.ndarray, Any], labels: np.ndarray) -> pd.DataFrame:
        """Return the metrics of one repeat, separately for the rows of each label."""
        groups, names = pd.factorize(labels, sort=True)
        measure, numbers = self._metrics(prediction, groups), np.arange(len(names))
        batches = gen_batches(len(names), _WEIGHTS_AT_ONCE)
        rows = [measure(1.0 * (numbers[:, None] == numbers[part])) for part in batches]
        table = pd.DataFrame(np.vstack(rows), names, self.columns)
        table.insert(0, "lysines", np.bincount(groups))
        table.insert(1, "sites", np.bincount(groups, self.positive))
        table.loc[table["sites"] % table["lysines"] == 0, _NEED_BOTH_CLASSES] = np.nan
        return table
