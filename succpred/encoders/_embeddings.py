"""Encoders that describe a site by its embedding in a protein language model."""

import os
from numbers import Integral
from typing import ClassVar

import numpy as np
import pandas as pd
from sklearn.utils._param_validation import StrOptions

from succpred.encoders._base import FLANK, SiteEncoder, window_names
from succpred.encoders._counting import running_total
from succpred.encoders._migrations import StoredEmbedding
from succpred.profiles import DEFAULT_MODEL, check_device, language_model
from succpred.sites import LYSINE, Sites


class LanguageModelEmbedding(StoredEmbedding, SiteEncoder):
    """A protein language model's embedding of the lysine, or of a window. Needs the `esm` extra.

    It supports Hugging Face models with the ESM, T5 or BERT architecture that have one token for
    each residue, and formats the input as each model saw it in training. The model is given the
    whole protein. A protein of over 1,022 residues is embedded in overlapping pieces. Embeddings
    are saved in the disk cache.

    Read more in the [user guide](../profiles.md#embed-with-a-language-model).

    Parameters
    ----------
    model : str or path
        A name on the Hugging Face hub, such as "Rostlab/prot_t5_xl_half_uniref50-enc" (ProtT5),
        "Rostlab/prot_bert" or "ElnaggarLab/ankh-base", or a folder that holds such a model.
    flank : int, default=0
        Residues on each side of the lysine. Their embeddings are concatenated in sequence order, so
        a row can be reshaped to (2 × flank + 1, `width_`). Positions beyond a terminus are 0.
    layer : int, default=-1
        The layer to read: 0 is the input embedding, 1 the output of the first layer, and -1 the
        output of the last.
    pooling : {"mean", "max"}, default=None
        Reduce the window to one embedding. Positions beyond a terminus are ignored.
    device : str, default=None
        A torch device. None uses a GPU if there is one, and otherwise the CPU. A fitted encoder
        does the same on a machine that lacks the device that it was fitted with.

    Attributes
    ----------
    width_ : int
        The size of one residue's embedding.
    model_digest_ : str
        A hash of the model. `transform` refuses a model that has changed since `fit`.

    References
    ----------
    Elnaggar et al., ProtTrans, doi:10.1101/2020.07.12.199554.

    Examples
    --------
    >>> encoder = LanguageModelEmbedding("facebook/esm2_t6_8M_UR50D")
    >>> encoder.fit_transform(["MQIFVKTLTGK"]).shape  # doctest: +SKIP
    (1, 320)
    """

    _parameter_constraints: ClassVar = {
        "model": [str, os.PathLike],
        "flank": [FLANK],
        "layer": [Integral],
        "pooling": [StrOptions({"mean", "max"}), None],
    }
    _prefix = "embedding"
    reads_beyond_window = True

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        flank: int = 0,
        layer: int = -1,
        pooling: str | None = None,
        device: str | None = None,
    ) -> None:
        self.model = model
        self.flank = flank
        self.layer = layer
        self.pooling = pooling
        self.device = device

    def _set_up(self) -> None:
        check_device(self.device)
        model = language_model(self.model, self.device)
        if not -model.n_layers - 1 <= self.layer <= model.n_layers:
            raise ValueError(f"layer={self.layer}, but {self.model} has {model.n_layers} layers.")
        self.width_, self.model_digest_ = model.width, model.digest

    def feature_names(self) -> list[str]:
        numbers = [str(number) for number in range(self.width_)]
        if self.flank and not self.pooling:
            return window_names(self._prefix, self.flank, numbers)
        prefix = f"{self._prefix}_{self.pooling}" if self.flank else self._prefix
        return [f"{prefix}_{number}" for number in numbers]

    def encode(self, sites: Sites) -> np.ndarray:
        model = language_model(self.model, self.device)
        if not model.has_digest(self.model_digest_):
            raise ValueError(
                f"{self.model} no longer has the weights that this encoder was fitted with. "
                "Restore the original language model, or fit the encoder again."
            )
        centre = sites.before
        if not self.flank:  # then the cache holds only the lysines
            lysines = running_total(sites.codes == LYSINE)
            centre = lysines[sites.offset] - lysines[sites.starts[sites.owner]]
        sequences = np.array(sites.sequences, dtype=object)[sites.owner]
        rows_of = pd.Series(sequences).groupby(sequences, sort=False).indices
        features = np.zeros((len(sites), len(self.feature_names())), dtype=np.float32)
        for sequence, embedding in model.embeddings(rows_of, self.layer, not self.flank):
            for row in rows_of[sequence]:
                first = centre[row] - self.flank
                window = embedding[max(first, 0) : centre[row] + self.flank + 1]
                if self.pooling:
                    features[row] = getattr(window, self.pooling)(axis=0)
                else:
                    features[row, max(-first, 0) * self.width_ :][: window.size] = window.ravel()
        return features


class ESM2Embedding(LanguageModelEmbedding):
    """`LanguageModelEmbedding` with ESM-2 35M as its default. Needs the `esm` extra.

    A residue's embedding has 320 features in the 8M model, 480 in 35M and 640 in 150M.

    Read more in the [user guide](../profiles.md#embed-with-a-language-model).

    Parameters
    ----------
    model : str or path, default="facebook/esm2_t12_35M_UR50D"
        A `facebook/esm2_*` name on the Hugging Face hub, or a folder.
    flank : int, default=0
        Residues on each side of the lysine, whose embeddings are concatenated.
    layer : int, default=-1
        The layer to read: 0 is the input embedding, and -1 the output of the last layer.
    pooling : {"mean", "max"}, default=None
        Reduce the window to one embedding.
    device : str, default=None
        A torch device. None uses a GPU if there is one, and otherwise the CPU.

    References
    ----------
    Lin et al. 2023, doi:10.1126/science.ade2574.

    Examples
    --------
    >>> ESM2Embedding().fit_transform(["MQIFVKTLTGK"]).shape  # doctest: +SKIP
    (1, 480)
    """

    _prefix = "esm2"

    def __init__(
        self,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        flank: int = 0,
        layer: int = -1,
        pooling: str | None = None,
        device: str | None = None,
    ) -> None:
        super().__init__(model, flank=flank, layer=layer, pooling=pooling, device=device)
