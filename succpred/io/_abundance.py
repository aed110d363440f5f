"""Read a table of protein abundances."""

import re

import pandas as pd

from succpred.io._cells import MISSING
from succpred.io._table import Start, column_key, delimited_table
from succpred.sequences import TextSource, errors_name, text_lines

_COLUMNS = ["protein", "ppm"]
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def read_abundance(source: TextSource) -> pd.Series:
    """Read the columns `protein` and `ppm` of a delimited file, skipping missing values."""
    with errors_name(source):
        if (table := delimited_table(text_lines(source), _start)) is None:
            raise ValueError("an abundance table needs the columns protein and ppm")
        places = [table.start.header.index(name) for name in _COLUMNS]
        rows = [
            (name.strip(), cell.strip())
            for block in table.blocks
            for name, cell in zip(*map(block.column, places), strict=True)
            if cell.strip().lower() not in MISSING and column_key(name) not in ("protein", "total")
        ]
        if not rows:
            raise ValueError("the file has no abundances below its header")
        return _numbers(pd.DataFrame(rows, columns=_COLUMNS, dtype=str).set_index("protein")["ppm"])


def _start(cells: list[str], is_first: bool) -> Start | None:
    keys = list(map(column_key, cells))
    return Start(0, keys) if all(keys.count(name) == 1 for name in _COLUMNS) else None


def _numbers(cells: pd.Series) -> pd.Series:
    """Parse the numbers. A comma is a decimal mark only if it cannot separate thousands."""
    with_comma = cells[cells.str.contains(",")]
    if not (with_comma.str.fullmatch(_MAY_BE_THOUSANDS).all() or cells.str.contains(r"\.").any()):
        cells = cells.str.replace(",", ".")
    ppm = pd.to_numeric(cells, errors="coerce").astype(float)
    if len(wrong := cells[ppm.isna()]):
        raise ValueError(
            f"{wrong.index[0]} has {wrong.iloc[0][:40]!r} ppm; write a number such as 1234.5, "
            "with no thousands separator"
        )
    return ppm
