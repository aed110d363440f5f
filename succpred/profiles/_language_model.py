"""Protein language models, loaded once per process and run on proteins of any length."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from succpred.profiles._cache import UNCOMPRESSED, Found, Tracks, cached_on_disk, file_stamp
from succpred.profiles._migrations import v1_digest, v1_lysines, v1_tracks
from succpred.profiles._network import Network
from succpred.profiles._torch_settings import default_settings, usable_device
from succpred.runtime import import_extra
from succpred.sites import AMINO_ACIDS, LYSINE, to_codes

DEFAULT_MODEL = "facebook/esm2_t12_35M_UR50D"
CONTEXT = 1022  # the most residues that ESM-2 saw at once in training

# Settings that change the output of the same weights.
_SETTINGS = {
    "esm": ["num_attention_heads", "layer_norm_eps", "token_dropout"],
    "bert": ["num_attention_heads", "layer_norm_eps", "hidden_act"],
    "t5": ["layer_norm_epsilon", "feed_forward_proj", "relative_attention_max_distance"],
}
_PROMPTS = ("<AA2fold>", "[NLU]")  # what ProstT5 and Ankh3 expect before residues


class LanguageModel:
    """The encoder of a Hugging Face protein model of the ESM, BERT or T5 kind.

    `width` is the size of a residue's embedding, and `n_layers` the number of layers. `digest` is a
    hash of the weights, the tokens and the settings that an embedding depends on.
    """

    def __init__(self, name: str, device: str | None) -> None:
        self._torch = torch = import_extra("torch", "esm")
        transformers = import_extra("transformers", "esm")
        try:
            config = _config(transformers, name)
            self._tokens, self._before, self._after = _tokens(transformers, name, config)
            encoder = _encoder(transformers, name, config, torch.float32)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise OSError(
                f"Could not load {name!r}: {error}\nGive a protein model's name on the Hugging "
                f"Face hub, such as {DEFAULT_MODEL!r}, or a folder that holds one."
            ) from error
        self.width: int = config.hidden_size
        self.n_layers: int = config.num_hidden_layers
        self._context = CONTEXT
        if config.model_type != "t5" and getattr(config, "position_embedding_type", "") != "rotary":
            # Four positions are reserved for special tokens.
            self._context = min(CONTEXT, config.max_position_embeddings - 4)

        settings = [getattr(config, setting) for setting in _SETTINGS[config.model_type]]
        whole = hashlib.sha256(repr([self._tokens, self._before, self._after, settings]).encode())
        named = sorted(encoder.named_parameters())
        weights = {key: w.detach().contiguous().numpy() for key, w in named if not _is_head(key)}
        for values in weights.values():
            whole.update(values)
        self.digest, self.v1_digest = whole.hexdigest(), v1_digest(weights)
        self.encoder = encoder.to(usable_device(device)).eval()

    def has_digest(self, digest: str) -> bool:
        """Return whether a stored hash identifies this model."""
        return digest in (self.digest, self.v1_digest)

    def embed(self, sequence: str, layer: int = -1) -> np.ndarray:
        """Return a layer's output for each residue. Long proteins run in overlapping pieces."""
        overlap = (self._context + 2) // 4
        rows = np.empty((len(sequence), self.width), dtype=np.float32)
        for start in range(0, max(len(sequence) - overlap, 1), self._context - overlap):
            piece = self._embed_piece(sequence[start : start + self._context], layer)
            edge = overlap // 2 if start else 0  # the previous piece has more context there
            rows[start + edge : start + len(piece)] = piece[edge:]
        if not np.isfinite(rows).all():
            raise ValueError(f"The embedding of {sequence[:20]}… holds NaN or infinity.")
        return rows

    def embeddings(
        self, sequences: Iterable[str], layer: int, only_lysines: bool
    ) -> Iterator[tuple[str, np.ndarray]]:
        """Yield each distinct sequence with its embedding, one at a time, using the disk cache."""
        name, layer = "lysines" if only_lysines else UNCOMPRESSED, layer % (self.n_layers + 1)
        is_last = layer == self.n_layers

        def compute(sequence: str) -> Tracks:
            if only_lysines and is_last and (old := v1_lysines(self, sequence)):
                return old
            rows = self.embed(sequence, layer)
            return {name: rows[to_codes(sequence) == LYSINE] if only_lysines else rows}

        key = f"{name} {self.digest}" + ("" if is_last else f" layer {layer}")
        return (
            (sequence, found[name]) for sequence, found in cached_on_disk(sequences, key, compute)
        )

    def tracks(self, sequences: Iterable[str], heads: Network) -> Found:
        """Yield each sequence with the tracks that `heads` predict for it, using the disk cache."""

        def compute(sequence: str) -> Tracks:
            return v1_tracks(self, heads.digest, sequence) or heads.tracks(self.embed(sequence))

        return cached_on_disk(sequences, f"tracks {self.digest} {heads.digest}", compute)

    def _embed_piece(self, piece: str, layer: int) -> np.ndarray:
        tokens = [*self._before, *(self._tokens[residue] for residue in piece), *self._after]
        is_inner, first = layer not in (-1, self.n_layers), len(self._before)
        with default_settings(self.encoder.device.type), self._torch.inference_mode():
            batch = self._torch.tensor([tokens], device=self.encoder.device)
            states = self.encoder(batch, output_hidden_states=is_inner)
        rows = states.hidden_states[layer] if is_inner else states.last_hidden_state
        return rows[0, first : first + len(piece)].float().cpu().numpy()


def _config(transformers: Any, name: str) -> Any:
    settings, _ = transformers.PreTrainedConfig.get_config_dict(name)
    kind = settings.pop("model_type", None)
    if kind is None and settings.get("architectures") == ["BertForMaskedLM"]:
        kind = "bert"  # ProtBert's file predates that key
    if kind not in _SETTINGS:
        raise ValueError(f"its config.json must give the type esm, bert or t5, not {kind}.")
    return transformers.CONFIG_MAPPING[kind].from_dict(settings)


def _tokens(transformers: Any, name: str, config: Any) -> tuple[dict[str, int], list, list]:
    """Return each letter's token, and the special tokens before and after a sequence.

    Letters are looked up one at a time, because tokenizers differ in whether they expect spaces
    between residues, and given the wrong form they silently shift or merge residues.
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, config=config)
    vocabulary = tokenizer.get_vocab()
    mark = "▁" if "▁A" in vocabulary else ""  # SentencePiece's sign for the space before a word
    known = {a: vocabulary[mark + a] for a in ascii_uppercase if mark + a in vocabulary}
    if not set(AMINO_ACIDS) <= set(known) or len(vocabulary) > 1000:
        raise ValueError("its tokenizer is missing, or is not one of single amino acids.")
    if mark or config.model_type == "bert":  # ProtT5 and ProtBert were trained on X for these
        known = {letter: token for letter, token in known.items() if letter not in "UZOB"}
    unknown = known.get("X", tokenizer.unk_token_id)
    special = tokenizer("")["input_ids"]
    before = special[:-1] + [vocabulary[prompt] for prompt in _PROMPTS if prompt in vocabulary]
    return {letter: known.get(letter, unknown) for letter in ascii_uppercase}, before, special[-1:]


def _encoder(transformers: Any, name: str, config: Any, dtype: Any) -> Any:
    is_t5 = config.model_type == "t5"
    # The other kinds' checkpoints hold a masked-language head; loading it avoids a long report.
    kind = transformers.T5EncoderModel if is_t5 else transformers.AutoModelForMaskedLM
    model, report = kind.from_pretrained(name, config=config, dtype=dtype, output_loading_info=True)
    if missing := sorted(key for key in report["missing_keys"] if not _is_head(key)):
        raise ValueError(f"it lacks weights such as {missing[0]}, which would be left random.")
    return model if is_t5 else model.base_model


def _is_head(key: str) -> bool:
    return "_head." in key or key.startswith("cls.")


def language_model(name: str | os.PathLike[str], device: str | None = None) -> LanguageModel:
    """Load a model by name or folder, reusing a loaded copy unless the folder has changed."""
    name = os.fspath(Path(name).expanduser() if str(name).startswith("~") else name)
    return _load(name, device, tuple(map(file_stamp, sorted(Path(name).glob("*")))))


@lru_cache(maxsize=2)
def _load(name: str, device: str | None, stamps: tuple[object, ...]) -> LanguageModel:
    with default_settings():
        return LanguageModel(name, device)
