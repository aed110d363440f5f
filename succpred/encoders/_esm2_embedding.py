"""A protein language model's view of the site."""

import os
from typing import Any, Self

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import running_total
from succpred.profiles._cache import Tracks, cached_tracks
from succpred.profiles._language_model import DEFAULT_MODEL, language_model
from succpred.sites import LYSINE, Sites, SitesLike, to_codes


class ESM2Embedding(SiteEncoder):
    """ESM-2's last layer at the lysine, in the context of its protein. Needs the `esm` extra.

    There are 320 features for the 8M model, 480 for 35M and 640 for 150M. A protein of over 1,022
    residues is read in overlapping pieces. Results are kept in the disk cache. Lin et al. 2023,
    doi:10.1126/science.ade2574.

    Parameters
    ----------
    model : str or path
        A `facebook/esm2_*` name on the Hugging Face hub, or a folder.
    device : str, optional
        A torch device. By default a GPU if there is one.
    """

    def __init__(
        self, model: str | os.PathLike[str] = DEFAULT_MODEL, *, device: str | None = None
    ) -> None:
        self.model = model
        self.device = device

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Load the model, and record which weights it has."""
        model = language_model(self.model, self.device)
        self.width_, self.model_digest_ = model.width, model.digest
        return super().fit(X, y)

    def feature_names(self) -> list[str]:
        return [f"esm2_{number}" for number in range(self.width_)]

    def encode(self, sites: Sites) -> np.ndarray:
        model = language_model(self.model, self.device)
        if model.digest != self.model_digest_:
            raise ValueError(f"{self.model} no longer has the weights that this was fitted with.")

        def embed_lysines(sequence: str) -> Tracks:
            return {"lysines": model.embed(sequence)[to_codes(sequence) == LYSINE]}

        key = f"esm2 lysines {model.digest}"
        found = cached_tracks(sites.sequences, key, embed_lysines, on_disk=True)
        lysines_before = running_total(sites.codes == LYSINE)[sites.offset]
        return np.concatenate([tracks["lysines"] for tracks in found])[lysines_before]
