"""A model stays what it is inside any wrapper."""

import numpy as np
import pytest
from helpers import ROOT, few_trees, real_data, small_ifs, small_succpred
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import succpred as sp
from succpred.models import scores_and_predictions
from succpred.sites import as_sites, site_peptides

CV = sp.ProteinKFold(2)
X_new, y_new = sp.datasets.make_sites(30, prevalence=0.3, random_state=1)
PROTEINS = dict(X_new[["protein", "sequence"]].to_numpy())


def search(model):
    return GridSearchCV(model, {"classifier__estimator__num_leaves": [7]}, cv=CV)


WRAPPERS = {
    "bare": lambda model, *data: model.fit(*data),
    "search": lambda model, *data: search(model).fit(*data),
    "frozen search": lambda model, *data: FrozenEstimator(search(model).fit(*data)),
    "calibrated": lambda m, *data: CalibratedClassifierCV(FrozenEstimator(m.fit(*data)), cv=CV).fit(
        *data
    ),
    "threshold": lambda model, *data: TunedThresholdClassifierCV(model, cv=CV).fit(*data),
}


@pytest.mark.parametrize("classes", [(-1, 1), (False, True)])
@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_through_a_wrapper(wrap, classes, sites):
    (X, y), labels = sites, np.array(classes)
    inner = small_succpred(protease="Glu-C", modification="acetylation")
    model = wrap(inner, X, labels[y])
    facts = sp.model_facts(model)
    assert (facts.protease, facts.pos_label) == ("glu-c", classes[1])
    assert facts.modification == "acetylation"
    assert facts.in_training(X).all()

    table = sp.predict_sites(PROTEINS, model=model)
    assert roc_auc_score(y_new, table.probability_if_modified) > 0.8
    assert np.array_equal(table.observable, site_peptides(as_sites(X_new), "glu-c").observable)
    specificity = recall_score(y_new, table.predicted_if_modified, pos_label=0)
    assert sp.specificity_scorer(model, X_new, labels[y_new]) == specificity
    assert roc_auc_score(y_new, sp.explain_sites(X_new, model).by_encoder.sum(axis=1)) > 0.8
    assert sp.feature_importances(model).importance.sum() == pytest.approx(1)


def test_a_vote_has_the_facts_of_its_models(sites):
    vote = VotingClassifier([("one", small_succpred(protease="lys-c"))]).fit(*sites)
    assert sp.model_facts(vote).protease == "lys-c"
    assert sp.model_facts(vote).in_training(sites[0]).all()


def test_evaluate_converts_the_labels_for_its_models(sites):
    (X, y), quick = sites, {"baseline": False, "n_bootstrap": 0, "cv": 2}
    result = sp.evaluate(search(small_succpred()), X, 1 - y, pos_label=0, **quick | {"cv": 3})
    assert np.array_equal(result.y, y)
    assert result.table.auroc.item() > 0.8
    frozen = FrozenEstimator(small_succpred().fit(X, y))
    assert sp.evaluate(frozen, X_new, 1 - y_new, pos_label=0, **quick).table.auroc.item() > 0.8


def test_the_baseline_follows_the_protease():
    X = sp.datasets.make_sites(150, signal=0)[0]
    visible = site_peptides(as_sites(X), "glu-c").observable
    y = visible & (np.random.default_rng(0).random(len(X)) < 0.4)
    auroc = sp.evaluate(small_succpred(protease="glu-c"), X, y, cv=2, n_bootstrap=0).table.auroc
    assert auroc["detectability baseline"] > max(auroc["model"] - 0.04, 0.7)


def test_the_modification_is_that_of_the_training_table():
    X, y = sp.read_sites(real_data("plmd/Glutarylation.elm"))
    model = small_succpred(encoders=sp.AAC())
    assert sp.model_facts(search(model).fit(X, y)).modification == "glutarylation"
    assert sp.model_facts(model.fit(X_new, y_new)).modification == "succinylation"
    model.set_params(sites__modification="Kac")
    assert sp.model_facts(model.fit(X, y)).modification == "acetylation"


def test_each_kind_of_model_is_refused_in_the_others_place(sites):
    own = sp.make_protein_model(encoders=sp.AAC(), classifier=few_trees()).fit(*sites)
    stored = sp.load_model(ROOT / "tests/stored/v2/protein_model.succpred")
    for model in (sp.load_protein_model(), own, FrozenEstimator(own), stored):
        with pytest.raises(ValueError, match="model= takes a model of sites"):
            sp.predict_sites(PROTEINS, model=model)
    with pytest.raises(ValueError, match="protein_model= takes a model of proteins"):
        sp.predict_sites(PROTEINS, protein_model=small_succpred().fit(*sites))


def test_a_caution_is_given_whenever_the_model_predicts(sites, tmp_path):
    model = small_succpred().set_params(sites__caution="Its study is suspect.").fit(*sites)
    sp.save_model(model, tmp_path / "model")
    with pytest.warns(UserWarning, match="Its study is suspect"):
        sp.predict_sites(PROTEINS, model=sp.load_model(tmp_path / "model"))


@pytest.mark.parametrize(
    "hold",
    [
        FrozenEstimator,
        lambda plain: CalibratedClassifierCV(FrozenEstimator(plain), cv=CV),
        lambda plain: VotingClassifier(
            [("ours", small_succpred()), ("plain", FrozenEstimator(plain))], voting="soft"
        ),
    ],
)
def test_an_unknown_training_set_is_reported(hold, sites):
    plain, quick = make_pipeline(sp.AAC(), few_trees()).fit(*sites), {"cv": 2, "baseline": False}
    with pytest.warns(UserWarning, match="mine .* its training set is unknown"):
        result = sp.evaluate({"mine": hold(plain)}, *sites, **quick)
    assert "training set is unknown" in repr(result)
    assert "training set is unknown" in result._repr_html_()
    with pytest.warns(UserWarning, match="training set is unknown"):
        assert sp.model_facts(plain).in_training(X_new).isna().all()
    known = FrozenEstimator(small_succpred().fit(*sites))
    assert not sp.evaluate(known, X_new, y_new, **quick).notes


@pytest.mark.parametrize(
    "model",
    [
        CalibratedClassifierCV(small_succpred(), cv=CV, ensemble=False),
        CalibratedClassifierCV(small_ifs(), cv=CV, ensemble=False),
        CalibratedClassifierCV(small_succpred(), method="temperature", cv=CV, ensemble=False),
        small_succpred(classifier=make_pipeline(StandardScaler(), few_trees())),
        small_succpred(classifier=CalibratedClassifierCV(few_trees(), ensemble=False)),
    ],
)
def test_contributions_add_up_to_the_models_own_log_odds(model, sites):
    explanation = sp.explain_sites(X_new, model.fit(*sites))
    expected = logit(scores_and_predictions(model, X_new)[0])
    np.testing.assert_allclose(
        explanation.base + explanation.by_feature.sum(axis=1), expected, atol=1e-5
    )
    alone = sp.explain_sites(X_new[:1], model).by_feature
    np.testing.assert_allclose(alone, explanation.by_feature[:1], atol=1e-6)


@pytest.mark.parametrize("modification", ["succinylation", "malonylation"])
def test_the_pretrained_models_know_their_training_sets_in_evaluate(modification, sites):
    frozen = FrozenEstimator(sp.load_pretrained(modification=modification))
    assert sp.evaluate(frozen, *sites, baseline=False, n_bootstrap=0).notes == ()


def test_a_classifier_that_was_frozen_in_hides_its_training_set(sites):
    inner = small_succpred().fit(*sites)["classifier"].estimator_
    model = small_succpred().set_params(classifier__estimator=FrozenEstimator(inner))
    assert not sp.model_facts(model.fit(*sites)).knows_training
