"""What is typical of the proteins that share a protein's conserved words."""

from collections.abc import Sequence

import numpy as np

from succpred.encoders import SiteEncoder
from succpred.sites import AMINO_ACIDS, Sites, per_residue

# Stored tables hold hashes of these words, so none of this can ever change.
_LETTERS = ["AS", "C", "D", "E", "FY", "G", "H", "ILV", "KR", "M", "N", "P", "Q", "T", "W"]
_LETTER_OF = per_residue(
    [1 + next(n for n, group in enumerate(_LETTERS) if aa in group) for aa in AMINO_ACIDS]
).astype(np.uint32)
_PLACES = (0, 1, 2, 4, 5, 7, 9, 10)
_MIXER = np.uint32(0x9E3779B1)  # odd, so no two words share a hash


class ConservedWords(SiteEncoder):
    """Describe a protein by its relatives, without an alignment or a database.

    A word is 8 of 11 neighbouring residues, with similar residues counted as one letter. The table
    holds words that many species share, and for each the mean traits of the proteins that have it,
    such as their abundance. A protein's features are the share of its words that are in the table
    and, for each trait, the share that tell it, their mean, and their mean weighted by itself. The
    means are missing where no word tells. Nothing is learned in `fit`:
    `examples/recipes/word_table.py` builds the table.

    Parameters
    ----------
    checks : ndarray of uint16
        A slot for each remainder of a word's hash divided by the table's length, which is a power
        of two. It holds the quotient.
    levels : ndarray of uint8
        A row for each trait and a column for each slot: the trait from 1 up, or 0 if unknown.
    traits : list of str
        The traits' names.

    Examples
    --------
    >>> import succpred as sp
    >>> words = sp.load_protein_model()["features"].named_transformers["conservedwords"]
    >>> words.checks.shape
    (1048576,)
    """

    describes_protein = True

    def __init__(self, checks: np.ndarray, levels: np.ndarray, traits: Sequence[str]) -> None:
        self.checks = checks
        self.levels = levels
        self.traits = traits

    @staticmethod
    def hashes(sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """Return the hash of each word of the sites' sequences, and the number of its sequence."""
        letters, span = _LETTER_OF.take(sites.codes), _PLACES[-1]
        words = np.zeros(max(len(letters) - span, 0), dtype=np.uint32)
        for place in _PLACES:
            words <<= 4
            words |= letters[place : place + len(words)]
        words *= _MIXER
        words ^= words >> 16
        owner = np.repeat(np.arange(len(sites.starts), dtype=np.int32), sites.ends - sites.starts)
        is_whole = owner[: len(words)] == owner[span:]
        return words[is_whole], owner[span:][is_whole]

    def feature_names(self) -> list[str]:
        """Name the share of words found, and the three features of each trait."""
        kinds = ("share", "mean", "high")
        names = [f"words_{trait}_{kind}" for trait in self.traits for kind in kinds]
        return ["words_found", *names] if self.peptide_flank_ is None else []

    def encode(self, sites: Sites) -> np.ndarray:
        """Look up each protein's words."""
        words, owner = self.hashes(sites)
        slot = words & (len(self.checks) - 1)
        is_found = self.checks.take(slot) == words >> (len(self.checks).bit_length() - 1)
        slot, owner, size = slot[is_found], owner[is_found], len(sites.starts)
        length = sites.ends - sites.starts
        columns = [np.bincount(owner, minlength=size) / length]
        for level in self.levels[:, slot].astype(float):
            count, total, squares = (
                np.bincount(owner, v, size) for v in (level > 0, level, level**2)
            )
            with np.errstate(invalid="ignore"):
                columns += [count / length, total / count, squares / total]
        return np.column_stack(columns)[sites.owner]
