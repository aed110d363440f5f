"""Published sites, found again by their residues."""

from succpred.known._evidence import KnownSiteEvidence
from succpred.known._known_sites import KnownSites, check_known
from succpred.known._placing import accession
from succpred.known._species import species_name
from succpred.stored import publish

__all__ = ["KnownSiteEvidence", "KnownSites", "accession", "check_known", "species_name"]

publish(__name__)
