"""The default source: a small network that ships in the wheel."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from sklearn.base import BaseEstimator

from succpred.profiles._base import checked_request
from succpred.profiles._cache import Found, remembered
from succpred.profiles._network import Network, shipped_network
from succpred.sites import UNKNOWN, to_codes

_ONE_HOT = np.eye(UNKNOWN + 1, dtype=np.float32)
_STACK_RESIDUES = 512  # enough to spread NumPy's overhead, and few enough for the processor's cache


class PredictedProfiles(BaseEstimator):
    """Predict every track from one sequence, offline, with a small convolutional network.

    This is the default source of every encoder that reads tracks. It sees no homologues, so its
    `pssm` and `frequency` are what such a column usually looks like, not this family's. The
    manual's page on profile sources measures the cost.

    See Also
    --------
    ESM2Profiles : More accurate tracks, from a language model.
    PsiBlast : Real evolutionary profiles.
    ProfileFiles : Tracks that other programs wrote.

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
    """`PredictedProfiles` bound to its weights, which a stored model then carries."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        """Return the track of each sequence, with a row per residue."""
        sequences = checked_request(self, sequences, track)
        found = remembered(sequences, self.network.digest, self._predict)
        asked = {sequence: tracks[track] for sequence, tracks in found}
        return [asked[sequence] for sequence in sequences]

    def _predict(self, sequences: list[str]) -> Found:
        for length, group in groupby(sorted(sequences, key=len), key=len):
            alike, size = list(group), max(_STACK_RESIDUES // length, 1)
            for start in range(0, len(alike), size):
                stack = alike[start : start + size]
                tracks = self.network.tracks(_ONE_HOT[to_codes("".join(stack)).reshape(-1, length)])
                for row, sequence in enumerate(stack):  # copies, so that the cache can free each
                    yield sequence, {name: values[row].copy() for name, values in tracks.items()}
