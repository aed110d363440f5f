"""In our Pipeline, a number as `cv` means folds by protein in any library's step."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import succpred as sp
from succpred.classifiers import walk_estimators

# Shuffled rows whose labels depend only on the protein: any score above chance is a leak.
X = sp.datasets.make_sites(120, length=80)[0].sample(frac=1, random_state=0)
y = (np.random.default_rng(0).random(120) < 0.4)[pd.factorize(X.protein)[0]].astype(int)
MEMORISER, TREE = KNeighborsClassifier(1), DecisionTreeClassifier(random_state=0)


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"])
def routing(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield request.param


class Unrouted(ClassifierMixin, BaseEstimator):
    """Another library's estimator, which knows nothing of groups or of metadata routing."""

    def __init__(self, cv=3):
        self.cv = cv

    def fit(self, X, y):
        self.best_score_ = cross_val_score(MEMORISER, X, y, cv=self.cv, scoring="roc_auc").mean()
        return self


def search(estimator=MEMORISER, **options):
    return GridSearchCV(estimator, {}, scoring="roc_auc", **options)


def model_with(step):
    return sp.make_site_pipeline(sp.ProteinComposition(), step)


def innermost_score(model):
    found = [*walk_estimators(model), getattr(model[-1], "final_estimator_", None)]
    return [part.best_score_ for part in found if hasattr(part, "best_score_")][-1]


STEPS = {
    "search": search(cv=5),
    "default folds": search(),
    "random search": RandomizedSearchCV(MEMORISER, {"p": [2]}, n_iter=1, scoring="roc_auc", cv=3),
    "threshold": TunedThresholdClassifierCV(MEMORISER, cv=3),
    "one held-out share": TunedThresholdClassifierCV(MEMORISER, cv=0.5, random_state=0),
    "ridge": RidgeClassifierCV(),
    "unrouted": Unrouted(),
    "in a pipeline": make_pipeline(StandardScaler(), search(cv=3)),
    "in a vote": VotingClassifier([("only", search(cv=3))]),
    "in a search": search(make_pipeline(StandardScaler(), search(cv=2)), cv=2),
    "in a stack": StackingClassifier([("only", search(cv=2))], cv=2),
    "last in a stack": StackingClassifier([("only", TREE)], search(cv=2), cv=2, passthrough=True),
    "in ours": sp.CalibratedThresholdClassifier(search(cv=2), cv=2),
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
@pytest.mark.filterwarnings("ignore:An ill-conditioned matrix")
def test_inner_scores_are_at_chance(step, routing):
    model = model_with(step)
    before = repr(model)
    assert innermost_score(model.fit(X, y)) < 0.7
    assert repr(model) == before


def test_a_splitter_that_the_user_chose_is_kept():
    assert innermost_score(model_with(search(cv=KFold(5))).fit(X, y)) > 0.9


@pytest.mark.parametrize(
    "step", [CalibratedClassifierCV(TREE, cv=3), StackingClassifier([("only", TREE)], cv=3)]
)
def test_a_second_stage_does_not_trust_a_memoriser(step):
    assert model_with(step).fit(X, y, sample_weight=np.ones(len(y))).predict_proba(X).max() < 0.8


def test_weights_and_nested_folds_need_routing():
    model = model_with(VotingClassifier([("only", search(TREE, cv=2))]))
    with pytest.raises(ValueError, match="enable_metadata_routing"):
        model.fit(X, y, sample_weight=1 + y)


@pytest.mark.parametrize("ensemble", [AdaBoostClassifier, BalancedBaggingClassifier])
def test_a_wrapper_that_cannot_pass_groups_on_is_named(ensemble):
    with pytest.raises(ValueError, match="cannot pass each row's protein on to estimator__cv"):
        model_with(ensemble(CalibratedClassifierCV(TREE, cv=2))).fit(X, y)


def test_a_stack_can_be_the_classifier_of_our_model():
    stack = StackingClassifier([("only", sp.CalibratedThresholdClassifier(TREE, cv=2))], cv=2)
    model = sp.make_succpred(encoders=sp.ProteinComposition(), classifier=stack, cv=2)
    assert model.fit(X, y).predict_proba(X)[:, 1].max() < 0.8


@pytest.mark.filterwarnings("ignore:X has feature names")  # the stack's own final estimator
def test_a_stack_of_models_works_under_pandas_output():
    stack = StackingClassifier([("only", model_with(TREE))], cv=sp.ProteinKFold(2))
    expected = stack.fit(X, y).predict_proba(X)
    with sklearn.config_context(transform_output="pandas"):
        assert np.allclose(stack.fit(X, y).predict_proba(X), expected)


def test_folds_after_synthetic_rows_warn_that_they_split_by_row():
    with pytest.warns(UserWarning, match="'gridsearchcv' splits by row"):
        sp.make_site_pipeline(sp.ProteinComposition(), SMOTE(), search(cv=3)).fit(X, y)
    inside = search(make_sampling_pipeline(SMOTE(random_state=0), MEMORISER), cv=3)
    assert innermost_score(model_with(inside).fit(X, y)) < 0.7


def test_encoded_studies_carry_no_groups():
    encode = sp.make_succpred()[:2].fit_transform
    features = pd.concat([encode(X[:200], y[:200]), encode(X[200:], y[200:])])
    with pytest.raises(ValueError, match="pass groups="):
        sp.ProteinKFold(3).split(features, y)
    for train, test in sp.ProteinKFold(3).split(features, y, X.protein):
        assert not set(X.protein.iloc[train]) & set(X.protein.iloc[test])


def test_every_way_to_fit_keeps_proteins_together():
    selector = sp.IncrementalFeatureSelector(MEMORISER, ranker=TREE, scoring="roc_auc", search=[20])
    model = sp.make_site_pipeline(sp.ProteinComposition(), selector, sp.KNNUndersampler())
    features, labels = model.fit_resample(X, y)
    assert len(features) == len(labels) < len(y)
    assert model[-2].cv_results_["mean_test_score"].item() < 0.7


def test_arguments_of_fit_can_be_transformed_on_their_way():
    class Validated(LogisticRegression):
        def fit(self, X, y, X_val=None):
            self.width_ = X_val.shape[1]
            return super().fit(X, y)

    with sklearn.config_context(enable_metadata_routing=True):
        last = Validated().set_fit_request(X_val=True)
        model = sp.make_site_pipeline(sp.AAC(), last).set_params(transform_input=["X_val"])
        assert model.fit(X, y, X_val=X[:5])[-1].width_ == 20
    assert clone(model).fit(X, y, validated__X_val=X[:5])[-1].width_ == 20


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([("a", StandardScaler()), ("a", TREE)], "must be unique"),
        ([("a__b", TREE)], "must not contain __"),
        ([("a", TREE), ("b", TREE)], "needs transform or fit_resample"),
        ([("a", "drop"), ("b", TREE)], "must be an estimator"),
    ],
)
def test_bad_steps(steps, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sp.make_site_pipeline(sp.AAC(), *steps).fit(X, y)


def test_an_argument_for_no_step_is_refused():
    with pytest.raises(ValueError, match="no step named 'tree'"):
        model_with(TREE).fit(X, y, tree__sample_weight=1 + y)
