"""The pretrained network as features, and as the start of a model."""

import pickle

import numpy as np
import pytest
from helpers import few_trees, random_protein, real_data
from scipy.special import logit
from sklearn.compose import ColumnTransformer
from sklearn.metrics import roc_auc_score

import succpred as sp
from succpred.models import _pretrained_scores
from succpred.models._pretrained import MODIFICATIONS
from succpred.sites import as_sites

NEW = sp.lysine_sites({str(seed): random_protein(400, seed) for seed in range(5)})


@pytest.mark.parametrize("kind", ["protein", "peptide"])
def test_a_new_protein_gets_the_shipped_models_log_odds(kind):
    X = NEW if kind == "protein" else as_sites(NEW).peptides(25)
    found = sp.PretrainedScores().set_output(transform="pandas").fit_transform(X)
    for name in MODIFICATIONS:
        expected = logit(sp.load_pretrained(kind, modification=name).predict_proba(X)[:, 1])
        np.testing.assert_allclose(found[f"pretrained_{name}"], expected, atol=1e-5)


@pytest.mark.parametrize("flank", [None, 10, 15])
def test_a_training_protein_gets_the_member_that_never_saw_it(flank):
    real_data("hasan")
    X, y = sp.datasets.fetch_hasan("train", return_X_y=True)
    X, y = X[:20000], y[:20000]
    X = X if flank is None else as_sites(X).peptides(flank)
    encoder = sp.PretrainedScores().fit(X)
    honest = roc_auc_score(y, encoder.transform(X)[:, 0])
    network = encoder.network_
    recalling = type(network)(
        network.encoders,
        network.network,
        network.modifications,
        [sp.sites.TrainingSet(as_sites(NEW))],
    )
    assert (
        0.74
        < honest
        < roc_auc_score(y, sp.PretrainedScores(recalling).fit_transform(X)[:, 0]) - 0.005
    )


def test_thirty_sites_are_enough():
    real_data("benchmarks")
    X, y = sp.datasets.fetch_benchmark("lactylation", return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    train, held = np.split(order[:9000], [np.flatnonzero(y[order])[30]])
    probability = sp.make_transfer().fit(X.iloc[train], y[train]).predict_proba(X.iloc[held])[:, 1]
    assert roc_auc_score(y[held], probability) > 0.85
    assert probability.mean() == pytest.approx(y[held].mean(), rel=0.3)


def test_it_is_saved_explained_and_used_without_the_shipped_weights(sites, tmp_path, monkeypatch):
    model = sp.make_transfer(cv=2).fit(*sites)
    expected, stored = model.predict_proba(NEW)[:, 1], pickle.dumps(model)
    sp.save_model(model, tmp_path / "model")
    monkeypatch.setattr(_pretrained_scores, "cached_pretrained", None)
    for loaded in (sp.load_model(tmp_path / "model"), pickle.loads(stored)):
        table = sp.predict_sites(NEW, model=loaded)
        assert np.array_equal(table.probability_if_modified, expected)
        assert not table.in_training.any()
        explanation = sp.explain_sites(NEW, loaded)
        total = explanation.base + explanation.by_encoder.sum(axis=1)
        np.testing.assert_allclose(total, logit(expected), atol=1e-6)
        assert "pretrainedscores" in set(sp.feature_importances(loaded).encoder)


@pytest.mark.parametrize(
    "options",
    [
        {"encoders": sp.OneHotWindow(2)},
        {"encoders": [sp.OneHotWindow(2), sp.PretrainedScores()]},
        {"encoders": ColumnTransformer([("w", sp.OneHotWindow(2), list(NEW.columns))])},
        {"classifier": few_trees(30), "protease": "glu-c"},
    ],
)
def test_the_arguments_of_make_succpred(options, sites):
    model = sp.make_transfer(cv=2, **options).fit(*sites)
    names = model["features"].get_feature_names_out()
    assert [name.startswith("pretrainedscores") for name in names[7:9]] == [True, False]
    X, y = sp.datasets.make_sites(30, prevalence=0.3, random_state=1)
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.8
