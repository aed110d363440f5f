"""Recognising a protein by its sequence, even under another name or as an isoform or fragment.

Aligning all pairs of proteins would be too slow for every cross-validation, and would need an
external program. Instead, each lysine has two *fingerprints*: hashes of the 10-mers on its left and
on its right. Two sequences with identity p share about p¹⁰ of their fingerprints, so the fraction
that they share estimates their identity, and shared fingerprints can be found by sorting. This
finds near-duplicate sequences. More distant homologues need an alignment (see `_mmseqs.py`).
"""

from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from succpred.names import protein_keys
from succpred.sites._alphabet import UNKNOWN
from succpred.sites._sites import Sites

FLANK = 10
NEAR_DUPLICATE_SHARE = 0.3  # of a protein's fingerprints: about 89% identity along its whole length
VERSION_SHARE = 0.8  # about 98% identity


def fingerprint_flank(*tables: Sites) -> int:
    """Return the widest flank, up to `FLANK`, that all these sets of sites can supply."""
    return min([FLANK, *(s.peptide_flank for s in tables if s.peptide_flank is not None)])


def site_fingerprints(sites: Sites, flank: int) -> np.ndarray:
    """Hash the residues on the left and on the right of each site, as two columns of uint64.

    The sides are hashed separately, so one substitution changes only one of them. A side with fewer
    than `FLANK` known residues could match another by chance, so it is replaced by the other side.
    If both sides are short, both are replaced by a hash of the whole window.
    """
    window = sites.window(flank)
    left, right = window[:, :flank], window[:, flank + 1 :]
    sides = np.column_stack([_hashed(left, 1), _hashed(right, 2)])
    whole = np.column_stack([(side != UNKNOWN).sum(axis=1) == FLANK for side in (left, right)])
    instead = np.where(whole[:, ::-1], sides[:, ::-1], sides.sum(axis=1, keepdims=True))
    return np.where(whole, sides, instead)


def sequence_fingerprints(sites: Sites, flank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return two arrays: the index of the sequence, and the fingerprint, for every lysine side."""
    sites = every_site(sites)
    return sites.owner.repeat(2), site_fingerprints(sites, flank).ravel()


def every_site(sites: Sites) -> Sites:
    """Put a site at each lysine of these proteins, or at the centre of each of these peptides."""
    if sites.peptide_flank is None:
        return Sites.every_lysine(sites.sequences)
    return sites.take(np.unique(sites.owner, return_index=True)[1])


def near_duplicate_pairs(holder: np.ndarray, fingerprint: np.ndarray) -> np.ndarray:
    """Return pairs of proteins in which the first is a near-duplicate of the second.

    Protein `holder[i]` has the fingerprint `fingerprint[i]`. A protein is a near-duplicate of a
    larger one (one with more fingerprints) if that has `NEAR_DUPLICATE_SHARE` of its fingerprints.

    Comparing all the proteins that share a fingerprint would take quadratic time in a large family.
    Instead they are sorted by size, and each is compared only with the next larger one and with the
    largest. Not every pair is then listed, but callers only need the connected groups, which those
    links form.
    """
    rank = np.argsort(np.argsort(-np.bincount(holder), kind="stable"))
    order = np.lexsort([rank[holder], fingerprint])
    holder, fingerprint = holder[order], fingerprint[order]
    is_first = np.append(True, fingerprint[1:] != fingerprint[:-1])[: len(holder)]
    is_new = is_first | (holder != np.roll(holder, 1))
    holder, is_first = holder[is_new].astype(np.int64), is_first[is_new]
    sizes, pairs = np.bincount(holder), []
    for larger in (np.roll(holder, 1), holder[is_first][is_first.cumsum() - 1]):
        pair, shared = np.unique((holder * len(sizes) + larger)[~is_first], return_counts=True)
        pair = np.column_stack(np.divmod(pair, len(sizes)))
        pairs.append(pair[shared >= NEAR_DUPLICATE_SHARE * sizes[pair[:, 0]]])
    return np.vstack(pairs)


def closest_versions(queries: Sites, targets: Sites) -> np.ndarray:
    """Return for each query the index of the target that is the same protein, or -1 if none is.

    An identical sequence wins. Otherwise the candidates are the targets that share `VERSION_SHARE`
    of the smaller protein's fingerprints, and the best shares the most of the larger one's.
    """
    exact = {sequence: number for number, sequence in enumerate(targets.sequences)}
    if all(sequence in exact for sequence in queries.sequences):
        return np.array([exact[sequence] for sequence in queries.sequences], dtype=int)
    tables = [
        pd.DataFrame(dict(zip([name, "hash"], sequence_fingerprints(sites, FLANK), strict=True)))
        for name, sites in {"query": queries, "target": targets}.items()
    ]
    of_queries, of_targets = (table.drop_duplicates() for table in tables)
    pairs = of_queries.merge(of_targets).groupby(["query", "target"], as_index=False).size()
    sizes = (
        np.bincount(of_queries["query"])[pairs["query"]],
        np.bincount(of_targets["target"])[pairs["target"]],
    )
    pairs["fit"] = pairs["size"] / np.maximum(*sizes)
    pairs = pairs[pairs["size"] >= VERSION_SHARE * np.minimum(*sizes)]
    best = pairs.sort_values("fit", kind="stable").groupby("query")["target"].last().to_dict()
    return np.array([exact.get(s, best.get(n, -1)) for n, s in enumerate(queries.sequences)])


class TrainingSet:
    """The fingerprints of a model's training proteins, used to detect data leakage later.

    With `sides=1`, only the fingerprint on the left of each lysine is stored. That halves the size,
    and is enough for `hits`. The protein `names` are also hashed, because different peptides of one
    protein have nothing else in common.
    """

    names = np.zeros(0, dtype=np.uint64)  # formats v1 to v3 kept none
    has_whole_proteins = True

    def __init__(self, sites: Sites, sides: int = 2, names: Iterable[Any] = ()) -> None:
        self.names = np.unique(_name_hashes(names)[1])
        self.has_whole_proteins = sites.peptide_flank is None
        self.flank = fingerprint_flank(sites)
        fingerprints = sequence_fingerprints(sites, self.flank)[1].reshape(-1, 2)[:, :sides]
        # The differences between sorted hashes compress well, whereas the hashes would not.
        self.gaps = np.diff(np.unique(_to_uint32(fingerprints)), prepend=np.uint32(0))

    def holds(self, sites: Sites, names: pd.Series | None = None) -> pd.arrays.BooleanArray:
        """Return for each site whether its window, protein or a near-duplicate was in training.

        The result is NA for a peptide that is too narrow to compare, unless its protein's name is
        in the training set.
        """
        found = pd.array(np.zeros(len(sites), dtype=bool), dtype="boolean")
        if fingerprint_flank(sites) < self.flank:
            found[:] = pd.NA
        elif len(sites):
            found |= self._holds_residues(sites)
        # If both sets hold whole proteins, the sequences decide and the names are ignored.
        if names is not None and not (self.has_whole_proteins and sites.peptide_flank is None):
            number, distinct = pd.factorize(names)
            owner, hashes = _name_hashes(distinct)
            found |= np.isin(number, owner[np.isin(hashes, self.names)])
        return found

    def _holds_residues(self, sites: Sites) -> np.ndarray:
        lysines = every_site(sites)
        is_known = self._is_known(lysines)
        size = np.maximum(2 * np.bincount(lysines.owner), 1)
        share = np.bincount(lysines.owner, is_known.sum(axis=1)) / size
        place = (lysines.before + (lysines.owner << 32)).searchsorted(
            sites.before + (sites.owner << 32)
        )
        return (share >= NEAR_DUPLICATE_SHARE)[sites.owner] | is_known[place].all(axis=1)

    def is_within(self, tables: Iterable[Sites]) -> bool:
        """Return whether these sets of sites together contain all the training proteins."""
        wide_enough = (sites for sites in tables if fingerprint_flank(sites) >= self.flank)
        hashes = [_to_uint32(sequence_fingerprints(sites, self.flank)[1]) for sites in wide_enough]
        return bool(hashes) and bool(np.isin(self._hashes, np.concatenate(hashes)).all())

    def hits(self, sites: Sites) -> np.ndarray:
        """Count for each site the fingerprints of its sequence that are in the training set."""
        lysines = every_site(sites)
        return np.bincount(lysines.owner, self._is_known(lysines).sum(axis=1))[sites.owner]

    def _is_known(self, sites: Sites) -> np.ndarray:
        short = _to_uint32(site_fingerprints(sites, self.flank)).ravel()
        order = np.argsort(short)  # searches in order stay in the processor's cache
        is_known = np.empty(len(short), dtype=bool)
        found = self._hashes.take(self._hashes.searchsorted(short[order]), mode="clip")
        is_known[order] = found == short[order]
        return is_known.reshape(-1, 2)

    @cached_property
    def _hashes(self) -> np.ndarray:
        return self.gaps.cumsum(dtype=np.uint32)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_hashes"}


def _name_hashes(names: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return two arrays: the index of the name, and the hash, for every key of every name."""
    keys = [(number, key) for number, name in enumerate(names) for key in protein_keys(name)]
    digests = b"".join(blake2b(key.encode(), digest_size=8).digest() for _, key in keys)
    return np.array([number for number, _ in keys], dtype=np.intp), np.frombuffer(digests, "<u8")


def _hashed(codes: np.ndarray, seed: int) -> np.ndarray:
    # Stored models contain these hashes, so this function must never change.
    state = np.full(len(codes), seed, dtype=np.uint64)
    for column in codes.T:
        state = state * np.uint64(UNKNOWN + 1) + column
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # the constants of SplitMix64
        state = (state ^ (state >> np.uint64(30))) * np.uint64(multiplier)
    return state


def _to_uint32(fingerprints: np.ndarray) -> np.ndarray:
    return (fingerprints >> np.uint64(32)).astype(np.uint32)
