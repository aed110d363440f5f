"""The Bayesian search, on data that are not proteins."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from joblib import parallel_config
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from skopt.learning import GaussianProcessRegressor
from skopt.space import Categorical, Real

import succpred as sp
from succpred.classifiers import lightgbm_classifier, with_prevalence_threshold
from succpred.classifiers._search_trials import FoldResult, Trial, results_table

X, y = make_classification(300, 6, weights=[0.85], class_sep=0.8, flip_y=0.05, random_state=0)
CV = StratifiedKFold(3)
FITS = []


class Recorder(ClassifierMixin, BaseEstimator):
    """Notes what it is fitted on. Its score is highest at `value` = 0.3."""

    def __init__(self, value=0.0):
        self.value = value

    def fit(self, X, y, groups=None, sample_weight=None, note=None):
        FITS.append({"X": X, "groups": groups, "weights": sample_weight, "note": note})
        self.classes_ = np.unique(y)
        return self

    def score(self, X, y, sample_weight=None):
        return -((self.value - 0.3) ** 2) if isinstance(self.value, float) else 0.0


def search(estimator, space, **options):
    FITS.clear()
    defaults = {"n_iter": 3, "cv": CV, "random_state": 0}
    return sp.ProgressBayesSearchCV(estimator, space, **defaults | options)


@pytest.mark.parametrize("n_points", [1, 4])
def test_the_gaussian_process_finds_the_optimum(n_points):
    space = {"value": Real(-3, 5)}
    found = search(Recorder(), space, n_iter=19, n_points=n_points).fit(X, y)
    values = [params["value"] for params in found.cv_results_["params"]]
    assert len(values) == 19
    assert abs(found.best_params_["value"] - 0.3) < 0.05 < np.abs(np.array(values[:10]) - 0.3).min()
    assert found.optimizers_[0].acq_func == "EI"
    assert isinstance(found.optimizer_results_[0].models[-1], GaussianProcessRegressor)


@pytest.mark.parametrize(
    "values",
    [
        range(3, 6),
        range(10, 0, -4),
        range(7, 8),
        [(4,), (8, 4), (8, 8)],
        [(4, 2), (8, 4)],
        ((4,), (8,)),
        Categorical([(4,), (8, 4)]),
        [None, 3, "sqrt", 0.5],
        [None, {0: 1, 1: 5}],
        [[1, 2], [3]],
        [True, False],
        np.array([1, 5, 25]),
        ["one"],
    ],
    ids=repr,
)
def test_any_values_reach_the_estimator_unchanged(values):
    found = search(Recorder(), {"value": values}, n_iter=13).fit(X, y)
    given = values.tolist() if isinstance(values, np.ndarray) else values
    given = getattr(given, "categories", given)
    assert {repr(params["value"]) for params in found.cv_results_["params"]} == {*map(repr, given)}
    assert found.best_estimator_.value == found.best_params_["value"]
    assert len(pd.DataFrame(pickle.loads(pickle.dumps(found)).cv_results_)) == 13


@pytest.mark.parametrize("space", [{}, [], {"value": 3}, {"value": []}, {"value": range(0)}, [3]])
def test_a_bad_space_is_named(space):
    with pytest.raises(ValueError, match="The search space"):
        search(Recorder(), space).fit(X, y)


def test_results_are_those_of_a_grid_search():
    options = {"scoring": ["f1", "roc_auc"], "refit": "roc_auc", "return_train_score": True}
    spaces = [({"C": (0.01, 1.0, "log-uniform")}, 2), ({"tol": [0.1]}, 1)]
    ours = search(LogisticRegression(), spaces, **options).fit(X, y, sample_weight=1 + y)
    grid = [{name: [v] for name, v in params.items()} for params in ours.cv_results_["params"]]
    weights = (1 + y) / np.mean(1 + y)
    theirs = GridSearchCV(LogisticRegression(), grid, cv=CV, **options)
    theirs.fit(X, y, sample_weight=weights)
    assert set(ours.cv_results_) == {
        *theirs.cv_results_,
        "pruned",
        "rank_train_f1",
        "rank_train_roc_auc",
    }
    for name, column in theirs.cv_results_.items():
        if "_test_" in name or "_train_" in name:
            np.testing.assert_allclose(ours.cv_results_[name], column, atol=1e-9)
        elif name.startswith("param_"):
            assert ours.cv_results_[name].tolist() == column.tolist()
    assert ours.best_params_ == theirs.best_params_
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))
    with pytest.raises(ValueError, match="refit must name"):
        ours.set_params(refit=True).fit(X, y)


def test_a_regressor():
    found = search(Ridge(), {"alpha": (0.01, 1.0)}, cv=KFold(3)).fit(X, X[:, 0] * 2)
    assert found.score(X, X[:, 0] * 2) > 0.99
    assert found.set_params(cv=3).fit(X, X[:, 0], groups=np.arange(300) // 10).best_score_ > 0.99


def test_a_precomputed_kernel():
    kernel, features = (
        search(SVC(kernel=name), {"C": [1.0]}, n_iter=1).fit(table, y)
        for name, table in [("precomputed", X @ X.T), ("linear", X)]
    )
    assert kernel.best_score_ == features.best_score_


def test_folds_from_a_generator_also_serve_the_threshold():
    one, other = (
        search(LogisticRegression(), {"C": [1.0]}, n_iter=1, rule="mcc", cv=cv).fit(X, y)
        for cv in (CV.split(X, y), CV)
    )
    assert one.best_estimator_.threshold_ == other.best_estimator_.threshold_


def test_score_takes_weights_with_routing_on():
    found = search(LogisticRegression(), {"C": [1.0]}, n_iter=1, scoring="accuracy").fit(X, y)
    with sklearn.config_context(enable_metadata_routing=True):
        assert found.score(X, y, sample_weight=y) == recall_score(y, found.predict(X))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_groups_and_weights_reach_every_fit(routing, in_pipeline):
    rows = np.arange(300)
    model, prefix = search(Recorder(), {"value": (0.0, 1.0)}, n_iter=2, cv=3), ""
    if in_pipeline:
        model, prefix = make_pipeline(model), "" if routing else "progressbayessearchcv__"
    params = {f"{prefix}groups": rows // 10, f"{prefix}sample_weight": 1 + rows}
    with sklearn.config_context(enable_metadata_routing=routing):
        model.fit(rows[:, None], y, **params)
    assert len(FITS) == 2 * 3 + 1
    for fit in FITS:
        assert np.array_equal(fit["groups"], fit["X"][:, 0] // 10)
        assert set(np.bincount(fit["groups"])) <= {0, 10}
        np.testing.assert_allclose(fit["weights"], (1 + fit["X"][:, 0]) / 150.5)


def test_other_fit_parameters_are_split_only_if_they_have_a_value_for_each_row():
    search(Recorder(), {"value": [1]}, n_iter=1).fit(X, y, note=X[:, 0])
    assert all(np.array_equal(fit["note"], fit["X"][:, 0]) for fit in FITS)
    search(Recorder(), {"value": [1]}, n_iter=1).fit(X, y, note=[1, 2])
    assert [fit["note"] for fit in FITS] == [[1, 2]] * 4


def test_pruning_skips_the_folds_of_the_weaker_candidates():
    def scoring(model, X, y):  # the folds differ far more than the candidates
        return model.score(X, y) + 100 * X[0, 0]

    full = search(Recorder(), {"value": (0.0, 1.0)}, n_iter=10, scoring=scoring).fit(X, y)
    pruned = search(Recorder(), {"value": (0.0, 1.0)}, n_iter=10, scoring=scoring, prune=True)
    table = pruned.fit(X, y).cv_results_
    assert len(FITS) == 10 + 4 * 2 + 1
    assert table["pruned"].tolist() == (full.cv_results_["rank_test_score"] > 4).tolist()
    assert np.array_equal(np.isnan(table["split2_test_score"]), table["pruned"])
    np.testing.assert_allclose(table["mean_test_score"], full.cv_results_["mean_test_score"])
    assert pruned.best_params_ == full.best_params_


def test_a_pruned_candidate_never_wins():
    def trial(*scores):
        return Trial({}, [FoldResult({"score": score}, {}, 0, 0, None) for score in scores])

    table = results_table([trial(0.8), trial(0.5, 0.9)], 2)
    assert table["rank_test_score"].tolist() == [2, 1]


@pytest.mark.parametrize("wrap", [lambda trees: trees, with_prevalence_threshold])
def test_early_stopping_finds_the_number_of_trees(wrap):
    model = wrap(lightgbm_classifier(0, n_estimators=500))
    prefix = "estimator__" if hasattr(model, "rule") else ""
    labels = np.array(["no", "yes"])[y]
    options = {"early_stopping_rounds": 5, "scoring": "balanced_accuracy", "n_iter": 1}
    slow, fast = (
        search(model, {f"{prefix}learning_rate": [rate]}, **options).fit(X, labels)
        for rate in (0.03, 0.3)
    )
    counts = [found.best_params_[f"{prefix}n_estimators"] for found in (slow, fast)]
    assert 500 > counts[0] > 4 * counts[1]
    trees = getattr(slow.best_estimator_, "estimator_", slow.best_estimator_)
    assert trees.booster_.num_trees() == counts[0]
    assert slow.best_score_ > 0.6
    quick = search(model, {f"{prefix}learning_rate": [0.03]}, learning_rate_factor=10, **options)
    assert quick.fit(X, labels).best_score_ == pytest.approx(fast.best_score_)
    assert quick.best_params_[f"{prefix}learning_rate"] == 0.03
    assert quick.best_params_[f"{prefix}n_estimators"] == pytest.approx(10 * counts[1], abs=5)
    with pytest.raises(ValueError, match="needs an LGBMClassifier"):
        search(Recorder(), {"value": [1]}, early_stopping_rounds=5).fit(X, y)


@pytest.mark.parametrize(
    ("given", "searched", "value", "main_name"),
    [
        ({"num_iterations": 7}, "n_estimators", 3, "num_iterations"),
        ({"num_boost_round": 7, "n_iter": 9}, "n_estimators", 3, "num_iterations"),
        ({"n_estimators": 7}, "num_round", 3, "num_iterations"),
        ({"lambda_l1": 7}, "reg_alpha", 0.5, "lambda_l1"),
        ({"min_data_in_leaf": 7}, "min_child_samples", 3, "min_data_in_leaf"),
        ({}, "eta", 0.5, "learning_rate"),
        ({}, "max_leaves", 3, "num_leaves"),
        ({"max_bin": 7}, "max_bins", 31, "max_bin"),
    ],
)
def test_the_searched_value_is_the_one_that_lightgbm_uses(given, searched, value, main_name):
    trees = LGBMClassifier(**{"n_estimators": 4, "verbose": -1, "n_jobs": 1} | given)
    space = {f"lgbmclassifier__{searched}": [value]}
    found = search(make_pipeline(trees), space, n_iter=1).fit(X, y)
    assert f"[{main_name}: {value}]" in found.best_estimator_[-1].booster_.model_to_string()


def test_a_misspelt_lightgbm_parameter_is_refused():
    with pytest.raises(ValueError, match="'num_leafs'"):
        search(LGBMClassifier(), {"num_leafs": (3, 9)}).fit(X, y)


@pytest.mark.parametrize("classifier", [SVC(), LogisticRegression()])
def test_a_rule_gives_any_classifier_a_threshold(classifier):
    found = search(classifier, {"C": (0.001, 0.002)}, scoring="roc_auc")
    assert not found.fit(X, y).predict(X).any()
    assert recall_score(y, found.set_params(rule="balanced").fit(X, y).predict(X)) > 0.6


def test_failed_fits():
    space = {"C": [-1.0, 0.1, 1.0]}
    with pytest.raises(ValueError, match="'C' parameter"):
        search(LogisticRegression(), space, n_iter=12).fit(X, y)
    with pytest.warns(FitFailedWarning):
        found = search(LogisticRegression(), space, n_iter=12, error_score=np.nan).fit(X, y)
    failed = np.isnan(found.cv_results_["mean_test_score"])
    assert failed.tolist() == [params["C"] < 0 for params in found.cv_results_["params"]]
    assert found.best_params_["C"] > 0
    with pytest.warns(FitFailedWarning), pytest.raises(ValueError, match="Every candidate failed"):
        search(LogisticRegression(), {"C": [-1.0]}, error_score=np.nan).fit(X, y)


def test_a_callback_ends_the_search():
    found = search(Recorder(), {"value": (0.0, 1.0)}, n_iter=30)
    found.fit(X, y, callback=lambda result: len(result.x_iters) >= 11)
    assert len(found.cv_results_["params"]) == 11


def test_workers_change_nothing():
    alone, shared = (
        search(LogisticRegression(), {"C": (0.01, 1.0)}, n_iter=11, prune=True, n_jobs=n_jobs)
        for n_jobs in (None, 2)
    )
    with parallel_config("threading"):
        assert alone.fit(X, y).cv_results_["params"] == shared.fit(X, y).cv_results_["params"]
