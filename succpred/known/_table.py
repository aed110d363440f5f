"""Validate the arguments of `KnownSites`, and combine them into one table."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from succpred.known._windows import MIN_WIDTH
from succpred.names import (
    modification_name,
    species_in_name,
    species_name,
    without_thousands_separators,
)
from succpred.sequences import HEADER_SPECIES
from succpred.sites import (
    MAX_PROTEIN_LENGTH,
    SitesLike,
    as_frame,
    as_sites,
    check_aligned,
    positive_mask,
)


def report_table(X: SitesLike, y: Any, pos_label: Any, defaults: dict[str, Any]) -> pd.DataFrame:
    """Return a row for each positive site, with "" or 0 for unknown values.

    `defaults` gives the value of each column, such as `species`, for the rows where X has none.
    """
    if not isinstance(X, pd.DataFrame) or not {"sequence", "peptide"} & set(X):
        as_sites(X)
    check_aligned(X, y)
    X = as_frame(X)
    if y is not None:
        X = X[positive_mask(y, pos_label, both_classes=False)]
    table = _residues(X)
    readers: dict[str, Callable[[Any], str]] = {
        "protein": str,
        "modification": lambda value: modification_name(str(value)),
        "species": lambda value: species_name(str(value)),
        "pubmed": lambda value: " ".join(pubmed_ids(value)),
        "source": lambda value: str(value).strip(),
        "year": _year,
    }
    for column, read in readers.items():
        default = "" if defaults.get(column) is None else read(defaults[column])
        codes, values = pd.factorize(X[column]) if column in X else (np.full(len(X), -1), [])
        texts = [read(value) if str(value).strip() else default for value in values]
        table[column] = pd.Series(np.array([*texts, default], dtype=object)[codes], dtype=object)
    if HEADER_SPECIES in X:
        from_header = X[HEADER_SPECIES].astype(object).fillna("").map(species_name).to_numpy()
        table["species"] = table["species"].where(table["species"] != "", from_header)
    without_species = table.loc[table["species"] == "", "protein"]
    table.loc[without_species.index, "species"] = without_species.map(species_in_name)
    return table


def _year(value: Any) -> str:
    if not (found := re.search(r"\b(?:19|20)\d\d\b", str(value))):
        raise ValueError(f"{value!r} is not a year. Give year as four digits, such as 2021.")
    return found[0]


def pubmed_ids(value: Any) -> list[str]:
    """Parse one PubMed id or several: `23954790`, `"PMID:23954790; 23806337"` or a list."""
    if pd.api.types.is_list_like(value):
        return [one for item in value for one in pubmed_ids(item)]
    text = re.sub(r"(?i)(pmid|pubmed)\s*:?|\.0\b", "", without_thousands_separators(str(value)))
    ids = re.findall(r"[^\s;,|]+", text)
    if not all(re.fullmatch("[0-9]+", one) for one in ids):
        raise ValueError(
            f"{value!r} is not a PubMed id. Give pubmed as digits, or name an unpublished study "
            "with source=."
        )
    return ids


def _residues(X: pd.DataFrame) -> pd.DataFrame:
    """Return each row's whole `sequence` or, failing that, its `peptide`, and its `position`."""
    whole = np.full(len(X), "sequence" in X)
    if "sequence" in X and "peptide" in X:
        whole = (X["sequence"].notna() & (X["sequence"] != "")).to_numpy()
    sequence, peptide = np.full((2, len(X)), "", dtype=object)
    position = np.zeros(len(X), dtype=int)
    if whole.any():
        sites = as_sites(X[whole])
        sequence[whole] = np.array(sites.sequences, dtype=object)[sites.owner]
        position[whole] = sites.before + 1
    if not whole.all():
        peptide[~whole] = _peptides(X["peptide"][~whole])
        if "position" in X:
            position[~whole] = _positions(X["position"][~whole])
    texts = pd.DataFrame({"sequence": sequence, "peptide": peptide}, dtype=object)
    return texts.assign(position=position)


def _peptides(peptides: pd.Series) -> np.ndarray:
    if (flank := as_sites(peptides).peptide_flank or 0) < MIN_WIDTH // 2:
        raise ValueError(
            f"A reported peptide needs at least {MIN_WIDTH} residues to be matched, but one "
            f"has {2 * flank + 1}. Give wider peptides or whole proteins."
        )
    return peptides.str.strip().str.upper().str.replace("[-_]", "X", regex=True).to_numpy(object)


def _positions(cells: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    valid = (numbers >= 1) & (numbers <= MAX_PROTEIN_LENGTH) & (numbers == np.floor(numbers))
    if (bad := ~valid & cells.notna().to_numpy()).any():
        row = bad.argmax()
        raise ValueError(
            f"Row {cells.index[row]} of X: {cells.iloc[row]} is not a position. Positions are "
            f"whole numbers from 1 to {MAX_PROTEIN_LENGTH:,}."
        )
    return np.nan_to_num(numbers)
