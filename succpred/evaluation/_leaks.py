"""Keeping what a model has seen out of what it is scored on."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from succpred.models import model_facts, training_rows, why_unsure
from succpred.sites import as_sites, first_few, overlapping_rows, protein_numbers

MAX_SHARED = 0.25  # of the test sites; with more, it is the training set over again


def clear_of_test(X: pd.DataFrame, X_test: pd.DataFrame, notes: list[str]) -> np.ndarray:
    """Return the rows of X that may be trained on, or refuse a test set that is none."""
    in_test, shared = overlapping_rows(X, X_test)
    if "sequence" in X and "sequence" in X_test:
        sites, seen = as_sites(X_test), set(as_sites(X).sequences)
        same = np.array([sequence in seen for sequence in sites.sequences])[sites.owner]
    elif "protein" in X and "protein" in X_test:  # other windows of a protein share only its name
        numbers = protein_numbers(pd.concat([X["protein"], X_test["protein"]]))
        same = np.isin(numbers[len(X) :], numbers[: len(X)])
    else:
        same = np.zeros(len(X_test), dtype=bool)
    if same.any() or shared.mean() > MAX_SHARED or in_test.all():
        raise ValueError(
            f"These are in both the training and the test set: {_names(X_test[same | shared])}. "
            "Remove them from training, for example with drop_homologues."
        )
    if in_test.any():
        tell(
            notes,
            f"Left {in_test.sum():,} sites out of training, because they have near copies in the "
            f"test set: {_names(X[in_test])}.",
        )
    return np.flatnonzero(~in_test)


def unseen_rows(
    fitted: Mapping[str, list[Any]], X: pd.DataFrame, groups: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Return the rows of X whose proteins none of these fitted models knows it was trained on."""
    held = np.zeros(len(X), dtype=bool)
    for name, models in fitted.items():
        for facts in map(model_facts, models):
            own = training_rows(facts, as_sites(X), X.get("protein"))
            held |= own.to_numpy(bool, na_value=False)
            note = f"{name} {why_unsure(facts)} If so, its scores are too high."
            if own.isna().any() and note not in notes:
                tell(notes, note)
    seen = np.isin(groups, groups[held])
    reason = "a fitted model was trained on their proteins, or on near copies"
    if seen.all():
        raise ValueError(
            f"None of these sites is a test, because {reason}. To train a model again in each "
            "fold, pass clone(model), without FrozenEstimator."
        )
    if seen.any():
        count = f"{seen.sum():,} of {len(X):,} sites"
        tell(notes, f"Left {count} out of the scores, because {reason}: {_names(X[seen])}.")
    return np.flatnonzero(~seen)


def shared_rows(
    given: Mapping[str, np.ndarray], positive: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Return the rows that all these scores cover. A tool may have skipped the hard ones."""
    shared = np.ones(len(positive), dtype=bool)
    for name, scores in given.items():
        if (missing := np.isnan(scores)).any():
            tell(
                notes,
                f"Left {missing.sum():,} of {len(missing):,} sites ({positive[missing].sum():,} "
                f"modified) out of every model's scores, because {name} has none for them.",
            )
        shared &= ~missing
    if not shared.any():
        raise ValueError(f"No site has a score from each of {list(given)}.")
    return np.flatnonzero(shared)


def tell(notes: list[str], note: str) -> None:
    """Warn now, and keep the note for the result, which outlives the warning."""
    notes.append(note)
    warnings.warn(note, stacklevel=4)


def _names(X: pd.DataFrame) -> str:
    return first_few(X["protein" if "protein" in X else "peptide"].unique())
