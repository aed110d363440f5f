"""X and y for a model of whole proteins."""

from typing import Any

import numpy as np
import pandas as pd

from succpred.io._proteins import ProteinsLike, lysine_sites
from succpred.sites import as_sites, check_aligned, closest_versions, positive_mask


def label_proteins(
    proteome: ProteinsLike, X: pd.DataFrame, y: Any, *, pos_label: Any = None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Label each protein of a proteome by whether it has a modified site.

    Proteins are joined to sites by their residues, so their names need not agree. A protein whose
    exact sequence is not in the proteome labels its closest version there, such as one with its
    first methionine.

    Parameters
    ----------
    proteome : what `lysine_sites` takes
        Every protein of the organism.
    X, y : site table and labels
        The known sites. Those in proteins outside `proteome` are ignored.
    pos_label : label, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.

    Returns
    -------
    proteins : DataFrame
        A site table with one row, the first lysine, for each distinct sequence that has one.
    labels : ndarray of 0 and 1
        Whether each has a modified site.

    See Also
    --------
    make_protein_model : The model to fit on them.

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
    owners = sites.owner[positive_mask(y, pos_label, both_classes=False)]
    proteins = lysine_sites(proteome).drop_duplicates("sequence", ignore_index=True)
    labels = np.isin(np.arange(len(proteins)), closest_versions(sites, as_sites(proteins))[owners])
    if not labels.any():
        raise ValueError("No protein with a modified site has its sequence in this proteome.")
    if name := getattr(X, "attrs", {}).get("modification"):
        proteins.attrs["modification"] = name
    return proteins, labels.astype(int)
