"""MaxQuant's tables of sites and of evidence, and Perseus' exports of them.

Checked against the real tables in github.com/Vitek-Lab/MSstatsPTM and github.com/akrogp/EhuBio.
MaxQuant has already filtered them by FDR.
"""

import re
from typing import ClassVar

from succpred.io._report import Options, Outcome
from succpred.io.formats._layout import Layout, Row
from succpred.io.formats._reader import Reader

_ABBREVIATION = re.compile(r"K\(([a-z]{2})\)")
_PHOSPHATE = re.compile("p(?=[STY])")


class MaxQuant(Reader):
    signature = (
        "proteins+positionswithinproteins leadingproteins+positions "
        "leadingproteins+modifiedsequence rawfile+modifiedsequence"
    )
    names: ClassVar = {
        "protein": "leadingproteins protein leadingrazorprotein proteins",
        "position": "positionswithinproteins positions position",
        "modification": "modification modificationtype ptm",
    }
    groups = "proteins positionswithinproteins protein position leadingproteins positions"
    understood = "scoreforlocalization|^modifications$|window|labelingstate|combinatorics|^pif$"
    understood += "|^bestmsms|^precursor"
    # MaxQuant counts each modification in a column that is named after it.
    measures = Reader.measures + r"|term|(?:yl|ation|gly|pho)[a-z]{0,4}$|(?:lys|arg)\d|occupancy"
    file_name = r"([^_]+?)[ _]?\(K\)Sites"

    def __init__(self, header: list[str], options: Options) -> None:
        super().__init__(header, options)
        # A user-defined modification has count and score columns under the user's name for it.
        for place in self.detail_columns:
            name = self.key(header[place]).removesuffix("probabilities")
            self.understood += f"|^(?:numberof)?{name}(?:scorediffs|siteids)?$"

    def listed_sites(self, row: Row) -> Outcome:
        """Give each protein of the group its position, with the leading one first."""
        cells = dict(zip(self.group_places, row.groups, strict=True))
        positions: dict[str, str] = {}
        for keys in zip(*[iter(self.groups.split())] * 2, strict=True):
            pairs = zip(*(cells.get(key, "").split(";") for key in keys), strict=False)
            positions |= {name.strip(): at.strip() for name, at in pairs if name and at}
        if positions:
            if (
                leader := row.protein.split(";")[0].strip() or next(iter(positions))
            ) not in positions:
                raise ValueError(f"there is no position for the leading protein {leader!r}")
            positions = {leader: ""} | positions
            row = row._replace(protein=";".join(positions), position=";".join(positions.values()))
        return super().listed_sites(row._replace(groups=()))

    def normalized_peptide(self, text: str, row: Row) -> str:
        return _PHOSPHATE.sub("", self.unabbreviated(text))

    def unabbreviated(self: Layout, text: str) -> str:
        """Expand older versions' abbreviations, such as `(su)`, using the probability columns."""

        def whole(short: re.Match[str]) -> str:
            heads = {
                at: self.header[at].removeprefix("T: ")[:2].lower() for at in self.detail_columns
            }
            names = [name for at, name in self.detail_columns.items() if heads[at] == short[1]]
            return short[0] if not names else "K*" if names[1:] else f"K({names[0]})"

        return _ABBREVIATION.sub(whole, text)
