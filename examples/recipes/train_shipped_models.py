"""Train what `load_pretrained` and `load_protein_model` return. Needs MMseqs2."""

from pathlib import Path

import numpy as np
import pandas as pd
from site_data import PROTEOMES, all_sites, labelled_proteomes, without_test_proteins

import succpred as sp
from succpred.models._pretrained import PEPTIDE_FLANK, save_weights, sequence_hashes
from succpred.sites import as_sites

WEIGHTS = Path(__file__).parents[2] / "succpred/weights"

everything = all_sites()
X, y = without_test_proteins(*everything)
print(f"{X['protein'].nunique():,} proteins, {len(y):,} lysines, {y.sum():,} sites")
np.save(WEIGHTS / "training_hashes.npy", np.sort(sequence_hashes(X["sequence"].unique())))

# Folds by family, so that calibration and the threshold hold for unrelated proteins.
families = sp.splitting.row_groups(X, identity=0.3)
peptides = pd.DataFrame({"protein": X["protein"], "peptide": as_sites(X).peptides(PEPTIDE_FLANK)})
for name, table in {"site_model": X, "peptide_model": peptides}.items():
    model = sp.make_succpred().fit(table, y, classifier__groups=families)
    save_weights(model, WEIGHTS / f"{name}.json.xz")
    print(f"{name}: threshold {model[-1].threshold_:.3f}")

proteins, labels = without_test_proteins(*labelled_proteomes(PROTEOMES, *everything))
print(f"protein model: {len(labels):,} proteins, {labels.sum():,} succinylated")
save_weights(sp.make_protein_model().fit(proteins, labels), WEIGHTS / "protein_model.json.xz")
