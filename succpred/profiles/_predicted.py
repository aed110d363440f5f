"""The default source: a small network that ships in the wheel."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator

from succpred.profiles._base import checked_request
from succpred.profiles._cache import Tracks, cached_tracks
from succpred.profiles._network import Network, shipped_network
from succpred.sites import UNKNOWN, to_codes

_ONE_HOT = np.eye(UNKNOWN + 1, dtype=np.float32)


class PredictedProfiles(BaseEstimator):
    """Predict every track from one sequence, offline, with a small convolutional network.

    It sees no homologues, so its `pssm` and `frequency` are what such a column usually looks like,
    not this family's. The manual's page on profile sources measures the cost.

    Examples
    --------
    >>> (ss3,) = PredictedProfiles().get(["MAEAAAKEAAAKEAAAKA"], "ss3")
    >>> ss3.shape, "HEC"[ss3[9].argmax()]
    ((18, 3), 'H')
    """

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        """Return the track of each sequence, with a row per residue."""
        return self.pinned().get(sequences, track)

    def pinned(self) -> "PinnedPredictedProfiles":
        """Return this source bound to today's weights, for a fitted encoder to keep."""
        return PinnedPredictedProfiles(shipped_network("predicted_profiles"))


class PinnedPredictedProfiles:
    """`PredictedProfiles` with its weights, which a pickle then carries."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        sequences = checked_request(self, sequences, track)
        found = cached_tracks(sequences, self.network.digest, self._compute, on_disk=False)
        return [tracks[track] for tracks in found]

    def _compute(self, sequence: str) -> Tracks:
        return self.network.tracks(_ONE_HOT[to_codes(sequence)])
