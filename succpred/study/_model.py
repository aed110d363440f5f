"""The model of a study: transfer, inside a ProteomeModel if there is a proteome to learn from."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from succpred.evaluation import Evaluation, evaluate
from succpred.io import label_proteins
from succpred.models import ProteomeModel
from succpred.pipelines import make_detectability_baseline, make_protein_model, make_transfer
from succpred.sequences import ProteinsLike
from succpred.sites import (
    SitesLike,
    as_sites,
    check_aligned,
    is_whole_proteome,
    positive_mask,
    protein_groups,
)
from succpred.study._thinning import ThinnedClassifier, quick_trees

# Enough for each of five folds, and of the model's inner ones, to hold both classes.
MIN_PROTEINS, MIN_SITES, MODEL_FLANK = 15, 30, 10
MANY_SITES = 3000  # from which trees overfit too little for their threshold to need inner folds
MAX_UNMODIFIED = 3000  # proteins to train on; a larger proteome is sampled


class ProteomeSample(NamedTuple):
    """A study's lysines and those of unmodified proteins, weighted to stand for the proteome."""

    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray


def why_no_model(X: SitesLike, y: Any) -> str:
    """Say why a report on this study would have no model. The text is empty if it would."""
    check_aligned(X, y)
    sites, positive = as_sites(X), positive_mask(y, both_classes=False)
    proteins = protein_groups(X, sites)
    if (sites.peptide_flank or MODEL_FLANK) < MODEL_FLANK:
        return f"A model needs whole proteins, or peptides of {2 * MODEL_FLANK + 1} residues."
    for name, rows in {"sites": positive, "unmodified lysines": ~positive}.items():
        if (count := len(np.unique(proteins[rows]))) < MIN_PROTEINS:
            found = f"these are in {count}" if count else "there are none"
            return f"A model needs {name} in {MIN_PROTEINS} proteins or more, and {found}."
        if rows.sum() < MIN_SITES:
            return f"A model needs {MIN_SITES} {name} or more, and there are {rows.sum()}."
    return ""


def unfitted_site_model(n_sites: int, modification: str, protease: str, seed: Any) -> Any:
    """Make a transfer that fits quickly: with two inner folds, and half the trees at most."""
    model = make_transfer(protease=protease, modification=modification, cv=2, random_state=seed)
    trees = model["classifier"].estimator.estimator
    trees.set_params(n_estimators=trees.n_estimators // 2)
    if n_sites >= MANY_SITES:  # a smaller study would not have grown them all
        trees.set_params(learning_rate=2 * trees.learning_rate)
    return model


def proteome_sample(
    X: pd.DataFrame, y: np.ndarray, proteome: ProteinsLike | None
) -> ProteomeSample | None:
    """Return what a `ProteomeModel` learns from, if the proteome or X itself is a whole one."""
    if proteome is not None:
        if "sequence" not in X:
            raise ValueError("proteome= needs a study of whole proteins, and these are peptides.")
        X, y = label_proteins(proteome, X, y, every_lysine=True)
    sites = as_sites(X)
    unmodified = np.flatnonzero(np.bincount(sites.owner, y) == 0)
    if len(unmodified) < MIN_PROTEINS or not is_whole_proteome(sites, y):
        if proteome is not None:
            warnings.warn(
                f"Only {len(unmodified):,} of the {len(sites.starts):,} proteins have no site, so "
                "they are not a whole proteome. The study's model is a site model alone.",
                stacklevel=3,
            )
        return None
    # Evenly by length, on which both the chance of a site and the number of lysines depend.
    unmodified = unmodified[np.argsort((sites.ends - sites.starts)[unmodified], kind="stable")]
    step = max(len(unmodified) / MAX_UNMODIFIED, 1)
    weights = np.ones(len(sites.starts))
    weights[unmodified] = 0
    weights[unmodified[np.arange(step / 2, len(unmodified), step).astype(int)]] = step
    kept = weights[sites.owner] > 0
    # Without attrs or unused sequences, which a stored report would otherwise keep.
    table = X[kept].astype({"sequence": object}).astype({"sequence": "category"})
    table.attrs = {}
    return ProteomeSample(table, y[kept].astype(int), weights[sites.owner][kept])


def fit_proteome_model(site_model: Any, sample: ProteomeSample, seed: Any) -> ProteomeModel:
    """Fit a site model together with a quick protein model."""
    trees = quick_trees(seed, 120, 12, learning_rate=0.07, colsample_bytree=0.3)
    protein_model = make_protein_model(classifier=trees, cv=3, random_state=seed)
    model = ProteomeModel(site_model, protein_model)
    return model.fit(sample.X, sample.y, sample_weight=sample.weights)


def cross_validated(
    model: Any, X: pd.DataFrame, positive: np.ndarray, n_jobs: int | None, seed: Any
) -> Evaluation:
    """Cross-validate a quicker form of the study's site model, and of the baseline."""
    proteins, cv = protein_groups(X, as_sites(X)), 2 if positive.sum() < MANY_SITES else None

    def quick(template: Any, classifier: Any) -> Any:
        # These encoders learn nothing, so every fold can share their features.
        features = clone(template)[:2].fit_transform(X).set_axis(proteins)
        encoder = FunctionTransformer(lambda rows: features.iloc[rows["row_number"].to_numpy()])
        return make_pipeline(encoder, ThinnedClassifier(classifier, cv=cv))

    facts = model["sites"]
    transfer = clone(model["classifier"].estimator)
    transfer.set_params(
        modification=facts.modification,
        estimator__n_estimators=100,
        estimator__learning_rate=2.5 * transfer.estimator.learning_rate,
        estimator__colsample_bytree=0.2,
        estimator__subsample_for_bin=3000,
    )
    baseline = make_detectability_baseline(protease=facts.protease)
    name = "detectability baseline" + " (peptide only)" * ("sequence" not in X)
    models = {
        "this study's model": quick(model, transfer),
        name: quick(baseline, quick_trees(seed, 150, 24, colsample_bytree=0.4)),
    }
    numbered = X.assign(row_number=np.arange(len(X)))
    return evaluate(models, numbered, positive, baseline=False, n_jobs=n_jobs, random_state=seed)
