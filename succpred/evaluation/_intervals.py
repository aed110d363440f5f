"""Confidence intervals and p-values from a bootstrap over proteins, corrected for small samples."""

import numpy as np
import pandas as pd
from scipy import stats

MIN_PROTEINS = 5  # effective ones; with fewer, no correction holds the error rate


def effective_count(sizes: np.ndarray) -> float:
    """Return how many groups of equal size these are worth (Kish's effective sample size)."""
    return float(sizes.sum() ** 2 / max(np.square(sizes).sum(), 1))


def widened(
    resamples: pd.DataFrame, estimates: pd.Series, proteins: pd.Series, inflation: float
) -> pd.DataFrame:
    """Spread each metric's resamples around its estimate, or make them NaN if it has few proteins.

    A bootstrap of n proteins understates the variance by (n - 1) / n, and treats it as known. So
    each resample moves from its normal quantile to Student's, as in Hesterberg's (2015) expanded
    percentile interval. `inflation` multiplies the variance further.
    """
    count = proteins.where(proteins >= MIN_PROTEINS).to_numpy()
    levels = ((resamples.rank(method="first") - 0.5) / resamples.count()).to_numpy(dtype=float)
    tails = np.minimum(levels, 1 - levels).clip(max=0.499)  # both quantiles are 0 at the median
    stretch = stats.t.ppf(tails, count - 1) / stats.norm.ppf(tails)
    stretch *= np.sqrt(inflation / (1 - 1 / count))
    return estimates + stretch * (resamples - estimates)


def interval_end(resamples: pd.DataFrame, confidence: float, side: int) -> pd.Series:
    """Return each metric's lower (`side` -1) or upper (1) percentile."""
    return resamples.quantile((1 + side * confidence) / 2)


def allowing_for_unseen(
    ends: pd.Series, estimates: pd.Series, rows: pd.Series, confidence: float, side: int
) -> pd.Series:
    """Keep interval ends within each metric's range, and as wide as its number of `rows` demands.

    No resample holds a kind of error that the sample lacks: 12 sites found of 12 would get [1, 1].
    The share of rows that can go unseen is Clopper and Pearson's bound for no event in that many.
    Metrics whose `rows` are NaN have no known range, and keep their ends.
    """
    lowest = np.where(ends.index == "mcc", -1, 0)
    limits = pd.Series(lowest if side < 0 else 1, ends.index).where(rows.notna())
    unseen = 1 - ((1 - confidence) / 2) ** (1 / rows)
    nearest = estimates + unseen * (limits - estimates)
    return ends.clip(limits, nearest) if side < 0 else ends.clip(nearest, limits)


def p_values(gaps: pd.DataFrame) -> pd.Series:
    """Double the share of resamples on the rarer side of 0. The data count as one, so none is 0."""
    gaps = gaps.round(12)  # or rounding errors would count as differences
    rarer = np.minimum((gaps <= 0).sum(), (gaps >= 0).sum())
    return (2 * (rarer + 1) / (gaps.count() + 1)).clip(upper=1).where(gaps.count() > 0)


def why_no_interval(sample_sizes: pd.DataFrame) -> list[str]:
    """Explain which metrics rest on too few proteins to have an interval or a p-value."""
    proteins = sample_sizes["proteins"].dropna()
    few = proteins[proteins < MIN_PROTEINS]
    if few.empty:
        return []
    if len(few) == len(proteins):
        which = "There are no intervals or p-values"
    else:
        by_metric = few.reset_index().groupby("metric", sort=False)["model"].agg(list)
        names = [
            metric
            if len(models) == len(proteins.xs(metric, level="metric"))
            else f"{metric} of {' and '.join(map(str, models))}"
            for metric, models in by_metric.items()
        ]
        which = f"There is no interval or p-value for {', '.join(names)}"
    return [
        f"{which}: too few proteins. A bootstrap needs the sites, the other lysines and the calls "
        f"each to be spread over {MIN_PROTEINS} proteins of equal weight, and here the effective "
        f"number is {np.floor(10 * few.max()) / 10:g} or less."
    ]
