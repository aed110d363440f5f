"""Finding a protein by any of the names that people give it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

# REV_HV1H2 is a real entry name, and no decoy.
_DECOY = re.compile(
    r"(?:^|\|)(?:REV_(?![A-Z0-9]{3,5}$)|[Rr]ev_|(?i:reversed?_|decoy[_-]|xxx_|#decoy#)|##)"
    r"|_(?i:reversed|decoy)(?:$|\|)"
)
_CONTAMINANT = re.compile(r"(?:^|\|)(?:CON__|[Cc]ont(?:am(?:inant)?)?_|cRAP-|#CONTAM#)")
_UNIPROT = r"[A-Z]\d[A-Z\d]{3}\d(?:[A-Z][A-Z\d]{2}\d)?"
_ACCESSION = re.compile(rf"(?:^|\|)(?:sp|tr|ref|gb|emb|dbj)\|([^|]+)|^({_UNIPROT}(?:-\d+)?)\|")
_ISOFORM = re.compile(rf"(?:^|\|){_UNIPROT}-\d+\|")
_VERSION = re.compile(r"\.\d+$")
SITE_ID = re.compile(r"(\S+?)[_:|-]\(?K(\d{1,9})\)?(?:_M\d\w*)?")
"""A protein and a position in one word, such as `P12345_K27`."""


def is_decoy(name: str) -> bool:
    """Tell a search engine's decoy by its name."""
    return bool(_DECOY.search(name))


def is_contaminant(name: str) -> bool:
    """Tell a search engine's contaminant by its name."""
    return bool(_CONTAMINANT.search(name))


def group_members(cell: str) -> list[str]:
    """Split a protein group. A description with a comma in it stays whole."""
    separators = "[;,:]" if re.fullmatch(r"(?:[^|:]+\|[^:]+:)+[^|:]+\|[^:]+", cell) else "[;,]"
    names = [name.strip() for name in re.split(separators, cell)]
    if any(" " in name for name in names):
        names = [name.strip() for name in cell.split(";")]
    return [name for name in names if name]


def accession(name: str) -> str:
    """Return the accession in a name such as `sp|P31327|CPSM_HUMAN`, or else the whole name."""
    found = _ACCESSION.search(name)
    return found[1] or found[2] if found else name


class NameIndex:
    """Lets `P12345`, `NAME_HUMAN` and `sp|P12345|NAME_HUMAN` find one another, in any case.

    It holds names, or a mapping from names to values such as sequences. A name that fits several
    is an error, unless their values are equal.
    """

    def __init__(self, held: Iterable[str] | Mapping[str, Any]) -> None:
        self._values = held if isinstance(held, Mapping) else {name: name for name in held}
        self._holders: dict[str, list[str]] = {}
        self._versions: dict[str, list[str]] = {}
        for name in sorted((name for name in self._values if not is_decoy(name)), key=_rank):
            fields = name.casefold().split("|")
            for alias in {name.casefold(), "|".join(fields[:2]), *_identifiers(name)}:
                holders = self._holders.setdefault(alias, [])
                if not holders or _rank(holders[0]) == _rank(name):
                    holders.append(name)
                if _VERSION.search(alias):
                    self._versions.setdefault(_VERSION.sub("", alias), []).append(name)

    def find(self, name: str) -> str | None:
        """Return the held name that `name` means. Of several versions, it is the first."""
        return next(iter(self.versions(name)), None)

    def versions(self, name: str) -> list[str]:
        """Return the held name that `name` means: none, one, or one for each version."""
        if name in self._values:
            return [name]
        word = "".join(name.lstrip("> ").split(maxsplit=1)[:1])
        if site := SITE_ID.fullmatch(word):
            word = site[1]
        own = accession(word).casefold()
        aliases = [name.casefold(), word.casefold(), own, _VERSION.sub("", own)]
        # The rest of a full name finds only a bare one, since isoforms share their entry name.
        rest = [] if _ISOFORM.search(word) else _identifiers(word)
        for alias in aliases + rest:
            holders = self._holders.get(alias, [])
            if holders := [held for held in holders if alias in aliases or "|" not in held]:
                if len({self._values[holder] for holder in holders}) > 1:
                    raise ValueError(
                        f"{name} could be {holders[0]} or {holders[1]}; use the full name"
                    )
                return holders[:1]
        return sorted(self._versions.get(own, []), key=lambda held: (len(held), held))


def _rank(name: str) -> tuple[bool, bool]:
    """Let a contaminant's copy of a protein, or an isoform, count only where there is no other."""
    return is_contaminant(name), bool(_ISOFORM.search(name))


def _identifiers(name: str) -> list[str]:
    fields = name.casefold().split("|")
    is_tagged = len(fields) > 1 and (len(fields[0]) <= 3 or fields[0].endswith(("_sp", "_tr")))
    return [field for field in fields[is_tagged:] if field]  # less a tag such as `sp`
