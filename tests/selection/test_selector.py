"""The selector's rules, metrics, rankers and errors, on data that are not proteins."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy.sparse import csr_matrix
from sklearn.datasets import load_iris, make_classification
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import (
    RFE,
    SelectFromModel,
    SelectKBest,
    SequentialFeatureSelector,
    f_classif,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import succpred as sp
from succpred.selection._curve import chosen_size, rounds_of_sizes

X = np.random.default_rng(0).normal(size=(300, 12))
y = (X[:, [3, 7, 10]] @ [3, -2, 1.2] > 0).astype(int)
CV = StratifiedKFold(3)
# Four weak features and 8% positives, which an SVM never predicts.
RARE_X = np.random.default_rng(1).normal(size=(900, 12))
RARE_Y = (np.arange(900) % 12 == 0).astype(int)
RARE_X[:, :4] += 0.7 * RARE_Y[:, None]


def selector(**options):
    defaults = {"estimator": GaussianNB(), "ranker": f_classif, "cv": CV}
    return sp.IncrementalFeatureSelector(**defaults | options)


def scoring_by_size(scores):
    """Make a scorer that gives each size these scores, one fold after another."""
    remaining = {size: iter(folds) for size, folds in scores.items()}
    return lambda model, X, y: next(remaining[X.shape[1]])


def test_equal_scores_go_to_the_fewest_features():
    scores = {1: [0.5] * 3, 2: [0.75] * 3, 3: [0.75] * 3, 4: [0.75] * 3, 5: [0.625] * 3}
    tied = selector(scoring=scoring_by_size(scores), search=[*scores], rule="best")
    assert tied.fit(X, y).n_features_ == 2


def test_equal_importances_go_to_the_earlier_column():
    wide = np.tile(X, 5)  # enough columns for an unstable sort to show
    importances = np.tile([0, 1, np.nan, 1, 0], 12)
    fitted = selector(ranker=lambda X, y: importances, search=[2]).fit(wide, y)
    expected = [np.flatnonzero(importances == 1), np.flatnonzero(importances == 0), range(2, 60, 5)]
    assert np.argsort(fitted.ranking_).tolist() == np.concatenate(expected).tolist()
    assert fitted.get_support(indices=True).tolist() == [1, 3]


@pytest.mark.parametrize(("rule", "kept"), [("best", 4), ("one_se", 3)])
def test_the_one_standard_error_rule(rule, kept):
    # The best has a standard deviation of 0.1, so its standard error is 0.0577.
    scores = {2: [0.741] * 3, 3: [0.743] * 3, 4: [0.7, 0.8, 0.9], 5: [0.79] * 3}
    fitted = selector(scoring=scoring_by_size(scores), search=[*scores], rule=rule).fit(X, y)
    assert fitted.n_features_ == kept


def test_one_fold_has_no_standard_error():
    assert chosen_size({1: np.array([0.7]), 2: np.array([0.8])}, "one_se") == 2


def test_coarse_to_fine_closes_in_on_the_peak():
    curve = {}
    for sizes in rounds_of_sizes("coarse_to_fine", 2501, curve, "best"):
        curve |= {size: np.array([-abs(np.log(size / 125))]) for size in sizes}
    assert sorted(curve) == [1, 3, 10, 31, 54, 93, 122, 161, 212, 278, 834, 2501]
    assert chosen_size(curve, "best") == 122


@pytest.mark.parametrize("scoring", [["recall", "roc_auc"], {"z": "recall", "a": "roc_auc"}])
def test_each_fold_and_metric_is_that_of_cross_validate(scoring):
    fitted = selector(scoring=scoring, search=[2, 6], rule="best").fit(X, y)
    table, first = pd.DataFrame(fitted.cv_results_).set_index("n_features"), next(iter(scoring))
    for size in (2, 6):
        model = make_pipeline(SelectKBest(k=size), GaussianNB())
        expected = cross_validate(model, X, y, cv=CV, scoring=scoring)
        for name in scoring:
            folds = table.loc[size, [f"split{fold}_test_{name}" for fold in range(3)]]
            np.testing.assert_allclose(folds, expected[f"test_{name}"])
            assert table.loc[size, f"std_test_{name}"] == pytest.approx(np.std(folds))
    assert fitted.metric_ == first
    assert table["mean_test_score"].tolist() == table[f"mean_test_{first}"].tolist()


def test_the_first_metric_decides():
    scoring = {"few": lambda m, X, y: -X.shape[1], "many": lambda m, X, y: X.shape[1]}
    assert selector(scoring=scoring).fit(X, y).n_features_ == 1
    assert selector(scoring=dict(reversed(scoring.items()))).fit(X, y).n_features_ == 12


@pytest.mark.parametrize(
    "estimator", [SVC(C=0.1), KNeighborsClassifier(45), LogisticRegression(C=0.001)]
)
def test_a_classifier_that_never_predicts_the_rare_class(estimator):
    fitted = selector(estimator=estimator, search=[1, 4]).fit(RARE_X, RARE_Y)
    assert fitted.get_support(indices=True).tolist() == [0, 1, 2, 3]
    for scoring in ("f1", "accuracy", "balanced_accuracy"):
        with pytest.raises(ValueError, match=f"same score .{scoring} = .*no better than chance"):
            selector(estimator=estimator, search=[1, 4], scoring=scoring).fit(RARE_X, RARE_Y)


def test_a_flat_curve_is_an_error_only_at_chance():
    with pytest.raises(ValueError, match="no better than chance"):
        selector(estimator=DummyClassifier()).fit(X, y)
    with pytest.warns(UserWarning, match="30 rows are too few"):
        selector(estimator=DummyClassifier()).fit(X[:30], y[:30])
    separable = X + 50 * y[:, None]
    assert selector().fit(separable, y).n_features_ == 1


@pytest.mark.parametrize(
    ("estimator", "metric"),
    [
        (None, "roc_auc_ovr"),
        (SVC(), "balanced_accuracy"),
        (OutputCodeClassifier(GaussianNB(), code_size=4, random_state=0), "balanced_accuracy"),
    ],
)
def test_several_classes_with_names(estimator, metric):
    iris = load_iris()
    fitted = sp.IncrementalFeatureSelector(estimator, cv=CV)
    fitted.fit(iris.data, iris.target_names[iris.target])
    assert fitted.metric_ == metric
    assert fitted.cv_results_["mean_test_score"].max() > 0.9


@pytest.mark.filterwarnings("ignore:Only one class")
def test_a_fold_of_one_class_is_left_out_of_the_mean():
    rows = np.arange(300)
    folds = [(rows[100:], rows[:100]), (rows[:200], rows[200:][y[200:] == 0])]
    table = selector(cv=folds, search=[1, 3]).fit(X, y).cv_results_
    assert np.isnan(table["split1_test_score"]).all()
    assert table["mean_test_score"].tolist() == table["split0_test_score"].tolist()


@pytest.mark.parametrize(
    "ranker",
    [
        SelectKBest(k=1),
        RFE(LogisticRegression(), n_features_to_select=1),
        RFE(LogisticRegression()),  # which keeps six, all of rank 1
        RFE(make_pipeline(LogisticRegression()), n_features_to_select=1).set_params(
            importance_getter="named_steps.logisticregression.coef_"
        ),
        SelectFromModel(LogisticRegression()),
        make_pipeline(StandardScaler(), SelectKBest(k=1)),
        GridSearchCV(LogisticRegression(), {"C": [1]}, cv=CV),
        selector(search=[1]),
    ],
)
def test_a_selector_or_a_search_as_the_ranker(ranker):
    fitted = selector(ranker=ranker, search=[3]).fit(X, y)
    assert np.argsort(fitted.ranking_)[:3].tolist() == [3, 7, 10]


def test_a_selector_without_scores_ranks_what_it_keeps_first():
    ranker = SequentialFeatureSelector(GaussianNB(), n_features_to_select=1, cv=StratifiedKFold(2))
    assert selector(ranker=ranker, search=[1]).fit(X, y).get_support(indices=True).tolist() == [3]


@pytest.mark.parametrize(
    ("options", "culprit"),
    [
        ({"ranker": f_classif}, "ranker f_classif"),
        ({"ranker": SelectKBest()}, "ranker SelectKBest"),
        ({"ranker": make_pipeline(StandardScaler(), SelectKBest())}, "ranker Pipeline"),
        ({"ranker": SelectFromModel(KNeighborsClassifier())}, "ranker SelectFromModel"),
        ({"ranker": None, "estimator": KNeighborsClassifier()}, "estimator KNeighbors"),
        ({"ranker": None, "scoring": lambda model, X, y: 0}, "scorer <lambda>"),
    ],
)
def test_a_part_that_takes_no_weights_says_so(options, culprit):
    with pytest.raises(ValueError, match=f"(?s)The {culprit}.* does not take sample_weight"):
        selector(**options).fit(X, y, sample_weight=1 + y)


@pytest.mark.parametrize(
    ("ranker", "routing"), [(None, False), (None, True), (RFE(LogisticRegression()), False)]
)
@pytest.mark.parametrize("scoring", [None, ["roc_auc", "f1"]])
def test_weights_reach_the_ranker_the_estimator_and_the_metrics(ranker, routing, scoring):
    counts = np.arange(300) % 3 == 0  # and the other rows follow another feature
    labels = np.where(counts, X[:, 5] > 0, X[:, 8] > 0)
    with sklearn.config_context(enable_metadata_routing=routing):
        fitted = selector(ranker=ranker, scoring=scoring, search=[1])
        fitted.fit(X, labels, sample_weight=counts)
    assert fitted.get_support(indices=True).tolist() == [5]
    assert fitted.cv_results_["mean_test_score"].item() > 0.97


def test_sparse_and_dense_data_give_the_same_curve():
    dense, labels = make_classification(200, 9, random_state=0)
    dense[dense < 0] = 0
    one, other = (
        sp.IncrementalFeatureSelector(cv=CV, search=[1, 9]).fit(table, labels).cv_results_
        for table in (dense, csr_matrix(dense))
    )
    np.testing.assert_allclose(one["mean_test_score"], other["mean_test_score"], atol=0.005)


def test_a_stored_selector_keeps_its_rule_and_the_f_measure():
    state = selector(search=[3]).fit(X, y).__getstate__()
    old = sp.IncrementalFeatureSelector.__new__(sp.IncrementalFeatureSelector)
    old.__setstate__({name: v for name, v in state.items() if name not in ("rule", "metric_")})
    assert (old.rule, old.metric_) == ("best", "FMeasure")
    refitted, expected = (
        s.fit(X, y) for s in (sklearn.clone(old), selector(search=[3], scoring="f1"))
    )
    assert refitted.cv_results_["mean_test_score"] == expected.cv_results_["mean_test_score"]
