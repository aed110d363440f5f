"""No encoder, ours or a user's, leaks a training site's label into its features."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import few_trees, small_ifs, small_success
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectFromModel, SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import TargetEncoder
from sklearn.random_projection import GaussianRandomProjection
from sklearn.utils import check_consistent_length

import succpred as sp
from succpred.encoders import encoder_union

SITE = ["protein", "position", "sequence"]
X, NOISE = sp.datasets.make_sites(150, signal=0, prevalence=0.3)


def pair_codes(X):
    window = sp.windows(X, 5).astype(int)
    return window[:, :-1] * 21 + window[:, 1:] + 441 * np.arange(10)


class PlainPropensity(TransformerMixin, BaseEstimator):
    """As short as a user might write it: it has no feature names, and its scale grows with X."""

    def fit(self, X, y=None, sample_weight=None):
        self.table_ = np.zeros(4410)
        if isinstance(y, np.ndarray):
            weights = (y - np.mean(y)) * (1 if sample_weight is None else sample_weight)
            np.add.at(self.table_, pair_codes(X), np.asarray(weights)[:, None])
        return self

    def transform(self, X):
        return self.table_[pair_codes(X)]


class SitePropensity(sp.SiteEncoder):
    flank = 5

    def fit(self, X, y=None):
        self.table_ = PlainPropensity().fit(X, y).table_
        return super().fit(X)

    def feature_names(self):
        return [f"pair{number}" for number in range(10)]

    def encode(self, sites):
        return self.table_[pair_codes(sites)]


class LazyPropensity(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.X_, self.y_ = X, y
        return self

    def transform(self, X):
        return PlainPropensity().fit(self.X_, self.y_).transform(X)


class CheckedPCA(PCA):
    def fit_transform(self, X, y=None):
        check_consistent_length(X, y)
        return super().fit_transform(X)


LEARNERS = {
    "propensity": sp.PositionPropensity(),
    "neighbours": sp.KNNScore(),
    "site encoder": SitePropensity(),
    "plain": PlainPropensity(),
    "lazy": LazyPropensity(),
    "before a PCA": make_pipeline(SitePropensity(), PCA(8)),
    "in a union": make_union(sp.ProteinSize(), SitePropensity()),
    "in a nested union": [make_pipeline(make_union(sp.ProteinSize(), SitePropensity()), PCA())],
    "in columns": ColumnTransformer([("own", SitePropensity(), SITE)]),
    "in nested columns": [ColumnTransformer([("own", SitePropensity(), SITE)])],
}


def inner_auroc(features, y):
    folds = list(sp.ProteinKFold(5, shuffle=True, random_state=0).split(X, y))
    return cross_val_score(few_trees(20), features, y, cv=folds, scoring="roc_auc").mean()


@pytest.mark.parametrize("name", LEARNERS)
def test_random_labels_do_not_leak_into_training_features(name):
    union = clone(encoder_union(LEARNERS[name])).set_output(transform="pandas")
    honest, leaky = union.fit_transform(X, NOISE), union.transform(X)
    assert inner_auroc(leaky, NOISE) > 0.6
    assert inner_auroc(honest, NOISE) < 0.56
    assert honest.dtypes.equals(leaky.dtypes)
    assert honest.index.equals(X.index)


@pytest.mark.parametrize("name", LEARNERS)
def test_real_signal_is_kept_and_calibrated(name):
    train, (X, y) = (sp.datasets.make_sites(150, signal=0.5, random_state=seed) for seed in (1, 2))
    model = sp.make_succpred(encoders=LEARNERS[name], classifier=few_trees(30), cv=2).fit(*train)
    probability = pickle.loads(pickle.dumps(model)).predict_proba(X)[:, 1]
    assert roc_auc_score(y, probability) > 0.8
    assert probability.mean() == pytest.approx(y.mean(), abs=0.04)
    called = probability > 0.5
    assert probability[called].mean() == pytest.approx(y[called].mean(), abs=0.13)


@pytest.mark.parametrize("make", [small_success, small_ifs, sp.make_detectability_baseline])
def test_every_model_cross_fits(make):
    features = make(encoders=[SitePropensity()])[:2].fit_transform(X, NOISE)
    assert roc_auc_score(NOISE, features.sum(axis=1)) < 0.56


def test_folds_are_by_protein():
    rich = np.random.default_rng(0).random(150)[pd.factorize(X["protein"])[0]] < 0.4
    by_row = ColumnTransformer([("protein", TargetEncoder(), ["protein"])])
    assert roc_auc_score(rich, by_row.fit_transform(X, rich)) > 0.9
    assert roc_auc_score(rich, encoder_union(by_row).fit_transform(X, rich)) < 0.6
    twice, labels = pd.concat([X, X]), np.tile(NOISE, 2)
    assert roc_auc_score(labels, sp.KNNScore().fit_transform(twice, labels)[:, 0]) < 0.56


@pytest.mark.parametrize("step", [PCA(30), CheckedPCA(30), GaussianRandomProjection(5)])
def test_unsupervised_steps_are_left_alone_even_if_random_or_beside_a_learner(step):
    union = encoder_union([make_pipeline(sp.OneHotWindow(3), clone(step)), SitePropensity()])
    features = union.fit_transform(X, NOISE)
    np.testing.assert_allclose(features[:, :-10], union.transform(X)[:, :-10], atol=1e-4)


def test_a_transformer_that_is_declared_unsupervised_is_fitted_once(monkeypatch):
    fits, fit = [], PCA._fit
    monkeypatch.setattr(PCA, "_fit", lambda self, X: fits.append(len(X)) or fit(self, X))
    member = make_pipeline(sp.AAC(), PCA(2))
    for encoders in ([member], ColumnTransformer([("pca", member, SITE)])):
        encoder_union(encoders).fit_transform(X, NOISE)
    assert fits == [len(X)] * 2


@pytest.mark.parametrize(
    "step",
    [
        SelectKBest(chi2, k=40),
        SelectFromModel(few_trees()),
        sp.IncrementalFeatureSelector(few_trees(), ranker=chi2, search=[40], cv=KFold(2)),
    ],
)
def test_a_selector_gives_what_it_gives_in_a_plain_pipeline(step):
    member = make_pipeline(sp.SiteIndexer(), sp.CKSAAP(max_gap=1), step)
    member = clone(member).set_output(transform="pandas")
    ours = encoder_union(clone(member)).fit_transform(X, NOISE)
    assert np.array_equal(ours, member.fit_transform(X, NOISE))


def test_columns_that_change_from_fit_to_fit_are_left_as_they_are():
    class OwnSelector(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            self.best_ = np.argsort(chi2(X, y)[1])[:20]
            return self

        def transform(self, X):
            return X[:, self.best_]

    member = make_pipeline(sp.CKSAAP(max_gap=1), OwnSelector())
    with pytest.warns(UserWarning, match="OwnSelector learns from y.* not cross-fitted"):
        ours = encoder_union(clone(member)).fit_transform(X, NOISE)
    assert np.array_equal(ours, member.fit_transform(X, NOISE))


def test_columns_that_ignore_labels_stay_exact():
    class Mixed(PlainPropensity):
        def transform(self, X):
            return np.column_stack([X["position"] / 7, super().transform(X)])

    features = encoder_union(Mixed()).fit_transform(X, NOISE)
    assert np.array_equal(features[:, 0], X["position"] / 7)


def test_counts_match_those_of_new_sites():
    class Growing(PlainPropensity):
        def fit(self, X, y):
            self.count_ = sum(y[: len(y) // 2])
            return self

        def transform(self, X):
            return self.count_ * sp.windows(X, 1)[:, :1].astype(int)

    union = encoder_union(Growing())
    np.testing.assert_allclose(union.fit_transform(X, NOISE), union.transform(X), 0.1, 1e-6)


@pytest.mark.parametrize("encoder", [sp.PositionPropensity(), sp.KNNScore()])
def test_labels_and_inputs_of_any_kind(encoder, sites):
    X, y = sites
    expected = encoder.fit_transform(X, y)
    order = np.random.default_rng(0).permutation(len(y))
    np.testing.assert_allclose(encoder.fit_transform(X.iloc[order], y[order]), expected[order])
    words = pd.Series(np.where(y, "modified", "unmodified"))
    with pytest.raises(ValueError, match="do not say which class is modified"):
        clone(encoder).fit(X, words)
    assert np.array_equal(
        clone(encoder).fit(X, words == "modified").transform(X), encoder.transform(X)
    )
    model = sp.make_succpred(encoders=encoder, classifier=few_trees(), cv=2)
    assert model.fit(X, 2 * y - 1).score(X, 2 * y - 1) > 0.8
    peptides = sp.sites.as_sites(X).peptides(10)
    assert roc_auc_score(y, encoder.fit_transform(peptides, list(y))[:, -1]) > 0.8
    assert encoder.fit_transform(X[:30], y[:30]).shape == (30, expected.shape[1])


def test_what_cannot_be_cross_fitted_is_refused(sites):
    X, y = sites
    with pytest.raises(ValueError, match="requires y"):
        sp.KNNScore().fit(X)
    with pytest.raises(ValueError, match="only one class"):
        sp.KNNScore().fit(X, y * 0)
    with pytest.raises(ValueError, match="two proteins"):
        sp.KNNScore().fit_transform(sp.lysine_sites({"A": "MKAKEK"}), [0, 1, 0])
    with pytest.raises(ValueError, match="exactly once"):
        sp.KNNScore(cv=ShuffleSplit()).fit_transform(X, y)


def test_sample_weight_reaches_the_transformers_that_take_it():
    union = encoder_union([sp.AAC(), sp.PositionPropensity(), PlainPropensity()])
    plain = union.fit_transform(X, NOISE)
    weighted = union.fit_transform(X, NOISE, sample_weight=np.full(len(X), 2))
    np.testing.assert_allclose(weighted, np.hstack([plain[:, :-10], 2 * plain[:, -10:]]))
    with config_context(enable_metadata_routing=True):
        last = LogisticRegression().set_fit_request(sample_weight=True)
        model = make_pipeline(encoder_union([sp.AAC(), sp.PositionPropensity()]), last)
        assert model.fit(X, NOISE, sample_weight=1 + 20 * NOISE).predict(X).mean() > 0.9


def test_model_files_keep_the_new_encoders(sites, tmp_path):
    encoders = [sp.AAIndex(), sp.CKSAAP(2, grouped={"acid": "DE"}), sp.CTD(), sp.EAAC(3)]
    encoders += [sp.KNNScore(), sp.PositionPropensity()]
    model = sp.make_succpred(encoders=encoders, classifier=few_trees(), cv=2).fit(*sites)
    sp.save_model(model, tmp_path / "model")
    found = sp.load_model(tmp_path / "model").predict_proba(sites[0])
    np.testing.assert_allclose(found, model.predict_proba(sites[0]))
