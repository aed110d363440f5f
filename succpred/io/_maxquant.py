"""MaxQuant's site tables, such as `Succinyl (K)Sites.txt`."""

from typing import Any

from succpred.io._listing import ListedSite, Listing
from succpred.io._site_columns import parse_positions
from succpred.io._table import Table, column_key

_USED = {
    "proteins", "positionswithinproteins", "leadingproteins", "positions", "protein", "position",
    "localizationprob", "sequencewindow", "reverse", "contaminant", "potentialcontaminant",
}  # fmt: skip


def is_maxquant(header: list[str]) -> bool:
    """Tell a MaxQuant site table by its header."""
    keys = set(map(column_key, header))
    names_site = {"proteins", "positionswithinproteins"} <= keys or {"protein", "position"} <= keys
    return names_site and bool(keys & {"localizationprob", "positionswithinproteins"})


def read_maxquant(table: Table, min_localization: float) -> Listing:
    """List the sites that are neither decoys nor contaminants, on their leading protein."""
    places = {key: at for at, key in enumerate(map(column_key, table.header)) if key in _USED}
    listing = Listing()
    for number, cells in table.rows:
        row = dict.fromkeys(_USED, "") | {key: cells[place] for key, place in places.items()}
        leading = (row["leadingproteins"] or row["protein"] or row["proteins"]).split(";")[0]
        if "+" in row["reverse"] or leading.startswith("REV__"):
            listing.left_out["reverse hits"] += 1
        elif "+" in row["contaminant"] + row["potentialcontaminant"] or leading.startswith("CON__"):
            listing.left_out["contaminants"] += 1
        else:
            position = _position_in(leading, row, number)
            site = ListedSite(leading, position, window=row["sequencewindow"])
            if "localizationprob" in places and _localization(row, number) < min_localization:
                listing.left_out[f"sites localised below {min_localization}"] += 1
                listing.uncertain.append(site)
            else:
                listing.sites.append(site)
    return listing


def _position_in(protein: str, row: dict[str, str], number: Any) -> int:
    for names, positions in [
        ("proteins", "positionswithinproteins"),
        ("protein", "position"),
        ("leadingproteins", "positions"),
    ]:
        listed = dict(zip(row[names].split(";"), row[positions].split(";"), strict=False))
        if protein and listed.get(protein):
            return parse_positions(listed[protein].strip(), number)[0]
    raise ValueError(f"row {number} gives no position for its leading protein {protein!r}")


def _localization(row: dict[str, str], number: Any) -> float:
    cell = row["localizationprob"]
    try:
        if 0 <= (probability := float(cell.replace(",", "."))) <= 1:
            return probability
    except ValueError:
        pass
    raise ValueError(f"row {number}: Localization prob is {cell!r}, not a number from 0 to 1")
