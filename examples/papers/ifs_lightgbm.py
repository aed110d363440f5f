"""Reproduce Zhang et al. 2020, by their protocol and with everything learned inside the folds.

    python examples/papers/ifs_lightgbm.py [encoders] [model] [kinds] [rankers] [classifiers]

Their protocol ranks and tunes on all the data, and reports the best score of the same 10 folds,
split by site. The last three parts save our versions of their Figures 5, 2 and 3 as PNG files.
The last two need the `papers` extra.
"""

import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import f_classif
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVR
from sklearn.tree import ExtraTreeClassifier

import succpred as sp
from succpred.classifiers import lightgbm_classifier
from succpred.splitting import fit_on, known_groups

REPEATS = 3
BY_SITE = StratifiedKFold(10, shuffle=True, random_state=0)
FEWER_FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)  # for the many comparisons
SIZES = [1, 3, 10, 33, 94, 351, 1000]
FIXED_SIZE = 94  # of the comparisons inside folds
GRID = {"learning_rate": [0.03, 0.1], "num_leaves": [7, 31], "n_estimators": [100, 400]}
RELIEF_ROWS = 400
ENCODERS = {"pseaac": "PseAAC", "disorder": "Disorder", "cksaap": "CKSAAP", "pssm": "PSSM"}

X, y = sp.datasets.fetch_dbptm(return_X_y=True)
proteins = known_groups(X)
template = sp.make_ifs_lightgbm(scoring="f1")
# LightGBM's defaults, as in the paper, but with 15 histogram bins for 255, which is 3 times faster.
lightgbm = lightgbm_classifier(0, max_bin=15)
table = template[:2].fit_transform(X)  # encoders learn nothing, so they run once
features, encoder_of = table.to_numpy(), table.columns.str.split("__").str[0].map(ENCODERS)
gains: dict[bytes, np.ndarray] = {}


def report(name: str, theirs: float, honest: Any, note: object = "") -> None:
    print(
        f"{name:12} F by their protocol {theirs:.4f}, inside folds {np.mean(honest):.4f} "
        f"± {np.std(honest):.4f}  {note}",
        flush=True,
    )


def by_site(classifier: Any, columns: np.ndarray, cv: Any = BY_SITE) -> float:
    return cross_val_score(classifier, columns, y, cv=cv, scoring="f1").mean()


def by_protein(classifier: Any, columns: np.ndarray, n_folds: int) -> np.ndarray:
    cv = sp.ProteinKFold(n_folds)
    return cross_val_score(classifier, columns, y, groups=proteins, cv=cv, scoring="f1")


def their_selector(classifier: Any, ranker: Any, **options: Any) -> sp.IncrementalFeatureSelector:
    return sp.IncrementalFeatureSelector(
        classifier,
        ranker=ranker,
        scoring=["f1", "accuracy"],
        rule="best",
        rank_in_folds=False,
        **options,
    )


def compare(name: str, classifier: Any, ranker: Any, sizes: list[int]) -> Any:
    """Print one row of a comparison, and return the selector that followed their protocol."""
    theirs = their_selector(classifier, ranker, cv=FEWER_FOLDS, search=sizes).fit(features, y)
    inside = sp.IncrementalFeatureSelector(
        classifier, ranker=ranker, scoring="f1", cv=3, search=[FIXED_SIZE]
    ).fit(features, y, groups=proteins)
    curve, honest = theirs.cv_results_, inside.cv_results_
    note = f"{theirs.n_features_} features, best accuracy {curve['mean_test_accuracy'].max():.4f}"
    by_fold = [honest[f"split{fold}_test_score"] for fold in range(3)]
    report(name, curve["mean_test_f1"].max(), by_fold, note)
    return theirs


def gain(columns: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Rank by LightGBM's gain, once for each set of rows. Their labels tell the sets apart."""
    if (rows := labels.tobytes()) not in gains:
        gains[rows] = clone(lightgbm).fit(columns, labels).feature_importances_
    return gains[rows]


def draw_curves(selectors: dict[str, Any], file: str) -> None:
    figure, both = pyplot.subplots(1, 2, figsize=(10, 4.4), layout="constrained")
    for ax, metric in zip(both, ["accuracy", "f1"], strict=True):
        sp.plotting.plot_ifs_curve(selectors, metric=metric, ax=ax).get_legend().remove()
        ax.set_ylim(0.48, 0.74)
    legend = both[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(file, dpi=80)


def kinds() -> None:
    ranking = rankdata(-gain(features, y), method="ordinal")
    ranks = pd.cut(ranking, [0, 100, 200, 351], labels=["1 to 100", "101 to 200", "201 to 351"])
    counts = pd.crosstab(ranks, encoder_of)[list(ENCODERS.values())]
    print(counts.to_string(), flush=True)
    figure, ax = pyplot.subplots(figsize=(6.5, 3.4), layout="constrained")
    counts.plot.bar(ax=ax, rot=0, width=0.8, xlabel="Rank", ylabel="Features")
    for bars in ax.containers:
        ax.bar_label(bars)
    ax.legend(frameon=False)
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig("ifs_feature_kinds.png", dpi=80)


def encoders() -> None:
    for name in [*ENCODERS.values(), "All"]:
        columns = features if name == "All" else features[:, encoder_of == name]
        report(name, by_site(lightgbm, columns), by_protein(lightgbm, columns, 5))


def model() -> None:
    selector = their_selector(lightgbm, gain, cv=BY_SITE).fit(features, y)
    print(f"kept {selector.n_features_}:", encoder_of[selector.get_support()].value_counts())
    final = {
        "IFS": lightgbm,
        "IFS + BO": template["classifier"],
        "IFS + grid": GridSearchCV(lightgbm, GRID, cv=template["select"].cv, scoring="f1"),
    }
    honest: dict[str, list[float]] = {name: [] for name in final}
    for train, test in sp.ProteinKFold(5).split(features, y, proteins):
        select = clone(template["select"]).fit(features[train], y[train], groups=proteins[train])
        kept = features[:, select.get_support()]
        for name, classifier in final.items():
            fitted = fit_on(classifier, train, kept, y, proteins)
            honest[name].append(f1_score(y[test], fitted.predict(kept[test])))

    chosen = selector.transform(features)
    for name, classifier in final.items():
        if name != "IFS":
            search = clone(classifier).set_params(cv=BY_SITE).fit(chosen, y)
            classifier = search.best_estimator_
            print(search.best_params_)
        metrics = ["f1", "accuracy", "matthews_corrcoef"]
        best = pd.DataFrame(
            cross_validate(classifier, chosen, y, cv=BY_SITE, scoring=metrics)
        ).mean()
        reshuffles = [StratifiedKFold(10, shuffle=True, random_state=n + 1) for n in range(REPEATS)]
        again = [by_site(classifier, chosen, cv).round(4).item() for cv in reshuffles]
        note = f"accuracy {best.test_accuracy:.4f}, MCC {best.test_matthews_corrcoef:.4f}"
        report(name, best.test_f1, honest[name], f"{note}; F when reshuffled {again}")


def relieff(columns: np.ndarray, labels: np.ndarray) -> np.ndarray:
    from skrebate import ReliefF

    # It is quadratic in the rows, so it ranks on a sample.
    rows = np.random.default_rng(0).choice(len(columns), RELIEF_ROWS, replace=False)
    varies = np.ptp(columns[rows], axis=0) > 0
    scores = np.full(columns.shape[1], -np.inf)
    ranker = ReliefF(n_neighbors=10, categorical_threshold=1)
    scores[varies] = ranker.fit(columns[rows][:, varies], labels[rows]).feature_importances_
    return scores


def rankers() -> None:
    from xgboost import XGBClassifier

    warnings.simplefilter("ignore", ConvergenceWarning)
    compared = {
        "LightGBM": gain,
        "XGBoost": XGBClassifier(max_bin=16),
        "ANOVA": f_classif,
        "LinearSVR": make_pipeline(MinMaxScaler(), LinearSVR(random_state=0)),
        "ReliefF": relieff,
    }
    selectors = {name: compare(name, lightgbm, ranker, SIZES) for name, ranker in compared.items()}
    draw_curves(selectors, "ifs_rankers.png")
    pca = PCA(100, random_state=0)
    theirs = by_site(lightgbm, pca.fit_transform(features), FEWER_FOLDS)
    report("PCA", theirs, by_protein(make_pipeline(pca, lightgbm), features, 3))


def classifiers() -> None:
    from xgboost import XGBClassifier

    few = SIZES[:5]  # the slow classifiers did best on at most 94 features in the paper
    compared = {
        "LightGBM": (lightgbm, SIZES),
        "XGBoost": (XGBClassifier(max_bin=16), SIZES[:-1]),
        "GBDT": (GradientBoostingClassifier(random_state=0), few),
        "Random forest": (RandomForestClassifier(random_state=0), few),
        "Extra tree": (ExtraTreeClassifier(random_state=0), SIZES),
        "100 extra trees": (ExtraTreesClassifier(random_state=0), few),
        "kNN": (KNeighborsClassifier(5), SIZES[:-1]),
        "Naive Bayes": (GaussianNB(), SIZES),
    }
    selectors = {
        name: compare(name, classifier, gain, sizes)
        for name, (classifier, sizes) in compared.items()
    }
    draw_curves(selectors, "ifs_classifiers.png")


PARTS = {part.__name__: part for part in (encoders, model, kinds, rankers, classifiers)}
if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(f"== {part}")
        PARTS[part]()
