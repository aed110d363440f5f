"""Convert a collection to and from plain arrays, for pickles, model files and the cache."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from succpred.known._mentions import LABELS
from succpred.known._search import Search

FORMAT = 1
_ARRAYS = ["residues", "ends", "site_protein", "site_position"]


def to_arrays(search: Search, mentions: pd.DataFrame, description: str) -> dict[str, Any]:
    """Return the collection's state, without the search index, which is rebuilt on first use."""
    state = {
        "format": FORMAT,
        "description": description,
        **{name: getattr(search, name) for name in _ARRAYS},
        "site": mentions["site"].to_numpy(),
        "suspect": mentions["suspect"].to_numpy(),
    }
    for name, column in [
        *search.proteins.add_prefix("protein_").items(),
        *mentions[LABELS].items(),
    ]:
        values = np.array(column.cat.categories, dtype=str)
        state |= {name: column.array.codes, f"{name}_values": values}
    return state


def from_arrays(state: Mapping[str, Any]) -> tuple[Search, pd.DataFrame, str]:
    """Rebuild the search, the mentions and the description from the result of `to_arrays`."""
    if state["format"] != FORMAT:
        raise ValueError(
            "These known sites were stored by a newer version of succpred. Upgrade succpred to "
            "read them."
        )
    undated = {"year": np.zeros(len(state["site"]), np.int8), "year_values": np.array([""])}
    state = {**undated, **state}  # collections stored by 0.2.0 have no years

    def labels(name: str) -> pd.Categorical:
        return pd.Categorical.from_codes(state[name], state[f"{name}_values"].tolist())

    proteins = pd.DataFrame({n: labels(f"protein_{n}") for n in ("species", "extent", "name")})
    mentions = pd.DataFrame(
        {"site": state["site"], "suspect": state["suspect"]}
        | {name: labels(name) for name in LABELS}
    )
    return Search(proteins, *(state[name] for name in _ARRAYS)), mentions, str(state["description"])
