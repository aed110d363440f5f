"""Parse the cells of a table: positions, site ids, probabilities and labels."""

import math
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from succpred.names import without_thousands_separators

MAX_PARSED_LENGTH = 5_000
MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "-", "filtered"}
# Excel saves its booleans in the language of its user.
TRUE_WORDS = {
    "true", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar", "sant", "sand", "sann",
    "tosi", "prawda", "pravda", "igaz", "doğru", "истина",
}  # fmt: skip
FALSE_WORDS = {
    "false", "falsch", "faux", "falso", "onwaar", "falskt", "falsk", "usann", "epätosi", "fałsz",
    "nepravda", "hamis", "yanliş", "ложь",
}  # fmt: skip

_LYSINE = re.compile(r"^(?:K|Lys)[\s-]?", re.IGNORECASE)
# A whole number. 1.000 and 1,000 are excluded, since the mark could separate thousands.
_PLAIN = re.compile(r"([+-]?\d{1,9})(?:[.,](?:0{0,2}|0{4,}))?")
_SCIENTIFIC = re.compile(r"[+-]?\d(?:\.\d{1,30})?e[+-]?0{0,2}\d", re.IGNORECASE)
_SEVERAL = re.compile(r"\s*(?:;|,\s|,(?=[KL]))\s*", re.IGNORECASE)
# 5,27 is two positions, but 1,234 may be one.
_LIST = re.compile(r"(?!\d\d?,\d{3}$)[1-9]\d*(?:,[1-9]\d*)+")
_WITH_MODIFICATION = re.compile(r"([A-Z])(\d{1,9})-?([A-Z]?[a-z]+\d?)")  # K27-ac

_MASS = r"[+-]\d+(?:\.\d+)?"
# Site ids with a residue letter: P1_K27, P1_K27.K30 and, with a multiplicity, P1_K27_M1.
_LETTERED = re.compile(
    r"(\S+?)[_:|-]\(?((?:[KSTY]\d{1,9}[_.]?(?=[KSTY]))*+[A-Z]\d{1,9})\)?(?:_M\d\w*)?"
)
# The end of a site id without a letter: P1_27, P1_27_30 and P1_27.K+42.01.
_NUMBERED = re.compile(rf"(?:[_:|][1-9]\d{{0,8}}(?:\.[A-Z]{_MASS})?)+")
# The boundary between two concatenated ids, as in P1_8.K+42.01_P1_10.K+42.01.
_JOINT = re.compile(
    rf"([_:][KSTY]?\d{{1,9}}(?:\.[A-Z]{_MASS})?)[_|/+&](?![KSTYM]\d{{1,4}}(?:\b|_|[KSTY]\d))(?=[A-Za-z])"
)
_PLACE = re.compile(rf"([A-Z]?)(\d+)(?:\.([A-Z])({_MASS}))?")


class Position(NamedTuple):
    """A position, with the residue, protein and modification that its cell may also give."""

    number: int
    residue: str = "K"
    protein: str = ""
    modification: str = ""  # as it is written


def check_length(text: str) -> None:
    """Raise if a cell is too long to be positions, probabilities or a peptide."""
    if len(text) > MAX_PARSED_LENGTH:
        raise ValueError(f"{text[:40]!r} is past the limit of {MAX_PARSED_LENGTH:,} characters")


def site_id(text: str, is_protein: Callable[[str], Any]) -> list[Position]:
    """Parse a site id such as `P1_K27` into its positions. Other text gives an empty list.

    `is_protein` is needed to tell the site `P1_27` from a protein of that name.
    """
    if len(text) > 300:
        return []
    if _JOINT.search(text):
        ids = [_one_id(piece, is_protein) for piece in _JOINT.sub("\\1\n", text).split("\n")]
        if all(sites and is_protein(sites[0].protein) for sites in ids):
            return [site for sites in ids for site in sites]
    return _one_id(text, is_protein)


def _one_id(text: str, is_protein: Callable[[str], Any]) -> list[Position]:
    if found := _LETTERED.fullmatch(text):
        name, places = found.groups()
    else:
        cuts = [at for at in range(len(text) - 1, 0, -1) if _NUMBERED.fullmatch(text, at)]
        cut = next((at for at in cuts if is_protein(text[:at])), 0)
        if not cut or (not re.search(r"\.[A-Z][+-]", text) and is_protein(text)):
            return []
        name, places = text[:cut], text[cut:]
    return [
        Position(int(at), before or after or "K", name, mass)
        for before, at, after, mass in _PLACE.findall(places)
    ]


def parse_positions(cell: str, is_protein: Callable[[str], Any]) -> list[Position]:
    """Read `123`, `123.0`, `K123`, `K123-ac`, a site's id, or several such as `K12; K45`."""
    check_length(cell)
    positions = []
    for text in cell.split(",") if _LIST.fullmatch(cell) else _SEVERAL.split(cell.rstrip(";")):
        if (at := _whole_number(_LYSINE.sub("", text))) is not None and at >= 0:
            positions.append(Position(at))
        elif sites := site_id(text, is_protein):
            positions += sites
        elif found := _WITH_MODIFICATION.fullmatch(text):
            positions.append(Position(int(found[2]), found[1], "", found[3]))
        elif re.fullmatch(r"[A-Z]\d{1,4}", text):
            raise ValueError(f"{text!r} is not a position of a lysine, but of {text[0]}")
        elif _NUMBERED.search(text):
            raise ValueError(f"{text[:40]!r} is not a site id of any of the given proteins")
        else:
            raise ValueError(
                f"{cell[:40]!r} is not a position (write 123 or K123, with no thousands "
                "separator, and put ; between several)"
            )
    return positions


@lru_cache(maxsize=1 << 14)
def parse_probabilities(cell: str) -> tuple[float, ...]:
    """Parse one probability or several. A missing value is 0, meaning not localised."""
    if (value := number(cell)) >= 0:
        return (value,)
    check_length(cell)
    values = []
    for text in _SEVERAL.split(cell.rstrip(";")):
        value = 0 if text.lower() in MISSING else number(text.rstrip("% "))
        if not value >= 0:
            raise ValueError(f"the localisation {cell[:40]!r} is not a probability or percentage")
        values.append(value)
    return tuple(values)


def number(text: str) -> float:
    """Read a number with a decimal point or comma. Other text gives NaN."""
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)  # a full-width point
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def joined_pubmed_ids(cell: str) -> str:
    """Join the PubMed ids of a cell with semicolons."""
    text = without_thousands_separators(cell)
    return ";".join(re.findall(r"(?<![\w./-])(\d+)(?:\.0)?(?![\w./-])", text))


def _whole_number(text: str) -> int | None:
    if plain := _PLAIN.fullmatch(text):
        return int(plain[1])
    # 1.23E+02 is exact, but 1.23E+03 has lost its last digit.
    if _SCIENTIFIC.fullmatch(text) and int((value := Decimal(text)).as_tuple().exponent) <= 0:
        return int(value) if value == int(value) else None
    return None


@lru_cache(maxsize=1 << 14)
def label_value(cell: str) -> int | str:
    """Read a number or boolean as a whole number, and anything else as lower-case text."""
    # Unlike a position, a label written as 1.000 cannot mean a thousand.
    text = re.sub(r"\.0+$", "", cell.replace("\N{MINUS SIGN}", "-"))
    if (whole := _whole_number(text)) is not None:
        return whole
    word = cell.casefold()
    return int(word in TRUE_WORDS) if word in TRUE_WORDS | FALSE_WORDS else word
