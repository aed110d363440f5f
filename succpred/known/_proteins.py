"""Whether a sequence is a reported protein itself, or only its relative.

Each known protein is cut into tiles of ten residues, which are looked for in the sequence. A tag or
a truncation loses tiles at an end, and another isoform loses a block. A relative loses tiles all
along, and the tiles on both sides of each loss keep their distance.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex, numbered, ranges
from succpred.sites import UNKNOWN, Sites, to_codes

TILE = 10
MIN_KINDS_IN_TILE = 4  # a tile of fewer kinds of residue occurs in unrelated proteins
TILES_PER_SUBSTITUTION = 10  # a new version or a mutant may differ at 1% of its residues
SPLICED_BLOCKS = 2
TILES_OF_KIN = 3
ENOUGH_TILES = 10  # or half of the shorter sequence
_FIT = ["owner", "start", "end", "found", "substitutions", "gaps", "whole"]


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

    def kin(self, sites: Sites) -> pd.DataFrame:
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
        same[version] = ~_outdone({key: values[version] for key, values in pairs.items()})
        kin = {"owner": pairs["owner"], "protein": protein, "version": version, "same": same}
        return pd.DataFrame(kin)[version | (found >= TILES_OF_KIN)]

    def _compare(self, sites: Sites) -> dict[str, np.ndarray]:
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


def _outdone(pairs: dict[str, np.ndarray]) -> np.ndarray:
    """Tell where another known protein fits the sequence better, without trying all against all."""
    owner, species, name = pairs["owner"], pairs["species"], pairs["name"]
    best = np.lexsort([-pairs["found"], pairs["gaps"], pairs["substitutions"], owner])
    outdone = _wins(pairs, np.arange(len(owner)), best[np.searchsorted(owner, owner)])
    left = np.flatnonzero(~outdone)
    # Of rivals that fit alike, two species and two names will do: one differs from a protein's own.
    fit = numbered(*(pairs[key] for key in _FIT), species < 0)
    anywhere = _two_of_each(fit, species) | _two_of_each(fit, name)
    at_home = _two_of_each(numbered(fit, species), name)
    for chosen, key in [(anywhere, owner), (at_home, numbered(owner, species))]:
        one, rival = KeyIndex.of(np.where(chosen, key, -1)).find(key[left])
        outdone[left[one][_wins(pairs, left[one], rival)]] = True
    return outdone


def _wins(pairs: dict[str, np.ndarray], one: np.ndarray, rival: np.ndarray) -> np.ndarray:
    def lead(name: str) -> np.ndarray:
        return pairs[name][rival] - pairs[name][one]

    start, end, species = pairs["start"], pairs["end"], pairs["species"]
    overlap = np.minimum(end[one], end[rival]) - np.maximum(start[one], start[rival])
    # The parts of a fusion protein are no rivals. Tiles are cut from different starts, so one
    # tile more or less means nothing.
    competes = (2 * overlap > (end - start)[one]) & (lead("found") >= -1)
    # Within a species, lost ends and blocks are isoforms, and namesakes are versions.
    paralogue = (lead("name") != 0) & (lead("substitutions") < 0)
    longer = pairs["whole"][rival] & (lead("found") > 2)
    orthologue = (lead("gaps") < 0) | (longer & (lead("substitutions") <= 0))
    one_species = (lead("species") == 0) | (species[one] < 0) | (species[rival] < 0)
    return competes & np.where(one_species, paralogue, orthologue)


def _two_of_each(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Choose in each group a row with its lowest value, and one with its highest."""
    order = np.lexsort([values, group])
    edge = np.diff(group[order], prepend=-1, append=-1) != 0
    return np.bincount(order, edge[:-1] | edge[1:]) > 0


def _all_keys(codes: np.ndarray) -> np.ndarray:
    """Number the ten residues that start at each place."""
    one = codes.astype(np.int64)
    two = one[:-1] << 5 | one[1:]
    four = two[:-2] << 10 | two[2:]
    return (four[:-4] << 20 | four[4:])[:-2] << 10 | two[8:]
