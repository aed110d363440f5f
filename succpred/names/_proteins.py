"""Finding a protein by any of the names that people give it."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

# REV_HV1H2 is a real entry name, and no decoy.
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
    """Tell a search engine's decoy by its name."""
    return bool(_DECOY.search(name))


def is_contaminant(name: str) -> bool:
    """Tell a search engine's contaminant by its name."""
    return bool(_CONTAMINANT.search(name))


def group_members(cell: str) -> list[str]:
    """Split a protein group. A description with a comma in it stays whole."""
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
    """Return what any other name of this protein shares with it: its accession, and entry name.

    It serves the checks for data leakage, so an isoform counts as its protein.
    """
    text = str(name).strip().removeprefix(">")
    own = accession(text)
    if re.fullmatch(rf"{UNIPROT}(?:-\d+)?", own, re.IGNORECASE):
        own = own.partition("-")[0].upper()
    return [own, *_ENTRY_NAME.findall(text)]


def repeated_name(name: str, count: int) -> str:
    """Name a further sequence that came under a name already taken."""
    return f"{name}#{count}"


class NameIndex:
    """Lets `P12345`, `NAME_HUMAN` and `sp|P12345|NAME_HUMAN` find one another, in any case.

    It holds names, or a mapping from names to values such as sequences. A name that fits several
    is an error, unless their values are equal.
    """

    def __init__(self, held: Iterable[str] | Mapping[str, Any]) -> None:
        self._has_values = isinstance(held, Mapping)
        self._values = held if isinstance(held, Mapping) else {name: name for name in held}

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """The names with each alias. Those with any version of it stand under `alias.*`."""
        holders: dict[str, list[str]] = {}
        for name in sorted((name for name in self._values if not is_decoy(name)), key=_rank):
            aliases = {name.casefold(), "|".join(name.casefold().split("|")[:2]), *_fields(name)}
            for alias in aliases | {_VERSION.sub(".*", alias) for alias in aliases if "." in alias}:
                if not (own := holders.setdefault(alias, [])) or _rank(own[0]) == _rank(name):
                    own.append(name)
        return holders

    def find(self, name: str) -> str | None:
        """Return the held name that `name` means. Of several versions, it is the first."""
        return next(iter(self.versions(name)), None)

    def versions(self, name: str) -> list[str]:
        """Return the held name that `name` means: none, one, or one for each version."""
        found = [name] if name in self._values else self._by_alias(name)
        if self._has_values and found and repeated_name(found[0], 2) in self._values:
            raise ValueError(f"the one name {name} is given to two different sequences")
        return found

    def _by_alias(self, name: str) -> list[str]:
        word = "".join(name.lstrip("> ").split(maxsplit=1)[:1])
        own = accession(word).casefold()
        aliases = [name.casefold(), word.casefold(), own, _VERSION.sub("", own)]
        # The rest of a full name finds only a bare one, since isoforms share their entry name.
        for alias in aliases + ([] if _ISOFORM.search(word) else _fields(word)):
            holders = self._holders.get(alias, [])
            if holders := [held for held in holders if alias in aliases or "|" not in held]:
                if len({self._values[holder] for holder in holders}) > 1:
                    raise ValueError(
                        f"{name} could be {holders[0]} or {holders[1]}; use the full name"
                    )
                return holders[:1]
        return sorted(self._holders.get(f"{own}.*", []), key=lambda held: (len(held), held))


def _rank(name: str) -> tuple[bool, bool]:
    """Let a contaminant's copy of a protein, or an isoform, count only where there is no other."""
    return is_contaminant(name), bool(_ISOFORM.search(name))


def _fields(name: str) -> list[str]:
    fields = name.casefold().split("|")
    is_tagged = len(fields) > 1 and (len(fields[0]) <= 3 or fields[0].endswith(("_sp", "_tr")))
    return [field for field in fields[is_tagged:] if field]  # less a tag such as `sp`
