"""Read delimited text, a workbook, parquet or a DataFrame as blocks of text cells.

Neither the delimiter nor the header row is known in advance, and a title may precede the header. So
the caller passes a `HeaderTest`, which rates a row as the start of a table. It is applied to the
first 100 rows under each delimiter, and the best-rated row is used.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

import pandas as pd

from succpred.runtime import import_extra

MAX_ROWS = 5_000_000
MAX_WORKBOOK_CELLS = 50_000_000
UNCOMPUTED = "=?"  # stands for a formula that was saved without its value
COMMENTS, HEADERS = "comments", "repeated headers"
_TOP_ROWS = 100
_COMMENT_STARTS = "# ", "#!{"  # the second marks Perseus' annotation rows
_BLOCK_ROWS = 200
_FRAME_ROWS = 20_000

Cells = tuple[Any, list[str]]  # a row's number or label, and its cells


class Start(NamedTuple):
    """The result of testing a row as the start of a table.

    `uncertainty` is 0 for a row that clearly is a header, and higher for weaker evidence. The row
    with the lowest value is chosen. `is_data` recognises data rows where they are not expected: in
    the starting row itself, above it, or after a `#`.
    """

    uncertainty: int
    header: list[str]
    is_data: Callable[[list[str]], bool] = lambda cells: False
    reader: Any = None  # the reader that the header test made for this table


# Takes a row's cells, and whether it is the first non-empty row.
HeaderTest = Callable[[list[str], bool], Start | None]


class Block(NamedTuple):
    """A batch of rows: their row numbers, their width, and a function that gives a column."""

    numbers: Sequence[Any]
    width: int
    column: Callable[[int], Sequence[str]]


@dataclass
class Table:
    """A table's start, its data rows in blocks, and the counts of skipped rows."""

    start: Start
    blocks: Iterator[Block]
    skipped: Counter[str] = field(default_factory=Counter)
    over: Sequence[str] = ()  # the row above the header, in case the header has two rows

    def first_cells(self) -> Callable[[int], list[str]]:
        """Return a function that gives a column's first non-empty cells, without consuming rows."""
        top = list(islice(self.blocks, 1))
        self.blocks = chain(top, self.blocks)
        return lambda place: [
            text for block in top for cell in block.column(place)[:100] if (text := cell.strip())
        ]


@lru_cache(maxsize=1 << 12)
def column_key(name: str) -> str:
    """Reduce a column name to its letters and digits, in lower case."""
    name = re.sub("(?i)^[CNTM]:[ _]", "", name[:200])  # Perseus' column type prefix
    return re.sub("[^a-z0-9]", "", name.casefold()).replace("localisation", "localization")


def delimited_table(lines: Iterator[str], test_header: HeaderTest) -> Table | None:
    """Choose the delimiter that gives the most convincing header, and read the table."""
    top = list(islice(lines, _TOP_ROWS))
    trials: list[tuple[Start, list[Cells], str]] = []
    for delimiter in "\t,;| ":
        rows: list[Cells] = []
        for number, line in enumerate(top):
            with suppress(ValueError):
                rows += delimited_rows(iter([line]), delimiter, number)
        rows = [row for row in rows if row[1][1:] or not re.search("[\t,;]", "".join(row[1]))]
        # Try spaces only as a last resort: they make a title such as "protein position list" look
        # like a header.
        if (delimiter != " " or not trials) and (found := _best_start(rows, test_header)):
            trials.append((*found, delimiter))
            if not found[0].uncertainty:
                break
    if not trials:
        return None
    start, above, delimiter = min(trials, key=lambda trial: trial[0].uncertainty)
    done = above[-1][0]
    return table_from(start, above, delimited_rows(chain(top[done:], lines), delimiter, done))


def delimited_rows(lines: Iterator[str], delimiter: str, number: int = 0) -> Iterator[Cells]:
    """Split the lines after line `number` into cells."""
    for line in lines:
        number += 1
        if '"' not in line:  # faster than csv, and with no limit on the size of a cell
            yield number, line.split() if delimiter == " " else line.split(delimiter)
            continue
        # Accept spaces after a closing quote. Other text there, or an unclosed quote, is an error.
        line = re.sub(r'" +(?=[\t,;|]|$)', '"', line) if '" ' in line else line
        reader = csv.reader(
            chain([line], lines), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            yield number, next(reader)
        except csv.Error as error:
            if delimiter != "\t" or reader.line_num > 1 or line.count('"') % 2:
                raise ValueError(f"row {number} has a misplaced quote ({error})") from None
            yield number, line.split(delimiter)  # most tab-separated files use no quoting
        number += reader.line_num - 1


def workbook_table(file: Any, test_header: HeaderTest, sheet: str | None) -> Table | None:
    """Find the one sheet of an xlsx workbook that holds a table."""
    sheets = _sheets(file, sheet)
    tables = {name: found for name in sheets if (found := _sheet_table(sheets[name], test_header))}
    # Prefer clear headers, since an uncertain one may belong to a sheet of proteins.
    names = [name for name, table in tables.items() if table.start.uncertainty < 2] or list(tables)
    if len(names) > 1:
        raise ValueError(f"the sheets {names} all list sites; choose one with sheet=")
    for name, rows in sheets.items():
        if names and rows and sheet is None and re.search(r"(?i)\b(neg|non\b|unmod)", name):
            raise ValueError(f"the sheet {name!r} may list negatives; choose one with sheet=")
    return tables[names[0]] if names else None


def _sheet_table(rows: list[Cells], test_header: HeaderTest) -> Table | None:
    if table := rows_table(iter(rows), test_header):  # a row may be wider than the header
        width = max(len(cells) for _, cells in rows)
        table.start.header.extend([""] * (width - len(table.start.header)))
    return table


def _sheets(file: Any, wanted: str | None) -> dict[str, list[Cells]]:
    sheets: dict[str, list[Cells]] = {}
    formulas: dict[tuple[str, int], list[str]] = {}
    for name, number, row in _workbook_rows(file, wanted, data_only=False):
        cells = ["" if cell.value is None else str(cell.value) for cell in row]
        formulas |= {(name, number): cells} if any(c.data_type == "f" for c in row) else {}
        sheets.setdefault(name, []).extend([(number, cells)] if any(cells) else [])
    for name, number, row in _workbook_rows(file, wanted, data_only=True) if formulas else ():
        for at, text in enumerate(cells := formulas.get((name, number), [])):
            if row[at].value is not None:
                cells[at] = str(row[at].value)
            elif text:  # a formula that gave empty text has the type of text
                cells[at] = "" if row[at].data_type == "str" else UNCOMPUTED
    return sheets


def _workbook_rows(file: Any, wanted: str | None, data_only: bool) -> Iterator[tuple[Any, ...]]:
    from openpyxl import load_workbook

    size = 0
    try:
        with closing(load_workbook(file, read_only=True, data_only=data_only)) as book:
            for sheet in (sheet for sheet in book.worksheets if wanted in (None, sheet.title)):
                sheet.reset_dimensions()  # otherwise one distant cell widens every row
                for number, row in enumerate(sheet.rows, 1):
                    if (size := size + len(row) + 1) > MAX_WORKBOOK_CELLS:
                        raise OverflowError
                    yield from [(sheet.title, number, row)] if row else ()
    except OverflowError:
        raise ValueError(
            f"the workbook is past the limit of {MAX_WORKBOOK_CELLS:,} cells"
        ) from None
    except Exception as error:  # zip, XML and openpyxl each report damage in their own way
        raise ValueError(f"this is not a readable xlsx workbook ({error})") from None
    if wanted not in (None, *book.sheetnames):
        raise ValueError(f"there is no sheet {wanted!r}, only {book.sheetnames}")


def parquet_table(file: Any, test_header: HeaderTest) -> Table | None:
    """Read a parquet file in batches."""
    parquet = import_extra("pyarrow.parquet", "parquet").ParquetFile(file)
    _check_length(parquet.metadata.num_rows)
    frames = (part.to_pandas(ignore_metadata=True) for part in parquet.iter_batches(_FRAME_ROWS))
    blocks = (
        _frame_block(frame.index + count * _FRAME_ROWS + 1, frame)
        for count, frame in enumerate(frames)
    )
    return (
        Table(start, blocks) if (start := test_header(parquet.schema_arrow.names, False)) else None
    )


def frame_table(frame: pd.DataFrame, test_header: HeaderTest) -> Table | None:
    """Read a DataFrame, with the same result as for the file that it would be saved as."""
    _check_length(len(frame))
    labels = frame.index
    if labels.name is not None and labels.name not in frame:
        frame = frame.reset_index()
    header = [str(name).strip() for name in frame.columns]
    is_named = frame.columns.dtype.kind != "i"
    if (
        is_named
        and (start := test_header(header, True))
        and not (start.uncertainty or start.is_data(header))
    ):
        parts = (slice(at, at + _FRAME_ROWS) for at in range(0, len(frame), _FRAME_ROWS))
        return Table(start, (_frame_block(labels[part], frame.iloc[part]) for part in parts))
    # The column names are not the header: the file had none, or had a title above it.
    cells = (_texts(pd.Series(row, dtype=object)) for row in frame.itertuples(index=False))
    return rows_table(
        chain([("header", header)] * is_named, zip(labels, cells, strict=True)), test_header
    )


def _frame_block(labels: pd.Index, frame: pd.DataFrame) -> Block:
    return Block(labels.tolist(), frame.shape[1], lambda at: _texts(frame.iloc[:, at]))


def _texts(values: pd.Series) -> list[str]:
    if values.dtype == "float32":  # round, so that a stored 0.9 is not below 0.9
        values = values.astype(float).round(6)
    cells = zip(values.tolist(), values.isna().tolist(), strict=True)
    return ["" if is_missing else str(value) for value, is_missing in cells]


def rows_table(rows: Iterator[Cells], test_header: HeaderTest) -> Table | None:
    """Find the row that is the most convincing start of a table, and read from there."""
    top = list(islice(rows, _TOP_ROWS))
    if not (found := _best_start(top, test_header)):
        return None
    return table_from(*found, chain(top[len(found[1]) :], rows))


def _best_start(rows: list[Cells], test_header: HeaderTest) -> tuple[Start, list[Cells]] | None:
    """Return the least uncertain start, and the rows up to and including it."""
    best = None
    for count, at in enumerate(at for at, row in enumerate(rows) if "".join(row[1]).strip()):
        start = test_header([cell.strip() for cell in rows[at][1]], not count)
        if start and not (best and best[0].uncertainty <= start.uncertainty):
            best = start, rows[: at + 1]
            if not start.uncertainty:
                break
    return best


def table_from(start: Start, above: list[Cells], below: Iterable[Cells]) -> Table:
    skipped: Counter[str] = Counter()
    body = chain((row for row in above if start.is_data(row[1])), below)
    return Table(start, _blocks(body, start, skipped), skipped, above[-2][1] if above[1:] else ())


def _blocks(rows: Iterator[Cells], start: Start, skipped: Counter[str]) -> Iterator[Block]:
    header, width, count = start.header, len(start.header), 0
    while part := list(islice(rows, _BLOCK_ROWS)):
        numbers, kept = [], []
        for number, cells in part:
            first = cells[0].strip() if cells else ""
            if not first and not "".join(cells).strip():
                continue
            if first[:1] == "#" and first.startswith(_COMMENT_STARTS) and not start.is_data(cells):
                skipped[COMMENTS] += 1
            elif first == header[0] and list(map(str.strip, cells[:width])) == header:
                skipped[HEADERS] += 1
            elif len(cells) > width and "".join(cells[width:]).strip():
                raise ValueError(f"row {number} has more cells than the header's {width}")
            else:
                numbers.append(number)
                kept.append(cells)
        _check_length(count := count + len(kept))
        if kept:
            yield Block(numbers, max(map(len, kept)), partial(_column, kept))


def _column(rows: list[list[str]], place: int) -> list[str]:
    return [row[place] if place < len(row) else "" for row in rows]


def _check_length(rows: int) -> None:
    if rows > MAX_ROWS:
        raise ValueError(f"the table is past the limit of {MAX_ROWS:,} rows")
