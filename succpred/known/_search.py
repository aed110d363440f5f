"""Match query lysines to reported sites, and classify each match.

A similar window does not show that a report is about the query protein, because orthologues often
have identical windows. Nor does the same protein show which lysine is meant, because tags and
isoforms shift the positions. So two searches are combined:

- `_windows` pairs each query lysine with the reported sites that have a similar window;
- `_proteins` pairs each query sequence with the known proteins that it is, or is homologous to.

A match is the **same site** if the query is that known protein, the window is conserved, and no
other lysine of the query matches the report better (as another copy of a repeat might). Otherwise
it is kept as a **homologue's site** if the windows are convincing on their own, or if they are at
least `CLOSE_IDENTITY` identical and the proteins are homologous.

Each match also records whether the report may be from the query's own species. `KnownSiteEvidence`
uses that to prevent label leakage, so doubtful cases count as the own species.

Peptides have no protein to compare, so they are matched by their residues alone. Queries are
processed in blocks, to limit memory.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex, Table, joined, numbered, rows_of
from succpred.known._proteins import ProteinIndex
from succpred.known._windows import FLANK, MIN_WIDTH, WindowIndex, distinct
from succpred.sites import UNKNOWN, Sites

BLOCK_RESIDUES = 130_000
BLOCK_WINDOWS = 30_000
CLOSE_IDENTITY = 0.8
WINDOWS_PER_SUBSTITUTION = 10
# The species of a peptide cannot be inferred, so any report this similar may be from its own.
OWN_PEPTIDE_IDENTITY = 0.9


@dataclass(eq=False)
class Search:
    """The known proteins and their reported lysines. The indexes are built on first use."""

    proteins: pd.DataFrame  # the species, extent and name of each
    residues: np.ndarray  # the concatenated sequences, as ASCII bytes
    ends: np.ndarray  # where each protein ends in `residues`
    site_protein: np.ndarray  # each reported lysine's row in `proteins`
    site_position: np.ndarray  # its 1-based position in that protein

    @cached_property
    def sites(self) -> Sites:
        """The reported lysines. Not needed to search whole proteins with a cached index."""
        starts, owner = np.append([0], self.ends)[:-1], self.site_protein
        text, offset = str(self.residues.data, "ascii"), starts[owner] + self.site_position - 1
        return Sites(text, starts, self.ends, owner, offset)

    @cached_property
    def windows(self) -> WindowIndex:
        return WindowIndex.of(self.sites.window(FLANK))

    @cached_property
    def tiles(self) -> ProteinIndex:
        return ProteinIndex.of(self.sites.sequences, self.proteins)

    def positions(self, site: np.ndarray) -> pd.arrays.IntegerArray:
        """Return the positions of reported lysines; missing where only a peptide is known."""
        unplaced = self.proteins["extent"].array[self.site_protein[site]] == "peptide"
        return pd.arrays.IntegerArray(self.site_position[site].astype(np.int64), unplaced)

    def matches(self, sites: Sites) -> tuple[Table, Table]:
        """Match all lysines of the query sequences, including those that are not in `sites`.

        Returns two tables. The first has a row for each match, with the columns:

        - `owner`, `offset`: the query sequence and its lysine, as in `sites`;
        - `site`: the index of the reported lysine;
        - `identity`: that of the two windows;
        - `same_site`: whether it is this site of this protein, rather than a homologue's;
        - `own_species`: whether the report may be from a species that has this sequence, or a
          version of it.

        The second pairs each query (`owner`) with each known `protein` that is the same protein.
        """
        if sites.peptide_flank is not None and len(sites):
            return self._match_peptides(sites), dict.fromkeys(["owner", "protein"], np.arange(0))
        blocks, boundaries = [], np.flatnonzero(np.diff(sites.starts // BLOCK_RESIDUES)) + 1
        for first, last in pairwise([0, *boundaries, len(sites.starts)]):
            found, same_protein = self._match_proteins(
                Sites.every_lysine(sites.sequences[first:last])
            )
            found["offset"] += sites.starts[first] if last else 0
            blocks.append(
                [table | {"owner": table["owner"] + first} for table in (found, same_protein)]
            )
        return joined([found for found, _ in blocks]), joined(
            [same_protein for _, same_protein in blocks]
        )

    def _match_proteins(self, sites: Sites) -> tuple[Table, Table]:
        homologues, species = self.tiles.homologues(sites), self.tiles.species
        found = self._similar_windows(sites, sites.window(FLANK), homologues["protein"])
        owner, site, identity = found["owner"], found["site"], found["identity"]
        protein, homologue = self.site_protein[site], homologues["protein"]
        may_be_same, same_protein = homologues["may_be_same"], homologues["same"]

        def among(rows: np.ndarray | slice, of_match: np.ndarray, of_row: np.ndarray) -> np.ndarray:
            """Mark the matches whose query and value occur in these `rows` of `homologues`."""
            return pd.Index(owner << 31 | of_match).isin((homologues["owner"] << 31 | of_row)[rows])

        # If the whole known protein could be compared, the window need not be identical: it may
        # contain a substitution, or span a splice junction.
        whole = self.tiles.whole[protein]
        conserved = (identity == 1) | (whole & ((identity >= CLOSE_IDENTITY) | found["one_side"]))
        # In a protein with repeats, a report belongs to the most similar copy.
        np.maximum.at(best := np.zeros(len(site)), copies := numbered(owner << 31 | site), identity)
        best = best[copies]
        is_best_copy = identity == best
        same = among(same_protein, protein, homologue) & conserved & is_best_copy
        # If only windows of the known protein are available, substitutions in them suggest an
        # orthologue. Each window with a substitution must be outweighed by many identical ones.
        has_substitution = is_best_copy & ~conserved & (best >= CLOSE_IDENTITY)
        votes = conserved - WINDOWS_PER_SUBSTITUTION * has_substitution
        pair = numbered(owner << 31 | protein)
        same &= whole | (np.bincount(pair, votes)[pair] >= 0)
        # A report counts as from the query's own species if that species has the query protein, if
        # its species is unknown and its protein may be the query, or if it has only windows that
        # could be the query's.
        may_be_own = ~whole & (conserved | among(may_be_same, protein, homologue))
        gives_species = same_protein | (may_be_same & (species[homologue] < 0))
        own = among(gives_species, species[protein] + 1, species[homologue] + 1) | may_be_own
        # A short or low-complexity window is weak evidence alone, but is enough in a homologue.
        related = among(slice(None), protein, homologue) & is_best_copy & (best >= CLOSE_IDENTITY)
        return _accepted(found, same, own, related), rows_of(homologues, same_protein)

    def _match_peptides(self, sites: Sites) -> Table:
        assert sites.peptide_flank is not None
        if (width := 2 * sites.peptide_flank + 1) < MIN_WIDTH:
            raise ValueError(
                f"The peptides in X have {width} residues, so they would match published sites by "
                f"chance. Give peptides of at least {MIN_WIDTH} residues, or whole proteins."
            )
        query = sites.window(sites.peptide_flank)
        padded = np.pad(query, [(0, 0), (FLANK, FLANK)], constant_values=UNKNOWN)
        found = self._similar_windows(
            sites, padded[:, sites.peptide_flank :][:, : 2 * FLANK + 1], None
        )
        same = found["identity"] == 1
        known, report = self.sites, found["site"][same]
        # If a peptide is wider than the window, its remaining residues must agree too.
        steps = np.arange(width) - sites.peptide_flank
        place, protein = known.offset[report, None] + steps, known.owner[report, None]
        inside = (known.starts[protein] <= place) & (place < known.ends[protein])
        query, reported = query[found["lysine"][same]], known.codes.take(place, mode="clip")
        differ = inside & (query != reported) & (query != UNKNOWN) & (reported != UNKNOWN)
        same[same] = ~differ.any(axis=1)
        return _accepted(found, same, found["identity"] >= OWN_PEPTIDE_IDENTITY, False)

    def _similar_windows(
        self, sites: Sites, windows: np.ndarray, homologues: np.ndarray | None
    ) -> Table:
        """Search each distinct window once. Given `homologues`, drop weak matches elsewhere."""
        number, windows = distinct(windows)
        parts = []
        for start in range(0, len(windows) or 1, BLOCK_WINDOWS):
            part = self.windows.similar(windows[start : start + BLOCK_WINDOWS])
            part["window"] += start
            may_count = homologues is None or np.isin(self.site_protein[part["site"]], homologues)
            parts.append(rows_of(part, part["convincing"] | may_count))
        found = joined(parts)
        lysine, pair = KeyIndex.of(found.pop("window")).find(number)
        places = {"lysine": lysine, "owner": sites.owner[lysine], "offset": sites.offset[lysine]}
        return places | rows_of(found, pair)


def _accepted(found: Table, same: np.ndarray, own: np.ndarray, related: np.ndarray | bool) -> Table:
    """Keep the matches that are the same site, in a homologue, or convincing on their own."""
    table = {name: found[name] for name in ("owner", "offset", "site", "identity")}
    table |= {"same_site": same, "own_species": own}
    return rows_of(table, same | related | found["convincing"])
