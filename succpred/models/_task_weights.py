"""Weighting the pretrained network's tasks (modifications) to predict a new set of labels.

The weights are the coefficients of a logistic regression on the tasks' log-odds. A few sites cannot
determine eight weights, so they are found by Bayesian model averaging over several priors. For each
task there is the hypothesis that the labels are of that modification; its prior keeps nearly all
the weight on that task. One more hypothesis says that the modification is new; its prior only
draws the weights loosely towards equal values.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.special import expit, softmax

from succpred.classifiers import bounded_logistic_regression

# Chosen by examples/recipes/score_transfer.py.
KNOWN_PRECISION = 70.0  # the precision of the Gaussian prior on the weights, for a known task
OWN_FRACTION = 0.9  # that task's part of the prior mean; the rest is spread over all tasks
PROTEIN_VARIANCE = 1.0  # the variance of each protein's random intercept


@dataclass(frozen=True)
class TaskWeights:
    """The weight of each task, the intercept, and the posterior probability of each hypothesis.

    The hypotheses are in the order of the tasks, followed by that of a new modification.
    """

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
    """Return the tasks' weights, averaged over the hypotheses by their posterior probabilities.

    `log_odds` has a column for each task. `prior` holds the prior probability of each hypothesis,
    and `alpha` is the precision of the weights' prior for a new modification.

    Only one regression is fitted. A quadratic expansion of the log-likelihood around that fit then
    gives each hypothesis' weights and marginal likelihood (Laplace's approximation). No weight may
    be negative: with few rows, correlated tasks would otherwise get large weights that cancel.
    """
    n_tasks = log_odds.shape[1]
    equal, center = np.full(n_tasks, 1 / n_tasks), np.average(log_odds, axis=0, weights=weights)
    coefficients = bounded_logistic_regression(
        log_odds - center, positive, weights, equal.tolist(), 0, alpha
    )
    fitted = coefficients[:-1]
    fitted_log_odds = (log_odds - center) @ fitted + coefficients[-1]
    variances = weights * expit(fitted_log_odds) * expit(-fitted_log_odds)
    gradient, information = _expansion(
        log_odds - center, weights * (positive - expit(fitted_log_odds)), variances, groups
    )

    means = np.vstack([OWN_FRACTION * np.eye(n_tasks) + (1 - OWN_FRACTION) * equal, equal])
    precisions = [*[KNOWN_PRECISION] * n_tasks, alpha]
    coefs, log_evidence = np.empty_like(means), np.empty(len(means))
    for number, (mean, precision) in enumerate(zip(means, precisions, strict=True)):
        root = np.linalg.cholesky(information + precision * np.eye(n_tasks))
        target = np.linalg.solve(root, information @ fitted + gradient + precision * mean)
        coefs[number] = nnls(root.T, target)[0]
        step, deviation = coefs[number] - fitted, coefs[number] - mean
        log_likelihood = step @ gradient - step @ information @ step / 2
        complexity = np.log(np.diag(root) / np.sqrt(precision)).sum()
        log_evidence[number] = log_likelihood - precision * deviation @ deviation / 2 - complexity
    with np.errstate(divide="ignore"):
        posterior = softmax(log_evidence + np.log(prior))
    coef = posterior @ coefs
    # To first order, the averaged weights keep the fitted prevalence if they give the same log-odds
    # at this point. The intercept is chosen so that they do.
    pivot = np.average(log_odds, axis=0, weights=variances)
    return TaskWeights(
        coef, float(coefficients[-1] + (pivot - center) @ fitted - pivot @ coef), posterior
    )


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
