"""Any other table, such as a paper's supplement: common column names, in any notation.

Site ids follow PIQED's input for mapDIA (github.com/jgmeyerucsd/PIQEDia).
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from succpred.io._cells import number, site_id
from succpred.io._notation import bracket_affixes
from succpred.io.formats._discoverer import Discoverer
from succpred.io.formats._fragpipe import FragPipe
from succpred.io.formats._layout import Row
from succpred.io.formats._maxquant import MaxQuant
from succpred.io.formats._mztab import MzTab
from succpred.io.formats._peaks import Peaks
from succpred.io.formats._reader import Reader
from succpred.names import is_known_modification, modification_name


class Plain(Reader):
    measures = "(?!)"

    @staticmethod
    def normalized_list(text: str) -> str:
        # Succinyl (K9), as Proline writes it.
        text = re.sub(r"(?<![^;])([^;()]+) \(([A-Z]\d+|[\w ]*?([NC]-term))\)", _swapped, text)
        for program in (Discoverer, FragPipe, Peaks, MzTab):
            text = program.normalized_list(text)
        return text

    def normalized_peptide(self, text: str, row: Row) -> str:
        # If there is a list of modifications, lower-case letters are the modified residues.
        return text if row.modifications else bracket_affixes(MaxQuant.unabbreviated(self, text))

    def refine_roles(self, top: Callable[[int], list[str]]) -> None:
        roles, given = self.places, self.options.columns
        cells = {role: top(places[0]) for role, places in roles.items()}
        # Numbers in a column such as P_TM or Type are not masses, unless one is a known mass.
        kinds = [] if "modification" in given else cells.get("modification", [])
        if kinds and all(
            number(k) >= 0 and not is_known_modification(modification_name(k)) for k in kinds
        ):
            del roles["modification"]
        for place in range(0 if "position" in {*roles, *given} else min(len(self.header), 100)):
            # An id such as P1_27 could also number a peptide or, if there are no sequences to check
            # it against, a window.
            is_named = roles.get("protein") == [place]
            is_bare = self.sequences if "label" in roles else is_named or "peptide" not in roles
            is_bare = is_bare or self._are_on_lysines(top(place))
            if _mostly(partial(self._is_site_id, bool(is_bare)), top(place)):
                roles["position"], cells["position"] = [place], []
                roles.pop("protein" if is_named else "", None)
                break
        if "label" in roles and not {"window", "modifications"} & set(roles):
            numbers = [int(at) for at in cells.get("position", []) if at.isdecimal()]
            for role, widest in [("peptide", 201), ("sequence", max(numbers, default=202) - 1)]:
                own = cells.get(role, [])
                is_even = len(set(map(len, own))) == 1 and len(own[0]) <= min(widest, 201)
                is_plain = own and not re.search(r"[Kk][(\[]", "".join(own))
                if (is_even and _mostly(_is_centred, own)) if "position" in roles else is_plain:
                    roles["window"] = roles.pop(role)
                    break

    def _are_on_lysines(self, cells: list[str]) -> bool:
        """Return whether ids point at lysines. Of ids that number peptides, up to half may."""
        sites = [site for cell in cells for site in site_id(cell, self.is_protein)]
        residues = [self.sequence_of(at.protein)[at.number - 1 : at.number] for at in sites]
        return residues.count("K") > 0.75 * len(list(filter(None, residues)))

    def _is_site_id(self, may_be_bare: bool, cell: str) -> bool:
        sites = site_id(cell, lambda name: may_be_bare and self.is_protein(name))
        return any(site.residue in "KSTY" for site in sites) and not self.is_protein(cell)


def _swapped(item: re.Match[str]) -> str:
    return f" {item[3] or item[2]}({item[1].strip()})"


def _mostly(test: Callable[[str], Any], cells: list[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def _is_centred(cell: str) -> bool:
    return len(cell) % 2 == 1 and cell[len(cell) // 2] in "Kk"
