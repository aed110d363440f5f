"""The metrics that scikit-learn lacks, as functions and as scorers for `scoring=`."""

from collections.abc import Callable
from inspect import signature
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d
from sklearn.utils.metadata_routing import MetadataRequest

from succpred.evaluation._metrics import protein_aurocs
from succpred.models import positive_column, scores_and_predictions
from succpred.sites import as_frame, check_aligned, checked_weights, is_table, positive_mask

Function = TypeVar("Function", bound=Callable[..., float])


def _scorer(function: Function) -> Function:
    """Declare to scikit-learn whether a scorer takes sample weights, as `make_scorer` does."""
    takes_weights = "sample_weight" in signature(function).parameters
    request = MetadataRequest(owner=function.__name__)
    request.score.add_request(param="sample_weight", alias=takes_weights)
    vars(function)["get_metadata_routing"] = lambda: request
    # Without metadata routing, a weighted search with several metrics fails if a scorer lacks this.
    vars(function)["_accept_sample_weight"] = lambda: takes_weights
    return function


def specificity_score(
    y_true: Any, y_pred: Any, *, pos_label: Any = None, sample_weight: Any = None
) -> float:
    """Return the specificity: the fraction of unmodified sites that are predicted as unmodified.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_sites,)
        The true and the predicted labels.
    pos_label : label, default=None
        The label of modified sites. Needed unless the labels are 0/1, -1/1 or booleans.
    sample_weight : array-like of shape (n_sites,), default=None
        A weight for each site.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> specificity_score([0, 0, 1], [0, 1, 1])
    0.5
    """
    check_aligned(y_true, y_pred)
    negative = ~positive_mask(y_true, pos_label)
    weights = checked_weights(sample_weight, y_true)
    is_right = (np.asarray(y_true) == np.asarray(y_pred))[negative]
    return float(np.average(is_right, weights=None if weights is None else weights[negative]))


def within_protein_auroc(
    y_true: Any, y_score: Any, proteins: Any, *, pos_label: Any = None
) -> float:
    """Return the mean of each protein's own AUROC, over the proteins that have both classes.

    It measures how well the lysines of one protein are ranked. Unlike the pooled AUROC, it gives a
    model no credit for recognising which proteins have many sites.

    Parameters
    ----------
    y_true, y_score, proteins : array-like of shape (n_sites,)
        Each site's label, score and protein.
    pos_label : label, default=None
        The label of modified sites. Needed unless the labels are 0/1, -1/1 or booleans.

    Returns
    -------
    float
        From 0 to 1; chance level is 0.5.

    Examples
    --------
    >>> within_protein_auroc([1, 0, 1, 0], [0.9, 0.8, 0.2, 0.1], ["A", "A", "B", "B"])
    1.0
    """
    check_aligned(y_true, y_score, proteins)
    scores, numbers = column_or_1d(y_score, dtype=float), pd.factorize(np.asarray(proteins))[0]
    if np.isnan(scores).any() or (numbers < 0).any():
        raise ValueError("y_score or proteins has missing values. Every site needs both.")
    aurocs, _ = protein_aurocs(positive_mask(y_true, pos_label), scores, numbers)
    if not len(aurocs):
        raise ValueError("No protein has both a modified and an unmodified site.")
    return float(aurocs.mean())


@_scorer
def specificity_scorer(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """Return a fitted model's specificity. Pass this function as `scoring=` in scikit-learn.

    The label of modified sites is taken from the model.

    Parameters
    ----------
    estimator : fitted classifier
        The model.
    X : site table, peptides or matrix
        The sites to score the model on.
    y : array-like of shape (n_sites,)
        The label of each site.
    sample_weight : array-like of shape (n_sites,), default=None
        A weight for each site.

    Returns
    -------
    float
        From 0 to 1.
    """
    label = estimator.classes_[positive_column(estimator)]
    check_aligned(X, y)
    return specificity_score(y, estimator.predict(X), pos_label=label, sample_weight=sample_weight)


@_scorer
def within_protein_auroc_scorer(estimator: Any, X: Any, y: Any) -> float:
    """Return a fitted model's within-protein AUROC. Pass this function as `scoring=`.

    Each site's protein is read from the `protein` column of X.

    Parameters
    ----------
    estimator : fitted classifier
        The model.
    X : table with a `protein` column
        The sites to score the model on.
    y : array-like of shape (n_sites,)
        The label of each site.

    Returns
    -------
    float
        From 0 to 1; chance level is 0.5.
    """
    proteins = as_frame(X).get("protein") if is_table(X) else None
    if proteins is None:
        raise ValueError("Within-protein AUROC needs X to have a protein column.")
    label = estimator.classes_[1]  # either class gives the same AUROC
    scores, _ = scores_and_predictions(estimator, X, label)
    return within_protein_auroc(y, scores, proteins, pos_label=label)
