"""PSI-BLAST's ASCII PSSM."""

import re

import numpy as np

from succpred.profiles._base import Profile
from succpred.sites import AMINO_ACIDS

PSSM_TITLE = "position-specific scoring matrix"

# Robinson and Robinson's residue frequencies, PSI-BLAST's background, in its order.
BACKGROUND = np.array(
    [78.05, 51.29, 44.87, 53.64, 19.25, 42.64, 62.95, 73.77, 21.99, 51.42,
     90.19, 57.44, 22.43, 38.56, 52.03, 71.20, 58.41, 13.30, 32.16, 64.41]
) / 1000  # fmt: skip

_ROW = re.compile(r"\s*(\d+)\s+([A-Za-z])(.*)")
# Scores of -10 and below run together in 3-wide columns, so a minus sign also starts a number.
_NUMBERS = re.compile(r"(?:(?:\s+|\s*-)\d{1,3}){40}(?=\s|$)")


def pssm_tracks(log_odds: np.ndarray, percentages: np.ndarray) -> dict[str, np.ndarray]:
    """Make the `pssm` and `frequency` tracks.

    Where a row's percentages are all 0, its frequencies are derived from its half-bit log-odds.
    """
    implied = BACKGROUND * 2.0 ** (log_odds / 2)
    weights = np.where(percentages.any(axis=1, keepdims=True), percentages, implied)
    return {
        "pssm": log_odds.astype(np.float32),
        "frequency": (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32),
    }


def parse_pssm(text: str) -> Profile:
    """Read the residues, log-odds and frequencies. Errors name the line."""
    residues: list[str] = []
    rows: list[list[str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.split()
        if words == ["K", "Lambda"] and rows:
            values = np.array(rows, dtype=np.float64)
            if values[:, 20:].min() < 0:
                raise ValueError("a percentage is negative")
            return Profile("".join(residues).upper(), pssm_tracks(values[:, :20], values[:, 20:]))
        if not words or PSSM_TITLE in line or "".join(words) == AMINO_ACIDS * 2:
            continue
        row = _ROW.fullmatch(line)
        numbers = row and _NUMBERS.match(row[3])
        if not row or not numbers:
            raise ValueError(f"line {number} is cut off or is not a PSSM row of 40 numbers")
        if row[1] != str(len(rows) + 1):
            raise ValueError(f"line {number} has position {row[1]}, not {len(rows) + 1}")
        residues.append(row[2])
        rows.append(re.findall(r"-?\d+", numbers.group()))
    raise ValueError(f"the PSSM is cut off after position {len(rows)}")
