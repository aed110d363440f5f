"""`evaluate`: its metrics, folds, other tools' scores and fit parameters."""

import importlib.util
import pickle
import runpy
import threading
import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, real_data, require, small_ifs, small_success, small_succpred
from sklearn import config_context, metrics
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneGroupOut,
    cross_val_predict,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

import succpred as sp
from succpred.evaluation import _fitting
from succpred.evaluation._metrics import WeightedMetrics
from succpred.names import accession
from succpred.sites import as_sites

CV = sp.ProteinKFold(3)
QUICK = {"baseline": False, "n_bootstrap": 0}


def noisy(y, seed=0):
    return np.round(np.random.default_rng(seed).random(len(y)) * 0.7 + 0.3 * y, 1)


def by_sklearn(y, scores, calls, proteins):
    each = pd.DataFrame({"y": y, "score": scores}).groupby(np.asarray(proteins))
    fpr, tpr, _ = metrics.roc_curve(y, scores, drop_intermediate=False)
    return [
        metrics.recall_score(y, calls),
        metrics.recall_score(y, calls, pos_label=0),
        metrics.precision_score(y, calls),
        metrics.accuracy_score(y, calls),
        metrics.f1_score(y, calls),
        metrics.matthews_corrcoef(y, calls),
        metrics.roc_auc_score(y, scores),
        metrics.average_precision_score(y, scores),
        np.mean([metrics.roc_auc_score(p.y, p.score) for _, p in each if p.y.nunique() == 2]),
        tpr[fpr <= 0.1 + 1e-12].max(),
    ]


def test_weights_act_as_copies_of_proteins(sites):
    X, y = sites
    scores, groups, weights = noisy(y), pd.factorize(X.protein)[0], np.arange(40.0) % 3
    copies = groups % 3
    rows = np.repeat(np.arange(len(y)), copies)
    names = X.protein[rows] + pd.Series(rows).groupby(rows).cumcount().map("#{}".format).to_numpy()
    np.testing.assert_allclose(
        WeightedMetrics(y == 1, scores, scores >= 0.5, X.protein, groups, [0.9])(weights[:, None])[
            0
        ],
        by_sklearn(y[rows], scores[rows], scores[rows] >= 0.5, names),
    )


def test_it_reports_the_out_of_fold_scores(sites):
    X, y = sites
    X = X.set_axis(X.index[::-1])
    result = sp.evaluate({"svm": small_success(), "tool": noisy(y)}, X, y, cv=CV, n_bootstrap=50)
    scores, calls = (
        cross_val_predict(small_success(), X, y, cv=CV, method=m)
        for m in ("decision_function", "predict")
    )
    np.testing.assert_allclose(result.scores["svm"], scores)
    assert result.scores.index.equals(X.index)
    np.testing.assert_allclose(
        result.table.iloc[0, 1:].astype(float), by_sklearn(y, scores, calls, X.protein)
    )
    assert result.table.status.to_dict() == {
        "svm": "refitted",
        "tool": "as given",
        "detectability baseline": "refitted",
    }
    assert result.differences().loc[("svm", "auroc"), "low"] > 0
    assert f"{result.table.auroc['svm']:.3f} [" in repr(result)
    assert "<table" in result._repr_html_()


def test_intervals_are_paired_and_count_proteins_not_sites(sites):
    X, y = sites

    def run(times):
        given = {"a": np.tile(noisy(y), times), "b": np.tile(noisy(y), times) * 100}
        return sp.evaluate(
            given, pd.concat([X] * times), np.tile(y, times), baseline=False, n_bootstrap=100
        )

    once, repeated = run(1), run(4)
    assert once.low.auroc["a"] < once.table.auroc["a"] - 0.01 < once.high.auroc["a"] - 0.02
    np.testing.assert_allclose(once.low, repeated.low)
    assert once.differences("a").loc[("b", "auroc")].tolist() == [0, 0, 0, 1]
    assert once.summary().loc["mcc", "b"] == "n/a"


def test_a_test_set_with_a_frozen_model_and_string_labels(sites):
    (X, y), (X_new, y_new) = sites, sp.datasets.make_sites(20, random_state=1)
    words, frozen = (
        np.array(["unmodified", "succinylated"]),
        FrozenEstimator(small_succpred().fit(X, y)),
    )
    models = {"frozen": frozen, "new": small_succpred()}
    result = sp.evaluate(
        models, X, words[y], test=(X_new, words[y_new]), pos_label="succinylated", n_bootstrap=0
    )
    assert np.array_equal(result.scores["frozen"], frozen.predict_proba(X_new)[:, 1])
    assert result.table.status.tolist() == ["as given", "refitted", "refitted"]
    assert result.table.auroc["new"] > 0.8


def test_peptides_get_the_reduced_baseline(sites):
    X = pd.DataFrame({"protein": sites[0].protein, "peptide": as_sites(sites[0]).peptides(10)})
    result = sp.evaluate(small_success(), X, sites[1], cv=2, n_bootstrap=5)
    assert list(result.table.index) == ["model", "detectability baseline (peptide only)"]


def test_leakage_and_misaligned_scores_are_refused_or_warned_about(sites):
    X, y = sites
    with pytest.raises(ValueError, match="both the training and the test set: renamed"):
        sp.evaluate(small_success(), X, y, test=(X[:9].assign(protein="renamed"), np.arange(9) % 2))
    with pytest.warns(UserWarning, match="both sides"):
        sp.evaluate(small_success(), X, y, cv=KFold(2, shuffle=True), baseline=False, n_bootstrap=1)
    with pytest.raises(ValueError, match="exactly once"):
        sp.evaluate(small_success(), X, y, cv=[next(CV.split(X, y))])
    with pytest.raises(ValueError, match="index of 'model'"):
        sp.evaluate(pd.Series(y)[::-1], X, y)
    with pytest.raises(ValueError, match="finite score for each"):
        sp.evaluate(y[1:], X, y)


def test_scorers(sites):
    X, y = sites
    scoring = {"specificity": sp.specificity_scorer, "within": sp.within_protein_auroc_scorer}
    found = cross_validate(small_success(), X, y, cv=CV, scoring=scoring, return_estimator=True)
    model, test = found["estimator"][0], next(CV.split(X, y))[1]
    held = X.iloc[test]
    expected = by_sklearn(y[test], model.decision_function(held), model.predict(held), held.protein)
    assert [found["test_specificity"][0], found["test_within"][0]] == pytest.approx(
        [expected[1], expected[-2]]
    )


def test_published_scores_give_the_known_figures():
    published = pd.read_csv(real_data("hasan/psuc_edbam_test_scores.csv"))["1"]
    X, y = sp.datasets.fetch_hasan("test", return_X_y=True)
    scores = np.empty(len(y))
    scores[np.argsort(-y, kind="stable")] = published
    row = sp.evaluate(scores, X, y, baseline=False, thresholds={"model": 0.5}).table.loc["model"]
    figures = row[["auroc", "auprc", "mcc", "within_protein_auroc"]].tolist()
    assert figures == pytest.approx([0.820, 0.298, 0.293, 0.836], abs=0.0005)


def test_no_threshold_is_invented_for_given_scores(sites):
    X, y = sites
    given = {"scores": noisy(y), "cut": noisy(y), "calls": noisy(y) >= 0.6}
    mcc = sp.evaluate(given, X, y, baseline=False, thresholds={"cut": 0.6}).table.mcc
    assert np.isnan(mcc["scores"])
    assert mcc["cut"] == mcc["calls"] == pytest.approx(metrics.matthews_corrcoef(y, given["calls"]))


def test_repeats_average_the_metrics_and_not_the_scores(sites):
    options = {"baseline": False, "n_bootstrap": 20, "cv": 3}
    once, thrice = (sp.evaluate(small_succpred(), *sites, n_repeats=n, **options) for n in (1, 3))
    each = thrice.by_repeat.auroc["model"]
    assert each.nunique() == 3
    assert each[0] == once.table.auroc["model"]
    assert thrice.table.auroc["model"] == pytest.approx(each.mean())
    folds = [fold for n in (2, 3) for fold in sp.ProteinKFold(n).split(*sites)]
    assert len(sp.evaluate(small_succpred(), *sites, **options | {"cv": folds}).by_repeat) == 2


def test_groups_are_held_out_whole(sites):
    X, y = sites
    X = X.assign(species=pd.factorize(X.protein)[0] % 3)
    expected = cross_val_predict(
        small_succpred(), X, y, groups=X.species, cv=LeaveOneGroupOut(), method="predict_proba"
    )
    for options in ({"groups": "species"}, {"groups": X.species, "cv": LeaveOneGroupOut()}):
        result = sp.evaluate(small_succpred(), X, y, baseline=False, n_bootstrap=0, **options)
        np.testing.assert_allclose(result.scores["model"], expected[:, 1])


def test_the_encoder_that_sees_the_motif_is_the_important_one(sites):
    model = small_succpred(encoders=[sp.OneHotWindow(2), sp.ProteinSize()]).fit(*sites)
    found = sp.encoder_importances(model, *sp.datasets.make_sites(40, random_state=1))
    assert list(found.index) == ["onehotwindow", "proteinsize"]
    assert found.auroc["onehotwindow"] > 0.3 > 0.05 > abs(found.auroc["proteinsize"])
    with pytest.raises(ValueError, match="trained on their proteins"):
        sp.encoder_importances(model, *sites)


def test_each_fold_and_group_has_its_own_metrics(sites):
    X, y = sites
    X = X.assign(species=np.array(list("dcba"))[pd.factorize(X.protein)[0] % 4])
    models = {"ours": small_succpred(), "tool": noisy(y)}
    result = sp.evaluate(
        models,
        X,
        y,
        cv=2,
        groups="species",
        thresholds={"tool": 0.5},
        return_estimator=True,
        **QUICK,
    )
    for table, labels in [(result.by_fold, result.folds), (result.by_group, X.species)]:
        assert list(table.index) == [(m, label) for m in models for label in sorted(set(labels))]
        for (model, label), row in table.iterrows():
            own = (labels == label).to_numpy()
            scores, calls = result.scores[model][own], result.calls[model][own]
            expected = by_sklearn(y[own], scores.to_numpy(), calls, X.protein[own])
            np.testing.assert_allclose(row, [own.sum(), y[own].sum(), *expected])
    aurocs = result.by_group.auroc["tool"].to_numpy()
    expected = f"{aurocs.mean():.3f} ± {aurocs.std(ddof=1):.3f}"
    assert result.summary("group").loc["auroc", "tool"] == expected
    assert f"{aurocs[3]:.3f}" in repr(result).partition("auroc: d")[2]
    last, own = result.estimators["ours"][1], result.folds == 1
    assert np.array_equal(last.predict_proba(X[own])[:, 1], result.scores["ours"][own])


def test_the_folds_of_repeats_are_all_listed(sites):
    models = {"ours": small_succpred(), "tool": noisy(sites[1])}
    result = sp.evaluate(models, *sites, cv=2, n_repeats=2, **QUICK)
    for model in models:
        assert result.by_fold.auroc[model].nunique() == 4
        assert result.by_fold.lysines[model].sum() == 2 * len(sites[1])
    assert result.by_group is result.estimators is None
    with pytest.raises(ValueError, match="if evaluate had groups="):
        result.summary("group")


def test_the_groups_of_a_test_set_and_one_without_sites(sites):
    X, y = sp.datasets.make_sites(20, random_state=1)
    groups = np.where((y == 0) & (X.index < 40), "none", "some")
    result = sp.evaluate(small_succpred(), *sites, test=(X, y), groups=groups, **QUICK)
    defined = result.by_group.loc["model", "none"].dropna().index
    assert list(defined) == ["lysines", "sites", "specificity", "accuracy"]
    mcc = result.by_group.mcc["model", "some"]
    assert result.summary("group").loc["mcc", "model"] == f"{mcc:.3f}"


def test_sensitivity_at_a_specificity_counts_no_part_of_a_tie():
    X, y = ["AKA"] * 14, [0] * 10 + [1] * 4
    scores = [0.1] * 7 + [0.5, 0.7, 0.9] + [0.95, 0.8, 0.7, 0.6]
    table = sp.evaluate(scores, X, y, specificity=[1, 0.9, 0.8], **QUICK).table
    assert table.filter(like="sensitivity_at").loc["model"].tolist() == [0.25, 0.5, 1]
    with pytest.raises(ValueError, match="specificity is a fraction"):
        sp.evaluate(scores, X, y, specificity=90)


def test_the_type_i_error_rate_is_five_percent():
    """Each tool is better in some proteins. A bootstrap over sites would find that significant."""
    X, y = sp.datasets.make_sites(100, prevalence=0.3)
    rng, protein = np.random.default_rng(0), pd.factorize(X.protein)[0]

    def tool(skill=1):
        return rng.normal(size=len(y)) + y * rng.normal(skill, 1, 100)[protein]

    found = []
    for seed in range(40):
        given = {number: tool() for number in range(6)}
        result = sp.evaluate(given, X, y, baseline=False, n_bootstrap=200, random_state=seed)
        for reference in (0, 1):
            found.append(result.differences(reference).p_value.unstack().loc[2:].dropna(axis=1))
    found = pd.concat(found)
    assert 0.025 < (found < 0.05).mean(axis=None) < 0.075
    assert 0.45 < found.auroc.mean() < 0.55
    better = sp.evaluate({"a": tool(4), "b": tool()}, X, y, baseline=False).differences()
    assert better.p_value["a", "auroc"] == 2 / 1001
    assert np.isnan(better.p_value["a", "mcc"])


def test_the_type_i_error_rate_holds_under_cross_validation(sites):
    """An uncorrected bootstrap finds one of these null comparisons in six significant."""
    (X, y), rng, found = sites, np.random.default_rng(0), []
    folds = list(sp.ProteinKFold(2).split(X, y))

    def model():
        noise = rng.normal(size=(len(y), 10))
        return make_pipeline(FunctionTransformer(lambda X: noise[X.index]), RidgeClassifier())

    for _ in range(10):
        models = {number: model() for number in range(12)}
        result = sp.evaluate(models, X, y, cv=folds, baseline=False, n_bootstrap=200)
        found += [result.differences(n).xs("auroc", level="metric") for n in range(6)]
    found = pd.concat(found)
    assert 0.02 < (found.p_value < 0.05).mean() < 0.09
    assert ((found.p_value < 0.05) == (found.low * found.high > 0)).mean() > 0.98


def tools_table(X, y):
    return pd.DataFrame({"protein": X.protein, "position": X.position, "score": noisy(y)})


def test_a_table_is_matched_by_name_and_position_and_its_gaps_are_left_out(sites):
    X, y = sites
    table = tools_table(X, y)
    table.loc[0, "score"] = np.nan
    other = pd.DataFrame({"protein": ["other", "protein0"], "position": [3, 9999], "score": 0.5})
    table = pd.concat([table.drop(index=[1, 2]), table[5:7], other]).sample(frac=1, random_state=0)
    X = X.assign(protein="sp|" + X.protein.str.upper() + "|NAME")
    whole = sp.evaluate(small_succpred(), X, y, cv=2, **QUICK).scores["model"]
    keyed = table.set_index(["protein", "position"])
    for given in (table, keyed, keyed["score"], table.astype(object)):
        with pytest.warns(UserWarning, match=rf"Left 3 of {len(y)} sites \({y[:3].sum()} modif"):
            result = sp.evaluate({"ours": small_succpred(), "tool": given}, X, y, cv=2, **QUICK)
        assert np.array_equal(result.scores["tool"], noisy(y)[3:])
        assert result.scores["ours"].equals(whole[3:])
        assert "Left 3 of" in result.notes[-1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.assign(position=t.position - 1), "count positions from 0"),
        (lambda t: t.assign(protein="x" + t.protein), "scores none.*xprotein0"),
        (lambda t: t[:0], "scores none"),
        (lambda t: t.rename(columns={"score": "p"}), "needs the columns.*; p"),
        (lambda t: t.assign(position="K" + t.position.astype(str)), r"position K\d+, which is not"),
        (lambda t: t.assign(score=np.inf), "score inf, which is not"),
        (lambda t: pd.concat([t, t[:1].assign(score=7)]), "different scores.*protein0"),
    ],
)
def test_a_table_that_would_mislead_is_refused(spoil, message, sites):
    with pytest.raises(ValueError, match=message):
        sp.evaluate(spoil(tools_table(*sites)), *sites, **QUICK)


def test_lmsuccsites_real_scores():
    folder = real_data("benchmarks/lmsuccsite")
    table = pd.concat(pd.read_csv(folder / f"test_{k}_sites.csv") for k in ("positive", "negative"))
    table = table.set_axis(["protein", "position"], axis=1)
    table["score"] = np.load(folder / "LM_y_prob.npy")
    X, y = sp.datasets.fetch_hasan("test", return_X_y=True)
    with pytest.warns(UserWarning, match="Left 23 of 3,231 sites"):
        result = sp.evaluate(table, X, y, **QUICK)
    ours = X.assign(protein=X.protein.map(accession), y=y).merge(table.drop_duplicates())
    assert result.table.auroc.item() == pytest.approx(metrics.roc_auc_score(ours.y, ours.score))
    assert result.table.auroc.item() > 0.85


@pytest.mark.parametrize(
    ("make", "steps"),
    [
        (small_succpred, ["classifier"]),
        (small_ifs, ["select", "classifier"]),
        (lambda: sp.make_detectability_baseline(cv=2), ["classifier"]),
    ],
)
def test_weights_reach_our_models_with_or_without_routing(make, steps, sites):
    (X, y), test = sites, sp.datasets.make_sites(10, random_state=1)
    weights = np.random.default_rng(0).exponential(size=len(y))
    fitted = make().fit(X, y, **{f"{step}__sample_weight": weights for step in steps})
    for routing in (False, True):
        with config_context(enable_metadata_routing=routing):
            result = sp.evaluate(
                make(), X, y, test=test, params={"sample_weight": weights}, **QUICK
            )
        np.testing.assert_allclose(result.scores["model"], fitted.predict_proba(test[0])[:, 1])


def test_weights_follow_the_folds_into_a_search_and_the_baseline(sites):
    X, y = sites
    model, weights = make_pipeline(sp.AAC(), LogisticRegression()), 1 + 9.0 * y
    named = {"logisticregression__sample_weight": weights}
    expected = cross_val_predict(model, X, y, cv=CV, params=named, method="predict_proba")[:, 1]
    models = {"bare": model, "search": GridSearchCV(model, {}, cv=CV)}
    for params in (named, {"sample_weight": pd.Series(weights)}):
        result = sp.evaluate(models, X, y, cv=CV, params=params, n_bootstrap=0)
        np.testing.assert_allclose(result.scores[list(models)].T, [expected] * 2)
        assert result.scores["detectability baseline"].mean() > y.mean() + 0.3
    for wrong, message in [(pd.Series(weights)[::-1], "another order"), (weights[1:], "inconsis")]:
        with pytest.raises(ValueError, match=message):
            sp.evaluate(model, X, y, params={"sample_weight": wrong})


def test_only_our_lightgbm_models_are_fitted_in_threads_with_the_same_results(sites, monkeypatch):
    ours = sp.make_succpred(cv=2).set_params(classifier__estimator__n_estimators=20)
    models, threads, fit = {"theirs": small_succpred(), "ours": ours}, [], _fitting._fit_and_score
    alone = sp.evaluate(models, *sites, cv=2, n_jobs=1, **QUICK)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(
        _fitting, "_fit_and_score", lambda *a: threads.append(threading.current_thread()) or fit(*a)
    )
    filters = list(warnings.filters)
    with threadpool_limits(2, "openmp"):
        assert sp.evaluate(models, *sites, cv=2, **QUICK).scores.equals(alone.scores)
    assert [thread is threading.main_thread() for thread in threads] == [True, True, False, False]
    assert warnings.filters == filters


def test_a_result_pickled_without_newer_fields_still_prints_and_compares(sites):
    result = sp.evaluate(
        {"a": sites[1], "b": noisy(sites[1])}, *sites, baseline=False, specificity=[]
    )
    for name in ("notes", "folds", "by_fold", "by_group", "estimators", "sample_sizes"):
        del vars(result)[name]
    stored = pickle.loads(pickle.dumps(result))
    assert "1.000 [1.000, 1.000]" in repr(stored)
    assert stored.differences().p_value["a", "auroc"] < 0.01


def test_the_example_of_a_cnn_on_embeddings(monkeypatch):
    real_data("hasan")
    require(all(map(importlib.util.find_spec, ["transformers", "skorch"])), "skorch and torch")
    monkeypatch.setattr("sys.argv", ["", "24", "2"])
    result = runpy.run_path(str(ROOT / "examples/embedding_cnn.py"))["result"]
    assert list(result.table.index) == ["CNN", "detectability baseline"]
    assert result.scores["CNN"].nunique() > len(result.y) / 2
    assert list(result.by_fold.auroc["CNN"].dropna().index) == [0, 1]


def test_the_result_names_its_modification(sites):
    X, y = sites
    assert sp.evaluate(y, X.assign(modification="Kac"), y, **QUICK).modification == "acetylation"
