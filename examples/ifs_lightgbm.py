"""Fit the whole IFS-LightGBM (BO) on its paper's data, and score held-out proteins.

It downloads the dbPTM set once, needs the plot extra, and saves ifs_lightgbm.png.
"""

from matplotlib import pyplot
from sklearn.metrics import get_scorer

import succpred as sp

X, y = sp.datasets.fetch_dbptm(return_X_y=True)
train, test = next(sp.ProteinKFold(5).split(X, y))

model = sp.make_ifs_lightgbm().fit(X.iloc[train], y[train])
print("features kept:", model["select"].n_features_)
print("best hyperparameters:", dict(model["classifier"].best_params_))
for metric in ["f1", "accuracy", "matthews_corrcoef", "roc_auc"]:
    print(f"held-out {metric}: {get_scorer(metric)(model, X.iloc[test], y[test]):.3f}")

figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
sp.plotting.plot_ifs_curve(model, ax=left)
sp.plotting.plot_convergence(model, ax=right)
figure.savefig("ifs_lightgbm.png", dpi=100)
