"""The proteins and labelled lysines that the pretrained models are trained on.

The results of slow steps are kept in the library's cache, in the folder `recipes`. Delete that
folder after you change the data or the library.
"""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory

import succpred as sp
from succpred.names import accession
from succpred.runtime import available_cores, cache_home, run_program
from succpred.sequences import read_proteins
from succpred.sites import as_sites
from succpred.sites._groups import connected_groups
from succpred.splitting import known_groups

cached = Memory(cache_home() / "recipes", verbose=0).cache

HUMAN, MOUSE, YEAST = "Homo sapiens", "Mus musculus", "Saccharomyces cerevisiae"
E_COLI, TUBERCULOSIS = "Escherichia coli", "Mycobacterium tuberculosis"
CORYNEBACTERIUM, VIBRIO = "Corynebacterium glutamicum", "Vibrio parahaemolyticus"
PLANTS = "plants"  # one group, since PlantPTM names no species
SALMONELLA = "Salmonella typhimurium"
# The species that have both a whole proteome and a study of succinylation.
LABELLED = [HUMAN, MOUSE, YEAST, E_COLI, TUBERCULOSIS, CORYNEBACTERIUM, VIBRIO]
UNLABELLED = {
    "Podospora anserina": "UP000001197-P.anserina",
    "Chaetomium thermophilum": "UP000008066-C.thermophilum",
    "Synechocystis": "UP000001425-Synechocystis",
    "Bacillus subtilis": "bsubtilis_224308",
}
BACTERIA = [*LABELLED[3:], SALMONELLA, "Synechocystis", "Bacillus subtilis"]
SUCCINYLATION = "succinylation"
PRETRAINED = [SUCCINYLATION, "acetylation", "malonylation", "crotonylation", "ubiquitination"]
MODIFICATIONS = [*PRETRAINED, "2-hydroxyisobutyrylation", "glutarylation", "sumoylation"]
_PLANT_NAMES = ["", "Brachypodium distachyon", "Oryza sativa", "Solanum lycopersicum"]


@cached
def known_reports() -> pd.DataFrame:
    """Return the published sites, without the studies that are enriched at missed cleavages."""
    reports = sp.datasets.fetch_known_sites().without(suspect=True).reports.astype(object)
    reports["species"] = reports["species"].replace(_PLANT_NAMES, PLANTS)
    return reports[reports["modification"].isin(MODIFICATIONS)]


@cache
@cached
def proteins() -> pd.DataFrame:
    """Return one row for each protein that has a lysine, sorted by species.

    `is_test` marks the hasan test proteins and their homologues, on which the site network is never
    trained.
    """
    proteomes = {name: sp.datasets.fetch_proteome(name) for name in LABELLED}
    proteomes[PLANTS] = sp.datasets.fetch_proteome("Arabidopsis thaliana")
    proteomes |= {name: _unlabelled_proteome(name) for name in UNLABELLED}
    rows = [(of, accession(n), text) for of in proteomes for n, text in proteomes[of].items()]
    columns = ["species", "protein", "sequence"]
    others = known_reports().query("species in [@PLANTS, @SALMONELLA]")[columns]
    table = pd.concat([pd.DataFrame(rows, columns=columns), others.dropna()]).astype(object)
    table = table[table["sequence"].str.contains("K")].drop_duplicates(["species", "sequence"])
    table = table.sort_values("species", kind="stable", ignore_index=True)

    test = sp.datasets.fetch_hasan("test").data
    kept = sp.drop_homologues(first_lysines(table), table.index, test)[1]
    return table.assign(is_test=~table.index.isin(kept))


@cache
@cached
def lysines() -> pd.DataFrame:
    """Return one row per lysine, with its protein, its `position` and a flag per modification.

    `owner` is the protein's row in `proteins()`. A published site is assigned to a protein of the
    same species that contains its 21-residue window, preferably the one that the publication names.
    Sites of isoforms and of older versions of a sequence therefore count too.
    """
    pool, reports = proteins(), known_reports()
    X = sp.lysine_sites({str(number): text for number, text in pool["sequence"].items()})
    table = pd.DataFrame({"owner": X["protein"].astype(int), "position": X["position"]})
    places = pool.loc[table["owner"], ["species", "protein"]].reset_index(drop=True)
    places = places.assign(window=as_sites(X).peptides(10, "_")).reset_index(names="row")
    places = places[places["window"].isin(set(reports["window"]))].astype({"window": object})
    named, any_name = (
        reports.merge(places.drop_duplicates(keys), how="left", on=keys)["row"]
        for keys in (["species", "window", "protein"], ["species", "window"])
    )
    row = named.fillna(any_name).to_numpy()
    for name in MODIFICATIONS:
        table[name] = np.isin(table.index, row[reports["modification"] == name])
    return table


@cache
def site_counts() -> pd.DataFrame:
    """Count each protein's sites of each modification."""
    return lysines().groupby("owner")[MODIFICATIONS].sum()


def first_lysines(table: pd.DataFrame) -> pd.DataFrame:
    """Make a site table with only the first lysine of each protein, to stand for the protein."""
    position = table["sequence"].str.find("K").astype(int) + 1
    return pd.DataFrame(
        {"protein": table.index.astype(str), "sequence": table["sequence"], "position": position}
    )


def site_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Make a site table from some rows of `lysines()`."""
    used, number = np.unique(rows["owner"], return_inverse=True)
    sequence = pd.Categorical(proteins()["sequence"].iloc[used]).take(number)
    names = pd.Categorical.from_codes(number, used.astype(str))
    return pd.DataFrame({"protein": names, "sequence": sequence, "position": rows["position"]})


def _unlabelled_proteome(species: str) -> dict[str, str]:
    return dict(read_proteins(sp.datasets.fetch_file(f"proteomes/{UNLABELLED[species]}.fasta.gz")))


@cached
def clusters() -> np.ndarray:
    """Return the number of each protein's homology cluster, at 30% identity.

    Near-duplicate sequences share a cluster too. A protein that has no site is a cluster of its
    own.
    """
    pool = proteins()
    modified = pool.loc[site_counts().any(axis=1) & ~pool["is_test"], "sequence"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "all.fasta").write_text("".join(f">{n}\n{s}\n" for n, s in modified.items()))
        run_program(
            "mmseqs", "easy-cluster", "all.fasta", "all", "scratch", "--min-seq-id", 0.3,
            "-c", 0.5, "--cov-mode", 1, "-s", 4, "--threads", available_cores(), folder=folder,
        )  # fmt: skip
        representative, member = np.loadtxt(folder / "all_cluster.tsv", dtype=int).T
    duplicates = pd.Series(known_groups(first_lysines(pool.loc[modified.index])), modified.index)
    first_duplicate = duplicates.index.to_series().groupby(duplicates).transform("first")
    links = np.hstack([[representative, member], [first_duplicate, duplicates.index]])
    return connected_groups(len(pool), *links)


def cluster_folds(n_folds: int, seed: int = 0) -> np.ndarray:
    """Assign each homology cluster to a random fold, and return each protein's fold."""
    return np.random.default_rng(seed).integers(n_folds, size=len(proteins()))[clusters()]


@dataclass(frozen=True, eq=False)
class LeftOut:
    """The data to leave out of a training run, so that the models can be tested on it."""

    species: str | None = None  # both its labels and its sequences are left out
    succinylation_of: str | None = None  # a species
    acetylation_of: str | None = None  # a species
    clusters: np.ndarray | bool = False  # a mask of `proteins()`: all their labels are left out
    succinylation_in: np.ndarray | bool = False  # a mask, applied to the site network only

    @property
    def everything(self) -> np.ndarray:
        """Mark the proteins whose labels and measurements are all left out."""
        return (proteins()["species"] == self.species).to_numpy() | self.clusters

    @property
    def succinylation(self) -> np.ndarray:
        """Mark the proteins whose succinylation labels are left out."""
        return (proteins()["species"] == self.succinylation_of).to_numpy() | self.everything


NOTHING = LeftOut()
