"""Files of peptides, as FASTA or one a line."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from succpred.io._fasta import fasta_records, record_name
from succpred.io._text import TextSource, errors_name, text_lines
from succpred.sites import as_sites

_NUMBERED = re.compile(r"(.+?)[_|:-]K?(\d{1,9})")


def read_peptide_files(
    positives: TextSource, negatives: TextSource
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return X and y. X names the proteins if the headers do."""
    parts = [_peptide_file(source) for source in (positives, negatives)]
    both = pd.concat(parts)
    positive = np.repeat([True, False], [len(part) for part in parts])
    named = all(isinstance(name, str) for name in both.index)
    proteins = _protein_names(list(both.index), list(both)) if named else None
    return labelled_peptides(list(both), positive, proteins, list(both.index))


def labelled_peptides(
    peptides: list[str], positive: np.ndarray, proteins: list[str] | None, rows: Sequence[Any]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Validate peptides. Repeats count once, and must agree on the label."""
    as_sites(pd.Series(peptides, index=rows))
    X = pd.DataFrame({"peptide": [peptide.upper() for peptide in peptides]})
    if proteins is not None:
        X.insert(0, "protein", proteins)
    repeated = X.duplicated().to_numpy()
    conflict = repeated & ~X.assign(label=positive).duplicated().to_numpy()
    if conflict.any():
        raise ValueError(
            f"{X['peptide'][conflict].iloc[0]} has conflicting labels: it is both positive and "
            f"negative ({conflict.sum():,} such peptides)"
        )
    return X[~repeated].reset_index(drop=True), positive[~repeated].astype(int)


def _peptide_file(source: TextSource) -> pd.Series:
    with errors_name(source):
        lines = {n: text for n, line in enumerate(text_lines(source), 1) if (text := line.strip())}
        if not lines:
            raise ValueError("the file is empty")
        peptides = pd.Series(lines)
        if any(line.startswith(">") for line in lines.values()):
            titles, texts = zip(*fasta_records(lines.values()), strict=True)
            peptides = pd.Series(texts, index=list(map(record_name, titles)))
        as_sites(peptides)
    return peptides


def _protein_names(names: list[str], peptides: list[str]) -> list[str] | None:
    """Read `NAME_123` as a protein and a position, unless the number only counts peptides."""
    numbered = [match for name in names if (match := _NUMBERED.fullmatch(name))]
    if len(numbered) < len(names):
        return names
    sites = sorted((m[1], int(m[2]), p.upper()) for m, p in zip(numbered, peptides, strict=True))
    # Windows of one protein that overlap agree on the residues that they share.
    agree = [
        first[later - at :] == second[: at - later]
        for (name, at, first), (other, later, second) in pairwise(sites)
        if name == other and 0 < later - at < len(first) == len(second)
    ]
    return [match[1] for match in numbered] if 2 * sum(agree) >= len(agree) else None
