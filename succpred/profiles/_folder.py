"""An index of which files in a folder hold which proteins, so that each file is read once."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from succpred.profiles._cache import file_stamp, hashed_name, memory
from succpred.profiles._profile_file import read_profile_file

_SEED = 20  # a fragment is looked up by the k-mer of this length at its start


class Entry(NamedTuple):
    """One protein or chain in one file."""

    path: Path
    number: int
    tracks: frozenset[str]
    confidence: float | None


def standard_residues(sequence: str) -> str:
    """Replace every non-standard residue with X, since programs differ in which ones they keep."""
    return re.sub("[UBZOJ]", "X", sequence)


class Folder:
    """The proteins in a set of files, indexed by sequence, and the errors of unreadable files."""

    def __init__(self, stamps: tuple[tuple[Path, object], ...]) -> None:
        self.key = f"files {hashed_name(repr(stamps))}"
        self.entries: dict[str, list[Entry]] = {}
        self.problems: list[str] = []
        self.unrecognised: list[str] = []
        self._models_by_seed: dict[str, set[str]] = {}
        for path, _ in stamps:
            try:
                profiles = read_profile_file(path)
            except (ValueError, OSError) as error:
                self.problems.append(str(error))
                continue
            if not profiles:
                self.unrecognised.append(path.name)
            for number, (sequence, tracks, confidence) in enumerate(profiles):
                entry = Entry(path, number, frozenset(tracks), confidence)
                self.entries.setdefault(residues := standard_residues(sequence), []).append(entry)
                if confidence is not None:
                    self._models_by_seed.setdefault(residues[:_SEED], set()).add(residues)
                for track in tracks:
                    if confidence is None or track != "asa":  # a structure's ASA is slow to compute
                        memory.put(self._key(entry, track), {track: tracks[track]})

    def fragments(self, residues: str) -> list[tuple[int, str]]:
        """Return the start and sequence of each predicted structure of a part of this protein."""
        return [
            (start, part)
            for start in range(len(residues) - _SEED + 1)
            for part in sorted(self._models_by_seed.get(residues[start : start + _SEED], ()))
            if residues.startswith(part, start)
        ]

    def read(self, entries: Iterable[Entry], track: str) -> dict[Entry, np.ndarray]:
        """Return one track for each of these entries, parsing each file at most once."""
        values, parse = {}, lru_cache(maxsize=1)(read_profile_file)
        for entry in sorted(set(entries), key=lambda entry: entry.path):
            if (found := memory.get(self._key(entry, track))) is None:
                found = {track: parse(entry.path)[entry.number].tracks[track]}
                memory.put(self._key(entry, track), found)
            values[entry] = found[track]
        return values

    def _key(self, entry: Entry, track: str) -> tuple[str, str]:
        return self.key, f"{track} {entry.number} {entry.path}"


def indexed_folder(folder: Path) -> Folder:
    """Index a folder and its subfolders. The index is reused until a file changes."""
    if not folder.is_dir():
        raise FileNotFoundError(f"There is no folder {folder}.")
    stamps = tuple(
        (path, file_stamp(path))
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
    return _indexed(stamps)


_indexed = lru_cache(maxsize=4)(Folder)
