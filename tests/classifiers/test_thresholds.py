"""CalibratedThresholdClassifier is the only class that holds a decision threshold."""

import numpy as np
import pytest
from helpers import few_trees, small_succpred
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import succpred as sp
from succpred.classifiers import lightgbm_classifier, with_prevalence_threshold

X, y = sp.datasets.make_sites(60, signal=0.4, prevalence=0.15)
NEW = sp.datasets.make_sites(30, random_state=1)[0]


def test_the_trees_have_no_threshold_of_their_own():
    features = sp.AAC().fit_transform(X)
    trees = lightgbm_classifier(0, n_estimators=5).fit(features, y)
    assert np.array_equal(trees.predict(features), trees.predict(features, num_iteration=None))


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC(), few_trees()])
@pytest.mark.parametrize("rule", ["mcc", "balanced"])
def test_calibration_changes_the_scale_and_not_the_predictions(estimator, rule):
    calibrated, own = (
        sp.make_site_pipeline(
            sp.OneHotWindow(2), sp.CalibratedThresholdClassifier(estimator, rule=rule, calibrate=c)
        ).fit(X, y)
        for c in (True, False)
    )
    assert 0 < own.predict(NEW).mean() < 1
    assert np.array_equal(calibrated.predict(NEW), own.predict(NEW))


def test_a_number_is_the_threshold_and_anything_else_is_refused():
    model = small_succpred().set_params(classifier__rule=0.3).fit(X, y)
    assert np.array_equal(model.predict(NEW), model.predict_proba(NEW)[:, 1] >= 0.3)
    with pytest.raises(ValueError, match="rule"):
        model.set_params(classifier__rule="f1").fit(X, y)


@pytest.mark.parametrize("n_sites", range(10, 39))
def test_a_score_that_only_equals_the_prevalence_is_negative(n_sites):
    features, labels = np.zeros((100, 1)), np.arange(100) < n_sites
    model = with_prevalence_threshold(lightgbm_classifier(0, n_estimators=1)).fit(features, labels)
    score, share = model.predict_proba(features)[0, 1], n_sites / 100
    assert score == pytest.approx(share)
    assert model.predict(features).any() == (score > share)  # only rounding can lift it
