"""Collections of published modification sites, which are searched by sequence, not by name.

A *report* is a published report of one modification at one lysine. The modules, from the user's
side inwards:

- `_known_sites`, `_evidence`: the public classes, `KnownSites` and the encoder `KnownSiteEvidence`.
- `_table`, `_placing`, `_mentions`: check the input, place each report on a sequence, and merge the
  reports of one site.
- `_matches`: turns the result of a search into tables and features.
- `_search`: matches lysines to reports, by combining `_windows` (is the local sequence similar?)
  and `_proteins` (is it the same protein?). Both use the hash index in `_keys`.
- `_storage`, `_cache`: the stored forms of a collection.
"""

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
