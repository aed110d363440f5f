"""X and y for a model of whole proteins."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from succpred.io._search import Text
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

    Proteins are joined to sites by their residues, so their names need not agree. A protein whose
    exact sequence is not in the proteome labels its closest version there, such as one with its
    first methionine.

    A protein that has no sure site but may be modified, because it has a poorly localised site or
    shares a modified peptide, is left out. So are a search database's decoys and contaminants.

    Parameters
    ----------
    proteome : what `lysine_sites` takes
        Every protein of the organism.
    X, y : site table and labels
        The known sites. Those in proteins outside `proteome` are left out with a warning. It is an
        error if they are the majority, as with the proteome of another species.
    pos_label : label, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    every_lysine : bool, default=False
        Label lysines instead: the rows of X for the modified proteins, and then every lysine of
        the other proteins, as 0.
    modified_peptides : list of str, default=None
        Peptides that may be modified, so that the proteins which hold them are not labelled 0. By
        default `X.attrs["modified_peptides"]`, from `read_sites`. Pass that list yourself if X has
        lost its `attrs`, as in a merge or a CSV file.

    Returns
    -------
    proteins : DataFrame
        A site table with one row, the first lysine, for each distinct sequence that has one. If
        anything was left out, `attrs["left_out"]` counts it.
    labels : ndarray of 0 and 1
        Whether each has a modified site.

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
    in_doubt = ~labels & _holds_any(table, modified_peptides)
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
    """Count the sites whose protein has no version in the proteome, and refuse a majority."""
    n_outside = int((versions < 0).sum())
    if n_outside == len(versions):
        raise ValueError("No protein with a modified site has its sequence in this proteome.")
    if 2 * n_outside > len(versions):
        raise ValueError(
            f"Only {len(versions) - n_outside:,} of {len(versions):,} sites are in proteins of "
            "this proteome. Is it of the study's species? If you mean to use only a part of the "
            "study, select those rows of X and y first."
        )
    return n_outside


def _holds_any(proteins: pd.DataFrame, peptides: Iterable[str]) -> np.ndarray:
    """Tell which of a table's proteins hold one of the peptides."""
    if isinstance(peptides, str):
        raise TypeError("modified_peptides is a list of peptides; got one string.")
    holds = np.zeros(len(proteins), dtype=bool)
    if wanted := [peptide.upper() for peptide in peptides]:
        names = proteins["protein"].to_numpy(object)
        text = Text(dict(zip(names, proteins["sequence"], strict=True)))
        starts = text.offsets(names, np.ones(len(names), dtype=int))
        for _, offsets in text.occurrences(np.array(wanted, dtype=object)):
            holds[starts.searchsorted(offsets, "right") - 1] = True
    return holds


def _stacked(*tables: pd.DataFrame) -> pd.DataFrame:
    """Stack the shared columns of site tables, with each sequence still stored once."""
    texts = dict.fromkeys(text for table in tables for text in table["sequence"].unique())
    kind = {"sequence": pd.CategoricalDtype(list(texts))}
    return pd.concat([table.astype(kind) for table in tables], ignore_index=True, join="inner")
