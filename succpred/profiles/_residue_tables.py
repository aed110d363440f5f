"""Predictors' output with a line per residue: SPIDER, SPOT-1D, NetSurfP, VSL2, IUPred and CAID."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from succpred.profiles._base import Profile

# Each track's columns, by the names that these programs print. Their order differs by program.
_COLUMN_NAMES = {
    "asa": [["asa"]],
    "phi": [["phi"]],
    "psi": [["psi"]],
    "theta": [["theta"]],
    "tau": [["tau"]],
    "disorder": [["disorder"]],
    "ss3": [
        ["p(h)", "p(e)", "p(c)"],
        ["p(3-h)", "p(3-e)", "p(3-c)"],
        ["p[q3_h]", "p[q3_e]", "p[q3_c]"],
    ],
}
_DISORDER_ROW = re.compile(r"^[ \t]*[01][ \t]+[A-Za-z][ \t]+-?\d[\d.eE+-]*(?:\s|$)", re.MULTILINE)
# How far a probability may lie outside 0 to 1. IUPred3 smooths with a polynomial, which overshoots.
_OVERSHOOT = {"ss3": 0.01, "disorder": 0.25}


class _Line(NamedTuple):
    number: int
    cells: list[str]


def is_residue_table(start: str) -> bool:
    """Return whether the start of a file is in one of these formats."""
    return bool(_structure_header(start) or start.startswith("VSL2") or _DISORDER_ROW.search(start))


def parse_residue_table(text: str) -> list[Profile]:
    """Read each protein in the file. Errors name the line."""
    lines = [(n, line.strip()) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    names = _structure_header(text)
    if names and names[0] == "id":
        return list(_profiles(_netsurfp_lines(lines, len(names)), ["n", "seq", *names[3:]]))
    if text.lstrip().startswith("VSL2"):
        if not lines[-1][1].startswith("====") or len(lines[-2][1].split()) != 4:
            raise ValueError(f"the file is cut off at line {lines[-1][0]}")
        lines = [(n, line) for n, line in lines if re.match(r"\d+\s", line)]
    if "Number of globular domains" in text:  # IUPred's "glob" type lists them among its rows
        lines = [(n, line) for n, line in lines if re.match(r"\d+\s", line)]
    rows = [(n, line.split()) for n, line in lines if not line.startswith(("#", ">"))]
    return list(_profiles([_Line(*row) for row in rows], names or ["n", "seq", "disorder"]))


def _netsurfp_lines(lines: list[tuple[int, str]], columns: int) -> list[_Line]:
    """Split the lines of NetSurfP's CSV, including one that a spreadsheet has saved again."""
    separator, found = max(",;\t", key=lines[0][1].count), []
    for number, line in lines[1:]:
        if line := line.rstrip(f"{separator} "):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            # A protein's name is not quoted, so a comma in it adds cells on the left.
            cells = [cell.replace(",", ".") for cell in cells[1 - columns :]]
            found.append(_Line(number, [*cells[1:2], *cells[:1], *cells[2:]]))
    return found


def _structure_header(text: str) -> list[str] | None:
    first = text.lstrip().partition("\n")[0].casefold()
    names = [re.sub(r"\(i.*", "", name) for name in re.findall(r'[^\s,;"]+', first)]
    return names if {"asa", "phi", "psi"} <= set(names) and names[0] in ("#", "id") else None


def _profiles(lines: list[_Line], names: list[str]) -> Iterator[Profile]:
    """Split lines into proteins wherever the numbering restarts.

    The first two cells of each line are the residue's number and letter.
    """
    if not lines:
        raise ValueError("the file is cut off before its first residue")
    first = 0 if lines[0].cells[:1] == ["0"] else 1  # SPOT-1D counts from 0
    protein: list[_Line] = []
    for line in lines:
        if len(line.cells) < len(names):
            raise ValueError(f"line {line.number} is cut off")
        if line.cells[0].strip() == str(first) and protein:
            yield _profile(protein, names)
            protein = []
        expected = first + len(protein)
        if line.cells[0].strip() != str(expected) or not re.fullmatch("[A-Za-z]", line.cells[1]):
            raise ValueError(f"line {line.number} should give residue {expected}")
        protein.append(line)
    yield _profile(protein, names)


def _profile(lines: list[_Line], names: list[str]) -> Profile:
    tracks = {}
    for track, spellings in _COLUMN_NAMES.items():
        for wanted in (columns for columns in spellings if set(columns) <= set(names)):
            places = [names.index(name) for name in wanted]
            values = np.array([[_number(line, place) for place in places] for line in lines])
            if track == "ss3":
                values /= 100 if wanted[0] == "p(3-h)" else 1  # SPOT-1D writes percentages
            if (
                track in _OVERSHOOT
                and (bad := np.abs(values - 0.5) > 0.5 + _OVERSHOOT[track]).any()
            ):
                number = lines[bad.any(axis=1).argmax()].number
                raise ValueError(f"line {number}: {track} is not between 0 and 1")
            if track == "disorder":
                values = values.clip(0, 1)
            tracks[track] = (values if track == "ss3" else values[:, 0]).astype(np.float32)
    return Profile("".join(line.cells[1] for line in lines).upper(), tracks)


def _number(line: _Line, place: int) -> float:
    try:
        if abs(value := float(line.cells[place])) < 1e6:
            return value
    except ValueError:
        pass
    raise ValueError(f"line {line.number}: {line.cells[place][:20]!r} is not a number")
