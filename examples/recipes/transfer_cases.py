"""Studies that the network was not trained on, and small training sets sampled from them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from site_data import LeftOut, clusters, proteins, site_table
from site_network import labels, modified_lysines, site_network
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

import succpred as sp
from succpred.models import SiteNetwork
from succpred.splitting import known_groups

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Case:
    """The features of `make_transfer` for one study, and each row's homology cluster."""

    name: str
    modification: str
    features: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray  # proteins, or near-duplicate peptides
    cluster: np.ndarray

    def splits(self, sites: int | None, count: int) -> Iterator[Split]:
        """Yield `count` pairs of training and test rows.

        A third of the clusters are the test set. Whole groups are drawn from the rest, in random
        order, until they hold `sites` modified sites. With None, all of the rest are used.
        """
        for seed in range(count):
            third = np.random.default_rng(seed // 3).integers(3, size=self.cluster.max() + 1)
            is_held = third[self.cluster] == seed % 3
            order = np.random.default_rng(seed).random(self.groups.max() + 1)[self.groups]
            site_order = np.sort(order[self.y & ~is_held])
            last = site_order[sites - 1] if sites and sites <= len(site_order) else 1
            yield np.flatnonzero(~is_held & (order <= last)), np.flatnonzero(is_held)

    def untrained(self, split: Split) -> float:
        """Return the network's AUROC with no fitting. A new modification uses succinylation's."""
        tasks = self.features.filter(like=f"pretrained_{self.modification}")
        scores = (self.features if tasks.empty else tasks).iloc[split[1], 0]
        return roc_auc_score(self.y[split[1]], scores)

    def transferred(self, classifier: object, split: Split) -> float:
        """Return the AUROC of `make_transfer`'s classifier, which calibration would not change."""
        train, test = split
        fitted = clone(classifier).fit(self.features.iloc[train], self.y[train], self.groups[train])
        return roc_auc_score(self.y[test], fitted.decision_function(self.features.iloc[test]))

    def from_scratch(self, split: Split) -> float:
        """Return the AUROC of `make_succpred`'s LightGBM, without the pretrained features."""
        (train, test), trees = split, sp.make_succpred()[-1].estimator
        own = self.features.loc[:, ~self.features.columns.str.startswith("pretrained")].to_numpy()
        booster = trees.fit(own[train], self.y[train]).booster_
        return roc_auc_score(self.y[test], booster.predict(own[test]))


def network_without(species: list[str]) -> SiteNetwork:
    """Train the network again, with these species left out of every task."""
    is_left_out = proteins()["species"].isin(species).to_numpy()
    return site_network(labels(LeftOut(clusters=is_left_out)), "site")


def species_case(species: str, modification: str, network: SiteNetwork) -> Case:
    """Take the lysines of a species' modified proteins. `network` must not be trained on it."""
    rows = modified_lysines()
    is_modified = rows.groupby("owner")[modification].transform("any")
    rows = rows[is_modified & (proteins()["species"].to_numpy()[rows["owner"]] == species)]
    encoders = sp.make_transfer()["features"].set_params(pretrainedscores__network=network)
    features, owner = encoders.fit_transform(site_table(rows)), rows["owner"].to_numpy()
    y = rows[modification].to_numpy()
    return Case(f"{species}, {modification}", modification, features, y, owner, clusters()[owner])


def benchmark_case(modification: str) -> Case:
    """Take the training set of a benchmark whose modification is new to the network."""
    X, y = sp.datasets.fetch_benchmark(modification, "train", return_X_y=True)
    features, groups = sp.make_transfer()["features"].fit_transform(X), known_groups(X)
    return Case(modification, modification, features, y == 1, groups, groups)
