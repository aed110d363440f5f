"""Spectronaut's reports of sites and of peptides, long or pivoted.

Checked against the real reports in github.com/Vitek-Lab/MSstatsPTM and
github.com/prolfqua/prolfquappPTMreaders. A report may hold runs that did not identify a precursor.
"""

import math
import re
from collections.abc import Sequence
from typing import ClassVar

from succpred.io._cells import MISSING, parse_probabilities
from succpred.io._notation import Mark, merged
from succpred.io._table import column_key
from succpred.io.formats._layout import Row
from succpred.io.formats._reader import Reader
from succpred.names import modification_name

_RUN = re.compile(r"(?i)^.*[\W_](?=(?:PG|PEP|EG|FG|PTM)[\W_])(?<!EG[\W_])")  # [1] a.raw.EG.Qvalue
_LISTS = re.compile(r"(?i).*EG[\W_]PTM[ _]?(?:Positions|Probabilities)[\W_]*(.+?)\]?")


class Spectronaut(Reader):
    signature = "ptmsitelocation ptmcollapsekey egmodifiedsequence egmodifiedpeptide egprecursorid"
    names: ClassVar = {
        "protein": "ptmproteinid pgproteingroups pgproteinaccessions pguniprotids",
        "position": "ptmsitelocation ptmcollapsekey",
        "residue": "ptmsiteaa",
        "modification": "ptmmodificationtitle",
        "localization": "ptmsiteprobability egptmassayprobability egptmlocalizationconfidence",
        "window": "ptmflankingregion",
        "peptide": "egmodifiedsequence egmodifiedpeptide egprecursorid ptmgroup",
        "decoy": "egisdecoy",
    }
    details = "egptmlocalizationprobabilities"
    q_values: ClassVar = {"egqvalue": 0.01, "pgqvalue": 0.01}
    rejects: ClassVar = {"egidentified": ("(?i)false", "rows that were not identified")}
    understood = r"(?i)(?:^|[._ ])(?:E|R|PG|PEP|EG|FG|F|PTM)[._ ]\w"

    @staticmethod
    def key(name: str) -> str:
        return column_key(_RUN.sub("", name[:200]))

    def detail(self, name: str) -> str | None:
        if found := _LISTS.fullmatch(name[:200]):
            return modification_name(found[1])
        return "" if self.key(name) == self.details else None

    def localized(self, residues: str, marks: Sequence[Mark], row: Row) -> Sequence[Mark]:
        lysines = [k.end() for k in re.finditer("K", residues)]
        keys = [column_key(self.header[at]) for at in self.about]
        cells = dict(zip(keys, row.details, strict=True))
        spelt = []
        for key, cell, about in zip(keys, row.details, self.about.values(), strict=True):
            spelt.append("" if about else cell)
            if "ptmprobabilities" in key and cell.lower() not in MISSING:
                # The candidates' places are in a column of their own.
                listed = cells.get(key.replace("ptmprobabilities", "ptmpositions"))
                places = parse_probabilities(listed) if listed else lysines * key.endswith("k")
                if places and len(places) != len(chances := parse_probabilities(cell)):
                    raise ValueError(f"{cell[:40]!r} does not fit the places of {residues}")
                pairs = zip(places, chances, strict=True) if places else ()
                own = [(int(at), about, chance) for at, chance in pairs if at in lysines]
                marks = merged(marks, own, False)
        marks = super().localized(residues, marks, row._replace(details=tuple(spelt)))
        # It writes NaN where no other residue could carry the group.
        stated = {cell.lower() for cell in row.localization} - {"filtered"}
        free = set(lysines) - {len(residues), *(at for at, *_ in marks)}
        if stated and stated <= MISSING and not free:
            return [(at, name, 1.0 if math.isnan(p) else p) for at, name, p in marks]
        return marks
