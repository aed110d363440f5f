"""From the rows of a table to reports, whichever program wrote it."""

import math
import re
from collections.abc import Container, Iterator
from typing import Any

from succpred.io._cells import (
    MISSING,
    joined_pubmed_ids,
    parse_labels,
    parse_positions,
    parse_probabilities,
)
from succpred.io._layouts import LAYOUTS, Columns, Roles
from succpred.io._modifications import LABEL, modification_name
from succpred.io._names import group_members, is_contaminant, is_decoy
from succpred.io._notation import (
    Mark,
    Peptide,
    bracket_affixes,
    listed_marks,
    merged_marks,
    parse_peptide,
)
from succpred.io._report import OTHER_RESIDUES, Listing, Report
from succpred.io._rows import distinct_rows
from succpred.io._table import Table

_Row = dict[Any, str]  # cells, by role and by place

_ENTRY_NAME = re.compile(r"^[A-Z0-9]+_(?=[A-Z0-9]{3,5}$)")  # CPSM_HUMAN tells the species HUMAN
_FLAGGED = {"+", "1", "1.0", "true", "yes", "y", "t"}


def translate(
    table: Table, roles: Roles, given: Columns, pos_label: Any, proteins: Container[str]
) -> Listing:
    """List what a table reports. `proteins` holds the names that must not be split."""
    single = roles.single
    if "position" in single:  # then a list of modifications is only one more column
        single.pop("modifications", None)
    places, numbers, rows = distinct_rows(table, roles, given)

    listing = Listing(has_labels="label" in single, min_localization=roles.layout.min_localization)
    labels = [True] * len(rows)
    if listing.has_labels:
        at = places.index(single["label"])
        labels = parse_labels([row[at] for row in rows], numbers, pos_label).tolist()
    percent = [
        "%" in table.header[place] or _is_percent({row[places.index(place)] for row in rows})
        for place in roles.localizations
    ]
    for number, cells, label in zip(numbers, rows, labels, strict=True):
        row: _Row = dict(zip(places, cells, strict=True))
        row |= {role: row[place] for role, place in single.items()}
        try:
            found = list(_row_reports(row, roles, percent, label, proteins))
        except ValueError as error:
            kind = modification_name(row.get("modification", ""))
            found = [Report(modification=kind, fault=f"row {number}: {error}")]
        for report in found:
            if isinstance(report, str):
                listing.left_out[report] += 1
            else:
                listing.reports.append(report)
    return listing


def _is_percent(cells: set[str]) -> bool:
    for cell in cells:
        try:
            if "%" in cell or max(parse_probabilities(cell)) > 1.001:
                return True
        except ValueError:  # told with its row
            continue
    return False


def _row_reports(
    row: _Row, roles: Roles, percent: list[bool], label: bool, proteins: Container[str]
) -> Iterator[Report | str]:
    """Yield a row's reports, or the reason for leaving something out."""
    cell = row.get("protein", "")
    names = [cell] if cell in proteins else group_members(cell)
    if row.get("decoy", "").lower() in _FLAGGED or is_decoy(cell.partition(";")[0]):
        yield "reverse hits"
        return
    if row.get("contaminant", "").lower() in _FLAGGED or is_contaminant(cell.partition(";")[0]):
        yield "contaminants"
        return
    if width := roles.layout.window_width:
        row["window"] = row["window"].ljust(width, "-") if row.get("window") else ""
    if not _is_lysine(row, roles):
        yield OTHER_RESIDUES
        return

    runs = [
        [min(value / 100 if is_percent else value, 1) for value in parse_probabilities(row[place])]
        for place, is_percent in zip(roles.localizations, percent, strict=True)
        if label
    ]
    localizations = list(map(max, zip(*runs, strict=False))) or [math.nan]
    if "position" in row:
        reports = _listed_sites(row, roles, names, localizations)
    elif "label" in row:
        window = row.get("window") or row.get("peptide") or row.get("sequence", "")
        reports = iter([Report(cell, localization=localizations[0], window=window)])
    else:
        reports = _peptide_sites(row, roles, names, localizations)
    for report in reports:
        if isinstance(report, Report):
            report.label, report.species = label, _ENTRY_NAME.sub("", row.get("species", ""))
            report.study = joined_pubmed_ids(row["study"]) if "study" in row else ""
            report.modification = report.modification or _stated_modification(row)
        yield "labels" if isinstance(report, Report) and report.modification == LABEL else report


def _is_lysine(row: _Row, roles: Roles) -> bool:
    window = row.get("window", "").partition(";")[0]
    if window[len(window) // 2 :].startswith(("K", "k")):
        return True
    if roles.layout.window_width and re.fullmatch("[A-Z-]+", window):
        return False
    residue = row.get("residue", "").upper()
    return residue in ("K", "LYS", "LYSINE") or not residue.isalpha()


def _stated_modification(row: _Row) -> str:
    cell = row.get("modification", "")
    return "" if cell.lower() in MISSING else modification_name(cell)


def _listed_sites(
    row: _Row, roles: Roles, names: list[str], localizations: list[float]
) -> Iterator[Report | str]:
    members = _group(row, roles)
    if any(members.values()):
        leader = names[0] if names else next(iter(members))
        if not members.get(leader):
            raise ValueError(f"it gives no position for its leading protein {leader!r}")
        positions = parse_positions(members.pop(leader))
        others = {
            name: parse_positions(at)[0].number if at else None for name, at in members.items()
        }
    else:
        positions = parse_positions(row["position"])
        leader = names[0] if names else ""
        others = dict.fromkeys(name for name in [*names[1:], *members] if name != leader)
        if len(names) > 1 and len(positions) > 1:
            if len(names) != len(positions):
                raise ValueError(f"it has {len(names)} proteins but {len(positions)} positions")
            others |= {name: at.number for name, at in zip(names[1:], positions[1:], strict=True)}
            positions, localizations = positions[:1], localizations[:1]
    if len(localizations) not in (1, len(positions)):
        raise ValueError(
            f"it has {len(positions)} positions but {len(localizations)} probabilities"
        )

    evidence, sequence = _evidence(row, roles), row.get("sequence", "")
    about = {name for _, name in roles.details}
    for at, position in enumerate(positions):
        if not (leader or position.protein):
            advice = "" if "protein" in row else ' (name its column with columns={"protein": …})'
            raise ValueError(f"the protein is missing{advice}")
        yield (
            OTHER_RESIDUES
            if position.residue != "K"
            else Report(
                leader or position.protein,
                position.number,
                position.modification
                or _stated_modification(row)
                or "".join(about if len(about) == 1 else ""),
                localizations[at % len(localizations)],
                window=row.get("window", ""),
                sequence=sequence,
                others=tuple(others.items()),
                evidence=evidence,
            )
        )


def _group(row: _Row, roles: Roles) -> dict[str, str]:
    """Return the proteins in a row's further columns, each with its position or with ""."""
    members: dict[str, str] = {}
    for names, positions in roles.groups:
        if positions is None:
            members = dict.fromkeys(group_members(row[names]), "") | members
        else:
            pairs = zip(row[names].split(";"), row[positions].split(";"), strict=False)
            members |= {name.strip(): at.strip() for name, at in pairs if name and at}
    return members


def _evidence(row: _Row, roles: Roles) -> tuple[Peptide, ...]:
    """Return the peptides that a row of sites shows."""
    texts = [text for text in row.get("peptide", "").split(";") if text.lower() not in MISSING]
    try:
        peptides = [_peptide(text.strip(), row, roles) for text in texts or [""]]
        return tuple(peptide for peptide in peptides if peptide.residues)
    except ValueError:
        if row.get("window"):  # which checks the site as well
            return ()
        raise


def _peptide_sites(
    row: _Row, roles: Roles, names: list[str], localizations: list[float]
) -> Iterator[Report | str]:
    if "window" in row and "peptide" not in row and not roles.details:
        window = row["window"].split(";")[0]
        yield Report("".join(names[:1]), localization=localizations[0], window=window)
        return
    residues, marks = _peptide(row.get("peptide") or row.get("sequence", ""), row, roles)
    marks = tuple(mark for mark in marks if mark.name != LABEL)
    if not marks:
        yield "peptides with no modified lysine"
        return
    names = list(dict.fromkeys([*names, *_group(row, roles)]))
    # DIA-NN gives the probability of a lysine that it did not choose, but not of what.
    kinds = {mark.name for mark in marks if mark.name and not math.isnan(mark.probability)}
    for at, (place, name, probability) in enumerate(marks):
        if math.isnan(probability):
            probability = (
                localizations[at] if len(localizations) == len(marks) else min(localizations)
            )
        elif not name and kinds:
            name = " or ".join(sorted(kinds))
        yield Report(
            "".join(names[:1]),
            modification=name,
            localization=probability,
            peptide=residues,
            position_in_peptide=place,
            others=tuple((other, None) for other in names[1:]),
        )


def _peptide(text: str, row: _Row, roles: Roles) -> Peptide:
    """Join what a row's columns say of its peptide."""
    for short, meaning in roles.abbreviations.items():
        text = text.replace(short, meaning)
    if roles.layout is LAYOUTS["table"] and "modifications" not in row:
        text = bracket_affixes(text)
    if text:
        residues, marks = parse_peptide(text)
    else:
        spelt = [row[place] for place, name in roles.details if name and row[place]]
        residues, marks = parse_peptide(spelt[0]).residues if spelt else "", ()
    if "K" not in residues:
        return Peptide(residues)
    for role in () if "position" in row else ("modification", "modifications"):
        if row.get(role) and (listed := listed_marks(row[role], residues)):
            marks = merged_marks(marks, listed)
    details: list[Mark] = []
    for place, name in roles.details:
        if (cell := row[place]).lower() in MISSING:
            # A match between runs has no spectrum, so nothing localises its modification.
            details += [
                mark._replace(probability=0) for mark in marks if name and mark.name == name
            ]
        elif cell.startswith(("Too many", "Inconclusive")):  # ptmRS gave up
            details += [mark._replace(probability=0) for mark in marks]
        elif re.match(r"(?:[A-Z]\d+|[NC]-[Tt]erm\w*)[(:]", cell):
            details += listed_marks(cell, residues)
        elif (detailed := parse_peptide(cell, name)).residues == residues:
            details += detailed.marks
        else:
            raise ValueError(f"{cell[:60]!r} is not the peptide {residues}")
    return Peptide(residues, merged_marks(marks, details) if details else marks)
