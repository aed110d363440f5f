"""Scores that `evaluate` uses without fitting: those of a frozen model or of another tool."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from succpred.evaluation._fitting import Predictions
from succpred.models import model_facts, scores_and_predictions
from succpred.names import NameIndex
from succpred.sites import as_frame, first_few, is_table

_KEY = ["protein", "position"]


def given_predictions(
    name: str, given: Any, X: Any, threshold: float | None, pos_label: Any
) -> Predictions:
    """Return the scores and predicted labels of X. A score is NaN if a table lacks the site."""
    if isinstance(given, FrozenEstimator):
        # A frozen model keeps the labels that it was trained with, which need not be those of y.
        # Use y's positive label only if the model has that class and records none of its own.
        shares_label = model_facts(given).pos_label is None and pos_label in list(given.classes_)
        return scores_and_predictions(given, X, pos_label if shares_label else None)
    if isinstance(given, pd.Series) and list(given.index.names) == _KEY != list(X.index.names):
        given = given.to_frame("score")
    scores = _by_site(name, as_frame(given), X) if is_table(given) else _by_row(name, given, X)
    if threshold is None and np.isin(scores[~np.isnan(scores)], [0, 1]).all():
        threshold = 1  # the scores are predicted labels already
    return scores, None if threshold is None else scores >= threshold


def _by_row(name: str, given: Any, X: pd.DataFrame) -> np.ndarray:
    """Validate an array of scores that is in the order of X's rows."""
    if isinstance(given, pd.Series) and not given.index.equals(X.index):
        raise ValueError(
            f"The index of {name!r} is not that of the evaluated sites. Reindex it, or pass "
            ".to_numpy() if it is already in their order."
        )
    scores = np.asarray(given, dtype=float)
    if scores.shape != (len(X),) or not np.isfinite(scores).all():
        raise ValueError(
            f"{name!r} must be a model, a table of protein, position and score, or a finite score "
            f"for each of {len(X)} sites."
        )
    return scores


def _by_site(name: str, table: pd.DataFrame, X: pd.DataFrame) -> np.ndarray:
    """Look up each of X's sites in a table of scores, by protein and position."""
    if not set(_KEY) <= set(X):
        raise ValueError(f"{name!r} is matched by protein and position, so X needs both columns.")
    table = _checked(name, table)
    proteins = X["protein"].astype(str)
    index, their_proteins = NameIndex(proteins.unique()), table["protein"].unique()
    table["protein"] = table["protein"].map({each: index.find(each) for each in their_proteins})
    scores = table.dropna().groupby(_KEY)["score"].agg(["min", "max"])

    def scores_at(shift: int) -> pd.DataFrame:
        places = pd.to_numeric(X["position"]).astype(float) + shift
        return scores.reindex(pd.MultiIndex.from_arrays([proteins, places]))

    found = scores_at(0)
    # With 0-based positions, adjacent lysines would still match, and get each other's scores.
    if scores_at(-1)["min"].count() > 2 * found["min"].count():
        raise ValueError(f"{name!r} seems to count positions from 0. Add 1 to them.")
    if not found["min"].count():
        raise ValueError(
            f"{name!r} scores none of the sites. Its proteins are {first_few(their_proteins, 3)}, "
            f"and those of X are {first_few(proteins.unique(), 3)}."
        )
    # Tolerate rounding: a tool's scores for one site can differ in their last digits between runs.
    if len(conflicts := found.index[~np.isclose(found["min"], found["max"], equal_nan=True)]):
        sites = [f"{protein} {position:g}" for protein, position in conflicts]
        raise ValueError(f"{name!r} has different scores for one site: {first_few(sites)}.")
    return found["max"].to_numpy()


def _checked(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Validate a table of scores, and return its three columns with the right types."""
    table = table.reset_index(drop="protein" not in table.index.names or "protein" in table)
    if any(list(table).count(column) != 1 for column in [*_KEY, "score"]):
        raise ValueError(
            f"{name!r} needs the columns protein, position and score, and has "
            f"{first_few(list(table), 10)}. Rename them."
        )
    numbers = table[["position", "score"]].apply(pd.to_numeric, errors="coerce").astype(float)
    for column, values in numbers.items():
        if (bad := table[column].notna() & ~np.isfinite(values)).any():
            value = table[column][bad].iloc[0]
            raise ValueError(f"{name!r} has the {column} {value}, which is not a finite number.")
    return numbers.assign(protein=table["protein"].map(str))
