import pandas as pd
import pytest
from helpers import real_data

import succpred as sp
from succpred.datasets._download import _is_intact, origins
from succpred.sites import modification_of


@pytest.mark.parametrize(
    ("name", "arguments", "counts"),
    [
        ("hasan", ["train"], (2196, 55221, 4750)),
        ("hasan", ["test"], (124, 3231, 254)),
        ("dbptm", [], (4275, 10575, 5049)),
        ("cplm", [], (665, 21396, 1782)),
    ],
)
def test_real_counts(name, arguments, counts):
    real_data(name)
    X, y = getattr(sp.datasets, f"fetch_{name}")(*arguments, return_X_y=True)
    assert (X.protein.nunique(), len(X), y.sum()) == counts
    assert modification_of(X) == "succinylation"


def test_make_sites_plants_its_motif():
    X, y = sp.datasets.make_sites(100)
    after_is_w = sp.windows(X, 1)[:, 2] == sp.AMINO_ACIDS.index("W")
    assert after_is_w[y == 1].mean() > 0.5 > 0.05 > after_is_w[y == 0].mean()
    assert X.equals(sp.datasets.make_sites(100)[0])


def test_plmd_agrees_with_an_independent_join():
    joined = pd.read_csv(real_data("known/plmd/joined.tsv.gz"), sep="\t")
    X, y = sp.datasets.fetch_plmd(return_X_y=True)
    assert (X.protein.nunique(), len(X), y.sum()) == (6297, 161933, 18502)
    proteins, first = X.drop_duplicates("protein"), joined.drop_duplicates("sequence")
    assert dict(proteins[["protein", "sequence"]].to_numpy()) == dict(
        first[["accession", "sequence"]].to_numpy()
    )
    species = first.set_index("accession").species.str.split().str[:2].str.join(" ")
    assert proteins.species.tolist() == species[proteins.protein].tolist()
    theirs = joined.assign(position=joined.positions.str.split(",")).explode("position")
    theirs = set(zip(theirs.sequence, theirs.position.astype(int), strict=True))
    ours = set(zip(X.sequence[y == 1], X.position[y == 1], strict=True))
    # Ours has the 8 sites that theirs could not place, and lacks 2 that have no window in dbPTM.
    assert (len(ours - theirs), len(theirs - ours)) == (8, 2)


@pytest.mark.parametrize(
    ("name", "subset", "counts"),
    [
        ("lactylation", "train", (17179, 1530, 25)),
        ("lactylation", "test", (4295, 382, 25)),
        ("crotonylation", "train", (13950, 6975, 15)),
        ("crotonylation", "test", (5978, 2989, 15)),
        ("hydroxybutyrylation", "train", (7950, 3975, 25)),
        ("hydroxybutyrylation", "test", (17995, 862, 25)),
    ],
)
def test_benchmarks_of_other_modifications(name, subset, counts):
    real_data("benchmarks")
    X, y = getattr(sp.datasets, f"fetch_{name}")(subset, return_X_y=True)
    assert (len(X), y.sum(), sp.sites.as_sites(X).peptide_flank) == counts
    assert modification_of(X) == name.replace("hydroxy", "beta-hydroxy")


@pytest.mark.parametrize(
    ("species", "count"), [("Corynebacterium glutamicum", 2974), ("Vibrio parahaemolyticus", 4821)]
)
def test_bacterial_proteomes_have_their_succinylation_sites(species, count):
    real_data("bacteria")
    proteins = sp.datasets.fetch_proteome(species)
    X, y = sp.datasets.fetch_plmd(return_X_y=True)
    sites = sp.sites.as_sites(X[(X.species == species) & (y == 1)]).peptides(5)
    text = " ".join(proteins.values())
    assert len(proteins) == count
    assert sum(site.strip("-") not in text for site in sites) <= 1


def test_an_unknown_benchmark_lists_the_choices():
    with pytest.raises(ValueError, match="lactylation"):
        sp.datasets.fetch_benchmark("acetylation")


def test_the_recorded_hashes_match_the_files():
    real_data("formats")
    held = {
        name: pin for name, pin in origins().items() if (sp.datasets.data_home() / name).exists()
    }
    assert [
        n for n, pin in held.items() if not _is_intact(real_data(n).read_bytes(), pin["sha256"])
    ] == []
