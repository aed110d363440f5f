"""Cross-validate Success on its paper's data, by the paper's protocol and without data leakage.

It downloads the CPLM set once, needs the plot extra, and saves success.png.
"""

from matplotlib import pyplot
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import succpred as sp

X, y = sp.datasets.fetch_cplm(return_X_y=True)
model = sp.make_success(threshold="paper")

# The paper undersamples all the data first, so its test folds have lost their hard negatives.
features, kept_y = model[:-1].fit_resample(X, y)
by_site = StratifiedKFold(6, shuffle=True, random_state=0)
leaky = cross_val_predict(model["svc"], features, kept_y, cv=by_site, method="decision_function")

# Cross-validating the whole Pipeline undersamples only the training folds.
honest = cross_val_predict(model, X, y, cv=sp.ProteinKFold(6), method="decision_function")

figure, ax = pyplot.subplots(figsize=(5, 4.2), layout="constrained")
for name, labels, scores in [
    ("Undersampled before the split", kept_y, leaky),
    ("Undersampled inside the folds", y, honest),
]:
    label = f"{name} ({roc_auc_score(labels, scores):.2f})"
    print(label)
    ax.plot(*roc_curve(labels, scores)[:2], label=label)
ax.plot([0, 1], [0, 1], ":", color="grey")
ax.set(xlabel="False positive rate", ylabel="Sensitivity")
ax.legend(title="AUROC", loc="lower right", frameon=False, fontsize="small")
figure.savefig("success.png", dpi=100)
