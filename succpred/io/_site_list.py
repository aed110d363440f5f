"""A table of proteins and positions, or of labelled peptides."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from succpred.io._listing import ListedSite, Listing
from succpred.io._names import NameIndex
from succpred.io._peptides import labelled_peptides
from succpred.io._proteins import clean_proteins
from succpred.io._site_columns import (
    Columns,
    find_columns,
    label_value,
    parse_labels,
    parse_positions,
)
from succpred.io._table import Table, column_key

_LONGEST_PEPTIDE = 60
_LABEL_PAIRS = [{0, 1}, {-1, 1}, {"yes", "no"}, {"positive", "negative"}, {"pos", "neg"}]


def read_site_list(
    table: Table, given: Columns, pos_label: Any, modification: str | None, fasta: dict[str, str]
) -> Listing | tuple[pd.DataFrame, np.ndarray]:
    """Return the listed sites; for a table of peptides, X and y."""
    places = find_columns(table.header, given)
    keys = [column_key(name) for name in table.header]
    for place in places.values():
        if keys.count(keys[place]) > 1:
            raise ValueError(f"two columns are named {table.header[place]}")
    listing = Listing(has_labels="label" in places)
    rows = _of_one_modification(table, places.get("modification"), modification, listing)
    if not rows:
        raise ValueError("the table is empty below its header")
    numbers = [number for number, _ in rows]
    cells = {role: [row[place] for _, row in rows] for role, place in places.items()}
    if "" in cells.get("protein", []):
        raise ValueError(f"row {numbers[cells['protein'].index('')]}: the protein is missing")

    positive = np.ones(len(rows), dtype=bool)
    if listing.has_labels:
        positive = parse_labels(cells["label"], numbers, pos_label)
    elif pos_label is not None:
        raise ValueError('there is no label column for pos_label=; name it in columns={"label": …}')
    elif "label" not in given:
        _refuse_unnamed_labels(table.header, rows, set(places.values()))

    only_peptides = "peptide" in cells and "sequence" not in cells and not fasta
    if not {"protein", "position"} <= set(cells) or (only_peptides and listing.has_labels):
        peptides = cells.get("peptide") or cells["sequence"]
        return labelled_peptides(peptides, positive, cells.get("protein"), numbers)

    for number, name, cell, label in zip(
        numbers, cells["protein"], cells["position"], positive.tolist(), strict=True
    ):
        listing.sites += [ListedSite(name, at, label) for at in parse_positions(cell, number)]
    if any(cells.get("sequence", [])):
        named = dict.fromkeys(zip(cells["protein"], cells["sequence"], strict=True))
        if fasta:
            _refuse_other_versions(named, fasta)
        else:
            listing.sequences = dict(clean_proteins(named))
    return listing


def _refuse_other_versions(named: Iterable[tuple[str, str]], fasta: dict[str, str]) -> None:
    """Beside `fasta=`, a sequence column may hold the protein, or a peptide however decorated."""
    index = NameIndex(fasta)
    for name, cell in named:
        sequence = fasta.get(index.find(name) or "", "")
        is_protein = len(cell) >= min(len(sequence), _LONGEST_PEPTIDE) and cell.isalpha()
        if sequence and is_protein and cell.upper().strip("X") not in sequence:
            raise ValueError(f"the table and fasta= give {name} two different sequences")


def _of_one_modification(
    table: Table, place: int | None, wanted: str | None, listing: Listing
) -> list[tuple[Any, list[str]]]:
    rows = list(table.rows)
    if place is None:
        if wanted is not None:
            raise ValueError("there is no modification column for modification= to choose from")
        return rows
    kinds = sorted({row[place].casefold() for _, row in rows})
    if wanted is None and len(kinds) <= 1:
        return rows
    if wanted is None or wanted.casefold() not in kinds:
        raise ValueError(
            f"the column {table.header[place]} holds {kinds[:6]}. Choose one with modification=, "
            'or keep all with columns={"modification": None}'
        )
    kept = [(number, row) for number, row in rows if row[place].casefold() == wanted.casefold()]
    listing.left_out["rows of other modifications"] = len(rows) - len(kept)
    return kept


def _refuse_unnamed_labels(
    header: list[str], rows: list[tuple[Any, list[str]]], used: set[int]
) -> None:
    """Ignoring a label column would turn its negatives into positives."""
    for place, name in enumerate(header):
        if place in used or not name or name.startswith("Unnamed"):
            continue
        cells = {row[place] for _, row in rows}
        if len(cells) <= 8 and set(map(label_value, cells)) in _LABEL_PAIRS:
            raise ValueError(
                f'the column {name} looks like labels. If it is, pass columns={{"label": '
                f'"{name}"}}; if every row is a modified site, pass columns={{"label": None}}'
            )
