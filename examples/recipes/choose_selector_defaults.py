"""Compare the feature selector's metrics and rules on held-out rows, to choose its defaults.

    python examples/recipes/choose_selector_defaults.py

The data sets are other modifications and two sets that are not proteins, so that the succinylation
data on which IFS-LightGBM is reported play no part in the choice. Each data set is split in two,
and each half is the training set once. On that half, the selector computes its curve for every
metric. LightGBM is then fitted on the features that each metric and rule would keep, and is scored
on the other half.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, make_classification
from sklearn.metrics import f1_score, roc_auc_score

import succpred as sp
from succpred.classifiers import lightgbm_classifier, with_prevalence_threshold
from succpred.selection._curve import chosen_size
from succpred.splitting import known_groups

METRICS, RULES = ["roc_auc", "average_precision", "f1"], ["best", "one_se"]
SIZES = [3, 6, 10, 18, 31, 54, 93, 161, 278, 482]
MOST_ROWS, INNER_FOLDS = 12_000, 3
# Hyperparameters typical of those that the Bayesian search finds.
FINAL = {"n_estimators": 250, "learning_rate": 0.04, "num_leaves": 12, "colsample_bytree": 0.3}


def encoded(X: pd.DataFrame, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, Any]:
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[:MOST_ROWS])
    features = sp.make_ifs_lightgbm()[:2].fit_transform(X.iloc[rows])
    return features.to_numpy(), y[rows], known_groups(X.iloc[rows])


def data_sets() -> Iterator[tuple[str, np.ndarray, np.ndarray, Any]]:
    for name in ("lactylation", "crotonylation", "beta-hydroxybutyrylation"):
        yield name, *encoded(*sp.datasets.fetch_benchmark(name, return_X_y=True))
    every_lysine = sp.datasets.fetch_hydroxybutyrylation("test", return_X_y=True)
    yield "beta-hydroxybutyrylation, all lysines", *encoded(*every_lysine)
    X, digit = load_digits(return_X_y=True)
    yield "digits, 8 or not", X, (digit == 8).astype(int), np.arange(len(X))
    X, y = make_classification(6000, 300, n_informative=20, weights=[0.8], random_state=0)
    yield "make_classification", X, y, np.arange(len(X))


def compare(X: np.ndarray, y: np.ndarray, groups: Any, train: Any, test: Any) -> Iterator[dict]:
    selector = sp.IncrementalFeatureSelector(scoring=METRICS, cv=INNER_FOLDS, search=SIZES)
    table = selector.fit(X[train], y[train], groups=groups[train]).cv_results_
    held_out = {}
    for metric, rule in product(METRICS, RULES):
        by_fold = [table[f"split{fold}_test_{metric}"] for fold in range(INNER_FOLDS)]
        size = chosen_size(dict(zip(table["n_features"], np.transpose(by_fold), strict=True)), rule)
        if size not in held_out:
            kept = X[:, selector.ranking_ <= size]
            model = with_prevalence_threshold(lightgbm_classifier(0, max_bin=31, **FINAL))
            model.fit(kept[train], y[train])
            held_out[size] = {
                "auroc": roc_auc_score(y[test], model.predict_proba(kept[test])[:, 1]),
                "f_measure": f1_score(y[test], model.predict(kept[test])),
            }
        yield {"metric": metric, "rule": rule, "features": size} | held_out[size]


rows = []
for name, X, y, groups in data_sets():
    print(f"{name}: {len(y):,} rows, prevalence {y.mean():.2f}", flush=True)
    for train, test in sp.ProteinKFold(2).split(X, y, groups):
        rows += [{"data": name} | row for row in compare(X, y, groups, train, test)]
results = pd.DataFrame(rows)
print(results.groupby(["data", "metric", "rule"]).mean().round(4).to_string())
summary = {"features": "median", "auroc": "mean", "f_measure": "mean"}
print(results.groupby(["metric", "rule"]).agg(summary).round(4).to_string())
