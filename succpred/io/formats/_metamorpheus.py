"""MetaMorpheus' tables of PSMs, peptides and quantified peaks.

Checked against SearchParameters.cs, Mods.txt and the test tables in
github.com/smith-chem-wisc/MetaMorpheus. By default, these tables include decoys and
identifications of any q-value.
"""

import re
from collections import Counter
from typing import ClassVar

from succpred.io._report import Outcome, Report
from succpred.io._search import isobaric
from succpred.io.formats._layout import CONTAMINANTS, DECOYS, Row
from succpred.io.formats._reader import Reader
from succpred.names import split_protein_group

# [Common Biological:Succinylation on K]. One that is "on X" is a terminal group.
_TAG = re.compile(r"\[[^:\[\]]+:((?:[^\[\]]|\[[^\[\]]*\])+?) on (\w+)\]")


class MetaMorpheus(Reader):
    signature = "basesequence+fullsequence basesequence+sequence+proteingroups"
    names: ClassVar = {
        "protein": "proteinaccession accession proteingroup proteingroups",
        "position": "",
        "peptide": "fullsequence sequence",
        "species": "",
    }
    # If several identifications tie, a cell has one value for each, separated by |.
    rejects: ClassVar = {
        "decoy": (".*Y.*", DECOYS),
        "contaminant": (".*Y.*", CONTAMINANTS),
        "decoycontaminanttarget": (".*[CD].*", "reverse hits or contaminants"),
    }
    q_values: ClassVar = {"qvalue": 0.01, "qvaluenotch": 0.01}
    understood = "^mods|localizedscores|aminoacid$"
    measures = Reader.measures + "|notch|variablemods|cumulative|ambiguity|mapped|valley|observed"

    @staticmethod
    def split_group(cell: str) -> list[str]:
        return split_protein_group(cell.replace("|", ";"))

    def normalized_peptide(self, text: str, row: Row) -> str:
        return _TAG.sub(lambda tag: f"[{'N-term' if tag[2] == 'X' else tag[1]}]", text)

    def peptide_sites(self, row: Row) -> Outcome:
        """Read tied peptides. Only the marks that all of them share count as localised."""
        if "|" not in row.peptide:
            return super().peptide_sites(row)
        ties = [self.peptide_sites(row._replace(peptide=text)) for text in row.peptide.split("|")]
        reports = [Report(*one) for tie in ties if not isinstance(tie, str) for one in tie]
        marks = [(isobaric(r.peptide), r.position_in_peptide, r.modification) for r in reports]
        counts, pairs = Counter(marks), dict(zip(marks, reports, strict=True)).items()
        reports = [r if counts[at] == len(ties) else r._replace(localization=0) for at, r in pairs]
        return reports or ties[0]
