"""Migrations for format v1, which identified a language model by its weight matrices alone."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from succpred.profiles._cache import Tracks, entry_path, read_entry

# The hashes of the published ESM-2 models. Only these may read a v1 cache, because in v1 a model
# that was fine-tuned only in its biases or layer norms had the same key as its base model.
PUBLISHED = {
    "35M": "3783e7166b17145d7fe9ba4de0b97bcb1a0b5510645fafa00a2a666e39fdd4f9",
    "8M": "e531bacfd89a7766864a37fccbd4aa1b2d576f53a67cdee04fd2a3959acff697",
    "150M": "14aa847559771e4a38abfc7aa02eacc403e228e01f78ea15432c29521f9924a0",
    "650M": "5866a29e1b889c7b9e8d6d244788ad9cd2f2dd573749573d2f2fa745bfbd892b",
}


def v1_digest(weights: Mapping[str, Any]) -> str:
    """Hash a model's weights in the way that v1 did for stored encoders and cache keys."""
    matrices = hashlib.sha256()
    for key, values in weights.items():
        if values.ndim == 2 and ("encoder" in key or "word_embeddings" in key):
            matrices.update(values)
    return matrices.hexdigest()


def v1_tracks(model: Any, heads_digest: str, sequence: str) -> Tracks | None:
    """Return a sequence's tracks, if a v1 cache has them."""
    return _entry(model, f"esm2 tracks {model.v1_digest} {heads_digest}", sequence)


def v1_lysines(model: Any, sequence: str) -> Tracks | None:
    """Return the embeddings of a sequence's lysines from a v1 cache, if this model made them.

    The check undoes the model's last layer norm, which must leave rows of mean 0 and deviation 1.
    """
    if not (found := _entry(model, f"esm2 lysines {model.v1_digest}", sequence)):
        return None
    norm = model.encoder.encoder.emb_layer_norm_after
    scale, shift = (part.detach().cpu().numpy() for part in (norm.weight, norm.bias))
    rows = (found["lysines"] - shift) / scale
    return found if (np.abs([rows.mean(axis=1), rows.std(axis=1) - 1]) < 1e-4).all() else None


def _entry(model: Any, key: str, sequence: str) -> Tracks | None:
    return read_entry(entry_path(key, sequence)) if model.digest in PUBLISHED.values() else None
