"""Recognising a protein by its residues, whatever its name, form or version."""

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
NEAR_COPY_SHARE = 0.3  # of a protein's fingerprints: about 89% identity along its whole length
VERSION_SHARE = 0.8  # about 98%


def fingerprint_flank(*tables: Sites) -> int:
    """Return the widest flank, up to `FLANK`, that all these sites have."""
    return min([FLANK, *(s.peptide_flank for s in tables if s.peptide_flank is not None)])


def site_fingerprints(sites: Sites, flank: int) -> np.ndarray:
    """Hash the residues on each side of each site, as two columns of uint64.

    One change spoils only one side. A side that is cut short would match by chance, so the other
    takes its place; where both are short, the whole window does.
    """
    window = sites.window(flank)
    left, right = window[:, :flank], window[:, flank + 1 :]
    sides = np.column_stack([_hashed(left, 1), _hashed(right, 2)])
    whole = np.column_stack([(side != UNKNOWN).sum(axis=1) == FLANK for side in (left, right)])
    instead = np.where(whole[:, ::-1], sides[:, ::-1], sides.sum(axis=1, keepdims=True))
    return np.where(whole, sides, instead)


def sequence_fingerprints(sites: Sites, flank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a sequence's number and a fingerprint for each side of all its lysines."""
    sites = every_site(sites)
    return sites.owner.repeat(2), site_fingerprints(sites, flank).ravel()


def every_site(sites: Sites) -> Sites:
    """Put a site at each lysine of these proteins, or at the centre of each of these peptides."""
    if sites.peptide_flank is None:
        return Sites.every_lysine(sites.sequences)
    return sites.take(np.unique(sites.owner, return_index=True)[1])


def near_copies(holder: np.ndarray, fingerprint: np.ndarray) -> np.ndarray:
    """Pair each holder with larger ones that have `NEAR_COPY_SHARE` of its fingerprints.

    A fingerprint links each holder only to the next larger one and to the largest, so a family of
    any size takes a sort and no more.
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
        pairs.append(pair[shared >= NEAR_COPY_SHARE * sizes[pair[:, 0]]])
    return np.vstack(pairs)


def closest_versions(queries: Sites, targets: Sites) -> np.ndarray:
    """For each query sequence, number the target that is it, or a version of it; -1 for none."""
    exact = {sequence: number for number, sequence in enumerate(targets.sequences)}
    if all(sequence in exact for sequence in queries.sequences):
        return np.array([exact[sequence] for sequence in queries.sequences], dtype=int)
    tables = [
        pd.DataFrame(dict(zip([name, "hash"], sequence_fingerprints(sites, FLANK), strict=True)))
        for name, sites in {"query": queries, "target": targets}.items()
    ]
    ours, theirs = (table.drop_duplicates() for table in tables)
    pairs = ours.merge(theirs).groupby(["query", "target"], as_index=False).size()
    sizes = (
        np.bincount(ours["query"])[pairs["query"]],
        np.bincount(theirs["target"])[pairs["target"]],
    )
    pairs["fit"] = pairs["size"] / np.maximum(*sizes)
    pairs = pairs[pairs["size"] >= VERSION_SHARE * np.minimum(*sizes)]
    best = pairs.sort_values("fit", kind="stable").groupby("query")["target"].last().to_dict()
    return np.array([exact.get(s, best.get(n, -1)) for n, s in enumerate(queries.sequences)])


class TrainingSet:
    """What a model remembers of its training proteins: hashes, which show who is among them.

    With `sides=1` it keeps only those before each lysine. That halves it, and serves `hits`.
    `names` are hashed too, because other peptides of a protein share nothing else with it.
    """

    names = np.zeros(0, dtype=np.uint64)  # formats v1 to v3 kept none
    has_whole_proteins = True

    def __init__(self, sites: Sites, sides: int = 2, names: Iterable[Any] = ()) -> None:
        self.names = np.unique(_name_hashes(names)[1])
        self.has_whole_proteins = sites.peptide_flank is None
        self.flank = fingerprint_flank(sites)
        fingerprints = sequence_fingerprints(sites, self.flank)[1].reshape(-1, 2)[:, :sides]
        # The gaps compress; the hashes would not.
        self.gaps = np.diff(np.unique(_short(fingerprints)), prepend=np.uint32(0))

    def holds(self, sites: Sites, names: pd.Series | None = None) -> pd.arrays.BooleanArray:
        """Tell for each site whether its window, its protein or a near-duplicate was trained on.

        The answer is missing for a peptide that is too narrow to compare, unless its name is held.
        """
        held = pd.array(np.zeros(len(sites), dtype=bool), dtype="boolean")
        if fingerprint_flank(sites) < self.flank:
            held[:] = pd.NA
        elif len(sites):
            held |= self._holds_residues(sites)
        # Whole sequences decide by themselves, whatever they are called.
        if names is not None and not (self.has_whole_proteins and sites.peptide_flank is None):
            number, distinct = pd.factorize(names)
            owner, hashes = _name_hashes(distinct)
            held |= np.isin(number, owner[np.isin(hashes, self.names)])
        return held

    def _holds_residues(self, sites: Sites) -> np.ndarray:
        lysines = every_site(sites)
        is_held = self._is_held(lysines)
        size = np.maximum(2 * np.bincount(lysines.owner), 1)
        share = np.bincount(lysines.owner, is_held.sum(axis=1)) / size
        place = (lysines.before + (lysines.owner << 32)).searchsorted(
            sites.before + (sites.owner << 32)
        )
        return (share >= NEAR_COPY_SHARE)[sites.owner] | is_held[place].all(axis=1)

    def is_within(self, tables: Iterable[Sites]) -> bool:
        """Tell whether these sites, between them, have all the proteins that were trained on."""
        wide_enough = (sites for sites in tables if fingerprint_flank(sites) >= self.flank)
        hashes = [_short(sequence_fingerprints(sites, self.flank)[1]) for sites in wide_enough]
        return bool(hashes) and bool(np.isin(self._hashes, np.concatenate(hashes)).all())

    def hits(self, sites: Sites) -> np.ndarray:
        """Count for each site the hashes of its protein, or peptide, that are held."""
        lysines = every_site(sites)
        return np.bincount(lysines.owner, self._is_held(lysines).sum(axis=1))[sites.owner]

    def _is_held(self, sites: Sites) -> np.ndarray:
        short = _short(site_fingerprints(sites, self.flank)).ravel()
        order = np.argsort(short)  # searches in order stay in the processor's cache
        is_held = np.empty(len(short), dtype=bool)
        found = self._hashes.take(self._hashes.searchsorted(short[order]), mode="clip")
        is_held[order] = found == short[order]
        return is_held.reshape(-1, 2)

    @cached_property
    def _hashes(self) -> np.ndarray:
        return self.gaps.cumsum(dtype=np.uint32)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_hashes"}


def _name_hashes(names: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return a name's number and a hash for each of its keys."""
    keys = [(number, key) for number, name in enumerate(names) for key in protein_keys(name)]
    digests = b"".join(blake2b(key.encode(), digest_size=8).digest() for _, key in keys)
    return np.array([number for number, _ in keys], dtype=np.intp), np.frombuffer(digests, "<u8")


def _hashed(codes: np.ndarray, seed: int) -> np.ndarray:
    # Stored models hold these hashes, so the recipe can never change.
    state = np.full(len(codes), seed, dtype=np.uint64)
    for column in codes.T:
        state = state * np.uint64(UNKNOWN + 1) + column
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # as SplitMix64 mixes
        state = (state ^ (state >> np.uint64(30))) * np.uint64(multiplier)
    return state


def _short(fingerprints: np.ndarray) -> np.ndarray:
    return (fingerprints >> np.uint64(32)).astype(np.uint32)
