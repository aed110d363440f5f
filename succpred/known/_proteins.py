"""Decide whether a query sequence is a known protein itself, or only a homologue of it.

**The problem.** A user's sequence may differ from the published one by a tag, a truncation,
alternative splicing or a few corrections, and still be the same protein. An orthologue can be 98%
identical and must not count as the same. Overall identity cannot separate these cases, and aligning
a proteome to every known protein would be slow.

**The idea.** Each known protein is cut into consecutive 10-mers, called tiles, and every 10-mer of
the query is looked up among them. The pattern of missing tiles shows what kind of difference there
is:

- A tag loses no tiles, and a truncation loses tiles only at an end.
- Another isoform loses a block, and the tiles on either side usually change their distance.
- A substitution loses one tile, and the tiles on either side keep their distance. A homologue has
  such losses along its whole length.

**The decision** has two steps. First, the query *may be* the known protein if they share enough
tiles, with at most about 1% of substitutions and few internal gaps. Second, it *is* that protein
unless another known protein fits the same region better (`_has_better_match`). The second step is
what separates nearly identical orthologues and paralogues, and it is why a collection keeps
proteins that have no reports.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex, Table, numbered, ranges, rows_of
from succpred.sites import UNKNOWN, Sites, to_codes

TILE = 10
MIN_DISTINCT_RESIDUES = 4  # tiles of lower complexity also occur in unrelated proteins
TILES_PER_SUBSTITUTION = 10  # a new version or a mutant may differ at 1% of its residues
SPLICED_BLOCKS = 2  # further internal gaps that are allowed, for alternative splicing
MIN_TILES_OF_HOMOLOGUE = 3
MIN_TILES_OF_SAME_PROTEIN = 10  # or half of the shorter sequence, if that is less


class ProteinIndex(NamedTuple):
    """An index of the known proteins' tiles.

    If only some windows of a protein are known, the rest of its sequence is X. Each stretch of
    known residues is tiled separately, and its last tile is moved back to end with the stretch.
    """

    tiles: KeyIndex
    place: np.ndarray  # each tile's offset in the concatenated proteins
    first: np.ndarray  # the index of each protein's first tile
    species: np.ndarray  # each protein's species as an integer id, or -1 if it is unknown
    name: np.ndarray  # each protein's accession as an integer id
    whole: np.ndarray  # whether each protein's whole sequence is known

    @classmethod
    def of(cls, sequences: list[str], proteins: pd.DataFrame) -> Self:
        """Index the sequences. `proteins` gives the `species`, `name` and `extent` of each."""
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
        is_complex = np.bitwise_count(kinds) >= MIN_DISTINCT_RESIDUES
        return cls(
            KeyIndex.of(keys[is_complex]),
            place[is_complex].astype(np.int32),
            np.searchsorted(place[is_complex], np.cumsum([0, *(len(s) + 1 for s in sequences)])),
            np.where(proteins["species"] == "", -1, pd.factorize(proteins["species"])[0]),
            pd.factorize(proteins["name"])[0],
            (proteins["extent"] == "whole").to_numpy(),
        )

    def homologues(self, sites: Sites) -> Table:
        """Return a row for each query sequence (`owner`) and homologous known `protein`.

        `may_be_same` is True if the two differ no more than versions of one protein do. `same` is
        True if, in addition, no other known protein fits that region of the query better.
        """
        pairs = self._compare(sites)
        protein, found = pairs["protein"], pairs["found"]
        pairs |= {key: getattr(self, key)[protein] for key in ("species", "name", "whole")}
        allowed = found // TILES_PER_SUBSTITUTION
        # The tiles of a window overlap, so they cover fewer residues than those of a whole protein.
        allowed = np.where(pairs["whole"], allowed.clip(1), allowed // 2)
        shorter = np.minimum(pairs["tiles"], (sites.ends - sites.starts)[pairs["owner"]] // TILE)
        may_be_same = (
            (pairs["substitutions"] <= allowed)
            & (pairs["inner_gaps"] <= allowed + SPLICED_BLOCKS)
            & (found >= np.minimum(shorter / 2, MIN_TILES_OF_SAME_PROTEIN))
        )
        same = may_be_same.copy()
        same[may_be_same] = ~_has_better_match(rows_of(pairs, may_be_same))
        homologues = {
            "owner": pairs["owner"],
            "protein": protein,
            "may_be_same": may_be_same,
            "same": same,
        }
        return rows_of(homologues, may_be_same | (found >= MIN_TILES_OF_HOMOLOGUE))

    def _compare(self, sites: Sites) -> Table:
        """Compare each query (`owner`) with each known `protein` that shares a tile with it.

        The other columns of the result are:

        - `tiles`, `found`: how many tiles the known protein has, and how many are in the query;
        - `substitutions`: missing tiles whose found neighbours are equally far apart in both
          sequences, that is, on the same diagonal of an alignment;
        - `inner_gaps`: runs of missing tiles between found ones;
        - `gaps`: the same, plus one for each end of the known protein that is missing;
        - `start`, `end`: the region of the query that the found tiles span.
        """
        place, tile = self.tiles.find(_kmer_keys(sites.codes))
        owner = np.searchsorted(sites.starts, place, side="right") - 1
        inside = np.flatnonzero(place + TILE <= sites.ends[owner])
        order = inside[np.unique((owner << 31 | tile)[inside], return_index=True)[1]]
        owner, tile, place = owner[order], tile[order], place[order]
        protein = np.searchsorted(self.first, tile, side="right") - 1

        is_first = np.diff(owner << 31 | protein, prepend=-1) != 0
        first = np.flatnonzero(is_first)
        count = np.diff(first, append=len(tile))
        lost = np.where(is_first, 0, np.diff(tile, prepend=0) - 1)
        same_diagonal = np.diff(place - self.place[tile], prepend=0) == 0
        inner_gaps = np.add.reduceat(lost > 0, first)
        begin, end = self.first[protein[first]], self.first[protein[first] + 1]
        return {
            "owner": owner[first],
            "protein": protein[first],
            "tiles": end - begin,
            "found": count,
            # A long run counts as two at most, since a swapped exon is a single event.
            "substitutions": np.add.reduceat(lost.clip(max=2) * same_diagonal, first),
            "inner_gaps": inner_gaps,
            "gaps": inner_gaps + (tile[first] > begin) + (tile[first + count - 1] < end - 1),
            "start": np.minimum.reduceat(place, first),
            "end": np.maximum.reduceat(place, first) + TILE,
        }


def _has_better_match(pairs: Table) -> np.ndarray:
    """Return a mask of the pairs for which another known protein (a rival) fits the query better.

    The result is that of applying `_compare_with_rival` to every two pairs of one query. That would
    be quadratic in the number of isoforms and orthologues, so each pair is compared with a few
    representative rivals instead.

    Among rivals with the same differences from the query, one with more tiles found is at least as
    good. It is therefore enough to try the best of each such group. But a rival must also be of
    another species, or have another name, than the protein that it beats. So the best rivals of two
    species, and of two names, are tried: at least one of the two qualifies.

    This finds a better rival whenever there is one, but that rival may cover another region of the
    query. Only those few pairs are then compared with all their rivals.
    """
    owner, species, name, found = (pairs[key] for key in ("owner", "species", "name", "found"))
    beaten, has_better_rival = np.zeros((2, len(owner)), dtype=bool)

    def compare(candidates: np.ndarray, rivals: np.ndarray | bool, key: np.ndarray) -> None:
        """Compare each candidate that is not yet beaten with the `rivals` that share its `key`."""
        candidates = np.flatnonzero(candidates & ~beaten)
        one, rival = KeyIndex.of(np.where(rivals, key, -1)).find(key[candidates])
        better, overlaps = _compare_with_rival(pairs, one := candidates[one], rival)
        has_better_rival[one[better]] = beaten[one[better & overlaps]] = True

    same_differences = numbered(
        owner, pairs["substitutions"], pairs["gaps"], pairs["whole"], species < 0
    )
    everyone = ~beaten
    # A shortcut: the best rivals overall beat most pairs, which the later rounds then skip.
    compare(everyone, _best_of_two_kinds(owner, name, found - pairs["substitutions"]), owner)
    # Rivals of another or an unknown species.
    by_species = _best_of_two_kinds(same_differences, species, found)
    compare(everyone, by_species | _best_of_two_kinds(same_differences, name, found), owner)
    # Rivals of the same species.
    within_species = _best_of_two_kinds(numbered(same_differences, species), name, found)
    compare(everyone, within_species, numbered(owner, species))
    # The better rivals found so far cover another region of the query, so try all of them.
    compare(has_better_rival, True, owner)
    return beaten


def _compare_with_rival(
    pairs: Table, one: np.ndarray, rival: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return two masks: the rival fits the query better, and it covers the same region.

    The second matters for fusion proteins, where each part matches a different known protein.
    """

    def difference(name: str) -> np.ndarray:
        return pairs[name][rival] - pairs[name][one]

    start, end, species = pairs["start"], pairs["end"], pairs["species"]
    overlap = np.minimum(end[one], end[rival]) - np.maximum(start[one], start[rival])
    # Within a species, missing ends and blocks only indicate isoforms, and proteins with the same
    # name are versions of one protein. So only another name with fewer substitutions is better.
    better_paralogue = (difference("name") != 0) & (difference("substitutions") < 0)
    longer = pairs["whole"][rival] & (difference("found") > 2)
    better_orthologue = (difference("gaps") < 0) | (longer & (difference("substitutions") <= 0))
    may_share_species = (difference("species") == 0) | (species[one] < 0) | (species[rival] < 0)
    # Two proteins are tiled from different starts, so a difference of one tile is ignored.
    shares_enough = difference("found") >= -1
    better = shares_enough & np.where(may_share_species, better_paralogue, better_orthologue)
    return better, 2 * overlap > (end - start)[one]


def _best_of_two_kinds(group: np.ndarray, kind: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Mark, in each group, the best-scoring row and the best-scoring row of another `kind`.

    Whichever single kind has to be excluded, the best remaining row is one of these two.
    """
    order = np.lexsort([-score, group])
    order = order[np.sort(np.unique(numbered(group, kind)[order], return_index=True)[1])]
    is_among_two = np.arange(len(order)) - np.searchsorted(group[order], group[order]) < 2
    return np.isin(np.arange(len(group)), order[is_among_two])


def _kmer_keys(codes: np.ndarray) -> np.ndarray:
    """Encode the 10-mer that starts at each offset as an integer, with five bits per residue."""
    one = codes.astype(np.int64)
    two = one[:-1] << 5 | one[1:]
    four = two[:-2] << 10 | two[2:]
    return (four[:-4] << 20 | four[4:])[:-2] << 10 | two[8:]
