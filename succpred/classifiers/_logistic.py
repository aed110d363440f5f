"""A logistic regression with bounds, which scikit-learn's does not take."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


def bounded_logistic_regression(
    scores: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    prior: Sequence[float],
    lowest: float,
    pull: float = 0.0,
) -> np.ndarray:
    """Return a slope for each column of scores, none under `lowest`, and then the intercept.

    The slopes start at `prior`, and `pull` says how strongly they are drawn back to it.
    """
    design = np.column_stack([scores, np.ones(len(scores))])
    start, pulls = np.append(prior, [0]), np.append(np.full(len(prior), pull), 0)

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds, gap = design @ line, line - start
        value = weights @ (np.logaddexp(0, odds) - target * odds) + pulls @ gap**2 / 2
        return value, design.T @ (weights * (expit(odds) - target)) + pulls * gap

    return minimize(loss, start, jac=True, bounds=[(lowest, None)] * len(prior) + [(None, None)]).x
