"""FragPipe's tables of PSMs, ions, peptides and sites, which are already filtered by FDR.

Checked against docs/tutorial_fragpipe_outputs.md and the TMT workflows in
github.com/Nesvilab/FragPipe, and msreport/reader.py in github.com/hollenstein/msreport.
"""

import re
from collections.abc import Sequence
from typing import ClassVar

from succpred.io._notation import Mark, merged, parse_peptide
from succpred.io._report import Outcome
from succpred.io._table import column_key
from succpred.io.formats._layout import Row
from succpred.io.formats._reader import Reader
from succpred.names import modification_name

_OFFSET = "mass offset"


class FragPipe(Reader):
    signature = (
        "assignedmodifications+protein index+proteinid+peptide index+bestlocalizationprobability "
        "modifiedpeptidesequence+mappedproteins"
    )
    names: ClassVar = {
        "protein": "protein proteinid",
        "position": "index",
        "peptide": "modifiedpeptidesequence peptide peptidesequence modifiedsequence "
        "modifiedpeptide",
        "label": "label",
    }
    groups = "mappedproteins"
    details = "localization"
    understood = (
        "^probability$|maxpepprob|bestlocalization$|quanusage"
        "|observedmodifications|expectation|voltage|^class$"
    )
    file_name = r"(?:^|site_)K_(-?\d+\.\d+)"

    @staticmethod
    def normalized_list(text: str) -> str:
        return re.sub(r"\b(\d+)([A-Z])(?= ?\()", r"\2\1", text)  # 9K(100.016)

    def listed_sites(self, row: Row) -> Outcome:
        # TMT-Integrator puts the range and two counts before the sites of a multi-site report.
        position = re.sub(r"(?:_\d+){4}(?=_[A-Z])", "", row.position)
        return super().listed_sites(row._replace(position=position))

    @staticmethod
    def key(name: str) -> str:
        # A combined table has a column for each sample.
        key = column_key(name)
        return "localization" if re.search("(?<!best)(?<!fragger)localization$", key) else key

    def detail(self, name: str) -> str | None:
        return _OFFSET if self.key(name) == "msfraggerlocalization" else super().detail(name)

    def localized(self, residues: str, marks: Sequence[Mark], row: Row) -> Sequence[Mark]:
        """Also read the ion tables' notation, `K:100.016@GHK(0.5)DK(0.5)W;M:15.995@…`."""
        if _OFFSET in (kinds := list(self.detail_columns.values())):
            # Lower-case letters are the best positions for a mass offset. It is confidently
            # localised only if there is a single one, and that one has an assigned modification.
            cell = row.details[at := kinds.index(_OFFSET)]
            best = [letter.end() for letter in re.finditer("[a-z]", cell)]
            if best[1:] or not any(mark[0] in best for mark in marks):
                marks = merged(marks, [(k, "", 0.0) for k in best if cell[k - 1] == "k"], False)
            row = row._replace(details=(*row.details[:at], "", *row.details[at + 1 :]))
        if "localization" in self.by_key:
            for mass, text in re.findall(
                r"K[A-Znc]{0,20}:(-?[\d.]+)@([^;]+)", ";".join(row.details)
            ):
                self.scored.add(name := modification_name(mass if "-" in mass else f"+{mass}"))
                marks = merged(marks, parse_peptide(text, name)[1], False)
            row = row._replace(details=tuple(cell * ("@" not in cell) for cell in row.details))
        return super().localized(residues, marks, row)
