"""An exact test for stratified 2 × 2 tables that stays accurate for very small p-values."""

import numpy as np
from scipy.optimize import brentq

_NEGLIGIBLE = 1e-20  # as a probability, after tilting
_MAX_TILT = 50.0  # a log odds ratio


def stratified_log_p(
    count: int, having: np.ndarray, drawn: np.ndarray, total: np.ndarray, log_factorial: np.ndarray
) -> float:
    """Return the natural log of the two-sided p-value of a sum of hypergeometric counts.

    In each stratum, `drawn` of `total` items are drawn without replacement, and `having` of the
    `total` have some trait. `count` is the observed number of drawn items with the trait, summed
    over all strata. The p-value is twice the probability of the tail in which `count` lies.

    The null distribution of the sum is the convolution of the strata's hypergeometric
    distributions, but its far tail would underflow. Exponential tilting avoids that. Each
    probability P(k) is multiplied by exp(t·k) and renormalised, with t chosen so that the mean of
    the sum is `count`. The terms that matter are then the largest ones, and negligible terms can be
    dropped. Tilting commutes with convolution, so dividing the factor out again, on the log scale,
    gives the tail of the original distribution.
    """
    least, most = np.maximum(drawn + having - total, 0), np.minimum(drawn, having)
    count, varies = count - least.sum(), most > least
    if not varies.any():
        return 0.0
    sizes = (most - least + 1)[varies]
    starts = sizes.cumsum() - sizes
    excess = np.arange(sizes.sum()) - starts.repeat(sizes)  # over each stratum's least count
    low, m, n, size = (values[varies].repeat(sizes) for values in (least, having, drawn, total))
    k = low + excess
    log_weights = -sum(log_factorial[cell] for cell in (k, m - k, n - k, size - m - n + k))

    def tilted(tilt: float) -> tuple[np.ndarray, float]:
        """Return the strata's tilted probabilities, concatenated, and the log normaliser."""
        exponents = log_weights + tilt * excess
        peaks = np.maximum.reduceat(exponents, starts)
        weights = np.exp(exponents - peaks.repeat(sizes))
        sums = np.add.reduceat(weights, starts)
        return weights / sums.repeat(sizes), (peaks + np.log(sums)).sum()

    null, log_null = tilted(0)
    centre = np.clip(count, 0.25, (sizes - 1).sum() - 0.25)  # the extremes need an infinite tilt
    side = 1 if count >= null @ excess else -1
    tilt = brentq(lambda t: tilted(t)[0] @ excess - centre, -_MAX_TILT, _MAX_TILT, xtol=0.01)
    probabilities, log_tilted = tilted(tilt)

    is_kept = probabilities > _NEGLIGIBLE
    kept_sizes = np.add.reduceat(is_kept, starts)
    kept_starts = kept_sizes.cumsum() - kept_sizes
    distribution = np.ones(1)
    for stratum in np.split(probabilities[is_kept], kept_starts[1:]):
        distribution = np.convolve(distribution, stratum)
    beyond = excess[is_kept][kept_starts].sum() + np.arange(len(distribution)) - count
    in_tail = side * beyond >= 0
    tail = distribution[in_tail] @ np.exp(-tilt * beyond[in_tail])
    return min(float(np.log(2 * tail) - tilt * count + log_tilted - log_null), 0.0)
