"""Which column of a site list is which, and how its cells read."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from succpred.io._table import column_key
from succpred.sites import positive_mask

Columns = Mapping[str, str | None]

# For each role, the usual names, best first.
USUAL_NAMES = {
    "protein": "uniprotaccession uniprotac uniprotacc uniprotid uniprotkb uniprot proteinaccession "
    "accession accessionnumber acc proteinid protein proteinids proteins entry entryname "
    "sequenceid seqid id proteinname name",
    "position": "position positioninprotein siteposition lysineposition kposition pos site sites "
    "positions succinylationsite modifiedsite modificationsite residuenumber lysine location "
    "residue",
    "sequence": "proteinsequence fullsequence sequence seq",
    "peptide": "peptide sequencewindow window fragment",
    "label": "label labels y class target succinylated issuccinylated modified ismodified positive",
    "modification": "modification modificationtype ptm ptmtype type",
}
_LYSINE = re.compile(r"^(?:K|Lys)[\s-]?", re.IGNORECASE)
# Not 1.000 or 1,000, where the mark may separate thousands.
_PLAIN = re.compile(r"([+-]?\d{1,9})(?:[.,](?:0{0,2}|0{4,}))?")
_SCIENTIFIC = re.compile(r"[+-]?\d(?:\.\d{1,30})?e[+-]?0{0,2}\d", re.IGNORECASE)
_SEVERAL = re.compile(r"\s*(?:;|,\s|,(?=[KL]))\s*", re.IGNORECASE)


def find_columns(header: list[str], given: Columns) -> dict[str, int]:
    """Return the place of each role's column, where there is one."""
    keys = [column_key(name) for name in header]
    chosen = {role: column_key(name or "") for role, name in given.items()}
    for role, names in USUAL_NAMES.items():
        usual = (name for name in names.split() if name in keys and name not in chosen.values())
        chosen.setdefault(role, next(usual, ""))
    return {role: keys.index(key) for role, key in chosen.items() if key and key in keys}


def site_header(cells: list[str], given: Columns) -> tuple[list[str], bool] | None:
    """Recognise a header, or the first row of one of the downloads that have none."""
    cells = [cell.strip() for cell in cells]
    roles = set(find_columns(cells, given))
    if any(name and role not in roles for role, name in given.items()):
        return None
    if {"protein", "position"} <= roles or ("label" in roles and roles & {"peptide", "sequence"}):
        return cells, False
    if len(cells) >= 7 and re.fullmatch(r"(CPLM|PLMD)-?\d+", cells[0]):
        # CPLM 4 puts the gene and species before the sequence; PLMD puts the species after it.
        sequence = 6 if len(cells) > 7 or len(cells[6]) > len(cells[4]) else 4
        known = {1: "protein", 2: "position", 3: "modification", sequence: "sequence"}
        return [known.get(place, "") for place in range(len(cells))], True
    return None


def pair_row(cells: list[str]) -> tuple[list[str], bool] | None:
    """Recognise a bare accession and position, as in PLMD's list."""
    if len(cells) == 2 and re.search(r"\d", cells[0]) and _position(cells[1].strip()) is not None:
        return ["protein", "position"], True
    return None


def parse_positions(cell: str, row: Any) -> list[int]:
    """Read `123`, `123.0`, `K123`, or several of these such as `K12; K45`."""
    found = [_position(part) for part in _SEVERAL.split(cell.rstrip(";"))]
    if None in found:
        raise ValueError(
            f"row {row}: {cell[:40]!r} is not a position. Write 123 or K123, with no thousands "
            "separator, and put ; between several"
        )
    return [position for position in found if position is not None]


def _position(text: str) -> int | None:
    number = _whole_number(_LYSINE.sub("", text))
    return None if number is None or number < 0 else number


def _whole_number(text: str) -> int | None:
    if plain := _PLAIN.fullmatch(text):
        return int(plain[1])
    # 1.23E+02 is exact, but 1.23E+03 has lost its last digit.
    if _SCIENTIFIC.fullmatch(text) and int((value := Decimal(text)).as_tuple().exponent) <= 0:
        return int(value) if value == int(value) else None
    return None


def parse_labels(cells: list[str], rows: list[Any], pos_label: Any) -> np.ndarray:
    """Return True where a label cell is positive."""
    if "" in cells:
        raise ValueError(f"row {rows[cells.index('')]}: the label is missing")
    values = np.array([label_value(cell) for cell in cells], dtype=object)
    wanted = None if pos_label is None else label_value(str(pos_label))
    return positive_mask(values, wanted, both_classes=False)


def label_value(cell: str) -> int | str:
    """Read a number or boolean as a whole number, and anything else as lower-case text."""
    # Unlike a position, a label of 1.000 cannot mean a thousand.
    text = re.sub(r"\.0+$", "", cell.replace("\N{MINUS SIGN}", "-"))
    if (number := _whole_number(text)) is not None:
        return number
    return {"true": 1, "false": 0}.get(cell.casefold(), cell.casefold())
