"""Tracks that other programs have already written."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from succpred.profiles._base import TRACK_SHAPES, checked_request
from succpred.profiles._folder import Entry, Folder, indexed_folder, standard_residues
from succpred.profiles._network import ANGLES
from succpred.sites import first_few

# Two copies of the same result may differ by this much through rounding.
_TOLERANCE = {"asa": 2.0, **dict.fromkeys(ANGLES, 0.5)}
_CUT_MARGIN = 3  # angles and states are undefined within this many residues of a fragment's edge


class ProfileFiles(BaseEstimator):
    """Read per-residue tracks from the output files of other programs.

    It reads PSI-BLAST PSSMs, the output of SPIDER2, SPIDER3, SPOT-1D, NetSurfP, VSL2, IUPred,
    AIUPred and CAID, and structures from AlphaFold, ColabFold and ESMFold in PDB or mmCIF format.
    Files are matched to proteins by their sequence, so file names do not matter.

    If there are several predicted structures or chains of one protein, the one with the highest
    mean pLDDT is used, and structures of overlapping fragments are joined. Otherwise it is an error
    if two files disagree about a protein, or if no file has the requested protein and track. That
    error also names any files that could not be read; such files do not affect other proteins.

    Read more in the [user guide](../profiles.md#use-files-from-other-programs).

    Parameters
    ----------
    folder : str or path
        The folder to search, including its subfolders. Files may be gzipped. Hidden files and files
        in other formats are ignored.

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
        """Return one track for each sequence.

        Parameters
        ----------
        sequences : list of str
            The protein or peptide sequences.
        track : str
            The name of the track, such as "pssm".

        Returns
        -------
        list of ndarray
            For each sequence, an array with one row per residue: of shape (length, n_columns), or
            (length,) for a track with one value per residue.
        """
        sequences = checked_request(self, sequences, track)
        self._validate_params()
        folder = indexed_folder(Path(self.folder).expanduser())
        plans = {s: _plan(folder, standard_residues(s), track) for s in dict.fromkeys(sequences)}
        if missing := [sequence for sequence, pieces in plans.items() if not pieces]:
            raise ValueError(_missing_message(missing, track, folder, self.folder))
        pieces = [piece for plan in plans.values() for piece in plan]
        values = folder.read((entry for piece in pieces for entry in piece.entries), track)
        found = {}
        for sequence, plan in plans.items():
            found[sequence] = rows = np.empty((len(sequence), *TRACK_SHAPES[track]), np.float32)
            for entries, start, used in plan:
                rows[used] = _agreed_values(entries, values, track, sequence)[used - start]
        return [found[sequence] for sequence in sequences]


class _Piece(NamedTuple):
    """A part of a protein, and the files that supply it."""

    entries: list[Entry]  # their values must agree
    start: int
    used: np.ndarray  # the positions in the protein that are taken from this piece


def _plan(folder: Folder, residues: str, track: str) -> list[_Piece]:
    """Choose the entries for each part of a protein, or return [] if some residue has none."""
    if entries := _candidates(folder.entries.get(residues, []), track):
        return [_Piece(entries, 0, np.arange(len(residues)))]
    fragments = folder.fragments(residues)
    owner = _fragment_of_each_residue(len(residues), fragments)
    pieces = [
        _Piece(_candidates(folder.entries[part], track), start, np.flatnonzero(owner == number))
        for number, (start, part) in enumerate(fragments)
    ]
    pieces = [piece for piece in pieces if len(piece.used)]
    return pieces if owner.min() >= 0 and all(piece.entries for piece in pieces) else []


def _candidates(entries: list[Entry], track: str) -> list[Entry]:
    """Keep the entries with this track, but of the structures only the one with the best pLDDT."""
    entries = [entry for entry in entries if track in entry.tracks]
    models = [entry for entry in entries if entry.confidence is not None]
    best = max(models, key=lambda entry: entry.confidence or 0, default=None)
    return [entry for entry in entries if entry.confidence is None or entry is best]


def _fragment_of_each_residue(length: int, fragments: list[tuple[int, str]]) -> np.ndarray:
    """Assign each residue to the fragment in which it is furthest from an edge, or to -1.

    The protein's own termini do not count as edges.
    """
    owner, best = np.full(length, -1), np.full(length, _CUT_MARGIN - 1)
    for number, (start, part) in enumerate(fragments):
        end = start + len(part)
        places = np.arange(start, end)
        first, last = start or -length, end - 1 if end < length else 2 * length
        margin = np.minimum(places - first, last - places)
        better = margin > best[places]
        owner[places[better]], best[places[better]] = number, margin[better]
    return owner


def _agreed_values(
    entries: list[Entry], values: dict[Entry, np.ndarray], track: str, sequence: str
) -> np.ndarray:
    first, *others = entries
    for other in others:
        gap = np.abs(values[first] - values[other])
        gap = np.minimum(gap, 360 - gap) if track in ANGLES else gap
        if gap.max() > _TOLERANCE.get(track, 1e-3):
            raise ValueError(
                f"{first.path} and {other.path} disagree on {track} for {_described(sequence)}. "
                "Keep each program's files in a folder of their own."
            )
    return values[first]


def _described(sequence: str) -> str:
    return f"the protein {sequence[:20]}… ({len(sequence)} residues)"


def _missing_message(missing: list[str], track: str, folder: Folder, name: object) -> str:
    residues = standard_residues(missing[0])
    if entries := folder.entries.get(residues):
        message = (
            f"No file in {name} has the track {track!r} for {_described(missing[0])}. "
            f"Its files have other tracks: {first_few([entry.path for entry in entries])}."
        )
    else:
        message = (
            f"No file in {name} holds {first_few([_described(s) for s in missing], shown=3)}. "
        )
        message += _likely_cause(residues, track, folder)
    if folder.problems:
        message += f" Files that could not be read: {first_few(folder.problems, shown=3)}."
    if folder.unrecognised:
        message += f" Files in no known format: {first_few(folder.unrecognised, shown=3)}."
    return message


def _likely_cause(residues: str, track: str, folder: Folder) -> str:
    if len(fragments := folder.fragments(residues)) > 1:
        if (
            uncovered := np.flatnonzero(_fragment_of_each_residue(len(residues), fragments) < 0)
        ).size:
            return (
                "The structures of its fragments must overlap by more, since none has residue "
                f"{uncovered[0] + 1} well inside."
            )
        return f"Its fragments are structure models, which have no {track}."
    for part, entries in folder.entries.items():
        if residues.startswith(part):
            return f"{entries[0].path} holds only its first {len(part)} residues: is it cut off?"
    return "A file must hold exactly the protein's residues."
