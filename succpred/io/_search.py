"""Find all occurrences of up to millions of peptides in a proteome.

Searching for each peptide separately takes time proportional to peptides × residues. Instead, the
proteins are concatenated and scanned once. The first seven residues of each peptide are its seed,
which fits in one 64-bit integer, so the 7-mers at all offsets can be looked up among the seeds as
one array. At each hit, the text is cut to the length of each peptide with that seed, and looked up
in a dict. Every occurrence starts with its seed, so none is missed. Peptides of under seven
residues take one further scan for each length.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

_SEED = 7  # residues in a seed
_STEP = 1 << 20  # peptides or residues per batch, to limit memory


def isobaric(residues: str) -> str:
    """Replace I by L, since they have the same mass."""
    return residues.replace("I", "L")


class ConcatenatedProteins:
    """Concatenated protein sequences, in which one offset identifies a protein and position."""

    def __init__(self, sequences: Mapping[str, str]) -> None:
        self._names = pd.Index(list(sequences), dtype=object)
        self._starts = np.cumsum([0, *(len(text) + 1 for text in sequences.values())])
        self.letters = isobaric("\n".join(sequences.values())) + "\n" * 8

    def offsets(self, proteins: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return the offset of each (protein, position), or -1 if there is no such residue."""
        owner = self._names.get_indexer(pd.Index(proteins, dtype=object))
        offsets = self._starts[owner] + positions - 1
        is_here = (owner >= 0) & (positions > 0) & (offsets < self._starts[owner + 1])
        return np.where(is_here, offsets, -1)

    def first_proteins(self, peptides: np.ndarray) -> np.ndarray:
        """Return the first protein that contains each peptide, or "" if none does."""
        first = np.full(len(peptides), self._starts[-1])
        for found, starts in self.occurrences(peptides):
            np.minimum.at(first, found, starts)
        return np.append(self._names, "")[np.searchsorted(self._starts, first, "right") - 1]

    def occurrences(self, peptides: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the matches in batches, as arrays of peptide indices and start offsets."""
        for first in range(0, len(peptides), _STEP):
            for found, starts in self._matches(peptides[first : first + _STEP]):
                yield first + found, starts

    def _matches(self, peptides: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        numbers: dict[str, int] = {}
        codes = (numbers.setdefault(isobaric(peptide), len(numbers)) for peptide in peptides)
        same, lengths = _Groups(np.fromiter(codes, int)), np.fromiter(map(len, numbers), int)
        seeds = np.fromiter(numbers, f"S{_SEED}").astype("S8").view("<u8")
        # A view of the eight bytes that start at each offset, as one integer.
        kmers = np.ndarray(len(self.letters) - 7, "<u8", self.letters.encode(), strides=(1,))
        for width in set(np.minimum(lengths, _SEED).tolist()) - {0}:
            is_own = np.minimum(lengths, _SEED) == width
            seed_codes, own = pd.factorize(seeds[is_own])
            kinds = pd.unique(seed_codes << 32 | lengths[is_own])  # distinct (seed, length)
            index, seeded = pd.Index(own), _Groups(kinds >> 32)
            for first in range(0, len(kmers), _STEP):
                starting = kmers[first : first + _STEP] & np.uint64(256**width - 1)
                hit, kind = seeded.pairs(index.get_indexer(starting))
                starts = first + hit
                spans = zip(starts.tolist(), (starts + kinds[kind] % 2**32).tolist(), strict=True)
                found = [numbers.get(self.letters[start:end], -1) for start, end in spans]
                match, peptide = same.pairs(np.array(found, dtype=int))
                yield peptide, starts[match]


class _Groups:
    """An index from each integer code to the places where it occurs in an array."""

    def __init__(self, codes: np.ndarray) -> None:
        self._places, self._sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
        self._firsts = np.cumsum(self._sizes) - self._sizes

    def pairs(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the index pairs (in `wanted`, in the array) of equal codes. -1 matches nothing."""
        places = np.flatnonzero(wanted >= 0)
        sizes, firsts = self._sizes[wanted[places]], self._firsts[wanted[places]]
        own = np.arange(sizes.sum()) + np.repeat(firsts - np.cumsum(sizes) + sizes, sizes)
        return np.repeat(places, sizes), self._places[own]
