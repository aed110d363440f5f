"""The parts of the shipped models: the network, the table of words and their product."""

import importlib.util

import numpy as np
import pytest
from helpers import ROOT, random_protein, require
from sklearn.frozen import FrozenEstimator

import succpred as sp
from succpred.classifiers import NetworkClassifier
from succpred.models import ConservedWords, load_proteome_model
from succpred.sites import as_sites

X = sp.lysine_sites({str(seed): random_protein(400, seed) for seed in range(5)})


def test_torch_and_numpy_give_the_same_output(monkeypatch, tmp_path):
    require(importlib.util.find_spec("torch"), "torch")
    import torch

    monkeypatch.setenv("SUCCPRED_CACHE", str(tmp_path))
    monkeypatch.syspath_prepend(ROOT / "examples/recipes")
    from site_network import Members, Settings

    torch.manual_seed(0)
    members, features = (
        Members(30, Settings()).eval(),
        np.random.default_rng(0).normal(size=(99, 30)),
    )
    network = NetworkClassifier().fit_scaling(features).set_layers(*members.layers(2), features)
    expected = members(torch.from_numpy(network.scaled(features))).mean(0)[:, 2].detach().numpy()
    assert np.ptp(expected) > 0.1
    np.testing.assert_allclose(
        network.decision_function(features), expected, atol=5e-3
    )  # rounded weights


def test_the_networks_sums_are_exact():
    model = sp.load_pretrained()
    network, features = model[-1].estimator_, model[:-1].transform(X)
    state, unit = np.rint(network.scaled(features) * 32).astype(np.int64), 32
    for weights, biases in zip(network.weights_, network.biases_, strict=True):
        sums = state @ weights.astype(np.int64) + biases.astype(np.int64) * unit
        state, unit = np.maximum(sums, 0), unit * 1024
    assert np.array_equal(network.decision_function(features), sums[:, 0] / unit)


@pytest.mark.parametrize("name", sp.models._pretrained.MODIFICATIONS)
@pytest.mark.parametrize("kind", ["protein", "peptide"])
def test_no_input_can_overflow_the_first_layers_24_bits(name, kind):
    network = sp.load_pretrained(kind, modification=name)[-1].estimator_
    largest = 128 * np.abs(network.weights_[0].astype(int)).sum(axis=0)
    assert (largest + 32 * np.abs(network.biases_[0].astype(int))).max() < 2**24


def test_contributions_go_to_the_feature_that_decides():
    features = np.random.default_rng(0).normal(size=(2000, 3))
    network = NetworkClassifier((16, 8)).fit(features, features[:, 1] > 0)
    shares = network.contributions(features)
    np.testing.assert_allclose(shares.sum(axis=1), network.decision_function(features), atol=1e-5)
    assert network.feature_importances_[1] > 3 * network.feature_importances_[[0, 2]].max()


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


def test_the_whole_model_is_scored_frozen_and_saved_as_one_file(tmp_path):
    model = load_proteome_model()
    sp.save_model(model, tmp_path / "whole.succpred")
    again = sp.load_model(tmp_path / "whole.succpred")
    assert np.array_equal(FrozenEstimator(again).predict_proba(X), model.predict_proba(X))
    with pytest.raises(TypeError, match="FrozenEstimator"):
        model.fit(X, X.position % 2)
