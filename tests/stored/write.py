"""Write the stored files of a new format: `python tests/stored/write.py v3`.

A released format's files are never rewritten. They stand for what users have on their disks.
"""

import io
import lzma
import os
import pickle
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

import succpred as sp
from succpred.models import EvidenceModel, SiteNetwork, scores_and_predictions
from succpred.profiles import PinnedPredictedProfiles, load_network
from succpred.sites import TrainingSet, as_sites

PACKAGES = [
    "imbalanced-learn",
    "lightgbm",
    "numpy",
    "pandas",
    "scikit-learn",
    "scikit-optimize",
    "scipy",
]


def tiny_source():
    shapes = {
        "first": (8, 21),
        "local.0": (8, 24),
        "whole.0": (8, 8),
        "mix.0": (8, 8),
        "last": (53, 8),
    }
    rng, arrays, archive = np.random.default_rng(0), {"dilations": [1]}, io.BytesIO()
    for layer, shape in shapes.items():
        arrays |= {
            f"{layer}.weight": rng.normal(size=shape) / 3,
            f"{layer}.bias": np.zeros(shape[0]),
        }
    np.savez(archive, **arrays)
    return PinnedPredictedProfiles(load_network(archive.getvalue()))


def tiny_network(X, y):
    features = sp.AAC().set_output(transform="pandas").fit_transform(X)
    member = pd.factorize(X["protein"])[0] % 2
    network = sp.NetworkClassifier((4, 4), members=2, max_epochs=2)
    network.fit(features, np.tile(y[:, None], 8), folds=member)
    held_out = [TrainingSet(as_sites(X[member == number]), sides=1) for number in (0, 1)]
    return SiteNetwork([sp.AAC()], network, list("abcdefgh"), held_out)


def proteome_model(X, y, known, trees):
    parts = sp.make_succpred(classifier=trees), sp.make_protein_model(classifier=trees, cv=2)
    labels = y * (pd.factorize(X["protein"])[0] % 3 > 0)
    model = sp.ProteomeModel(*parts).fit(X, labels)
    model.set_params(known=known, evidence_modifications=["acetylation"])
    site, protein = np.random.default_rng(0).uniform(0.1, 0.9, (2, len(X)))
    evidence = model.evidence(X, site, protein)
    return model.set_params(evidence_model=EvidenceModel().fit(evidence, labels, X["protein"]))


def write(folder):
    pd.options.mode.string_storage = "python"  # or the pickled X would need pyarrow
    folder.mkdir()
    (folder / "versions.txt").write_text("".join(f"{p}=={version(p)}\n" for p in PACKAGES))
    X, y = sp.datasets.make_sites(24, length=100, prevalence=0.3)
    source, trees = tiny_source(), LGBMClassifier(n_estimators=5, min_child_samples=5, verbose=-1)
    space = {"num_leaves": (3, 9)}
    known = sp.KnownSites(X, y, modification="acetylation", species="human", year=2020)
    further = [sp.AAIndex(1), sp.CTD(), sp.PositionPropensity(2), sp.KNNScore(2)]
    further += [
        sp.KnownSiteEvidence(known, modification="succinylation"),
        sp.PSSM(1, source=source),
    ]
    models = {
        "success": sp.make_success(flank=2, pssm=source, structure=source, probability=True, cv=2),
        "ifs_lightgbm": sp.make_ifs_lightgbm(
            flank=2, pssm=source, disorder=source, classifier=trees, n_iter=2, search_space=space
        ),
        "success_paper": sp.make_success(flank=1, pssm=source, structure=source, threshold="paper"),
        "ifs_lightgbm_untuned": sp.make_ifs_lightgbm(
            encoders=sp.PseAAC(), classifier=trees, tune=False
        ),
        "succpred": sp.make_succpred(classifier=trees, protease="lys-c"),
        "further_encoders": sp.make_succpred(classifier=trees, encoders=further),
        "protein_model": sp.make_protein_model(classifier=trees),
        "network": sp.make_succpred(classifier=sp.NetworkClassifier((4, 4), max_epochs=2)),
        "transfer": sp.make_transfer(encoders=[sp.PretrainedScores(tiny_network(X, y)), sp.AAC()]),
    }
    models["transfer"].set_params(classifier__estimator__estimator__n_estimators=5)
    models = {name: model.fit(X, y) for name, model in models.items()}
    models["proteome"] = proteome_model(X, y, known, trees)
    for name, model in models.items():
        scores, calls = scores_and_predictions(model, X)
        stored = pickle.dumps((model, X, scores, calls))
        (folder / f"{name}.pickle.xz").write_bytes(lzma.compress(stored))
        sp.save_model(model, folder / f"{name}.succpred")
        X.assign(score=scores, call=calls).to_csv(folder / f"{name}.csv.xz", index=False)

    os.environ["SUCCPRED_CACHE"] = str(folder / "cache")
    (folder / "database.fasta").write_text(f">protein\n{X.sequence[0]}\n")
    np.save(
        folder / "pssm.npy", sp.PsiBlast(folder / "database.fasta").get(X.sequence[:1], "pssm")[0]
    )
    shutil.rmtree(next(folder.glob("cache/*/blast")))
    for lock in folder.rglob("*.lock"):
        lock.unlink()


if __name__ == "__main__":
    write(Path(__file__).with_name(sys.argv[1]))
