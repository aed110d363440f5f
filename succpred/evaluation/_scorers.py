"""The metrics that scikit-learn lacks, as functions and as scorers for `scoring=`."""

from collections.abc import Callable
from inspect import signature
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d
from sklearn.utils.metadata_routing import MetadataRequest

from succpred.evaluation._metrics import protein_aurocs
from succpred.models import positive_column, scores_and_calls
from succpred.sites import as_frame, check_aligned, checked_weights, is_table, positive_mask

Function = TypeVar("Function", bound=Callable[..., float])


def _scorer(function: Function) -> Function:
    """Let a function tell scikit-learn whether it takes weights, as `make_scorer`'s objects do."""
    takes_weights = "sample_weight" in signature(function).parameters
    request = MetadataRequest(owner=function.__name__)
    request.score.add_request(param="sample_weight", alias=takes_weights)
    vars(function)["get_metadata_routing"] = lambda: request
    # Without routing, a weighted search with several metrics asks each scorer this, or fails.
    vars(function)["_accept_sample_weight"] = lambda: takes_weights
    return function


def specificity_score(
    y_true: Any, y_pred: Any, *, pos_label: Any = None, sample_weight: Any = None
) -> float:
    """Return the share of unmodified sites that are called unmodified.

    Parameters
    ----------
    y_true, y_pred : array-like
        The labels and the calls.
    pos_label : label, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    sample_weight : array-like, default=None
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

    Knowing which proteins have many sites does not raise it.

    Parameters
    ----------
    y_true, y_score, proteins : array-like
        Each site's label, score and protein.
    pos_label : label, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.

    Returns
    -------
    float
        From 0 to 1; chance is 0.5.

    Examples
    --------
    >>> within_protein_auroc([1, 0, 1, 0], [0.9, 0.8, 0.2, 0.1], ["A", "A", "B", "B"])
    1.0
    """
    check_aligned(y_true, y_score, proteins)
    scores, numbers = column_or_1d(y_score, dtype=float), pd.factorize(np.asarray(proteins))[0]
    if np.isnan(scores).any() or (numbers < 0).any():
        raise ValueError("Every site needs a score and a protein.")
    aurocs, _ = protein_aurocs(positive_mask(y_true, pos_label), scores, numbers)
    if not len(aurocs):
        raise ValueError("No protein has both a modified and an unmodified site.")
    return float(aurocs.mean())


@_scorer
def specificity_scorer(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """Score specificity, as `scoring=` asks. The model says which label is the modified one.

    Parameters
    ----------
    estimator : fitted classifier
        The model.
    X, y : sites and labels
        What to score it on.
    sample_weight : array-like, default=None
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
    """Score within-protein AUROC, as `scoring=` asks. It reads the proteins from X.

    Parameters
    ----------
    estimator : fitted classifier
        The model.
    X, y : sites and labels
        What to score it on.

    Returns
    -------
    float
        From 0 to 1; chance is 0.5.
    """
    proteins = as_frame(X).get("protein") if is_table(X) else None
    if proteins is None:
        raise ValueError("Within-protein AUROC needs X to have a protein column.")
    label = estimator.classes_[1]  # either class gives the same AUROC
    scores, _ = scores_and_calls(estimator, X, label)
    return within_protein_auroc(y, scores, proteins, pos_label=label)
