"""dbPTM's downloads, which have no header and list sites on all residues.

Checked against the copies in github.com/genome-nexus/genome-nexus-importer.
"""

import re

from succpred.io._report import OTHER_RESIDUES, Outcome
from succpred.io.formats._layout import Row
from succpred.io.formats._reader import Reader


class DbPTM(Reader):
    @staticmethod
    def unnamed_header(cells: list[str], is_asked: bool) -> list[str] | None:
        if is_asked or (
            "ion" in cells[3].lower() and re.fullmatch("[A-Z-]{11,21}", "".join(cells[5:]))
        ):
            return ["species", "protein", "position", "modification", "pmids", "window"]
        return None

    def listed_sites(self, row: Row) -> Outcome:
        """Take the residue from the window, after padding any window that is truncated."""
        window = row.window and row.window.ljust(21, "-")
        is_other = re.fullmatch("[A-Z-]+", window) and window[len(window) // 2] != "K"
        return OTHER_RESIDUES if is_other else super().listed_sites(row._replace(window=window))
