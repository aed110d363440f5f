"""Parse protein names, and match the different names of one protein."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

# REV_HV1H2 is a real UniProt entry name, not a decoy.
_DECOY = re.compile(
    r"(?:^|\|)(?:REV_(?![A-Z0-9]{3,5}$)|[Rr]ev_|(?i:reversed?_|decoy[_-]|xxx_|#decoy#)|##)"
    r"|_(?i:reversed|decoy)(?:$|\|)"
)
_CONTAMINANT = re.compile(r"(?:^|\|)(?:CON__|[Cc]ont(?:am(?:inant)?)?_|cRAP-|#CONTAM#)")
UNIPROT = r"[A-Z]\d[A-Z\d]{3}\d(?:[A-Z][A-Z\d]{2}\d)?"
_ACCESSION = re.compile(rf"(?:^|\|)(?:sp|tr|ref|gb|emb|dbj)\|([^|]+)|^({UNIPROT}(?:-\d+)?)\|")
_ISOFORM = re.compile(rf"(?:^|\|){UNIPROT}-\d+\|")
_ENTRY_NAME = re.compile(rf"{UNIPROT}(?:-\d+)?\|([A-Z\d]+_[A-Z\d]{{3,5}})\b")
_VERSION = re.compile(r"\.\d+$")


def is_decoy(name: str) -> bool:
    """Return whether a name has a search engine's decoy prefix or suffix."""
    return bool(_DECOY.search(name))


def is_contaminant(name: str) -> bool:
    """Return whether a name has a search engine's contaminant prefix."""
    return bool(_CONTAMINANT.search(name))


def split_protein_group(cell: str) -> list[str]:
    """Split a protein group into its proteins. A description containing a comma is not split."""
    if ";" not in cell and "," not in cell and ":" not in cell:
        return [cell] if cell else []
    separators = "[;,:]" if re.fullmatch(r"(?:[^|:]+\|[^:]+:)+[^|:]+\|[^:]+", cell) else "[;,]"
    names = [name.strip() for name in re.split(separators, cell)]
    if any(" " in name for name in names):
        names = [name.strip() for name in cell.split(";")]
    return [name for name in names if name]


def accession(name: str) -> str:
    """Return the accession in a name such as `sp|P31327|CPSM_HUMAN`, or else the whole name."""
    found = _ACCESSION.search(name)
    return found[1] or found[2] if found else name


def protein_keys(name: Any) -> list[str]:
    """Return the keys that all names of this protein share: its accession and entry name.

    These serve the checks for data leakage, which must err towards "same protein". So an isoform
    has the keys of its canonical protein, whereas `NameIndex` keeps isoforms apart.
    """
    text = str(name).strip().removeprefix(">")
    own = accession(text)
    if re.fullmatch(rf"{UNIPROT}(?:-\d+)?", own, re.IGNORECASE):
        own = own.partition("-")[0].upper()
    return [own, *_ENTRY_NAME.findall(text)]


def repeated_name(name: str, count: int) -> str:
    """Return the name for the `count`-th different sequence that has this name."""
    return f"{name}#{count}"


class NameIndex:
    """Look up a protein by any form of its name, ignoring case.

    `P12345`, `NAME_HUMAN` and `sp|P12345|NAME_HUMAN` all match one another. The index is built from
    names, or from a mapping of names to values such as sequences. A query that matches several
    names raises a ValueError, unless their values are equal.
    """

    def __init__(self, names: Iterable[str] | Mapping[str, Any]) -> None:
        self._has_values = isinstance(names, Mapping)
        self._values = names if isinstance(names, Mapping) else {name: name for name in names}

    @cached_property
    def _names_by_alias(self) -> dict[str, list[str]]:
        """Map each alias to the indexed names that have it. `alias.*` matches any version."""
        matches: dict[str, list[str]] = {}
        for name in sorted((name for name in self._values if not is_decoy(name)), key=_rank):
            aliases = {name.casefold(), "|".join(name.casefold().split("|")[:2]), *_fields(name)}
            for alias in aliases | {_VERSION.sub(".*", alias) for alias in aliases if "." in alias}:
                if not (own := matches.setdefault(alias, [])) or _rank(own[0]) == _rank(name):
                    own.append(name)
        return matches

    def find(self, name: str) -> str | None:
        """Return the indexed name that matches, or None. Of several versions, return the first."""
        return next(iter(self.versions(name)), None)

    def versions(self, name: str) -> list[str]:
        """Return the indexed names that match: none, one, or one for each sequence version."""
        found = [name] if name in self._values else self._by_alias(name)
        if self._has_values and found and repeated_name(found[0], 2) in self._values:
            raise ValueError(
                f"the name {name} is given to two different sequences; give each its own name"
            )
        return found

    def _by_alias(self, name: str) -> list[str]:
        word = "".join(name.lstrip("> ").split(maxsplit=1)[:1])
        own = accession(word).casefold()
        aliases = [name.casefold(), word.casefold(), own, _VERSION.sub("", own)]
        # The other fields of a full name match only bare names, as isoforms share an entry name.
        for alias in aliases + ([] if _ISOFORM.search(word) else _fields(word)):
            matches = self._names_by_alias.get(alias, [])
            if matches := [other for other in matches if alias in aliases or "|" not in other]:
                if len({self._values[match] for match in matches}) > 1:
                    raise ValueError(
                        f"{name} could be {matches[0]} or {matches[1]}; use the full name"
                    )
                return matches[:1]
        return sorted(
            self._names_by_alias.get(f"{own}.*", []), key=lambda other: (len(other), other)
        )


def _rank(name: str) -> tuple[bool, bool]:
    """Rank contaminant copies and isoforms last, so they match only if nothing else does."""
    return is_contaminant(name), bool(_ISOFORM.search(name))


def _fields(name: str) -> list[str]:
    fields = name.casefold().split("|")
    is_tagged = len(fields) > 1 and (len(fields[0]) <= 3 or fields[0].endswith(("_sp", "_tr")))
    return [field for field in fields[is_tagged:] if field]  # without a prefix such as `sp`
