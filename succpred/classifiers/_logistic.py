"""Logistic regression with a lower bound on the slopes, which scikit-learn does not offer."""

from collections.abc import Sequence
from functools import cache
from threading import Lock

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import ThreadpoolController

_blas_lock = Lock()  # the limit is process-wide, and overlapping fits would restore the wrong one


def bounded_logistic_regression(
    scores: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    prior: Sequence[float],
    min_slope: float,
    penalty: float = 0.0,
) -> np.ndarray:
    """Fit a weighted logistic regression. Return a slope for each column, then the intercept.

    `target` may hold probabilities as well as 0 and 1. No slope falls below `min_slope`. `prior`
    holds the initial slopes, and is also the centre of an L2 penalty of strength `penalty`. The
    intercept is neither bounded nor penalised.
    """
    design = np.column_stack([scores, np.ones(len(scores))])
    start, penalties = np.append(prior, [0]), np.append(np.full(len(prior), penalty), 0)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, deviation = design @ coefficients, coefficients - start
        value = (
            weights @ (np.logaddexp(0, log_odds) - target * log_odds) + penalties @ deviation**2 / 2
        )
        return value, design.T @ (weights * (expit(log_odds) - target)) + penalties * deviation

    bounds = [(min_slope, None)] * len(prior) + [(None, None)]
    # The problem is tiny, and SciPy's idle BLAS threads would slow down the next matrix product.
    with _blas_lock, _blas().limit(limits=1):
        return minimize(loss, start, jac=True, bounds=bounds).x


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
