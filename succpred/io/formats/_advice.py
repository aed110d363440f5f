"""Suggest a value for `columns=` when a table's column names are not recognised."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from succpred.io._cells import MISSING, label_value, site_id
from succpred.io._notation import bracket_affixes, parse_peptide
from succpred.io.formats._headers import is_position
from succpred.names import UNIPROT, NameIndex, accession, split_protein_group

_NEEDS = (
    'A table needs the keys "protein" and "position", or "peptide" for modified peptides, or '
    '"window" and "label"'
)
# The sets of roles that are sufficient for a table of sites, best first. A site id includes its
# protein.
_ENOUGH = [
    ("protein", "position"), ("id",), ("peptide",), ("window", "label"), ("protein", "window"),
]  # fmt: skip
_ACCESSION = re.compile(rf"{UNIPROT}(?:-\d+)?")
_MOST_COLUMNS, _MOST_ROWS, _LONGEST_CELL = 100, 20, 2000


def column_advice(rows: Sequence[list[str]], sequences: Mapping[str, str]) -> str:
    """Return advice on `columns=`, based on the cells of a table's first rows.

    `rows` may contain each line several times, split at different delimiters.
    """
    by_width = defaultdict(list)
    for row in dict.fromkeys(map(tuple, rows)):
        by_width[len(row)].append([cell[:_LONGEST_CELL] for cell in row[:_MOST_COLUMNS]])
    guesser = _Guesser(sequences)
    # The right delimiter gives many rows of one width.
    for width in sorted(by_width, key=lambda own: (own == 1, -len(by_width[own])))[:3]:
        if columns := guesser.columns(by_width[width][: _MOST_ROWS + 1]):
            text = json.dumps(columns, ensure_ascii=False)
            return f"Judging by the cells, try columns={text}. {_NEEDS}"
    return f"Name the columns with columns=. {_NEEDS}"


class _Guesser:
    """Guess the roles of columns from their cells. The guess is used only as advice."""

    def __init__(self, sequences: Mapping[str, str]) -> None:
        self._sequences, self._index = sequences, NameIndex(sequences)
        # In the order in which they are tried.
        self._tests: dict[str, Callable[[str], bool]] = {
            "protein": self._is_protein,
            "id": self._is_site_id,
            "label": lambda cell: label_value(cell) in (-1, 0, 1),
            "position": is_position,
            "window": _is_window,
            "sequence": lambda cell: bool(re.fullmatch("[A-Z]{60,}", cell)),
            "peptide": _is_modified_peptide,
        }

    def columns(self, rows: list[list[str]]) -> dict[str, str | int]:
        """Return a value for `columns=`, which is empty if the rows seem to list no sites."""
        header, columns = rows[0], list(zip(*rows[1:], strict=True))
        roles = list(map(self._role, columns))
        places = {role: roles.index(role) for role in roles if role}
        if not (needed := next((own for own in _ENOUGH if set(own) <= set(places)), None)):
            return {}
        if "position" in needed:  # of several integer columns, take the one that points at most Ks
            places["position"] = max(
                (place for place, role in enumerate(roles) if role == "position"),
                key=lambda place: self._count_lysines(columns[places["protein"]], columns[place]),
            )
        optional = ["label"] + ["protein"] * ("id" not in needed)
        optional += [] if self._sequences else ["sequence", "window"]
        chosen = {role: places[role] for role in [*needed, *optional] if role in places}
        is_header = not any(self._tests[role](header[place]) for role, place in chosen.items())
        names = [name for name in header if is_header and name and header.count(name) == 1]
        return {
            "position" if role == "id" else role: header[place] if header[place] in names else place
            for role, place in chosen.items()
        }

    def _role(self, column: Sequence[str]) -> str:
        cells = [cell for cell in column if cell.lower() not in MISSING]
        counts_rows = cells == [str(number) for number in range(1, len(cells) + 1)]
        for role, test in self._tests.items():
            if role == "label":
                fits = all(map(test, cells)) and len(set(cells)) == 2
            else:
                fits = 2 * sum(map(test, cells)) > len(cells)
            if fits and not counts_rows:
                return role
        return ""

    def _sequence(self, cell: str) -> str:
        with suppress(ValueError):  # raised for a name that fits several proteins
            name = self._index.find("".join(split_protein_group(cell)[:1]))
            return self._sequences[name] if name else ""
        return ""

    def _is_protein(self, cell: str) -> bool:
        first = accession("".join(split_protein_group(cell)[:1]))
        return bool(self._sequence(cell) or _ACCESSION.fullmatch(first))

    def _is_site_id(self, cell: str) -> bool:
        return any(self._is_protein(site.protein) for site in site_id(cell, self._is_protein))

    def _count_lysines(self, proteins: Sequence[str], positions: Sequence[str]) -> int:
        numbers = (re.search(r"\d{1,9}", cell) for cell in positions)
        pairs = zip(map(self._sequence, proteins), numbers, strict=True)
        return sum(sequence[int(at[0]) - 1 :].startswith("K") for sequence, at in pairs if at)


def _is_window(cell: str) -> bool:
    is_residues = re.fullmatch("[A-Z_*.-]{5,201}", cell) and len(cell) % 2
    return bool(is_residues) and cell[len(cell) // 2] == "K" and "K*" not in cell.rstrip("*")


def _is_modified_peptide(cell: str) -> bool:
    with suppress(ValueError):
        return bool(re.search("[A-Z]{2}", cell) and parse_peptide(bracket_affixes(cell))[1])
    return False
