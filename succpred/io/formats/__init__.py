"""Detect the format of a source, and pass it to that format's reader.

Tables are read by a subclass of `_reader.Reader`, which is chosen by the header. The other formats
are recognised by their first lines.
"""

import re
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from succpred.io._report import Listing, Options
from succpred.io._table import (
    Start,
    Table,
    column_key,
    delimited_table,
    frame_table,
    parquet_table,
    workbook_table,
)
from succpred.io.formats._advice import column_advice
from succpred.io.formats._cplm import CPLM
from succpred.io.formats._dbptm import DbPTM
from succpred.io.formats._diann import DiaNN
from succpred.io.formats._discoverer import Discoverer
from succpred.io.formats._fasta import read_site_fasta, read_window_files
from succpred.io.formats._fragpipe import FragPipe
from succpred.io.formats._headers import headerless, is_position, start_of
from succpred.io.formats._layout import USUAL_NAMES
from succpred.io.formats._maxquant import MaxQuant
from succpred.io.formats._metamorpheus import MetaMorpheus
from succpred.io.formats._mztab import read_mztab
from succpred.io.formats._peaks import Peaks
from succpred.io.formats._phosphositeplus import PhosphoSitePlus
from succpred.io.formats._plain import Plain
from succpred.io.formats._reader import Reader
from succpred.io.formats._sage import Sage
from succpred.io.formats._spectronaut import Spectronaut
from succpred.io.formats._uniprot import read_gff, read_uniprot
from succpred.names import modification_name
from succpred.sequences import ZIP_MAGIC, decoded_lines, errors_name, head, source_name, unpacked

TABLES: dict[str, type[Reader]] = {
    "maxquant": MaxQuant, "perseus": MaxQuant, "fragpipe": FragPipe, "diann": DiaNN,
    "spectronaut": Spectronaut, "proteome_discoverer": Discoverer, "peaks": Peaks,
    "metamorpheus": MetaMorpheus, "sage": Sage, "phosphositeplus": PhosphoSitePlus,
    "cplm": CPLM, "dbptm": DbPTM, "table": Plain,
}  # fmt: skip
# The formats that are not plain tables, with a pattern for their first significant line.
_STARTS = {
    "gff": r"##gff|[^\t]+\tUniProtKB\t[A-Z][^\t]*\t\d+\t\d+\t",
    "uniprot": r"ID {3}\w+ +(?:Reviewed|Unreviewed);",
    "mztab": r"MTD\tmzTab-|PSH\t|PEH\t",
    "marked_fasta": r"\s*>",
    "ilearn": r"\s*>",
}
_UNSUPPORTED_FILES = {
    rb"\xd0\xcf\x11\xe0": "an old Excel workbook, or one with a password; save it as plain xlsx",
    rb"%PDF": "a PDF; get its table as a spreadsheet",
    rb"SQLite format": "a database, such as Proteome Discoverer's; export its PSMs as text",
    rb"(?i)\s*<(?:!doctype )?html": "a web page; download the file itself",
    rb"\s*<\?xml": "XML, such as mzIdentML or pepXML; export a table of peptides, or mzTab",
    rb'\s*(?:\[\s*)?\{\s*"': "JSON; export a table, or UniProt's text or GFF",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!|(?s:.{257})ustar": "an archive; unpack it",
}
_UNSUPPORTED_TEXT = {
    r"Majority protein IDs": "MaxQuant's proteinGroups.txt; read its Sites table or evidence.txt",
    r"N-term cleavage window": "MaxQuant's peptides.txt; read its Sites table or evidence.txt",
    r"Protein\.Group|PG\.Protein": "a table of proteins; export modified peptides or sites",
    r"^(?:ATOM  |HEADER |data_)": "a structure, which ProfileFiles reads",
    r"^LOCUS ": "GenBank text",
    r"^BEGIN IONS": "spectra, which a search engine must identify first",
    r"\A(?:[A-Za-z_-]{7,}\s+)+\Z": "a list of peptides; pass the unmodified ones with negatives=",
}
_TABLE_OPTIONS = "columns", "pos_label", "max_q_value"


def read_listing(
    source: Any, negatives: Any, options: Options, sequences: Mapping[str, str]
) -> Listing:
    """Read the reports of any source. `sequences` are the proteins from `fasta=`."""
    if options.format not in (None, *TABLES, *_STARTS):
        raise ValueError(
            f"format must be one of {sorted(TABLES | _STARTS)}; got {options.format!r}."
        )
    if unknown := set(options.columns) - set(USUAL_NAMES):
        raise ValueError(f"columns= takes the keys {list(USUAL_NAMES)}; got {sorted(unknown)}.")
    if negatives is not None:
        options.refuse("two files of peptides", "format", "sheet", *_TABLE_OPTIONS)
        return read_window_files(source, negatives)
    with errors_name(source):
        listing = _from_source(source, options, sequences)
    for pattern in (reader.file_name for reader in TABLES.values() if reader.file_name):
        named = re.search(pattern, Path(source_name(source)).name)
        if named and not listing.has("modification").any():
            listing.reports["modification"] = modification_name(named[1])
    return listing


def _from_source(source: Any, options: Options, sequences: Mapping[str, str]) -> Listing:
    tried: list[list[str]] = []  # the rows that were tried as the header, for the error message

    def test_header(cells: list[str], is_first: bool) -> Start | None:
        tried.append(cells)
        return _start(options, cells, is_first)

    read = partial(_from_table, options, sequences, tried)
    if isinstance(source, pd.DataFrame):
        options.refuse("a DataFrame", "sheet")
        return read(frame_table(source, test_header), ",".join(map(str, source.columns)))
    with unpacked(source) as file, closing(decoded_lines(file)) as text:  # type: ignore[type-var]
        for start, what in _UNSUPPORTED_FILES.items():
            if re.match(start, head(file, 300)):
                raise ValueError(f"the file seems to be {what}")
        if head(file, 4) == ZIP_MAGIC or source_name(source).lower().endswith(".xlsx"):
            return read(workbook_table(file, test_header, options.sheet), "")
        options.refuse("a file that is not a workbook", "sheet")
        if head(file, 4) == b"PAR1":
            return read(parquet_table(file, test_header), "")

        top = list(islice(text, 100))
        if len(top) < 100 and not "".join(top).strip():
            raise ValueError("the file is empty")
        filled = [line for line in top if line.strip() and not re.match("#(?!#gff)|;|COM\t", line)]
        guesses = (name for name, start in _STARTS.items() if filled and re.match(start, filled[0]))
        format, lines = options.format or next(guesses, None), chain(top, text)
        if format not in _STARTS:
            return read(delimited_table(lines, test_header), "".join(filled))
        if format == "mztab":
            return read_mztab(lines, options, sequences)
        options.refuse("a file that is not a table", *_TABLE_OPTIONS)
        if format in ("uniprot", "gff"):
            return Listing((read_uniprot if format == "uniprot" else read_gff)(lines))
        return read_site_fasta(lines, options.format)


def _start(options: Options, cells: list[str], is_first: bool) -> Start | None:
    """Test a row as the start of a table, in the requested format or the one that it fits."""
    asked = TABLES.get(options.format or "")
    for kind in [asked] if asked else TABLES.values():
        is_site = len(cells) > 4 and is_position(cells[2])
        if is_site and (names := kind.unnamed_header(cells, bool(asked))):
            reader = kind((own := headerless(names, cells)).header, options)
            return own._replace(reader=reader) if reader.has_given_columns else None
    reader = (asked or _detect_reader(cells))(cells, options)
    if (start := start_of(reader, is_first)) and start.header is not cells:
        reader = (asked or Plain)(start.header, options)
    return start and start._replace(reader=reader)


def _detect_reader(cells: list[str]) -> type[Reader]:
    for kind in (kind for kind in TABLES.values() if kind.signature):
        keys = set(map(kind.key, set(cells)))
        if any(keys.issuperset(columns.split("+")) for columns in kind.signature.split()):
            return kind
    return Plain


def _from_table(
    options: Options,
    sequences: Mapping[str, str],
    tried: list[list[str]],
    table: Table | None,
    seen: str,
) -> Listing:
    if options.format in _STARTS:
        raise ValueError(f"the file is a table, so format={options.format!r} does not apply")
    if table and (listing := table.start.reader.read(table, sequences)):
        return listing
    for sign, what in _UNSUPPORTED_TEXT.items():
        if re.search(sign, seen[:10_000], re.MULTILINE):
            raise ValueError(f"the file seems to be {what}")
    keys = {column_key(cell) for cells in tried for cell in cells}
    names = [name for name in options.columns.values() if isinstance(name, str)]
    absent = [name for name in names if column_key(name) not in keys]
    start = f" The file starts with {seen.splitlines()[0][:150]!r}." if seen else ""
    raise ValueError(
        f"found no header with {absent or 'the columns of a table of sites'}"
        f"{f' in the format {options.format!r}' if options.format else ''}.{start} "
        + column_advice(tried, sequences)
    )
