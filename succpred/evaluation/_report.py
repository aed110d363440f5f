"""The result of `evaluate`."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

import numpy as np
import pandas as pd

_GROUPS_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Metrics of several models on the same sites. It prints, and displays, as `summary()`.

    Attributes
    ----------
    table : DataFrame
        A row per model: `status` ("refitted" or "as given") and each metric.
    low, high : DataFrame
        The ends of each metric's interval.
    scores, calls : DataFrame
        A column per model, with X's index: each site's held-out score and call, from the
        first repeat.
    y : ndarray of bool
        Which of those sites are modified.
    confidence : float
        The intervals' level.
    resamples : dict of DataFrame
        For each model, its metrics on every resample.
    by_repeat : DataFrame
        The metrics of each model and repeat, of which `table` has the mean.
    notes : tuple of str
        What was left out, and which models' training sets are unknown. They print below the table.
    folds : Series
        Each site's fold in the first repeat. Without cross-validation, all are in fold 0.
    by_fold, by_group : DataFrame
        A row per model and fold, or model and group: the numbers of `lysines` and of modified
        `sites`, and each metric. `by_group` needs `groups=`, and averages the repeats.
    estimators : dict of list
        With `return_estimator=True`, each refitted model by fold.
    """

    table: pd.DataFrame
    scores: pd.DataFrame
    calls: pd.DataFrame
    y: np.ndarray
    confidence: float
    resamples: dict[str, pd.DataFrame] = field(repr=False)
    by_repeat: pd.DataFrame | None = None
    # Stored results may lack these, and then have the defaults.
    notes: tuple[str, ...] = ()
    folds: pd.Series | None = None
    by_fold: pd.DataFrame | None = None
    by_group: pd.DataFrame | None = None
    estimators: dict[str, list[Any]] | None = None

    def _ends(self, resamples: dict[str, pd.DataFrame], side: int) -> pd.DataFrame:
        level = (1 + side * self.confidence) / 2
        return pd.DataFrame({name: r.quantile(level) for name, r in resamples.items()}).T

    @property
    def low(self) -> pd.DataFrame:
        return self._ends(self.resamples, -1)

    @property
    def high(self) -> pd.DataFrame:
        return self._ends(self.resamples, 1)

    def differences(self, reference: str | None = None) -> pd.DataFrame:
        """Return each model's metrics minus the reference's, with paired intervals and p-values.

        Both models are scored on the same resamples, so these intervals are much tighter than the
        models' own suggest. `reference` is by default the last row: the baseline, if there is one.
        `p_value` is two-sided, and not corrected for the number of comparisons.

        Folds learn from one another's labels, which can double the variance of a refitted model's
        metrics. After a cross-validation, the resamples are spread out to allow for that.
        """
        reference = self.table.index[-1] if reference is None else reference
        if reference not in self.resamples or len(self.table) < 2:
            raise ValueError(f"Differences need a reference and another of {list(self.resamples)}.")
        values = self.table.drop(columns="status")
        difference, gaps = values.drop(index=reference) - values.loc[reference], {}
        is_crossed = self.folds is not None and self.folds.nunique() > 1
        doubled = (self.table["status"] == "refitted") & is_crossed
        for name, seen in difference.iterrows():
            spread = np.sqrt(1 + doubled.loc[[name, reference]].mean())
            gaps[name] = seen + spread * (self.resamples[name] - self.resamples[reference] - seen)
        columns = {
            "difference": difference,
            "low": self._ends(gaps, -1),
            "high": self._ends(gaps, 1),
            "p_value": pd.DataFrame({name: _p_values(gap) for name, gap in gaps.items()}).T,
        }
        stacked = pd.DataFrame({name: t.stack(future_stack=True) for name, t in columns.items()})
        return stacked.rename_axis(["model", "metric"])

    def summary(self, over: Literal["fold", "group"] | None = None) -> pd.DataFrame:
        """Return the metrics as text, a column per model, each with its interval.

        With `over="fold"` or `"group"`, each is instead the mean ± the sample standard deviation
        of the rows of `by_fold` or `by_group` that have it.
        """
        values = self.table.drop(columns="status")
        if over is None:
            spread = (" [" + _text(self.low) + ", " + _text(self.high) + "]").mask(self.low.isna())
        elif (rows := {"fold": self.by_fold, "group": self.by_group}.get(over)) is not None:
            each = rows[values.columns].groupby("model", sort=False)
            values, spread = each.mean(), (" ± " + _text(each.std())).mask(each.std().isna())
        else:
            raise ValueError(f'over is "fold", or "group" if evaluate had groups=; got {over!r}.')
        cells = (_text(values) + spread.fillna("")).where(values.notna(), "n/a")
        return self.table[["status"]].join(cells).T

    def _shown(self) -> pd.DataFrame:
        """Add each group's AUROC, since the pooled one hides their range."""
        if self.by_group is None or len(self.by_group) > _GROUPS_SHOWN * len(self.table):
            return self.summary()
        each = self.by_group["auroc"].unstack("model")
        rows = _text(each).where(each.notna(), "n/a").add_prefix("auroc: ", axis=0)
        return pd.concat([self.summary(), rows]).rename_axis(index=None, columns=None)

    def __repr__(self) -> str:
        return "\n".join([self._shown().to_string(), *self.notes])

    def _repr_html_(self) -> str:
        return self._shown().to_html() + "".join(f"<p>{escape(n)}</p>" for n in self.notes)


def _p_values(gaps: pd.DataFrame) -> pd.Series:
    """Double the share of resamples on the rarer side of 0. The data count as one, so none is 0."""
    gaps = gaps.round(12)  # or rounding errors would count as differences
    rarer = np.minimum((gaps <= 0).sum(), (gaps >= 0).sum())
    return (2 * (rarer + 1) / (gaps.count() + 1)).clip(upper=1).where(gaps.count() > 0)


def _text(values: pd.DataFrame) -> pd.DataFrame:
    return values.map("{:.3f}".format)
