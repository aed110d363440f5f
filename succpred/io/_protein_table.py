"""Label whole proteins, to train a model of which proteins are modified."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from succpred.io._search import ConcatenatedProteins
from succpred.names import is_contaminant, is_decoy
from succpred.sequences import ProteinsLike, read_proteins
from succpred.sites import (
    as_frame,
    as_sites,
    check_aligned,
    closest_versions,
    modification_of,
    positive_mask,
    site_table,
    with_modification,
)


def label_proteins(
    proteome: ProteinsLike,
    X: pd.DataFrame,
    y: Any,
    *,
    pos_label: Any = None,
    every_lysine: bool = False,
    modified_peptides: Iterable[str] | None = None,
) -> tuple[pd.DataFrame, np.ndarray]:
    """Label each protein of a proteome by whether it has a modified site.

    Sites are matched to proteins by sequence, so the names need not agree. If a protein's exact
    sequence is not in the proteome, its closest version there is labelled, for example one that
    still has its initial methionine.

    A protein without a confidently localised site is left out, rather than labelled 0, if it may be
    modified: that is, if it has a poorly localised site or shares a modified peptide. The decoys of
    a search database are left out too, as are its contaminants without a site.

    Read more in the [user guide](../training.md#a-model-of-a-whole-proteome).

    Parameters
    ----------
    proteome : path, open file, str, mapping or SeqRecords
        All proteins of the organism, in any form that `lysine_sites` accepts.
    X : DataFrame with n_sites rows
        The site table of the study. Sites in proteins outside `proteome` are left out, with a
        warning. If they are the majority, as with another species' proteome, that is an error.
    y : array-like of shape (n_sites,)
        The labels of X.
    pos_label : int or str, default=None
        The label of modified sites. Required unless the labels are 0/1, -1/1 or booleans.
    every_lysine : bool, default=False
        If True, label lysines instead of proteins. The result has the rows of X for the modified
        proteins, followed by every lysine of the other proteins, labelled 0.
    modified_peptides : list of str, default=None
        Peptides that may be modified. Proteins that contain one are not labelled 0. The default is
        `X.attrs["modified_peptides"]`, which `read_sites` sets. Pass that list yourself if X has
        lost its `attrs`, as happens in a merge or a CSV file.

    Returns
    -------
    proteins : DataFrame with n_proteins rows
        A site table with one row for each distinct sequence that has a lysine, namely its first
        lysine. `attrs["left_out"]` counts anything that was left out.
    labels : ndarray of shape (n_proteins,)
        1 for proteins with a modified site, and 0 for the others.

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> proteome = {"A": "MKVLAK", "B": "MSTKE"}
    >>> proteins, labels = label_proteins(proteome, lysine_sites(proteome), [0, 1, 0])
    >>> proteins["protein"].tolist(), labels.tolist()
    (['A', 'B'], [1, 0])
    """
    check_aligned(X, y)
    sites = as_sites(X)
    positive = positive_mask(y, pos_label, both_classes=False)
    sequences = {name: text for name, text in read_proteins(proteome) if not is_decoy(name)}
    lysines = site_table(sequences)
    table = lysines.drop_duplicates("sequence", ignore_index=True)
    versions = closest_versions(sites, as_sites(table))[sites.owner]
    n_outside = _sites_outside(versions[positive])
    labels = np.isin(np.arange(len(table)), versions[positive])

    if modified_peptides is None:
        modified_peptides = getattr(X, "attrs", {}).get("modified_peptides", ())
    in_doubt = ~labels & _contains_any(table, modified_peptides)
    is_unmodified = ~labels & ~in_doubt & ~table["protein"].map(is_contaminant).to_numpy(bool)
    if every_lysine:
        own = np.isin(sites.owner, sites.owner[positive]) & (versions >= 0)
        others = lysines[lysines["protein"].isin(table["protein"][is_unmodified])]
        table = _stacked(as_frame(X).loc[own], others)
        labels = np.append(positive[own], np.zeros(len(others)))
    else:
        kept = labels | is_unmodified
        table, labels = table[kept].reset_index(drop=True), labels[kept]

    if name := modification_of(X):
        table = with_modification(table, name)
    counts = {"sites outside the proteome": n_outside, "proteins in doubt": int(in_doubt.sum())}
    left_out = {reason: count for reason, count in counts.items() if count}
    table.attrs = {"left_out": left_out} if left_out else {}
    if left_out:
        kept_sites = f"{positive.sum() - n_outside:,} of {positive.sum():,} sites"
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items())
        warnings.warn(f"Labelled the proteome with {kept_sites}. Left out {reasons}.", stacklevel=2)
    return table, labels.astype(int)


def _sites_outside(versions: np.ndarray) -> int:
    """Count the sites whose protein is not in the proteome. Raise if they are the majority."""
    n_outside = int((versions < 0).sum())
    if n_outside == len(versions):
        raise ValueError("No protein with a modified site has its sequence in this proteome.")
    if 2 * n_outside > len(versions):
        raise ValueError(
            f"Only {len(versions) - n_outside:,} of {len(versions):,} sites are in proteins of "
            "this proteome. Check that it is from the study's species. To use only part of the "
            "study, select those rows of X and y first."
        )
    return n_outside


def _contains_any(proteins: pd.DataFrame, peptides: Iterable[str]) -> np.ndarray:
    """Return a mask of the proteins that contain any of the peptides."""
    if isinstance(peptides, str):
        raise TypeError("modified_peptides must be a list of peptides; got one string.")
    contains = np.zeros(len(proteins), dtype=bool)
    if wanted := [peptide.upper() for peptide in peptides]:
        names = proteins["protein"].to_numpy(object)
        text = ConcatenatedProteins(dict(zip(names, proteins["sequence"], strict=True)))
        starts = text.offsets(names, np.ones(len(names), dtype=int))
        for _, offsets in text.occurrences(np.array(wanted, dtype=object)):
            contains[starts.searchsorted(offsets, "right") - 1] = True
    return contains


def _stacked(*tables: pd.DataFrame) -> pd.DataFrame:
    """Stack the shared columns of site tables, with each sequence still stored once."""
    texts = dict.fromkeys(text for table in tables for text in table["sequence"].unique())
    kind = {"sequence": pd.CategoricalDtype(list(texts))}
    return pd.concat([table.astype(kind) for table in tables], ignore_index=True, join="inner")
