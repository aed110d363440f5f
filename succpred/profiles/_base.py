"""The standard per-residue tracks, and the interface of the sources that supply them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from succpred.sites import clean_sequence

TRACK_SHAPES: dict[str, tuple[int, ...]] = {
    "pssm": (20,),
    "frequency": (20,),
    "ss3": (3,),
    **dict.fromkeys(["asa", "phi", "psi", "theta", "tau", "disorder"], ()),
}
"""The shape of one residue's entry in each track."""


class Profile(NamedTuple):
    """One chain's residues, its tracks by name and, for a structure model, its mean pLDDT."""

    sequence: str
    tracks: Mapping[str, np.ndarray]
    confidence: float | None = None


class Source(Protocol):
    """The interface for suppliers of per-residue tracks. Any object with `get` is a source.

    A track is a profile along a protein, with one or more numbers for each residue. The standard
    tracks are `pssm` and `frequency` (20 columns), `ss3` (3 columns), `asa`, `phi`, `psi`, `theta`,
    `tau` and `disorder`. Your own source may offer others.

    Read more in the [user guide](../profiles.md).
    """

    def get(self, sequences: Sequence[str], track: str) -> Sequence[np.ndarray]:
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


def checked_request(
    source: object, sequences: Sequence[str], track: str, offered: Sequence[str] = (*TRACK_SHAPES,)
) -> list[str]:
    """Validate the arguments of `get`, and return the cleaned sequences."""
    if track not in offered:
        raise ValueError(
            f"{type(source).__name__} has no track {track!r}, only {', '.join(offered)}."
        )
    if isinstance(sequences, str):
        raise TypeError("get takes a list of sequences, not one string.")
    clean = [clean_sequence(sequence) for sequence in sequences]
    if "" in clean:
        raise ValueError(f"Sequence {clean.index('')} is empty.")
    return clean


def pinned(source: Any) -> Source:
    """Return the source that a fitted encoder stores: bound to its current weights, if any."""
    if not callable(getattr(source, "get", None)) or isinstance(source, type | dict):
        raise TypeError(
            f"A source is an object with get(sequences, track), such as PredictedProfiles() or "
            f"ProfileFiles(folder); got {source!r:.80}."
        )
    return source.pinned() if hasattr(source, "pinned") else source


def checked_track(source: Source, sequences: Sequence[str], track: str) -> list[np.ndarray]:
    """Get a track from any source, and check that its shapes match the sequences."""
    arrays = [np.asarray(values, dtype=np.float32) for values in source.get(sequences, track)]
    name = type(source).__name__
    if len(arrays) != len(sequences):
        raise ValueError(f"{name} gave {len(arrays)} arrays for {len(sequences)} sequences.")
    for sequence, values in zip(sequences, arrays, strict=True):
        shape = (len(sequence), *TRACK_SHAPES.get(track, values.shape[1:]))
        if values.shape not in (shape, (*shape, 1)) or not np.isfinite(values).all():
            raise ValueError(
                f"{name} must give {track} for {sequence[:20]}… as finite numbers of shape "
                f"{shape}; it gave shape {values.shape}."
            )
    return arrays
