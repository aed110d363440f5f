"""X and y for a model of whole proteins."""

from typing import Any

import numpy as np
import pandas as pd

from succpred.sequences import ProteinsLike, lysine_sites
from succpred.sites import (
    as_frame,
    as_sites,
    check_aligned,
    closest_versions,
    modification_of,
    positive_mask,
    with_modification,
)


def label_proteins(
    proteome: ProteinsLike,
    X: pd.DataFrame,
    y: Any,
    *,
    pos_label: Any = None,
    every_lysine: bool = False,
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
    every_lysine : bool, default=False
        Label lysines instead: the rows of X for the modified proteins, and then every lysine of
        the other proteins, as 0.

    Returns
    -------
    proteins : DataFrame
        A site table with one row, the first lysine, for each distinct sequence that has one.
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
    lysines = lysine_sites(proteome)
    table = lysines.drop_duplicates("sequence", ignore_index=True)
    versions = closest_versions(sites, as_sites(table))
    labels = np.isin(np.arange(len(table)), versions[sites.owner[positive]])
    if not labels.any():
        raise ValueError("No protein with a modified site has its sequence in this proteome.")
    if every_lysine:
        own = np.isin(sites.owner, sites.owner[positive]) & (versions[sites.owner] >= 0)
        others = lysines[lysines["protein"].isin(table["protein"][~labels])]
        parts = [as_frame(X).loc[own], others]
        texts = dict.fromkeys(text for part in parts for text in part["sequence"].unique())
        parts = [part.astype({"sequence": pd.CategoricalDtype(list(texts))}) for part in parts]
        table = pd.concat(parts, ignore_index=True, join="inner")
        labels = np.append(positive[own], np.zeros(len(others)))
    table.attrs = {}
    if name := modification_of(X):
        table = with_modification(table, name)
    return table, labels.astype(int)
