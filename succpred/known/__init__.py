"""Published sites, found again by their residues."""

from succpred.known._cache import read_indexed, write_indexed
from succpred.known._evidence import KnownSiteEvidence
from succpred.known._known_sites import KnownSites, check_known
from succpred.stored import publish

__all__ = [
    "KnownSiteEvidence",
    "KnownSites",
    "check_known",
    "read_indexed",
    "write_indexed",
]

publish(__name__)
