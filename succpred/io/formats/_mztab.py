"""The PSMs and peptides of mzTab 1.0.

Checked against the specification and examples in github.com/HUPO-PSI/mzTab.
"""

import re
from collections.abc import Iterator

from succpred.io._cells import number
from succpred.io._report import Options
from succpred.io._table import Cells, Start, Table, table_from
from succpred.io.formats._reader import Reader
from succpred.names import is_known, modification_name

# 3[MS, MS:1001876, modification probability, 0.8]|4-UNIMOD:64
_PLACE = r"(\d+|null)(\[[^\]]*\])?"
_ITEM = re.compile(rf"(?<![^, ])((?:{_PLACE}\|)*{_PLACE})[- ]([A-Za-z]+:[^,|\s]+)(?:\|\[[^\]]*\])?")
_COLUMNS = ["sequence", "accession", "modifications", "decoy"]


class MzTab(Reader):
    repeats_peptides = True

    @staticmethod
    def common_list(text: str) -> str:
        # A lone 0 means none, and a lone parameter is a neutral loss.
        return _ITEM.sub(_items, re.sub(r"^0$|(?:^|,) ?(?:\d+-)?\[[^\]]*\]", "", text))


def _items(item: re.Match[str]) -> str:
    places, name, items = re.findall(_PLACE, item[1]), item[6], []
    for at, parameter in places:
        given = re.search(r"probability, ?([\d.eE-]+)", parameter)
        if parameter and not given:
            raise ValueError(f"the site's score {parameter[:60]} is no probability")
        chance = f": {100 * number(given[1]):.9f}" if given else ": 0" * (len(places) > 1)
        unplaced = "K0" if is_known(modification_name(name)) else "X0"
        items.append(f"{unplaced if at == 'null' else f'X{at}'}({name}){chance}")
    return "; ".join(items)


def mztab_table(lines: Iterator[str], options: Options) -> Table:
    """Make one table of the sections of peptides and of PSMs."""
    rows = ((at, [c.strip(' "\r\n') for c in line.split("\t")]) for at, line in enumerate(lines, 1))
    header = next((cells for _, cells in rows if cells[0] in ("PEH", "PSH")), [])
    names = _COLUMNS + [name for name in map(_name, header) if name.startswith("opt_")]

    def body(header: list[str]) -> Iterator[Cells]:
        for at, cells in rows:
            if cells[0] in ("PEH", "PSH"):
                header = list(map(_name, cells))
            elif cells[0] in ("PEP", "PSM"):
                row = dict(zip(header, cells, strict=False))
                yield at, ["" if row.get(name) == "null" else row.get(name, "") for name in names]

    return table_from(
        Start(0, names, reader=MzTab(names, options)), [], body([*map(_name, header)])
    )


def _name(column: str) -> str:
    return "decoy" if column.endswith(("decoy_peptide", "target_decoy")) else column
