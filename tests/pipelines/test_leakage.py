"""Labels that depend only on the protein can be learned only by splitting a protein."""

import numpy as np
import pandas as pd
import pytest
from helpers import few_trees
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_union
from sklearn.preprocessing import MinMaxScaler

import succpred as sp

X = sp.datasets.make_sites(120, signal=0)[0].sample(frac=1, random_state=0)
RICH = np.random.default_rng(0).random(120) < 0.4
y = RICH[pd.factorize(X.protein)[0]].astype(int)
MEMORISER = KNeighborsClassifier(3)


def selector(cv):
    return sp.IncrementalFeatureSelector(
        MEMORISER, ranker=few_trees(2), search=[30], scoring="roc_auc", cv=cv
    )


FIRST_STEPS = {
    "usual": lambda: [make_union(sp.ProteinComposition()), MinMaxScaler()],
    "sampler": lambda: [sp.ProteinComposition(), sp.KNNUndersampler(ratio=1.2)],
}


@pytest.mark.parametrize("steps", FIRST_STEPS.values(), ids=FIRST_STEPS)
def test_a_number_of_inner_folds_means_by_protein(steps):
    def inner_auroc(cv):
        model = sp.make_site_pipeline(*steps(), selector(cv)).fit(X, y)
        return model[-1].cv_results_["mean_test_score"].item()

    assert inner_auroc(3) < 0.7 < 0.9 < inner_auroc(StratifiedKFold(3))


def test_calibration_does_not_trust_a_memoriser():
    def confidence(cv):
        last = sp.CalibratedThresholdClassifier(MEMORISER, cv=cv)
        model = sp.make_site_pipeline(*FIRST_STEPS["usual"](), last)
        return model.fit(X, y).predict_proba(X)[y == 1, 1].mean()

    assert confidence(5) < 0.6 < 0.85 < confidence(StratifiedKFold(5))


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_calibration_takes_explicit_groups(cv):
    features = sp.ProteinComposition().fit_transform(X)
    model = sp.CalibratedThresholdClassifier(MEMORISER, cv=cv)
    assert model.fit(features, y.copy(), groups=X.protein).predict_proba(features).max() < 0.75


def test_the_models_own_inner_folds_are_by_protein():
    parts = {"encoders": sp.ProteinComposition(), "classifier": MEMORISER, "cv": 3}
    for make in (sp.make_succpred, sp.make_detectability_baseline, sp.make_protein_model):
        assert make(**parts).fit(X, y).predict_proba(X).max() < 0.75
    assert sp.make_success(**parts, probability=True).fit(X, y).predict_proba(X).max() < 0.75
    ifs = sp.make_ifs_lightgbm(**parts, search_space={"p": (1, 2)}, n_iter=1, scoring="roc_auc")
    ifs.set_params(select__search=[30]).fit(X, y)
    assert ifs["select"].cv_results_["mean_test_score"].item() < 0.7
    assert ifs["classifier"].best_score_ < 0.7


def test_a_number_of_folds_set_on_the_search_means_by_protein():
    def best_auroc(cv):
        parts = {"encoders": sp.ProteinComposition(), "classifier": MEMORISER, "scoring": "roc_auc"}
        ifs = sp.make_ifs_lightgbm(**parts, search_space={"p": (1, 2)}, n_iter=1)
        return ifs.set_params(select__search=[30], classifier__cv=cv).fit(X, y)[-1].best_score_

    assert best_auroc(4) < 0.7 < 0.9 < best_auroc(StratifiedKFold(4))


def test_an_unseeded_search_scores_every_candidate_on_the_same_folds():
    parts = {"encoders": sp.ProteinComposition(), "classifier": MEMORISER, "random_state": None}
    ifs = sp.make_ifs_lightgbm(**parts, search_space={"leaf_size": (20, 40)}, n_iter=3)
    scores = ifs.set_params(select__search=[30]).fit(X, y)[-1].cv_results_["mean_test_score"]
    assert len(set(scores)) == 1  # the size of the leaves changes no neighbour


@pytest.mark.parametrize("make", [sp.make_success, sp.make_succpred])
def test_default_pipelines_score_at_chance_on_shuffled_labels(make):
    sites, labels = sp.datasets.make_sites(60, prevalence=0.3)
    shuffled = np.random.default_rng(0).permutation(labels)
    scores = cross_val_score(make(), sites, shuffled, cv=sp.ProteinKFold(2), scoring="roc_auc")
    assert scores.mean() == pytest.approx(0.5, abs=0.08)  # three standard errors
