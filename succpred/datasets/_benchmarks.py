"""The field's labelled data sets."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from succpred.datasets._download import fetch_file
from succpred.io import read_proteins, read_sites
from succpred.io._fasta import fasta_records, record_name
from succpred.io._listing import ListedSite, Listing, label_sites
from succpred.io._marked_fasta import read_marked_fasta
from succpred.io._text import text_lines

_PROTEOMES = {
    "Escherichia coli": "ecoli_K12_UP000000625",
    "Mycobacterium tuberculosis": "mtuberculosis_UP000001584",
    "Saccharomyces cerevisiae": "yeast_UP000002311",
}
_PLMD_SPECIES = [
    "Escherichia coli",
    "Homo sapiens",
    "Mus musculus",
    "Mycobacterium tuberculosis",
    "Vibrio parahaemolyticus",
]


def _result(X: pd.DataFrame, y: np.ndarray, credit: str, return_X_y: bool) -> Any:
    return (X, y) if return_X_y else Bunch(data=X, target=y, DESCR=credit)


def _accession(name: str) -> str:
    return name.split("|")[1] if "|" in name else name


def fetch_hasan(subset: Literal["train", "test"] = "train", *, return_X_y: bool = False) -> Any:
    """Load the standard benchmark: every lysine of whole proteins.

    Train has 2,196 proteins and 4,750 sites, without the two proteins that are also in test and
    one site past the end of its protein. Test has 124 proteins and 254 sites.

    Parameters
    ----------
    subset : {"train", "test"}
    return_X_y : bool
        Return `(X, y)` in place of a Bunch of `data`, `target` and `DESCR`.
    """
    if subset not in ("train", "test"):
        raise ValueError(f'subset is "train" or "test"; got {subset!r}.')
    listing = read_marked_fasta(text_lines(fetch_file(f"hasan/{subset}_sequence.fasta")))
    in_both = ("Q9D379", "Q91W43") if subset == "train" else ()
    listing.sites = [site for site in listing.sites if _accession(site.protein) not in in_both]
    X, y, _ = label_sites(listing, listing.sequences, drop_mismatches=True)
    X["protein"] = X["protein"].map(_accession)
    credit = "Hasan et al. 2016 (SuccinSite); files from Pokharel et al. 2022 (LMSuccSite)."
    return _result(X, y, credit, return_X_y)


def fetch_dbptm(*, return_X_y: bool = False) -> Any:
    """Load the 21-mers of the IFS-LightGBM paper: 5,049 positive and 5,526 negative.

    X has the columns `protein` and `peptide`. This is another group's copy with the paper's site
    counts; it names 4,275 proteins where the paper has 2,599.

    Parameters
    ----------
    return_X_y : bool
        Return `(X, y)` in place of a Bunch of `data`, `target` and `DESCR`.
    """
    X, y = read_sites(
        fetch_file("dbptm/Succinylation_pos_5049.fasta"),
        negatives=fetch_file("dbptm/Succinylation_neg_5526.fasta"),
    )
    return _result(X, y, "dbPTM, Huang et al. 2019.", return_X_y)


def fetch_cplm(*, return_X_y: bool = False) -> Any:
    """Load a reconstruction of Success's data: 665 proteins, 1,782 sites, 19,614 other lysines.

    It is the authors' table, filtered by a third party's CD-HIT 40% list. The paper has 670
    proteins, 1,782 sites and 18,344 other lysines.

    Parameters
    ----------
    return_X_y : bool
        Return `(X, y)` in place of a Bunch of `data`, `target` and `DESCR`.
    """
    table = pd.read_csv(fetch_file("cplm/Succinylation.csv"))
    kept = fetch_file("cplm/proteins_in_dataset.txt").read_text().split()
    X, y = read_sites(table[table["ID"].isin(kept)])
    return _result(X, y, "CPLM, Liu et al. 2014.", return_X_y)


def fetch_proteome(species: str) -> dict[str, str]:
    """Load a UniProt reference proteome (CC BY 4.0) in which PLMD has sites.

    Parameters
    ----------
    species : {"Escherichia coli", "Mycobacterium tuberculosis", "Saccharomyces cerevisiae"}

    Returns
    -------
    dict
        Sequences by name.
    """
    if species not in _PROTEOMES:
        raise ValueError(f"species is one of {list(_PROTEOMES)}; got {species!r}.")
    return dict(read_proteins(fetch_file(f"proteomes/{_PROTEOMES[species]}.fasta.gz")))


def fetch_plmd(*, return_X_y: bool = False) -> Any:
    """Load the succinylated proteins of PLMD 3.0 whose sequences the pinned files supply.

    X has a further column, `species`, which is "other" where no file tells. A sequence under
    several accessions appears once, with all their sites. A protein is left out if any of its
    sites is not on a K, since its sequence is then of another version.

    Most test proteins of `fetch_hasan` are here, often under another accession: exclude them
    with `drop_homologues`, not by name.

    Parameters
    ----------
    return_X_y : bool
        Return `(X, y)` in place of a Bunch of `data`, `target` and `DESCR`.
    """
    versions: dict[str, list[str]] = {}
    species_of: dict[str, str] = {}
    for species, name, sequence in _plmd_sequences():
        versions.setdefault(_accession(name), []).append(sequence)
        species_of.setdefault(sequence, species)
    positions: dict[str, list[int]] = {}
    for line in fetch_file("plmd/Succinylation_position.txt").read_text().splitlines():
        name, position = line.split()
        positions.setdefault(name, []).append(int(position))

    names: dict[str, str] = {}
    listing = Listing()
    for name, listed in positions.items():
        fitting = (s for s in versions.get(name, []) if all(s[p - 1 : p] == "K" for p in listed))
        if sequence := next(fitting, ""):
            listing.sites += [ListedSite(names.setdefault(sequence, name), p) for p in listed]
    X, y, _ = label_sites(listing, {n: s for s, n in names.items()}, drop_mismatches=False)
    X["species"] = X["sequence"].map(species_of).astype("category")
    return _result(X, y, "PLMD, Xu et al. 2017; sequences from UniProt.", return_X_y)


def _plmd_sequences() -> Iterable[tuple[str, str, str]]:
    """Yield species, name and sequence; first from the files that tell the species."""

    def records(species: str, file: str) -> Iterable[tuple[str, str, str]]:
        for title, text in fasta_records(text_lines(fetch_file(f"plmd/{file}.fasta"))):
            yield species, record_name(title), text.replace("#", "")

    for species in _PROTEOMES:
        yield from ((species, *protein) for protein in fetch_proteome(species).items())
    for species in _PLMD_SPECIES:
        for part in ("train", "test"):
            yield from records(species, f"{species.replace(' ', '_')}_{part}")
    for file in ("Generic_train", "Generic_test", "reduced_train", "reduced_val", "reduced_test"):
        yield from records("other", file)
