"""Train the site network on eight modifications at once, as one task each.

All of its training data can be downloaded.
"""

from functools import cache

import numpy as np
import pandas as pd
from site_data import (
    MODIFICATIONS,
    NOTHING,
    SUCCINYLATION,
    LeftOut,
    cached,
    cluster_folds,
    lysines,
    proteins,
    site_table,
)
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

import succpred as sp
from succpred.classifiers import NetworkClassifier
from succpred.models import SiteNetwork
from succpred.sites import TrainingSet, as_sites

PEPTIDE_FLANK = 15
NETWORKS = {"site": NetworkClassifier(), "peptide": NetworkClassifier((64, 32))}
SUCCINYLATION_WEIGHT = 1.5
ENCODERS = [sp.TrypticContext(), sp.PeptideComposition(), sp.WindowProperties()]
ENCODERS += [sp.OneHotWindow(2), sp.ProteinComposition(), sp.ProteinSize()]


@cache
def modified_lysines() -> pd.DataFrame:
    """Return every lysine of the proteins with any site, except hasan test and its homologues."""
    table = lysines()
    is_modified = table[MODIFICATIONS].any(axis=1).groupby(table["owner"]).transform("any")
    table = table[is_modified & ~proteins()["is_test"].to_numpy()[table["owner"]]]
    # An isoform too different for the homology search can still share a window with a test protein.
    test = TrainingSet(as_sites(sp.datasets.fetch_hasan("test").data))
    is_shared = test.holds(as_sites(site_table(table))).to_numpy(bool)
    return table[~table["owner"].isin(table["owner"][is_shared])]


def labels(without: LeftOut = NOTHING) -> pd.DataFrame:
    """Return the labels, with a column for each modification (task).

    A lysine has a label for a task only if its protein has a site of that modification, and is NaN
    otherwise.
    """
    rows = modified_lysines()
    has_label = rows.groupby("owner")[MODIFICATIONS].transform("any").to_numpy(copy=True)
    has_label[without.everything[rows["owner"]]] = False
    has_label[(without.succinylation | without.succinylation_in)[rows["owner"]], 0] = False
    has_label[(proteins()["species"] == without.acetylation_of).to_numpy()[rows["owner"]], 1] = (
        False
    )
    return rows[MODIFICATIONS].astype(np.float32).where(has_label)[has_label.any(axis=1)]


def model_input(index: pd.Index, kind: str) -> pd.DataFrame:
    """Return these lysines as a site table (`kind="site"`) or as peptides (`"peptide"`)."""
    X = site_table(modified_lysines().loc[index])
    if kind == "site":
        return X
    return X[["protein"]].assign(peptide=as_sites(X).peptides(PEPTIDE_FLANK))


def held_out_by(y: pd.DataFrame, network: NetworkClassifier) -> np.ndarray:
    """Return for each row the network of the ensemble that is not trained on its cluster."""
    return cluster_folds(network.members, seed=1)[modified_lysines().loc[y.index, "owner"]]


@cached
def trained(y: pd.DataFrame, kind: str, network: NetworkClassifier) -> NetworkClassifier:
    """Fit the ensemble of networks on all tasks."""
    union = sp.encoders.encoder_union(ENCODERS).set_output(transform="pandas")
    features = clone(union).fit_transform(model_input(y.index, kind))
    weights = np.where(y[SUCCINYLATION].notna(), SUCCINYLATION_WEIGHT, 1)
    owner = modified_lysines().loc[y.index, "owner"]
    return clone(network).fit(features, y, owner, weights, held_out_by(y, network))


def site_model(
    y: pd.DataFrame, modification: str = SUCCINYLATION, kind: str = "site", **changes: object
) -> Pipeline:
    """Return a fitted `make_succpred` for one of the modifications that the network learned."""
    template = clone(NETWORKS[kind]).set_params(**changes)
    head = trained(y, kind, template).for_task(y.columns.get_loc(modification))
    own = y[modification].dropna().astype(int)
    X = model_input(own.index, kind)
    X = X.assign(modification=modification)
    # The network is already calibrated on held-out clusters, so this fit only sets the decision
    # threshold. The parameters are then restored, so that a clone trains from scratch.
    model = sp.make_succpred(encoders=ENCODERS, classifier=FrozenEstimator(head))
    folds = model["classifier"].cv
    model.set_params(classifier__cv=None).fit(X, own)
    return model.set_params(classifier__estimator=template, classifier__cv=folds)


def site_network(y: pd.DataFrame, kind: str) -> SiteNetwork:
    """Return the network and each member's held-out proteins, for `PretrainedScores`."""
    network = trained(y, kind, NETWORKS[kind])
    member = held_out_by(y, network)
    held_out = [
        TrainingSet(as_sites(model_input(y.index[member == number], "site")), sides=1)
        for number in range(network.members)
    ]
    return SiteNetwork(ENCODERS, network, list(y.columns), held_out)
