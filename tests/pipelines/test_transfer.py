"""Transfer starts from the right task, and finds the network's columns wherever they are."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, real_data
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV

import succpred as sp
from succpred.classifiers import walk_estimators
from succpred.models import InitialScoreClassifier, SiteNetwork
from succpred.sites import TrainingSet, as_sites

SITE_COLUMNS = ["protein", "position", "sequence"]


@pytest.fixture(scope="module")
def scored():
    """Random proteins, and the shipped network's log-odds for them."""
    X = sp.datasets.make_sites(400)[0][SITE_COLUMNS]
    odds = sp.PretrainedScores().set_output(transform="pandas").fit_transform(X)
    return X, odds.rename(columns=lambda name: name.removeprefix("pretrained_"))


def labels_of(odds, seed=0):
    """Draw labels that follow one task, one lysine in seven or so."""
    return np.random.default_rng(seed).random(len(odds)) < expit(odds - odds.mean() - 2.2)


def classifier_of(model):
    return next(part for part in walk_estimators(model) if isinstance(part, InitialScoreClassifier))


def quick(**options):
    return sp.make_transfer(**options).set_params(classifier__cv=None)


@pytest.mark.parametrize(
    ("task", "is_named"), [("succinylation", True), ("acetylation", True), ("succinylation", False)]
)
def test_thirty_sites_do_not_make_a_known_task_worse(task, is_named, scored):
    X, odds = scored
    protein, gains = pd.factorize(X.protein)[0], []
    for seed in range(5):
        y = labels_of(odds[task].to_numpy(), seed)
        train, test = (protein >= 12 * seed) & (protein < 12 * seed + 12), protein >= 60
        model = quick(modification=task if is_named else None).fit(X[train], y[train])
        found = roc_auc_score(y[test], model.predict_proba(X[test])[:, 1])
        gains.append(found - roc_auc_score(y[test], odds[task][test]))
    assert np.mean(gains) > -0.005


def test_it_does_not_lose_on_published_sites():
    real_data("hasan")
    X, y = sp.datasets.fetch_hasan("test", return_X_y=True)  # which the network never saw
    shipped, gains = sp.load_pretrained().predict_proba(X)[:, 1], []
    for part in range(8):
        train = pd.factorize(X.protein)[0] % 8 == part
        scores = quick().fit(X[train], y[train]).predict_proba(X[~train])[:, 1]
        gains.append(roc_auc_score(y[~train], scores) - roc_auc_score(y[~train], shipped[~train]))
    assert np.mean(gains) > -0.003


@pytest.mark.parametrize("named", [None, "succinylation"])
def test_enough_labels_overrule_a_missing_or_wrong_name(named, scored):
    X, odds = scored
    model = quick(modification=named).fit(X, labels_of(odds["sumoylation"].to_numpy()))
    assert odds.columns[classifier_of(model).coef_.argmax()] == "sumoylation"


@pytest.mark.parametrize(
    "fit",
    [
        lambda X, y: quick(modification="Acetyl (K)").fit(X, y),
        lambda X, y: quick().set_params(sites__modification="ac").fit(X, y),
        lambda X, y: quick().fit(X.assign(modification="acetylation"), y),
        lambda X, y: GridSearchCV(quick(), {}, cv=2).fit(X.assign(modification="acetylation"), y),
        lambda X, y: VotingClassifier([("a", quick(modification="acetylation"))]).fit(X, y),
    ],
)
def test_the_modification_reaches_the_classifier(fit, scored):
    X, odds = scored
    y = labels_of(odds["succinylation"].to_numpy())[:120]  # too few to overrule it
    classifier = classifier_of(fit(X[:120], y))
    assert classifier.coef_[odds.columns.get_loc("acetylation")] > 0.7


def test_the_networks_columns_are_found_in_any_place_and_table(scored):
    X, y = scored[0][:600], labels_of(scored[1]["succinylation"].to_numpy())[:600]
    expected = classifier_of(quick(encoders=[sp.EAAC()]).fit(X, y)).coef_
    columns = ColumnTransformer(
        [("mine", "passthrough", ["pretrained_esm"]), ("net", sp.PretrainedScores(), SITE_COLUMNS)]
    )
    for features in ([sp.EAAC(), sp.PretrainedScores()], columns):
        model = quick().set_params(features=features).fit(X.assign(pretrained_esm=1.0), y)
        np.testing.assert_allclose(classifier_of(model).coef_, expected)


def test_the_networks_columns_are_found_in_polars_output(scored):
    X, y = scored[0][:600], labels_of(scored[1]["succinylation"].to_numpy())[:600]
    expected = classifier_of(quick(encoders=[sp.EAAC()]).fit(X, y)).coef_
    model = quick().set_params(features=[sp.EAAC(), sp.PretrainedScores()])
    model.set_output(transform="polars").fit(X, y)
    np.testing.assert_allclose(classifier_of(model).coef_, expected)


def test_features_that_do_not_show_the_network_are_refused(sites):
    with pytest.raises(ValueError, match=r"Add PretrainedScores\(\) to the encoders"):
        quick().set_params(features=[sp.EAAC()]).fit(*sites)
    with pytest.raises(ValueError, match=r'Call set_output\(transform="pandas"\)'):
        quick().set_output(transform="default").fit(*sites)


@pytest.mark.parametrize(
    "tasks", [["acetylation", "b"], ["a", "succinylation", "c"], [*"abcdefghij"]]
)
def test_a_network_with_another_number_of_tasks(tasks, sites):
    X, y = sp.datasets.make_sites(40, random_state=1)
    encoder = sp.OneHotWindow(2).set_output(transform="pandas")
    network = sp.NetworkClassifier((8, 4), members=2)
    network.fit(encoder.fit_transform(X), np.tile(y[:, None], len(tasks)), X.protein)
    own = SiteNetwork([encoder], network, tasks, [TrainingSet(as_sites(X))])
    model = quick(encoders=[sp.ProteinSize(), sp.PretrainedScores(own)]).fit(*sites)
    assert classifier_of(model).coef_.shape == (len(tasks),)
    X, y = sp.datasets.make_sites(20, random_state=2)
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.85


def test_categorical_and_infinite_columns_are_learned_explained_and_saved(tmp_path):
    X, y = sp.datasets.make_sites(200, signal=0)
    rng = np.random.default_rng(0)
    X["organelle"] = pd.Categorical(rng.choice(["nucleus", "matrix", "cytosol"], len(X)))
    X["log ratio"] = np.where(rng.random(len(X)) < 0.2, np.inf, rng.normal(size=len(X)))
    X.loc[::7, "log ratio"], X.loc[::11, "log ratio"] = -np.inf, np.nan
    y = ((X["organelle"] == "matrix") | (X["log ratio"] == np.inf)).to_numpy()
    columns = ColumnTransformer([("mine", "passthrough", ["organelle", "log ratio"])])
    model = sp.make_transfer(encoders=columns, cv=2).fit(X[:1200], y[:1200])
    new = X[1200:]
    scores = model.predict_proba(new)[:, 1]
    assert roc_auc_score(y[1200:], scores) > 0.95
    reordered = new["organelle"].cat.reorder_categories(["nucleus", "cytosol", "matrix"])
    sp.save_model(model, tmp_path / "model")
    found = sp.load_model(tmp_path / "model").predict_proba(new.assign(organelle=reordered))
    assert np.array_equal(found[:, 1], scores)
    explanation = sp.explain_sites(new[:20], model)
    total = explanation.base + explanation.by_feature.sum(axis=1)
    np.testing.assert_allclose(total, logit(scores[:20]), atol=1e-5)


def test_a_model_of_format_v3_is_printed_explained_and_refitted(sites):
    model = sp.load_model(ROOT / "tests/stored/v3/transfer.succpred")
    assert "InitialScoreClassifier" in repr(model[-1])
    assert np.isfinite(sp.explain_sites(sites[0][:3], model).by_feature).all(axis=None)
    assert classifier_of(clone(model).fit(*sites)).score_columns_.tolist() == list(range(8))
