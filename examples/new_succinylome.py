"""Train on a new set of sites, compare with the shipped model, and rank what was not observed.

    python examples/new_succinylome.py [SITES [FASTA]]

With no file it takes PLMD's glutarylation sites: `make_succpred` fits any lysine modification.
"""

import sys

from sklearn.frozen import FrozenEstimator

import succpred as sp

X, y = sp.read_sites(*sys.argv[1:] or [sp.datasets.fetch_file("plmd/Glutarylation.elm")])
print(f"{y.sum():,} sites among {len(y):,} lysines of {X['protein'].nunique():,} proteins")
own = sp.evaluate({"own": sp.make_succpred()}, X, y, cv=sp.ProteinKFold(5))
print(own)

# The shipped model has met many well-studied proteins, so compare only where it has not.
shipped = sp.predict_sites(dict(zip(X["protein"], X["sequence"], strict=True)))
new = ~X["protein"].isin(shipped.loc[shipped["in_training"], "protein"]).to_numpy()
print(f"\nOn the {X['protein'][new].nunique()} proteins that the shipped model never saw:")
if y[new].any():
    models = {"shipped": FrozenEstimator(sp.load_pretrained()), **own.scores[new]}
    result = sp.evaluate(models, X[new], y[new], baseline=False)
    print(result.summary().loc[["auroc", "auprc", "within_protein_auroc"]].to_string())

# Unobserved lysines were the training negatives, and a model fitted on them has learned to score
# them low. An out-of-fold score comes from a model that never saw the protein.
print("\nThe unobserved lysines most likely to be sites:")
candidates = X[["protein", "position"]].assign(score=own.scores["own"])[y == 0]
print(candidates.nlargest(10, "score").round(2).to_string(index=False))
