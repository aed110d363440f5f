"""Compare our model, both papers' models and the baseline on the yeast sites of PLMD.

It downloads PLMD once, needs the plot extra, and saves compare_methods.png.
"""

from matplotlib import pyplot

import succpred as sp

X, y = sp.datasets.fetch_plmd(return_X_y=True)
is_yeast = (X["species"] == "Saccharomyces cerevisiae").to_numpy()
X, y = X[is_yeast], y[is_yeast]
train, test = next(sp.ProteinKFold(2).split(X, y))

models = {
    "succpred": sp.make_succpred(),
    "Success": sp.make_success(),
    "IFS-LightGBM": sp.make_ifs_lightgbm(tune=False),
}
result = sp.evaluate(models, X.iloc[train], y[train], test=(X.iloc[test], y[test]))
print(result)
print(result.differences("detectability baseline").round(3))

figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 4.2), layout="constrained")
sp.plotting.plot_roc(result, ax=left)
sp.plotting.plot_precision_recall(result, ax=right)
figure.savefig("compare_methods.png", dpi=100)
