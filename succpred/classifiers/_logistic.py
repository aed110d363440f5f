"""Logistic regression with a lower bound on the slopes, which scikit-learn does not offer."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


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

    return minimize(
        loss, start, jac=True, bounds=[(min_slope, None)] * len(prior) + [(None, None)]
    ).x
