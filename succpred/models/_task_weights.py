"""How much each task of the pretrained network counts towards a new set of labels.

The weights are those of a logistic regression on the tasks' log-odds, by Bayesian model averaging.
There is a hypothesis for each task, that the labels are of that modification, under which the
weights stay close to that task alone. Under one more, the modification is new, and the weights are
only loosely drawn towards equal shares.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.special import expit, softmax

from succpred.classifiers import bounded_logistic_regression

# Chosen by examples/recipes/score_transfer.py.
KNOWN_PRECISION = 70.0  # of the Gaussian prior on the weights, if the labels are of a known task
OWN_SHARE = 0.9  # of that prior's mean; the rest is spread over all tasks
PROTEIN_VARIANCE = 1.0  # of each protein's random intercept


@dataclass(frozen=True)
class TaskWeights:
    """A weight for each task, an intercept, and each hypothesis' probability: "new" is the last."""

    coef: np.ndarray
    intercept: float
    posterior: np.ndarray


def task_weights(
    log_odds: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    groups: Any,
    prior: np.ndarray,
    alpha: float,
) -> TaskWeights:
    """Average the hypotheses, whose probabilities are `prior`. `alpha` is the last one's precision.

    One regression is fitted. The quadratic expansion of the likelihood around it then gives each
    hypothesis' weights and marginal likelihood (Laplace's approximation). No weight is negative:
    with few rows, that would only pit one task against another.
    """
    n_tasks = log_odds.shape[1]
    equal, center = np.full(n_tasks, 1 / n_tasks), np.average(log_odds, axis=0, weights=weights)
    line = bounded_logistic_regression(
        log_odds - center, positive, weights, equal.tolist(), 0, alpha
    )
    fitted, odds = line[:-1], (log_odds - center) @ line[:-1] + line[-1]
    variances = weights * expit(odds) * expit(-odds)
    gradient, information = _expansion(
        log_odds - center, weights * (positive - expit(odds)), variances, groups
    )

    means = np.vstack([OWN_SHARE * np.eye(n_tasks) + (1 - OWN_SHARE) * equal, equal])
    precisions = [*[KNOWN_PRECISION] * n_tasks, alpha]
    coefs, log_evidence = np.empty_like(means), np.empty(len(means))
    for number, (mean, precision) in enumerate(zip(means, precisions, strict=True)):
        root = np.linalg.cholesky(information + precision * np.eye(n_tasks))
        target = np.linalg.solve(root, information @ fitted + gradient + precision * mean)
        coefs[number] = nnls(root.T, target)[0]
        step, gap = coefs[number] - fitted, coefs[number] - mean
        log_likelihood = step @ gradient - step @ information @ step / 2
        complexity = np.log(np.diag(root) / np.sqrt(precision)).sum()
        log_evidence[number] = log_likelihood - precision * gap @ gap / 2 - complexity
    with np.errstate(divide="ignore"):
        posterior = softmax(log_evidence + np.log(prior))
    coef = posterior @ coefs
    # Other weights keep the fitted prevalence if they give the same log-odds at this point.
    pivot = np.average(log_odds, axis=0, weights=variances)
    return TaskWeights(coef, float(line[-1] + (pivot - center) @ fitted - pivot @ coef), posterior)


def _expansion(
    scores: np.ndarray, residuals: np.ndarray, variances: np.ndarray, groups: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights' gradient and Fisher information, with the intercepts integrated out.

    Each protein has a random intercept. Without it, one protein that is dense in sites would count
    as dozens of independent votes for whichever task happens to score it highly.
    """
    design = np.column_stack([scores, np.ones(len(scores))])
    gradient, information = design.T @ residuals, (design.T * variances) @ design
    if groups is not None:
        proteins = pd.factorize(groups)[0]
        sums = np.array([np.bincount(proteins, column * variances) for column in design.T])
        shrunk = sums / (sums[-1] + 1 / PROTEIN_VARIANCE)
        gradient -= shrunk @ np.bincount(proteins, residuals)
        information -= shrunk @ sums.T
    slopes = information[:-1, -1] / information[-1, -1]
    return (
        gradient[:-1] - slopes * gradient[-1],
        information[:-1, :-1] - np.outer(slopes, information[-1, :-1]),
    )
