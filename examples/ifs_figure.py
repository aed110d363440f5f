"""Draw the stages of IFS-LightGBM on scikit-learn's handwritten digits, as ifs_method.png."""

from matplotlib import pyplot
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

import succpred as sp

X, digit = load_digits(return_X_y=True)
y, cv = digit == 8, StratifiedKFold(5, shuffle=True, random_state=0)

selector = sp.IncrementalFeatureSelector(SVC(), rule="one_se", cv=cv).fit(X, y)
space = {"C": (0.01, 1000.0, "log-uniform"), "gamma": (1e-6, 0.1, "log-uniform")}
search = sp.ProgressBayesSearchCV(
    SVC(), space, n_iter=25, scoring="average_precision", prune=True, cv=cv, random_state=1
).fit(selector.transform(X), y)

figure, (ranks, curve, candidates) = pyplot.subplots(
    1, 3, figsize=(11, 3.4), width_ratios=[3, 4, 4], layout="constrained"
)
is_kept = selector.get_support().reshape(8, 8)
ranks.imshow(is_kept, cmap="Blues", vmax=2.5)
for pixel, rank in enumerate(selector.ranking_):
    ranks.text(pixel % 8, pixel // 8, rank, ha="center", va="center", fontsize="small")
ranks.set(title="1. Rank the pixels (kept: blue)", xticks=[], yticks=[])
sp.plotting.plot_ifs_curve(selector, ax=curve).set_title("2. Score the top k")
sp.plotting.plot_convergence(search, ax=candidates).set_title("3. Tune (pruned: hollow)")
figure.savefig("ifs_method.png", dpi=80)
