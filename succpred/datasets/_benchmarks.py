"""Labelled benchmark data sets from the literature."""

import io
import re
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from succpred.datasets._download import fetch_file
from succpred.datasets._sources import pinned_records, plmd
from succpred.io import read_sites
from succpred.names import modification_name
from succpred.sites import site_table, with_modification

Subset = Literal["train", "test"]
BENCHMARKS = {
    "lactylation": "Yang et al. 2022; files from Auto-Kla.",
    "crotonylation": "Lv et al. 2021; files from Auto-Kla.",
    "beta-hydroxybutyrylation": "SLAM, Qin et al. 2024.",
}


def _result(
    X: pd.DataFrame, y: np.ndarray, credit: str, return_X_y: bool, name: str = "succinylation"
) -> Any:
    X = with_modification(X, name)
    return (X, y) if return_X_y else Bunch(data=X, target=y, DESCR=credit)


def _check_subset(subset: str) -> None:
    if subset not in ("train", "test"):
        raise ValueError(f'subset must be "train" or "test"; got {subset!r}.')


def fetch_hasan(subset: Subset = "train", *, return_X_y: bool = False) -> Any:
    """Load the standard succinylation benchmark (Hasan et al. 2016), with whole proteins.

    Every lysine is a row. The training set has 2,196 proteins and 4,750 sites, after removing two
    proteins that are also in the test set, and one site beyond the end of its protein. The test set
    has 124 proteins and 254 sites.

    Read more in the [user guide](../data.md#succinylation-sets).

    Parameters
    ----------
    subset : {"train", "test"}, default="train"
        The part to load.
    return_X_y : bool, default=False
        If True, return `(X, y)` instead of a Bunch.

    Returns
    -------
    Bunch or tuple
        `data` is X, a DataFrame with one row per lysine. `target` is y, an array of shape
        (n_sites,) with 1 for modified sites and 0 otherwise. `DESCR` names the source to cite.
    """
    _check_subset(subset)
    text = fetch_file(f"hasan/{subset}_sequence.fasta").read_text(encoding="utf-8")
    if subset == "train":
        text = re.sub(r">[^>\n]*(Q9D379|Q91W43)[^>]*", "", text)
        text = re.sub(r"(>[^>\n]*P15559[^>\n]*)#307", r"\1", text)
    X, y = read_sites(io.StringIO(text))
    X["protein"] = X["protein"].str.replace(r"^[^|]*\|([^|]*).*", r"\1", regex=True)
    credit = "Hasan et al. 2016 (SuccinSite); files from Pokharel et al. 2022 (LMSuccSite)."
    return _result(X, y, credit, return_X_y)


def fetch_dbptm(*, return_X_y: bool = False) -> Any:
    """Load the 21-mers of the IFS-LightGBM paper: 5,049 positive and 5,526 negative.

    X has the columns `protein` and `peptide`. The files are another group's copy of the data. They
    have the paper's numbers of sites, but name 4,275 proteins, whereas the paper reports 2,599.

    Read more in the [user guide](../data.md#succinylation-sets).

    Parameters
    ----------
    return_X_y : bool, default=False
        If True, return `(X, y)` instead of a Bunch.

    Returns
    -------
    Bunch or tuple
        `data` is X, a DataFrame with one row per lysine. `target` is y, an array of shape
        (n_sites,) with 1 for modified sites and 0 otherwise. `DESCR` names the source to cite.
    """
    X, y = read_sites(
        fetch_file("dbptm/Succinylation_pos_5049.fasta"),
        negatives=fetch_file("dbptm/Succinylation_neg_5526.fasta"),
    )
    return _result(X, y, "dbPTM, Huang et al. 2019.", return_X_y)


def fetch_cplm(*, return_X_y: bool = False) -> Any:
    """Load a reconstruction of the Success paper's data set.

    It has 665 proteins, 1,782 sites and 19,614 other lysines. It is the authors' table, restricted
    to a third party's list of the proteins that CD-HIT keeps at 40% identity. The paper reports 670
    proteins, 1,782 sites and 18,344 other lysines.

    Read more in the [user guide](../data.md#succinylation-sets).

    Parameters
    ----------
    return_X_y : bool, default=False
        If True, return `(X, y)` instead of a Bunch.

    Returns
    -------
    Bunch or tuple
        `data` is X, a DataFrame with one row per lysine. `target` is y, an array of shape
        (n_sites,) with 1 for modified sites and 0 otherwise. `DESCR` names the source to cite.
    """
    table = pd.read_csv(fetch_file("cplm/Succinylation.csv"))
    kept = fetch_file("cplm/proteins_in_dataset.txt").read_text().split()
    X, y = read_sites(table[table["ID"].isin(kept)])
    return _result(X, y, "CPLM, Liu et al. 2014.", return_X_y)


def fetch_plmd(*, return_X_y: bool = False) -> Any:
    """Load every lysine of the succinylated proteins in PLMD 3.0, from 13 species.

    X has an additional column, `species`. A sequence that PLMD lists under several accessions
    appears once, with the sites of all of them, and the name and species of the first.

    This set contains most of the test proteins of `fetch_hasan`, often under another accession. To
    avoid data leakage, remove them with `drop_homologues` rather than by name.

    Read more in the [user guide](../data.md#succinylation-sets).

    Parameters
    ----------
    return_X_y : bool, default=False
        If True, return `(X, y)` instead of a Bunch.

    Returns
    -------
    Bunch or tuple
        `data` is X, a DataFrame with one row per lysine. `target` is y, an array of shape
        (n_sites,) with 1 for modified sites and 0 otherwise. `DESCR` names the source to cite.
    """
    sites = plmd()
    proteins = sites.drop_duplicates("sequence").set_index("protein")
    X = site_table(proteins["sequence"].to_dict())
    X["species"] = X["protein"].map(proteins["species"]).astype(str).astype("category")
    listed = set(zip(sites["sequence"], sites["position"], strict=True))
    y = np.array([site in listed for site in zip(X["sequence"], X["position"], strict=True)], int)
    return _result(X, y, "PLMD, Xu et al. 2017.", return_X_y)


def fetch_benchmark(
    modification: str, subset: Subset = "train", *, return_X_y: bool = False
) -> Any:
    """Load the peptide benchmark of another modification, in its published train/test split.

    `fetch_lactylation`, `fetch_crotonylation` and `fetch_hydroxybutyrylation` are shortcuts for one
    modification each. Only the last set names its proteins, which is needed to keep each protein
    within one cross-validation fold.

    Read more in the [user guide](../data.md#other-modifications).

    Parameters
    ----------
    modification : str
        "lactylation", "crotonylation" or "beta-hydroxybutyrylation".
    subset : {"train", "test"}, default="train"
        The part to load.
    return_X_y : bool, default=False
        If True, return `(X, y)` instead of a Bunch.

    Returns
    -------
    Bunch or tuple
        `data` is X, a DataFrame with one row per lysine. `target` is y, an array of shape
        (n_sites,) with 1 for modified sites and 0 otherwise. `DESCR` names the source to cite.
    """
    _check_subset(subset)
    if (name := modification_name(modification)) not in BENCHMARKS:
        raise ValueError(f"modification must be one of {list(BENCHMARKS)}; got {modification!r}.")
    if name == "beta-hydroxybutyrylation":
        file = {"train": "ratio_1", "test": "test_ratio_all"}[subset]
        records = pinned_records(f"benchmarks/kbhb_{file}.fa.gz")
        rows = [
            (*title.split("|")[:2], text) for title, text in records if f"|{subset}ing" in title
        ]
        X = pd.DataFrame(rows, columns=["protein", "label", "peptide"])
    else:
        records = pinned_records(f"benchmarks/{name}_{subset}.fasta.gz")
        X = pd.DataFrame(records, columns=["label", "peptide"])
    y = X.pop("label").to_numpy(dtype=int)
    return _result(X, y, BENCHMARKS[name], return_X_y, name)


fetch_lactylation = partial(fetch_benchmark, "lactylation")
fetch_crotonylation = partial(fetch_benchmark, "crotonylation")
fetch_hydroxybutyrylation = partial(fetch_benchmark, "beta-hydroxybutyrylation")
