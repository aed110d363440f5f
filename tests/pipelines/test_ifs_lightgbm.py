"""IFS-LightGBM with other classifiers, spaces, metrics and thresholds."""

import numpy as np
import pytest
import sklearn
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

import succpred as sp
from succpred.models import scores_and_predictions
from succpred.pipelines._ifs_lightgbm import PAPER_OPTIMUM, paper_search_space
from succpred.selection import FMeasure

RARE = sp.datasets.make_sites(60, signal=0.35, prevalence=0.1)
NEW = sp.datasets.make_sites(60, signal=0.35, prevalence=0.1, random_state=1)


def model(**options):
    made = sp.make_ifs_lightgbm(**{"encoders": sp.OneHotWindow(2), "cv": 2, "n_iter": 2} | options)
    return made.set_params(select__search=[1, 8])


def trees(**parameters):
    return LGBMClassifier(n_jobs=1, verbose=-1, **parameters)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scoring": ["f1", "roc_auc"]},
        {"classifier": SVC(C=0.01), "tune": False},
        {"classifier": SVC(C=0.01), "search_space": {"C": (0.01, 0.02)}},
        {"classifier": RandomForestClassifier(10, max_depth=1, random_state=0)},
        {"classifier": LogisticRegression(), "search_space": {"C": (0.01, 0.02)}, "scoring": "f1"},
    ],
    ids=repr,
)
def test_any_classifier_ranks_and_predicts_rare_sites(options):
    fitted = model(**options).fit(*RARE)
    scores, calls = scores_and_predictions(fitted, NEW[0])
    assert fitted["select"].n_features_ == 8
    assert roc_auc_score(NEW[1], scores) > 0.7
    assert min(recall_score(NEW[1], calls), recall_score(NEW[1], calls, pos_label=0)) > 0.5


def test_the_papers_metric_with_an_svm_on_rare_sites_is_an_error():
    with pytest.raises(ValueError, match=r"no better than chance.*class_weight"):
        model(classifier=SVC(C=0.01), scoring="f1").fit(*RARE)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tune": False},
        {"classifier": LogisticRegression()},
        {"classifier": LogisticRegression(), "search_space": {"C": (0.5, 1.0)}},
    ],
    ids=repr,
)
def test_the_rule_is_set_as_on_every_model(options):
    fitted = sklearn.clone(model(**options).set_params(classifier__rule=0.2)).fit(*RARE)
    calls = fitted.predict(NEW[0])
    assert calls.any()
    assert np.array_equal(calls, fitted.predict_proba(NEW[0])[:, 1] >= 0.2)


def test_the_reported_number_of_trees_is_the_models():
    for classifier in (None, trees(num_iterations=7, num_leaves=2)):
        search = model(classifier=classifier, n_iter=1).fit(*RARE)["classifier"]
        grown = search.best_estimator_.estimator_.booster_.num_trees()
        reported = search.best_params_["estimator__n_estimators"]
        assert grown == pytest.approx(reported, rel=0.05)  # it ends when no leaf can be split


@pytest.mark.parametrize(
    "sampling",
    [
        {"subsample": 0.8, "subsample_freq": 1},
        {"bagging_fraction": 0.8, "bagging_freq": 1},
        {"neg_bagging_fraction": 0.5, "subsample_freq": 1},
        {"boosting_type": "rf", "colsample_bytree": 0.5},
        {"data_sample_strategy": "goss"},
    ],
    ids=repr,
)
def test_the_users_row_sampling_stays(sampling):
    made = model(classifier=trees(**sampling), n_iter=4)
    made["classifier"].search_spaces["estimator__n_estimators"] = [5]
    search = made.fit(*RARE)["classifier"]
    assert search.best_estimator_.estimator_.get_params().items() >= sampling.items()
    assert "estimator__data_sample_strategy" not in search.best_params_


def test_the_papers_space_holds_its_optimum():
    assert all(PAPER_OPTIMUM[name] in values for name, values in paper_search_space().items())
    for options in ({"search_space": "paper"}, {"classifier": trees()}):
        search = model(**options)["classifier"]
        assert set(search.search_spaces) == {f"estimator__{name}" for name in PAPER_OPTIMUM}
        assert search.early_stopping_rounds is None
        assert isinstance(search.scoring, FMeasure)


def test_the_papers_procedure_scores_every_size_and_every_fold():
    paper = model(classifier=trees(n_estimators=5), cv=StratifiedKFold(2), n_iter=6)
    paper.set_params(
        features__onehotwindow__flank=1,
        select__estimator=LogisticRegression(class_weight="balanced"),
        select__search="exhaustive",
        select__rank_in_folds=False,
        classifier__prune=False,
        classifier__n_points=1,
    )
    paper["classifier"].search_spaces["estimator__n_estimators"] = [20]
    select, search = paper.fit(*RARE)[2:]
    assert len(select.cv_results_["n_features"]) == select.n_features_in_
    assert np.isfinite(search.cv_results_["split1_test_score"]).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_range_and_a_choice_among_tuples():
    space = {"hidden_layer_sizes": [(2,), (3, 2)], "max_iter": range(5, 20, 5)}
    fitted = model(classifier=MLPClassifier(max_iter=5, random_state=0), search_space=space)
    best = fitted.set_params(select__search=[8]).fit(*RARE)["classifier"].best_params_
    assert all(best[name] in values for name, values in space.items())


@pytest.mark.parametrize(
    "options", [{}, {"classifier": LogisticRegression(), "search_space": {"C": (0.5, 1.0)}}]
)
def test_weights_give_the_same_model_with_and_without_routing(options):
    def scores(routing, weights):
        with sklearn.config_context(enable_metadata_routing=routing):
            return model(**options).fit(*RARE, sample_weight=weights).predict_proba(NEW[0])[:, 1]

    weighted = scores(False, 1 + 4 * RARE[1])
    assert np.array_equal(weighted, scores(True, 1 + 4 * RARE[1]))
    assert weighted.mean() > 1.5 * scores(False, None).mean()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"search_space": "papers"}, 'a dict or "paper"'),
        ({"search_space": "paper", "classifier": SVC()}, "is for LightGBM"),
    ],
)
def test_a_space_that_cannot_be_used_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        model(**options)
