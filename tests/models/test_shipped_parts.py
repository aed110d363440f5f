"""The parts of the shipped models: the network, the table of words and their product."""

import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, few_trees, random_protein, real_data, small_succpred
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

import succpred as sp
from succpred.classifiers import NetworkClassifier, _descent
from succpred.models import ConservedWords, load_proteome_model, scores_and_calls
from succpred.models._model_file import load_one_of
from succpred.models._pretrained import MODIFICATIONS
from succpred.sites import as_sites

X = sp.lysine_sites({str(seed): random_protein(400, seed) for seed in range(5)})
SHIPPED = ROOT / "succpred/weights/shipped.succpred"


def test_the_gradients_are_those_of_the_loss():
    random = np.random.default_rng(0)
    inputs, weights = random.normal(size=(2, 9, 4)), random.random((2, 9, 3))
    labels = random.integers(2, size=(2, 9, 3))
    layers = _descent._initial_layers(2, [4, 5, 3, 4], random)
    layers = [layer + random.normal(0, 0.3, layer.shape) for layer in layers]

    def loss():
        odds = _descent._forward(layers, inputs)[-1] + 0.5
        return (weights * (np.logaddexp(0, odds) - labels * odds)).sum() / _descent.BATCH

    slopes = _descent._gradients(layers, inputs, 0.5, labels, weights)
    for layer, slope in zip(layers, slopes, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[place], abs=1e-7)


def test_the_networks_sums_are_exact():
    model = sp.load_pretrained()
    network, features = model[-1].estimator_.estimator, model[:-1].transform(X)
    state, unit = np.rint(network._scaled(features.to_numpy()) * 32).astype(np.int64), 32
    for weights, biases in zip(network.weights_, network.biases_, strict=True):
        sums = state @ weights.astype(np.int64) + biases.astype(np.int64) * unit
        state, unit = np.maximum(sums, 0), unit * 1024
    assert np.array_equal(network.member_log_odds(features), sums / unit)


@pytest.mark.parametrize("kind", ["protein", "peptide"])
def test_no_input_can_overflow_the_first_layers_24_bits(kind):
    network = sp.load_pretrained(kind)[-1].estimator_
    largest = 128 * np.abs(network.weights_[0].astype(int)).sum(axis=1, keepdims=True)
    assert (largest + 32 * np.abs(network.biases_[0].astype(int))).max() < 2**24


def test_contributions_go_to_the_feature_that_decides():
    features = np.random.default_rng(0).normal(size=(2000, 3))
    network = NetworkClassifier((16, 8)).fit(features, features[:, 1] > 0)
    shares = network.contributions(features)
    np.testing.assert_allclose(shares.sum(axis=1), network.decision_function(features), atol=1e-5)
    assert network.feature_importances_[1] > 3 * network.feature_importances_[[0, 2]].max()


def test_each_task_learns_from_its_own_rows():
    features = np.random.default_rng(0).normal(size=(3000, 3))
    truth = (features[:, :2] > 0).astype(float)
    y = np.where(np.arange(3000)[:, None] % 2 == [0, 1], truth, np.nan)
    network = NetworkClassifier((16, 8)).fit(features, y)
    for task in (0, 1):
        assert network.for_task(task).score(features, truth[:, task]) > 0.95
        assert network.for_task(task).feature_importances_.argmax() == task
    with pytest.raises(ValueError, match="only 1, 0 and NaN"):
        network.fit(features, y * 2)


def test_a_member_never_learns_from_its_own_fold():
    random = np.random.default_rng(0)
    features, folds = random.normal(size=(1200, 3)), np.arange(1200) % 4
    y = (features[:, 0] > 0) ^ (folds == 2)  # that fold teaches the opposite
    network = NetworkClassifier().fit(features, y, np.arange(1200) // 20, folds=folds)
    odds = network.member_log_odds([[2, 0, 0], [-2, 0, 0]])[..., 0]
    assert (odds[:, 0] - odds[:, 1]).argmax() == 2


def test_the_network_learns_from_sixty_proteins():
    real_data("hasan")
    sites, y = sp.datasets.fetch_hasan("train", return_X_y=True)
    number = pd.factorize(sites.protein)[0] % 36
    model = sp.make_succpred(classifier=NetworkClassifier()).fit(sites[number == 0], y[number == 0])
    assert roc_auc_score(y[number > 28], model.predict_proba(sites[number > 28])[:, 1]) > 0.76


def test_the_shipped_site_model_is_refitted_with_weights(sites):
    model = clone(sp.load_pretrained(modification="acetylation"))
    model.fit(*sites, classifier__sample_weight=1 + sites[1])
    assert model.score(*sites) > 0.8
    assert sp.model_facts(model).modification == "succinylation"  # that of its new table


def test_every_shipped_model_works_as_it_is_loaded():
    assert sp.load_model(SHIPPED).predict_proba(X).shape == (len(X), 2)
    names = [name.removesuffix(".json") for name in zipfile.ZipFile(SHIPPED).namelist()]
    for name in (name for name in names if name.startswith(tuple(MODIFICATIONS))):
        model = load_one_of(SHIPPED, name)
        assert np.ptp(model.predict_proba(X)[:, 1]) > 0
        assert sp.model_facts(model).modification == name.partition("_")[0]
        assert sp.model_facts(model).knows_training == name.endswith(("site", "peptide"))


def test_words_are_found_through_similar_residues_and_never_across_proteins():
    protein = "MKDEFGHILNPQ"
    words = ConservedWords.hashes(as_sites(sp.lysine_sites({"A": protein})))[0]
    checks, levels = np.full(2**20, 2**16 - 1, np.uint16), np.zeros((2, 2**20), np.uint8)
    checks[words % 2**20], levels[0, words % 2**20] = words // 2**20, [2, 6]
    queries = {"same": protein, "similar": "MKDEYGHVINPQ", "start": "MKDEFG", "end": "HILNPQK"}
    encoder = ConservedWords(checks, levels, ["told", "untold"])
    features = encoder.fit_transform(sp.lysine_sites(queries))
    found, lost = [1 / 6, 1 / 6, 4, 5, 0, np.nan, np.nan], [0, *[0, np.nan, np.nan] * 2]
    np.testing.assert_allclose(features, [found, found, lost, lost], rtol=1e-6)


def test_the_hash_of_a_word_never_changes():
    assert ConservedWords.hashes(as_sites(sp.lysine_sites({"A": "MKDEFGHILNP"})))[0].tolist() == [
        3302129966
    ]


def test_the_whole_model_is_saved_as_one_file(tmp_path):
    model = load_proteome_model()
    sp.save_model(model, tmp_path / "whole.succpred")
    again = sp.load_model(tmp_path / "whole.succpred")
    assert np.array_equal(again.predict_proba(X), model.predict_proba(X))


def proteome(seed):
    """Only the proteins with a tail of acids have sites."""
    sites, y = sp.datasets.make_sites(90, length=100, prevalence=0.3, random_state=seed)
    is_modified = pd.factorize(sites.protein)[0] % 3 == 0
    tails = np.where(is_modified, "E" * 30, "L" * 30)
    return sites.assign(sequence=sites.sequence.astype(str) + tails), y * is_modified


@pytest.mark.parametrize("classes", [(0, 1), (-1, 1)])
def test_a_whole_proteome_model_is_fitted_validated_and_saved(classes, tmp_path):
    (sites, y), (new, y_new), labels = proteome(0), proteome(1), np.array(classes)
    model = sp.ProteomeModel(
        small_succpred(encoders=sp.OneHotWindow(2)),
        sp.make_protein_model(classifier=few_trees(30), cv=2),
    )
    assert cross_val_score(model, sites, labels[y], cv=sp.ProteinKFold(2)).min() > 0.9
    sp.save_model(model.fit(sites, labels[y], sample_weight=np.ones(len(y))), tmp_path / "model")
    table = sp.predict_sites(new, model=sp.load_model(tmp_path / "model"))
    assert np.array_equal(table.probability, scores_and_calls(model, new)[0])
    assert np.array_equal(table.predicted, model.predict(new) == classes[1])
    assert table.probability.sum() == pytest.approx(y_new.sum(), rel=0.15)
    assert table.predicted.sum() == pytest.approx(y_new.sum(), rel=0.15)
    assert table.probability_if_modified.sum() > 2 * y_new.sum()
    assert sp.model_facts(model).in_training(sites).all()
    with pytest.raises(ValueError, match="Every protein here has a site"):
        model.fit(sites[y == 1].iloc[[0, 0]], labels)


def test_evidence_trees_of_format_v2_give_the_product_that_they_gave():
    rows = np.random.default_rng(0).normal(size=(300, 3))
    trees = few_trees().fit(rows, rows[:, 2] > 0, init_score=np.full(300, -1.0))
    old = sp.ProteomeModel(sp.load_pretrained(), sp.load_protein_model(), evidence_model=trees)
    site, protein = (part.predict_proba(X)[:, 1] for part in old.fitted_parts)
    evidence = np.column_stack([site, protein, np.full(len(X), 3)]).astype(np.float32)
    expected = expit(logit(site * protein) + trees.booster_.predict(evidence, raw_score=True))
    abundance = dict.fromkeys(X.protein, 1000)
    table = sp.predict_sites(X, model=pickle.loads(pickle.dumps(old)), abundance=abundance)
    np.testing.assert_allclose(table.probability, expected)
    assert (table.probability <= table.probability_if_modified + 1e-15).all()


@pytest.mark.parametrize(
    "name", ["ecoli_K12_UP000000625", "UP000002483-Anabaena.PCC7120"], ids=["seen", "unseen"]
)
def test_a_bacterium_gets_next_to_no_ubiquitination(name):
    path = real_data(f"proteomes/{name}.fasta.gz")
    assert sp.predict_sites(path, modification="ubiquitination").predicted.mean() < 0.003
