"""Checks that no protein is on both sides of a split."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from succpred.sites import as_sites, first_few


def checked_folds(cv: Any, X: Any, positive: np.ndarray, groups: np.ndarray) -> list[Any]:
    """Split X, and warn if a fold cuts through a group."""
    folds = list(cv.split(X, positive))
    if not np.array_equal(np.sort(np.concatenate([b for _, b in folds])), np.arange(len(X))):
        raise ValueError("cv must hold out each site exactly once, as ProteinKFold does.")
    if any(np.isin(groups[held_out], groups[train]).any() for train, held_out in folds):
        warnings.warn(
            "These folds put sites of one protein on both sides, which inflates every score. "
            "Use ProteinKFold.",
            stacklevel=3,
        )
    return folds


def refuse_overlap(X: pd.DataFrame, X_test: pd.DataFrame) -> None:
    """Compare proteins by sequence, and peptides by their protein's name if they have one."""
    if "sequence" in X and "sequence" in X_test:
        sites, seen = as_sites(X_test), set(as_sites(X).sequences)
        shared = X_test["protein"][np.array([s in seen for s in sites.sequences])[sites.owner]]
    else:
        column = "protein" if "protein" in X and "protein" in X_test else "peptide"
        shared = pd.Series(X_test.get(column, []))
        shared = shared[shared.isin(X.get(column, []))]
    if len(shared):
        raise ValueError(
            f"These are in both the training and the test set: {first_few(shared.unique())}. "
            "Remove them from training, for example with drop_homologues."
        )
