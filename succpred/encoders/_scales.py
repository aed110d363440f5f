"""Physicochemical properties of the residues, as look-up tables indexed by residue code."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from succpred.sites import AMINO_ACIDS, per_residue

# fmt: off
# Kyte and Doolittle 1982, multiplied by 10 so that sums are exact integers.
HYDROPATHY_TENTHS = per_residue(
    [18, -45, -35, -35, 25, -35, -35, -4, -32, 45, 38, -39, 19, 28, -16, -8, -7, -9, -13, 42]
).astype(np.int64)

# The three properties of Chou's pseudo amino acid composition.
HYDROPHOBICITY = per_residue(
    [0.62, -2.53, -0.78, -0.90, 0.29, -0.85, -0.74, 0.48, -0.40, 1.38,
     1.06, -1.50, 0.64, 1.19, 0.12, -0.18, -0.05, 0.81, 0.26, 1.08]
)
HYDROPHILICITY = per_residue(
    [-0.5, 3.0, 0.2, 3.0, -1.0, 0.2, 3.0, 0.0, -0.5, -1.8,
     -1.8, 3.0, -1.3, -2.5, 0.0, 0.3, -0.4, -3.4, -2.3, -1.5]
)
SIDE_CHAIN_MASS = per_residue(
    [15, 101, 58, 59, 47, 72, 73, 1, 82, 57, 57, 73, 75, 91, 42, 31, 45, 130, 107, 43]
).astype(np.int64)

# Krokhin's 2004 reversed-phase retention coefficients, multiplied by 10.
RETENTION_TENTHS = per_residue(
    [8, -13, -12, -5, -8, -9, 0, -9, -13, 84, 96, -19, 58, 105, 2, -8, 4, 110, 40, 50]
).astype(np.int64)

# Pace and Scholtz 1998: helix propensity, as a free energy relative to alanine in kcal/mol.
HELIX_COST = per_residue(
    [0, 0.21, 0.65, 0.69, 0.68, 0.39, 0.40, 1, 0.61, 0.41,
     0.21, 0.26, 0.24, 0.54, 3.16, 0.50, 0.66, 0.49, 0.53, 0.61]
)

# Sandberg et al. 1998: z1 to z5.
Z_SCALES = np.column_stack([per_residue(scale) for scale in [
    [0.24, 3.52, 3.05, 3.98, 0.84, 1.75, 3.11, 2.05, 2.47, -3.89,
     -4.28, 2.29, -2.85, -4.22, -1.66, 2.39, 0.75, -4.36, -2.54, -2.59],
    [-2.32, 2.50, 1.62, 0.93, -1.67, 0.50, 0.26, -4.06, 1.95, -1.73,
     -1.30, 0.89, -0.22, 1.94, 0.27, -1.07, -2.18, 3.94, 2.44, -2.64],
    [0.60, -3.50, 1.04, 1.93, 3.71, -1.44, -0.11, 0.36, 0.26, -1.71,
     -1.49, -2.49, 0.47, 1.06, 1.84, 1.15, -1.12, 0.59, 0.43, -1.54],
    [-0.14, 1.99, -1.15, -2.46, 0.18, -1.34, -3.04, -0.82, 3.90, -0.84,
     -0.72, 1.49, 1.94, 0.54, 0.70, -1.39, -1.46, 3.44, 0.04, -0.85],
    [1.30, -0.17, 1.61, 0.75, -2.65, 0.66, -0.25, -0.38, 0.09, 0.26,
     0.84, 0.31, -0.98, -0.62, 2.00, 0.67, -0.40, -1.59, -1.47, -0.02],
]])
# fmt: on

EACH_RESIDUE = dict(zip(AMINO_ACIDS, AMINO_ACIDS, strict=True))
CHEMICAL_GROUPS = {
    "aliphatic": "GAVLMI",
    "aromatic": "FYW",
    "positive": "KRH",
    "negative": "DE",
    "uncharged": "STCPNQ",
}

CHARGE = per_residue({"K": 1, "R": 1, "D": -1, "E": -1}).astype(np.int64)


def indicator(residues: str) -> np.ndarray:
    """Make a table that is 1 for these residues and 0 for the rest."""
    return per_residue(dict.fromkeys(residues, 1)).astype(np.int64)


def membership(groups: Iterable[str]) -> np.ndarray:
    """Make a table with a column for each group of residues, which is 1 for those residues."""
    return np.column_stack([indicator(group) for group in groups]).astype(np.uint8)


@cache
def blosum62() -> np.ndarray:
    """Return each residue code's BLOSUM62 scores against the 20 residues."""
    from Bio.Align import substitution_matrices

    matrix = substitution_matrices.load("BLOSUM62")
    return np.column_stack([per_residue([matrix[a, b] for a in AMINO_ACIDS]) for b in AMINO_ACIDS])
