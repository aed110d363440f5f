"""Validating what a user passes as X, and converting it to `Sites`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_letters
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from succpred.sites._alphabet import LYSINE, clean_sequence
from succpred.sites._sites import Sites

SitesLike: TypeAlias = pd.DataFrame | pd.Series | np.ndarray | Sequence[str] | Sites

COLUMNS = ["protein", "position", "sequence"]
MAX_PEPTIDE_WIDTH = 201

# A translation table: letters become upper case, padding becomes X, and anything else becomes "?".
_TIDY = bytes(
    ord(symbol.upper() if symbol in ascii_letters else "X" if symbol in "-_" else "?")
    for symbol in map(chr, range(256))
)
_WHAT_X_IS = (
    "X must be a DataFrame with the columns protein, position and sequence (see lysine_sites "
    "and read_sites), or peptides centred on K, as a list or a column named peptide"
)


def windows(X: SitesLike, flank: int) -> np.ndarray:
    """Return the residues around each site as integer codes.

    Read more in the [user guide](../encoders.md#write-your-own-encoder).

    Parameters
    ----------
    X : site table, peptides or Sites
        The sites.
    flank : int
        Residues on each side of the lysine.

    Returns
    -------
    ndarray of uint8, shape (n_sites, 2 * flank + 1)
        0 to 19 in the order ARNDCQEGHILKMFPSTWYV; 20 for padding and any other residue.

    Examples
    --------
    >>> windows(["-AKRU"], flank=2).tolist()
    [[20, 0, 11, 1, 20]]
    """
    return as_sites(X).window(flank)


def site_table(sequences: Mapping[str, str]) -> pd.DataFrame:
    """Make a site table with one row for each lysine of these clean sequences."""
    sites = Sites.every_lysine(texts := list(sequences.values()))
    return pd.DataFrame(
        {
            "protein": pd.Series(list(sequences), dtype=str).array.take(sites.owner),
            "position": sites.before + 1,
            "sequence": pd.Categorical(texts).take(sites.owner),
        }
    )


def first_few(items: Sequence[Any], shown: int = 5) -> str:
    """Format the first few items for an error message, and say how many more there are."""
    rest = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return "; ".join(map(str, items[:shown])) + rest


def as_sites(X: SitesLike) -> Sites:
    """Validate X. An error names the first bad row by its index label."""
    if isinstance(X, Sites):
        return X
    if isinstance(X, str | bytes | os.PathLike | Mapping):
        raise TypeError(f"{_WHAT_X_IS}; got {type(X).__name__}.")
    if is_table(X):
        X = as_frame(X)
        if "sequence" in X:
            return _from_table(X)
        if "peptide" not in X:
            raise ValueError(f"{_WHAT_X_IS}; its columns are {first_few(list(X.columns))}.")
        X = X["peptide"]
    if isinstance(X, list) and X and isinstance(X[0], str):  # faster than converting to an array
        return _from_peptides(X, range(len(X)))
    values = np.asarray(X, dtype=object)
    if values.ndim == 0 or values.shape[1:] not in [(), (1,)]:
        raise ValueError(f"{_WHAT_X_IS}; got an array of shape {values.shape}.")
    labels = X.index if isinstance(X, pd.Series) else range(len(values))
    return _from_peptides(values.ravel().tolist(), labels)


def is_table(X: Any) -> bool:
    """Return whether X is a pandas, polars or Arrow table."""
    return isinstance(X, pd.DataFrame) or (hasattr(X, "columns") and hasattr(X, "schema"))


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Select rows by position from any table, matrix, list or `Sites`."""
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    if isinstance(X, pd.DataFrame | pd.Series | Sites) or hasattr(X, "column_names"):
        return X.take(rows)
    return X.tocsr()[rows] if hasattr(X, "tocsr") else X[rows]


def row_keys(X: Any) -> np.ndarray:
    """Hash each row of a matrix or table, so that equal rows get the same number."""
    if issparse(X):
        return X @ np.sqrt(np.arange(2, X.shape[1] + 2))
    return pd.util.hash_pandas_object(pd.DataFrame(X, copy=False), index=False).to_numpy()


def as_frame(X: Any) -> pd.DataFrame:
    """Return X as a pandas DataFrame. A plain list of peptides becomes the column `peptide`."""
    if isinstance(X, pd.DataFrame):
        return X
    if is_table(X):  # column by column, because polars' own to_pandas needs pyarrow
        names = X.column_names if hasattr(X, "column_names") else X.columns
        return pd.DataFrame({name: np.asarray(X[name]) for name in names})
    index = X.index if isinstance(X, pd.Series) else None
    return pd.DataFrame({"peptide": np.asarray(X, dtype=object).ravel()}, index)


def _refuse(labels: Sequence[Any], bad: np.ndarray, cause: str) -> NoReturn:
    others = f" ({bad.sum():,} rows have this problem)" if bad.sum() > 1 else ""
    raise ValueError(f"Row {labels[int(bad.argmax())]} of X: {cause}{others}.")


def _from_table(X: pd.DataFrame) -> Sites:
    for column in COLUMNS:
        if (count := list(X.columns).count(column)) != 1:
            raise ValueError(f"{_WHAT_X_IS}; it has {count or 'no'} columns named {column}.")
        if (missing := X[column].isna().to_numpy()).any():
            _refuse(X.index, missing, f"the {column} is missing")
    owner, distinct = pd.factorize(X["sequence"])
    sequences = []
    for number, sequence in enumerate(distinct):
        try:
            sequences.append(clean_sequence(sequence))
        except ValueError as error:
            _refuse(X.index, owner == number, str(error))
    lengths = np.array([len(sequence) for sequence in sequences], dtype=np.intp)
    position = pd.to_numeric(X["position"], errors="coerce").to_numpy(float, na_value=np.nan)

    def site(bad: np.ndarray) -> str:
        row = X.iloc[bad.argmax()]
        return f"position {row['position']} of {row['protein']}"

    if (bad := position != np.floor(position)).any():
        _refuse(X.index, bad, f"{site(bad)} is not a whole number")
    if (bad := (position < 1) | (position > lengths[owner])).any():
        last = lengths[owner[bad.argmax()]]
        _refuse(X.index, bad, f"{site(bad)} is out of range; positions run from 1 to {last}")
    sites = Sites.from_proteins(sequences, owner, position.astype(np.intp))
    if (bad := sites.codes[sites.offset] != LYSINE).any():
        residue = sites.text[sites.offset[bad.argmax()]]
        _refuse(X.index, bad, f"{site(bad)} is {residue}, not K; positions are 1-based")
    return sites


def _from_peptides(peptides: list[Any], labels: Sequence[Any]) -> Sites:
    try:
        peptides = list(map(str.strip, peptides))
    except TypeError:
        bad = np.array([not isinstance(peptide, str) for peptide in peptides])
        _refuse(labels, bad, f"the peptide is missing or not text: {peptides[bad.argmax()]!r:.40}")
    widths = np.fromiter(map(len, peptides), dtype=np.intp, count=len(peptides))
    if (bad := (widths % 2 == 0) | (widths > MAX_PEPTIDE_WIDTH)).any():
        _refuse(
            labels,
            bad,
            f"a peptide must have an odd length of up to {MAX_PEPTIDE_WIDTH} with K at its centre, "
            f"but this one has {widths[bad.argmax()]} residues. For whole proteins, use "
            "lysine_sites",
        )
    joined, ends = "".join(peptides), np.cumsum(widths)
    text = joined.encode("ascii", "replace").translate(_TIDY).decode()
    if (place := text.find("?")) >= 0:
        bad = (ends - widths <= place) & (place < ends)
        _refuse(labels, bad, f"{joined[place]!r} is not a residue or padding")
    sites = Sites(text, ends - widths, ends, np.arange(len(ends)), ends - widths // 2 - 1)
    if (bad := sites.codes[sites.offset] != LYSINE).any():
        _refuse(
            labels,
            bad,
            f"the centre of {peptides[bad.argmax()]} is not K. For whole proteins, use "
            "lysine_sites",
        )
    flank = int(widths.min(initial=MAX_PEPTIDE_WIDTH)) // 2
    if (widths > 2 * flank + 1).any():
        return replace(sites.cut(flank), is_ragged=True)
    return Sites.from_peptides(text, flank)
