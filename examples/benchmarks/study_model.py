"""Fit a study's model on half of a proteome, and count the sites that it expects in the other half.

    python examples/benchmarks/study_model.py

The proteome's distinct sequences are split into halves at random. The studies are the three that
missed_sites.py uses.
"""

import numpy as np
from missed_sites import reported_studies
from sklearn.metrics import roc_auc_score

import succpred as sp

for species, X, y in reported_studies():
    proteome = sp.datasets.fetch_proteome(species)
    names = {sequence: name for name, sequence in proteome.items()}
    shuffled = np.random.default_rng(0).permutation(list(names.values()))
    seen, unseen = ({name: proteome[name] for name in half} for half in np.array_split(shuffled, 2))
    X = X.assign(protein=X["sequence"].astype(object).map(names))
    is_seen = X["protein"].isin(seen).to_numpy()

    model = sp.study_report(X[is_seen], y[is_seen], proteome=seen).model
    table = sp.predict_sites(unseen, model=model).set_index(["protein", "position"])
    is_site = table.index.isin(X[y == 1].set_index(["protein", "position"]).index)
    print(
        f"{species}: {is_site.sum():,} sites; {table['probability'].sum():,.0f} expected; "
        f"{table['predicted'].sum():,} predicted; "
        f"AUROC {roc_auc_score(is_site, table['probability']):.3f}; "
        f"{table['probability_if_modified'].sum():,.0f} expected if every protein were modified",
        flush=True,
    )
