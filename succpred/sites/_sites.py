"""Validated sites, in the form that encoders compute on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from succpred.sites._alphabet import UNKNOWN, to_codes


@dataclass(frozen=True, eq=False)
class Sites:
    """Validated sites, stored as offsets into one string that holds each of their sequences once.

    This is what `SiteEncoder.encode` receives.

    Read more in the [user guide](../encoders.md#write-your-own-encoder).

    Attributes
    ----------
    text : str
        All the sequences concatenated, in upper case.
    starts, ends : ndarray of shape (n_sequences,)
        The bounds of each sequence in `text`. A peptide's padding lies outside its bounds.
    owner : ndarray of shape (n_sites,)
        For each site, the index of its sequence in `sequences`.
    offset : ndarray of shape (n_sites,)
        For each site, the index of its lysine in `text`.
    peptide_flank : int or None
        For peptides, the number of residues on each side of the lysine. None for whole proteins.
    tracks : dict of ndarray
        The per-residue tracks that the encoder listed, each with one row per letter of `text`.
    is_ragged : bool
        Whether the input was peptides of several widths, which were trimmed to the narrowest.
    """

    text: str = field(repr=False)
    starts: np.ndarray
    ends: np.ndarray
    owner: np.ndarray
    offset: np.ndarray
    peptide_flank: int | None = None
    tracks: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    is_ragged: bool = False

    @classmethod
    def from_proteins(
        cls, sequences: Sequence[str], owner: np.ndarray, position: np.ndarray
    ) -> "Sites":
        """Build sites from clean sequences, and each site's sequence index and 1-based position."""
        bounds = np.cumsum([0, *map(len, sequences)])
        return cls("".join(sequences), bounds[:-1], bounds[1:], owner, bounds[owner] + position - 1)

    @classmethod
    def every_lysine(cls, sequences: Sequence[str]) -> "Sites":
        """Build sites from clean sequences, with one site for each lysine."""
        text, bounds = "".join(sequences), np.cumsum([0, *map(len, sequences)])
        offset = np.flatnonzero(np.frombuffer(text.encode(), dtype=np.uint8) == ord("K"))
        return cls(text, bounds[:-1], bounds[1:], bounds.searchsorted(offset, "right") - 1, offset)

    @classmethod
    def from_peptides(cls, text: str, flank: int) -> "Sites":
        """Build sites from concatenated peptides of one width, which are padded with X."""
        width = 2 * flank + 1
        filled = np.frombuffer(text.encode(), dtype=np.uint8).reshape(-1, width) != ord("X")
        owner = np.arange(len(filled))
        starts = owner * width + filled.argmax(axis=1)
        ends = (owner + 1) * width - filled[:, ::-1].argmax(axis=1)
        return cls(text, starts, ends, owner, owner * width + flank, flank)

    def __len__(self) -> int:
        return len(self.owner)

    def take(self, rows: np.ndarray) -> "Sites":
        """Select sites by row number or boolean mask. All the sequences are kept."""
        return replace(self, owner=self.owner[rows], offset=self.offset[rows])

    @cached_property
    def codes(self) -> np.ndarray:
        """`text` as integer codes."""
        return to_codes(self.text)

    @cached_property
    def sequences(self) -> list[str]:
        """The sequences as a list of strings, which `owner` indexes."""
        return [self.text[a:b] for a, b in zip(self.starts, self.ends, strict=True)]

    @property
    def before(self) -> np.ndarray:
        """For each site, the number of residues before it: its 0-based position."""
        return self.offset - self.starts[self.owner]

    @property
    def after(self) -> np.ndarray:
        """For each site, the number of residues after it."""
        return self.ends[self.owner] - self.offset - 1

    def inside(self, flank: int) -> np.ndarray:
        """Return a mask of shape (n_sites, 2 × flank + 1), False beyond a terminus."""
        steps = np.arange(-flank, flank + 1)
        return (-self.before[:, None] <= steps) & (steps <= self.after[:, None])

    def window(self, flank: int) -> np.ndarray:
        """Return residue codes of shape (n_sites, 2 × flank + 1), `UNKNOWN` beyond a terminus."""
        return self._around(self.codes, flank, UNKNOWN)

    def peptides(self, flank: int, padding: str = "-") -> list[str]:
        """Return the residues around each site as strings."""
        text, width = self._window_text(flank, padding), 2 * flank + 1
        return [text[start : start + width] for start in range(0, len(text), width)]

    def cut(self, flank: int) -> "Sites":
        """Trim the sites to peptides with `flank` residues on each side of the lysine."""
        if flank == self.peptide_flank:
            return self
        return Sites.from_peptides(self._window_text(flank, "X"), flank)

    def track_window(self, track: str, flank: int, mirror: bool = False) -> np.ndarray:
        """Return a track's values around each site, of shape (n_sites, 2 × flank + 1, n_columns).

        Positions beyond a terminus are 0. With `mirror`, they instead take the values at the same
        distance on the other side of the lysine, if that position exists.
        """
        self.require_flank(flank)
        steps, inside = np.arange(-flank, flank + 1), self.inside(flank)
        places = self.offset[:, None] + (np.where(inside, steps, -steps) if mirror else steps)
        values = self.tracks[track].take(places, axis=0, mode="clip")
        values[~(inside | inside[:, ::-1] if mirror else inside)] = 0
        return values

    def with_tracks(self, tracks: dict[str, list[np.ndarray]]) -> "Sites":
        """Attach tracks that are given as an array per sequence."""
        joined = {}
        for track, arrays in tracks.items():
            joined[track] = rows = np.zeros((len(self.text), arrays[0][0].size), dtype=np.float32)
            for start, values in zip(self.starts, arrays, strict=True):
                rows[start : start + len(values)] = values.reshape(len(values), -1)
        return replace(self, tracks=joined)

    def blocks(self, size: int) -> Iterator[tuple[slice | np.ndarray, "Sites"]]:
        """Yield (rows, sites) for blocks of `size` sites, each with only the text that it needs."""
        in_order = (np.diff(self.owner) >= 0).all()
        order = np.argsort(self.owner, kind="stable")
        for start in range(0, len(self), size):
            rows = slice(start, start + size) if in_order else order[start : start + size]
            owner = self.owner[rows]
            used = slice(owner[0], owner[-1] + 1)
            low, high = self.starts[used][0], self.ends[used][-1]
            yield (
                rows,
                Sites(
                    self.text[low:high],
                    self.starts[used] - low,
                    self.ends[used] - low,
                    owner - owner[0],
                    self.offset[rows] - low,
                    self.peptide_flank,
                    {track: values[low:high] for track, values in self.tracks.items()},
                ),
            )

    def require_flank(self, flank: int) -> None:
        """Refuse a window that is wider than the peptides."""
        if not isinstance(flank, int | np.integer) or flank < 0:
            raise ValueError(f"flank must be a whole number, 0 or more; got {flank!r}.")
        if self.peptide_flank is not None and flank > self.peptide_flank:
            raise ValueError(
                f"Peptides of {2 * self.peptide_flank + 1} residues are narrower than the window "
                f"of {2 * flank + 1}. Give wider peptides or whole proteins, or fit with "
                f"flank={self.peptide_flank}."
            )

    def _window_text(self, flank: int, padding: str) -> str:
        letters = np.frombuffer(self.text.encode(), dtype=np.uint8)
        return self._around(letters, flank, ord(padding)).tobytes().decode()

    def _around(self, values: np.ndarray, flank: int, fill: int) -> np.ndarray:
        self.require_flank(flank)
        padded = np.pad(values, (flank, flank + 1))
        window = sliding_window_view(padded, 2 * flank + 1)[self.offset]
        near = np.flatnonzero(np.minimum(self.before, self.after) < flank)
        window[near] = np.where(self.take(near).inside(flank), window[near], fill)
        return window
