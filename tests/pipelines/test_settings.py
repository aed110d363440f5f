"""The modification, the protease and the weights mean one thing throughout a model."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from helpers import few_trees, small_ifs, small_success, small_succpred
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import SVC

import succpred as sp
from succpred.sites import as_sites, site_peptides

X, y = sp.datasets.make_sites(40, length=100, prevalence=0.3)
X_new, y_new = sp.datasets.make_sites(15, length=100, random_state=1)
COLUMNS, CV = list(X), sp.ProteinKFold(2)


def quick(**options):
    return small_succpred(**{"encoders": sp.AAC(), "cv": None} | options)


def test_a_table_of_several_modifications_needs_one_name():
    mixed = X.assign(modification=np.where(X.index % 2, "acetylation", "malonylation"))
    with pytest.raises(ValueError, match=r"several modifications \(acetylation, malonylation\)"):
        quick().fit(mixed, y)
    assert sp.model_facts(quick(modification="acylation").fit(mixed, y)).modification == "acylation"
    scores = sp.evaluate(quick(modification="acylation"), mixed, y, cv=2, n_bootstrap=0).table
    assert len(scores) == 2


def test_attrs_decide_nothing():
    table = X.copy()
    table.attrs["modification"] = "acetylation"
    assert sp.model_facts(quick().fit(table, y)).modification == "succinylation"


def test_a_vote_of_two_modifications_has_no_name():
    members = [(name, quick(modification=name)) for name in ("acetylation", "malonylation")]
    vote = VotingClassifier(members, voting="soft").fit(X, y)
    for ask in (sp.model_facts, lambda model: sp.predict_sites(X_new, model=model)):
        with pytest.raises(ValueError, match=r"different modifications \(acetylation, malon"):
            ask(vote)
    assert 0 < sp.specificity_scorer(vote, X_new, y_new) <= 1  # which needs no name


def test_the_site_model_names_a_proteome_models_modification():
    model = sp.ProteomeModel(quick(modification="glutarylation").fit(X, y), sp.load_protein_model())
    assert sp.model_facts(model).modification == "glutarylation"


def test_what_the_readers_add_is_no_feature_of_the_remainder():
    columns = ColumnTransformer([("window", sp.AAC(), COLUMNS)], remainder="passthrough")
    model = quick(encoders=columns).fit(
        X.assign(modification="acetylation", header_species="mouse", own=1.0), y
    )
    assert model["features"].get_feature_names_out()[-1] == "remainder__own"
    assert len(model["features"].get_feature_names_out()) == 21
    assert len(sp.predict_sites(X_new.assign(own=1.0), model=model)) == len(X_new)


class PeptideLength(sp.SiteEncoder):
    """A user's encoder, which reads its parameter whenever it encodes."""

    def __init__(self, protease="trypsin"):
        self.protease = protease

    def feature_names(self):
        return ["length"]

    def encode(self, sites):
        peptides = site_peptides(sites, self.protease)
        return peptides.end - peptides.start


PLACES = {
    "member": lambda encoder: [encoder],
    "pipeline": lambda encoder: [make_pipeline(encoder, "passthrough")],
    "columns": lambda encoder: ColumnTransformer([("digest", encoder, COLUMNS)]),
}


@pytest.mark.parametrize("kind", [sp.TrypticContext, sp.PeptideComposition, PeptideLength])
@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_the_models_protease_reaches_every_encoder(kind, place):
    expected = kind("glu-c").fit(X).transform(X_new)
    given = quick(encoders=place(kind()), protease="glu-c")
    for model in (given, quick(encoders=place(kind())).set_params(sites__protease="glu-c")):
        assert np.array_equal(model.fit(X, y)[:-1].transform(X_new), expected)
        assert sp.model_facts(model).protease == "glu-c"


def test_a_protease_can_be_changed_after_a_fit():
    model = quick(encoders=sp.TrypticContext(), protease="glu-c").fit(X, y)
    for protease in ("lys-c", None):
        fresh = quick(encoders=sp.TrypticContext(), protease=protease).fit(X, y)
        model.set_params(sites__protease=protease).fit(X, y)
        assert np.array_equal(model.predict_proba(X_new), fresh.predict_proba(X_new))


def test_an_encoder_that_comes_back_from_a_worker_has_its_own_parameters():
    union = make_union(make_pipeline(sp.TrypticContext()), make_pipeline(sp.AAC()), n_jobs=2)
    model = quick(encoders=union, protease="glu-c").fit(X, y)
    encoder = model["features"].transformer_list[0][1][0]
    assert (encoder.protease, encoder.protease_) == ("trypsin", "glu-c")


@pytest.mark.parametrize("name", ["sites__protease", "features__trypticcontext__protease"])
def test_a_search_tunes_the_protease(name):
    labels = site_peptides(as_sites(X), "glu-c").observable
    grid = {name: ["trypsin", "glu-c", "asp-n"]}
    search = GridSearchCV(quick(encoders=sp.TrypticContext()), grid, cv=CV, scoring="roc_auc")
    assert sp.model_facts(search.fit(X, labels)).protease == "glu-c"


def test_two_proteases_contradict_each_other():
    with pytest.raises(ValueError, match="contradicts"):
        quick(encoders=[sp.TrypticContext("glu-c")], protease="asp-n")
    model = quick(encoders=sp.TrypticContext(), protease="asp-n")
    with pytest.raises(ValueError, match="contradicts"):
        model.set_params(features__trypticcontext__protease="arg-c").fit(X, y)
    plain = make_pipeline(sp.SiteIndexer(protease="glu-c"), sp.TrypticContext(), few_trees())
    with pytest.raises(ValueError, match="a plain Pipeline does not pass it on"):
        sp.predict_sites(X_new, model=plain.fit(X, y))


def test_a_frozen_encoder_keeps_its_protease():
    fitted = sp.TrypticContext().fit(X)
    quick(encoders=[FrozenEstimator(fitted), sp.TrypticContext()], protease="glu-c").fit(X, y)
    assert fitted.protease == fitted.protease_ == "trypsin"


def test_the_shipped_networks_trypsin_is_not_the_models_protease():
    encoders = [sp.PretrainedScores(), sp.TrypticContext("glu-c")]
    assert sp.model_facts(quick(encoders=encoders).fit(X, y)).protease == "glu-c"
    assert sp.model_facts(quick(protease="asp-n").fit(X, y)).protease == "asp-n"


@pytest.mark.parametrize(
    "model",
    [
        sp.make_succpred(encoders=sp.OneHotWindow(2), cv=2),
        quick(classifier=SVC(), cv=2),
        quick(classifier=sp.NetworkClassifier((4, 4), members=2, max_epochs=2)),
        small_ifs(),
    ],
)
def test_the_scale_of_the_weights_does_not_matter(model):
    def scores(weights):
        return clone(model).fit(X, y, sample_weight=weights).predict_proba(X_new)

    np.testing.assert_allclose(scores(np.full(len(y), 1 / len(y))), scores(None), atol=1e-6)
    np.testing.assert_allclose(scores((1 + y) * 1e-4), scores((1 + y) * 1e3), atol=1e-6)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("with_others", [False, True])
def test_the_specificity_scorer_gets_the_weights_of_a_search(routing, with_others):
    model = sp.make_site_pipeline(sp.AAC(), few_trees())
    weights, features = np.random.default_rng(0).random(len(y)) ** 4, sp.AAC().fit_transform(X)
    folds = list(CV.split(X, y))
    scoring = {"score": sp.specificity_scorer}
    if with_others:
        scoring["again"] = sp.specificity_scorer
    with sklearn.config_context(enable_metadata_routing=routing):
        trees = clone(model[-1])
        if routing:
            trees.set_fit_request(sample_weight=True)
        search = GridSearchCV(
            trees, {}, cv=folds, scoring=scoring if with_others else scoring["score"], refit=False
        )
        search.fit(features, y, sample_weight=weights)
    train, test = folds[0]
    calls = few_trees().fit(features[train], y[train], weights[train]).predict(features[test])
    expected = np.average(calls == 0, weights=weights[test] * (y[test] == 0))
    assert expected != np.mean(calls[y[test] == 0] == 0)
    assert search.cv_results_["split0_test_score"].item() == pytest.approx(expected)


def test_a_scorer_without_weights_does_not_break_a_weighted_search():
    scoring = {"auroc": "roc_auc", "within": sp.within_protein_auroc_scorer}
    search = GridSearchCV(quick(), {}, cv=CV, scoring=scoring, refit=False)
    with pytest.warns(UserWarning, match="within=.* does not support sample_weight"):
        search.fit(X, y, sample_weight=1 + y)
    assert search.cv_results_["mean_test_within"].item() > 0.5


@pytest.mark.parametrize("classifier", [None, few_trees()])
def test_a_misspelt_lightgbm_parameter_is_refused(classifier):
    search = GridSearchCV(quick(classifier=classifier), {"classifier__estimator__num_leafs": [3]})
    with pytest.raises(ValueError, match=r"no parameter 'num_leafs'\. Did you mean"):
        search.fit(X, y)
    with pytest.raises(ValueError, match="no parameter 'num_leafs'"):
        quick(classifier=few_trees().set_params(num_leafs=3)).fit(X, y)
    with pytest.raises(ValueError, match="no parameter 'num_leafs'"):
        sp.make_site_pipeline(sp.AAC(), few_trees()).set_params(lgbmclassifier__num_leafs=3)
    with pytest.raises(ValueError, match="no parameter 'num_leafs'"):
        sp.make_site_pipeline(sp.AAC(), GridSearchCV(few_trees(), {"num_leafs": [3]})).fit(X, y)
    assert quick().set_params(classifier__estimator__max_leaves=3).fit(X, y)  # an alias


@pytest.mark.parametrize("rule", [50, -0.1, np.nan, np.inf])
def test_a_rule_must_be_a_score_that_can_occur(rule):
    with pytest.raises(ValueError, match="rule"):
        quick().set_params(classifier__rule=rule).fit(X, y)


def test_a_rule_on_an_svms_own_scale_can_be_any_number():
    model = small_success().set_params(classifier__rule=-0.1).fit(X, y)
    assert np.array_equal(model.predict(X_new), model.decision_function(X_new) >= -0.1)


@pytest.mark.parametrize("options", [{"rule": "balanced"}, {"rule": 0.5}, {"calibrate": False}])
def test_an_svm_needs_folds_to_be_calibrated(options):
    with pytest.raises(ValueError, match="SVC has no predict_proba"):
        sp.CalibratedThresholdClassifier(SVC(), cv=None, **options).fit(np.eye(4), [0, 1, 0, 1])


def test_on_balanced_data_an_svm_keeps_its_own_boundary():
    features, labels = sp.AAC().fit_transform(X), np.arange(len(X)) % 2
    model = sp.CalibratedThresholdClassifier(SVC(), rule="auto", calibrate=False)
    calls = model.fit(features, labels).predict(features)
    assert np.array_equal(calls, SVC().fit(features, labels).predict(features))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 20}, "threshold"),
        ({"threshold": np.nan}, "threshold"),
        ({"known": sp.KnownSites(X, y)}, "need an evidence_model"),
        ({"abundance": {"protein0": 10.0}}, "need an evidence_model"),
    ],
)
def test_a_proteome_model_refuses_what_would_have_no_effect(options, message):
    model = sp.ProteomeModel(sp.load_pretrained(), sp.load_protein_model(), **options)
    for use in (model.predict, lambda sites: clone(model).fit(sites, y)):
        with pytest.raises(ValueError, match=message):
            use(X)


def test_one_narrow_peptide_does_not_cut_the_others():
    wide, narrow = as_sites(X).peptides(15), as_sites(X).peptides(10)
    mixed = pd.DataFrame({"protein": X.protein, "peptide": [narrow[0], *wide[1:]]})
    for model in (sp.make_transfer(), sp.make_succpred()):
        with pytest.raises(ValueError, match="several widths"):
            model.fit(mixed, y)
    # Where no feature can change, they are taken.
    fitted = quick(encoders=sp.TrypticContext()).fit(narrow, y)
    assert np.array_equal(fitted.predict_proba(mixed), fitted.predict_proba(narrow))
    in_window = sp.make_site_pipeline(sp.OneHotWindow(5), LogisticRegression())
    scores = [
        cross_val_score(in_window, mixed.assign(peptide=p), y, cv=2) for p in (mixed.peptide, wide)
    ]
    assert np.array_equal(*scores)
