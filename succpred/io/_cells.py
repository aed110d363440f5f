"""How the cells of a table read: positions, probabilities and labels."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from succpred.io._modifications import modification_name
from succpred.sites import positive_mask

MAX_PARSED_LENGTH = 5_000
MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "-", "filtered"}

_LYSINE = re.compile(r"^(?:K|Lys)[\s-]?", re.IGNORECASE)
# Not 1.000 or 1,000, where the mark may separate thousands.
_PLAIN = re.compile(r"([+-]?\d{1,9})(?:[.,](?:0{0,2}|0{4,}))?")
_SCIENTIFIC = re.compile(r"[+-]?\d(?:\.\d{1,30})?e[+-]?0{0,2}\d", re.IGNORECASE)
_SEVERAL = re.compile(r"\s*(?:;|,\s|,(?=[KL]))\s*", re.IGNORECASE)
# 5,27 is two positions, but 1,234 may be one.
_LIST = re.compile(r"(?!\d\d?,\d{3}$)[1-9]\d*(?:,[1-9]\d*)+")
_IN_PROTEIN = re.compile(r"(\S+?)[_:|-]([A-Z])(\d{1,9})(?:_M\d\w*)?")  # P12345_K27
_WITH_MODIFICATION = re.compile(r"([A-Z])(\d{1,9})-?([a-z]+\d?)")  # K27-ac
_IN_THOUSANDS = re.compile(r"\b([1-9]\d?)([,.'\s])(\d{3})\2(\d{3})\b")


class Position(NamedTuple):
    """A position, and what else its cell says."""

    number: int
    residue: str = "K"
    protein: str = ""
    modification: str = ""


def check_length(text: str) -> None:
    """Refuse a cell that is too long to be positions, probabilities or a peptide."""
    if len(text) > MAX_PARSED_LENGTH:
        raise ValueError(f"{text[:40]!r} is past the limit of {MAX_PARSED_LENGTH:,} characters")


@lru_cache(maxsize=1 << 14)
def parse_positions(cell: str) -> tuple[Position, ...]:
    """Read `123`, `123.0`, `K123`, `K123-ac`, `P12345_K123`, or several such as `K12; K45`."""
    check_length(cell)
    positions = []
    for text in cell.split(",") if _LIST.fullmatch(cell) else _SEVERAL.split(cell.rstrip(";")):
        if (number := _whole_number(_LYSINE.sub("", text))) is not None and number >= 0:
            positions.append(Position(number))
        elif found := _IN_PROTEIN.fullmatch(text):
            positions.append(Position(int(found[3]), found[2], found[1]))
        elif found := _WITH_MODIFICATION.fullmatch(text):
            positions.append(Position(int(found[2]), found[1], "", modification_name(found[3])))
        else:
            raise ValueError(
                f"{cell[:40]!r} is not a position (write 123 or K123, with no thousands "
                "separator, and put ; between several)"
            )
    return tuple(positions)


@lru_cache(maxsize=1 << 14)
def parse_probabilities(cell: str) -> tuple[float, ...]:
    """Read one or several numbers from 0 to 100. A missing one is 0: the site is not localised."""
    check_length(cell)
    values = []
    for text in _SEVERAL.split(cell.rstrip(";")):
        try:
            value = 0 if text.lower() in MISSING else float(text.rstrip("% ").replace(",", "."))
        except ValueError:
            value = math.nan
        if not 0 <= value <= 100:
            raise ValueError(f"the localisation {cell[:40]!r} is not a probability or percentage")
        values.append(value)
    return tuple(values)


def joined_pubmed_ids(cell: str) -> str:
    """Join the PubMed ids of a cell with semicolons."""
    return ";".join(re.findall(r"(?<![\w./-])(\d+)(?:\.0)?(?![\w./-])", ungrouped_ids(cell)))


def ungrouped_ids(text: str) -> str:
    """Undo a spreadsheet's thousands separators in PubMed ids, as in `23,954,790`."""
    return _IN_THOUSANDS.sub(r"\1\3\4", text)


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
