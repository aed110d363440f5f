import numpy as np
import pandas as pd
import pytest
from helpers import random_protein

import succpred as sp
from succpred.known import _proteins, _search

PROTEIN = random_protein(600, seed=1)
X = sp.lysine_sites({"P1": PROTEIN})
Y = (X.index % 2 == 0) & X.position.between(80, 560)
SITES = X.position[Y].tolist()
TAG = "MGSSHHHHHHSSGLVPRGSH"


def substituted(sequence, places):
    letters = list(sequence)
    for place in places:
        if letters[place] != "K":
            letters[place] = "W" if letters[place] != "W" else "C"
    return "".join(letters)


RELATIVE = substituted(PROTEIN, range(7, 600, 25))


@pytest.fixture(scope="module")
def known():
    return sp.KnownSites(X, Y, species="mouse", pubmed=11, source="test")


def reported(known, sequence, **options):
    sites = sp.lysine_sites({"query": sequence})
    return sites.position[known.annotate(sites, **options).reported].tolist()


def test_a_protein_finds_just_its_own_reports(known):
    found = known.lookup(X.set_axis(X.index + 100))
    assert len(SITES) > 8
    assert found.index.tolist() == (X.index[Y] + 100).tolist()
    assert found.position.tolist() == found.reported_position.tolist() == SITES
    facts = found.drop(columns=["position", "reported_position"]).drop_duplicates()
    assert facts.to_numpy().tolist() == [
        ["P1", "succinylation", True, 1.0, "P1", "Mus musculus", "11", "test", False]
    ]


@pytest.mark.parametrize(
    ("sequence", "moved"),
    [
        (TAG + PROTEIN[60:], lambda at: at - 40),
        (random_protein(400, 2) + PROTEIN + random_protein(240, 3), lambda at: at + 400),
        (PROTEIN[:200] + PROTEIN[300:], lambda at: at if at <= 200 else (at > 300) * (at - 100)),
        (PROTEIN[:250] + "GSGSGSG" + PROTEIN[250:], lambda at: at + 7 * (at > 250)),
        (substituted(PROTEIN, [SITES[1], 20, 590]), lambda at: at),
        (PROTEIN[150:300], lambda at: (150 < at <= 300) * (at - 150)),
        (TAG + PROTEIN[SITES[0] - 1 :], lambda at: at - SITES[0] + 21),
    ],
    ids=["tagged", "fusion", "exon skipped", "insertion", "new version", "domain", "junction"],
)
def test_forms_of_one_protein_keep_its_sites(known, sequence, moved):
    assert reported(known, sequence) == [moved(at) for at in SITES if moved(at)]


def test_an_identical_window_in_a_homologue_is_not_the_same_site(known):
    found = known.lookup(sp.lysine_sites({"P1": RELATIVE}))
    assert found.position.tolist() == SITES
    assert (found.identity == 1).any()
    assert not found.same_site.any()
    for position, identity in zip(found.position, found.identity, strict=True):
        window = slice(position - 11, position + 10)
        assert identity == np.mean(np.array([*PROTEIN[window]]) == np.array([*RELATIVE[window]]))


def test_a_homologue_is_recognised_from_windows_alone():
    windows = X[Y].drop(columns="sequence").assign(peptide=sp.sites.as_sites(X[Y]).peptides(10))
    known = sp.KnownSites(windows)
    assert reported(known, TAG + PROTEIN) == [at + 20 for at in SITES]
    assert reported(known, RELATIVE) == []
    assert known.reports.sequence.isna().all()


@pytest.mark.parametrize("species", ["human", "mouse"])
def test_a_known_close_homologue_is_not_taken_for_a_new_version(known, species):
    close = substituted(PROTEIN, [35])
    assert reported(known, close) == SITES
    both = sp.KnownSites(X, Y, species="mouse", proteomes={species: {"other": close}})
    assert reported(both, close) == reported(both, TAG + close) == []
    assert reported(both, PROTEIN) == SITES


def test_only_the_species_tells_identical_proteins_apart(known):
    assert reported(known, PROTEIN, species="Mus musculus") == SITES
    assert reported(known, PROTEIN, species="Homo sapiens") == []
    assert reported(known, PROTEIN, species="M. musculus") == SITES
    with pytest.raises(ValueError, match="Did you mean Mus musculus"):
        reported(known, PROTEIN, species="Mus muculus")


def test_a_fusion_keeps_the_sites_of_both_parts(known):
    partner = sp.lysine_sites({"MBP": random_protein(900, 5)})
    both = known + sp.KnownSites(partner[5:6], species="E. coli")
    expected = [partner.position[5], *(at + 900 for at in SITES)]
    assert reported(both, partner.sequence[0] + PROTEIN) == expected


def test_a_report_stays_on_its_own_repeat():
    unit = PROTEIN[SITES[0] - 21 : SITES[0] + 20]
    sequence = PROTEIN[300:] + unit + substituted(unit, [17, 24])
    sites = sp.lysine_sites({"P": sequence})
    found = sp.KnownSites(sites, sites.position == 321).lookup(sites)
    assert found[["position", "same_site"]].to_numpy().tolist() == [[321, True], [362, False]]


def test_low_complexity_matches_only_in_homologous_proteins():
    tail = "KKEEKKEKEEKKKEEKEKKEEKKEKKEEEKK"
    sites = sp.lysine_sites({"P": PROTEIN + tail})
    known = sp.KnownSites(sites, sites.position == 616)
    assert reported(known, PROTEIN + tail) == [616]
    assert known.lookup(sp.lysine_sites({"R": RELATIVE + tail})).position.tolist() == [616]
    assert known.lookup(sp.lysine_sites({"Q": random_protein(300, 9) + tail})).empty


@pytest.mark.parametrize("flank", [5, 10, 25])
def test_peptides(known, flank):
    found = known.lookup(sp.sites.as_sites(X).peptides(flank))
    assert found.index.tolist() == X.index[Y].tolist()
    assert found.same_site.all()


def test_a_wide_peptide_must_agree_beyond_the_window(known):
    peptide = PROTEIN[SITES[0] - 16 : SITES[0] + 15]
    found = known.lookup([peptide, substituted(peptide, [0, 1])])
    assert found[["identity", "same_site"]].to_numpy().tolist() == [[1, True], [1, False]]
    with pytest.raises(ValueError, match="at least 11"):
        known.lookup([peptide[12:-12]])


def test_rows_do_not_depend_on_other_rows_or_blocks(known, monkeypatch):
    sites = sp.lysine_sites({"a": RELATIVE, "b": "K", "c": PROTEIN, "d": TAG + PROTEIN[60:]})
    whole = known.annotate(sites)
    rows = np.random.default_rng(0).integers(len(sites), size=60)
    monkeypatch.setattr(_search, "BLOCK_RESIDUES", 500)
    monkeypatch.setattr(_search, "BLOCK_WINDOWS", 7)
    pd.testing.assert_frame_equal(known.annotate(sites.iloc[rows]), whole.iloc[rows])


def test_annotate(known):
    relative = sp.lysine_sites({"Q1": RELATIVE})
    known += sp.KnownSites(X[Y][:1], species="mouse", pubmed=12)
    known += sp.KnownSites(X[Y][:1], species="mouse", modification="Acetylation", pubmed=13)
    known += sp.KnownSites(relative[Y][:1], species="human", pubmed=14)
    identity = known.lookup(X[Y][:1]).identity.min()
    assert known.annotate(X[Y]).iloc[0].to_dict() == {
        "reported": True,
        "reported_in": "Mus musculus",
        "papers": "11; 12",
        "relatives": f"Homo sapiens Q1 K{SITES[0]} ({identity:.0%})",
        "other_modifications": "acetylation",
    }
    assert known.annotate(X[~Y]).drop_duplicates().to_numpy().tolist() == [[False, "", "", "", ""]]
    assert known.annotate(X, "acetylation").reported.sum() == 1


def test_nothing_to_search_or_nothing_known(known):
    empty = sp.KnownSites(X[:0])
    assert len(empty) == len(empty.reports) == 0
    assert list(empty.lookup(X)) == list(known.lookup(X[:0])) == list(known.lookup(X))
    assert known.lookup([]).empty
    assert known.annotate(X[:0]).dtypes.equals(known.annotate(X).dtypes)
    assert len(empty + known) == len(known)


@pytest.mark.parametrize("seed", range(20))
def test_representative_rivals_agree_with_all_against_all(seed):
    rng, size = np.random.default_rng(seed), 90
    limits = {"species": 1 + seed % 5, "name": 1 + seed % 7, "substitutions": 3, "gaps": 3}
    pairs = {name: rng.integers(limit, size=size) for name, limit in limits.items()}
    pairs["species"] -= seed % 2  # some name none
    pairs |= {"owner": np.arange(size) // 30, "found": rng.integers(10, 30, size=size)}
    pairs |= {"start": rng.choice([0, 20, 300], size), "whole": rng.random(size) < 0.7}
    pairs["end"] = pairs["start"] + 10 * pairs["found"]
    one, rival = np.nonzero(pairs["owner"][:, None] == pairs["owner"])
    wins = np.logical_and(*_proteins._compare_with_rival(pairs, one, rival))
    assert np.array_equal(_proteins._has_better_match(pairs), np.bincount(one, wins) > 0)


def test_isoforms_are_not_compared_all_against_all(monkeypatch):
    rng, counts, compared = np.random.default_rng(0), [], _proteins._compare_with_rival
    monkeypatch.setattr(
        _proteins, "_compare_with_rival", lambda *a: counts.append(len(a[1])) or compared(*a)
    )
    cuts = rng.integers(100, size=(150, 2))
    sites = sp.lysine_sites({f"P{n}": PROTEIN[a : 600 - b] for n, (a, b) in enumerate(cuts)})
    assert sp.KnownSites(sites[::9]).annotate(sites)[::9].reported.all()
    assert sum(counts) < 20 * len(cuts) ** 2
