"""The result of `evaluate`."""

import warnings
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

import numpy as np
import pandas as pd

from succpred.evaluation._intervals import (
    allowing_for_unseen,
    interval_end,
    p_values,
    why_no_interval,
    widened,
)

_GROUPS_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Metrics of several models on the same sites. It prints, and displays, as `summary()`.

    Attributes
    ----------
    table : DataFrame
        A row per model: `status` ("refitted" or "as given") and each metric.
    low, high : DataFrame
        The ends of each metric's confidence interval. They are NaN where there are too few
        proteins for one, and `notes` then says so.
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
        What was left out, which models' training sets are unknown, and why an interval is missing.
        They print below the table.
    folds : Series
        Each site's fold in the first repeat. Without cross-validation, all are in fold 0.
    by_fold, by_group : DataFrame
        A row per model and fold, or model and group: the numbers of `lysines` and of modified
        `sites`, and each metric. `by_group` needs `groups=`, and averages the repeats.
    estimators : dict of list
        With `return_estimator=True`, each refitted model by fold.
    sample_sizes : DataFrame
        A row per model and metric: the effective number of `proteins`, and the number of `rows`,
        on which its interval rests.
    modification : str
        What the scored sites are, if X names it.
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
    sample_sizes: pd.DataFrame | None = None
    modification: str = ""

    @property
    def low(self) -> pd.DataFrame:
        return self._ends(-1)

    @property
    def high(self) -> pd.DataFrame:
        return self._ends(1)

    def differences(self, reference: str | None = None) -> pd.DataFrame:
        """Return each model's metrics minus the reference's, with paired intervals and p-values.

        Both models are scored on the same resamples, so these intervals are much tighter than the
        models' own suggest.

        Parameters
        ----------
        reference : str, default=None
            The model to subtract. By default the last row: the baseline, if there is one.

        Returns
        -------
        DataFrame
            A row per model and metric: the `difference`, the `low` and `high` ends of its interval,
            and a two-sided `p_value`, which is not corrected for the number of comparisons. With
            too few proteins the last three are NaN.
        """
        reference = self.table.index[-1] if reference is None else reference
        if reference not in self.resamples or len(self.table) < 2:
            raise ValueError(f"Differences need a reference and another of {list(self.resamples)}.")
        values, tables = self.table.drop(columns="status"), {}
        for name, difference in (values.drop(index=reference) - values.loc[reference]).iterrows():
            gaps = self.resamples[name] - self.resamples[reference]
            gaps = self._widened(gaps, difference, [name, reference])
            columns = {
                "difference": difference,
                "low": interval_end(gaps, self.confidence, -1),
                "high": interval_end(gaps, self.confidence, 1),
                "p_value": p_values(gaps),
            }
            tables[name] = pd.DataFrame(columns)
        table = pd.concat(tables, names=["model", "metric"])
        if self.sample_sizes is not None and table["p_value"].isna().all():
            for reason in why_no_interval(self.sample_sizes):
                warnings.warn(reason, stacklevel=2)
        return table

    def summary(self, over: Literal["fold", "group"] | None = None) -> pd.DataFrame:
        """Return the metrics as text, a column per model, each with its interval.

        With `over="fold"` or `"group"`, each is instead the mean ± the sample standard deviation
        of the rows of `by_fold` or `by_group` that have it.
        """
        values = self.table.drop(columns="status")
        if over is None:
            low = self.low
            spread = (" [" + _text(low) + ", " + _text(self.high) + "]").mask(low.isna())
        elif (rows := {"fold": self.by_fold, "group": self.by_group}.get(over)) is not None:
            each = rows[values.columns].groupby("model", sort=False)
            values, spread = each.mean(), (" ± " + _text(each.std())).mask(each.std().isna())
        else:
            raise ValueError(f'over is "fold", or "group" if evaluate had groups=; got {over!r}.')
        cells = (_text(values) + spread.fillna("")).where(values.notna(), "n/a")
        return self.table[["status"]].join(cells).T

    def _ends(self, side: int) -> pd.DataFrame:
        ends = {}
        for name, estimates in self.table.drop(columns="status").iterrows():
            resamples = self._widened(self.resamples[name], estimates, [name])
            ends[name] = interval_end(resamples, self.confidence, side)
            if self.sample_sizes is not None:
                rows = self.sample_sizes["rows"].loc[name]
                ends[name] = allowing_for_unseen(ends[name], estimates, rows, self.confidence, side)
        return pd.DataFrame(ends).T

    def _widened(
        self, resamples: pd.DataFrame, estimates: pd.Series, models: list[Any]
    ) -> pd.DataFrame:
        """Correct the resamples of one model's metrics, or of the difference between two."""
        proteins = pd.Series(np.inf, estimates.index)
        if self.sample_sizes is not None:
            each = [self.sample_sizes["proteins"].loc[model] for model in models]
            proteins = pd.concat(each, axis=1).min(axis=1).reindex(estimates.index)
        # Folds learn from one another's labels, which can double a refitted model's variance.
        is_crossed = self.folds is not None and self.folds.nunique() > 1
        doubled = (self.table["status"].loc[models] == "refitted") & is_crossed
        return widened(resamples, estimates, proteins, 1 + doubled.mean())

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


def _text(values: pd.DataFrame) -> pd.DataFrame:
    return values.map("{:.3f}".format)
