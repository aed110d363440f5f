import pickle
import re

import numpy as np
import pandas as pd
import pytest
from helpers import random_protein, real_data

import succpred as sp

PROTEIN = random_protein(400, seed=1)
X = sp.lysine_sites({"sp|P1|ONE_MOUSE": PROTEIN})[2:8]
WINDOWS = pd.DataFrame(
    {"protein": "P1", "position": X.position, "peptide": sp.sites.as_sites(X).peptides(10)}
)


@pytest.fixture(scope="module")
def known():
    return (
        sp.KnownSites(X[:4], species="Mus musculus (Mouse)", source="whole")
        + sp.KnownSites(WINDOWS[1:].assign(pubmed=["1", "1;2", "2", None, 3.0]), source="windows")
        + sp.KnownSites(X[:1], modification="acetylation", species="human", pubmed=[4, "PMID: 5"])
    )


def test_a_site_that_several_sources_list_counts_once(known):
    columns = ["modification", "species", "pubmed", "source"]
    assert known.reports[columns].to_numpy().tolist() == [
        ["succinylation", "Mus musculus", "", "whole"],
        ["succinylation", "Mus musculus", "1", "whole; windows"],
        ["succinylation", "Mus musculus", "1; 2", "whole; windows"],
        ["succinylation", "Mus musculus", "2", "whole; windows"],
        ["succinylation", "Mus musculus", "", "windows"],
        ["succinylation", "Mus musculus", "3", "windows"],
        ["acetylation", "Homo sapiens", "4; 5", ""],
    ]
    assert known.reports.window[:6].tolist() == WINDOWS.peptide.tolist()
    assert (known.reports.sequence == PROTEIN).all()
    pd.testing.assert_frame_equal((known + known).reports, known.reports)


def test_another_version_or_accession_counts_once():
    newer = X.assign(sequence="MA" + PROTEIN, position=X.position + 2)
    parts = pd.concat([X, newer, X.assign(protein="Q9")])
    assert sp.KnownSites(parts, species="mouse").reports.position.tolist() == X.position.tolist()


def test_uniprot_names_supply_the_default_species():
    assert set(sp.KnownSites(X).reports.species) == {"Mus musculus"}
    assert set(sp.KnownSites(X, species="rat").reports.species) == {"Rattus norvegicus"}
    assert set(sp.KnownSites(X.assign(protein="H4_MOUSE")).reports.species) == {"Mus musculus"}
    assert set(sp.KnownSites(X.assign(protein="MY_CLONE")).reports.species) == {""}


def test_peptides_have_no_position_and_survive_adding():
    known = sp.KnownSites(sp.sites.as_sites(X).peptides(15))
    assert known.reports.position.isna().all()
    pd.testing.assert_frame_equal((known + known).reports, known.reports)


def test_windows_that_contradict_each_other_are_both_kept():
    other = WINDOWS[:1].assign(peptide="WCDEFGHILMKNPQRSTVWYA")
    known = sp.KnownSites(pd.concat([WINDOWS, other]))
    assert known.reports.window.tolist() == [*WINDOWS.peptide, *other.peptide]


@pytest.mark.parametrize(
    ("conditions", "left"),
    [
        ({"modification": "Succinylation"}, ["4; 5"]),
        ({"species": ["mouse"]}, ["4; 5"]),
        (
            {"modification": "acetylation", "species": "mouse"},
            ["", "1", "1; 2", "2", "", "3", "4; 5"],
        ),
        ({"pubmed": 1}, ["", "2", "2", "", "3", "4; 5"]),
        ({"pubmed": [1, 2, 4]}, ["", "", "3", "5"]),
        ({"source": "windows"}, ["", "", "", "", "4; 5"]),
    ],
)
def test_without(known, conditions, left):
    kept = known.without(**conditions)
    assert kept.reports.pubmed.tolist() == left
    assert sorted(kept.lookup(X).pubmed) == sorted(left)
    assert len(known) == 7


def test_a_misspelt_condition_is_an_error(known):
    with pytest.raises(ValueError, match=r"species Homo sapien\. There are: Homo sapiens"):
        known.without(species="Homo sapien")


def test_reports_only_from_a_suspect_study_are_marked():
    sites = sp.lysine_sites({f"P{seed}": random_protein(3000, seed) for seed in range(12)})
    around = pd.Series(sp.sites.as_sites(sites).peptides(1))
    odd, plain = sites[around.str.fullmatch("[KR]K.|.KP")], sites[::4]
    known = sp.KnownSites(odd, pubmed=1) + sp.KnownSites(plain, source="mine")
    assert known.reports.suspect.sum() == len(odd.index.difference(plain.index)) > 100
    assert len(known.without(suspect=True)) == len(plain)
    assert "(suspect study)" in known.annotate(odd).reported_in.tolist()


def test_state_is_plain_and_restores_everything(known):
    kept = known.without(pubmed=3)
    for value in kept.__getstate__().values():
        assert np.asarray(value).dtype.kind in "iubU"
    copy = pickle.loads(pickle.dumps(kept))
    pd.testing.assert_frame_equal(copy.reports, kept.reports)
    pd.testing.assert_frame_equal(copy.lookup(X), kept.lookup(X))
    assert len(copy + known) == len(known)
    with pytest.raises(ValueError, match="newer version"):
        copy.__setstate__(kept.__getstate__() | {"format": 2})


def test_a_collection_stored_without_years_opens(known):
    state = {name: value for name, value in known.__getstate__().items() if "year" not in name}
    stored = sp.KnownSites.__new__(sp.KnownSites)
    stored.__setstate__(state)
    pd.testing.assert_frame_equal((stored + stored).reports, known.reports)
    assert stored.coverage.year.isna().all()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (X.assign(position=1), {}, "Row 2 of X.*not K"),
        (WINDOWS.assign(position=-4), {}, "Row 2 of X: -4 is not a position"),
        (["AAAKAAA"], {}, "at least 11 residues"),
        (X, {"pubmed": "Park 2013"}, "not a PubMed id"),
        (X, {"year": "recent"}, "not a year"),
        (X, {"y": pd.Series([1, 1, 0, 0, 0, 0], X.index)[::-1]}, "another order"),
        (X, {"y": [1, 0]}, "inconsistent numbers"),
        (X[["protein", "position"]], {}, "its columns are protein; position"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(ValueError, match=message):
        sp.KnownSites(table, **options)


def test_read_keeps_modifications_species_and_papers(tmp_path):
    kinds = ["Succinylation", "Acetylation"] * 3
    rows = WINDOWS.assign(entry="ONE_MOUSE", kind=kinds, papers="7;8")
    columns = ["entry", "protein", "position", "kind", "papers", "peptide"]
    rows[columns].to_csv(path := tmp_path / "dbptm.txt", sep="\t", header=False, index=False)
    reports = sp.KnownSites.read(path).reports
    assert reports.modification.tolist() == [kind.lower() for kind in kinds]
    assert set(zip(reports.species, reports.pubmed, strict=True)) == {("Mus musculus", "7; 8")}
    with pytest.warns(UserWarning, match="3 .*of other modifications"):
        placed = sp.KnownSites.read(path, {"P1": PROTEIN}, modification="Acetyl (K)")
    assert placed.reports.sequence.tolist() == [PROTEIN] * 3
    with pytest.raises(ValueError, match="lists no malonylation"):
        sp.KnownSites.read(path, modification="malonylation")


def test_read_keeps_only_confidently_localised_positives():
    table = WINDOWS[["protein", "position"]]
    with pytest.raises(ValueError, match="fasta="):
        sp.KnownSites.read(table)
    table = table.assign(label=[1, 1, 1, 0, 0, 1], localization_prob=[1, 0.5, 0.9, 1, 1, 0.8])
    with pytest.warns(UserWarning, match="1 .*localised below 0.75"):
        known = sp.KnownSites.read(table, {"P1": PROTEIN}, modification="lactylation")
    assert known.reports.position.tolist() == table.position.iloc[[0, 2, 5]].tolist()
    assert known.modifications == ["lactylation"]


def test_the_modification_follows_from_read_sites():
    table = WINDOWS[["protein", "position"]].assign(type="Glutarylation")
    assert sp.KnownSites(*sp.read_sites(table, {"P1": PROTEIN})).modifications == ["glutarylation"]


@pytest.mark.parametrize("mark", [",", ".", " ", "\N{NO-BREAK SPACE}", "'"])
def test_thousands_separators_do_not_split_a_pubmed_id(mark):
    proteins = {"A": "MSVIKMTDLDLAGKRVFIRADLNVPV"}
    cell = mark.join(["23", "954", "790"]) + "; 9054564,23806337"
    table = pd.DataFrame({"protein": ["A"], "position": 14, "pubmed": cell})
    with_sequence = table.assign(sequence=proteins["A"])
    for known in (sp.KnownSites.read(table, proteins), sp.KnownSites(with_sequence)):
        assert known.reports["pubmed"].item() == "23954790; 9054564; 23806337"


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize("options", [{}, {"min_localization": 0}, {"min_localization": 0.99}])
def test_read_agrees_with_read_sites_on_a_peaks_table(options):
    path = real_data("formats/peaks/UHT_milk_protein-peptides.csv")
    table, casein = pd.read_csv(path), ["X"] * 224
    for peptide, start in zip(table["Peptide"], table["Start"], strict=True):
        residues = re.sub(r"\(.*?\)|^.\.|\..$", "", peptide)
        casein[start - 1 : start - 1 + len(residues)] = residues
    options = options | {"fasta": {"P02666": "".join(casein)}, "modification": "lactosylation"}
    sites, y = sp.read_sites(path, **options)
    assert y.sum() >= 5
    assert sp.KnownSites.read(path, **options).reports.position.tolist() == [
        *sites.position[y == 1]
    ]
