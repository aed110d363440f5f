import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import few_trees, mutated, random_protein
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline, make_union

import succpred as sp

PROTEINS = {f"P{seed}": random_protein(400, seed) for seed in range(16)}
COLUMNS = ["protein", "position", "sequence"]
X = sp.lysine_sites(PROTEINS).assign(modification="succinylation")
y = (np.random.default_rng(0).random(len(X)) < 0.3).astype(int)  # only a leak can predict these
OWN = sp.KnownSites(X, y, species="human", pubmed=1)


def auroc(encoder):
    model = make_pipeline(encoder, few_trees())
    return cross_val_score(model, X, y, cv=sp.ProteinKFold(2), scoring="roc_auc").mean()


def changed(change):
    """The same sites, in proteins that have another name and sequence."""
    return X.assign(protein="Q" + X.protein, sequence=X.sequence.map(change))


def diverged(sequence):
    other = mutated(sequence, 0.08)
    return "".join(a if "K" in (a, b) else b for a, b in zip(sequence, other, strict=True))


def windows():
    return pd.DataFrame(
        {"peptide": sp.sites.as_sites(X).peptides(10), "modification": X.modification}
    )


LEAKS = {
    "the same proteins": lambda: OWN,
    "no species": lambda: sp.KnownSites(X, y),
    "another accession": lambda: sp.KnownSites(changed(lambda s: s + "GS"), y, source="other"),
    "bare windows": lambda: sp.KnownSites(windows(), y),
    "windows under another name": lambda: OWN + sp.KnownSites(windows(), y, species="HeLa"),
    "a paralogue": lambda: OWN + sp.KnownSites(changed(diverged), y, species="human"),
    "the same paper": lambda: (
        OWN + sp.KnownSites(X, y * (X.index % 4 > 0), modification="acetylation", pubmed=1)
    ),
    "its copy in a database": lambda: (
        OWN
        + sp.KnownSites(X, y * (X.index % 4 > 0), modification="acetylation", pubmed=1)
        + sp.KnownSites(X, y * (X.index % 4 > 0), modification="acetylation", source="copy")
    ),
    "labels of another modification": lambda: sp.KnownSites(X, y, modification="malonylation"),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_the_features_do_not_leak_the_labels(leak):
    known = LEAKS[leak]()
    assert not sp.KnownSiteEvidence(known).fit_transform(X, y).any()
    assert sp.KnownSiteEvidence(known, modification=None).fit_transform(X, y)[y == 1].any()


def test_cross_validation_leaks_only_with_modification_none():
    assert auroc(sp.KnownSiteEvidence(OWN)) == 0.5
    assert auroc(sp.KnownSiteEvidence(OWN, modification=None)) == 1


def test_labels_of_another_modification_stay_hidden_in_a_whole_model():
    encoders = [sp.KnownSiteEvidence(LEAKS["labels of another modification"]())]
    features = sp.make_succpred(encoders=encoders)[:-1].fit_transform(X, y)
    assert not np.asarray(features).any()


def test_the_modification_that_the_table_names_is_hidden():
    # Too few of the sites are published for y to give them away.
    known = sp.KnownSites(X, y * (X.index % 2), modification="malonylation")
    assert sp.KnownSiteEvidence(known).fit_transform(X, y).any()
    named = X.assign(modification="malonylation")
    model = sp.make_succpred(encoders=[sp.KnownSiteEvidence(known)])
    assert not np.asarray(model[:-1].fit_transform(named, y)).any()


PLACES = {
    "member": lambda encoder: [sp.TrypticContext(), encoder],
    "nested": lambda encoder: make_pipeline(make_union(sp.AAC(), encoder), "passthrough"),
    "columns": lambda encoder: ColumnTransformer(
        [("aac", sp.AAC(), COLUMNS), ("known", encoder, COLUMNS)]
    ),
    "nested columns": lambda encoder: [sp.AAC(), ColumnTransformer([("known", encoder, COLUMNS)])],
}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize("told_by", ["argument", "column", "argument over column"])
@pytest.mark.filterwarnings("ignore:There is too little data")
def test_the_models_modification_reaches_the_encoder_at_any_depth(place, told_by):
    # Four fifths of the sites are published: too few for y to give them away.
    known = sp.KnownSites(X, y * (X.index % 5 > 0), modification="acetylation")
    options = {
        "encoders": place(sp.KnownSiteEvidence(known)),
        "classifier": few_trees(),
        "cv": 2,
    }
    model = sp.make_succpred(**options, modification=None if told_by == "column" else "Kac")
    tables = {"argument": X[COLUMNS], "column": X.assign(modification="acetylation")}
    sites = tables.get(told_by, X)
    scores = cross_val_score(model, sites, y, cv=sp.ProteinKFold(2), scoring="roc_auc")
    assert scores.mean() == pytest.approx(0.5, abs=0.08)
    before = repr(model)
    assert sp.model_facts(model.fit(sites, y)).modification == "acetylation"
    assert repr(model) == before


def test_it_never_assumes_succinylation():
    for unfitted in (
        sp.KnownSiteEvidence(OWN),
        sp.make_succpred(encoders=sp.KnownSiteEvidence(OWN)),
    ):
        with pytest.raises(ValueError, match="has to know their modification"):
            unfitted.fit(X[COLUMNS], y)


def test_its_own_modification_must_be_that_of_the_labels():
    encoder = sp.KnownSiteEvidence(OWN, modification="acetylation")
    with pytest.raises(ValueError, match="the labels are of succinylation"):
        encoder.fit(X, y)
    model = sp.make_site_pipeline(encoder, few_trees()).fit(X[COLUMNS], y)
    assert sp.model_facts(model).modification == "acetylation"


def test_labels_in_another_order_are_refused():
    with pytest.raises(ValueError, match="another order"):
        sp.KnownSiteEvidence(OWN).fit(X, pd.Series(y)[::-1])


def test_one_search_serves_lookup_annotate_and_evidence():
    known = OWN + sp.KnownSites(changed(diverged), y, species="mouse", pubmed=2)
    matches = known.matches(X[::3])
    features = matches.evidence(["succinylation", "lactylation"], hidden=["succinylation"])
    assert features[:, :2].any()
    assert np.array_equal(features[:, :2], sp.KnownSiteEvidence(known).fit_transform(X)[::3])
    assert not features[:, 2:].any()
    assert matches.annotate(species="human").reported.tolist() == (y[::3] == 1).tolist()


def test_a_long_protein_is_searched_once(monkeypatch):
    searched, search = [], sp.KnownSites.matches
    monkeypatch.setattr(sp.KnownSites, "matches", lambda *a: searched.append(1) or search(*a))
    model = sp.make_succpred(encoders=[sp.AAC(), sp.KnownSiteEvidence(OWN)])[:-1].fit(X, y)
    searched.clear()
    model.transform(sp.lysine_sites({"long": "K" * 10_000}))
    assert len(searched) == 1


def test_another_species_and_another_study_are_evidence():
    acetylated = X.index % 5 == 0
    known = OWN + sp.KnownSites(changed(diverged), y, species="mouse", pubmed=1)
    known += sp.KnownSites(X, acetylated, modification="acetylation", species="human", pubmed=2)
    encoder = sp.KnownSiteEvidence(known).set_output(transform="pandas")
    features = encoder.fit_transform(X, y)
    assert encoder.hidden_ == ["succinylation"]
    assert features.known_acetylation_identity.tolist() == acetylated.tolist()
    others = pd.Series(acetylated).groupby(X.protein).transform("sum") - acetylated
    assert features.known_acetylation_elsewhere.tolist() == others.tolist()
    mouse = known.lookup(X).query("species == 'Mus musculus'").identity
    assert len(mouse) > 0.95 * y.sum()
    assert np.allclose(features.known_succinylation_identity, mouse.reindex(X.index, fill_value=0))
    pd.testing.assert_frame_equal(encoder.transform(X[::-7]), features[::-7])


def test_labels_of_peptides_do_not_leak():
    assert not sp.KnownSiteEvidence(OWN).fit_transform(windows(), y).any()


def test_columns_can_be_fixed():
    encoder = sp.KnownSiteEvidence(
        OWN, modification=None, modifications=["2-hydroxyisobutyrylation"]
    )
    assert not encoder.fit_transform(X).any()
    assert encoder.get_feature_names_out()[0] == "known_2_hydroxyisobutyrylation_identity"


def test_clones_share_the_reports_and_pickles_carry_them():
    encoder = sp.KnownSiteEvidence(OWN, modification=None).fit(X)
    assert clone(encoder).known is OWN
    assert np.array_equal(pickle.loads(pickle.dumps(encoder)).transform(X)[:, 0], y)


def test_a_saved_model_carries_the_reports(tmp_path):
    encoders = [sp.KnownSiteEvidence(OWN, modification=None)]
    model = sp.make_succpred(encoders=encoders, classifier=few_trees(), cv=2).fit(X, y)
    sp.save_model(model, tmp_path / "model.succpred")
    assert sp.load_model(tmp_path / "model.succpred").predict(X).tolist() == y.tolist()


def test_bad_parameters():
    with pytest.raises(TypeError, match="fetch_known_sites"):
        sp.KnownSiteEvidence("sites.csv").fit(X)
    with pytest.raises(TypeError, match="must be a list"):
        sp.KnownSiteEvidence(OWN, modifications="acetylation").fit(X)
