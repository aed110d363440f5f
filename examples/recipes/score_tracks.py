"""Measure the accuracy of a source's per-residue tracks, on held-out proteins.

python examples/recipes/score_tracks.py predicted
python examples/recipes/score_tracks.py esm2
python examples/recipes/score_tracks.py psiblast DATABASE
"""

import sys
import time

import numpy as np
from sklearn.metrics import roc_auc_score
from track_data import held_out_sets

import succpred as sp
from succpred.profiles._network import ANGLES
from succpred.profiles._psiblast import blosum_tracks

SOURCES = {"predicted": sp.PredictedProfiles, "esm2": sp.ESM2Profiles, "psiblast": sp.PsiBlast}
source = SOURCES[sys.argv[1]](*sys.argv[2:])
held_out = held_out_sets()


def compare(part: str, track: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the predicted and the true values of the labelled residues."""
    got = np.concatenate(source.get([profile.sequence for profile in held_out[part]], track))
    true = np.concatenate([profile.tracks[track] for profile in held_out[part]])
    known = ~np.isnan(true.reshape(len(true), -1)[:, 0])
    return got[known], true[known]


began = time.perf_counter()
got, true = compare("pssms", "frequency")
print(f"{len(got) / (time.perf_counter() - began):.0f} residues per second, if nothing was cached")
blosum = blosum_tracks("".join(profile.sequence for profile in held_out["pssms"]))
for name, rows in {sys.argv[1]: got, "BLOSUM62": blosum["frequency"]}.items():
    print(f"frequency, {name}: total variation {np.abs(rows - true).sum(axis=1).mean() / 2:.3f}")
got, true = compare("pssms", "pssm")
for name, rows in {sys.argv[1]: got, "BLOSUM62": blosum["pssm"]}.items():
    print(f"pssm, {name}: Pearson r {np.corrcoef(rows.ravel(), true.ravel())[0, 1]:.3f}")

if not isinstance(source, sp.PsiBlast):
    got, true = compare("ts115", "ss3")
    print(f"Q3 on TS115: {np.mean(got.argmax(axis=1) == true.argmax(axis=1)):.3f}")
    print(f"ASA r on held-out chains: {np.corrcoef(*compare('chains', 'asa'))[0, 1]:.3f}")
    for angle in ANGLES:
        got, true = compare("chains", angle)
        print(f"{angle}: mean error {np.abs((got - true + 180) % 360 - 180).mean():.1f} degrees")
    got, true = compare("caid2", "disorder")
    print(f"disorder AUROC on CAID 2: {roc_auc_score(true, got):.3f}")
