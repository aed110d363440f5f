"""The base of encoders that digest the protein."""

from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import stretch_counts
from succpred.encoders._migrations import StoredDigest
from succpred.sites import Sites, protease_named, site_peptides

# Encoders take turns on a block, so the second finds the first's digest, in any thread.
_digests: WeakKeyDictionary[Sites, dict[str, Any]] = WeakKeyDictionary()


def digest(sites: Sites, protease: str) -> tuple[Any, np.ndarray]:
    """Return the bounds of each site's peptide, and the peptide's count of each code."""
    if protease not in (known := _digests.setdefault(sites, {})):
        peptides = site_peptides(sites, protease)
        known[protease] = peptides, stretch_counts(sites.codes, peptides.start, peptides.end)
    return known[protease]


class DigestEncoder(StoredDigest, SiteEncoder):
    """An encoder of the peptide that `protease` leaves around each site."""

    _parameter_constraints: ClassVar = {"protease": [str]}

    def __init__(self, protease: str = "trypsin") -> None:
        self.protease = protease

    def _set_up(self) -> None:
        protease_named(self.protease)
