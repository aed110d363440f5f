"""Both papers' models as model files."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import small_ifs, small_success
from model_files import edit_description
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import succpred as sp
from succpred.classifiers import MatrixSVC
from succpred.cli import main
from succpred.models import scores_and_predictions

X, y = sp.datasets.make_sites(30, length=100, prevalence=0.25)
NEW = sp.datasets.make_sites(5, length=100, random_state=1)[0]
SVM = "classifier__estimator__svc"
MODELS = {
    "success": small_success,
    "paper": lambda: small_success(threshold="paper"),
    "probability": lambda: small_success(probability=True),
    "paper, probability": lambda: small_success(threshold="paper", probability=True),
    "weighted classes": lambda: small_success(
        threshold="paper", classifier=SVC(class_weight={0: 2, 1: 1})
    ),
    "grid": lambda: GridSearchCV(
        small_success(), {f"{SVM}__kernel": ["poly"], f"{SVM}__gamma": ["scale"]}, cv=2
    ),
    "ifs, tuned": lambda: sp.make_ifs_lightgbm(flank=1, encoders=sp.PseAAC(), n_iter=2, cv=2),
    "ifs, untuned": lambda: sp.make_ifs_lightgbm(flank=2, tune=False, cv=2),
    "ifs, own trees": small_ifs,
    "ifs, svm": lambda: sp.make_ifs_lightgbm(
        encoders=sp.PseAAC(), classifier=MatrixSVC(), scoring="roc_auc", tune=False, cv=2
    ),
}


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
def test_a_loaded_model_scores_saves_and_refits_as_the_original(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = make().fit(X, y)
    scores, calls = scores_and_predictions(model, NEW)
    assert np.ptp(scores) > 0
    sp.save_model(model, "first")
    sp.save_model(sp.load_model("first"), "second")
    loaded = sp.load_model("second")
    assert np.array_equal(scores_and_predictions(loaded, NEW)[0], scores)
    assert np.array_equal(loaded.predict(NEW), calls)
    assert sp.model_facts(loaded).in_training(X).all()
    assert "SiteIndexer" in repr(loaded)
    assert "SiteIndexer" in loaded._repr_html_()
    assert np.array_equal(clone(loaded).fit(X, y).predict(NEW), calls)

    proteins = dict(NEW[["protein", "sequence"]].to_numpy())
    (tmp_path / "in.fa").write_text("".join(f">{n}\n{s}\n" for n, s in proteins.items()))
    assert main(["predict", "in.fa", "--model", "first", "-o", "out.csv"]) == 0
    table = pd.read_csv("out.csv")
    own = table["score" if "score" in table else "probability_if_modified"]
    np.testing.assert_allclose(own, scores, atol=1e-3)


@pytest.fixture(scope="module")
def success_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "success.succpred"
    sp.save_model(small_success(threshold="paper").fit(X, y), path)
    return path


@pytest.fixture
def path(success_file, tmp_path):
    (tmp_path / "copy").write_bytes(success_file.read_bytes())
    return tmp_path / "copy"


def state_of(description, step):
    steps = dict(pair["tuple"] for pair in description["model"]["state"]["dict"]["steps"])
    return steps[step]["state"]["dict"]


def test_the_file_holds_no_private_state_of_scikit_learn(success_file):
    description = json.loads(zipfile.ZipFile(success_file).read("model.json"))
    for step in ("scale", "svc"):
        names = [*(state := state_of(description, step)), *state["fitted"]["dict"]]
        assert [name for name in names if name[0] == "_" or name == "probability"] == []


def test_nothing_in_a_file_reaches_libsvm(path, monkeypatch):
    """A file that asks for LIBSVM, with a state that would send it out of bounds."""
    expected = sp.load_model(path).decision_function(NEW)
    asked = {"by_matrix_": False, "_n_support": [10**6, 10**6], "_sparse": False}

    def spoil(description):
        state_of(description, "svc").update(asked, probability=True)
        state_of(description, "svc")["fitted"]["dict"].update(asked)

    edit_description(path, spoil)
    for method in ("decision_function", "predict"):
        monkeypatch.setattr(SVC, method, lambda *_: pytest.fail("LIBSVM was called"))
    loaded = sp.load_model(path)
    assert np.array_equal(loaded.decision_function(NEW), expected)
    assert np.array_equal(loaded.predict(NEW), expected > 0)
    assert not hasattr(loaded, "predict_proba")


@pytest.mark.parametrize(
    ("step", "name", "value"),
    [
        ("svc", "dual_coef_", [[1.0]]),  # which NumPy would broadcast
        ("svc", "intercept_", [float("nan")]),
        ("svc", "support_vectors_", [1.0, 2.0]),
        ("svc", "classes_", [0, 1, 2]),
        ("svc", "gamma_", "scale"),
        ("svc", "gamma_", -1),
        ("svc", "kernel", "precomputed"),
        ("svc", "kernel", "cubic"),
        ("scale", "scale_", [1.0]),
        ("scale", "min_", None),
        ("scale", "feature_names_in_", ["a"]),
    ],
)
def test_wrong_arrays_are_refused(step, name, value, path):
    def spoil(description):
        state = state_of(description, step)
        (state if name in state else state["fitted"]["dict"])[name] = value

    edit_description(path, spoil)
    with pytest.raises(ValueError, match=rf"damaged.*{name.rstrip('_')}"):
        sp.load_model(path)


def test_an_svm_that_needs_libsvm_is_not_saved(tmp_path):
    svm = MatrixSVC(kernel=lambda first, second: first @ second.T)
    model = small_success(threshold="paper", classifier=svm).fit(X, y)
    with pytest.raises(TypeError, match=r"built-in kernel.*pickle or skops"):
        sp.save_model(model, tmp_path / "model")
