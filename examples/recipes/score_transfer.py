"""Compare designs of `make_transfer`, and print its figures. All but `curve` need MMseqs2.

    python examples/recipes/score_transfer.py [choose] [species] [curve] [leakage]

The hyperparameters are chosen on yeast, M. tuberculosis, mouse and the benchmarks' training sets.
The reported figures come from three other species and the benchmarks' test sets.
"""

import sys
from contextlib import ExitStack
from functools import partial
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
from site_data import (
    CORYNEBACTERIUM,
    E_COLI,
    MOUSE,
    SUCCINYLATION,
    TUBERCULOSIS,
    VIBRIO,
    YEAST,
    LeftOut,
    cluster_folds,
)
from site_network import labels, model_input, modified_lysines, site_network
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from transfer_cases import Case, benchmark_case, network_without, species_case

import succpred as sp
from succpred.sites import TrainingSet, as_sites
from succpred.splitting import known_groups

NEW_MODIFICATIONS = ["lactylation", "beta-hydroxybutyrylation"]
# Each variant changes parameters of the classifier, or constants ("module.NAME") that it uses.
# "Unnamed" means that the model is not told which modification it is fitted on.
VARIANTS = {
    "default": {},
    "every modification as new": {"modification": "none of the tasks"},
    "unnamed": {"modification": "auto"},
    "unnamed, prior 0.6": {"modification": "auto", "_transfer_classifier.UNNAMED_PRIOR": 0.6},
    "unnamed, no random intercepts": {
        "modification": "auto",
        "_task_weights.PROTEIN_VARIANCE": 1e-6,
    },
    "named, prior 0.9": {"_transfer_classifier.NAMED_PRIOR": 0.9},
    "only the modification's own task": {"_task_weights.OWN_FRACTION": 1.0},
    "a weak prior, if known": {"_task_weights.KNOWN_PRECISION": 10.0},
    "a weak prior, if new": {"alpha": 2},
    "one tree": {"estimator__n_estimators": 1},
    "three times the trees": {
        "_transfer_classifier.KNOWN_TREES": 4.5,
        "_transfer_classifier.NEW_TREES": 105.0,
    },
    "best splits, not random ones": {"estimator__extra_trees": False},
    "larger leaves": {"estimator__min_child_samples": 40},
}


def choose() -> None:
    """Print each variant's gain in AUROC over the pretrained network alone, in thousandths."""
    microbes, mammal = network_without([YEAST, TUBERCULOSIS]), network_without([MOUSE])
    cases = [
        species_case(YEAST, SUCCINYLATION, microbes),
        species_case(TUBERCULOSIS, SUCCINYLATION, microbes),
        species_case(TUBERCULOSIS, "acetylation", microbes),
        species_case(MOUSE, SUCCINYLATION, mammal),
        species_case(MOUSE, "malonylation", mammal),
        *map(benchmark_case, NEW_MODIFICATIONS),
    ]
    for sites in (30, 100):
        gains = {(n, c.name): gain(c, VARIANTS[n], sites) for n, c in product(VARIANTS, cases)}
        table = pd.Series(gains).unstack(sort=False).rename(columns=short_name)
        print(f"{sites} sites\n{(1000 * table).round(1).to_string()}", flush=True)


def gain(case: Case, variant: dict, sites: int) -> float:
    classifier = sp.make_transfer()[-1].estimator.set_params(modification=case.modification)
    with ExitStack() as stack:
        for name, value in variant.items():
            if "." in name:
                stack.enter_context(patch(f"succpred.models.{name}", value))
            else:
                classifier.set_params(**{name: value})
        splits = case.splits(sites, 24 if sites < 100 else 6)  # enough to include rare bad samples
        return np.mean([case.transferred(classifier, s) - case.untrained(s) for s in splits])


def short_name(name: str) -> str:
    return " ".join(word[:4] for word in name.replace(",", "").split()[-2:])


def species() -> None:
    """Print the learning curves of known modifications, in species left out of the network."""
    studies = {
        E_COLI: [SUCCINYLATION, "acetylation"],
        VIBRIO: [SUCCINYLATION],
        CORYNEBACTERIUM: [SUCCINYLATION, "acetylation"],
    }
    unnamed = sp.make_transfer()[-1].estimator
    for name, modifications in studies.items():
        network = network_without([name])
        for modification in modifications:
            case = species_case(name, modification, network)
            models = {
                "make_transfer": partial(
                    case.transferred, clone(unnamed).set_params(modification=modification)
                ),
                "unnamed": partial(case.transferred, unnamed),
                "make_succpred": case.from_scratch,
            }
            print(f"{case.name}: {case.y.sum():,} sites, of which two thirds can be trained on")
            print(learning_curve(case, models).round(4).to_string(), flush=True)


def learning_curve(case: Case, models: dict) -> pd.DataFrame:
    """Average the AUROC over six training samples of each size, on the same six test sets."""
    rows = {"none": {"make_transfer": np.mean([case.untrained(s) for s in case.splits(None, 6)])}}
    for sites in (10, 30, 100, 300, None):
        splits = list(case.splits(sites, 6))
        rows[sites or "all"] = {n: np.mean([*map(auroc, splits)]) for n, auroc in models.items()}
    return pd.DataFrame(rows).T


def draw(y: np.ndarray, sites: int | None, seed: int) -> np.ndarray:
    """Sample this many modified sites, and the same fraction of the unmodified lysines."""
    random, fraction = np.random.default_rng(seed), 1 if sites is None else sites / y.sum()
    rows = [random.permutation(np.flatnonzero(y == label)) for label in (0, 1)]
    return np.concatenate([part[: round(fraction * len(part))] for part in rows])


def curve() -> None:
    """Print learning curves for new modifications: five samples per size, on the test set."""
    for name in NEW_MODIFICATIONS:
        X, y = sp.datasets.fetch_benchmark(name, "train", return_X_y=True)
        X_test, y_test = sp.datasets.fetch_benchmark(name, "test", return_X_y=True)
        untrained = sp.load_pretrained("peptide").predict_proba(X_test)[:, 1]
        print(f"{name}, no sites: {roc_auc_score(y_test, untrained):.4f}")
        unnamed = X.drop(columns="modification")
        runs = [(sp.make_succpred(), X), (sp.make_transfer(), X), (sp.make_transfer(), unnamed)]
        for sites in (10, 30, 100, 300, None):
            means = []
            for model, given in runs:
                model.set_params(classifier__cv=None)  # skip calibration: AUROC is the same
                draws = [draw(y, sites, seed) for seed in range(5 if sites else 1)]
                fits = (model.fit(given.iloc[rows], y[rows]) for rows in draws)
                means.append(
                    np.mean([roc_auc_score(y_test, f.predict_proba(X_test)[:, 1]) for f in fits])
                )
            figures = "make_succpred {:.4f}, make_transfer {:.4f}, unnamed {:.4f}".format(*means)
            print(f"{name}, {sites or y.sum()} sites: {figures}", flush=True)


def leakage() -> None:
    """Check whether the pretrained network's memorisation inflates cross-validation on PLMD.

    Compare it with networks that are retrained without each test fold's homology clusters.
    """
    X, y = sp.datasets.fetch_plmd(return_X_y=True)
    cluster_fold, rows = cluster_folds(3), modified_lysines()
    parts = (rows.index[cluster_fold[rows["owner"]] == number] for number in range(3))
    hits = np.array(
        [TrainingSet(as_sites(model_input(p, "site"))).hits(as_sites(X)) for p in parts]
    )
    fold = np.where(hits.max(axis=0) > 1, hits.argmax(axis=0), known_groups(X) % 3)
    model = sp.make_transfer().set_params(classifier__cv=None)
    pretrained = cross_val_score(model, X, y, cv=PredefinedSplit(fold), scoring="roc_auc")
    print(f"pretrained network: {pretrained.mean():.4f}", flush=True)
    aurocs = []
    for number in range(3):
        network = site_network(labels(LeftOut(clusters=cluster_fold == number)), "site")
        model.set_params(features__pretrainedscores__network=network)
        scores = model.fit(X[fold != number], y[fold != number]).predict_proba(X[fold == number])
        aurocs.append(roc_auc_score(y[fold == number], scores[:, 1]))
    print(f"networks without the test clusters: {np.mean(aurocs):.4f}")


PARTS = {"choose": choose, "species": species, "curve": curve, "leakage": leakage}
if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(f"== {part}")
        PARTS[part]()
