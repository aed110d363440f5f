"""Sage's results, which hold decoys and matches of any rank and q-value.

Checked against DOCS.md and peptide.rs in github.com/lazear/sage.
"""

from typing import ClassVar

from succpred.io.formats._layout import DECOYS, LOWER_RANK
from succpred.io.formats._reader import Reader


class Sage(Reader):
    signature = "peptide+proteins+spectrumq peptide+proteins+hyperscore+label"
    names: ClassVar = {"protein": "proteins", "position": "", "peptide": "peptide", "label": ""}
    rejects: ClassVar = {
        "label": (r"-1(?:\.0)?", DECOYS),
        "rank": LOWER_RANK,
    }
    q_values: ClassVar = {"spectrumq": 0.01, "peptideq": 0.01}
    understood = "^semienzymatic$"
    measures = Reader.measures + "|longest|mobility|rt$|q$|^num"
