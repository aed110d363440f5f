"""Tracks from the ESM-2 protein language model."""

import os
from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator

from succpred.profiles._base import checked_request
from succpred.profiles._cache import cached_tracks
from succpred.profiles._language_model import DEFAULT_MODEL, language_model
from succpred.profiles._network import Network, shipped_network

# The ESM-2 weights on whose embeddings the heads were trained; the recipe prints this.
_TRAINED_ON = "8eaa4699809c3533970ba461b1672679f7d4993fb3fc3469edf7a5797790de53"


class ESM2Profiles(BaseEstimator):
    """Predict every track with small trained heads on ESM-2 35M. Needs the `esm` extra.

    Results are kept in the disk cache. Lin et al. 2023, doi:10.1126/science.ade2574.

    Parameters
    ----------
    model : str or path
        The model's name on the Hugging Face hub, or a folder with a copy. The heads fit this one
        model only; `ESM2Embedding` takes any size.
    device : str, optional
        A torch device. By default a GPU if there is one.
    """

    def __init__(
        self, model: str | os.PathLike[str] = DEFAULT_MODEL, *, device: str | None = None
    ) -> None:
        self.model = model
        self.device = device

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        """Return the track of each sequence, with a row per residue."""
        return self.pinned().get(sequences, track)

    def pinned(self) -> "PinnedESM2Profiles":
        """Return this source bound to today's heads, for a fitted encoder to keep."""
        return PinnedESM2Profiles(self.model, self.device, shipped_network("esm2_heads"))


class PinnedESM2Profiles:
    """`ESM2Profiles` with its heads, which a pickle then carries."""

    def __init__(self, model: str | os.PathLike[str], device: str | None, heads: Network) -> None:
        self.model, self.device, self.heads = model, device, heads
        self.trained_on = _TRAINED_ON

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        sequences = checked_request(self, sequences, track)
        model = language_model(self.model, self.device)
        if model.digest != self.trained_on:
            raise ValueError(
                f"The heads of ESM2Profiles were trained on {DEFAULT_MODEL}, and {self.model} has "
                "other weights. For another size, use ESM2Embedding."
            )
        found = cached_tracks(
            sequences,
            f"esm2 tracks {model.digest} {self.heads.digest}",
            lambda sequence: self.heads.tracks(model.embed(sequence)),
            on_disk=True,
        )
        return [tracks[track] for tracks in found]
