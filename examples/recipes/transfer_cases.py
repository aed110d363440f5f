"""Labelled sites that the network has never seen, and small training sets drawn from them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from site_data import Without, families, proteins, site_table
from site_network import labels, modified_lysines, site_network
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

import succpred as sp
from succpred.models import SiteNetwork
from succpred.splitting import known_groups

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Case:
    """The features of `make_transfer` for one study, and the family of each row."""

    name: str
    modification: str
    features: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray  # proteins, or near-duplicate peptides
    family: np.ndarray

    def splits(self, sites: int | None, count: int) -> Iterator[Split]:
        """Hold out a third of the families, and draw whole groups that have this many sites."""
        for seed in range(count):
            third = np.random.default_rng(seed // 3).integers(3, size=self.family.max() + 1)
            is_held = third[self.family] == seed % 3
            turn = np.random.default_rng(seed).random(self.groups.max() + 1)[self.groups]
            turns = np.sort(turn[self.y & ~is_held])
            last = turns[sites - 1] if sites and sites <= len(turns) else 1
            yield np.flatnonzero(~is_held & (turn <= last)), np.flatnonzero(is_held)

    def untrained(self, split: Split) -> float:
        """Return the AUROC of the network's own task, or for a new modification succinylation's."""
        tasks = self.features.filter(like=f"pretrained_{self.modification}")
        scores = (self.features if tasks.empty else tasks).iloc[split[1], 0]
        return roc_auc_score(self.y[split[1]], scores)

    def transferred(self, classifier: object, split: Split) -> float:
        """Return the AUROC of `make_transfer`'s classifier. Calibration would change no ranking."""
        train, test = split
        fitted = clone(classifier).fit(self.features.iloc[train], self.y[train], self.groups[train])
        return roc_auc_score(self.y[test], fitted.decision_function(self.features.iloc[test]))

    def from_nothing(self, split: Split) -> float:
        """Return the AUROC of `make_succpred`'s trees."""
        (train, test), trees = split, sp.make_succpred()[-1].estimator
        own = self.features.loc[:, ~self.features.columns.str.startswith("pretrained")].to_numpy()
        booster = trees.fit(own[train], self.y[train]).booster_
        return roc_auc_score(self.y[test], booster.predict(own[test]))


def network_without(species: list[str]) -> SiteNetwork:
    """Train the network again, with these species left out of every task."""
    is_left_out = proteins()["species"].isin(species).to_numpy()
    return site_network(labels(Without(families=is_left_out)), "site")


def species_case(species: str, modification: str, network: SiteNetwork) -> Case:
    """Take the lysines of a species' modified proteins, scored by a network that never saw it."""
    rows = modified_lysines()
    is_modified = rows.groupby("owner")[modification].transform("any")
    rows = rows[is_modified & (proteins()["species"].to_numpy()[rows["owner"]] == species)]
    encoders = sp.make_transfer()["features"].set_params(pretrainedscores__network=network)
    features, owner = encoders.fit_transform(site_table(rows)), rows["owner"].to_numpy()
    y = rows[modification].to_numpy()
    return Case(f"{species}, {modification}", modification, features, y, owner, families()[owner])


def benchmark_case(modification: str) -> Case:
    """Take the training part of a benchmark, whose modification the shipped network lacks."""
    X, y = sp.datasets.fetch_benchmark(modification, "train", return_X_y=True)
    features, groups = sp.make_transfer()["features"].fit_transform(X), known_groups(X)
    return Case(modification, modification, features, y == 1, groups, groups)
