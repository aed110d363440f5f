"""Fit the whole IFS-LightGBM (BO) on its paper's data, and score held-out proteins."""

import time

from sklearn.metrics import get_scorer

import succpred as sp

X, y = sp.datasets.fetch_dbptm(return_X_y=True)
train, test = next(sp.ProteinKFold(5).split(X, y))

began = time.perf_counter()
model = sp.make_ifs_lightgbm().fit(X.iloc[train], y[train])
print(f"fitted on {len(train):,} peptides in {time.perf_counter() - began:.0f} s")
print("features kept:", model["select"].n_features_)
print("best parameters:", dict(model["classifier"].best_params_))
for metric in ["f1", "accuracy", "matthews_corrcoef", "roc_auc"]:
    print(f"held-out {metric}: {get_scorer(metric)(model, X.iloc[test], y[test]):.3f}")
