"""DIA-NN's main report, matrices and site report, also as FragPipe extends them.

Checked against README.md in github.com/vdemichev/DiaNN, and Propagation.java in
github.com/Nesvilab/FragPipe. The main report deliberately includes
low-confidence identifications.
"""

from collections.abc import Sequence
from typing import ClassVar

from succpred.io._notation import Mark
from succpred.io.formats._layout import Row
from succpred.io.formats._reader import SHARED, Reader
from succpred.names import LABEL


class DiaNN(Reader):
    signature = (
        "protein+residue+site+probability protein+residue+site+genenames "
        "modifiedsequence+proteingroup modifiedsequence+precursorid"
    )
    names: ClassVar = {
        "protein": "protein proteingroup proteinids",
        "position": "site",
        "localization": "probability ptmsiteconfidence",
    }
    groups = "proteinids allmappedproteins"
    details = "siteoccupancyprobabilities"
    rejects: ClassVar = {"proteinindexingroup": (r"[1-9]\d*(?:\.0)?", SHARED)}
    q_values: ClassVar = {
        # The cut-offs that DIA-NN's manual recommends.
        **dict.fromkeys(["qvalue", "globalqvalue", "globalpgqvalue", "libpeptidoformqvalue"], 0.01),
        "pgqvalue": 0.05,
        "channelqvalue": 0.5,
        # These control the error rate of modifications when no spectral library does.
        "globalpeptidoformqvalue": 0.01,
        "peptidoformqvalue": 0.05,
    }
    understood = "^occupied$|^ptm(?:informative|specific|localising)|^libptm|bestlocalization$"
    measures = Reader.measures + "|channel|evidence|averagine|normalis|^i?im$|fragment"

    def localized(self, residues: str, marks: Sequence[Mark], row: Row) -> Sequence[Mark]:
        """Name the alternative lysines, which have a probability but no modification."""
        marks = super().localized(residues, marks, row)
        names = {name for _, name, probability in marks if probability >= 0} - {"", LABEL}
        return [(at, name or min(names), p) for at, name, p in marks] if len(names) == 1 else marks
