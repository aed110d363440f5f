"""The metrics that scikit-learn lacks, as functions and as scorers for `scoring=`."""

from typing import Any

import numpy as np
from sklearn.metrics import make_scorer
from sklearn.utils import check_consistent_length

from succpred.evaluation._metrics import protein_aurocs
from succpred.models._response import scores_and_calls
from succpred.sites import positive_mask
from succpred.splitting import knows_groups


def specificity_score(y_true: Any, y_pred: Any, *, pos_label: Any = None) -> float:
    """Return the share of unmodified sites that are called unmodified.

    Examples
    --------
    >>> specificity_score([0, 0, 1], [0, 1, 1])
    0.5
    """
    check_consistent_length(y_true, y_pred)
    negative = ~positive_mask(y_true, pos_label)
    return float((np.asarray(y_true) == np.asarray(y_pred))[negative].mean())


def within_protein_auroc(
    y_true: Any, y_score: Any, proteins: Any, *, pos_label: Any = None
) -> float:
    """Return the mean of each protein's own AUROC, over the proteins that have both classes.

    Knowing which proteins have many sites does not raise it.

    Examples
    --------
    >>> within_protein_auroc([1, 0, 1, 0], [0.9, 0.8, 0.2, 0.1], ["A", "A", "B", "B"])
    1.0
    """
    check_consistent_length(y_true, y_score, proteins)
    each = protein_aurocs(positive_mask(y_true, pos_label), np.asarray(y_score), proteins)
    if each.empty:
        raise ValueError("No protein has both a modified and an unmodified site.")
    return float(each["auroc"].mean())


specificity_scorer = make_scorer(specificity_score)
"""`specificity_score` for `scoring=`."""


def within_protein_auroc_scorer(estimator: Any, X: Any, y: Any) -> float:
    """`within_protein_auroc` for `scoring=`. It reads the proteins from X."""
    if "protein" not in getattr(X, "columns", []) and not knows_groups(X):
        raise ValueError("Within-protein AUROC needs X to have a protein column.")
    label = estimator.classes_[1]  # either class gives the same AUROC
    scores, _ = scores_and_calls(estimator, X, label)
    return within_protein_auroc(y, scores, X.get("protein", X.index), pos_label=label)
