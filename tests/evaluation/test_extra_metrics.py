"""The metrics that `scoring=` adds to `evaluate`."""

import numpy as np
import pytest
from helpers import small_succpred
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import succpred as sp

QUICK = {"baseline": False, "n_bootstrap": 0}


def test_a_scorer_by_name_is_in_every_table(sites):
    X, y = sites
    models = {"ours": small_succpred(), "flat": np.full(len(y), 0.5), "wide": 3.0 * y - 1}
    result = sp.evaluate(
        models, X, y, cv=2, scoring="neg_brier_score", baseline=False, n_bootstrap=40
    )
    scores, values = result.scores["ours"], result.table["neg_brier_score"]
    assert values["ours"] == pytest.approx(-metrics.brier_score_loss(y, scores))
    assert values["flat"] == pytest.approx(-0.25)
    assert np.isnan(values["wide"])  # scores outside 0 to 1 are not probabilities
    assert result.low.neg_brier_score["ours"] < values["ours"] < result.high.neg_brier_score["ours"]
    assert result.differences("flat").low["ours", "neg_brier_score"] > 0
    first = (result.folds == 0).to_numpy()
    expected = -metrics.brier_score_loss(y[first], scores[first])
    assert result.by_fold.neg_brier_score["ours", 0] == pytest.approx(expected)
    assert "neg_brier_score" in repr(result)


def test_scorers_get_the_same_resamples_as_the_built_in_metrics(sites):
    X, y = sites
    scoring = {
        "auc": "roc_auc",
        "matthews": metrics.make_scorer(metrics.matthews_corrcoef),
        "tnr": sp.specificity_scorer,
        "accuracy": "accuracy",
    }
    scores = np.random.default_rng(0).normal(y, 1)
    models, options = {"thresholded": scores, "raw": scores}, {"baseline": False, "n_bootstrap": 20}
    result = sp.evaluate(models, X, y, scoring=scoring, thresholds={"thresholded": 0.5}, **options)
    found = result.resamples["thresholded"]
    np.testing.assert_allclose(
        found[["auc", "matthews", "tnr"]], found[["auroc", "mcc", "specificity"]]
    )
    assert np.isnan(result.table.matthews["raw"])


def test_a_list_of_scorers_and_one_that_reads_x(sites):
    X, y = sites
    scoring = ["neg_log_loss", sp.within_protein_auroc_scorer]
    row = sp.evaluate(small_succpred(), X, y, cv=2, scoring=scoring, **QUICK).table.loc["model"]
    assert row["within_protein_auroc_scorer"] == pytest.approx(row["within_protein_auroc"])
    assert row["neg_log_loss"] < 0


@pytest.mark.parametrize(
    ("scoring", "message"),
    [
        ("brier", "'brier' is not a valid scoring"),
        ({"auroc": "f1"}, "already has a column 'auroc'"),
        ([metrics.make_scorer(metrics.f1_score)] * 2, "same name"),
    ],
)
def test_bad_scorers_are_refused_before_any_fit(scoring, message, sites):
    with pytest.raises(ValueError, match=message):
        sp.evaluate(LogisticRegression(), *sites, scoring=scoring)
