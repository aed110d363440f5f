"""Confidence intervals and p-values from a bootstrap over proteins, corrected for small samples."""

import numpy as np
import pandas as pd
from scipy import stats

MIN_PROTEINS = 5  # effective count; with fewer, even corrected intervals miss too often


def effective_count(sizes: np.ndarray) -> float:
    """Return Kish's effective sample size for groups of these sizes.

    It is the number of groups if all are the same size, and is lower if a few hold most of the
    rows.
    """
    return float(sizes.sum() ** 2 / max(np.square(sizes).sum(), 1))


def expanded_resamples(
    resamples: pd.DataFrame, estimates: pd.Series, proteins: pd.Series, inflation: float
) -> pd.DataFrame:
    """Spread each metric's resamples further from its estimate, to correct for a small sample.

    A bootstrap of n proteins understates the variance by a factor of (n - 1) / n, and ignores that
    the variance is itself an estimate. So each resample's distance from the estimate is multiplied
    by sqrt(n / (n - 1)), and by the ratio of Student's t quantile to the normal quantile at its
    rank. Percentiles of the result behave like Hesterberg's (2015) expanded percentile interval,
    and p-values computed from it agree with the intervals.

    `proteins` is each metric's effective n. Below `MIN_PROTEINS`, its resamples become NaN.
    `inflation` is a further factor on the variance.
    """
    count = proteins.where(proteins >= MIN_PROTEINS).to_numpy()
    levels = ((resamples.rank(method="first") - 0.5) / resamples.count()).to_numpy(dtype=float)
    tails = np.minimum(levels, 1 - levels).clip(max=0.499)  # both quantiles are 0 at the median
    stretch = stats.t.ppf(tails, count - 1) / stats.norm.ppf(tails)
    stretch *= np.sqrt(inflation / (1 - 1 / count))
    return estimates + stretch * (resamples - estimates)


def interval_end(resamples: pd.DataFrame, confidence: float, side: int) -> pd.Series:
    """Return the lower (`side=-1`) or upper (`side=1`) end of each metric's interval."""
    return resamples.quantile((1 + side * confidence) / 2)


def allow_for_unobserved_errors(
    ends: pd.Series, estimates: pd.Series, rows: pd.Series, confidence: float, side: int
) -> pd.Series:
    """Widen the intervals to allow for errors that the sample happens not to contain.

    A resample cannot contain a kind of error that the sample lacks. If 12 of 12 sites are found,
    the bootstrap interval of sensitivity is [1, 1]. The Clopper-Pearson bound for zero events in
    `rows` trials says how frequent such an error could still be. Each end is therefore moved at
    least that fraction of the way from the estimate to the metric's limit, and never past the
    limit.

    A metric whose `rows` is NaN comes from the user's scorer. Its range is unknown, so its ends are
    not changed.
    """
    lowest = np.where(ends.index == "mcc", -1, 0)
    limits = pd.Series(lowest if side < 0 else 1, ends.index).where(rows.notna())
    unobserved = 1 - ((1 - confidence) / 2) ** (1 / rows)
    nearest = estimates + unobserved * (limits - estimates)
    return ends.clip(limits, nearest) if side < 0 else ends.clip(nearest, limits)


def p_values(differences: pd.DataFrame) -> pd.Series:
    """Return each metric's two-sided p-value, from its resampled differences between two models.

    It is twice the fraction of resamples on the less frequent side of 0. One is added to both
    counts, so that no p-value is 0.
    """
    differences = differences.round(12)  # ignore floating-point error
    in_smaller_tail = np.minimum((differences <= 0).sum(), (differences >= 0).sum())
    return (
        (2 * (in_smaller_tail + 1) / (differences.count() + 1))
        .clip(upper=1)
        .where(differences.count() > 0)
    )


def why_no_interval(sample_sizes: pd.DataFrame) -> list[str]:
    """Return a note on the metrics that have too few proteins for an interval, if any do."""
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
        f"{which}: too few proteins. For a bootstrap, the modified, the unmodified and the "
        f"predicted sites must each be spread over the equivalent of {MIN_PROTEINS} equally sized "
        f"proteins. Here their effective number is {np.floor(10 * few.max()) / 10:g} or less."
    ]
