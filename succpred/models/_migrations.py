"""Migrations for the `ProteomeModel` of stored formats v2 and v3."""

from typing import Any

import numpy as np
from scipy.special import expit, logit


class FormerEvidence:
    """The `EvidenceModel` of format v2, which updated only the product of the two probabilities."""

    def __init__(self, trees: Any) -> None:
        self.trees = trees

    def updated(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a site and a protein probability whose product is the trees' prediction."""
        change = self.trees.booster_.predict(X.astype(np.float32), raw_score=True, num_threads=0)
        product = expit(logit(X[:, 0] * X[:, 1]) + change)
        site = np.maximum(X[:, 0], product)
        return site, product / site


class StoredEvidence:
    """A base class of `ProteomeModel` that migrates its stored state.

    In format v2, `evidence_model` was a plain LightGBM classifier. Up to v3, a model with no
    `evidence_model` accepted `known` and `abundance` but ignored them. That is now an error, so
    they are cleared.
    """

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"format": 4}  # type: ignore[operator]

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if hasattr(trees := state.get("evidence_model"), "booster_"):
            state["evidence_model"] = FormerEvidence(trees)
        if not state.pop("format", None) and trees is None:
            state |= {"known": None, "abundance": None, "evidence_modifications": ()}
        super().__setstate__(state)  # type: ignore[misc]
