"""Reading any file of per-residue tracks. The format is recognised from the content."""

import os
import re
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path

from succpred.profiles._base import Profile
from succpred.profiles._pssm import PSSM_TITLE, parse_pssm
from succpred.profiles._residue_tables import is_residue_table, parse_residue_table
from succpred.sequences import errors_name, text_lines

_MODEL = re.compile(r"^(data_\S|HEADER  |ATOM  |MODEL   )", re.MULTILINE)
_SUFFIXES = {".pssm", ".spd3", ".spd33", ".spot1d", ".dis", ".caid", ".pdb", ".cif"}


def read_profile_file(path: str | os.PathLike[str]) -> list[Profile]:
    """Read each protein in a file that `ProfileFiles` supports. Other files give an empty list."""
    expected = bool(_SUFFIXES & set(Path(path).suffixes))
    with errors_name(path), closing(text_lines(path)) as lines:  # type: ignore[type-var]
        try:
            start = "".join(islice(lines, 100))
        except ValueError:
            if expected:
                raise
            return []
        if parse := _parser(start.lstrip()):
            return parse(start + "".join(lines))
        if expected:
            raise ValueError("the file is empty, cut off, or not in the format of its extension")
    return []


def _parser(start: str) -> Callable[[str], list[Profile]] | None:
    if PSSM_TITLE in start.partition("\n")[0]:
        return lambda text: [parse_pssm(text)]
    if _MODEL.search(start):
        from succpred.profiles._alphafold import parse_model  # Bio.PDB is slow to import

        return parse_model
    return parse_residue_table if is_residue_table(start) else None
