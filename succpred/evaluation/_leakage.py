"""Preventing data leakage: no model is scored on proteins that it was trained on."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from succpred.models import model_facts, training_rows, unknown_training_reason
from succpred.sites import as_sites, first_few, overlapping_rows, protein_numbers

# A test set is refused if more than this fraction of its sites have near-duplicates in training.
MAX_OVERLAP = 0.25


def trainable_rows(X: pd.DataFrame, X_test: pd.DataFrame, notes: list[str]) -> np.ndarray:
    """Return the rows of X that have no near-duplicate in the test set.

    Raise a ValueError if the two sets share a protein, or overlap too much for an independent test.
    """
    in_test, shared = overlapping_rows(X, X_test)
    if "sequence" in X and "sequence" in X_test:
        sites, seen = as_sites(X_test), set(as_sites(X).sequences)
        same = np.array([sequence in seen for sequence in sites.sequences])[sites.owner]
    elif "protein" in X and "protein" in X_test:
        # Different peptides of one protein have no residues in common, so compare the names.
        numbers = protein_numbers(pd.concat([X["protein"], X_test["protein"]]))
        same = np.isin(numbers[len(X) :], numbers[: len(X)])
    else:
        same = np.zeros(len(X_test), dtype=bool)
    if same.any() or shared.mean() > MAX_OVERLAP or in_test.all():
        raise ValueError(
            "These sequences, or near-duplicates of them, are in both the training and the test "
            f"set: {_names(X_test[same | shared])}. "
            "Remove them from training, for example with drop_homologues."
        )
    if in_test.any():
        warn_and_note(
            notes,
            f"Left {in_test.sum():,} sites out of training, because they have near-duplicates in "
            f"the test set: {_names(X[in_test])}.",
        )
    return np.flatnonzero(~in_test)


def unseen_rows(
    fitted: Mapping[str, list[Any]], X: pd.DataFrame, groups: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Return the rows of X whose proteins none of these fitted models was trained on.

    Warn if a model cannot tell what it was trained on. Its rows are kept.
    """
    in_training = np.zeros(len(X), dtype=bool)
    for name, models in fitted.items():
        for facts in map(model_facts, models):
            found = training_rows(facts, as_sites(X), X.get("protein"))
            in_training |= found.to_numpy(bool, na_value=False)
            note = f"{name} {unknown_training_reason(facts)} If so, its scores are too high."
            if found.isna().any() and note not in notes:
                warn_and_note(notes, note)
    seen = np.isin(groups, groups[in_training])
    reason = "a fitted model was trained on their proteins, or on near-duplicates of them"
    if seen.all():
        raise ValueError(
            f"None of these sites can be used for testing, because {reason}. To train a model "
            "again in each fold, pass clone(model), without FrozenEstimator."
        )
    if seen.any():
        count = f"{seen.sum():,} of {len(X):,} sites"
        warn_and_note(
            notes, f"Left {count} out of the scores, because {reason}: {_names(X[seen])}."
        )
    return np.flatnonzero(~seen)


def rows_scored_by_all(
    given: Mapping[str, np.ndarray], positive: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Return the rows that have a score from every tool.

    A tool may have skipped the hard sites, so a fair comparison leaves them out for every model.
    """
    shared = np.ones(len(positive), dtype=bool)
    for name, scores in given.items():
        if (missing := np.isnan(scores)).any():
            warn_and_note(
                notes,
                f"Left {missing.sum():,} of {len(missing):,} sites ({positive[missing].sum():,} "
                f"modified) out of every model's scores, because {name} has none for them.",
            )
        shared &= ~missing
    if not shared.any():
        raise ValueError(f"No site has a score from each of {list(given)}.")
    return np.flatnonzero(shared)


def warn_and_note(notes: list[str], note: str) -> None:
    """Issue a warning, and also record it in the notes that the result prints."""
    notes.append(note)
    warnings.warn(note, stacklevel=4)


def _names(X: pd.DataFrame) -> str:
    """List the first few proteins of X for a message, or its peptides if it names none."""
    return first_few(X["protein" if "protein" in X else "peptide"].unique())
