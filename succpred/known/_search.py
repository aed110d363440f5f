"""From lysines to the reports at them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex
from succpred.known._proteins import ProteinIndex
from succpred.known._windows import FLANK, MIN_WIDTH, WindowIndex
from succpred.sites import UNKNOWN, Sites

BLOCK_RESIDUES = 1_000_000
BLOCK_WINDOWS = 30_000
CLOSE = 0.8
WINDOWS_PER_SUBSTITUTION = 10
# A peptide cannot tell its species, so any report this close may be its own.
OWN_PEPTIDE_IDENTITY = 0.9


class Search:
    """Known proteins and the reported lysines in them, indexed when first searched."""

    def __init__(self, proteins: pd.DataFrame, protein: np.ndarray, position: np.ndarray) -> None:
        self.proteins = proteins
        self.sites = Sites.from_proteins(proteins["sequence"].tolist(), protein, position)
        self._species = pd.factorize(proteins["species"])[0]
        self._nameless = (proteins["species"] == "").to_numpy()
        self._whole = (proteins["extent"] == "whole").to_numpy()

    @cached_property
    def _windows(self) -> WindowIndex:
        return WindowIndex(self.sites.window(FLANK))

    @cached_property
    def _tiles(self) -> ProteinIndex:
        return ProteinIndex(self.proteins)

    def matches(self, sites: Sites) -> pd.DataFrame:
        """Return a row for each reported lysine that matches any lysine of these sequences.

        The columns are the sequence's `owner` and the lysine's `offset`, as in `sites`; the number
        of the reported lysine, `site`; the `identity`; `same_site`; and `own_species`, which
        says that the report is from a species that has this very sequence, or a version of it.
        """
        if sites.peptide_flank is not None and len(sites):
            found = self._in_peptides(sites)
        else:
            found = pd.concat(self._in_proteins(sites), ignore_index=True)
        return found[["owner", "offset", "site", "identity", "same_site", "own_species"]]

    def _in_proteins(self, sites: Sites) -> Iterator[pd.DataFrame]:
        cuts = np.flatnonzero(np.diff(sites.starts // BLOCK_RESIDUES)) + 1
        for first, last in pairwise([0, *cuts, len(sites.starts)]):
            found = self._in_block(Sites.every_lysine(sites.sequences[first:last]))
            low = sites.starts[first] if last else 0
            yield found.assign(owner=found["owner"] + first, offset=found["offset"] + low)

    def _in_block(self, sites: Sites) -> pd.DataFrame:
        found = self._similar(sites, sites.window(FLANK))
        kin = self._tiles.kin(sites)
        versions, itself = kin[kin["version"]], kin[kin["same"]]
        # Of a whole protein, the site may have a substitution nearby, or lie at a junction.
        whole = self._whole[found["protein"]]
        near = (found["identity"] >= CLOSE) | found["one_side"]
        intact = (found["identity"] == 1) | (whole & near)
        # Among repeats, the report belongs to the copy that is most like it.
        best = found.groupby(["owner", "site"])["identity"].transform("max")
        placed = found["identity"] == best
        same = self._among(found, itself) & intact & placed
        # Where only windows are known, a substitution in one speaks against the others.
        votes = pd.DataFrame({"pro": intact, "contra": placed & ~intact & (best >= CLOSE)})
        votes = votes.groupby([found["owner"], found["protein"]]).transform("sum")
        same &= whole | (votes["contra"] * WINDOWS_PER_SUBSTITUTION <= votes["pro"])
        # A report may be of this species if it names none, or if only windows say otherwise.
        unsure = ~whole & (intact | self._among(found, versions))
        nameless = versions[self._nameless[versions["protein"]]]
        own = self._among(found, pd.concat([itself, nameless]), self._species) | unsure
        # A short or repetitive window says little alone, but enough in a related protein.
        related = found["convincing"] | (self._among(found, kin) & placed & (best >= CLOSE))
        return found.assign(same_site=same, own_species=own)[same | related]

    def _in_peptides(self, sites: Sites) -> pd.DataFrame:
        assert sites.peptide_flank is not None
        if (width := 2 * sites.peptide_flank + 1) < MIN_WIDTH:
            raise ValueError(
                f"Peptides of {width} residues match reports by chance. Give peptides of at least "
                f"{MIN_WIDTH} residues, or whole proteins."
            )
        ours = sites.window(sites.peptide_flank)
        padded = np.pad(ours, [(0, 0), (FLANK, FLANK)], constant_values=UNKNOWN)
        found = self._similar(sites, padded[:, sites.peptide_flank :][:, : 2 * FLANK + 1])
        same = (found["identity"] == 1).to_numpy(copy=True)
        known, report = self.sites, found["site"].to_numpy()[same]
        # What a wider peptide has beyond the window must agree too.
        steps = np.arange(width) - sites.peptide_flank
        place, protein = known.offset[report, None] + steps, known.owner[report, None]
        inside = (known.starts[protein] <= place) & (place < known.ends[protein])
        ours, theirs = ours[found["lysine"][same]], known.codes.take(place, mode="clip")
        differ = inside & (ours != theirs) & (ours != UNKNOWN) & (theirs != UNKNOWN)
        same[same] = ~differ.any(axis=1)
        own = found["identity"] >= OWN_PEPTIDE_IDENTITY
        return found.assign(same_site=same, own_species=own)[same | found["convincing"]]

    def _similar(self, sites: Sites, windows: np.ndarray) -> pd.DataFrame:
        parts = []
        for start in range(0, len(windows) or 1, BLOCK_WINDOWS):
            part = self._windows.similar(windows[start : start + BLOCK_WINDOWS])
            parts.append(part.assign(lysine=part["lysine"] + start))
        found = pd.concat(parts, ignore_index=True)
        return found.assign(
            owner=sites.owner[found["lysine"]],
            offset=sites.offset[found["lysine"]],
            protein=self.sites.owner[found["site"]],
        )

    def _among(
        self, found: pd.DataFrame, pairs: pd.DataFrame, kind: np.ndarray | None = None
    ) -> np.ndarray:
        """Tell which rows' sequence is paired with their protein, or with one of the same kind."""

        def keys(table: pd.DataFrame) -> np.ndarray:
            protein = table["protein"].to_numpy()
            number = protein if kind is None else kind[protein]
            return table["owner"].to_numpy() * len(self.proteins) + number

        return np.isin(keys(found), keys(pairs))


def by_row(found: pd.DataFrame, sites: Sites) -> pd.DataFrame:
    """Give each match once for each `row` of `sites` that is its lysine."""
    match, row = KeyIndex(sites.offset).find(found["offset"].to_numpy())
    return found.iloc[match].assign(row=row).reset_index(drop=True)
