"""From the sites that a file lists to a labelled site table."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from succpred.io._names import NameIndex
from succpred.sites import first_few, site_table


class ListedSite(NamedTuple):
    """A site as a file gives it. `window` is its claim about the residues around it."""

    protein: str
    position: int
    positive: bool = True
    window: str = ""


@dataclass
class Listing:
    """What a file says: sites, perhaps sequences, and what was left out of it and why."""

    sites: list[ListedSite] = field(default_factory=list)
    sequences: dict[str, str] = field(default_factory=dict)
    uncertain: list[ListedSite] = field(default_factory=list)
    has_labels: bool = False
    left_out: Counter[str] = field(default_factory=Counter)


def label_sites(
    listing: Listing, sequences: Mapping[str, str], drop_mismatches: bool
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """Return X, y and a description of each site that was dropped."""
    index = NameIndex(sequences)
    listed = dict.fromkeys(listing.sites)
    held_as = {
        name: index.find(name) for name in {s.protein for s in [*listed, *listing.uncertain]}
    }
    labels: dict[tuple[str, int], bool] = {}
    faults, fit_if_shifted = [], True
    for site in listed:
        name = held_as[site.protein]
        if name is None:
            faults.append(f"{site.protein} {site.position} has no sequence")
            continue
        fit_if_shifted &= not _fault(sequences[name], site.position + 1, site.window)
        if fault := _fault(sequences[name], site.position, site.window):
            faults.append(f"{site.protein} {site.position} {fault}")
        elif labels.setdefault((name, site.position), site.positive) != site.positive:
            raise ValueError(f"{site.protein} {site.position} has conflicting labels")
    if not listed:
        raise ValueError("it lists no usable sites")
    zero_based = fit_if_shifted and len(labels) < sum(bool(held_as[s.protein]) for s in listed)
    # From 0-based positions, dropping would keep just those on a neighbouring K: all wrong.
    if faults and (zero_based or not drop_mismatches or not labels):
        hint = 'Correct them, or pass on_mismatch="drop".'
        if zero_based:
            hint = "All would fit if the positions were 0-based: add 1 to each."
        raise ValueError(
            f"{len(faults):,} of {len(listed):,} sites do not fit: {first_few(faults)}. {hint}"
        )

    X = site_table({name: sequences[name] for name, _ in labels})
    keys = list(zip(X["protein"], X["position"].tolist(), strict=True))
    unsure = {(held_as[site.protein], site.position) for site in listing.uncertain}
    kept = [key in labels or not (listing.has_labels or key in unsure) for key in keys]
    y = np.array([labels.get(key, False) for key in keys], dtype=int)
    return X[kept].reset_index(drop=True), y[kept], faults


def _fault(sequence: str, position: int, windows: str) -> str | None:
    if not 1 <= position <= len(sequence):
        return f"is outside the sequence of {len(sequence)} residues"
    if sequence[position - 1] != "K":
        return f"is {sequence[position - 1]}, not K"
    if windows and not any(_matches(sequence, position, w) for w in windows.upper().split(";")):
        return f"does not match its Sequence window, {windows}"
    return None


def _matches(sequence: str, position: int, window: str) -> bool:
    flank = len(window) // 2
    left = sequence[max(position - 1 - flank, 0) : position - 1].rjust(flank, "_")
    right = sequence[position - 1 : position + flank].ljust(flank + 1, "_")
    return re.sub("[-X]", "_", left + right) == re.sub("[-X]", "_", window.strip())
