"""From lysines to the reported sites that they match."""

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
CLOSE = 0.8
WINDOWS_PER_SUBSTITUTION = 10
# A peptide cannot tell its species, so any report this close may be its own.
OWN_PEPTIDE_IDENTITY = 0.9


@dataclass(eq=False)
class Search:
    """Known proteins and the reported lysines in them, indexed when first searched."""

    proteins: pd.DataFrame  # the species, extent and name of each
    residues: np.ndarray  # their letters, end to end
    ends: np.ndarray
    site_protein: np.ndarray
    site_position: np.ndarray

    @cached_property
    def sites(self) -> Sites:
        """The reported lysines. With a stored index, a search of proteins does not need them."""
        starts, owner = np.append(0, self.ends)[:-1], self.site_protein
        text, offset = str(self.residues.data, "ascii"), starts[owner] + self.site_position - 1
        return Sites(text, starts, self.ends, owner, offset)

    @cached_property
    def windows(self) -> WindowIndex:
        return WindowIndex.of(self.sites.window(FLANK))

    @cached_property
    def tiles(self) -> ProteinIndex:
        return ProteinIndex.of(self.sites.sequences, self.proteins)

    def positions(self, site: np.ndarray) -> pd.arrays.IntegerArray:
        """Return the positions of reported lysines, which are missing for bare peptides."""
        unplaced = self.proteins["extent"].array[self.site_protein[site]] == "peptide"
        return pd.arrays.IntegerArray(self.site_position[site].astype(np.int64), unplaced)

    def matches(self, sites: Sites) -> tuple[Table, Table]:
        """Return the reported lysines that match any lysine of these sequences, and the proteins.

        The first table has the sequence's `owner` and the lysine's `offset`, as in `sites`; the
        number of the reported lysine, `site`; the `identity`; `same_site`; and `own_species`, which
        says that the report is from a species that has this very sequence, or a version of it.
        The second pairs each `owner` with each known `protein` that it is.
        """
        if sites.peptide_flank is not None and len(sites):
            return self._in_peptides(sites), dict.fromkeys(["owner", "protein"], np.arange(0))
        blocks, cuts = [], np.flatnonzero(np.diff(sites.starts // BLOCK_RESIDUES)) + 1
        for first, last in pairwise([0, *cuts, len(sites.starts)]):
            found, itself = self._in_block(Sites.every_lysine(sites.sequences[first:last]))
            found["offset"] += sites.starts[first] if last else 0
            blocks.append([table | {"owner": table["owner"] + first} for table in (found, itself)])
        return joined([found for found, _ in blocks]), joined([itself for _, itself in blocks])

    def _in_block(self, sites: Sites) -> tuple[Table, Table]:
        kin, species = self.tiles.kin(sites), self.tiles.species
        found = self._similar(sites, sites.window(FLANK), kin["protein"])
        owner, site, identity = found["owner"], found["site"], found["identity"]
        protein, theirs = self.site_protein[site], kin["protein"]
        version, itself = kin["version"], kin["same"]

        def among(chosen: np.ndarray | slice, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
            return pd.Index(owner << 31 | ours).isin((kin["owner"] << 31 | theirs)[chosen])

        # Of a whole protein, the site may have a substitution nearby, or lie at a junction.
        whole = self.tiles.whole[protein]
        intact = (identity == 1) | (whole & ((identity >= CLOSE) | found["one_side"]))
        # Among repeats, the report belongs to the copy that is most like it.
        np.maximum.at(best := np.zeros(len(site)), copies := numbered(owner << 31 | site), identity)
        best = best[copies]
        placed = identity == best
        same = among(itself, protein, theirs) & intact & placed
        # Where only windows are known, a substitution in one speaks against the others.
        votes = intact - WINDOWS_PER_SUBSTITUTION * (placed & ~intact & (best >= CLOSE))
        pair = numbered(owner << 31 | protein)
        same &= whole | (np.bincount(pair, votes)[pair] >= 0)
        # A report may be of this species if it names none, or if only windows say otherwise.
        unsure = ~whole & (intact | among(version, protein, theirs))
        telling = itself | (version & (species[theirs] < 0))
        own = among(telling, species[protein] + 1, species[theirs] + 1) | unsure
        # A short or repetitive window says little alone, but enough in a related protein.
        related = among(slice(None), protein, theirs) & placed & (best >= CLOSE)
        return _kept(found, same, own, related), rows_of(kin, itself)

    def _in_peptides(self, sites: Sites) -> Table:
        assert sites.peptide_flank is not None
        if (width := 2 * sites.peptide_flank + 1) < MIN_WIDTH:
            raise ValueError(
                f"Peptides of {width} residues match reports by chance. Give peptides of at least "
                f"{MIN_WIDTH} residues, or whole proteins."
            )
        ours = sites.window(sites.peptide_flank)
        padded = np.pad(ours, [(0, 0), (FLANK, FLANK)], constant_values=UNKNOWN)
        found = self._similar(sites, padded[:, sites.peptide_flank :][:, : 2 * FLANK + 1], None)
        same = found["identity"] == 1
        known, report = self.sites, found["site"][same]
        # What a wider peptide has beyond the window must agree too.
        steps = np.arange(width) - sites.peptide_flank
        place, protein = known.offset[report, None] + steps, known.owner[report, None]
        inside = (known.starts[protein] <= place) & (place < known.ends[protein])
        ours, theirs = ours[found["lysine"][same]], known.codes.take(place, mode="clip")
        differ = inside & (ours != theirs) & (ours != UNKNOWN) & (theirs != UNKNOWN)
        same[same] = ~differ.any(axis=1)
        return _kept(found, same, found["identity"] >= OWN_PEPTIDE_IDENTITY, False)

    def _similar(self, sites: Sites, windows: np.ndarray, kin: np.ndarray | None) -> Table:
        """Match each distinct window once. Weak matches count only in the proteins of `kin`."""
        number, windows = distinct(windows)
        parts = []
        for start in range(0, len(windows) or 1, BLOCK_WINDOWS):
            part = self.windows.similar(windows[start : start + BLOCK_WINDOWS])
            part["window"] += start
            may_count = kin is None or np.isin(self.site_protein[part["site"]], kin)
            parts.append(rows_of(part, part["convincing"] | may_count))
        found = joined(parts)
        lysine, pair = KeyIndex.of(found.pop("window")).find(number)
        places = {"lysine": lysine, "owner": sites.owner[lysine], "offset": sites.offset[lysine]}
        return places | rows_of(found, pair)


def _kept(found: Table, same: np.ndarray, own: np.ndarray, related: np.ndarray | bool) -> Table:
    table = {name: found[name] for name in ("owner", "offset", "site", "identity")}
    table |= {"same_site": same, "own_species": own}
    return rows_of(table, same | related | found["convincing"])
