"""Residues as integer codes."""

import re

import numpy as np

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
"""The 20 residues in PSI-BLAST's order. A residue's integer code is its index in this string."""

UNKNOWN = 20
"""The code of padding and of X, U, B, Z, O and J."""

LYSINE = AMINO_ACIDS.index("K")
MAX_PROTEIN_LENGTH = 1_000_000

_NOT_A_RESIDUE = re.compile("[^A-Za-z]")
_CODES = bytes(
    AMINO_ACIDS.index(chr(byte)) if chr(byte) in AMINO_ACIDS else UNKNOWN for byte in range(256)
)


def to_codes(text: str) -> np.ndarray:
    """Convert an upper-case sequence to an array of uint8 residue codes."""
    return np.frombuffer(text.encode("ascii").translate(_CODES), dtype=np.uint8)


def per_residue(values: dict[str, float] | list[float]) -> np.ndarray:
    """Make a look-up table indexed by residue code. Unknown and unlisted residues get 0."""
    if isinstance(values, dict):
        values = [values.get(residue, 0) for residue in AMINO_ACIDS]
    return np.array([*values, 0], dtype=np.float64)


def clean_sequence(sequence: object) -> str:
    """Return the sequence in upper case, without white space or a final `*`."""
    if not isinstance(sequence, str):
        raise ValueError(f"the sequence must be a string, not {type(sequence).__name__}")
    sequence = "".join(sequence.split()).removesuffix("*")
    if len(sequence) > MAX_PROTEIN_LENGTH:
        raise ValueError(
            f"the sequence has {len(sequence):,} residues; the limit is {MAX_PROTEIN_LENGTH:,}"
        )
    is_clean = sequence.isascii() and sequence.encode().isalpha()  # far faster than the regex
    if not is_clean and (found := _NOT_A_RESIDUE.search(sequence)):
        raise ValueError(f"{found.group()!r} at position {found.start() + 1} is not a residue")
    return sequence.upper()
