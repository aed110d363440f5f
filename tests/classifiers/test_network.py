"""The neural network: its gradients, its integer arithmetic and what it learns."""

import numpy as np
import pandas as pd
import pytest
from helpers import random_protein, real_data
from sklearn.metrics import roc_auc_score

import succpred as sp
from succpred.classifiers import NetworkClassifier, _descent

X = sp.lysine_sites({str(seed): random_protein(400, seed) for seed in range(5)})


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
