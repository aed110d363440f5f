"""Cross-validate Success on its paper's data, with everything learned inside folds by protein."""

import time

import pandas as pd
from sklearn.model_selection import cross_validate

import succpred as sp

began = time.perf_counter()
X, y = sp.datasets.fetch_cplm(return_X_y=True)
scoring = {
    "AUROC": "roc_auc",
    "AUPRC": "average_precision",
    "MCC": "matthews_corrcoef",
    "sensitivity": "recall",
    "specificity": sp.specificity_scorer,
}
folds = cross_validate(sp.make_success(), X, y, cv=sp.ProteinKFold(6), scoring=scoring)
scores = pd.DataFrame({name: folds[f"test_{name}"] for name in scoring})
print(scores.agg(["mean", "std"]).round(3))
print(f"{time.perf_counter() - began:.0f} s")
