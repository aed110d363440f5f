"""Tracks that other programs have already written."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from succpred.profiles._base import TRACK_SHAPES, checked_request
from succpred.profiles._folder import Entry, Folder, indexed_folder, plain
from succpred.profiles._network import ANGLES
from succpred.sites import first_few

# Copies of one result may differ by rounding.
_TOLERANCE = {"asa": 2.0, **dict.fromkeys(ANGLES, 0.5)}
_CUT_MARGIN = 3  # a fragment's angles and states are undefined this near to where it was cut


class ProfileFiles(BaseEstimator):
    """Read tracks from other programs' output files.

    It reads PSI-BLAST PSSMs, the output of SPIDER2, SPIDER3, SPOT-1D, NetSurfP, VSL2, IUPred,
    AIUPred and CAID, and models from AlphaFold, ColabFold and ESMFold in PDB or mmCIF. A file
    belongs to the protein whose residues it holds, so file names do not matter.

    Of several models or chains of one protein, the one with the highest mean pLDDT is used. Models
    of overlapping fragments are joined. Any other two files that disagree are an error, and so is
    a missing protein or track. A damaged file is named in that error, and blocks no other protein.

    Parameters
    ----------
    folder : str or path
        Searched with its subfolders. Files may be gzipped. Hidden files and files of other kinds
        are passed over.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "iupred.txt").write_text("1 M 0.75\\n2 K 0.5\\n3 V 0.25\\n")
    ...     ProfileFiles(folder).get(["MKV"], "disorder")[0].tolist()
    [0.75, 0.5, 0.25]
    """

    _parameter_constraints: ClassVar = {"folder": [str, os.PathLike]}

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = folder

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        """Return the track of each sequence, with a row per residue."""
        sequences = checked_request(self, sequences, track)
        self._validate_params()
        folder = indexed_folder(Path(self.folder).expanduser())
        plans = {s: _plan(folder, plain(s), track) for s in dict.fromkeys(sequences)}
        if missing := [sequence for sequence, pieces in plans.items() if not pieces]:
            raise ValueError(_missing_message(missing, track, folder, self.folder))
        pieces = [piece for plan in plans.values() for piece in plan]
        values = folder.read((entry for piece in pieces for entry in piece.entries), track)
        found = {}
        for sequence, plan in plans.items():
            found[sequence] = rows = np.empty((len(sequence), *TRACK_SHAPES[track]), np.float32)
            for entries, start, used in plan:
                rows[used] = _agreed(entries, values, track, sequence)[used - start]
        return [found[sequence] for sequence in sequences]


class _Piece(NamedTuple):
    entries: list[Entry]  # which must agree
    start: int
    used: np.ndarray  # the places in the protein that it supplies


def _plan(folder: Folder, residues: str, track: str) -> list[_Piece]:
    """Say which entries supply which residues; nothing, unless all are supplied."""
    if entries := _rivals(folder.entries.get(residues, []), track):
        return [_Piece(entries, 0, np.arange(len(residues)))]
    fragments = folder.fragments(residues)
    owner = _owners(len(residues), fragments)
    pieces = [
        _Piece(_rivals(folder.entries[part], track), start, np.flatnonzero(owner == number))
        for number, (start, part) in enumerate(fragments)
    ]
    pieces = [piece for piece in pieces if len(piece.used)]
    return pieces if owner.min() >= 0 and all(piece.entries for piece in pieces) else []


def _rivals(entries: list[Entry], track: str) -> list[Entry]:
    """Keep the entries with this track, and of the structure models only the most confident."""
    entries = [entry for entry in entries if track in entry.tracks]
    models = [entry for entry in entries if entry.confidence is not None]
    best = max(models, key=lambda entry: entry.confidence or 0, default=None)
    return [entry for entry in entries if entry.confidence is None or entry is best]


def _owners(length: int, fragments: list[tuple[int, str]]) -> np.ndarray:
    """Give each residue to the fragment in which it lies furthest from a cut, or to -1."""
    owner, best = np.full(length, -1), np.full(length, _CUT_MARGIN - 1)
    for number, (start, part) in enumerate(fragments):
        end = start + len(part)
        places = np.arange(start, end)
        first, last = start or -length, end - 1 if end < length else 2 * length  # ends are no cuts
        margin = np.minimum(places - first, last - places)
        better = margin > best[places]
        owner[places[better]], best[places[better]] = number, margin[better]
    return owner


def _agreed(
    entries: list[Entry], values: dict[Entry, np.ndarray], track: str, sequence: str
) -> np.ndarray:
    first, *others = entries
    for other in others:
        gap = np.abs(values[first] - values[other])
        gap = np.minimum(gap, 360 - gap) if track in ANGLES else gap
        if gap.max() > _TOLERANCE.get(track, 1e-3):
            raise ValueError(
                f"{first.path} and {other.path} disagree on {track} for {_short(sequence)}. "
                "Keep each program's files in a folder of their own."
            )
    return values[first]


def _short(sequence: str) -> str:
    return f"the protein {sequence[:20]}… ({len(sequence)} residues)"


def _missing_message(missing: list[str], track: str, folder: Folder, name: object) -> str:
    residues = plain(missing[0])
    if entries := folder.entries.get(residues):
        message = (
            f"No file in {name} has the track {track!r} for {_short(missing[0])}. "
            f"Its files have other tracks: {first_few([entry.path for entry in entries])}."
        )
    else:
        message = f"No file in {name} holds {first_few([_short(s) for s in missing], shown=3)}. "
        message += _nearest(residues, track, folder)
    if folder.problems:
        message += f" Files that could not be read: {first_few(folder.problems, shown=3)}."
    if folder.passed_over:
        message += f" Files in no known format: {first_few(folder.passed_over, shown=3)}."
    return message


def _nearest(residues: str, track: str, folder: Folder) -> str:
    if len(fragments := folder.fragments(residues)) > 1:
        if (bare := np.flatnonzero(_owners(len(residues), fragments) < 0)).size:
            return f"Its fragments must overlap, and none has residue {bare[0] + 1} well inside."
        return f"Its fragments are structure models, which have no {track}."
    for part, entries in folder.entries.items():
        if residues.startswith(part):
            return f"{entries[0].path} has its first {len(part)}: is it cut off?"
    return "A file must hold exactly the protein's residues."
