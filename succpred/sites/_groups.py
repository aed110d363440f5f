"""Grouping rows by protein, so that a protein and its near-duplicates stay in one fold."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from succpred.names import protein_keys
from succpred.sites._fingerprints import (
    fingerprint_flank,
    near_duplicate_pairs,
    sequence_fingerprints,
)
from succpred.sites._sites import Sites
from succpred.sites._validation import SitesLike, as_frame, as_sites


def connected_groups(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Label the connected components of `size` items, where `first[i]` is linked to `second[i]`."""
    links = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1]


def protein_groups(X: SitesLike, sites: Sites, alike: np.ndarray | None = None) -> np.ndarray:
    """Return a group number for each row, shared by each protein and its near-duplicates.

    Rows belong to the same protein if they have the same name or the same sequence. `alike` holds
    further pairs of sequence indices to put in one group, such as homologues. The numbers do not
    depend on the order of the rows.
    """
    if not len(sites):
        return np.zeros(0, dtype=np.intp)
    protein = _proteins(X, sites)
    owner, fingerprint = sequence_fingerprints(sites, fingerprint_flank(sites))
    links = near_duplicate_pairs(protein[owner], fingerprint)
    if alike is not None:
        links = np.vstack([links, protein[alike]])
    return connected_groups(protein.max() + 1, *links.T)[protein[sites.owner]]


def protein_numbers(names: pd.Series) -> np.ndarray:
    """Give the same number to all the names of one protein, and -1 to a missing name."""
    number, distinct = pd.factorize(names)
    keys = pd.Series(list(map(protein_keys, distinct)), dtype=object).explode()
    key, spellings = pd.factorize(keys, sort=True)
    first_key = key[~keys.index.duplicated()]
    protein = connected_groups(len(spellings), key, first_key[keys.index])[first_key]
    return np.append(protein, [-1])[number]


def overlapping_rows(first: SitesLike, second: SitesLike) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask for each table, True for the rows that overlap with the other table.

    A row overlaps if its window, its protein or a near-duplicate of its protein is in the other
    table. Each table may hold whole proteins, or peptides of any width.
    """
    tables = as_sites(first), as_sites(second)
    flank, count = fingerprint_flank(*tables), 0
    rows, holders, fingerprints = [], [], []
    for X, sites in zip((first, second), tables, strict=True):
        protein = _proteins(X, sites) + count
        owner, fingerprint = sequence_fingerprints(sites, flank)
        rows.append(protein[sites.owner])
        holders.append(protein[owner])
        fingerprints.append(fingerprint)
        count = protein.max() + 1
    links = near_duplicate_pairs(np.concatenate(holders), np.concatenate(fingerprints))
    group = connected_groups(count, *links.T)
    ours, theirs = group[rows[0]], group[rows[1]]
    return np.isin(ours, theirs), np.isin(theirs, ours)


def _proteins(X: SitesLike, sites: Sites) -> np.ndarray:
    """Number the sequences by protein: those that are equal or share a name get one number."""
    distinct, texts = pd.factorize(np.array(sites.sequences, dtype=object), sort=True)
    if isinstance(X, Sites) or "protein" not in (X := as_frame(X)):
        return distinct
    name, sequence = protein_numbers(X["protein"]), distinct[sites.owner]
    if (name < 0).any():
        raise ValueError(f"Row {X.index[name.argmin()]} of X: the protein is missing.")
    first_row = np.unique(name, return_index=True)[1]
    return connected_groups(len(texts), sequence, sequence[first_row][name])[distinct]
