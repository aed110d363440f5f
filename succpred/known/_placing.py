"""Assign each report to a known protein and to a position in it.

One database may give a site with its whole protein, another with an older version of that sequence,
and a third with only a window. To count the site once, each report is placed in the first of these
ways that works:

1. On the first whole sequence of that accession and species that contains its window.
2. On its own whole sequence.
3. If it has an accession and a position, on a partial sequence that is assembled from the windows
   of that protein, with X for the unknown residues.
4. On its peptide alone.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from succpred.known._windows import FLANK
from succpred.names import accession

PROTEIN_COLUMNS = ["species", "sequence", "extent", "name"]


def place_on_proteins(
    reports: pd.DataFrame, others: Iterable[tuple[str, str, str]]
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Return the table of known proteins, and each report's row and position in it.

    Each report has a `protein`, `species`, `position` (0 if unknown), and either a `sequence` or a
    `peptide` padded with X. `others` are additional proteins, as (name, species, sequence).

    A protein's `extent` is "whole", "windows" (the rest of its sequence is X) or "peptide" (the
    position in the protein is unknown).
    """
    columns = ["protein", "species", "position", "sequence", "peptide"]
    rows = list(zip(*(reports[column].tolist() for column in columns), strict=True))
    given = dict.fromkeys((name, species, text) for name, species, _, text, _ in rows if text)
    others = list(others)
    versions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name, species, sequence in sorted([*given, *others], key=lambda protein: not protein[1]):
        if name and (species, sequence) not in versions[accession(name)]:
            versions[accession(name)].append((species, sequence))

    names: dict[tuple[str, str, str], str] = {}
    partial: dict[tuple[str, str], bytearray] = defaultdict(bytearray)
    placements: list[tuple[str, str | bytearray, str, int]] = []
    for name, species, position, sequence, peptide in rows:
        placement = _find_in_versions(
            versions.get(accession(name), []), species, position, sequence, peptide
        )
        if placement:
            placements.append((placement[0], placement[1], "whole", placement[2]))
        elif sequence:
            placements.append((species, sequence, "whole", position))
        elif name and position:
            letters = partial[species, accession(name)]
            if not _merge_window(letters, peptide, position):  # it is from another sequence version
                _merge_window(letters := bytearray(), peptide, position)
            placements.append((species, letters, "windows", position))
        else:
            placements.append((species, peptide, "peptide", len(peptide) // 2 + 1))

    filled = {id(text): text for _, text, _, _ in placements if isinstance(text, bytearray)}
    texts = {number: letters.decode() for number, letters in filled.items()}
    keys = [
        (species, text if isinstance(text, str) else texts[id(text)], extent)
        for species, text, extent, _ in placements
    ]
    for key, row in zip(keys, rows, strict=True):
        names.setdefault(key, accession(row[0]))
    for name, species, sequence in others:
        names.setdefault((species, sequence, "whole"), accession(name))
    number = {key: place for place, key in enumerate(names)}
    return (
        pd.DataFrame([(*key, name) for key, name in names.items()], None, PROTEIN_COLUMNS, object),
        np.array([number[key] for key in keys], dtype=np.int32),
        np.array([placement[3] for placement in placements], dtype=np.int32),
    )


def _find_in_versions(
    versions: list[tuple[str, str]], species: str, position: int, sequence: str, peptide: str
) -> tuple[str, str, int] | None:
    """Return the species, sequence and position in the first version that contains the site."""
    text, centre = (sequence, position - 1) if sequence else (peptide, len(peptide) // 2)
    left = text[max(centre - FLANK, 0) : centre].lstrip("X")
    residues = left + text[centre : centre + FLANK + 1].rstrip("X")
    for version_species, version in versions:
        if species and species != version_species:
            continue
        if version == sequence:
            return version_species, version, position
        if sequence and not species:  # a gene name such as IDH2 is shared between species
            continue
        if position > len(left) and version.startswith(residues, position - 1 - len(left)):
            return version_species, version, position
        if (start := version.find(residues)) >= 0 and start == version.rfind(residues):
            return version_species, version, start + len(left) + 1
    return None


def _merge_window(letters: bytearray, peptide: str, position: int) -> bool:
    """Write a window into a partial sequence. Returns False if their residues conflict."""
    start = position - 1 - len(peptide) // 2
    peptide, start = peptide[max(-start, 0) :].rstrip("X"), max(start, 0)
    letters.extend(b"X" * (start + len(peptide) - len(letters)))
    pairs = list(zip(letters[start : start + len(peptide)].decode(), peptide, strict=True))
    if fits := all(old == new or "X" in (old, new) for old, new in pairs):
        merged = "".join(old if new == "X" else new for old, new in pairs)
        letters[start : start + len(peptide)] = merged.encode()
    return fits
