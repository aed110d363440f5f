"""Encoders, columns, weights and wrappers that users combine with the models."""

import numpy as np
import pandas as pd
import pytest
from helpers import few_trees, small_succpred
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler, TargetEncoder

import succpred as sp
from succpred.classifiers import walk_estimators

X, y = sp.datasets.make_sites(40, signal=0.5)
X_new, y_new = sp.datasets.make_sites(25, signal=0.5, random_state=1)
CV = sp.ProteinKFold(2)


class PairRates(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.rates_ = TargetEncoder().fit(self.pairs(X), y)
        return self

    def transform(self, X):
        return self.rates_.transform(self.pairs(X))

    def pairs(self, X):
        window = sp.windows(X, 5).astype(int)
        return window[:, :-1] * 21 + window[:, 1:]


@pytest.mark.parametrize(
    "encoders", [PairRates(), make_union(PairRates(), sp.AAC()), sp.TrypticContext()]
)
def test_encoders_that_are_set_later_are_treated_as_those_given_first(encoders):
    options = {"classifier": few_trees(), "protease": "glu-c"}
    given = sp.make_succpred(encoders=encoders, **options).fit(X, y)
    search = GridSearchCV(sp.make_succpred(**options), {"features": [encoders]}, cv=CV).fit(X, y)
    assert np.array_equal(search.predict_proba(X_new), given.predict_proba(X_new))
    assert sp.model_facts(search).protease == "glu-c"


def test_an_encoder_and_its_parameters_are_set_in_one_call():
    model = small_succpred().set_params(features=sp.AAC(), features__flank=3)
    assert model.get_params()["features__aac__flank"] == 3


@pytest.mark.parametrize("kind", ["category", "text", "Int64", "bool"])
def test_a_column_of_any_type_is_saved_and_weighed(kind, tmp_path):
    def with_column(table, labels):
        flag = pd.Series(labels ^ (np.arange(len(labels)) % 7 == 0), table.index)
        if kind == "text":
            return table.assign(own=flag.map({0: "cytosol", 1: "matrix"}).astype("category"))
        return table.assign(own=flag.astype(kind) if kind == "bool" else (flag + 1).astype(kind))

    columns = [("window", sp.AAC(), list(X)), ("mine", "passthrough", ["own"])]
    model = sp.make_succpred(encoders=ColumnTransformer(columns), classifier=few_trees())
    new = with_column(X_new, y_new)
    sp.save_model(model.fit(with_column(X, y), y), tmp_path / "model")
    loaded = sp.load_model(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(new), model.predict_proba(new))
    assert sp.encoder_importances(model, new, y_new).index[0] == "mine"


def test_a_learner_after_fitted_parts_does_not_know_its_training_set():
    first = small_succpred().fit(X, y)
    frozen = [("first", FrozenEstimator(first))]
    for model in (
        StackingClassifier([("first", first)], cv="prefit"),
        StackingClassifier(frozen, cv=CV),
        make_pipeline(FrozenEstimator(first[:-1]), few_trees()),
    ):
        assert not sp.model_facts(model.fit(X_new, y_new)).knows_training
    assert sp.model_facts(StackingClassifier([("first", first)], cv=CV).fit(X, y)).knows_training


def test_a_frozen_part_is_found_in_a_grid():
    frozen = FrozenEstimator(sp.PositionPropensity().fit(X, y))
    assert frozen in list(walk_estimators(GridSearchCV(small_succpred(), {"features": [frozen]})))


def test_a_number_as_the_rule_is_a_score_of_the_modified_class():
    model = small_succpred().set_params(classifier__rule=0.2).fit(X, y)
    table = sp.predict_sites(X_new, model=model)
    assert table.attrs["threshold_if_modified"] == pytest.approx(0.2)
    assert np.array_equal(table.predicted_if_modified, table.probability_if_modified >= 0.2)
    assert np.array_equal(table.predicted_if_modified, model.predict(X_new) == 1)


def test_weights_never_reach_other_rows():
    model = sp.make_site_pipeline(sp.AAC(), RandomUnderSampler(), LogisticRegression())
    rows = np.r_[np.flatnonzero(y), np.flatnonzero(y == 0)[: y.sum()]]  # so that it drops none
    with pytest.raises(ValueError, match="a sampler moves the rows"):
        model.fit(X.iloc[rows], y[rows], sample_weight=1 + y[rows])
    with pytest.raises(ValueError, match="another order"):
        small_succpred().fit(X, y, sample_weight=pd.Series(1 + y, X.index).sort_values())


@pytest.mark.parametrize(
    "model",
    [
        small_succpred(classifier=make_pipeline(StandardScaler(), LogisticRegression())),
        VotingClassifier([("only", small_succpred())], voting="soft"),
        sp.make_site_pipeline(sp.AAC(), GridSearchCV(LogisticRegression(), {}, cv=CV)),
        sp.make_site_pipeline(sp.AAC(), CalibratedClassifierCV(LogisticRegression(), cv=CV)),
        sp.make_site_pipeline(sp.AAC(), StackingClassifier([("a", LogisticRegression())], cv=CV)),
    ],
)
def test_weights_pass_through_any_wrapper(model):
    weighted = model.fit(X, y, sample_weight=1 + 9 * y).predict_proba(X_new)[:, 1].mean()
    assert weighted > 1.5 * model.fit(X, y).predict_proba(X_new)[:, 1].mean()


@pytest.mark.parametrize("make", [sp.make_success, sp.make_ifs_lightgbm, sp.make_transfer])
def test_every_model_takes_a_modification(make):
    assert sp.model_facts(make(modification="Kac")).modification == "acetylation"


def test_a_saved_model_offers_only_what_its_trees_can_do(tmp_path):
    model = small_succpred().set_params(classifier__calibrate=False).fit(X, y)
    sp.save_model(model, tmp_path / "model")
    assert not hasattr(sp.load_model(tmp_path / "model"), "decision_function")
