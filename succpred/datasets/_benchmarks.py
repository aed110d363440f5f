"""The field's labelled sets of succinylation sites."""

import io
import re
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from succpred.datasets._download import fetch_file
from succpred.datasets._sources import plmd
from succpred.io import read_sites
from succpred.sites import site_table

Subset = Literal["train", "test"]


def result(
    X: pd.DataFrame,
    y: np.ndarray,
    credit: str,
    return_X_y: bool,
    modification: str = "succinylation",
) -> Any:
    """Return a data set in the form that was asked for, with what its labels are."""
    X.attrs["modification"] = modification
    return (X, y) if return_X_y else Bunch(data=X, target=y, DESCR=credit)


def check_subset(subset: str) -> None:
    """Refuse any subset but the two."""
    if subset not in ("train", "test"):
        raise ValueError(f'subset is "train" or "test"; got {subset!r}.')


def fetch_hasan(subset: Subset = "train", *, return_X_y: bool = False) -> Any:
    """Load the standard benchmark: every lysine of whole proteins.

    Train has 2,196 proteins and 4,750 sites, without the two proteins that are also in test and
    one site past the end of its protein. Test has 124 proteins and 254 sites.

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
    fetch_plmd : A larger set, which holds most of these proteins.

    References
    ----------
    Hasan et al. 2016 (SuccinSite). The files are from Pokharel et al. 2022 (LMSuccSite).

    Examples
    --------
    >>> int(fetch_hasan("test").target.sum())  # doctest: +SKIP
    254
    """
    check_subset(subset)
    text = fetch_file(f"hasan/{subset}_sequence.fasta").read_text(encoding="utf-8")
    if subset == "train":
        text = re.sub(r">[^>\n]*(Q9D379|Q91W43)[^>]*", "", text)
        text = re.sub(r"(>[^>\n]*P15559[^>\n]*)#307", r"\1", text)
    X, y = read_sites(io.StringIO(text))
    X["protein"] = X["protein"].str.replace(r"^[^|]*\|([^|]*).*", r"\1", regex=True)
    credit = "Hasan et al. 2016 (SuccinSite); files from Pokharel et al. 2022 (LMSuccSite)."
    return result(X, y, credit, return_X_y)


def fetch_dbptm(*, return_X_y: bool = False) -> Any:
    """Load the 21-mers of the IFS-LightGBM paper: 5,049 positive and 5,526 negative.

    X has the columns `protein` and `peptide`. This is another group's copy with the paper's site
    counts; it names 4,275 proteins where the paper has 2,599.

    Parameters
    ----------
    return_X_y : bool, default=False
        Return `(X, y)` in place of a Bunch.

    Returns
    -------
    Bunch or tuple
        X as `data`, y as `target`, and the credit as `DESCR`.

    See Also
    --------
    fetch_known_sites : All of dbPTM's succinylation sites, with their papers.

    References
    ----------
    dbPTM, Huang et al. 2019.

    Examples
    --------
    >>> len(fetch_dbptm().data)  # doctest: +SKIP
    10575
    """
    X, y = read_sites(
        fetch_file("dbptm/Succinylation_pos_5049.fasta"),
        negatives=fetch_file("dbptm/Succinylation_neg_5526.fasta"),
    )
    return result(X, y, "dbPTM, Huang et al. 2019.", return_X_y)


def fetch_cplm(*, return_X_y: bool = False) -> Any:
    """Load a reconstruction of Success's data: 665 proteins, 1,782 sites, 19,614 other lysines.

    It is the authors' table, filtered by a third party's CD-HIT 40% list. The paper has 670
    proteins, 1,782 sites and 18,344 other lysines.

    Parameters
    ----------
    return_X_y : bool, default=False
        Return `(X, y)` in place of a Bunch.

    Returns
    -------
    Bunch or tuple
        X as `data`, y as `target`, and the credit as `DESCR`.

    See Also
    --------
    fetch_plmd : The sites of CPLM's successor.

    References
    ----------
    CPLM, Liu et al. 2014.

    Examples
    --------
    >>> int(fetch_cplm().target.sum())  # doctest: +SKIP
    1782
    """
    table = pd.read_csv(fetch_file("cplm/Succinylation.csv"))
    kept = fetch_file("cplm/proteins_in_dataset.txt").read_text().split()
    X, y = read_sites(table[table["ID"].isin(kept)])
    return result(X, y, "CPLM, Liu et al. 2014.", return_X_y)


def fetch_plmd(*, return_X_y: bool = False) -> Any:
    """Load every lysine of the succinylated proteins of PLMD 3.0, in 13 species.

    X has a further column, `species`. A sequence under several accessions appears once, with all
    their sites, and the first one's name and species.

    Most test proteins of `fetch_hasan` are here, often under another accession: exclude them
    with `drop_homologues`, not by name.

    Parameters
    ----------
    return_X_y : bool, default=False
        Return `(X, y)` in place of a Bunch.

    Returns
    -------
    Bunch or tuple
        X as `data`, y as `target`, and the credit as `DESCR`.

    See Also
    --------
    fetch_known_sites : These and other sites, with their papers.

    References
    ----------
    PLMD, Xu et al. 2017.

    Examples
    --------
    >>> fetch_plmd().data["protein"].nunique()  # doctest: +SKIP
    6297
    """
    sites = plmd()
    proteins = sites.drop_duplicates("sequence").set_index("protein")
    X = site_table(proteins["sequence"].to_dict())
    X["species"] = X["protein"].map(proteins["species"]).astype(str).astype("category")
    listed = set(zip(sites["sequence"], sites["position"], strict=True))
    y = np.array([site in listed for site in zip(X["sequence"], X["position"], strict=True)], int)
    return result(X, y, "PLMD, Xu et al. 2017.", return_X_y)
