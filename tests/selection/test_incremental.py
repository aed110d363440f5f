import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import succpred as sp
from succpred.classifiers import lightgbm_classifier
from succpred.selection import FMeasure

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 30))
y = (X[:, [3, 11, 20]] @ [1, -1, 1] > 0).astype(int)


def selector(**options):
    return sp.IncrementalFeatureSelector(
        **{"estimator": GaussianNB(), "ranker": f_classif, "cv": StratifiedKFold(), **options}
    )


@pytest.mark.parametrize(
    "ranker", [None, f_classif, LogisticRegression(), ExtraTreesClassifier(30, random_state=0)]
)
def test_every_kind_of_ranker_finds_the_signal(ranker):
    fitted = selector(ranker=ranker).fit(X, y)
    assert set(np.flatnonzero(fitted.ranking_ <= 3)) == {3, 11, 20}
    assert 3 <= fitted.n_features_ == fitted.transform(X).shape[1] < 10
    assert len(fitted.cv_results_["n_features"]) < 12


@pytest.mark.parametrize("in_folds", [True, False])
def test_the_curve_is_that_of_cross_val_score(in_folds):
    fitted = selector(
        search="exhaustive", rank_in_folds=in_folds, scoring="roc_auc", cv=StratifiedKFold(3)
    ).fit(X, y)
    expected = []
    for size in range(1, 31):
        best = SelectKBest(k=size)
        model = make_pipeline(best, GaussianNB()) if in_folds else GaussianNB()
        columns = X if in_folds else best.fit_transform(X, y)
        expected.append(cross_val_score(model, columns, y, cv=3, scoring="roc_auc").mean())
    np.testing.assert_allclose(fitted.cv_results_["mean_test_score"], expected)
    assert fitted.n_features_ == np.argmax(expected) + 1


def test_the_default_curve_does_not_flatter_noise():
    noise, labels = np.random.default_rng(1).normal(size=(200, 2000)), np.arange(200) % 2
    honest, paper = (
        selector(scoring="roc_auc", search=[30], **options).fit(noise, labels).cv_results_
        for options in ({}, {"rank_in_folds": False})
    )
    assert honest["mean_test_score"] < 0.62 < 0.8 < paper["mean_test_score"]


def test_groups_reach_the_folds():
    groups = np.repeat(np.arange(60), 5)
    twins, labels = X[groups], np.random.default_rng(2).integers(2, size=60)[groups]
    order = np.random.default_rng(3).permutation(300)
    twins, labels, groups = twins[order], labels[order], groups[order]

    def score(table, cv=5, **options):
        memoriser = selector(
            estimator=KNeighborsClassifier(1), search=[30], scoring="accuracy", cv=cv
        )
        return memoriser.fit(table, labels, **options).cv_results_["mean_test_score"].item()

    with pytest.warns(UserWarning, match="splits by row"):
        assert score(twins) > 0.95
    assert score(twins, groups=groups) < 0.7
    assert score(twins, GroupKFold(3), groups=groups) < 0.7
    assert score(pd.DataFrame(twins).add_prefix("x").assign(protein=groups)) < 0.7


def test_bad_options():
    with pytest.raises(ValueError, match="coarse_to_fine"):
        selector(search="all").fit(X, y)
    with pytest.raises(TypeError, match="neither feature_importances_ nor coef_"):
        selector(ranker=GaussianNB()).fit(X, y)


def test_the_second_class_is_the_positive_one():
    words = selector(scoring=FMeasure()).fit(X, np.array(["no", "yes"])[y])
    numbers = selector(scoring="f1").fit(X, y)
    assert np.array_equal(*(fitted.cv_results_["mean_test_score"] for fitted in (words, numbers)))


def test_reusing_the_rankings_trees_changes_no_score():
    wide = np.column_stack([X[:, [3, 11, 20, 0]], np.zeros((len(X), 4))])
    reused, refitted = (
        sp.IncrementalFeatureSelector(
            estimator, search=[2, 4, 8], scoring="roc_auc", cv=StratifiedKFold(2)
        ).fit(wide, y)
        for estimator in (None, lightgbm_classifier(0, num_leaves=12, max_bin=15))
    )
    np.testing.assert_allclose(*(s.cv_results_["mean_test_score"] for s in (reused, refitted)))
