"""Finding a protein by any of the names that people give it."""

from collections.abc import Mapping


class NameIndex:
    """Lets `P12345`, `NAME_HUMAN` and `sp|P12345|NAME_HUMAN` find one another, in any case."""

    def __init__(self, sequences: Mapping[str, str]) -> None:
        self._sequences = sequences
        self._holders: dict[str, list[str]] = {}
        for name in sequences:
            for alias in {name.casefold(), *_parts(name)}:
                self._holders.setdefault(alias, []).append(name)

    def find(self, name: str) -> str | None:
        """Return the name under which the sequence is held, if it is."""
        if name in self._sequences:
            return name
        word = name.lstrip("> ").split(maxsplit=1)[:1]
        # Only the accession of a full name counts: isoforms share their entry name.
        for alias in [name, *word, *_parts("".join(word))[:1]]:
            if holders := self._holders.get(alias.casefold()):
                if len({self._sequences[holder] for holder in holders}) > 1:
                    raise ValueError(
                        f"{name} could be {holders[0]} or {holders[1]}, whose sequences differ; "
                        "use the full name"
                    )
                return holders[0]
        return None


def _parts(name: str) -> list[str]:
    parts = name.casefold().split("|")
    return [part for part in parts[len(parts[0]) <= 3 :] if part]  # less a tag such as `sp`
