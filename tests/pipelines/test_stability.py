"""What must not change a fit: the order of the rows, the seed, the cores and the kind of table."""

import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from helpers import few_trees, small_ifs, small_success, small_succpred
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_val_score
from skopt.space import Integer, Real
from threadpoolctl import threadpool_limits

import succpred as sp
from succpred.classifiers import lightgbm_classifier
from succpred.models import scores_and_predictions

WEAK = sp.datasets.make_sites(200, signal=0.25, prevalence=0.1)
NEW = sp.datasets.make_sites(200, signal=0.25, prevalence=0.1, random_state=1)


def sampling_trees(**options):
    return lightgbm_classifier(0, n_estimators=20, data_sample_strategy="goss", **options)


@pytest.mark.parametrize(
    ("model", "tolerance"),
    [
        (small_succpred(classifier=sampling_trees(learning_rate=0.3)), 0),
        (sp.make_ifs_lightgbm(encoders=sp.OneHotWindow(2), tune=False, cv=2), 0),
        (small_success(), 0.01),  # where the SVM's solver stops
    ],
)
def test_row_order_changes_nothing(model, tolerance, sites):
    X, y = sites
    forward, backward = (scores_and_predictions(model.fit(X[::s], y[::s]), X) for s in (1, -1))
    np.testing.assert_allclose(forward[0], backward[0], rtol=0, atol=tolerance)
    assert np.mean(forward[1] != backward[1]) <= tolerance


def test_the_threshold_does_not_jump_with_the_seed():
    parts = {"encoders": sp.OneHotWindow(2), "classifier": few_trees(30), "cv": 5}
    models = [sp.make_succpred(**parts, random_state=seed).fit(*WEAK) for seed in range(6)]
    calls = [model.predict(NEW[0]).sum() for model in models]
    assert max(calls) < 1.2 * min(calls)


def test_goss_does_not_depend_on_the_cores():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(5000, 5)), rng.integers(2, size=5000)
    one, two = (sampling_trees().set_params(n_jobs=n).fit(X, y).predict_proba(X) for n in (1, 2))
    assert np.array_equal(one, two)


def test_a_search_in_threads_equals_one_without(monkeypatch):
    def searched(cores):
        def scoring(model, X, y):
            threads.add(threading.current_thread())
            return model.predict_proba(X)[y == 1, 1].mean()

        threads, model = set(), sp.make_ifs_lightgbm(encoders=sp.OneHotWindow(2), n_iter=2)
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        with threadpool_limits(int(cores), "openmp"):
            model.set_params(select__search=[20], classifier__scoring=scoring).fit(*WEAK)
        assert (
            model[-1].estimator.estimator.n_jobs == model[-1].best_estimator_.estimator_.n_jobs == 0
        )
        return model[-1].cv_results_["mean_test_score"].tolist(), threads

    (alone, one), (shared, several) = searched("1"), searched("2")
    assert alone == shared
    assert one == {threading.current_thread()} and not one & several


def test_a_search_that_picks_overconfident_trees_still_predicts_rare_sites():
    sure = {"learning_rate": Real(0.4, 0.5), "n_estimators": Integer(150, 200)}
    model = sp.make_ifs_lightgbm(
        encoders=sp.OneHotWindow(6), search_space=sure, n_iter=1, scoring="roc_auc"
    )
    calls = model.set_params(select__search=[200]).fit(*WEAK).predict(NEW[0])
    at_the_share = model.predict_proba(NEW[0])[:, 1] > WEAK[1].mean()
    assert recall_score(NEW[1], at_the_share) < 0.45 < 0.55 < recall_score(NEW[1], calls)
    assert recall_score(NEW[1], calls, pos_label=0) > 0.65


def test_ifs_lightgbm_predicts_rare_sites_and_keeps_the_papers_threshold_on_balanced_data(sites):
    model = sp.make_ifs_lightgbm(encoders=sp.OneHotWindow(2), tune=False, cv=2)
    calls = model.set_params(select__search=[20]).fit(*WEAK).predict(NEW[0])
    assert recall_score(NEW[1], calls) > 0.5
    assert recall_score(NEW[1], calls, pos_label=0) > 0.7
    model.fit(*sp.datasets.make_sites(40, prevalence=0.47, signal=0.3))
    assert np.array_equal(model.predict(NEW[0]), model.predict_proba(NEW[0])[:, 1] > 0.5)


def test_too_little_data_is_reported():
    with pytest.raises(ValueError, match=r"too little data.*same score"):
        sp.make_succpred(cv=3).fit(*sp.datasets.make_sites(3, prevalence=0.4))
    with pytest.warns(UserWarning, match="too little data: 8 separate proteins"):
        sp.make_succpred().fit(*sp.datasets.make_sites(8, length=400))


@pytest.mark.parametrize(
    "use",
    [
        lambda X, y: small_succpred().fit(X, y),
        lambda X, y: cross_val_score(small_succpred(), X, y, cv=sp.ProteinKFold(2)),
        lambda X, y: sp.evaluate(small_succpred(), X, y),
        lambda X, y: sp.evaluate(small_succpred(), *NEW, test=(X, y)),
        lambda X, y: sp.drop_homologues(X, y, X),
        lambda X, y: sp.label_proteins({"A": "MK"}, X, y),
        lambda X, y: sp.within_protein_auroc(y, X.position, X.protein),
        lambda X, y: sp.encoder_importances(small_succpred().fit(*NEW), X, y),
        lambda X, y: sp.IncrementalFeatureSelector().fit(X[["position"]], y),
        lambda X, y: sp.CalibratedThresholdClassifier(few_trees()).fit(X[["position"]], y),
        lambda X, y: small_ifs()[-1].fit(X[["position"]], y),
        lambda X, y: sp.encoders.encoder_union(SelectKBest()).fit(X[["position"]], y),
        lambda X, y: sp.KNNScore().fit(X, y),
        lambda X, y: sp.KnownSites(X, y),
        lambda X, y: sp.KNNUndersampler().fit_resample(X[["position"]], y),
    ],
)
def test_labels_in_another_order_are_refused(use, sites):
    with pytest.raises(ValueError, match="same index in another order"):
        use(sites[0].sort_values("position"), pd.Series(sites[1]))


@pytest.mark.parametrize("index", [None, ["protein", "position"]])
def test_features_keep_the_users_index(index, sites):
    X, y = sites
    X = X.set_index(index, drop=False) if index else X.set_axis(X.index[::-1] + 7)
    model = small_succpred().fit(X, y)
    for features in (model[:-1].transform(X), model[:-1].fit_transform(X, y)):
        assert features.index.equals(X.index)
        assert len(X.join(features).dropna()) == len(X)


@pytest.mark.parametrize("convert", [pl.DataFrame, pa.table])
def test_polars_and_arrow_tables(convert, sites):
    X, y = sites
    table = convert({name: column.tolist() for name, column in X.items()})
    model = small_succpred().fit(table, y)
    assert np.array_equal(model.predict_proba(table), small_succpred().fit(X, y).predict_proba(X))
    scores = [cross_val_score(model, t, y, cv=sp.ProteinKFold(2)).tolist() for t in (table, X)]
    assert scores[0] == scores[1]
    assert sp.evaluate(y, table, y, baseline=False, n_bootstrap=0).table.auroc.item() == 1


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("make", [small_succpred, small_ifs])
def test_rows_of_no_weight_teach_nothing(make, routing):
    X, y = sp.datasets.make_sites(80, prevalence=0.3)
    is_false = pd.factorize(X.protein)[0] % 3 > 0
    labels, weights = np.where(is_false, 1 - y, y), 1.0 - is_false
    model = make(encoders=sp.OneHotWindow(2))
    names = [f"{name}__sample_weight" for name, _ in model.steps[2:]]
    with sklearn.config_context(enable_metadata_routing=routing):
        model.fit(X, labels, **dict.fromkeys(["sample_weight"] if routing else names, weights))
    assert (
        np.mean(model.predict(X) == y) > 0.8 > 0.5 > np.mean(model.fit(X, labels).predict(X) == y)
    )


@pytest.mark.parametrize("seed", range(3))
def test_an_svm_with_nothing_to_learn_predicts_neither_all_nor_none(seed):
    X, y = sp.datasets.make_sites(150, signal=0, random_state=seed)
    model = sp.make_success(encoders=sp.PseAAC(), probability=True).fit(X, y)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.02)
    assert 0.1 < model.predict(X).mean() < 0.9
