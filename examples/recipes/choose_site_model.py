"""Measure each design choice of the pretrained models, on training data only. Needs MMseqs2.

python examples/recipes/choose_site_model.py [sites] [constants] [proteins] [trees]
"""

import sys
import time
from unittest.mock import patch

import numpy as np
import pandas as pd
from protein_stage import protein_classifier, protein_training_set, species_features
from score_shipped_models import show_scores
from site_data import (
    SUCCINYLATION,
    TUBERCULOSIS,
    YEAST,
    LeftOut,
    cluster_folds,
    site_counts,
    site_table,
)
from site_network import labels, modified_lysines, site_model, trained
from sklearn.base import clone
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import cross_val_predict

import succpred as sp
from succpred.classifiers import _descent, _network


def split() -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, np.ndarray]:
    """Hold out a third of the homology clusters from every task.

    Returns the training labels of all tasks, X and y for succinylation, and a mask of the held-out
    rows of X.
    """
    is_held = cluster_folds(3) == 0
    rows = modified_lysines().loc[labels()[SUCCINYLATION].dropna().index]
    X, y = site_table(rows), rows[SUCCINYLATION].to_numpy()
    return labels(LeftOut(clusters=is_held)), X, y, is_held[rows["owner"]]


def compare(models: dict, X: pd.DataFrame, y: np.ndarray) -> None:
    scores = {name: model.predict_proba(X)[:, 1] for name, model in models.items()}
    differences = show_scores(scores, X, y).differences("pretrained design")
    print(differences.query("metric in ['auroc', 'within_protein_auroc']").round(3).to_string())


def compare_site_models() -> None:
    training_labels, X, y, test = split()
    models = {
        "pretrained design": site_model(training_labels),
        "five members": site_model(training_labels, members=5),
        "succinylation only": site_model(training_labels[[SUCCINYLATION]].dropna()),
        "make_succpred": sp.make_succpred(cv=2).fit(X[~test], y[~test]),
    }
    compare(models, X[test], y[test])


def compare_constants() -> None:
    """Change one of the network's constants at a time."""
    training_labels, X, y, test = split()
    models = {"pretrained design": site_model(training_labels)}
    changes = [(_network, "_PRIOR_ROWS", 5), (_network, "_PREVALENCE_HIDDEN", (8, 8))]
    for module, name, value in [*changes, (_descent, "DECAY", 9e-4)]:
        with patch.object(module, name, value), patch("site_network.trained", trained.func):
            models[f"{name} = {value}"] = site_model(training_labels)
    compare(models, X[test], y[test])


def compare_protein_features() -> None:
    """Compare sets of features in yeast and M. tuberculosis. Other species are kept for tests."""
    for species in (YEAST, TUBERCULOSIS):
        without = LeftOut(succinylation_of=species)
        rows, y = protein_training_set(SUCCINYLATION, without)
        test, modified = (
            species_features(SUCCINYLATION, species, without),
            site_counts()[SUCCINYLATION] > 0,
        )
        for name, dropped in {
            "composition": "words_",
            "k-mers, without abundance and location": "abundance|mitochondrion",
            "k-mers": "^$",
        }.items():
            kept = rows.columns[~rows.columns.str.contains(dropped)]
            trees = protein_classifier(rows[kept], y)
            for case in ("own species", "homologues only"):
                part = test.loc[case, kept]
                given = modified[part.index], trees.predict_proba(part)[:, 1]
                figures = f"{roc_auc_score(*given):.3f} / {average_precision_score(*given):.3f}"
                print(f"{species}, {name}, {case}: AUROC / AUPRC {figures}", flush=True)


def compare_tree_counts() -> None:
    """Compare `make_succpred` with a slower version, in folds by cluster on hasan train."""
    test = sp.datasets.fetch_hasan("test").data
    X, y = sp.drop_homologues(*sp.datasets.fetch_hasan("train", return_X_y=True), test)
    folds, model = list(sp.ProteinKFold(3, identity=0.3).split(X, y)), sp.make_succpred()
    longer = clone(model).set_params(classifier__cv=5)
    longer[-1].estimator.set_params(n_estimators=700, num_leaves=24, learning_rate=0.03)
    features, scores = model["features"].fit_transform(X), {}
    for name, form in {"default": model, "700 trees, 5 inner folds": longer}.items():
        trees = form[-1].estimator
        scores[name] = cross_val_predict(trees, features, y, cv=folds, method="predict_proba")[:, 1]
        start = time.process_time()
        form.fit(X, y)
        print(f"{name}: {time.process_time() - start:.0f} s of CPU to fit")
    print(show_scores(scores, X, y).differences("default").xs("auroc", level=1).round(4))


PARTS = {
    "sites": compare_site_models,
    "constants": compare_constants,
    "proteins": compare_protein_features,
    "trees": compare_tree_counts,
}
for part in sys.argv[1:] or PARTS:
    print(f"== {part}")
    PARTS[part]()
