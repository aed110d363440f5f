"""Building, fitting and cross-validating the model in a study's report.

The model is a faster `make_transfer`. If a whole proteome is available, it is wrapped in a
`ProteomeModel`.
"""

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
from succpred.study._subsampling import SubsampledClassifier, quick_trees

# Enough for all five folds, and the model's inner folds, to contain both classes.
MIN_PROTEINS, MIN_SITES, MODEL_FLANK = 15, 30, 10
# With this many sites LightGBM overfits so little that its threshold needs no inner folds.
MANY_SITES = 3000
MAX_UNMODIFIED = 3000  # the most unmodified proteins to train on; more are subsampled


class ProteomeSample(NamedTuple):
    """The lysines of modified and of sampled unmodified proteins, weighted as in the proteome."""

    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray


def why_no_model(X: SitesLike, y: Any) -> str:
    """Return the reason why a model cannot be fitted on this study, or "" if it can."""
    check_aligned(X, y)
    sites, positive = as_sites(X), positive_mask(y, both_classes=False)
    proteins = protein_groups(X, sites)
    if (sites.peptide_flank or MODEL_FLANK) < MODEL_FLANK:
        return f"A model needs whole proteins, or peptides of {2 * MODEL_FLANK + 1} residues."
    for name, rows in {"sites": positive, "unmodified lysines": ~positive}.items():
        if (count := len(np.unique(proteins[rows]))) < MIN_PROTEINS:
            found = f"has them in only {count}" if count else "has none"
            return f"A model needs {name} in {MIN_PROTEINS} proteins or more; this study {found}."
        if rows.sum() < MIN_SITES:
            return f"A model needs {MIN_SITES} {name} or more; this study has {rows.sum()}."
    return ""


def unfitted_site_model(n_sites: int, modification: str, protease: str, seed: Any) -> Any:
    """Make a faster `make_transfer`, with two inner folds and half the maximum number of trees."""
    model = make_transfer(protease=protease, modification=modification, cv=2, random_state=seed)
    trees = model["classifier"].estimator.estimator
    trees.set_params(n_estimators=trees.n_estimators // 2)
    if n_sites >= MANY_SITES:  # only a study this large would have grown all the trees
        trees.set_params(learning_rate=2 * trees.learning_rate)
    return model


def proteome_sample(
    X: pd.DataFrame, y: np.ndarray, proteome: ProteinsLike | None
) -> ProteomeSample | None:
    """Return the training data for a `ProteomeModel`, or None without a whole proteome.

    The proteome is `proteome` if that is given, and otherwise X itself.
    """
    if proteome is not None:
        if "sequence" not in X:
            raise ValueError(
                "proteome= needs a study of whole proteins, but these are peptides. Read the sites "
                "with fasta=, or leave out proteome=."
            )
        X, y = label_proteins(proteome, X, y, every_lysine=True)
    sites = as_sites(X)
    unmodified = np.flatnonzero(np.bincount(sites.owner, y) == 0)
    if len(unmodified) < MIN_PROTEINS or not is_whole_proteome(sites, y):
        if proteome is not None:
            warnings.warn(
                f"Only {len(unmodified):,} of the {len(sites.starts):,} proteins have no site, so "
                "they are not a whole proteome. The study's model will learn which lysines are "
                "modified, but not which proteins are.",
                stacklevel=3,
            )
        return None
    # Sample evenly by length, which affects both the number of lysines and the odds of a site.
    unmodified = unmodified[np.argsort((sites.ends - sites.starts)[unmodified], kind="stable")]
    step = max(len(unmodified) / MAX_UNMODIFIED, 1)
    weights = np.ones(len(sites.starts))
    weights[unmodified] = 0
    weights[unmodified[np.arange(step / 2, len(unmodified), step).astype(int)]] = step
    kept = weights[sites.owner] > 0
    # Drop attrs and unused sequences, which would otherwise be pickled with the report.
    table = X[kept].astype({"sequence": object}).astype({"sequence": "category"})
    table.attrs = {}
    return ProteomeSample(table, y[kept].astype(int), weights[sites.owner][kept])


def fit_proteome_model(site_model: Any, sample: ProteomeSample, seed: Any) -> ProteomeModel:
    """Fit a `ProteomeModel` made of the site model and a fast protein model."""
    trees = quick_trees(seed, 120, 12, learning_rate=0.07, colsample_bytree=0.3)
    protein_model = make_protein_model(classifier=trees, cv=3, random_state=seed)
    model = ProteomeModel(site_model, protein_model)
    return model.fit(sample.X, sample.y, sample_weight=sample.weights)


def cross_validate_study(
    model: Any, X: pd.DataFrame, positive: np.ndarray, n_jobs: int | None, seed: Any
) -> Evaluation:
    """Cross-validate faster versions of the study's site model and the detectability baseline."""
    proteins, cv = protein_groups(X, as_sites(X)), 2 if positive.sum() < MANY_SITES else None

    def quick(template: Any, classifier: Any) -> Any:
        # These encoders learn nothing from the data, so encoding once for all folds leaks nothing.
        features = clone(template)[:2].fit_transform(X).set_axis(proteins)
        encoder = FunctionTransformer(lambda rows: features.iloc[rows["row_number"].to_numpy()])
        return make_pipeline(encoder, SubsampledClassifier(classifier, cv=cv))

    indexer = model["sites"]
    transfer = clone(model["classifier"].estimator)
    transfer.set_params(
        modification=indexer.modification,
        estimator__n_estimators=100,
        estimator__learning_rate=2.5 * transfer.estimator.learning_rate,
        estimator__colsample_bytree=0.2,
        estimator__subsample_for_bin=3000,
    )
    baseline = make_detectability_baseline(protease=indexer.protease)
    name = "detectability baseline" + " (peptide only)" * ("sequence" not in X)
    models = {
        "this study's model": quick(model, transfer),
        name: quick(baseline, quick_trees(seed, 150, 24, colsample_bytree=0.4)),
    }
    numbered = X.assign(row_number=np.arange(len(X)))
    return evaluate(models, numbered, positive, baseline=False, n_jobs=n_jobs, random_state=seed)
