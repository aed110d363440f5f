"""A protein language model's view of the site."""

import os
from typing import Any, Self

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import running_total
from succpred.profiles import DEFAULT_MODEL, language_model
from succpred.sites import LYSINE, Sites, SitesLike


class LanguageModelEmbedding(SiteEncoder):
    """A protein language model's last layer at the lysine. Needs the `esm` extra.

    It takes Hugging Face models of the ESM, T5 and BERT kinds that have a token for each residue,
    and gives each the input that it was trained on. The model sees the whole protein; one of over
    1,022 residues is read in overlapping pieces. Results are kept in the disk cache.

    Parameters
    ----------
    model : str or path
        A name on the Hugging Face hub, such as "Rostlab/prot_t5_xl_half_uniref50-enc" (ProtT5),
        "Rostlab/prot_bert" or "ElnaggarLab/ankh-base", or a folder that holds such a model.
    device : str, default=None
        A torch device. None takes a GPU if there is one.

    Attributes
    ----------
    width_ : int
        The number of features.
    model_digest_ : str
        A hash of the model. `transform` refuses a model that has changed since `fit`.

    See Also
    --------
    ESM2Embedding : The same, with a default model that is small enough for a CPU.

    References
    ----------
    Elnaggar et al., ProtTrans, doi:10.1101/2020.07.12.199554.

    Examples
    --------
    >>> encoder = LanguageModelEmbedding("facebook/esm2_t6_8M_UR50D")
    >>> encoder.fit_transform(["MQIFVKTLTGK"]).shape  # doctest: +SKIP
    (1, 320)
    """

    _prefix = "embedding"

    def __init__(self, model: str | os.PathLike[str], *, device: str | None = None) -> None:
        self.model = model
        self.device = device

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Load the model, and record which weights it has."""
        model = language_model(self.model, self.device)
        self.width_, self.model_digest_ = model.width, model.digest
        return super().fit(X, y)

    def feature_names(self) -> list[str]:
        return [f"{self._prefix}_{number}" for number in range(self.width_)]

    def encode(self, sites: Sites) -> np.ndarray:
        model = language_model(self.model, self.device)
        if not model.has_digest(self.model_digest_):
            raise ValueError(f"{self.model} no longer has the weights that this was fitted with.")
        lysines_before = running_total(sites.codes == LYSINE)[sites.offset]
        return np.concatenate(model.lysines(sites.sequences))[lysines_before]


class ESM2Embedding(LanguageModelEmbedding):
    """ESM-2's last layer at the lysine, in the context of its protein. Needs the `esm` extra.

    There are 320 features for the 8M model, 480 for 35M and 640 for 150M.

    Parameters
    ----------
    model : str or path, default="facebook/esm2_t12_35M_UR50D"
        A `facebook/esm2_*` name on the Hugging Face hub, or a folder.
    device : str, default=None
        A torch device. None takes a GPU if there is one.

    Attributes
    ----------
    width_ : int
        The number of features.
    model_digest_ : str
        A hash of the model. `transform` refuses a model that has changed since `fit`.

    See Also
    --------
    LanguageModelEmbedding : The same for ProtT5, ProtBert and Ankh, and how proteins are read.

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
        self, model: str | os.PathLike[str] = DEFAULT_MODEL, *, device: str | None = None
    ) -> None:
        super().__init__(model, device=device)
