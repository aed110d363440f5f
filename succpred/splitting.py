"""Folds by protein and by homology."""

import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.utils import check_consistent_length

from succpred._mmseqs import homologous_pairs
from succpred.io import ProteinsLike, read_proteins
from succpred.sites import GROUP_INDEX, Sites, as_sites, protein_groups


class ProteinKFold(StratifiedGroupKFold):
    """Stratified folds that never split a protein, or proteins with one sequence.

    It takes the groups from `groups`, else from X's columns, else from the index that
    `SiteIndexer` gives X inside a Pipeline.

    Parameters
    ----------
    n_splits : int
    identity : float, optional
        Also keep together proteins that are at least this identical, such as 0.3, directly or
        through others. It needs whole proteins and MMseqs2.
    shuffle : bool
    random_state : int, RandomState or None

    Examples
    --------
    >>> from succpred.datasets import make_sites
    >>> X, y = make_sites()
    >>> train, test = next(ProteinKFold(3).split(X, y))
    >>> set(X["protein"][train]) & set(X["protein"][test])
    set()
    """

    def __init__(
        self,
        n_splits: int = 5,
        *,
        identity: float | None = None,
        shuffle: bool = False,
        random_state: Any = None,
    ) -> None:
        super().__init__(n_splits, shuffle=shuffle, random_state=random_state)
        self.identity = identity

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the rows of each training and test fold."""
        if groups is None:
            groups = row_groups(X, self.identity)
        elif self.identity is not None:
            raise ValueError("Give either groups or identity, since each decides the groups.")
        groups = pd.factorize(np.asarray(groups))[0]
        if (count := groups.max(initial=-1) + 1) < self.n_splits:
            raise ValueError(f"{count} separate proteins cannot fill {self.n_splits} folds.")
        return super().split(X, np.zeros(len(groups), dtype=int) if y is None else y, groups)


def knows_groups(X: Any) -> bool:
    """Tell whether the index of a feature matrix carries protein groups."""
    return isinstance(X, pd.DataFrame) and X.index.name == GROUP_INDEX


def row_groups(X: Any, identity: float | None = None) -> np.ndarray:
    """Number the rows of X by the protein, or family, that they must stay with."""
    is_table = isinstance(X, pd.DataFrame)
    if is_table and "peptide" not in X and "sequence" not in X:
        if identity is None and "protein" in X:
            return pd.factorize(X["protein"])[0]
        if identity is None and knows_groups(X):
            return X.index.to_numpy()
    elif is_table or isinstance(next(np.asarray(X, dtype=object).flat, None), str):
        sites = as_sites(X)
        if identity is not None:
            return protein_groups(X, sites, _families(_whole_proteins(sites), identity))
        if not (is_table and "protein" in X):
            warnings.warn(
                "These peptides name no proteins, so only identical ones stay in one fold and "
                "scores may be optimistic. Pass a DataFrame with the columns protein and peptide.",
                stacklevel=3,
            )
        return protein_groups(X, sites)
    if identity is not None:
        raise ValueError("identity= needs the site table, so use it for the outer folds only.")
    raise ValueError(
        "ProteinKFold cannot tell the proteins from these numbers. Pass the site table as X, or "
        "pass groups=. Inside a Pipeline, start with SiteIndexer() and call "
        'set_output(transform="pandas").'
    )


def drop_homologues(
    X: pd.DataFrame, y: Any, test: pd.DataFrame | ProteinsLike, *, identity: float = 0.3
) -> tuple[pd.DataFrame, Any]:
    """Drop the training proteins that resemble any test protein. It needs MMseqs2.

    Two proteins resemble each other if an alignment with E ≤ 0.001 covers half of the shorter one
    at `identity` or more.

    Parameters
    ----------
    X, y : site table and labels
        The training sites.
    test : site table, or what `lysine_sites` takes
        The proteins to keep clear of.
    identity : float

    Returns
    -------
    X, y
        The rows that remain.
    """
    check_consistent_length(X, y)
    sites = as_sites(X)
    if isinstance(test, pd.DataFrame):
        queries = _whole_proteins(as_sites(test))
    else:
        queries = tuple(sequence for _, sequence in read_proteins(test))
    targets, copy_of = np.unique(np.array(_whole_proteins(sites), object), return_inverse=True)
    resembling = homologous_pairs(queries, targets.tolist(), identity)[:, 1]
    kept = ~np.isin(copy_of[sites.owner], resembling)
    return X[kept], (y if isinstance(y, pd.Series) else np.asarray(y))[kept]


def _whole_proteins(sites: Sites) -> tuple[str, ...]:
    if sites.peptide_flank is not None:
        raise ValueError("Homology is judged on whole proteins, and these are peptides.")
    return tuple(sites.sequences)


@lru_cache(maxsize=2)  # a comparison splits the same proteins once for each model
def _families(sequences: tuple[str, ...], identity: float) -> np.ndarray:
    return homologous_pairs(sequences, sequences, identity)
