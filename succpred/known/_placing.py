"""From a table of reports to known proteins, and places in them.

Reports are gathered on one sequence of each protein, so that a site counts once whether a database
gives its whole protein, another version of it, or only its window.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from succpred.known._windows import FLANK
from succpred.names import accession

PROTEIN_COLUMNS = ["species", "sequence", "extent", "name"]


def placed(
    reports: pd.DataFrame, others: Iterable[tuple[str, str, str]]
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Return the proteins, and each report's protein and position in it.

    A report has a `protein`, `species`, `position` (0 if unknown), and a `sequence` or else a
    `peptide` padded with X. `others` are further proteins, as name, species and sequence.

    A protein's `extent` is "whole", "windows" (the rest is X) or "peptide" (no position is known).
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
    homes: list[tuple[str, str | bytearray, str, int]] = []
    for name, species, position, sequence, peptide in rows:
        home = _in_version(versions.get(accession(name), []), species, position, sequence, peptide)
        if home:
            homes.append((home[0], home[1], "whole", home[2]))
        elif sequence:
            homes.append((species, sequence, "whole", position))
        elif name and position:
            letters = partial[species, accession(name)]
            if not _write(letters, peptide, position):  # it is from another version
                _write(letters := bytearray(), peptide, position)
            homes.append((species, letters, "windows", position))
        else:
            homes.append((species, peptide, "peptide", len(peptide) // 2 + 1))

    filled = {id(text): text for _, text, _, _ in homes if isinstance(text, bytearray)}
    texts = {number: letters.decode() for number, letters in filled.items()}
    keys = [
        (species, text if isinstance(text, str) else texts[id(text)], extent)
        for species, text, extent, _ in homes
    ]
    for key, row in zip(keys, rows, strict=True):
        names.setdefault(key, accession(row[0]))
    for name, species, sequence in others:
        names.setdefault((species, sequence, "whole"), accession(name))
    number = {key: place for place, key in enumerate(names)}
    return (
        pd.DataFrame([(*key, name) for key, name in names.items()], None, PROTEIN_COLUMNS, object),
        np.array([number[key] for key in keys], dtype=np.int32),
        np.array([home[3] for home in homes], dtype=np.int32),
    )


def _in_version(
    versions: list[tuple[str, str]], species: str, position: int, sequence: str, peptide: str
) -> tuple[str, str, int] | None:
    """Find the report in the first sequence of that name that has it."""
    text, centre = (sequence, position - 1) if sequence else (peptide, len(peptide) // 2)
    left = text[max(centre - FLANK, 0) : centre].lstrip("X")
    residues = left + text[centre : centre + FLANK + 1].rstrip("X")
    for their_species, theirs in versions:
        if species and species != their_species:
            continue
        if theirs == sequence:
            return their_species, theirs, position
        if sequence and not species:  # a name such as IDH2 may stand for another species' protein
            continue
        if position > len(left) and theirs.startswith(residues, position - 1 - len(left)):
            return their_species, theirs, position
        if (start := theirs.find(residues)) >= 0 and start == theirs.rfind(residues):
            return their_species, theirs, start + len(left) + 1
    return None


def _write(letters: bytearray, peptide: str, position: int) -> bool:
    """Put a peptide at its place among the letters, unless they contradict it."""
    start = position - 1 - len(peptide) // 2
    peptide, start = peptide[max(-start, 0) :].rstrip("X"), max(start, 0)
    letters.extend(b"X" * (start + len(peptide) - len(letters)))
    pairs = list(zip(letters[start : start + len(peptide)].decode(), peptide, strict=True))
    if fits := all(old == new or "X" in (old, new) for old, new in pairs):
        merged = "".join(old if new == "X" else new for old, new in pairs)
        letters[start : start + len(peptide)] = merged.encode()
    return fits
