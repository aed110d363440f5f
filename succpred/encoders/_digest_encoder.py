"""The base of encoders that digest the protein."""

from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import stretch_counts
from succpred.encoders._migrations import StoredDigest
from succpred.sites import Sites, protease_named, site_peptides


@lru_cache(maxsize=1)  # encoders take turns on a block, so the second finds the first's digest
def digest(sites: Sites, protease: str) -> tuple[Any, np.ndarray]:
    """Return the bounds of each site's peptide, and the peptide's count of each code."""
    peptides = site_peptides(sites, protease)
    return peptides, stretch_counts(sites.codes, peptides.start, peptides.end)


class DigestEncoder(StoredDigest, SiteEncoder):
    """An encoder of the peptide that `protease` leaves around each site."""

    _parameter_constraints: ClassVar = {"protease": [str]}

    def __init__(self, protease: str = "trypsin") -> None:
        self.protease = protease

    def _set_up(self) -> None:
        protease_named(self.protease)
