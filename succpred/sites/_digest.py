"""In-silico digestion: the cleavage sites of a protease, and the peptide around each lysine."""

from typing import NamedTuple

import numpy as np

from succpred.sites._alphabet import to_codes
from succpred.sites._sites import Sites

OBSERVABLE_LENGTHS = (7, 30)


class Protease(NamedTuple):
    """A cleavage rule.

    The protease cleaves after any residue in `after`, unless the next residue is in
    `unless_before`. It also cleaves before any residue in `before`.
    """

    after: str = ""
    unless_before: str = ""
    before: str = ""


PROTEASES = {
    "trypsin": Protease("KR", "P"),
    "trypsin/p": Protease("KR"),
    "lys-c": Protease("K", "P"),
    "lys-c/p": Protease("K"),
    "arg-c": Protease("R", "P"),
    "glu-c": Protease("E", "P"),
    "chymotrypsin": Protease("FWYL", "P"),
    "asp-n": Protease(before="D"),
    "lys-n": Protease(before="K"),
}


class Peptides(NamedTuple):
    """The bounds of each site's peptide, as offsets into `Sites.text`.

    `[start:end]` is the fully cleaved peptide. `outer_start` and `outer_end` extend it by one
    missed cleavage on each side.
    """

    outer_start: np.ndarray
    start: np.ndarray
    end: np.ndarray
    outer_end: np.ndarray

    @property
    def observable(self) -> np.ndarray:
        """Whether each peptide has a length that mass spectrometry usually detects."""
        length = self.end - self.start
        return (length >= OBSERVABLE_LENGTHS[0]) & (length <= OBSERVABLE_LENGTHS[1])


def protease_named(name: str) -> Protease:
    """Look up a protease by name, ignoring case."""
    if str(name).lower() not in PROTEASES:
        raise ValueError(f"protease is one of {list(PROTEASES)}; got {name!r}.")
    return PROTEASES[name.lower()]


def site_peptides(sites: Sites, protease: str = "trypsin") -> Peptides:
    """Find the peptide around each site, assuming no cleavage at the modified lysine itself."""
    rule = protease_named(protease)
    # With so few residues to test, kind="sort" compares directly, which is faster than a table.
    after, unless_before, before = (np.isin(sites.codes, to_codes(r), kind="sort") for r in rule)
    is_cut = (after[:-1] & ~unless_before[1:]) | before[1:]
    cuts = np.concatenate([[0], np.flatnonzero(is_cut) + 1, [len(sites.text)]])
    earlier = np.searchsorted(cuts, sites.offset - ("K" in rule.before), side="right") - 1
    later = np.searchsorted(cuts, sites.offset + ("K" in rule.after), side="right")
    bounds = cuts.take([earlier - 1, earlier, later, later + 1], mode="clip")
    return Peptides(*bounds.clip(sites.starts[sites.owner], sites.ends[sites.owner]))
