"""Which species a protein is of, and whether anything could have been found in it."""

import pandas as pd
import pytest
from helpers import random_protein

import succpred as sp

HISTONE, ENZYME, NOVEL = (random_protein(300, seed) for seed in (1, 2, 3))


def sites(name, sequence=HISTONE):
    """Two lysines, of which only the first has reports."""
    return sp.lysine_sites({name: sequence})[3:5]


def answers(known, X, *arguments, **options):
    return (
        known.annotate(X, *arguments, **options).reported.to_numpy(object, na_value=None).tolist()
    )


@pytest.fixture(scope="module")
def known():
    histone, enzyme = sites("H4")[:1], sites("E1", ENZYME)[:1]
    return (
        sp.KnownSites(histone, species="mouse", source="old", year=2013)
        + sp.KnownSites(histone, species="mouse", source="new", year=2017)
        + sp.KnownSites(enzyme, species="human", source="old", year=2013)
        + sp.KnownSites(enzyme, species="human", modification="lactyl", source="mine")
        + sp.KnownSites(sites("P", NOVEL[::-1])[:1], modification="acetyl", year=2025)
    )


def test_coverage(known):
    known.coverage.pop("year")  # the caller's own copy
    assert known.coverage.to_numpy(object, na_value=None).tolist() == [
        ["acetylation", "", 1, "(2025)", 2025],
        ["lactylation", "Homo sapiens", 1, "mine", None],
        ["succinylation", "Homo sapiens", 1, "old (2013)", 2013],
        ["succinylation", "Mus musculus", 1, "old (2013); new (2017)", 2017],
    ]
    assert known.without(source="new").coverage.year.iloc[-1] == 2013
    assert list(sp.KnownSites(sites("A")[:0]).coverage) == list(known.coverage)


def test_covers(known):
    assert known.covers("Kla")
    assert known.covers("lactylation", "humans")
    assert not known.covers("lactylation", "mouse")
    assert not known.covers("malonylation")
    assert not known.covers("acetylation", "human")
    assert not known.without(modification="lactylation").covers("lactylation")


@pytest.mark.parametrize(
    ("X", "modification", "expected"),
    [
        (sites("A"), "malonylation", [None, None]),
        (sites("A"), "lactylation", [None, None]),  # its residues are a mouse protein's
        (sites("A", ENZYME), "lactylation", [True, False]),
        (sites("A_HUMAN", NOVEL), "lactylation", [False, False]),
        (sites("A_YEAST", NOVEL), "succinylation", [None, None]),
        (sites("A", NOVEL), "succinylation", [None, None]),
        (sites("A_HUMAN", NOVEL), "acetylation", [None, None]),
        (sites("A_MAIZE", NOVEL[::-1]), "acetylation", [True, False]),
    ],
)
def test_reported_is_missing_where_the_species_is_not_covered(known, X, modification, expected):
    assert answers(known, X, modification) == expected


@pytest.mark.parametrize("species", [None, "mouse"])
def test_a_single_species_collection_covers_unnamed_proteins(species):
    known = sp.KnownSites(sites("A")[:1], species=species)
    assert answers(known, sites("B", NOVEL)) == [False, False]
    assert answers(known, sites("B", NOVEL), species="mouse") == [False, False]
    assert answers(known, sites("B", NOVEL), "acetylation") == [None, None]


@pytest.mark.parametrize(
    "species",
    [9606, "9606", "taxid:9606", "humans", "Homo", "homo sapiens", "H. sapiens", "Human ", "any"],
)
def test_names_of_a_species(known, species):
    assert answers(known, sites("A", ENZYME), species=species) == [True, False]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("mice", "Mus musculus"),
        ("rats", "Rattus norvegicus"),
        ("E coli", "Escherichia coli"),
        ("ECO57", "Escherichia coli"),
        ("Escherichia coli O157:H7", "Escherichia coli"),
        (10090.0, "Mus musculus"),
        ("Mus spretus", "Mus spretus"),
        ("Bacillus", "Bacillus"),
    ],
)
def test_species_names_of_reports_are_normalised(text, name):
    assert sp.KnownSites(sites("A"), species=text).coverage.species.tolist() == [name]


@pytest.mark.parametrize(
    "species", ["12345", "HeLa", "mammals", "Mycobacterium", "Homo sapein", "Lab mouse", "hs"]
)
def test_a_name_that_is_not_understood_is_refused(known, species):
    with pytest.raises(ValueError, match=f"{species}' is not understood"):
        known.lookup(sites("A"), species=species)


def test_a_species_without_reports_gives_a_warning(known):
    with pytest.warns(UserWarning, match="No report is from 'Salmo salar'"):
        assert answers(known, sites("A"), species="Salmo salar") == [None, None]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sp|P62805|H4_HUMAN", [False, False]),
        ("H4_HUMAN", [False, False]),
        ("P62805 Histone H4 OS=Homo sapiens OX=9606 GN=H4C1", [False, False]),
        ("sp|P62806|H4_MOUSE", [True, False]),
        ("sp|P62799|H4_XENLA", [None, None]),
        ("H4_CLONE", [True, False]),
        ("clone_9606", [True, False]),
    ],
)
def test_the_species_is_read_from_the_header(known, name, expected):
    X = sites("A").assign(protein=name)
    assert answers(known, X) == expected
    assert answers(known, X, species="mouse") == answers(known, X, species="any") == [True, False]


def test_each_row_has_its_own_species(known):
    X = pd.concat([sites("H4_HUMAN"), sites("H4_MOUSE")])
    assert answers(known, X) == [False, False, True, False]
    with pytest.warns(UserWarning, match="'liver' is not understood"):
        assert answers(known, X.assign(species=["mouse", "", "liver", None])) == [True, False] * 2
    assert known.annotate(X).relatives.iloc[0].startswith("Mus musculus H4 K")


@pytest.mark.parametrize("species", [None, "Xenopus laevis", "frog"])
def test_an_unknown_species_code_keeps_the_users_own_reports(species):
    X = sites("sp|P62799|H4_XENLA")
    known = sp.KnownSites(X[:1], species=species)
    assert answers(known, X) == answers(known, X, species=species) == [True, False]


def test_a_column_may_name_any_species(known):
    assert answers(known, sites("H4").assign(species="Pan troglodytes")) == [None, None]


@pytest.mark.parametrize("text", ["Human liver", "Mouse cells", "Rat liver"])
def test_a_common_name_is_no_genus(known, text):
    with pytest.raises(ValueError, match="Did you mean"):
        known.covers("succinylation", text)


def test_a_code_needs_more_than_the_genus_to_be_a_species():
    known = sp.KnownSites(sites("A")[:1], species="HELPY")
    assert known.covers("succinylation", "Helicobacter pylori")
    with pytest.warns(UserWarning, match="No report is from"):
        assert not known.covers("succinylation", "Helianthus annuus")


@pytest.mark.parametrize(
    ("code", "species"),
    [
        ("SOYBN", "Glycine max"),
        ("SOYBN", "soybean"),
        ("TOBAC", "Nicotiana tabacum"),
        ("SHEEP", "Ovis aries"),
        ("HORSE", "Equus caballus"),
        ("PEA", "Pisum sativum"),
        ("SYNY3", "Synechocystis sp. PCC 6803"),
        ("SYNY3", "Synechocystis sp. (strain PCC 6803 / Kazusa)"),
        ("SYNY3", "Synechocystis PCC6803"),
        ("SYNP2", "Synechococcus sp. (strain PCC 7002)"),
        ("SALTI", "Salmonella Typhi"),
        ("SALTY", "Salmonella enterica"),
    ],
)
def test_a_code_finds_its_own_species(code, species):
    other = sp.KnownSites(sites("H4")[1:], species="mouse")
    by_name = sp.KnownSites(sites("H4")[:1], species=species) + other
    assert answers(by_name, sites(f"sp|P00001|H4_{code}")) == [True, False]
    by_code = sp.KnownSites(sites(f"sp|P00001|H4_{code}")[:1]) + other
    assert answers(by_code, sites("H4"), species=species) == [True, False]


@pytest.mark.parametrize(
    ("text", "serovar"),
    [
        ("Salmonella enterica subsp. enterica serovar Typhi", "typhi"),
        ("Salmonella enterica serovar Typhi str. CT18", "typhi"),
        ("S. enterica sv. Typhi", "typhi"),
        ("Salmonella_enterica_Typhi", "typhi"),
        ("S. Typhi", "typhi"),
        ("Salmonella enterica serotype Enteritidis", "enteritidis"),
        ("Salmonella enterica subsp. enterica serovar Typhimurium str. LT2", "typhimurium"),
        ("Salmonella enterica subsp. enterica", "enterica"),
        ("Salmonella enterica strain 14028", "enterica"),
    ],
)
def test_salmonella_keeps_its_serovar(text, serovar):
    known = sp.KnownSites(sites("A")[:1], species=text)
    assert known.coverage.species.tolist() == [f"Salmonella {serovar}"]
    assert known.covers("succinylation", "SALTY") == (serovar in ("typhimurium", "enterica"))
