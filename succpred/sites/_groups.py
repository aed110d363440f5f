"""Which rows must stay in one fold."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from succpred.sites._sites import Sites
from succpred.sites._validation import SitesLike

GROUP_INDEX = "protein_group"


def connected_groups(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number `size` items so that each linked pair, `first[i]` and `second[i]`, is in one group."""
    links = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1]


def protein_groups(X: SitesLike, sites: Sites, alike: np.ndarray | None = None) -> np.ndarray:
    """Number the rows so that those that share a protein name or a sequence are one group.

    `alike` holds further pairs of sequences to join. The numbers do not depend on row order.
    """
    distinct, texts = pd.factorize(np.array(sites.sequences, dtype=object), sort=True)
    sequence = distinct[sites.owner]
    links = [] if alike is None else [distinct[alike]]
    if isinstance(X, pd.DataFrame) and "protein" in X:
        name = pd.factorize(X["protein"])[0]
        if (name < 0).any():
            raise ValueError(f"Row {X.index[name.argmin()]} of X: the protein is missing.")
        first_row = np.unique(name, return_index=True)[1]
        links.append(np.column_stack([sequence, sequence[first_row][name]]))
    return connected_groups(len(texts), *np.vstack(links).T)[sequence] if links else sequence
