"""The result of `evaluate`."""

from dataclasses import dataclass, field
from html import escape

import numpy as np
import pandas as pd

from succpred.evaluation._metrics import METRICS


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

    See Also
    --------
    evaluate : Returns this.
    """

    table: pd.DataFrame
    scores: pd.DataFrame
    calls: pd.DataFrame
    y: np.ndarray
    confidence: float
    resamples: dict[str, pd.DataFrame] = field(repr=False)
    by_repeat: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()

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
        """Return each model's metrics minus the reference's, with paired intervals.

        Both models are scored on the same resamples, so these intervals are much tighter than the
        models' own suggest. `reference` is by default the last row: the baseline, if there is one.
        """
        reference = self.table.index[-1] if reference is None else reference
        if reference not in self.resamples or len(self.table) < 2:
            raise ValueError(f"Differences need a reference and another of {list(self.resamples)}.")
        values = self.table[METRICS]
        gaps = {name: r - self.resamples[reference] for name, r in self.resamples.items()}
        del gaps[reference]
        columns = {
            "difference": values.drop(index=reference) - values.loc[reference],
            "low": self._ends(gaps, -1),
            "high": self._ends(gaps, 1),
        }
        stacked = pd.DataFrame({name: frame.stack() for name, frame in columns.items()})
        return stacked.rename_axis(["model", "metric"])

    def summary(self) -> pd.DataFrame:
        """Return the table as text, each value with its interval, a column per model."""
        value, low, high = (
            frame.map("{:.3f}".format) for frame in (self.table[METRICS], self.low, self.high)
        )
        cells = (value + " [" + low + ", " + high + "]").where(self.low.notna(), value)
        return self.table[["status"]].join(cells.where(self.table[METRICS].notna(), "n/a")).T

    def __repr__(self) -> str:
        return "\n".join([self.summary().to_string(), *self.notes])

    def _repr_html_(self) -> str:
        return self.summary().to_html() + "".join(f"<p>{escape(n)}</p>" for n in self.notes)
