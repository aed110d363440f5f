"""The downloads of CPLM and PLMD, which have no header.

Checked against the copies in github.com/hannelorelongin/FLAMS and
github.com/habibsifat/Prediction-of-Lysine-Glutarylation.
"""

import re

from succpred.io.formats._reader import Reader


class CPLM(Reader):
    @staticmethod
    def unnamed_header(cells: list[str], is_asked: bool) -> list[str] | None:
        if not (is_asked or re.fullmatch(r"(CPLM|PLMD)-?\d+", cells[0])):
            return None
        # CPLM 4 puts the gene and species before the sequence; PLMD puts the species after it.
        is_plmd = len(cells) < 7 or len(cells[4]) > len(cells[6])
        rest = "sequence,species,pmids" if is_plmd else "gene,species,sequence,,pmids"
        return f",protein,position,modification,{rest}".split(",")
