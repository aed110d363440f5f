"""An encoder whose features are the log-odds of the pretrained network."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from succpred.classifiers import NetworkClassifier
from succpred.encoders import SiteEncoder, encode_together
from succpred.models._pretrained import cached_pretrained
from succpred.sites import Sites, SitesLike, TrainingSet, as_sites

PEPTIDE_FLANK = 15
_PREFIX = "pretrained_"


class SiteNetwork:
    """A fitted multi-task network, with its encoders and the proteins that each member held out.

    The network is an ensemble. `held_out` has one record for each member, of the proteins that the
    member was not trained on. The object is never changed, so copies and clones share it.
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
    """Encode each lysine by the pretrained network's log-odds of eight modifications.

    They are succinylation, acetylation, malonylation, crotonylation, ubiquitination,
    2-hydroxyisobutyrylation, glutarylation and sumoylation. Each assumes that the protein has at
    least one site of that modification.

    The network is an ensemble, and a new protein gets the mean of its members. A protein that was
    in the network's training data is scored only by the member that was trained without its
    homology cluster. This prevents the published labels from leaking into the features.

    It accepts whole proteins, or peptides of at least 21 residues. Of longer peptides it reads the
    central 31 residues.

    Read more in the [user guide](../training.md#how-transfer-works).

    Parameters
    ----------
    network : SiteNetwork, default=None
        Replaces the pretrained network. `examples/recipes/site_network.py` trains one.

    Attributes
    ----------
    network_ : SiteNetwork
        The network. It is stored with the encoder, so a later release cannot change the features.

    Examples
    --------
    >>> PretrainedScores().fit_transform(["__MSVINMTDLDLAGKRVFIRADLNVPVKDG"]).shape
    (1, 8)
    """

    def __init__(self, network: SiteNetwork | None = None) -> None:
        self.network = network

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Load the network for whole proteins or for peptides. Nothing is learned from the data.

        Parameters
        ----------
        X : site table or peptides of shape (n_sites,)
            The training sites. Only their kind, and the length of peptides, is used.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted encoder.
        """
        sites = as_sites(X)
        kind = "site" if sites.peptide_flank is None else "peptide"
        self.network_ = (
            cached_pretrained(f"{kind}_network") if self.network is None else self.network
        )
        if sites.peptide_flank is not None:
            sites = sites.cut(min(sites.peptide_flank, PEPTIDE_FLANK))
        self.encoders_ = tuple(clone(encoder).fit(sites) for encoder in self.network_.encoders)
        return super().fit(sites)

    def feature_names(self) -> list[str]:
        """Return one name for each modification, such as `pretrained_succinylation`."""
        return [_PREFIX + name for name in self.network_.modifications]

    def encode(self, sites: Sites) -> np.ndarray:
        """Return the log-odds, of shape (n_sites, n_modifications)."""
        network, features = self.network_.network, encode_together(self.encoders_, sites)[0]
        odds = network.member_log_odds(
            pd.DataFrame(features, None, network.feature_names_in_, copy=False)
        )
        hits = np.array([fold.hits(sites) for fold in self.network_.held_out])
        # A whole protein has many fingerprints, and one may match by chance, so it needs two.
        is_seen = hits.max(axis=0) > (sites.peptide_flank is None)
        unbiased = odds[hits.argmax(axis=0), np.arange(len(sites))]
        return np.where(is_seen[:, None], unbiased, odds.mean(axis=0))


def task_columns(feature_names: Iterable[str]) -> dict[str, int]:
    """Return the index of each modification's column of `PretrainedScores` among these features.

    A user's own column may have such a name too, so the encoder with the most of them is used.
    """
    by_encoder: dict[str, dict[str, int]] = {}
    for column, name in enumerate(feature_names):
        encoder, _, feature = name.rpartition("__")
        if feature.startswith(_PREFIX):
            by_encoder.setdefault(encoder, {})[feature.removeprefix(_PREFIX)] = column
    return max(by_encoder.values(), key=len, default={})
