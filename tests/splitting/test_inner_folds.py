"""Inner folds keep proteins together, using only X and the `groups` argument."""

import copy
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from helpers import few_trees, small_ifs, small_success, small_succpred
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn import FunctionSampler
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from imblearn.under_sampling import RandomUnderSampler, TomekLinks
from joblib import parallel_config
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import RFECV, f_classif
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import succpred as sp
from succpred.classifiers import ProgressBayesSearchCV, walk_estimators
from succpred.models import scores_and_predictions

# Shuffled rows whose labels depend only on the protein: any score above chance is a leak.
X = sp.datasets.make_sites(120, length=80)[0].sample(frac=1, random_state=0)
GROUPS = pd.factorize(X.protein)[0]
y = (np.random.default_rng(0).random(120) < 0.4)[GROUPS].astype(int)
FEATURES = sp.ProteinComposition().fit_transform(X)
MEMORISER = KNeighborsClassifier(1)


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"], autouse=True)
def routing(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield request.param


def selector(**options):
    settings = {"ranker": lambda X, y: np.ones(X.shape[1]), "search": [20], "cv": 3} | options
    return sp.IncrementalFeatureSelector(MEMORISER, scoring="roc_auc", **settings)


def inner_auroc(model):
    found = next(
        part for part in walk_estimators(model) if isinstance(part, sp.IncrementalFeatureSelector)
    )
    return found.cv_results_["mean_test_score"].item()


def threshold(estimator, **options):
    return sp.CalibratedThresholdClassifier(estimator, **{"cv": 2} | options)


@pytest.mark.parametrize(
    "model",
    [selector(), threshold(make_pipeline(selector(), MEMORISER))],
    ids=["alone", "nested"],
)
def test_a_matrix_without_groups_warns_once(model):
    sp.AAC().fit(X, y)  # an earlier call with the very same y tells nothing
    with pytest.warns(UserWarning, match="groups=.*make_site_pipeline") as told:
        assert inner_auroc(clone(model).fit(FEATURES, y)) > 0.9
    assert len(told) == 1


@pytest.mark.parametrize(
    "model",
    [
        selector(),
        selector(cv=GroupKFold(3)),
        threshold(make_pipeline(selector(), MEMORISER)),
        threshold(make_pipeline(selector(), MEMORISER), cv=KFold(2)),
        threshold(make_pipeline(make_union(selector()), MEMORISER)),
        threshold(make_sampling_pipeline(RandomOverSampler(), selector(), MEMORISER)),
        ProgressBayesSearchCV(
            make_pipeline(StandardScaler(), selector(), MEMORISER),
            {"kneighborsclassifier__n_neighbors": (1, 2)},
            n_iter=1,
            cv=2,
            scoring="roc_auc",
        ),
        sp.encoders.encoder_union(make_pipeline(StandardScaler(), selector())),
        sp.encoders.encoder_union(ColumnTransformer([("select", selector(), list(range(20)))])),
    ],
)
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_every_wrapper_forwards_groups(model, in_pipeline, routing):
    model, name = clone(model), "groups"
    if in_pipeline:
        model = make_pipeline(model)
        name = name if routing else f"{model.steps[0][0]}__groups"
    assert inner_auroc(model.fit(FEATURES, y, **{name: GROUPS})) < 0.7


def test_the_selector_forwards_groups_to_its_estimator():
    outer = selector().set_params(estimator=threshold(MEMORISER, cv=sp.ProteinKFold(2)))
    assert inner_auroc(outer.fit(FEATURES, y, groups=GROUPS)) < 0.7


STEPS = {
    "array": FunctionTransformer(np.asarray),
    "sparse": FunctionTransformer(csr_matrix),
    "new index": FunctionTransformer(lambda X: pd.DataFrame(np.asarray(X))),
    "pipeline": make_pipeline(StandardScaler()),
    "under": RandomUnderSampler(random_state=0),
    "over": RandomOverSampler(random_state=0),
    "cleaning": TomekLinks(),
    "function": FunctionSampler(func=lambda X, y: (X[::-2], y[::-2])),
    "ours": sp.KNNUndersampler(),
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_proteins_stay_together_through_any_step(step):
    own = sp.make_site_pipeline(sp.ProteinComposition(), step, selector(), MEMORISER)
    assert inner_auroc(own.fit(X, y)) < 0.7
    ours = sp.make_succpred(encoders=sp.ProteinComposition(), classifier=MEMORISER)
    ours.steps[2:2] = [("inserted", clone(step)), ("select", selector())]
    assert inner_auroc(ours.fit(X, y)) < 0.7


def test_proteins_reach_a_selector_among_parallel_encoders():
    union = make_union(make_pipeline(sp.ProteinComposition(), selector()), sp.AAC(), n_jobs=2)
    assert inner_auroc(sp.make_site_pipeline(union, MEMORISER).fit(X, y)) < 0.7


def test_proteins_reach_scikit_learns_own_inner_folds():
    cv, tree = sp.ProteinKFold(3), DecisionTreeClassifier(random_state=0)
    steps = RFECV(tree, step=0.9, cv=cv), GridSearchCV(tree, {}, cv=GroupKFold(3))
    model = sp.make_site_pipeline(sp.ProteinComposition(), *steps).fit(X, y)
    assert model[-2].cv_results_["mean_test_score"].max() < 0.7 > model[-1].best_score_


def test_synthetic_rows_have_no_protein():
    model = sp.make_site_pipeline([sp.AAC(), sp.ZScale()], SMOTE(), selector(), MEMORISER)
    with pytest.warns(UserWarning, match="splits by row"):
        model.fit(X, y)


def test_explicit_groups_override_the_proteins_of_x():
    model = sp.make_site_pipeline(sp.ProteinComposition(), selector(), MEMORISER)
    assert inner_auroc(model.fit(X, y, groups=np.arange(len(y)))) > 0.9


def test_a_site_pipeline_supports_memory_and_verbose(tmp_path, capsys):
    model = sp.make_site_pipeline(sp.ProteinComposition(), selector(ranker=f_classif), MEMORISER)
    with warnings.catch_warnings(action="ignore"):  # of constant features
        model.set_params(memory=str(tmp_path), verbose=True).fit(X, y)
    assert inner_auroc(model) < 0.7
    assert list(tmp_path.rglob("output.pkl"))
    assert "(step 4 of 4)" in capsys.readouterr().out


SMALL = sp.datasets.make_sites(24, length=100, prevalence=0.3)
MODELS = [
    small_succpred(encoders=[sp.PositionPropensity(2), make_pipeline(sp.AAC(), selector())]),
    small_success(probability=True),
    small_ifs(),
    sp.make_site_pipeline(sp.AAC(), RandomUnderSampler(random_state=0), threshold(few_trees())),
]
UNRELATED = [
    lambda X, y: sp.AAC().fit(X[::-1], y),
    lambda X, y: sp.SiteIndexer().fit(X.assign(protein="one"), y),
    lambda X, y: sp.KNNUndersampler().fit_resample(X[["position"]], y),
    lambda X, y: selector().fit(sp.AAC().fit_transform(X), y, groups=np.arange(len(y))),
]


@settings(max_examples=8, deadline=None)
@given(
    st.sampled_from(MODELS),
    st.lists(st.sampled_from(UNRELATED), max_size=2),
    st.sampled_from([lambda value: value, copy.copy, copy.deepcopy]),
    st.sampled_from([None, 2]),
)
def test_a_fit_depends_only_on_its_arguments(model, calls, copied, n_jobs):
    expected = scores_and_predictions(clone(model).fit(*SMALL), X)
    for call in calls:
        call(*SMALL)
    jobs = [name for name in model.get_params() if name.endswith("__n_jobs")]
    model = clone(model).set_params(**dict.fromkeys(jobs, n_jobs))
    with parallel_config("threading"), warnings.catch_warnings():
        found = scores_and_predictions(model.fit(*map(copied, SMALL)), X)
    assert all(map(np.array_equal, found, expected))
