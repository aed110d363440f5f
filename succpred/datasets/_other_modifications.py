"""Published benchmarks for other modifications of lysine."""

from typing import Any

import numpy as np
import pandas as pd

from succpred.datasets._benchmarks import Subset, check_subset, result
from succpred.datasets._sources import pinned_records


def fetch_lactylation(subset: Subset = "train", *, return_X_y: bool = False) -> Any:
    """Load lactylation 51-mers, split as Auto-Kla has them.

    X has only the column `peptide`, so folds cannot keep a protein's sites together.

    Parameters
    ----------
    subset : {"train", "test"}, default="train"
        The part to load.
    return_X_y : bool, default=False
        Return `(X, y)` in place of a Bunch.

    Returns
    -------
    Bunch or tuple
        X as `data`, y as `target`, and the credit as `DESCR`.

    See Also
    --------
    fetch_crotonylation : Auto-Kla's other benchmark.

    References
    ----------
    Yang et al. 2022.

    Examples
    --------
    >>> int(fetch_lactylation("test").target.sum())  # doctest: +SKIP
    382
    """
    X, y = _labelled_by_title("lactylation", subset)
    return result(X, y, "Yang et al. 2022; files from Auto-Kla.", return_X_y, "lactylation")


def fetch_crotonylation(subset: Subset = "train", *, return_X_y: bool = False) -> Any:
    """Load crotonylation 31-mers, split as Auto-Kla has them.

    X has only the column `peptide`, so folds cannot keep a protein's sites together.

    Parameters
    ----------
    subset : {"train", "test"}, default="train"
        The part to load.
    return_X_y : bool, default=False
        Return `(X, y)` in place of a Bunch.

    Returns
    -------
    Bunch or tuple
        X as `data`, y as `target`, and the credit as `DESCR`.

    See Also
    --------
    fetch_lactylation : Auto-Kla's other benchmark.

    References
    ----------
    Lv et al. 2021.

    Examples
    --------
    >>> int(fetch_crotonylation("test").target.sum())  # doctest: +SKIP
    2989
    """
    X, y = _labelled_by_title("crotonylation", subset)
    return result(X, y, "Lv et al. 2021; files from Auto-Kla.", return_X_y, "crotonylation")


def fetch_hydroxybutyrylation(subset: Subset = "train", *, return_X_y: bool = False) -> Any:
    """Load SLAM's β-hydroxybutyrylation 51-mers.

    X has the columns `protein` and `peptide`. Train has as many negatives as positives, and test
    has about 20 times as many.

    Parameters
    ----------
    subset : {"train", "test"}, default="train"
        The part to load.
    return_X_y : bool, default=False
        Return `(X, y)` in place of a Bunch.

    Returns
    -------
    Bunch or tuple
        X as `data`, y as `target`, and the credit as `DESCR`.

    See Also
    --------
    fetch_lactylation : Another benchmark of peptides.

    References
    ----------
    SLAM, Qin et al. 2024.

    Examples
    --------
    >>> int(fetch_hydroxybutyrylation("test").target.sum())  # doctest: +SKIP
    862
    """
    check_subset(subset)
    file = {"train": "ratio_1", "test": "test_ratio_all"}[subset]
    records = pinned_records(f"benchmarks/kbhb_{file}.fa.gz")
    rows = [(*title.split("|")[:3], peptide) for title, peptide in records]
    table = pd.DataFrame(rows, columns=["protein", "label", "part", "peptide"])
    table = table[table["part"] == f"{subset}ing"].reset_index(drop=True)
    y = table["label"].to_numpy(dtype=int)
    X = table[["protein", "peptide"]]
    return result(X, y, "SLAM, Qin et al. 2024.", return_X_y, "beta-hydroxybutyrylation")


def _labelled_by_title(name: str, subset: str) -> tuple[pd.DataFrame, np.ndarray]:
    check_subset(subset)
    labels, peptides = zip(*pinned_records(f"benchmarks/{name}_{subset}.fasta.gz"), strict=True)
    return pd.DataFrame({"peptide": peptides}), np.array(labels, dtype=int)
