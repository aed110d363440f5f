"""The result of `evaluate`."""

import warnings
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

import numpy as np
import pandas as pd

from succpred.evaluation._intervals import (
    allow_for_unobserved_errors,
    expanded_resamples,
    interval_end,
    p_values,
    why_no_interval,
)

_MAX_GROUPS_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The result of `evaluate`: the metrics of several models on the same sites.

    Printing it, or displaying it in a notebook, shows `summary()` and the notes.

    Read more in the [user guide](../evaluation.md).

    Attributes
    ----------
    table : DataFrame
        One row per model, with its `status` ("refitted" or "as given") and each metric.
    low, high : DataFrame
        The ends of each metric's confidence interval. They are NaN where there are too few
        proteins for an interval, and `notes` then says so.
    scores, calls : DataFrame
        Each site's held-out score, and whether it is predicted as modified, in the first repeat.
        They have one column per model, and X's index.
    y : ndarray of bool, of shape (n_sites,)
        Whether each row of `scores` is modified.
    confidence : float
        The confidence level of the intervals.
    resamples : dict of DataFrame
        For each model, its metrics on every bootstrap resample.
    by_repeat : DataFrame
        The metrics of each model in each repeat. `table` has their mean.
    notes : tuple of str
        What was left out, which models' training sets are unknown, and why an interval is missing.
        They are printed below the table.
    folds : Series
        Each site's fold in the first repeat. Without cross-validation, all sites are in fold 0.
    by_fold, by_group : DataFrame
        One row per model and fold, or per model and group, with the number of `lysines`, the number
        of modified `sites`, and each metric. `by_group` is None unless `evaluate` was given
        `groups=`, and is averaged over the repeats.
    estimators : dict of list
        With `return_estimator=True`, the fitted model of each fold, for each refitted model.
    sample_sizes : DataFrame
        One row per model and metric, with the effective number of `proteins` and the number of
        `rows` that its confidence interval is based on.
    modification : str
        The modification of the scored sites, or "" if X has no `modification` column.
    """

    table: pd.DataFrame
    scores: pd.DataFrame
    calls: pd.DataFrame
    y: np.ndarray
    confidence: float
    resamples: dict[str, pd.DataFrame] = field(repr=False)
    by_repeat: pd.DataFrame | None = None
    # A result pickled by an earlier release may lack these fields, and then gets the defaults.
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

        Both models are scored on the same resamples, so these intervals are much narrower than the
        two models' separate intervals would suggest.

        Parameters
        ----------
        reference : str, default=None
            The name of the model to subtract. By default it is the last row of `table`, which is
            the baseline if there is one.

        Returns
        -------
        DataFrame
            One row per model and metric, with the `difference`, the `low` and `high` ends of its
            confidence interval, and a two-sided `p_value`, which is not corrected for multiple
            comparisons. With too few proteins the last three are NaN.
        """
        reference = self.table.index[-1] if reference is None else reference
        if reference not in self.resamples or len(self.table) < 2:
            raise ValueError(
                "differences needs at least two models, and reference must name one of them. "
                f"Got reference={reference!r}; the models are {list(self.resamples)}."
            )
        values, tables = self.table.drop(columns="status"), {}
        for name, difference in (values.drop(index=reference) - values.loc[reference]).iterrows():
            resampled = self.resamples[name] - self.resamples[reference]
            resampled = self._corrected(resampled, difference, [name, reference])
            columns = {
                "difference": difference,
                "low": interval_end(resampled, self.confidence, -1),
                "high": interval_end(resampled, self.confidence, 1),
                "p_value": p_values(resampled),
            }
            tables[name] = pd.DataFrame(columns)
        table = pd.concat(tables, names=["model", "metric"])
        if self.sample_sizes is not None and table["p_value"].isna().all():
            for reason in why_no_interval(self.sample_sizes):
                warnings.warn(reason, stacklevel=2)
        return table

    def summary(self, over: Literal["fold", "group"] | None = None) -> pd.DataFrame:
        """Return the metrics as a table of text, ready to print.

        Parameters
        ----------
        over : {"fold", "group"}, default=None
            By default each cell has the pooled metric and its confidence interval. With "fold" or
            "group", it has the mean ± the sample standard deviation over the rows of `by_fold` or
            `by_group` in which the metric is defined.

        Returns
        -------
        DataFrame of str
            One column per model, and one row for the status and for each metric.
        """
        values = self.table.drop(columns="status")
        if over is None:
            low = self.low
            spread = (" [" + _text(low) + ", " + _text(self.high) + "]").mask(low.isna())
        elif (rows := {"fold": self.by_fold, "group": self.by_group}.get(over)) is not None:
            each = rows[values.columns].groupby("model", sort=False)
            values, spread = each.mean(), (" ± " + _text(each.std())).mask(each.std().isna())
        else:
            raise ValueError(
                f'over must be None, "fold", or "group" if evaluate had groups=; got {over!r}.'
            )
        cells = (_text(values) + spread.fillna("")).where(values.notna(), "n/a")
        return self.table[["status"]].join(cells).T

    def _ends(self, side: int) -> pd.DataFrame:
        """Return the lower (`side=-1`) or upper (`side=1`) ends of all the intervals."""
        ends = {}
        for name, estimates in self.table.drop(columns="status").iterrows():
            resamples = self._corrected(self.resamples[name], estimates, [name])
            ends[name] = interval_end(resamples, self.confidence, side)
            if self.sample_sizes is not None:
                rows = self.sample_sizes["rows"].loc[name]
                ends[name] = allow_for_unobserved_errors(
                    ends[name], estimates, rows, self.confidence, side
                )
        return pd.DataFrame(ends).T

    def _corrected(
        self, resamples: pd.DataFrame, estimates: pd.Series, models: list[Any]
    ) -> pd.DataFrame:
        """Correct the resamples of one model's metrics, or of the difference between two."""
        proteins = pd.Series(np.inf, estimates.index)
        if self.sample_sizes is not None:
            each = [self.sample_sizes["proteins"].loc[model] for model in models]
            proteins = pd.concat(each, axis=1).min(axis=1).reindex(estimates.index)
        # In cross-validation, each fold's test labels are training labels for the other folds. The
        # folds' errors are therefore correlated, which can double a refitted model's variance.
        is_cross_validated = self.folds is not None and self.folds.nunique() > 1
        doubled = (self.table["status"].loc[models] == "refitted") & is_cross_validated
        return expanded_resamples(resamples, estimates, proteins, 1 + doubled.mean())

    def _shown(self) -> pd.DataFrame:
        """Return `summary()` with each group's AUROC, whose range the pooled value hides."""
        if self.by_group is None or len(self.by_group) > _MAX_GROUPS_SHOWN * len(self.table):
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
