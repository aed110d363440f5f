"""Every model gives the same answer however its input is prepared and however it is wrapped."""

import io
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from helpers import few_trees, small_ifs, small_success, small_succpred
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import succpred as sp

CV = sp.ProteinKFold(2)
X, y = sp.datasets.make_sites(64, length=70, prevalence=0.35)
X = X.assign(modification=pd.Categorical(["acetylation"] * len(X)))
X_new = sp.datasets.make_sites(10, length=70, random_state=1)[0]


def small_transfer():
    model = sp.make_transfer(encoders=[sp.AAC()], cv=2)
    sizes = [name for name in model.get_params() if name.endswith("n_estimators")]
    return model.set_params(**dict.fromkeys(sizes, 5))


MODELS = {
    "make_succpred": lambda: small_succpred(encoders=[sp.TrypticContext(), sp.KNNScore(2, cv=2)]),
    "make_success": lambda: small_success(probability=True),
    "make_ifs_lightgbm": small_ifs,
    "make_transfer": small_transfer,
    "make_protein_model": lambda: sp.make_protein_model(classifier=few_trees(), cv=2),
    "make_detectability_baseline": lambda: sp.make_detectability_baseline(
        classifier=few_trees(), cv=2
    ),
    "make_site_pipeline": lambda: sp.make_site_pipeline(
        [sp.PositionPropensity(2, cv=2), sp.ProteinComposition()],
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3, 9]}, cv=2),
    ),
}
WRAPPERS = {
    "alone": lambda model: model,
    "search": lambda model: GridSearchCV(model, {}, cv=CV, scoring="roc_auc"),
    "vote": lambda model: VotingClassifier([("only", model)], voting="soft"),
    "stack": lambda model: StackingClassifier([("only", model)], GaussianNB(), cv=CV),
    "calibration": lambda model: CalibratedClassifierCV(model, cv=CV, ensemble=False),
    "cross_val_predict": lambda model: model,
}
CODINGS = {"0/1": (0, 1), "-1/1": (-1, 1), "booleans": (False, True), "floats": (0.0, 1.0)}
OTHER_CODINGS = {"1/2": (2, 1), "text": ("unmodified", "modified")}


def concatenated(table):
    """Two studies, each with its own index and its own spelling."""
    first, second = table[:100], table[100:].assign(modification="Acetyl (K)")
    return pd.concat([first, second.reset_index(drop=True)])


def merged(table):
    annotations = table[["protein", "modification"]].drop_duplicates().assign(abundance=1.0)
    return table.merge(annotations, on="protein", how="left")


def filtered(table):
    other = X_new.assign(protein="other" + X_new.protein, modification="malonylation")
    both = pd.concat([other, table], ignore_index=True)
    return both[both.modification == "acetylation"]


PREPARATIONS = {
    "concat": concatenated,
    "merge": merged,
    "filter": filtered,
    "csv": lambda table: pd.read_csv(io.StringIO(table.to_csv())),
}
CONTAINERS = {
    "pandas": lambda table: table,
    "polars": lambda table: pl.DataFrame({name: table[name].tolist() for name in table}),
}


def draw_cases(*factors):
    """Cross each model with each wrapper, and deal each further factor so that it meets all."""
    random, cases = np.random.default_rng(0), []
    for model in MODELS:
        dealt = [random.permutation(np.resize(list(each), len(WRAPPERS))) for each in factors]
        cases += [(model, *map(str, row)) for row in zip(WRAPPERS, *dealt, strict=True)]
    return cases


def outcome(model, wrapper, table, labels):
    """Return the scores of the second class, and the fitted model if there is one."""
    composed = WRAPPERS[wrapper](MODELS[model]())
    if wrapper == "cross_val_predict":
        return cross_val_predict(composed, table, labels, cv=CV, method="predict_proba")[:, 1], None
    return composed.fit(table, labels).predict_proba(X_new)[:, 1], composed


@cache
def expected_scores(model, wrapper):
    return outcome(model, wrapper, X, y)[0]


def test_every_model_is_crossed():
    assert set(MODELS) == {name for name in sp.__all__ if name.startswith("make_")}


@pytest.mark.parametrize(
    ("model", "wrapper", "coding", "preparation", "container", "routing"),
    draw_cases(CODINGS, PREPARATIONS, CONTAINERS, ["routed", "plain"]),
)
def test_equivalent_inputs_give_equal_scores_and_facts(
    model, wrapper, coding, preparation, container, routing
):
    expected = expected_scores(model, wrapper)
    table, labels = CONTAINERS[container](PREPARATIONS[preparation](X)), np.take(CODINGS[coding], y)
    with sklearn.config_context(enable_metadata_routing=routing == "routed"):
        scores, fitted = outcome(model, wrapper, table, labels)
    assert np.ptp(expected) > 0
    np.testing.assert_allclose(scores, expected, atol=1e-9)
    if fitted is not None:
        facts = sp.model_facts(fitted)
        assert (facts.modification, facts.protease, facts.pos_label) == (
            "acetylation",
            "trypsin",
            1,
        )
        assert facts.in_training(X).all()
        assert not facts.in_training(X_new).any()


@pytest.mark.parametrize(("model", "wrapper", "coding"), draw_cases(OTHER_CODINGS))
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning")
def test_other_labels_give_the_right_column_or_a_clear_error(model, wrapper, coding):
    labels = np.take(OTHER_CODINGS[coding], y)  # in both, the sites sort first
    if wrapper in ("alone", "search", "calibration"):
        with pytest.raises(ValueError, match="Use 0/1, -1/1 or booleans"):
            outcome(model, wrapper, X, labels)
        return
    # These wrappers encode y before they fit, so the model cannot see that it is other labels.
    scores, fitted = outcome(model, wrapper, X, labels)
    if fitted is not None:
        with pytest.raises(ValueError, match=r"model of sites|which of its classes"):
            sp.predict_sites(X_new, model=fitted)
    elif roc_auc_score(y, expected_scores(model, wrapper)) > 0.75:
        assert roc_auc_score(y, 1 - scores) > 0.7


@pytest.mark.parametrize(
    ("model", "wrapper", "preparation", "container", "routing"),
    [
        case
        for case, kept in zip(
            draw_cases(PREPARATIONS, CONTAINERS, ["routed", "plain"]),
            product(range(len(MODELS)), range(len(WRAPPERS))),
            strict=True,
        )
        if kept[0] % len(WRAPPERS) == kept[1]  # each model and each wrapper, at least once
    ],
)
def test_labels_that_are_chance_by_protein_score_at_chance(
    model, wrapper, preparation, container, routing
):
    sites = sp.datasets.make_sites(240, length=60, signal=0)[0].assign(modification="acetylation")
    labels = (np.random.default_rng(0).random(240) < 0.4)[pd.factorize(sites.protein)[0]]
    table = CONTAINERS[container](PREPARATIONS[preparation](sites))
    composed = WRAPPERS[wrapper](MODELS[model]())
    with sklearn.config_context(enable_metadata_routing=routing == "routed"):
        scores = cross_val_predict(composed, table, labels, cv=CV, method="predict_proba")[:, 1]
    assert roc_auc_score(labels, scores) == pytest.approx(0.5, abs=0.12)  # three standard errors
