import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.svm import SVC

from succpred.classifiers import MatrixSVC, _svm

X = np.random.default_rng(0).random((200, 30))
Y = np.where(X[:, 0] + X[:, 1] > 1, "a", "b")


@pytest.mark.parametrize("weights", [None, np.arange(150) % 3], ids=["plain", "weighted"])
@pytest.mark.parametrize(
    "options",
    [
        {"gamma": "scale"},
        {"gamma": "auto", "class_weight": {"a": 3}},
        {"kernel": "linear"},
        {"kernel": "poly", "degree": 2, "coef0": 1.0},
        {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.5},
    ],
    ids=str,
)
def test_every_built_in_kernel_is_scored_in_numpy_as_libsvm_would(options, weights):
    ours, theirs = (
        kind(tol=1e-8, **options).fit(X[:150], Y[:150], weights) for kind in (MatrixSVC, SVC)
    )
    assert ours.by_matrix_
    scores = ours.decision_function(pd.DataFrame(X).to_numpy())  # which is in Fortran order
    np.testing.assert_allclose(scores, theirs.decision_function(X), atol=1e-4)
    assert scores.tolist() == [ours.decision_function([row]).item() for row in X]


@pytest.mark.parametrize(
    ("features", "labels"), [(csr_array(X), Y), (X, np.arange(200) % 3)], ids=["sparse", "3"]
)
def test_other_problems_are_left_to_libsvm(features, labels):
    ours, theirs = (kind().fit(features, labels) for kind in (MatrixSVC, SVC))
    assert not ours.by_matrix_
    assert np.array_equal(ours.decision_function(features), theirs.decision_function(features))


def test_float32_features_score_as_their_float64_copies():
    svm, narrow = MatrixSVC().fit(X, Y), X.astype(np.float32)
    assert np.array_equal(svm.decision_function(narrow), svm.decision_function(narrow.tolist()))


def test_setting_gamma_changes_nothing_until_the_next_fit():
    scores = (svm := MatrixSVC(gamma=0.1).fit(X, Y)).decision_function(X)
    assert np.array_equal(svm.set_params(gamma=5).decision_function(X), scores)


def test_an_svm_of_format_v3_keeps_its_scores():
    svm, old = MatrixSVC(gamma=0.1).fit(X, Y), MatrixSVC.__new__(MatrixSVC)
    old.__setstate__({name: v for name, v in svm.__getstate__().items() if name != "gamma_"})
    assert np.array_equal(old.decision_function(X), svm.decision_function(X))


@pytest.mark.parametrize("options", [{"gamma": 0.05}, {"gamma": "scale"}, {"kernel": "linear"}])
@pytest.mark.parametrize("max_rows", [10, 1000])
def test_the_fast_svm_is_scikit_learns(options, max_rows, monkeypatch):
    monkeypatch.setattr(_svm, "MAX_ROWS", max_rows)
    X = np.random.default_rng(0).random((400, 60))
    y = np.where(X[:, 0] + X[:, 1] > 1, "a", "b")
    ours, theirs = (kind(tol=1e-8, **options).fit(X[:300], y[:300]) for kind in (MatrixSVC, SVC))
    scores = ours.decision_function(X)
    np.testing.assert_allclose(scores, theirs.decision_function(X), atol=1e-4)
    assert np.array_equal(ours.predict(X), theirs.predict(X))
    assert ours.get_params() == theirs.get_params()
    assert scores.tolist() == [ours.decision_function([row]).item() for row in X]
