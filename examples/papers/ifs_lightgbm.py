"""Reproduce Zhang et al. 2020, by their protocol and with everything learned inside the folds.

    python examples/papers/ifs_lightgbm.py [model] [rankers] [classifiers]

Their protocol ranks and tunes on all the data, and reports the best score of the same 10 folds,
split by site. The last two parts need the `papers` extra.
"""

import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import f_classif
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVR

import succpred as sp

REPEATS = 3
BY_SITE = StratifiedKFold(10, shuffle=True, random_state=0)
SIZES = [100, 351]
GRID = {"learning_rate": [0.03, 0.1], "num_leaves": [7, 31], "n_estimators": [100, 400]}
RELIEF_ROWS = 400

X, y = sp.datasets.fetch_dbptm(return_X_y=True)
template = sp.make_ifs_lightgbm()
lightgbm, inner = template["classifier"].estimator.estimator, template["select"].cv
binned = clone(lightgbm).set_params(max_bin=63)  # twice as fast, for the many comparisons
# Encoders learn nothing, so they run once. The index of their output keeps the proteins.
features = template[:2].fit_transform(X)
encoder_of = features.columns.str.split("__").str[0]


def report(name: str, theirs: float, honest: Any, note: object = "") -> None:
    print(
        f"{name:12} F by their protocol {theirs:.4f}, inside folds {np.mean(honest):.4f} "
        f"± {np.std(honest):.4f}  {note}",
        flush=True,
    )


def f_measures(model: Any, table: pd.DataFrame, cv: Any) -> np.ndarray:
    return cross_val_score(model, table, y, cv=cv, scoring="f1")


def their_selector(**options: Any) -> sp.IncrementalFeatureSelector:
    return sp.IncrementalFeatureSelector(cv=BY_SITE, rank_in_folds=False, **options).fit(
        features, y
    )


def compare_selection(name: str, classifier: Any, **options: Any) -> None:
    theirs = their_selector(estimator=classifier, **options)
    # One ranking per outer fold, which never sees that fold's test proteins.
    selector = sp.IncrementalFeatureSelector(classifier, cv=inner, rank_in_folds=False, **options)
    honest = f_measures(make_pipeline(selector, classifier), features, sp.ProteinKFold(3))
    report(
        name, theirs.cv_results_["mean_test_score"].max(), honest, f"{theirs.n_features_} features"
    )


def model() -> None:
    for name in [*encoder_of.unique(), "all"]:
        table = features if name == "all" else features.loc[:, encoder_of == name]
        theirs = f_measures(lightgbm, table, BY_SITE).mean()
        report(name, theirs, f_measures(lightgbm, table, sp.ProteinKFold(5)))

    selector = their_selector()
    chosen = features.loc[:, selector.get_support()]
    for size in (selector.n_features_, 351):
        print(f"top {size}:", encoder_of[selector.ranking_ <= size].value_counts().to_dict())
    final = {
        "IFS": lightgbm,
        "IFS + BO": template["classifier"],
        "IFS + grid": GridSearchCV(lightgbm, GRID, cv=inner, scoring="f1"),
    }
    honest: dict[str, list[float]] = {name: [] for name in final}
    for train, test in sp.ProteinKFold(5).split(features, y):
        select = clone(template["select"]).fit(features.iloc[train], y[train])
        fold = [(train, test)]
        for name, classifier in final.items():
            honest[name] += f_measures(
                classifier, features.loc[:, select.get_support()], fold
            ).tolist()

    for name, classifier in final.items():
        if name != "IFS":
            search = clone(classifier).set_params(cv=BY_SITE).fit(chosen, y)
            classifier = search.best_estimator_
            print(dict(search.best_params_))
        metrics = ["f1", "accuracy", "matthews_corrcoef"]
        best = pd.DataFrame(
            cross_validate(classifier, chosen, y, cv=BY_SITE, scoring=metrics)
        ).mean()
        reshuffles = [StratifiedKFold(10, shuffle=True, random_state=n + 1) for n in range(REPEATS)]
        again = [f_measures(classifier, chosen, cv).mean().round(4).item() for cv in reshuffles]
        note = f"accuracy {best.test_accuracy:.4f}, MCC {best.test_matthews_corrcoef:.4f}"
        report(name, best.test_f1, honest[name], f"{note}; F when reshuffled {again}")


def relieff(table: np.ndarray, labels: np.ndarray) -> np.ndarray:
    from skrebate import ReliefF

    # It is quadratic in the rows, so it ranks on a sample.
    rows = np.random.default_rng(0).choice(len(table), RELIEF_ROWS, replace=False)
    varies = np.ptp(table[rows], axis=0) > 0
    scores = np.full(table.shape[1], -np.inf)
    ranker = ReliefF(n_neighbors=10, categorical_threshold=1)
    scores[varies] = ranker.fit(table[rows][:, varies], labels[rows]).feature_importances_
    return scores


def rankers() -> None:
    from xgboost import XGBClassifier

    warnings.simplefilter("ignore", ConvergenceWarning)
    for name, ranker in {
        "LightGBM": binned,
        "ANOVA": f_classif,
        "LinearSVR": make_pipeline(MinMaxScaler(), LinearSVR(random_state=0)),
        "XGBoost": XGBClassifier(max_bin=64),
        "ReliefF": relieff,
    }.items():
        compare_selection(name, binned, ranker=ranker, search=SIZES)
    pca = PCA(100, random_state=0)
    theirs = f_measures(binned, pca.fit_transform(features), BY_SITE).mean()
    report("PCA", theirs, f_measures(make_pipeline(pca, binned), features, sp.ProteinKFold(3)))


def classifiers() -> None:
    from xgboost import XGBClassifier

    # Sizes at which classifiers did best in the paper; the slow ones did best on few features.
    few, many = [33, 94], [33, 94, 351]
    for name, classifier, sizes in [
        ("LightGBM", binned, many),
        ("RF", RandomForestClassifier(random_state=0), few),
        ("ET", ExtraTreesClassifier(random_state=0), few),
        ("GBDT", GradientBoostingClassifier(random_state=0), few),
        ("kNN", KNeighborsClassifier(5), many),
        ("XGBoost", XGBClassifier(max_bin=64), many),
        ("NB", GaussianNB(), many),
    ]:
        compare_selection(name, classifier, ranker=binned, search=sizes)


PARTS = {"model": model, "rankers": rankers, "classifiers": classifiers}
for part in sys.argv[1:] or PARTS:
    print(f"== {part}")
    PARTS[part]()
