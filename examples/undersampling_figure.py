"""Draw how `KNNUndersampler` works, on two made-up features, as undersampling.png.

It needs the plot extra. The manual shows the picture as docs/images/undersampling.png.
"""

import numpy as np
from matplotlib import pyplot
from matplotlib.patches import Circle
from sklearn.datasets import make_blobs

import succpred as sp

MINORITY, KEPT, DROPPED = "#d55e00", "#0072b2", "#bbbbbb"

X, y = make_blobs([400, 50], centers=[[0, 0], [1.6, 0.8]], cluster_std=[1, 0.7], random_state=0)
sampler = sp.KNNUndersampler(ratio=2).fit(X, y)
is_kept = np.isin(np.arange(len(y)), sampler.sample_indices_)
figure, (rank_ax, curve_ax, result_ax) = pyplot.subplots(
    1, 3, figsize=(10, 3.4), layout="constrained"
)

# The rank of one majority row, by the definition.
distances = np.linalg.norm(X[:, None] - X, axis=2)
radii = distances[:, y == 1].min(axis=1)
ranks = (distances < radii[:, None]).sum(axis=1)  # the row itself supplies the 1
row = max(np.flatnonzero(ranks == 6), key=radii.__getitem__)
rank_ax.scatter(*X[y == 0].T, s=30, color=KEPT)
rank_ax.scatter(*X[y == 1].T, s=40, color=MINORITY, marker="^")
rank_ax.scatter(*X[row], s=130, facecolor="none", edgecolor="black")
rank_ax.add_patch(Circle(X[row], radii[row], fill=False, linestyle="--"))
low, high = X[row] - 1.3 * radii[row], X[row] + 1.3 * radii[row]
rank_ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), title="5 rows are closer: rank 6")

ks = np.arange(2 * sampler.k_)
curve_ax.step(ks, [np.sum(ranks[y == 0] > k) for k in ks], where="post", color=KEPT)
curve_ax.axhline(2 * y.sum(), color=MINORITY, linestyle=":", label="ratio × minority rows")
curve_ax.axvline(sampler.k_, color="black", linewidth=0.8)
curve_ax.set(
    xlabel="k", ylabel="Majority rows left", ylim=0, title=f"ratio=2 gives k = {sampler.k_}"
)
curve_ax.legend(loc="upper right", framealpha=1)

result_ax.scatter(*X[~is_kept].T, s=10, color=DROPPED, label="dropped")
result_ax.scatter(*X[is_kept & (y == 0)].T, s=10, color=KEPT, label="kept")
result_ax.scatter(*X[y == 1].T, s=14, color=MINORITY, marker="^", label="minority")
result_ax.set(title="Rows of rank ≤ k are dropped")
result_ax.legend(
    loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False, handletextpad=0
)

for ax in (rank_ax, result_ax):
    ax.set(aspect="equal", xticks=[], yticks=[])
figure.savefig("undersampling.png", dpi=90)
