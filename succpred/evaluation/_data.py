"""Validating the input of `evaluate`, which is either sites or a matrix of their features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from succpred.sites import (
    Sites,
    as_frame,
    as_sites,
    check_aligned,
    first_few,
    is_table,
    protein_groups,
)


@dataclass(frozen=True)
class EvaluationData:
    """The training data and the scored data. Without a test set, they are the same."""

    train: Any
    test: Any
    table: pd.DataFrame  # the scored rows as a site table; for a matrix, only their `protein`
    proteins: np.ndarray  # an integer for each scored row's protein: the unit of the bootstrap
    groups: np.ndarray | None  # each scored row's value of `groups=`
    sites: list[Sites]  # the sites of X and of any test set; empty for a matrix

    @property
    def is_matrix(self) -> bool:
        return not self.sites


def checked_data(X: Any, y: Any, test: tuple[Any, Any] | None, groups: Any) -> EvaluationData:
    """Validate the data, and find each scored row's protein and group."""
    X_test, y_test = (X, y) if test is None else test
    given = [X] if test is None else [X, X_test]
    sites = [] if _is_matrix(X_test, groups) else list(map(as_sites, given))
    check_aligned(X, y)
    check_aligned(X_test, y_test)
    labels = None if groups is None else _group_labels(X_test, groups)
    if sites:
        table = as_frame(X_test)
        return EvaluationData(
            as_frame(X), table, table, protein_groups(table, sites[-1]), labels, sites
        )
    X, X_test = _features(X, groups), _features(X_test, groups)
    index = X_test.index if isinstance(X_test, pd.DataFrame) else pd.RangeIndex(len(y_test))
    table = pd.DataFrame({} if labels is None else {"protein": labels}, index)
    proteins = np.arange(len(table)) if labels is None else pd.factorize(labels, sort=True)[0]
    return EvaluationData(X, X_test, table, proteins, labels, sites)


def _is_matrix(X: Any, groups: Any) -> bool:
    """Return whether X holds features rather than sites.

    A table holds features if it has no text column, apart from the one that `groups` names.
    """
    if not is_table(X):
        return issparse(X) or (np.ndim(X) == 2 and np.asarray(X).dtype.kind in "biuf")
    kinds = as_frame(_features(X, groups)).dtypes
    has_text = any(map(pd.api.types.is_string_dtype, kinds))
    return not has_text and not {"sequence", "peptide"} & set(as_frame(X).columns)


def _features(X: Any, groups: Any) -> Any:
    """Return the matrix in a form that can be indexed by row, without the column of groups."""
    if is_table(X):
        return as_frame(X).drop(columns=groups, errors="ignore") if isinstance(groups, str) else X
    return X.tocsr() if issparse(X) else np.asarray(X)


def _group_labels(X: Any, groups: Any) -> np.ndarray:
    """Return each row's group. `groups` is the name of a column of X, or the values themselves."""
    if isinstance(groups, str):
        columns = list(as_frame(X).columns) if is_table(X) else []
        if groups not in columns:
            listed = first_few(columns, 10) or "X has no named columns"
            raise ValueError(f"groups={groups!r} is not one of X's columns: {listed}.")
        groups = as_frame(X)[groups]
    check_aligned(X, groups)
    if pd.isna(labels := np.asarray(groups)).any():
        raise ValueError("groups has missing values. It must give every site a group.")
    return labels
