"""Which rows must stay in one fold."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from succpred.names import protein_keys
from succpred.sites._fingerprints import fingerprint_flank, near_copies, sequence_fingerprints
from succpred.sites._sites import Sites
from succpred.sites._validation import SitesLike, as_frame, as_sites


def connected_groups(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number `size` items so that each linked pair, `first[i]` and `second[i]`, is in one group."""
    links = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1]


def protein_groups(X: SitesLike, sites: Sites, alike: np.ndarray | None = None) -> np.ndarray:
    """Number the rows so that a protein, by name or sequence, and its near copies are one group.

    `alike` holds further pairs of sequences to join. The numbers do not depend on row order.
    """
    if not len(sites):
        return np.zeros(0, dtype=np.intp)
    protein = _proteins(X, sites)
    owner, fingerprint = sequence_fingerprints(sites, fingerprint_flank(sites))
    links = near_copies(protein[owner], fingerprint)
    if alike is not None:
        links = np.vstack([links, protein[alike]])
    return connected_groups(protein.max() + 1, *links.T)[protein[sites.owner]]


def protein_numbers(names: pd.Series) -> np.ndarray:
    """Number these names so that all those of one protein are equal. A missing name is -1."""
    number, distinct = pd.factorize(names)
    keys = pd.Series(list(map(protein_keys, distinct)), dtype=object).explode()
    key, spellings = pd.factorize(keys, sort=True)
    first_key = key[~keys.index.duplicated()]
    protein = connected_groups(len(spellings), key, first_key[keys.index])[first_key]
    return np.append(protein, -1)[number]


def copies_between(first: SitesLike, second: SitesLike) -> tuple[np.ndarray, np.ndarray]:
    """Tell which rows of each table have their window, or a near copy of their protein, in the
    other. Either may hold whole proteins, or peptides of any width."""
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
    links = near_copies(np.concatenate(holders), np.concatenate(fingerprints))
    group = connected_groups(count, *links.T)
    ours, theirs = group[rows[0]], group[rows[1]]
    return np.isin(ours, theirs), np.isin(theirs, ours)


def _proteins(X: SitesLike, sites: Sites) -> np.ndarray:
    """Number the sequences so that equal ones, and those under one name, are one protein."""
    distinct, texts = pd.factorize(np.array(sites.sequences, dtype=object), sort=True)
    if isinstance(X, Sites) or "protein" not in (X := as_frame(X)):
        return distinct
    name, sequence = protein_numbers(X["protein"]), distinct[sites.owner]
    if (name < 0).any():
        raise ValueError(f"Row {X.index[name.argmin()]} of X: the protein is missing.")
    first_row = np.unique(name, return_index=True)[1]
    return connected_groups(len(texts), sequence, sequence[first_row][name])[distinct]
