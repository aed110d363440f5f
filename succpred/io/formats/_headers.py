"""Decide whether a row is the start of a table of sites."""

import re
from functools import partial

from succpred.io._cells import MISSING, label_value, parse_positions
from succpred.io._notation import TAG
from succpred.io._table import Start
from succpred.io.formats._reader import Reader


def start_of(reader: Reader, is_first: bool) -> Start | None:
    """Rate the row that the reader was given as its header. None if it cannot start a table.

    The uncertainty is 0 if the row has all the necessary columns, 1 if it has only modified
    peptides, 2 if it has only part of what is needed, and 3 if it looks like the first site of a
    table without a header.
    """
    cells = reader.header
    given = {role: name for role, name in reader.options.columns.items() if name is not None}
    roles = {*reader.places, *["peptide"] * any(reader.detail_columns.values())}
    is_data = partial(_is_data, reader.places)
    if not reader.has_given_columns:
        return None
    if (
        {"protein", "position"} <= roles
        or ("label" in roles and roles & {"window", "peptide", "sequence"})
        or (roles & {"protein", "modifications"} and roles & {"window", "peptide"})
        or {"sequence", "modifications"} <= roles
    ):
        if not (places := [at for at in given.values() if isinstance(at, int)]):
            return Start(0, cells, is_data)
        # Columns were given by index, so this row may be a title, a header or the first site.
        if is_data(cells):
            return headerless([""] * len(cells), cells)
        is_header = all(cells[at].lower() not in MISSING for at in places)
        return Start(0, cells, is_data) if is_header else None
    if "peptide" in roles and ("peptide" in given or re.search("(?i)modified|probab", str(cells))):
        return Start(1, cells, is_data)
    if roles & {"protein", "position", "peptide"} or {"index", "siteid"} & {*reader.by_key}:
        return Start(2, cells, is_data)  # the column may hold site ids such as P12345_K27
    cells = cells[:1] + [cell for cell in cells[1:] if cell]
    if is_first and not given and len(cells) < 3 and is_position(cells[-1]):
        is_id = re.fullmatch(r"[^\s,;]+[_:|-][^\s,;]+", cells[0])
        if len(cells) == 1 and is_id:
            return headerless(["position"], cells, 3)
        if len(cells) == 2 and re.fullmatch(r"(?!.*_K\d+$)\S*\d\S*", cells[0]):  # as in PLMD's list
            return headerless(["protein", "position"], cells, 3)
    return None


def headerless(names: list[str], first: list[str], uncertainty: int = 0) -> Start:
    """Start a table that has no header at its first site.

    A mostly filled row above it is treated as a malformed site, not skipped as a title.
    """
    filled = sum(map(bool, first))

    def is_data(cells: list[str]) -> bool:
        own = [cell.strip() for cell in cells]
        is_note = "".join(own[:1]).startswith("#") and bool(names[0])
        return not is_note and 2 * sum(map(bool, own)) > filled + (filled > 1)

    return Start(uncertainty, (names + [""] * len(first))[: len(first)], is_data)


def is_position(cell: str) -> bool:
    """Return whether a cell can be parsed as one or more positions."""
    try:
        return bool(parse_positions(cell, lambda name: not re.search(r"[_:|]\d+$", name)))
    except ValueError:
        return False


def _is_data(places: dict[str, list[int]], cells: list[str]) -> bool:
    row = {role: "".join(cells[at[0] :][:1]).strip() for role, at in places.items()}
    if " " in row.get("protein", "").replace("; ", "") or row.get("protein") == "":
        return False
    if "position" in row:
        return is_position(row["position"])
    text = row.get("window") or row.get("peptide") or row.get("sequence", "")
    is_residues = re.fullmatch(r"[A-Z\W\d_]*[Kk][A-Za-z\W\d_]*", TAG.sub("", text[:999]))
    is_label = isinstance(label_value(row.get("label", "")), int)
    return is_label or bool(is_residues and len(text) > 4 and not re.search(" |mer$", text))
