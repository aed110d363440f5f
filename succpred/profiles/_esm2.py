"""Tracks from the ESM-2 protein language model."""

import os
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator

from succpred.profiles._base import checked_request
from succpred.profiles._language_model import DEFAULT_MODEL, language_model
from succpred.profiles._migrations import PUBLISHED
from succpred.profiles._network import Network, shipped_network
from succpred.profiles._torch_settings import check_device


class ESM2Profiles(BaseEstimator):
    """Predict every per-residue track from ESM-2 35M embeddings. Needs the `esm` extra.

    Small trained networks (prediction heads) turn the embeddings into tracks. The results are saved
    in the disk cache.

    Read more in the [user guide](../profiles.md#choose-a-source).

    Parameters
    ----------
    model : str or path, default="facebook/esm2_t12_35M_UR50D"
        The model's name on the Hugging Face hub, or a folder that holds a copy of it. The heads
        were trained for this model, and any other is refused.
    device : str, default=None
        A torch device. None uses a GPU if there is one, and otherwise the CPU. A fitted model does
        the same on a machine that lacks the device that it was fitted with.

    References
    ----------
    Lin et al. 2023, doi:10.1126/science.ade2574.

    Examples
    --------
    >>> (ss3,) = ESM2Profiles().get(["MAEAAAKEAAAKEAAAKA"], "ss3")  # doctest: +SKIP
    >>> ss3.shape, "HEC"[ss3[9].argmax()]  # doctest: +SKIP
    ((18, 3), 'H')
    """

    _parameter_constraints: ClassVar = {"model": [str, os.PathLike]}

    def __init__(
        self, model: str | os.PathLike[str] = DEFAULT_MODEL, *, device: str | None = None
    ) -> None:
        self.model = model
        self.device = device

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

    def pinned(self) -> "PinnedESM2Profiles":
        """Bind this source to the current heads, so that a later release cannot change its output.

        Returns
        -------
        source
            The source that a fitted encoder stores.
        """
        self._validate_params()
        check_device(self.device)
        return PinnedESM2Profiles(os.fspath(self.model), self.device, shipped_network("esm2_heads"))


class PinnedESM2Profiles:
    """`ESM2Profiles` with its own copy of the heads, which is stored with a fitted model."""

    def __init__(self, model: str, device: str | None, heads: Network) -> None:
        self.model, self.device, self.heads = model, device, heads
        self.trained_on = PUBLISHED["35M"]

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        """Return the track of each sequence, with a row per residue."""
        sequences = checked_request(self, sequences, track)
        model = language_model(self.model, self.device)
        if not model.has_digest(self.trained_on):
            raise ValueError(
                f"The heads of ESM2Profiles were trained on {DEFAULT_MODEL}, and {self.model} has "
                "other weights. For another model, use ESM2Embedding or LanguageModelEmbedding."
            )
        asked = {s: tracks[track] for s, tracks in model.tracks(sequences, self.heads)}
        return [asked[sequence] for sequence in sequences]
