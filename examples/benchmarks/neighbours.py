"""Measure how well the neighbouring residues alone rank the observable lysines of a protein.

The result shows how far to trust the column `from_neighbours` of `variant_effects`.
"""

import numpy as np
from sklearn.pipeline import make_pipeline

import succpred as sp
from succpred.classifiers import lightgbm_classifier
from succpred.sites import as_sites, site_peptides

X, y = sp.datasets.fetch_hasan("train", return_X_y=True)
observable = site_peptides(as_sites(X)).observable
X, y = X[observable], y[observable]

# K, R and padding reveal where the tryptic peptide ends, and so how detectable it is. A mask
# character would reveal that too, so replace them with random other residues.
letters = np.array([list(window) for window in as_sites(X).peptides(10)])
is_peptide_end = np.isin(letters, ["K", "R", "-"])
letters[is_peptide_end] = np.random.default_rng(0).choice(
    letters[~is_peptide_end], is_peptide_end.sum()
)
letters[:, 10] = "K"
windows = X[["protein"]].assign(peptide=["".join(window) for window in letters])

trees = lightgbm_classifier(0, n_estimators=200, learning_rate=0.05, colsample_bytree=0.2)
model = make_pipeline(sp.WindowProperties(), trees)
result = sp.evaluate(model, windows, y, baseline=False, n_bootstrap=200)
print("AUROC within a protein:", result.summary().loc["within_protein_auroc"].item())
