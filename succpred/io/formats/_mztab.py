"""The PSMs and peptides of mzTab 1.0.

Checked against the specification and examples in github.com/HUPO-PSI/mzTab, the scores in
github.com/HUPO-PSI/psi-ms-CV, and the columns that Crux (MatchColumns.cpp), OpenMS and quantms
write. A file may hold decoys, and matches of any rank and q-value.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from succpred.io._cells import MAX_PARSED_LENGTH, number
from succpred.io._report import Listing, Options
from succpred.io._table import Cells, Start, table_from
from succpred.io.formats._layout import DECOYS, FLAGGED, LOWER_RANK, UNSET
from succpred.io.formats._reader import Reader
from succpred.names import is_known_modification, modification_name

Header = dict[str, int]  # the index of each column
Record = dict[str, str]  # a row's cells by column, without those that are null

# 3[MS, MS:1001876, modification probability, 0.8]|4-UNIMOD:64
_PLACE = r"(\d+|null)(\[[^\]]*\])?"
_ITEM = re.compile(rf"(?<![^, ])((?:{_PLACE}\|)*{_PLACE})[- ]([A-Za-z]+:[^,|\s]+)(?:\|\[[^\]]*\])?")
_COLUMNS = ["sequence", "accession", "modifications"]
_PADDING = ' "\r\n'
_NULL = {"", "null", "NULL"}
_SUMMARY = "summary"  # a column that we add, to mark the peptide rows that have PSMs
_SCORE_NAME = re.compile(r"(psm|peptide)_(search_engine_score\[\d+\])")
_FURTHER_COLUMNS = re.compile(r"opt_.*|reliability|(?:best_)?search_engine_score\[\d+\]")

# These are searched for in a score's metadata, and in the name of an optional column.
_Q_VALUE = re.compile(
    r"(?i)q[-_ ]?value|global[_ ]FDR|FDRScore|^opt_global_fdr$"
    r"|MS:100(?:1364|1491|1868|1874|205[45]|2125|235[0456]|236[01]|272[34]|311[56])"
)
_REJECTS = {
    r"decoy(?:_peptide|_hit)?$|MS:1002217": (FLAGGED, DECOYS),
    r"pass(?:es)?_?threshold": (UNSET, "matches that fail the file's threshold"),
    r"^reliability$": ("3", "matches of poor reliability"),
    f"^{_SUMMARY}$": (".+", "peptide rows that summarise PSMs"),
}
_RANK = re.compile(r"(?i)[ _:]rank *(?:,[^,]*\])?$")


class MzTab(Reader):
    repeats_peptides = True
    understood = "searchenginescore|decoyindex$"

    def __init__(self, header: list[str], options: Options, meanings: Mapping[str, str]) -> None:
        """`meanings` maps each column to its description in the metadata, or else to its name."""
        super().__init__(header, options)
        for name in header:
            if _Q_VALUE.search(meanings[name]):
                self.q_cuts[self.key(name)] = 0.01
            for pattern, (cells, reason) in _REJECTS.items():
                is_overridden = reason == DECOYS and "decoy" in options.columns
                if re.search(pattern, name, re.IGNORECASE) and not is_overridden:
                    self.reject_rules[self.key(name)] = cells, reason
        # If there are several rank columns, being first in one of them is enough.
        if ranks := [at for at, name in enumerate(header) if _RANK.search(meanings[name])]:
            self.by_key["rank"], self.reject_rules["rank"] = ranks, LOWER_RANK

    @staticmethod
    def normalized_list(text: str) -> str:
        # A lone 0 means none, and a lone parameter is a neutral loss.
        return _ITEM.sub(_items, re.sub(r"^0$|(?:^|,) ?(?:\d+-)?\[[^\]]*\]", "", text))


def _items(item: re.Match[str]) -> str:
    places, name, items = re.findall(_PLACE, item[1]), item[6], []
    for at, parameter in places:
        given = re.search(r"probability, ?([\d.eE-]+)", parameter)
        if parameter and not given:
            raise ValueError(f"the site's score {parameter[:60]} is not a probability")
        probability = f": {100 * number(given[1]):.9f}" if given else ": 0" * (len(places) > 1)
        unplaced = "K0" if is_known_modification(modification_name(name)) else "X0"
        items.append(f"{unplaced if at == 'null' else f'X{at}'}({name}){probability}")
    return "; ".join(items)


def read_mztab(lines: Iterator[str], options: Options, sequences: Mapping[str, str]) -> Listing:
    """Read the sections of peptides and of PSMs as one table."""
    rows = enumerate((line.split("\t") for line in lines), 1)
    scores, peptides = {}, []
    header: Header = {}
    columns: Header = {}
    psms: Iterator[tuple[int, Record]] = iter(())
    for at, cells in rows:  # up to the PSMs, which are the last section and the longest
        kind, key, value = (cell.strip(_PADDING) for cell in [*cells, "", ""][:3])
        if kind == "MTD" and (found := _SCORE_NAME.fullmatch(key)):
            scores[found[2] if found[1] == "psm" else f"best_{found[2]}"] = value
        elif kind == "PEP":
            peptides.append((at, _record(header, cells)))
        elif kind in ("PEH", "PSH"):
            columns |= (header := _header(cells))
            if kind == "PSH":
                psms = _later_records(header, rows, set(columns))
                break

    further = list(filter(_FURTHER_COLUMNS.fullmatch, columns))
    names = [*_COLUMNS, _SUMMARY, *further]
    reader = MzTab(names, options, {name: scores.get(name, name) for name in names})
    if not reader.has_given_columns:
        raise ValueError(f"columns= names a column that is not among {[*_COLUMNS, *further]}")
    q_columns = [name for name in names if reader.key(name) in reader.q_cuts]

    def body() -> Iterator[Cells]:
        for at, record in _joined(peptides, psms, q_columns):
            # Use only the q-values that a row has, since each section or engine has its own.
            if not record.keys().isdisjoint(q_columns):
                record = dict.fromkeys(q_columns, "0") | record
            yield at, [record.get(name, "") for name in names]

    listing = reader.read(table_from(Start(0, names), [], body()), sequences)
    if listing is None:
        raise ValueError("columns= leaves the file with no column of modified peptides")
    return listing


def _header(cells: list[str]) -> Header:
    """Find the columns that are read. PEH is among them, to mark the rows of peptides."""
    names = (cell.strip(_PADDING) for cell in cells)
    return {
        name: place
        for place, name in enumerate(names)
        if name in (*_COLUMNS, "PEH") or _FURTHER_COLUMNS.fullmatch(name)
    }


def _record(header: Header, cells: list[str]) -> Record:
    width = len(cells)
    return {
        name: cell
        for name, place in header.items()
        if place < width and (cell := cells[place].strip(_PADDING)) not in _NULL
    }


def _later_records(
    header: Header, rows: Iterator[Cells], known: set[str]
) -> Iterator[tuple[int, Record]]:
    for at, cells in rows:
        if (kind := cells[0].strip(_PADDING)) in ("PEP", "PSM"):
            yield at, _record(header, cells)
        elif kind in ("PEH", "PSH"):  # as in concatenated files
            header = _header(cells)
            if new := [name for name in set(header) - known if _FURTHER_COLUMNS.fullmatch(name)]:
                raise ValueError(
                    f"row {at} starts a section after the PSMs, with the further columns "
                    f"{sorted(new)}. If these are several files, read each on its own"
                )


def _joined(
    peptides: list[tuple[int, Record]], psms: Iterator[tuple[int, Record]], q_columns: list[str]
) -> Iterator[tuple[int, Record]]:
    """Yield the PSMs, completed from their peptide rows, and then the peptide rows.

    A peptide row that has PSMs only summarises them, so it is marked and gives no site itself.
    """

    def worst_q_value(record: Record) -> float:
        return max((number(record[name]) for name in q_columns if name in record), default=math.inf)

    summaries = defaultdict(list)
    for record in sorted((record for _, record in peptides), key=worst_q_value):
        summaries[_peptidoform(*_sequence_and_modifications(record))].append(record)
    matched = set()
    for at, record in psms:
        if "PEH" in record:  # a peptide's row below the PSMs
            peptides.append((at, record))
            continue
        matched.add(form := _sequence_and_modifications(record))
        if summaries and (own := summaries.get(_peptidoform(*form))):
            record = _with_summary(record, own, q_columns)
        yield at, record
    has_psms = {_peptidoform(*form) for form in matched} if peptides else set()
    for at, record in peptides:
        is_summary = _peptidoform(*_sequence_and_modifications(record)) in has_psms
        yield at, record | {_SUMMARY: "yes"} if is_summary else record


def _with_summary(psm: Record, summaries: list[Record], q_columns: list[str]) -> Record:
    """Give a PSM its peptide's best q-values and, if it has none itself, its localisation."""
    psm = {name: summaries[0][name] for name in q_columns if name in summaries[0]} | psm
    listed = psm.get("modifications", "")
    if not _is_localized(listed):
        for cell in filter(_is_localized, (row.get("modifications", "") for row in summaries)):
            if _places(listed) <= _places(cell):
                return psm | {"modifications": cell}
    return psm


def _sequence_and_modifications(record: Record) -> tuple[str, str]:
    return record.get("sequence", ""), record.get("modifications", "")


def _peptidoform(residues: str, modifications: str) -> tuple[str, ...]:
    """Return a peptide's residues and modifications, ignoring where those are localised."""
    items = _ITEM.finditer(modifications[:MAX_PARSED_LENGTH])
    return residues, *sorted(modification_name(item[6]) for item in items)


def _is_localized(modifications: str) -> bool:
    return bool(re.search(r"\d\[|\d\|\d", modifications))


def _places(modifications: str) -> set[str]:
    items = _ITEM.finditer(modifications[:MAX_PARSED_LENGTH])
    return {place for item in items for place, _ in re.findall(_PLACE, item[1])}
