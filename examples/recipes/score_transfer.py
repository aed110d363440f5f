"""How `make_transfer` was chosen, and its figures. `recall` needs MMseqs2.

python examples/recipes/score_transfer.py [choose] [curve] [recall]
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from site_data import Without, family_folds
from site_network import labels, model_input, modified_lysines, site_network
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_score

import succpred as sp
from succpred.sites import TrainingSet, as_sites
from succpred.splitting import known_groups

MODIFICATIONS = ["lactylation", "beta-hydroxybutyrylation"]
SETTINGS = {
    "as it is": {},
    "no trees": {"estimator__n_estimators": 1},
    "best splits": {"estimator__extra_trees": False},
    "larger leaves": {"estimator__min_child_samples": 40},
    "stumps": {"estimator__num_leaves": 2},
    "slower trees": {"estimator__reg_lambda": 10, "estimator__colsample_bytree": 0.2},
    "a weak pull": {"alpha": 0.5},
    "a strong pull": {"alpha": 10},
}


def draw(y: np.ndarray, sites: int | None, seed: int) -> np.ndarray:
    """Draw rows with this many sites, and the same share of the other lysines."""
    random, share = np.random.default_rng(seed), 1 if sites is None else sites / y.sum()
    rows = [random.permutation(np.flatnonzero(y == label)) for label in (0, 1)]
    return np.concatenate([part[: round(share * len(part))] for part in rows])


def choose() -> None:
    """Compare settings on thirds of each training part. The test parts are never read."""
    model, table = sp.make_transfer(), {}
    for name in MODIFICATIONS:
        X, y = sp.datasets.fetch_benchmark(name, "train", return_X_y=True)
        features, third = model["features"].fit_transform(X).to_numpy(), known_groups(X) % 3
        for sites, setting in product([30, 100], SETTINGS):
            classifier, aurocs = clone(model[-1].estimator).set_params(**SETTINGS[setting]), []
            for seed in range(6):
                held = third == seed % 3
                rows = np.flatnonzero(~held)[draw(y[~held], sites, seed)]
                scores = classifier.fit(features[rows], y[rows]).decision_function(features[held])
                aurocs.append(roc_auc_score(y[held], scores))
            table[name[:8], sites, setting] = np.mean(aurocs)
    print(pd.Series(table).unstack([0, 1]).round(4))


def curve() -> None:
    """Mean AUROC over five draws, on the authors' test part."""
    for name in MODIFICATIONS:
        X, y = sp.datasets.fetch_benchmark(name, "train", return_X_y=True)
        X_test, y_test = sp.datasets.fetch_benchmark(name, "test", return_X_y=True)
        for sites in (30, 100, 300, None):
            means = []
            for model in (sp.make_succpred(), sp.make_transfer()):
                model.set_params(classifier__cv=None)  # calibration changes no ranking
                draws = [draw(y, sites, seed) for seed in range(5 if sites else 1)]
                fits = (model.fit(X.iloc[rows], y[rows]) for rows in draws)
                means.append(
                    np.mean([roc_auc_score(y_test, f.predict_proba(X_test)[:, 1]) for f in fits])
                )
            print(f"{name}, {sites or y.sum()} sites: {means[0]:.4f}, {means[1]:.4f}", flush=True)


def recall() -> None:
    """Cross-validate on PLMD with the shipped network, and with ones that lack the test folds."""
    X, y = sp.datasets.fetch_plmd(return_X_y=True)
    family_fold, rows = family_folds(3), modified_lysines()
    parts = (rows.index[family_fold[rows["owner"]] == number] for number in range(3))
    hits = np.array(
        [TrainingSet(as_sites(model_input(p, "site"))).hits(as_sites(X)) for p in parts]
    )
    fold = np.where(hits.max(axis=0) > 1, hits.argmax(axis=0), known_groups(X) % 3)
    model = sp.make_transfer().set_params(classifier__cv=None)
    shipped = cross_val_score(model, X, y, cv=PredefinedSplit(fold), scoring="roc_auc")
    print(f"shipped network: {shipped.mean():.4f}", flush=True)
    aurocs = []
    for number in range(3):
        network = site_network(labels(Without(families=family_fold == number)), "site")
        model.set_params(features__pretrainedscores__network=network)
        scores = model.fit(X[fold != number], y[fold != number]).predict_proba(X[fold == number])
        aurocs.append(roc_auc_score(y[fold == number], scores[:, 1]))
    print(f"networks without the test families: {np.mean(aurocs):.4f}")


PARTS = {"choose": choose, "curve": curve, "recall": recall}
for part in sys.argv[1:] or PARTS:
    print(f"== {part}")
    PARTS[part]()
