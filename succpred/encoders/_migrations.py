"""Migrations for encoders that were stored in formats v1 to v3."""

from typing import Any


class StoredPairs:
    """A default for `CKSAAP` in format v1, which had no `grouped` parameter."""

    grouped: Any = False


class StoredEmbedding:
    """Defaults for embeddings in format v1, which always used the last layer at the lysine."""

    flank = 0
    layer = -1
    pooling: str | None = None


class StoredDigest:
    """Keep the behaviour of digest encoders that were stored in format v1.

    Their state has no "format" key. In v1, "lys-c" also cleaved before proline, and peptide masses
    were sums of rounded residue masses.
    """

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"format": 2}  # type: ignore[operator]

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if not state.pop("format", None):
            if str(state["protease"]).lower() == "lys-c":
                state["protease"] = "lys-c/p"
            if "peptide_flank_" in state:
                state["has_v1_masses_"] = True
        if "peptide_flank_" in state:  # it is fitted, and formats up to v3 lack `protease_`
            state.setdefault("protease_", state["protease"])
        super().__setstate__(state)  # type: ignore[misc]
