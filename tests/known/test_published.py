"""The public collection."""

import numpy as np
import pytest
from helpers import few_trees, real_data
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import succpred as sp

CPS1, IDH2 = "sp|P31327|CPSM_HUMAN", "sp|P48735|IDHP_HUMAN"


@pytest.fixture(scope="module")
def known():
    real_data("known")
    return sp.datasets.fetch_known_sites()


@pytest.fixture(scope="module")
def human(known):
    return sp.datasets.fetch_proteome("Homo sapiens")


def test_counts(known):
    reports = known.reports
    assert (len(reports), len(known.modifications)) == (188945, 11)
    assert (reports.source == "dbPTM; PLMD").sum() > 17000
    assert reports.species[reports.suspect].unique().tolist() == ["Rattus norvegicus"]
    assert reports.suspect[reports.pubmed == "26843850"].all()


@pytest.mark.parametrize(
    ("modification", "species", "count", "placed"),
    [
        ("acetylation", "Corynebacterium glutamicum", 1135, 1129),
        ("acetylation", "Escherichia coli", 6953, 6911),
        ("acetylation", "Mycobacterium tuberculosis", 933, 932),
        ("acetylation", "Salmonella typhimurium", 208, 208),
        ("lactylation", "Homo sapiens", 1912, 1864),
        ("beta-hydroxybutyrylation", "Mus musculus", 692, 692),
    ],
)
def test_peptides_are_placed_on_their_proteome(known, modification, species, count, placed):
    reports = known.reports.query("modification == @modification and species == @species")
    whole = reports.dropna(subset="sequence")
    assert (len(reports), len(whole)) == (count, placed)
    assert sp.sites.as_sites(whole).peptides(10, "_") == whole.window.tolist()


def test_no_paper_on_another_subject_is_cited(known, human):
    reports = known.reports
    assert not reports.pubmed.str.contains("19608861|21906983|21890473|22790023|15525528").any()
    assert not reports.pubmed.str.contains(r"\d{9}|\b(?:30582699|28640069|70501)\b").any()
    # dbPTM gives IDH2 K256 on the word of an acetylome alone, and PLMD does not list it.
    X = sp.lysine_sites({"IDH2": human[IDH2]}).query("position == 256")
    assert known.annotate(X).reported.tolist() == [False]


def test_coverage_and_species(known, human):
    coverage = known.coverage.set_index(["modification", "species"])
    assert coverage.reports.sum() == len(known)
    assert coverage.year.notna().all()
    assert coverage.sources["succinylation", "Homo sapiens"] == "dbPTM (2017); PLMD (2017)"
    assert not known.covers("ubiquitination", "E. coli")
    X = sp.lysine_sites({"sp|P62805|H4_HUMAN": human["sp|P62805|H4_HUMAN"]}).query("position == 80")
    assert not known.annotate(X).reported.item()
    assert known.annotate(X, species="any").reported_in.item() == "Mus musculus"


def test_cps1_shows_its_sites_as_a_construct_too(known, human):
    X = sp.lysine_sites({"CPS1": human[CPS1], "construct": "MHHHHHHENLYFQG" + human[CPS1][38:]})
    natural, construct = (
        s.tolist() for _, s in X[known.annotate(X).reported].groupby("protein").position
    )
    assert len(natural) == 28
    assert construct == [position - 24 for position in natural]


def test_idh2_shows_the_mouse_sites_as_a_homologue(known, human):
    found = known.lookup(sp.lysine_sites({"IDH2": human[IDH2]}))
    mouse = found.query("reported_protein == 'P54071' and modification == 'succinylation'")
    assert {133, 155, 166, 180} <= set(mouse.position)
    assert (mouse.identity == 1).any()
    assert not mouse.same_site.any()


def test_cross_validating_on_plmd_does_not_leak_labels(known):
    X, y = sp.datasets.fetch_plmd(return_X_y=True)
    rows = X.protein.isin(X.protein.unique()[::20]).to_numpy()
    X, y = X[rows], y[rows]

    def auroc(**options):
        model = make_pipeline(sp.KnownSiteEvidence(known, **options), few_trees())
        return cross_val_score(model, X, y, cv=sp.ProteinKFold(2), scoring="roc_auc").mean()

    assert auroc() < 0.85 < 0.99 < auroc(modification=None)
    # The features are the same as if the labels had never been published.
    mouse = X[X.species == "Mus musculus"]
    unpublished = known.without(modification="succinylation", species="Mus musculus")
    ours, theirs = (sp.KnownSiteEvidence(k).fit_transform(mouse) for k in (known, unpublished))
    assert ours.any()
    assert np.array_equal(ours, theirs)
