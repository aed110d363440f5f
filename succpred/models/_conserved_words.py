"""An encoder that estimates a protein's traits from the conserved k-mers that it contains."""

from collections.abc import Sequence

import numpy as np

from succpred.encoders import SiteEncoder
from succpred.sites import AMINO_ACIDS, Sites, per_residue

# Stored tables hold hashes of these k-mers, so the alphabet, offsets and hash must never change.
_LETTERS = ["AS", "C", "D", "E", "FY", "G", "H", "ILV", "KR", "M", "N", "P", "Q", "T", "W"]
_LETTER_OF = per_residue(
    [1 + next(n for n, group in enumerate(_LETTERS) if aa in group) for aa in AMINO_ACIDS]
).astype(np.uint32)
_OFFSETS = (0, 1, 2, 4, 5, 7, 9, 10)
_HASH_MULTIPLIER = np.uint32(0x9E3779B1)  # odd, so different k-mers have different hashes


class ConservedWords(SiteEncoder):
    """Describe a protein by the traits of its homologues, without an alignment or a database.

    A *word* is a spaced k-mer: 8 out of 11 consecutive residues, in a reduced alphabet of 15
    letters that merges similar amino acids. The encoder holds a table of k-mers that occur in many
    species. For each, the table gives the mean traits, such as the abundance, of the proteins that
    contain it. Homologues share such k-mers, so looking them up transfers the homologues' traits.

    The first feature, `words_found`, is the fraction of the protein's k-mers that are in the table,
    counted per residue. Each trait then has three features:

    - `share`: the same fraction, for the k-mers that have a value of this trait;
    - `mean`: the mean of those values;
    - `high`: their mean weighted by the values themselves, which emphasises the high ones.

    The two means are NaN if no k-mer has a value. Peptides get no features. `fit` learns nothing:
    `examples/recipes/word_table.py` builds the table.

    Read more in the [model card](../model-card.md#how-a-lysine-is-scored).

    Parameters
    ----------
    checks : ndarray of uint16 of shape (n_slots,)
        The hash table, whose length is a power of two. A k-mer's slot is its hash modulo that
        length, and the slot holds the remaining bits of the hash, to confirm a match.
    levels : ndarray of uint8 of shape (n_traits, n_slots)
        The value of each trait for each slot's k-mer, from 1 upwards, or 0 if it is unknown.
    traits : list of str
        The names of the traits.

    Examples
    --------
    >>> import succpred as sp
    >>> encoder = sp.load_protein_model()["features"].named_transformers["conservedwords"]
    >>> encoder.checks.shape
    (1048576,)
    """

    describes_protein = True

    def __init__(self, checks: np.ndarray, levels: np.ndarray, traits: Sequence[str]) -> None:
        self.checks = checks
        self.levels = levels
        self.traits = traits

    @staticmethod
    def hashes(sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """Hash every k-mer of the sites' sequences.

        Parameters
        ----------
        sites : Sites
            Validated sites. Each of their distinct sequences is read once.

        Returns
        -------
        hashes : ndarray of uint32 of shape (n_kmers,)
            The hash of each k-mer.
        sequences : ndarray of int32 of shape (n_kmers,)
            The index of the sequence that it is in.
        """
        letters, span = _LETTER_OF.take(sites.codes), _OFFSETS[-1]
        kmers = np.zeros(max(len(letters) - span, 0), dtype=np.uint32)
        for offset in _OFFSETS:
            kmers <<= 4
            kmers |= letters[offset : offset + len(kmers)]
        kmers *= _HASH_MULTIPLIER
        kmers ^= kmers >> 16
        owner = np.repeat(np.arange(len(sites.starts), dtype=np.int32), sites.ends - sites.starts)
        in_one_sequence = owner[: len(kmers)] == owner[span:]
        return kmers[in_one_sequence], owner[span:][in_one_sequence]

    def feature_names(self) -> list[str]:
        """Return `words_found`, followed by the names of each trait's three features."""
        kinds = ("share", "mean", "high")
        names = [f"words_{trait}_{kind}" for trait in self.traits for kind in kinds]
        return ["words_found", *names] if self.peptide_flank_ is None else []

    def encode(self, sites: Sites) -> np.ndarray:
        """Look up each protein's k-mers. Return an array of shape (n_sites, n_features)."""
        kmers, owner = self.hashes(sites)
        slot = kmers & (len(self.checks) - 1)
        is_found = self.checks.take(slot) == kmers >> (len(self.checks).bit_length() - 1)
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
