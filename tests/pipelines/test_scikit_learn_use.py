"""The models as scikit-learn users meet them. Every warning is an error here."""

import importlib.util
import io
import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import sklearn
from helpers import TinySource, few_trees, require, small_ifs, small_success, small_succpred
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from tqdm import tqdm

import succpred as sp
from succpred.classifiers import MatrixSVC, _search
from succpred.models import scores_and_predictions
from succpred.pipelines._ifs_lightgbm import PAPER_OPTIMUM
from succpred.sites import as_sites

MODELS = {"success": small_success, "ifs": small_ifs, "succpred": small_succpred}
each_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
CV = sp.ProteinKFold(2)


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"])
def routing(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield request.param


@pytest.fixture(scope="module")
def unseen():
    return sp.datasets.make_sites(30, prevalence=0.3, random_state=1)


def auroc(model, unseen):
    return roc_auc_score(unseen[1], scores_and_predictions(model, unseen[0])[0])


@each_model
def test_cross_val_score(make, sites, routing):
    assert cross_val_score(make(), *sites, cv=CV, scoring="roc_auc", n_jobs=2).min() > 0.8


@each_model
def test_explicit_groups(make, sites, routing):
    groups = {"groups": sites[0].protein}
    options = {"params": groups} if routing else groups
    assert cross_val_score(make(), *sites, cv=CV, scoring="roc_auc", **options).min() > 0.8


@each_model
def test_inner_parallelism_changes_nothing(make, sites, routing):
    one, two = (scores_and_predictions(make(n_jobs=n).fit(*sites), sites[0])[0] for n in (None, 2))
    np.testing.assert_allclose(one, two, rtol=1e-9)


@pytest.mark.parametrize(
    ("make", "grid"),
    [
        (
            small_success,
            {"features__pssmbigram__flank": [1, 2], "classifier__estimator__svc__C": [2]},
        ),
        (
            small_ifs,
            {
                "features__cksaap__max_gap": [0, 1],
                "features__pssm__source": [sp.PredictedProfiles()],
            },
        ),
    ],
)
def test_grid_search(make, grid, sites, unseen, routing):
    search = GridSearchCV(make(), grid, cv=CV, scoring="roc_auc", error_score="raise", n_jobs=2)
    assert auroc(search.fit(*sites), unseen) > 0.8


@pytest.mark.parametrize(
    "combine",
    [
        lambda both: VotingClassifier(both, voting="soft", n_jobs=2),
        lambda both: StackingClassifier(both, cv=CV, n_jobs=2),
        lambda both: CalibratedClassifierCV(small_success(), cv=CV, n_jobs=2),
        lambda both: CalibratedClassifierCV(both[1][1], cv=CV, n_jobs=2),
    ],
    ids=["voting", "stacking", "calibrated success", "calibrated ifs"],
)
def test_meta_estimators(combine, sites, unseen, routing):
    model = combine([("success", small_success(probability=True)), ("ifs", small_ifs())])
    assert auroc(model.fit(*sites), unseen) > 0.8


@pytest.mark.parametrize(
    ("make", "steps", "width"),
    [
        (sp.make_success, ["sites", "features", "classifier"], 657),
        (sp.make_ifs_lightgbm, ["sites", "features", "select", "classifier"], 2501),
    ],
)
def test_layout(make, steps, width, sites):
    assert list(make().named_steps) == steps
    assert make()[:2].fit_transform(sites[0]).shape == (len(sites[1]), width)


def test_the_untuned_model_has_the_papers_optimum_and_the_search_runs(sites):
    assert (
        sp.make_ifs_lightgbm(tune=False)[-1].estimator.get_params().items() >= PAPER_OPTIMUM.items()
    )
    model = sp.make_ifs_lightgbm(encoders=sp.OneHotWindow(1), cv=2, n_iter=11).fit(*sites)
    assert len(model["classifier"].cv_results_["params"]) == 11
    with pytest.raises(ValueError, match="'num_leafs'"):
        sp.make_ifs_lightgbm(search_space={"num_leafs": (3, 9)})


@each_model
def test_inner_folds_keep_proteins_together(make, sites, monkeypatch):
    seen, split = [], sp.ProteinKFold.split

    def spy(self, X, *arguments, **options):
        for train, test in split(self, X, *arguments, **options):
            seen.append(set(sites[0].protein[train]) & set(sites[0].protein[test]))
            yield train, test

    monkeypatch.setattr(sp.ProteinKFold, "split", spy)
    make().fit(*sites)
    assert len(seen) >= (4 if make is small_ifs else 2)
    assert not any(seen)


@each_model
@pytest.mark.parametrize("classes", [(-1, 1), (False, True)])
def test_every_kind_of_label(make, classes, sites):
    X, y = sites
    model = make().fit(X, np.array(classes)[y])
    assert np.mean(model.predict(X) == np.array(classes)[y]) > 0.75
    assert auroc(model, sites) > 0.8


@each_model
def test_fitted_on_peptides_it_cuts_proteins(make, sites):
    X, y = sites
    peptides = as_sites(X).peptides(10)
    model = make().fit(peptides, y)
    assert np.array_equal(
        scores_and_predictions(model, X)[0], scores_and_predictions(model, peptides)[0]
    )
    with pytest.raises(ValueError, match="fitted on whole proteins"):
        make().fit(X, y).predict(peptides)


@pytest.mark.parametrize("threshold", ["learned", "paper"])
def test_success_probabilities_have_the_datas_prevalence(threshold):
    X, y = sp.datasets.make_sites(80, prevalence=0.15, signal=0.3)
    model = small_success(probability=True, threshold=threshold).fit(X, 2 * y - 1)
    assert model["classifier"].classes_.tolist() == [-1, 1]
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.04)
    assert not hasattr(small_success(threshold=threshold), "predict_proba")


@pytest.mark.parametrize(("threshold", "step"), [("learned", "classifier"), ("paper", "svc")])
def test_sample_weight_through_the_sampler_raises(threshold, step, sites, routing):
    """Each way of passing weights works without the sampler, so it is the sampler that refuses."""
    svc = MatrixSVC().set_fit_request(sample_weight=True) if routing else MatrixSVC()
    model = small_success(threshold=threshold, classifier=svc)
    weights = {"sample_weight" if routing else f"{step}__sample_weight": np.ones(len(sites[1]))}
    with pytest.raises(ValueError, match="sample_weight"):
        model.fit(*sites, **weights)
    unsampled = {"sample": "passthrough"} if step == "svc" else {"classifier__estimator": svc}
    model.set_params(**unsampled).fit(*sites, **weights)


def test_the_protein_model_refuses_peptides():
    with pytest.raises(ValueError, match="need whole proteins"):
        sp.make_protein_model().fit(["AKA", "EKE"], [0, 1])


def test_swapping_parts(sites, unseen):
    encoder = sp.OneHotWindow(2)
    for make in (sp.make_success, sp.make_ifs_lightgbm, sp.make_succpred):
        model = make(encoders=[encoder], classifier=LogisticRegression(), cv=2).fit(*sites)
        assert auroc(model, unseen) > 0.9
    assert vars(encoder) == {"flank": 2}
    with pytest.raises(ValueError, match="its own source="):
        sp.make_success(encoders=[sp.PSSM()], pssm=TinySource())


def test_sources_reach_their_encoders():
    parameters = sp.make_success(
        pssm=sp.PsiBlast("db"), structure=sp.ProfileFiles("dir")
    ).get_params()
    assert parameters["features__pssmbigram__source__database"] == "db"
    assert parameters["features__structurebigram__source__folder"] == "dir"
    parameters = sp.make_ifs_lightgbm(
        pssm=sp.PsiBlast("db"), disorder=sp.ProfileFiles("dir")
    ).get_params()
    assert parameters["features__pssm__source__database"] == "db"
    assert parameters["features__disorder__source__folder"] == "dir"


def test_pickles_score_the_same_in_a_new_process(sites):
    models = [make().fit(*sites) for make in MODELS.values()] + [sp.load_pretrained()]
    script = """
import pickle, sys
from succpred.models import scores_and_predictions
models, X = pickle.load(sys.stdin.buffer)
pickle.dump([scores_and_predictions(model, X)[0] for model in models], sys.stdout.buffer)
"""
    sent = pickle.dumps((models, sites[0]))
    done = subprocess.run(
        [sys.executable, "-c", script], input=sent, capture_output=True, check=True
    )
    for model, scores in zip(models, pickle.loads(done.stdout), strict=True):
        assert np.array_equal(scores, scores_and_predictions(model, sites[0])[0])


def test_calibration_and_threshold_hold_on_new_proteins():
    (X, y), (X_new, y_new) = (
        sp.datasets.make_sites(400, signal=0.3, random_state=s) for s in (0, 1)
    )
    biased = few_trees(40).set_params(class_weight="balanced", num_leaves=8)
    model = sp.make_succpred(encoders=sp.OneHotWindow(3), classifier=biased).fit(X, y)
    probability = model.predict_proba(X_new)[:, 1]
    for rows in (probability < 0.1, probability > 0.4):
        assert probability[rows].mean() == pytest.approx(y_new[rows].mean(), abs=0.05)
    assert np.array_equal(model.predict(X_new), probability >= model[-1].threshold_)
    mcc = sklearn.metrics.matthews_corrcoef
    best = max(mcc(y_new, probability >= cut) for cut in np.linspace(0.05, 0.9, 18))
    assert mcc(y_new, model.predict(X_new)) > best - 0.04


def test_the_searchs_bar_ends_full(monkeypatch, sites):
    bars = []

    def shown(steps, description, total):
        bars.append(tqdm(total=total, file=io.StringIO()))
        return bars[-1]

    monkeypatch.setattr(_search, "progress", shown)
    small_ifs(search_space={"num_leaves": (3, 9), "max_depth": (2, 4)}).fit(*sites)
    assert [(bar.n, bar.total) for bar in bars] == [(2, 2)]


def test_a_search_over_whole_encoders(sites, routing):
    grid = {"features": [sp.AAC(), sp.EAAC()]}
    search = GridSearchCV(small_succpred(), grid, cv=CV, scoring="roc_auc", error_score="raise")
    assert search.fit(*sites).best_score_ > 0.7


@pytest.mark.parametrize("classifier", [None, few_trees()])
@pytest.mark.parametrize("make", [sp.make_succpred, partial(sp.make_ifs_lightgbm, tune=False)])
def test_a_users_column_may_have_any_name(make, classifier, sites):
    (X, y), names = sites, ["level [ppm], log", 'a:"b"{c}<d']
    X = X.assign(**dict.fromkeys(names, y + np.random.default_rng(0).normal(0, 0.3, len(y))))
    columns = ColumnTransformer([("mine", "passthrough", names)])
    model = make(encoders=columns, classifier=classifier, cv=2).fit(X, y)
    assert auroc(model, (X, y)) > 0.9
    assert sp.explain_sites(X, model).by_feature.columns[0] == "mine__level [ppm], log"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # torch's own
@pytest.mark.parametrize(
    "make",
    [
        sp.make_succpred,
        sp.make_success,
        partial(sp.make_success, threshold="paper"),
        lambda **parts: sp.make_ifs_lightgbm(**parts).set_params(select__search=[20]),
        lambda **parts: sp.make_ifs_lightgbm(
            **parts, search_space={"lr": (0.4, 0.6)}, n_iter=2
        ).set_params(select__search=[20]),
    ],
)
def test_a_skorch_network_as_the_classifier(make, sites, unseen):
    require(importlib.util.find_spec("torch") and importlib.util.find_spec("skorch"), "skorch")
    import skorch
    import torch

    torch.manual_seed(0)
    network = skorch.NeuralNetClassifier(
        torch.nn.LazyLinear,
        module__out_features=2,
        criterion=torch.nn.CrossEntropyLoss,
        lr=0.5,
        train_split=None,
        verbose=0,
    )
    model = make(encoders=sp.OneHotWindow(2), classifier=network, cv=2).fit(*sites)
    assert auroc(model, unseen) > 0.8
