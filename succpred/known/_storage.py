"""Known sites as only numbers, text and arrays of them, for pickles, model files and the cache."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from succpred.known._mentions import LABELS
from succpred.known._placing import PROTEIN_COLUMNS
from succpred.known._search import Search

FORMAT = 1
_PROTEIN_LABELS = ["species", "extent", "name"]


def to_arrays(search: Search, mentions: pd.DataFrame, description: str) -> dict[str, Any]:
    """Return all but the index, which is built again when it is needed."""
    sites = search.sites
    state = {
        "format": FORMAT,
        "description": description,
        "residues": np.frombuffer(sites.text.encode(), dtype=np.uint8),
        "ends": sites.ends,
        "site_protein": sites.owner,
        "site_position": sites.before + 1,
        "site": mentions["site"].to_numpy(),
        "suspect": mentions["suspect"].to_numpy(),
    }
    labels = {f"protein_{name}": search.proteins[name] for name in _PROTEIN_LABELS}
    for name, column in (labels | {name: mentions[name] for name in LABELS}).items():
        values = pd.Categorical(column)
        state |= {name: values.codes, f"{name}_values": np.array(values.categories, dtype=str)}
    return state


def from_arrays(state: Mapping[str, Any]) -> tuple[Search, pd.DataFrame, str]:
    """Undo `to_arrays`."""
    if state["format"] != FORMAT:
        raise ValueError("These known sites were stored by a newer version of succpred.")

    def labels(name: str) -> pd.Categorical:
        return pd.Categorical.from_codes(state[name], state[f"{name}_values"].tolist())

    text = state["residues"].tobytes().decode("ascii")
    columns = {name: labels(f"protein_{name}") for name in _PROTEIN_LABELS}
    columns["sequence"] = [text[a:b] for a, b in pairwise([0, *state["ends"].tolist()])]
    proteins = pd.DataFrame(columns, dtype=object)[PROTEIN_COLUMNS]
    mentions = pd.DataFrame(
        {"site": state["site"], "suspect": state["suspect"]}
        | {name: labels(name) for name in LABELS}
    )
    search = Search(proteins, state["site_protein"], state["site_position"])
    return search, mentions, str(state["description"])
