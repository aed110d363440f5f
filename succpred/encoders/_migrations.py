"""What opens the encoders of formats v1 to v3."""

from typing import Any


class StoredPairs:
    """Format v1's `CKSAAP` had no groups."""

    grouped: Any = False


class StoredEmbedding:
    """Until format v2 an embedding was always the last layer at the lysine."""

    flank = 0
    layer = -1
    pooling: str | None = None


class StoredDigest:
    """In format v1, which had no mark, Lys-C cut before proline, and masses were rough sums."""

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"format": 2}  # type: ignore[operator]

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if not state.pop("format", None):
            if str(state["protease"]).lower() == "lys-c":
                state["protease"] = "lys-c/p"
            if "peptide_flank_" in state:
                state["has_v1_masses_"] = True
        if "peptide_flank_" in state:  # fitted, and until format v3 without this attribute
            state.setdefault("protease_", state["protease"])
        super().__setstate__(state)  # type: ignore[misc]
