"""Each column of predict_sites has one meaning, whatever the model."""

import numpy as np
import pandas as pd
import pytest
from helpers import few_trees, random_protein, small_success, small_succpred
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import TunedThresholdClassifierCV

import succpred as sp
from succpred.cli import main
from succpred.models import _proteome

PROTEINS = {f"N{n}": random_protein(200, 500 + n) for n in range(8)}
NEW = sp.lysine_sites(PROTEINS)
SCORES = ["probability", "probability_if_modified", "score", "predicted", "predicted_if_modified"]


def given(table):
    return [name for name in SCORES if name in table]


def small_proteome_model():
    return sp.ProteomeModel(small_succpred(), sp.make_protein_model(classifier=few_trees(), cv=2))


@pytest.fixture(scope="module")
def proteome(sites):
    proteins = {f"U{n}": random_protein(200, n) for n in range(120)}
    proteins |= dict(sites[0][["protein", "sequence"]].to_numpy())
    return sp.label_proteins(proteins, *sites, every_lysine=True)


@pytest.mark.parametrize("name", ["succinylation", "acetylation"])
def test_a_site_model_is_joined_to_the_pretrained_protein_model(name, sites):
    model = small_succpred(modification=name).fit(*sites)
    table = sp.predict_sites(PROTEINS, model=model)
    own = model.predict_proba(NEW)[:, 1]
    of_protein = sp.load_protein_model(modification=name).predict_proba(NEW)[:, 1]
    assert np.array_equal(table["probability_if_modified"], own)
    assert np.array_equal(table["predicted_if_modified"], model.predict(NEW))
    assert np.array_equal(table["probability"], own * of_protein)
    assert np.array_equal(table["predicted"], table["probability"] >= table.attrs["threshold"])
    assert table["predicted"].sum() < table["predicted_if_modified"].sum()
    assert set(table["modification"]) == {name}


def test_the_pretrained_site_model_gives_one_table_however_it_is_asked_for():
    table = sp.predict_sites(PROTEINS)
    pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS, model=sp.load_pretrained()), table)
    assert np.array_equal(table["predicted_if_modified"], sp.load_pretrained().predict(NEW))
    told = sp.predict_sites(PROTEINS, abundance=dict.fromkeys(PROTEINS, 9000))
    called = told["probability_if_modified"] >= told.attrs["threshold_if_modified"]
    assert told["predicted_if_modified"].equals(called)
    assert not called.equals(table["predicted_if_modified"])


def test_with_no_protein_model_the_unconditional_columns_are_left_out(sites):
    model = small_succpred(modification="lactylation").fit(*sites)
    with pytest.warns(UserWarning, match="No protein model of lactylation.*protein_model="):
        table = sp.predict_sites(PROTEINS, model=model)
    assert given(table) == ["probability_if_modified", "predicted_if_modified"]
    assert table.attrs == {"threshold_if_modified": model[-1].threshold_}
    both = sp.predict_sites(PROTEINS, model=model, protein_model=sp.load_protein_model())
    pd.testing.assert_frame_equal(both.drop(columns=["probability", "predicted"]), table)

    effects = sp.variant_effects(PROTEINS, {"N0": f"K{NEW['position'][0]}R"}, model=model)
    calls = ["predicted_if_modified_before", "predicted_if_modified_after"]
    assert effects.filter(like="predicted").columns.tolist() == calls
    assert set(effects["modification"]) == {"lactylation"}

    with pytest.warns(UserWarning, match="no predict_proba"):
        table = sp.predict_sites(PROTEINS, model=small_success().fit(*sites))
    assert given(table) == ["score", "predicted_if_modified"]


@pytest.mark.parametrize(
    "make",
    [
        small_succpred,
        small_proteome_model,
        lambda: VotingClassifier([("whole", small_proteome_model())], voting="soft"),
        lambda: TunedThresholdClassifierCV(small_succpred(), cv=sp.ProteinKFold(2)),
    ],
)
def test_a_model_of_a_whole_proteome_is_not_discounted_twice(make, proteome):
    model = make().fit(*proteome)
    for asked in (model, FrozenEstimator(model)):
        assert sp.model_facts(asked).whole_proteome
        table = sp.predict_sites(PROTEINS, model=asked)
        assert np.array_equal(table["probability"], model.predict_proba(NEW)[:, 1])
        assert np.array_equal(table["predicted"], model.predict(NEW))
        assert ("probability_if_modified" in table) == isinstance(model, sp.ProteomeModel)


def test_such_a_model_says_so_from_a_file_and_takes_no_protein_model(proteome, tmp_path):
    sp.save_model(small_succpred().fit(*proteome), tmp_path / "model")
    model = sp.load_model(tmp_path / "model")
    assert given(sp.predict_sites(PROTEINS, model=model)) == ["probability", "predicted"]
    with pytest.raises(ValueError, match="already includes the probability"):
        sp.predict_sites(PROTEINS, model=model, protein_model=sp.load_protein_model())


@pytest.mark.parametrize("share", [0.1, 0.5, 0.75])
def test_a_sample_of_modified_proteins_rows_is_no_proteome(share):
    X = sp.lysine_sites({f"P{n}": random_protein(300, n) for n in range(200)})
    X = X.assign(y=~X["protein"].duplicated()).sample(frac=share, random_state=0)  # one site each
    assert not sp.SiteIndexer().fit(X, X["y"]).whole_proteome_


def test_the_threshold_of_a_large_proteome_comes_from_a_weighted_sample(proteome, monkeypatch):
    X, y = proteome
    monkeypatch.setattr(_proteome, "THRESHOLD_ROWS", len(X) // 3)
    model = small_proteome_model().fit(X, y)
    expected = model.predict_proba(X)[:, 1].sum()
    assert model.predict(X).sum() == pytest.approx(expected, rel=0.2)


def test_a_proteome_model_is_explained_by_its_site_model(proteome):
    model = small_proteome_model().fit(*proteome)
    explanation = sp.explain_sites(NEW, model)
    odds = np.exp(explanation.base + explanation.by_encoder.sum(axis=1))
    scores = sp.predict_sites(PROTEINS, model=model)["probability_if_modified"]
    np.testing.assert_allclose(odds / (1 + odds), scores, atol=1e-6)
    assert sp.feature_importances(model).equals(sp.feature_importances(model.estimators_[0]))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_the_command_names_the_modification(name, sites, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    read = pd.read_csv if name.endswith("csv") else pd.read_excel
    (tmp_path / "in.fa").write_text(f">A\n{PROTEINS['N0']}\n")
    assert main(["predict", "in.fa", "--modification", "Kac", "-o", name]) == 0
    assert set(read(name)["modification"]) == {"acetylation"}
    sp.save_model(small_succpred(modification="Kla").fit(*sites), "mine")
    assert main(["predict", "in.fa", "--model", "mine", "-o", name]) == 0
    assert set(read(name)["modification"]) == {"lactylation"}
    assert given(read(name)) == ["probability_if_modified", "predicted_if_modified"]
    assert "study --save-model" in capsys.readouterr().err


def test_sources_end_in_the_year_of_each_proteins_species(monkeypatch):
    human, yeast, other = (sp.lysine_sites({name: PROTEINS[name]}) for name in ["N0", "N1", "N2"])
    known = sp.KnownSites(human[:1], species="human", year=2022)
    known += sp.KnownSites(yeast[:1], species="yeast", year=2019)

    def years(name, X, **options):
        table = sp.predict_sites({name: X["sequence"][0]}, known=known, **options)
        assert table["published_until"].nunique(dropna=False) == 1
        return table.attrs.get("published_until")

    assert years("A_HUMAN", other) == years("A", other, species="human") == 2022
    assert years("A", human) == 2022  # by its residues
    assert years("A", other) == 2019
    assert years("A_MOUSE", other) is None
    monkeypatch.setattr("succpred.models._predict.CHUNK_RESIDUES", 1)
    both = sp.predict_sites({"A_HUMAN": PROTEINS["N3"], "B_YEAST": PROTEINS["N4"]}, known=known)
    assert both.groupby("protein")["published_until"].max().tolist() == [2022, 2019]
    assert (both.attrs["published_until"], "threshold" in both.attrs) == (2019, True)
