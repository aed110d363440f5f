"""Every public estimator, found by discovery, against scikit-learn's or imblearn's checks."""

import importlib.util
import inspect
import pickle
import pkgutil

import numpy as np
import pandas as pd
import pytest
from helpers import few_trees, require, small_succpred
from imblearn.base import SamplerMixin
from imblearn.utils import estimator_checks as imblearn_checks
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks, get_tags

import succpred as sp
from succpred.sites import as_sites

ARGUMENTS = {
    "CalibratedThresholdClassifier": {"estimator": LogisticRegression(), "cv": 2},
    "ConservedWords": {
        "checks": np.zeros(2**16, np.uint16),
        "levels": np.ones((0, 2**16), np.uint8),
        "traits": [],
    },
    "EncoderColumns": {"transformers": [("scale", StandardScaler(), [0])]},
    "EncoderUnion": {"transformer_list": [("scale", StandardScaler())]},
    "InitialScoreClassifier": {"estimator": few_trees(5), "score_columns": [0]},
    "MatrixSVC": {"gamma": 0.5},
    "NetworkClassifier": {"hidden": (8, 8), "members": 2, "max_epochs": 12},
    "ProgressBayesSearchCV": {
        "estimator": LogisticRegression(),
        "search_spaces": {"C": (0.5, 2.0)},
        "n_iter": 1,
        "cv": 2,
        "random_state": 0,
        "error_score": "raise",
    },
    "ProteomeModel": {"site_model": small_succpred(), "protein_model": sp.make_protein_model()},
    "SitePipeline": {"steps": [("scale", StandardScaler()), ("last", LogisticRegression())]},
    "StableLGBMClassifier": {"n_estimators": 5, "min_child_samples": 2, "n_jobs": 1},
    "ESM2Embedding": {"model": "facebook/esm2_t6_8M_UR50D"},
    "IncrementalFeatureSelector": {"estimator": few_trees(2), "scoring": "accuracy", "cv": 2},
    "KnownSiteEvidence": {
        "known": sp.KnownSites(["FIRADLNVPVKDGKVTSDARI"]),
        "modification": "succinylation",
    },
    "LanguageModelEmbedding": {"model": "facebook/esm2_t6_8M_UR50D"},
    "ProfileFiles": {"folder": "profiles"},
    "PsiBlast": {"database": "database"},
}
KINDS = {
    name: kind
    for module in pkgutil.iter_modules(sp.__path__, "succpred.")
    for name, kind in inspect.getmembers(importlib.import_module(module.name), inspect.isclass)
    if issubclass(kind, BaseEstimator) and kind.__module__.startswith("succpred.")
}
ESTIMATORS = [
    kind(**ARGUMENTS.get(name, {})) for name, kind in KINDS.items() if not inspect.isabstract(kind)
]
SAMPLERS = [e for e in ESTIMATORS if isinstance(e, SamplerMixin)]
ON_SITES = [e for e in ESTIMATORS if get_tags(e).input_tags.string]
ON_NUMBERS = [e for e in ESTIMATORS if hasattr(e, "fit") and e not in SAMPLERS + ON_SITES]

_NOT_COPIES = "a weight is not a number of copies to leaves, batches, LIBSVM or Platt's targets"
EXEMPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": _NOT_COPIES,
    "check_sample_weight_equivalence_on_sparse_data": _NOT_COPIES,
}
LEARNED_CUT = {"check_classifiers_train": "it wants predict to cut at 0.5, and the cut is learned"}
_IN_PLACE = ["check_estimators_overwrite_params", "check_dont_overwrite_parameters"]
# What the other library's class that ours extends fails too, as the test below holds.
INHERITED = {
    "EncoderColumns": [
        "check_estimators_empty_data_messages",
        "check_estimators_nan_inf",
        "check_estimator_sparse_array",
        "check_estimator_sparse_matrix",
        "check_fit1d",
        "check_fit2d_predict1d",
    ],
    "EncoderUnion": [*_IN_PLACE, "check_estimators_nan_inf"],
    "SitePipeline": _IN_PLACE,
}


def exemptions(estimator):
    own = dict.fromkeys(INHERITED.get(type(estimator).__name__, []), "inherited")
    return (
        EXEMPTIONS
        | own
        | (LEARNED_CUT if isinstance(estimator, sp.CalibratedThresholdClassifier) else {})
    )


def each_check(library, estimators, **options):
    mark = library.parametrize_with_checks(estimators, **options)
    return pytest.mark.parametrize(mark.args[0], list(mark.args[1]), **mark.kwargs)  # no generator


def test_discovery_finds_each_kind():
    assert {"NetworkClassifier", "MatrixSVC", "SitePipeline"} < {
        type(e).__name__ for e in ON_NUMBERS
    }
    assert len(SAMPLERS) == 1
    assert len(ON_SITES) >= 12


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
        estimator_checks.check_valid_tag_types,
    ],
)
def test_checks_that_need_no_data(estimator, check):
    check(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore")  # the checks provoke warnings on purpose
@each_check(estimator_checks, ON_NUMBERS, expected_failed_checks=exemptions)
def test_sklearn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "check"), [(n, c) for n in INHERITED for c in INHERITED[n]])
def test_an_inherited_failure_is_the_parents_too(name, check):
    parent = KINDS[name].__bases__[-1](**ARGUMENTS[name])
    with pytest.raises((AssertionError, IndexError, TypeError, ValueError)):
        getattr(estimator_checks, check)(name, parent)


@pytest.mark.filterwarnings("ignore")
@each_check(imblearn_checks, SAMPLERS)
def test_imblearn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [e for e in ON_SITES if hasattr(e, "transform")], ids=repr)
@pytest.mark.parametrize("peptides", [False, True])
def test_sklearn_checks_adapted_to_sites(estimator, peptides):
    """scikit-learn's data checks feed numbers, so these assert the same things on sites."""
    if hasattr(estimator, "device"):
        require(importlib.util.find_spec("transformers"), "the esm extra")
    X = sp.lysine_sites({"A": "kMSVIKMTDLDLAGKRVFIRADLNVPVKDGK", "B": "K", "C": "XUBKZOJ"})
    if peptides:
        X = pd.DataFrame({"peptide": as_sites(X).peptides(15)})
    X.index = X.index[::-1] + 100
    estimator, original = clone(estimator), X.copy()
    parameters, y = estimator.get_params(), np.arange(len(X)) % 2

    for method in (estimator.transform, estimator.get_feature_names_out):
        with pytest.raises(NotFittedError):
            method(X)
    assert estimator.fit(X, y) is estimator
    assert estimator.get_params() == parameters
    assert all(name in parameters or name.endswith("_") for name in vars(estimator))

    state, output = dict(vars(estimator)), np.asarray(estimator.transform(X))
    assert vars(estimator) == state
    pd.testing.assert_frame_equal(X, original)
    names = estimator.get_feature_names_out()
    assert output.shape == (len(X), len(set(names)))
    if not get_tags(estimator).target_tags.required:  # those cross-fit in fit_transform
        assert np.array_equal(estimator.fit_transform(X), output)
    assert np.array_equal(pickle.loads(pickle.dumps(estimator)).transform(X), output)
    assert np.array_equal(estimator.transform(X[::-1]), output[::-1])
    for row in range(len(X)):
        assert np.array_equal(estimator.transform(X.iloc[[row]]), output[[row]])

    frame = estimator.set_output(transform="pandas").transform(X)
    assert list(frame.columns) == list(names)
    if isinstance(estimator, sp.SiteEncoder):
        assert frame.index.equals(X.index)
        assert output.dtype == np.float32
        assert np.isfinite(output).all()
