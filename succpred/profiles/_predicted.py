"""The default source of tracks: a small neural network that is included in the package."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from sklearn.base import BaseEstimator

from succpred.profiles._base import checked_request
from succpred.profiles._cache import Found, cached_in_memory
from succpred.profiles._network import Network, shipped_network
from succpred.sites import UNKNOWN, to_codes

_ONE_HOT = np.eye(UNKNOWN + 1, dtype=np.float32)
_STACK_RESIDUES = 512  # large enough to amortise NumPy's overhead, small enough for the CPU cache


class PredictedProfiles(BaseEstimator):
    """Predict every per-residue track from a single sequence, with a small convolutional network.

    This is the default source of every encoder that reads tracks, and it works offline. It does not
    search for homologues, so its `pssm` and `frequency` tracks show the substitutions that are
    typical of such a sequence context, and not the conservation in this protein's own family. The
    user guide compares its accuracy with that of the other sources.

    Read more in the [user guide](../profiles.md#choose-a-source).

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
        """Return one track for each sequence.

        Parameters
        ----------
        sequences : list of str
            The protein or peptide sequences.
        track : str
            The name of the track, such as "pssm".

        Returns
        -------
        list of ndarray
            For each sequence, an array with one row per residue: of shape (length, n_columns), or
            (length,) for a track with one value per residue.
        """
        return self.pinned().get(sequences, track)

    def pinned(self) -> "PinnedPredictedProfiles":
        """Bind this source to the current weights, so that no later release changes its output.

        Returns
        -------
        source
            The source that a fitted encoder stores.
        """
        return PinnedPredictedProfiles(shipped_network("predicted_profiles"))


class PinnedPredictedProfiles:
    """`PredictedProfiles` with its own copy of the weights, which is stored with a fitted model."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        """Return the track of each sequence, with a row per residue."""
        sequences = checked_request(self, sequences, track)
        found = cached_in_memory(sequences, self.network.digest, self._predict)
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
