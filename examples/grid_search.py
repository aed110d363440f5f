"""Tune an encoder and a classifier together with GridSearchCV, on the E. coli sites of PLMD.

It downloads PLMD once, needs the plot extra, and saves grid_search.png.
"""

import pandas as pd
from matplotlib import pyplot
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import succpred as sp

X, y = sp.datasets.fetch_plmd(return_X_y=True)
is_e_coli = (X["species"] == "Escherichia coli").to_numpy()
X, y = X[is_e_coli], y[is_e_coli]

model = sp.make_site_pipeline([sp.OneHotWindow()], LogisticRegression())
FLANK, C = "features__onehotwindow__flank", "logisticregression__C"
grid = {FLANK: [1, 2, 4, 7, 10, 15, 25], C: [0.001, 0.03, 1]}
search = GridSearchCV(model, grid, cv=sp.ProteinKFold(3), scoring="roc_auc").fit(X, y)
print(search.best_params_)

figure, ax = pyplot.subplots(figsize=(6, 3.4), layout="constrained")
for value, rows in pd.DataFrame(search.cv_results_).groupby(f"param_{C}"):
    flanks, mean, spread = rows[f"param_{FLANK}"], rows["mean_test_score"], rows["std_test_score"]
    ax.errorbar(flanks, mean, spread, marker="o", capsize=3, label=f"C = {value:g}")
ax.set(xlabel="Flank (residues on each side)", ylabel="AUROC, mean ± SD of the folds")
ax.legend(frameon=False)
figure.savefig("grid_search.png", dpi=100)
