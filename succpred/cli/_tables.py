"""Writing a table chunk by chunk, in the format given by the file name's suffix."""

import csv
import gzip
import html
import io
import math
import re
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

MAX_SHEET_ROWS, MAX_CELL_LENGTH = 2**20 - 1, 2**15 - 1

_OTHER_FORMATS = {
    *(".xls", ".xlsm", ".ods", ".parquet", ".feather", ".json", ".html", ".pdf", ".pkl", ".h5"),
    *(".zip", ".bz2", ".xz", ".zst", ".tar"),
}
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_SHEET = "xl/worksheets/sheet1.xml"
_SPREADSHEET_ML = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def table_format(name: str) -> str:
    """Return the suffix that selects the format. Raise an error for an unsupported format."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in _OTHER_FORMATS:
        raise ValueError(f"cannot write {suffix} files; name the output .tsv, .csv, .xlsx or .gz")
    return suffix


def write_table(chunks: Iterable[pd.DataFrame], name: str, file: IO[bytes]) -> None:
    """Write tab-separated text, or .csv or .xlsx if the name says so. A final .gz compresses."""
    suffix, is_gzip = table_format(name), name.lower().endswith(".gz")
    with gzip.GzipFile("", "wb", 6, file) if is_gzip else nullcontext(file) as stream:
        if suffix == ".xlsx":
            stream.write(_as_workbook(chunks))
        else:
            for number, table in enumerate(chunks):
                stream.write(_as_text(table, "," if suffix == ".csv" else "\t", not number))


def _values(column: pd.Series) -> list[Any]:
    """List a column's values, with empty text for the missing ones."""
    return (column.astype(object).where(column.notna(), "") if column.hasnans else column).tolist()


def _as_text(table: pd.DataFrame, separator: str, with_header: bool) -> bytes:
    # csv.writer is several times slower on whole rows, so it only gets cells that may need quotes.
    formats, columns = zip(*(_cells(column, separator) for _, column in table.items()), strict=True)
    lines = [separator.join(table.columns)] * with_header
    lines += map(separator.join(formats).__mod__, zip(*columns, strict=True))
    return "\n".join([*lines, ""]).encode(errors="replace")


def _cells(column: pd.Series, separator: str) -> tuple[str, list[Any]]:
    """Return a column's %-format and its values, quoted and escaped where necessary."""
    if column.dtype.kind == "f" and column.hasnans:
        return "%s", _values(column.map("{:.4g}".format, na_action="ignore"))
    texts = _values(column)
    if column.dtype.kind != "O":
        return "%.4g" if column.dtype.kind == "f" else "%s", texts
    if not any(map("".join(texts).__contains__, f'=+-@"\n\r{separator}')):
        return "%s", texts
    # A leading apostrophe stops a spreadsheet from running the text as a formula.
    texts = ["'" + text if text.startswith(("=", "+", "-", "@")) else text for text in texts]
    writer = csv.writer(
        SimpleNamespace(write=str), delimiter=separator
    )  # writerow returns the line
    return "%s", [text and writer.writerow([text]).removesuffix("\r\n") for text in texts]


def _as_workbook(chunks: Iterable[pd.DataFrame]) -> bytes:
    """Write the sheet's XML into an empty workbook, which is ten times faster than openpyxl."""
    from openpyxl import Workbook

    workbook, empty, filled = Workbook(), io.BytesIO(), io.BytesIO()
    workbook.worksheets[0].title = "sites"
    workbook.save(empty)
    with ZipFile(empty) as parts, ZipFile(filled, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for part in parts.namelist():
            if part != _SHEET:
                archive.writestr(part, parts.read(part))
        with archive.open(_SHEET, "w") as sheet:
            sheet.write(f'<worksheet xmlns="{_SPREADSHEET_ML}"><sheetData>'.encode())
            count = 0
            for number, table in enumerate(chunks):
                if (count := count + len(table)) > MAX_SHEET_ROWS:
                    raise ValueError(
                        f"an Excel sheet holds at most {MAX_SHEET_ROWS:,} rows; use --top to keep "
                        "fewer, or write a .tsv file"
                    )
                cells = [map(_sheet_cell, _values(column)) for _, column in table.items()]
                rows: list[Any] = [map(_sheet_cell, table.columns)] * (not number)
                rows += zip(*cells, strict=True)
                sheet.write("".join(f"<row>{''.join(row)}</row>" for row in rows).encode())
            sheet.write(b"</sheetData></worksheet>")
    return filled.getvalue()


def _sheet_cell(value: Any) -> str:
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float) and math.isfinite(value):
        return f"<c><v>{value}</v></c>"
    # Declared as text, so that "=1+1" is not run as a formula.
    text = html.escape(_NOT_XML.sub("\ufffd", str(value)[:MAX_CELL_LENGTH]), quote=False)
    return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>' if text else "<c/>"
