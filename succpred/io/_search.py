"""Finding a great many peptides in a proteome at once."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

_SEED = 7  # residues, which fit one 64-bit number
_STEP = 1 << 20  # peptides or residues at a time, which bounds the memory


def isobaric(residues: str) -> str:
    """Spell I as L, since a mass spectrometer cannot tell them apart."""
    return residues.replace("I", "L")


class Text:
    """Proteins end to end, so that one offset stands for a protein and a position."""

    def __init__(self, sequences: Mapping[str, str]) -> None:
        self._names = pd.Index(list(sequences), dtype=object)
        self._starts = np.cumsum([0, *(len(text) + 1 for text in sequences.values())])
        self.letters = isobaric("\n".join(sequences.values())) + "\n" * 8

    def offsets(self, proteins: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return the offset of each residue, or -1 if it is not here."""
        owner = self._names.get_indexer(pd.Index(proteins, dtype=object))
        offsets = self._starts[owner] + positions - 1
        is_here = (owner >= 0) & (positions > 0) & (offsets < self._starts[owner + 1])
        return np.where(is_here, offsets, -1)

    def first_homes(self, peptides: np.ndarray) -> np.ndarray:
        """Return the first protein that holds each peptide, or ""."""
        first = np.full(len(peptides), self._starts[-1])
        for found, starts in self.occurrences(peptides):
            np.minimum.at(first, found, starts)
        return np.append(self._names, "")[np.searchsorted(self._starts, first, "right") - 1]

    def occurrences(self, peptides: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield, a part at a time, the number of the peptide and the offset of each match."""
        for first in range(0, len(peptides), _STEP):
            for found, starts in self._matches(peptides[first : first + _STEP]):
                yield first + found, starts

    def _matches(self, peptides: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        numbers: dict[str, int] = {}
        codes = (numbers.setdefault(isobaric(peptide), len(numbers)) for peptide in peptides)
        same, lengths = _Groups(np.fromiter(codes, int)), np.fromiter(map(len, numbers), int)
        seeds = np.fromiter(numbers, f"S{_SEED}").astype("S8").view("<u8")
        # The eight bytes from each offset on, as a number.
        words = np.ndarray(len(self.letters) - 7, "<u8", self.letters.encode(), strides=(1,))
        for width in set(np.minimum(lengths, _SEED).tolist()) - {0}:
            is_own = np.minimum(lengths, _SEED) == width
            seed_codes, own = pd.factorize(seeds[is_own])
            kinds = pd.unique(seed_codes << 32 | lengths[is_own])  # each seed with each length
            index, seeded = pd.Index(own), _Groups(kinds >> 32)
            for first in range(0, len(words), _STEP):
                starting = words[first : first + _STEP] & np.uint64(256**width - 1)
                hit, kind = seeded.pairs(index.get_indexer(starting))
                starts = first + hit
                spans = zip(starts.tolist(), (starts + kinds[kind] % 2**32).tolist(), strict=True)
                found = [numbers.get(self.letters[start:end], -1) for start, end in spans]
                match, peptide = same.pairs(np.array(found, dtype=int))
                yield peptide, starts[match]


class _Groups:
    """The places at which an array holds each code."""

    def __init__(self, codes: np.ndarray) -> None:
        self._places, self._sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
        self._firsts = np.cumsum(self._sizes) - self._sizes

    def pairs(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pair each place in `wanted` with each place here that has its code. -1 has none."""
        places = np.flatnonzero(wanted >= 0)
        sizes, firsts = self._sizes[wanted[places]], self._firsts[wanted[places]]
        own = np.arange(sizes.sum()) + np.repeat(firsts - np.cumsum(sizes) + sizes, sizes)
        return np.repeat(places, sizes), self._places[own]
