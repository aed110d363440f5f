"""The shipped network's log-odds as features."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from succpred.classifiers import NetworkClassifier
from succpred.encoders import SiteEncoder, encode_together
from succpred.models._pretrained import shipped_once
from succpred.sites import Sites, SitesLike, TrainingSet, as_sites

PEPTIDE_FLANK = 15
_PREFIX = "pretrained_"


class SiteNetwork:
    """A fitted network of several modifications, and the proteins that each member never saw.

    It is never changed, so copies and clones share it.
    """

    def __init__(
        self,
        encoders: Sequence[SiteEncoder],
        network: NetworkClassifier,
        modifications: Sequence[str],
        held_out: Sequence[TrainingSet],
    ) -> None:
        self.encoders = encoders
        self.network = network
        self.modifications = modifications
        self.held_out = held_out

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class PretrainedScores(SiteEncoder):
    """The shipped network's log-odds of each of its eight modifications.

    They are succinylation, acetylation, malonylation, crotonylation, ubiquitination,
    2-hydroxyisobutyrylation, glutarylation and sumoylation, each given that the protein carries it.
    A new protein gets the mean of the network's members. One that the network was trained on gets
    the member that never saw its family, so published labels do not show in the features.

    It takes whole proteins, or peptides of 21 residues or more, of which it reads up to 31.

    Parameters
    ----------
    network : SiteNetwork, default=None
        Takes the place of the shipped one. `examples/recipes/site_network.py` trains one.

    Attributes
    ----------
    network_ : SiteNetwork
        It is stored with the encoder, so later releases do not change these features.

    Examples
    --------
    >>> PretrainedScores().fit_transform(["__MSVINMTDLDLAGKRVFIRADLNVPVKDG"]).shape
    (1, 8)
    """

    def __init__(self, network: SiteNetwork | None = None) -> None:
        self.network = network

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Take the network of proteins or that of peptides. Nothing is learned from the data."""
        sites = as_sites(X)
        kind = "site" if sites.peptide_flank is None else "peptide"
        self.network_ = shipped_once(f"{kind}_network") if self.network is None else self.network
        if sites.peptide_flank is not None:
            sites = sites.cut(min(sites.peptide_flank, PEPTIDE_FLANK))
        self.encoders_ = tuple(clone(encoder).fit(sites) for encoder in self.network_.encoders)
        return super().fit(sites)

    def feature_names(self) -> list[str]:
        """Name a column after each modification."""
        return [_PREFIX + name for name in self.network_.modifications]

    def encode(self, sites: Sites) -> np.ndarray:
        """Score each site with the members that never saw it."""
        network, features = self.network_.network, encode_together(self.encoders_, sites)[0]
        odds = network.member_log_odds(
            pd.DataFrame(features, None, network.feature_names_in_, copy=False)
        )
        hits = np.array([fold.hits(sites) for fold in self.network_.held_out])
        # Among a whole protein's many hashes, one can match by chance.
        is_seen = hits.max(axis=0) > (sites.peptide_flank is None)
        unbiased = odds[hits.argmax(axis=0), np.arange(len(sites))]
        return np.where(is_seen[:, None], unbiased, odds.mean(axis=0))


def task_columns(feature_names: Iterable[str]) -> dict[str, int]:
    """Find the columns of a `PretrainedScores` among a union's features, by their modifications.

    If several members have such names, as a user's own column may, the one with the most is taken.
    """
    by_member: dict[str, dict[str, int]] = {}
    for column, name in enumerate(feature_names):
        member, _, own = name.rpartition("__")
        if own.startswith(_PREFIX):
            by_member.setdefault(member, {})[own.removeprefix(_PREFIX)] = column
    return max(by_member.values(), key=len, default={})
