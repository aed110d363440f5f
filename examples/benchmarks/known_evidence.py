"""Measure what `KnownSiteEvidence` adds on the human and mouse proteins of PLMD.

The folds are split by homology cluster, which needs MMseqs2.
"""

import succpred as sp

X, y = sp.datasets.fetch_plmd(return_X_y=True)
mammal = X["species"].isin(["Homo sapiens", "Mus musculus"]).to_numpy()
X, y = X[mammal], y[mammal]
known = sp.datasets.fetch_known_sites().without(suspect=True)
others = [name for name in known.modifications if name != "succinylation"]

usual = [encoder for _, encoder in sp.make_succpred()["features"].transformer_list]
added = {
    "none": [],
    "succinylation": [sp.KnownSiteEvidence(known, modifications=["succinylation"])],
    "other modifications": [sp.KnownSiteEvidence(known, modifications=others)],
    "both": [sp.KnownSiteEvidence(known)],
}
models = {name: sp.make_succpred(encoders=usual + more, cv=2) for name, more in added.items()}
result = sp.evaluate(models, X, y, cv=sp.ProteinKFold(3, identity=0.3), baseline=False)
print(f"{X['protein'].nunique():,} proteins, {len(X):,} lysines, {y.sum():,} sites")
print(result.summary().round(3).to_string())
print(result.differences("none").round(3).to_string())
