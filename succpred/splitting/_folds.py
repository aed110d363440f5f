"""Cross-validation folds that keep each protein, or each homology cluster, together."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from succpred._mmseqs import homologous_pairs
from succpred.sequences import ProteinsLike, read_proteins
from succpred.sites import (
    Sites,
    as_frame,
    as_sites,
    check_aligned,
    is_table,
    protein_groups,
    protein_numbers,
)

Fold = tuple[np.ndarray, np.ndarray]

_HOW_TO_GIVE_GROUPS = (
    "A numeric matrix does not say which protein each row is from: pass groups=, or build the "
    "Pipeline with make_site_pipeline. If the rows are independent, pass a splitter such as "
    "StratifiedKFold()."
)


class ProteinKFold(StratifiedGroupKFold):
    """Stratified k-fold cross-validation that keeps each protein's sites in one fold.

    This prevents data leakage between sites of the same protein. Near-duplicate sequences, such as
    isoforms, tagged constructs and other versions of a sequence, are detected from their residues
    and also stay together. The groups are derived from X's columns, unless you pass `groups`. If X
    is a numeric matrix, `groups` is required; succpred's Pipelines pass it to their steps. The
    folds do not depend on the order of the rows.

    Read more in the [user guide](../evaluation.md#choose-the-folds).

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    identity : float, default=None
        Also keep each homology cluster in one fold. A cluster joins proteins with at least this
        sequence identity, such as 0.3, either directly or through other proteins (single linkage).
        This needs whole proteins and MMseqs2, whose results are cached on disk.
    shuffle : bool, default=False
        Assign the groups to the folds in a random order.
    random_state : int, RandomState or None, default=None
        Seeds the shuffle.

    See Also
    --------
    drop_homologues : Remove the homologues of a test set from a training set.
    evaluate : Uses these folds by default.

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

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Fold]:
        """Generate the row indices of each training and test fold.

        Parameters
        ----------
        X : site table, peptides or array-like of shape (n_sites, n_features)
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            The labels, used to give the folds a similar prevalence. With None, the folds are not
            stratified.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay in one fold. By default, the groups are derived from X. It
            cannot be combined with `identity`.

        Yields
        ------
        train : ndarray of int
            The positions of the training rows.
        test : ndarray of int
            The positions of the test rows.
        """
        check_aligned(X, y, groups)
        if groups is None:
            groups = row_groups(X, self.identity)
        elif self.identity is not None:
            raise ValueError("Give either groups or identity, since each defines the groups.")
        groups = pd.factorize(np.asarray(groups), sort=True)[0]
        if (count := groups.max(initial=-1) + 1) < self.n_splits:
            raise ValueError(
                f"There is too little data: {count} separate proteins cannot fill "
                f"{self.n_splits} folds."
            )
        return super().split(X, np.zeros(len(groups), dtype=int) if y is None else y, groups)


def as_splitter(cv: Any, random_state: Any) -> Any:
    """Return a splitter for `cv`. A number means that many shuffled folds by protein."""
    if isinstance(cv, Integral):
        return ProteinKFold(int(cv), shuffle=True, random_state=random_state)
    return check_cv(cv)


def inner_folds(cv: Any, X: Any, y: Any, groups: Any = None) -> tuple[list[Fold], Any]:
    """Return the folds of an estimator's inner cross-validation, and each row's group.

    A number as `cv` means folds by protein. The groups are for estimators nested in this one.
    """
    check_aligned(X, y, groups)
    known = known_groups(X) if groups is None else np.asarray(groups)
    if isinstance(cv, Integral) and known is None:
        problem = f"cv={cv} splits by row, so scores may be optimistic."
        warnings.warn(f"{problem} {_HOW_TO_GIVE_GROUPS}", stacklevel=3)
        known = np.arange(len(y))  # so that nested estimators do not repeat the warning
    elif isinstance(cv, Integral):
        cv, groups = ProteinKFold(int(cv)), known
    splitter = check_cv(cv, y, classifier=True)
    is_from_sklearn = type(splitter).__module__.startswith("sklearn.")
    if is_from_sklearn and not uses_groups(splitter):
        groups = None  # or it would warn that it ignores them
    return list(splitter.split(X, y, groups)), known


def uses_groups(cv: Any) -> bool:
    """Return whether `cv` is a splitter that needs `groups`, such as `GroupKFold`."""
    return hasattr(cv, "split") and bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def known_groups(X: Any) -> np.ndarray | None:
    """Derive each row's protein group from X, or return None if X is a numeric matrix."""
    columns = _columns(X)
    if {"peptide", "sequence"} & columns:
        return protein_groups(X, as_sites(X))
    return protein_numbers(as_frame(X)["protein"]) if "protein" in columns else None


def row_groups(X: Any, identity: float | None = None) -> np.ndarray:
    """Return each row's protein group or, with `identity`, its homology cluster."""
    columns = _columns(X)
    holds_sites = bool({"peptide", "sequence"} & columns)
    if identity is not None:
        if not holds_sites:
            raise ValueError(
                "identity= needs the protein sequences in a site table, so use it for the outer "
                "folds only."
            )
        proteins = _whole_proteins(sites := as_sites(X))
        return protein_groups(X, sites, homologous_pairs(proteins, proteins, identity))
    if (groups := known_groups(X)) is None:
        raise ValueError(f"ProteinKFold cannot find the proteins in X. {_HOW_TO_GIVE_GROUPS}")
    if holds_sites and "protein" not in columns:
        warnings.warn(
            "These peptides name no proteins, so only near-duplicate peptides stay in one fold "
            "and scores may be optimistic. Pass a DataFrame with the columns protein and peptide.",
            stacklevel=3,
        )
    return groups


def drop_homologues(
    X: pd.DataFrame, y: Any, test: pd.DataFrame | ProteinsLike, *, identity: float = 0.3
) -> tuple[pd.DataFrame, Any]:
    """Remove the training proteins that are homologous to any test protein. Needs MMseqs2.

    Two proteins count as homologues if an alignment with E ≤ 0.001 covers at least half of the
    shorter one, with a sequence identity of at least `identity`.

    Read more in the [user guide](../evaluation.md).

    Parameters
    ----------
    X : site table
        The training sites.
    y : array-like of shape (n_sites,)
        Their labels.
    test : site table, or any input that `lysine_sites` accepts
        The test proteins.
    identity : float, default=0.3
        The smallest fraction of identical residues at which proteins count as homologues.

    Returns
    -------
    X : DataFrame
        The rows that remain.
    y : ndarray or Series
        Their labels.

    References
    ----------
    Steinegger and Söding 2017 (MMseqs2), doi:10.1038/nbt.3988.
    """
    check_aligned(X, y)
    sites = as_sites(X)
    if is_table(test):
        queries = _whole_proteins(as_sites(test))
    else:
        queries = [sequence for _, sequence in read_proteins(test)]
    homologous = homologous_pairs(queries, _whole_proteins(sites), identity)[:, 1]
    kept = ~np.isin(sites.owner, homologous)
    return as_frame(X)[kept], (y if isinstance(y, pd.Series) else np.asarray(y))[kept]


def _columns(X: Any) -> set[str]:
    """Return X's column names without converting X. Plain strings count as a `peptide` column."""
    if is_table(X):
        return set(X.column_names if hasattr(X, "column_names") else X.columns)
    first = X.flat[:1] if isinstance(X, np.ndarray) else np.asarray(X, dtype=object).flat[:1]
    return {"peptide" for value in first if isinstance(value, str)}


def _whole_proteins(sites: Sites) -> list[str]:
    if sites.peptide_flank is not None:
        raise ValueError(
            "Homology can only be determined from whole proteins, but these are peptides. Pass a "
            "site table with the columns protein, position and sequence."
        )
    return sites.sequences
