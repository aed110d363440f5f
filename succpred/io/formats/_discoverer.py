"""Proteome Discoverer's exported PSMs and peptide groups.

Checked against its 3.1 User Guide ("PSMs page", "Peptide and Protein Filter node"), and the real
export in github.com/Vitek-Lab/MSstatsPTM. According to that guide, an export may include PSMs of
lower confidence.
"""

import re
from collections.abc import Sequence
from typing import ClassVar

from succpred.io._notation import NUMBER, Mark
from succpred.io._table import column_key
from succpred.io.formats._layout import LOWER_RANK, Row
from succpred.io.formats._reader import Reader
from succpred.names import modification_name

_COUNTED = re.compile(r"\d+x([^\[\];]+?) ?\[([^\]]*)\]")  # 2xSuccinyl [K3(100); K9(99.1)]
_SITE_PROBABILITIES = re.compile(r"(?i)(?:ptm|phospho)RS[\W_]+(.+?)[\W_]+Site.Probabilities")


class Discoverer(Reader):
    signature = (
        "annotatedsequence+modifications masterproteinaccessions+modifications "
        "proteingroupaccessions+modifications"
    )
    names: ClassVar = {
        "protein": "masterproteinaccessions proteingroupaccessions proteinaccessions",
        "position": "",
        "peptide": "annotatedsequence sequence",
    }
    groups = "proteinaccessions"
    details = "ptmrsbestsiteprobabilities phosphorsbestsiteprobabilities"
    lists_details = True
    rejects: ClassVar = {"psmambiguity": ("Rejected", "rejected matches"), "rank": LOWER_RANK}
    q_values: ClassVar = {"confidence": 0.01}
    understood = "^checked$|^modifications|binomial|isoformgroup|^foundin"
    measures = Reader.measures + "|proteins$|groups$|psms$|interference|matched|nodeno"

    @staticmethod
    def normalized_list(text: str) -> str:
        text = re.sub(r"\b([A-Z])\((\d+)\):", r"\1\2():", text)  # K(9): 99.5
        return _COUNTED.sub(_items, text)

    @staticmethod
    def key(name: str) -> str:
        return re.sub("(?<=^confidence)(?:level|bysearchengine.*)", "", column_key(name))

    def detail(self, name: str) -> str | None:
        if self.key(name) in self.details.split():
            return ""
        found = _SITE_PROBABILITIES.fullmatch(name[:200])
        return modification_name(found[1]) if found else None

    def localized(self, residues: str, marks: Sequence[Mark], row: Row) -> Sequence[Mark]:
        if any(cell.startswith(("Too many", "Inconclusive")) for cell in row.details):
            return [(at, name, 0.0) for at, name, _ in marks]  # ptmRS could not localise them
        return super().localized(residues, marks, row)


def _items(counted: re.Match[str]) -> str:
    items = []
    for place in counted[2].replace(" ", "").split(";"):
        if found := re.fullmatch(rf"([A-Z]\d+)(?:\(({NUMBER})\))?", place):
            items.append(f"{found[1]}({counted[1]})" + (f": {found[2]}" if found[2] else ""))
        else:  # a terminus, or an ambiguous residue such as K/S
            items.append(f"{'K0' if 'K' in place.split('/') else 'N-term'}({counted[1]})")
    return "; ".join(items)
