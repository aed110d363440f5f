"""Whether a sequence is a reported protein itself, or only its relative.

Each known protein is cut into tiles of ten residues, which are looked for in the sequence. A tag or
a truncation loses tiles at an end, and another isoform loses a block. A relative loses tiles all
along, and the tiles on both sides of each loss keep their distance.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex, Table, numbered, ranges, rows_of
from succpred.sites import UNKNOWN, Sites, to_codes

TILE = 10
MIN_KINDS_IN_TILE = 4  # a tile of fewer kinds of residue occurs in unrelated proteins
TILES_PER_SUBSTITUTION = 10  # a new version or a mutant may differ at 1% of its residues
SPLICED_BLOCKS = 2
TILES_OF_KIN = 3
ENOUGH_TILES = 10  # or half of the shorter sequence


class ProteinIndex(NamedTuple):
    """The tiles of known proteins. Where only some windows of one are known, the rest is X."""

    tiles: KeyIndex
    place: np.ndarray  # of each tile, in the proteins laid end to end
    first: np.ndarray  # of each protein, its first tile
    species: np.ndarray  # of each protein, as a number; -1 if it names none
    name: np.ndarray
    whole: np.ndarray

    @classmethod
    def of(cls, sequences: list[str], proteins: pd.DataFrame) -> Self:
        """Index proteins, of which the table gives the `species`, `name` and `extent`."""
        codes = to_codes("X".join(["", *sequences, ""]))
        edges = np.flatnonzero(np.diff(codes == UNKNOWN)) + 1
        starts, ends = edges[::2], edges[1::2]
        counts = np.where(ends - starts < TILE, 0, -((starts - ends) // TILE))
        run, number = ranges(np.zeros_like(counts), counts)
        place = np.minimum(starts[run] + number * TILE, ends[run] - TILE)
        keys, kinds = np.zeros(len(place), np.int64), np.zeros(len(place), np.uint32)
        for step in range(TILE):
            residue = codes[step:][place]
            keys = keys * 32 + residue
            kinds |= np.uint32(1) << residue
        varied = np.bitwise_count(kinds) >= MIN_KINDS_IN_TILE
        return cls(
            KeyIndex.of(keys[varied]),
            place[varied].astype(np.int32),
            np.searchsorted(place[varied], np.cumsum([0, *(len(s) + 1 for s in sequences)])),
            np.where(proteins["species"] == "", -1, pd.factorize(proteins["species"])[0]),
            pd.factorize(proteins["name"])[0],
            (proteins["extent"] == "whole").to_numpy(),
        )

    def kin(self, sites: Sites) -> Table:
        """Pair each sequence (`owner`) with each known `protein` that is clearly related to it.

        `version` says that it may be that very protein, and `same` that no other known protein
        explains those residues better.
        """
        pairs = self._compare(sites)
        protein, found = pairs["protein"], pairs["found"]
        pairs |= {key: getattr(self, key)[protein] for key in ("species", "name", "whole")}
        allowed = found // TILES_PER_SUBSTITUTION
        allowed = np.where(pairs["whole"], allowed.clip(1), allowed // 2)  # windows' tiles overlap
        shorter = np.minimum(pairs["tiles"], (sites.ends - sites.starts)[pairs["owner"]] // TILE)
        version = (
            (pairs["substitutions"] <= allowed)
            & (pairs["inner_gaps"] <= allowed + SPLICED_BLOCKS)
            & (found >= np.minimum(shorter / 2, ENOUGH_TILES))
        )
        same = version.copy()
        same[version] = ~_outdone(rows_of(pairs, version))
        kin = {"owner": pairs["owner"], "protein": protein, "version": version, "same": same}
        return rows_of(kin, version | (found >= TILES_OF_KIN))

    def _compare(self, sites: Sites) -> Table:
        """Count what is found and lost of each known protein that shares a tile with a sequence."""
        place, tile = self.tiles.find(_all_keys(sites.codes))
        owner = np.searchsorted(sites.starts, place, side="right") - 1
        inside = np.flatnonzero(place + TILE <= sites.ends[owner])
        order = inside[np.unique((owner << 31 | tile)[inside], return_index=True)[1]]
        owner, tile, place = owner[order], tile[order], place[order]
        protein = np.searchsorted(self.first, tile, side="right") - 1

        is_first = np.diff(owner << 31 | protein, prepend=-1) != 0
        first = np.flatnonzero(is_first)
        count = np.diff(first, append=len(tile))
        lost = np.where(is_first, 0, np.diff(tile, prepend=0) - 1)
        in_step = np.diff(place - self.place[tile], prepend=0) == 0
        inner_gaps = np.add.reduceat(lost > 0, first)
        begin, end = self.first[protein[first]], self.first[protein[first] + 1]
        return {
            "owner": owner[first],
            "protein": protein[first],
            "tiles": end - begin,
            "found": count,
            # An exchanged exon is one event, however long.
            "substitutions": np.add.reduceat(lost.clip(max=2) * in_step, first),
            "inner_gaps": inner_gaps,
            "gaps": inner_gaps + (tile[first] > begin) + (tile[first + count - 1] < end - 1),
            "start": np.minimum.reduceat(place, first),
            "end": np.maximum.reduceat(place, first) + TILE,
        }


def _outdone(pairs: Table) -> np.ndarray:
    """Tell where another known protein fits the sequence better, without trying all against all."""
    owner, species, name, found = (pairs[key] for key in ("owner", "species", "name", "found"))
    outdone, open_ = np.zeros((2, len(owner)), dtype=bool)

    def challenge(asked: np.ndarray, rivals: np.ndarray | bool, key: np.ndarray) -> None:
        asked = np.flatnonzero(asked & ~outdone)
        one, rival = KeyIndex.of(np.where(rivals, key, -1)).find(key[asked])
        better, overlaps = _compared(pairs, one := asked[one], rival)
        open_[one[better]] = outdone[one[better & overlaps]] = True

    # Of rivals with the same faults the longest do best, in any species and in a protein's own.
    alike = numbered(owner, pairs["substitutions"], pairs["gaps"], pairs["whole"], species < 0)
    everyone = ~outdone
    challenge(everyone, _two_best(owner, name, found - pairs["substitutions"]), owner)
    challenge(everyone, _two_best(alike, species, found) | _two_best(alike, name, found), owner)
    challenge(everyone, _two_best(numbered(alike, species), name, found), numbered(owner, species))
    challenge(open_, True, owner)  # those were better, but elsewhere in the sequence
    return outdone


def _compared(pairs: Table, one: np.ndarray, rival: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tell whether the rival fits better, and whether in the same place, unlike a fused partner."""

    def lead(name: str) -> np.ndarray:
        return pairs[name][rival] - pairs[name][one]

    start, end, species = pairs["start"], pairs["end"], pairs["species"]
    overlap = np.minimum(end[one], end[rival]) - np.maximum(start[one], start[rival])
    # Within a species, lost ends and blocks are isoforms, and namesakes are versions.
    paralogue = (lead("name") != 0) & (lead("substitutions") < 0)
    longer = pairs["whole"][rival] & (lead("found") > 2)
    orthologue = (lead("gaps") < 0) | (longer & (lead("substitutions") <= 0))
    one_species = (lead("species") == 0) | (species[one] < 0) | (species[rival] < 0)
    # Tiles are cut from different starts, so one tile more or less means nothing.
    better = (lead("found") >= -1) & np.where(one_species, paralogue, orthologue)
    return better, 2 * overlap > (end - start)[one]


def _two_best(group: np.ndarray, kind: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Choose the best row of each of a group's two best kinds, so one is not of any given kind."""
    order = np.lexsort([-score, group])
    order = order[np.sort(np.unique(numbered(group, kind)[order], return_index=True)[1])]
    is_among_two = np.arange(len(order)) - np.searchsorted(group[order], group[order]) < 2
    return np.isin(np.arange(len(group)), order[is_among_two])


def _all_keys(codes: np.ndarray) -> np.ndarray:
    """Number the ten residues that start at each place."""
    one = codes.astype(np.int64)
    two = one[:-1] << 5 | one[1:]
    four = two[:-2] << 10 | two[2:]
    return (four[:-4] << 20 | four[4:])[:-2] << 10 | two[8:]
