"""`evaluate` on a matrix of features in place of sites."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import succpred as sp

QUICK = {"baseline": False, "n_bootstrap": 0}


@pytest.fixture(scope="module")
def matrix():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    return X, (X[:, 0] + rng.normal(size=300) > 0.5).astype(int), np.arange(300) // 10


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, csr_array, np.ndarray.tolist])
def test_a_matrix_is_split_by_its_groups(container, matrix):
    X, y, groups = matrix
    cv = sp.ProteinKFold(3)
    models = {"linear": LogisticRegression(), "given": X[:, 1]}
    result = sp.evaluate(models, container(X), y, groups=groups, cv=cv, n_bootstrap=30)
    scores = cross_val_predict(models["linear"], X, y, groups=groups, cv=cv, method="predict_proba")
    np.testing.assert_allclose(result.scores["linear"], scores[:, 1], atol=1e-6)
    assert list(result.table.index) == list(models)
    assert "no detectability baseline" in repr(result)
    within = sp.within_protein_auroc(y, X[:, 1], groups)
    assert result.table.within_protein_auroc["given"] == pytest.approx(within)
    assert 0.6 < result.low.auroc["linear"] < result.table.auroc["linear"]


def test_scores_that_shift_between_folds_are_pointed_out(matrix):
    class Shifting(RidgeClassifier):
        def decision_function(self, X):
            return super().decision_function(X) + 1000 * self.intercept_

    models = {"shifting": Shifting(), "steady": RidgeClassifier()}
    result = sp.evaluate(models, *matrix[:2], cv=StratifiedKFold(), **QUICK)
    (note,) = result.notes
    assert note.startswith("shifting: its scores shift")
    assert f"{result.by_fold.auroc['steady'].mean():.3f}" in note


def test_a_protease_without_a_baseline_is_refused(sites, matrix):
    for data, baseline in [(sites, False), (matrix[:2], True)]:
        with pytest.raises(ValueError, match="there is no baseline"):
            sp.evaluate(data[1], *data, protease="glu-c", baseline=baseline)


def test_a_column_of_groups_is_no_feature_and_the_index_is_kept(matrix):
    X, y, groups = matrix
    table = pd.DataFrame(X, np.arange(300)[::-1], list("abcd")).assign(of=groups.astype(str))
    result = sp.evaluate(RidgeClassifier(), table, y, groups="of", return_estimator=True, **QUICK)
    assert list(result.estimators["model"][0].feature_names_in_) == list("abcd")
    assert result.scores.index.equals(table.index)
    assert (result.folds.groupby(groups).nunique() == 1).all()


def test_inner_folds_get_the_groups_of_a_matrix():
    rng, groups = np.random.default_rng(0), np.tile(np.arange(60), 5)
    X, y = rng.normal(size=(60, 3))[groups], (rng.random(60) < 0.5)[groups]
    search = GridSearchCV(KNeighborsClassifier(1), {}, cv=3)
    result = sp.evaluate(search, X, y, groups=groups, cv=2, return_estimator=True, **QUICK)
    assert result.table.auroc.item() < 0.7
    assert max(fitted.best_score_ for fitted in result.estimators["model"]) < 0.8


def test_a_matrix_without_groups_needs_a_splitter_or_a_test_set(matrix):
    X, y, _ = matrix
    with pytest.raises(ValueError, match="pass groups="):
        sp.evaluate(LogisticRegression(), X, y)
    assert sp.evaluate(LogisticRegression(), X, y, cv=StratifiedKFold()).low.auroc.item() > 0.7
    fitted = LogisticRegression().fit(X[:200], y[:200])
    models = {"new": LogisticRegression(), "frozen": FrozenEstimator(fitted)}
    result = sp.evaluate(models, X[:200], y[:200], test=(X[200:], y[200:]), **QUICK)
    np.testing.assert_allclose(result.scores.T, [fitted.predict_proba(X[200:])[:, 1]] * 2)
    assert "could not be checked for data leakage" in repr(result)
