"""Further scorers, and a matrix of numbers in place of sites."""

import numpy as np
import pandas as pd
import pytest
from helpers import small_succpred
from scipy.sparse import csr_array
from sklearn import metrics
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


def test_a_scorer_by_name_is_in_every_table(sites):
    X, y = sites
    models = {"ours": small_succpred(), "flat": np.full(len(y), 0.5), "wide": 3.0 * y - 1}
    result = sp.evaluate(
        models, X, y, cv=2, scoring="neg_brier_score", baseline=False, n_bootstrap=40
    )
    scores, values = result.scores["ours"], result.table["neg_brier_score"]
    assert values["ours"] == pytest.approx(-metrics.brier_score_loss(y, scores))
    assert values["flat"] == pytest.approx(-0.25)
    assert np.isnan(values["wide"])  # these are no probabilities
    assert result.low.neg_brier_score["ours"] < values["ours"] < result.high.neg_brier_score["ours"]
    assert result.differences("flat").low["ours", "neg_brier_score"] > 0
    first = (result.folds == 0).to_numpy()
    expected = -metrics.brier_score_loss(y[first], scores[first])
    assert result.by_fold.neg_brier_score["ours", 0] == pytest.approx(expected)
    assert "neg_brier_score" in repr(result)


def test_scorers_get_the_same_resamples_as_the_built_in_metrics(sites):
    X, y = sites
    scoring = {
        "auc": "roc_auc",
        "matthews": metrics.make_scorer(metrics.matthews_corrcoef),
        "tnr": sp.specificity_scorer,
        "accuracy": "accuracy",
    }
    scores = np.random.default_rng(0).normal(y, 1)
    models, options = {"cut": scores, "uncut": scores}, {"baseline": False, "n_bootstrap": 20}
    result = sp.evaluate(models, X, y, scoring=scoring, thresholds={"cut": 0.5}, **options)
    found = result.resamples["cut"]
    np.testing.assert_allclose(
        found[["auc", "matthews", "tnr"]], found[["auroc", "mcc", "specificity"]]
    )
    assert np.isnan(result.table.matthews["uncut"])


def test_a_list_of_scorers_and_one_that_reads_x(sites):
    X, y = sites
    scoring = ["neg_log_loss", sp.within_protein_auroc_scorer]
    row = sp.evaluate(small_succpred(), X, y, cv=2, scoring=scoring, **QUICK).table.loc["model"]
    assert row["within_protein_auroc_scorer"] == pytest.approx(row["within_protein_auroc"])
    assert row["neg_log_loss"] < 0


@pytest.mark.parametrize(
    ("scoring", "message"),
    [
        ("brier", "'brier' is not a valid scoring"),
        ({"auroc": "f1"}, "already has a column 'auroc'"),
        ([metrics.make_scorer(metrics.f1_score)] * 2, "same name"),
    ],
)
def test_bad_scorers_are_refused_before_any_fit(scoring, message, sites):
    with pytest.raises(ValueError, match=message):
        sp.evaluate(LogisticRegression(), *sites, scoring=scoring)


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


def test_the_result_names_its_modification(sites):
    X, y = sites
    assert sp.evaluate(y, X.assign(modification="Kac"), y, **QUICK).modification == "acetylation"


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
    assert "nothing could check" in repr(result)
