"""PEAKS' exported peptides, which are filtered by the score that its user chose.

Checked against the real exports in github.com/Proteobench/ProteoBench and
github.com/Munklinde96/Data_Visualization.
"""

import re
from typing import ClassVar

from succpred.io._cells import number
from succpred.io._notation import NUMBER
from succpred.io.formats._layout import Row
from succpred.io.formats._reader import Reader
from succpred.names import modification_name

_ASCORE = re.compile(rf"\b([A-Z]\d+|[NC]-[Tt]erm\w*):([^;]+):({NUMBER})")
_N_TERMINAL = re.compile(r"(?<![^;:])([^;:]+?) ?\((?:Protein )?N-term\)")


class Peaks(Reader):
    signature = "peptide+10lgp"
    names: ClassVar = {
        "protein": "proteinaccession accession",
        "position": "",
        "modification": "",
        "modifications": "ptm",
    }
    details = "ascore"
    lists_details = repeats_peptides = True
    # An AScore is stricter than a probability: two equally likely positions get 0, not 0.5.
    min_localization = 0.5
    understood = "^used$"
    measures = Reader.measures + "|feature|spec|proteingroup"

    @staticmethod
    def normalized_list(text: str) -> str:
        # An AScore is -10 log10 of the probability that the position is wrong.
        return _ASCORE.sub(
            lambda item: f"{item[1]}({item[2]}): {100 - 10 ** (2 - number(item[3]) / 10):.9f}", text
        )

    def normalized_peptide(self, text: str, row: Row) -> str:
        """Move an N-terminal modification before the first residue. PEAKS writes it after."""
        if first := re.match(r"(?:.\.)?K((?:\([^()]*\))+)", text):
            listed = ";".join([row.modifications, *row.details])[:5000]
            terminal = {modification_name(name) for name in _N_TERMINAL.findall(listed)}
            for mass in re.findall(r"\([^()]*\)", first[1]):
                if terminal & set(modification_name(mass[1:-1]).split(" or ")):
                    return f"{mass}K{text[first.start(1) :].replace(mass, '', 1)}"
        return text
