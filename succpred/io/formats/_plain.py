"""A table that someone made, with usual names and in any program's notation.

Its site ids are as in PIQED's input for mapDIA (github.com/jgmeyerucsd/PIQEDia).
"""

import re
from collections.abc import Callable
from typing import Any

from succpred.io._cells import number, site_id
from succpred.io._modifications import is_known, modification_name
from succpred.io._notation import bracket_affixes
from succpred.io.formats._discoverer import Discoverer
from succpred.io.formats._fragpipe import FragPipe
from succpred.io.formats._layout import Row
from succpred.io.formats._maxquant import MaxQuant
from succpred.io.formats._mztab import MzTab
from succpred.io.formats._peaks import Peaks
from succpred.io.formats._reader import Reader


class Plain(Reader):
    measures = "(?!)"

    @staticmethod
    def common_list(text: str) -> str:
        # Succinyl (K9), as Proline writes it.
        text = re.sub(r"(?<![^;])([^;()]+) \(([A-Z]\d+|[\w ]*?([NC]-term))\)", _swapped, text)
        for program in (Discoverer, FragPipe, Peaks, MzTab):
            text = program.common_list(text)
        return text

    def common_peptide(self, text: str, row: Row) -> str:
        # Beside a list, small letters are the modified residues.
        return text if row.modifications else bracket_affixes(MaxQuant.unabbreviated(self, text))

    def settle(self, top: Callable[[int], list[str]]) -> None:
        roles, given = self.places, self.options.columns
        cells = {role: top(places[0]) for role, places in roles.items()}
        # Numbers under a name such as P_TM or Type are no masses, unless one is known.
        names = set(map(modification_name, cells.get("modification", [])))
        is_numeric = (
            names and all(number(name) >= 0 for name in names) and "modification" not in given
        )
        if is_numeric and not any(map(is_known, names)):
            del roles["modification"]
        is_labelled = "label" in roles and not self.sequences
        if "position" not in {*roles, *given}:
            is_protein = (lambda name: False) if is_labelled else self.is_protein
            for place in range(min(len(self.header), 100)):
                if _mostly(lambda cell: _is_site_id(cell, is_protein), top(place)):
                    roles["position"], cells["position"] = [place], []
                    if roles.get("protein") == [place]:
                        del roles["protein"]
                    break
        if "label" in roles and not {"window", "modifications"} & set(roles):
            last = max(
                (int(at) for at in cells.get("position", []) if at.isdecimal()), default=1000
            )
            for role, widest in [("peptide", 201), ("sequence", min(last - 1, 201))]:
                own = cells.get(role, [])
                is_even = len(set(map(len, own))) == 1 and len(own[0]) <= widest
                is_bare = own and not re.search(r"[Kk][(\[]", "".join(own))
                if (is_even and _mostly(_is_centred, own)) if "position" in roles else is_bare:
                    roles["window"] = roles.pop(role)
                    break


def _swapped(item: re.Match[str]) -> str:
    return f" {item[3] or item[2]}({item[1].strip()})"


def _is_site_id(cell: str, is_protein: Callable[[str], Any]) -> bool:
    sites = site_id(cell, is_protein)
    return any(site.residue in "KSTY" for site in sites) and not is_protein(cell)


def _mostly(test: Callable[[str], Any], cells: list[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def _is_centred(cell: str) -> bool:
    return len(cell) % 2 == 1 and cell[len(cell) // 2] in "Kk"
