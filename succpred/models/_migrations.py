"""What opens the whole-proteome models of format v2."""

from typing import Any

import numpy as np
from scipy.special import expit, logit


class FormerEvidence:
    """An `EvidenceModel` whose trees updated only the product of the two chances."""

    def __init__(self, trees: Any) -> None:
        self.trees = trees

    def updated(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return two chances whose product is the one that the trees give."""
        change = self.trees.booster_.predict(X.astype(np.float32), raw_score=True, num_threads=0)
        product = expit(logit(X[:, 0] * X[:, 1]) + change)
        site = np.maximum(X[:, 0], product)
        return site, product / site


class StoredEvidence:
    """A `ProteomeModel` held those trees bare."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        if hasattr(trees := state.get("evidence_model"), "booster_"):
            state = state | {"evidence_model": FormerEvidence(trees)}
        super().__setstate__(state)  # type: ignore[misc]
