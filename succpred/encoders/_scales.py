"""Physical properties of residues, as tables to index with codes."""

import numpy as np

from succpred.sites import per_residue

# fmt: off
# Kyte and Doolittle 1982, in tenths. Whole numbers add up exactly, whatever else is in the batch.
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

# Krokhin's 2004 reversed-phase retention coefficients, in tenths.
RETENTION_TENTHS = per_residue(
    [8, -13, -12, -5, -8, -9, 0, -9, -13, 84, 96, -19, 58, 105, 2, -8, 4, 110, 40, 50]
).astype(np.int64)

# Pace and Scholtz 1998: the cost of a residue in a helix, in kcal/mol.
HELIX_COST = per_residue(
    [0, 0.21, 0.65, 0.69, 0.68, 0.39, 0.40, 1, 0.61, 0.41,
     0.21, 0.26, 0.24, 0.54, 3.16, 0.50, 0.66, 0.49, 0.53, 0.61]
)
# fmt: on

CHARGE = per_residue({"K": 1, "R": 1, "D": -1, "E": -1}).astype(np.int64)


def one_of(residues: str) -> np.ndarray:
    """Make a table that is 1 for these residues and 0 for the rest."""
    return per_residue(dict.fromkeys(residues, 1)).astype(np.int64)
