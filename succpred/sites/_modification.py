"""The `modification` column of X, which names the modification that the labels describe."""

import numpy as np
import pandas as pd

from succpred.names import modification_name
from succpred.sites._validation import SitesLike, as_frame, is_table

DEFAULT_MODIFICATION = "succinylation"

# A join of two tables that both have the column renames it: pandas to _x and _y, polars to _right.
MODIFICATION_COLUMNS = ["modification", "modification_x", "modification_y", "modification_right"]


def modifications_in(X: SitesLike) -> list[str]:
    """List the modifications that X's rows name, in their standard spelling."""
    if not is_table(X):
        return []
    table = as_frame(X)
    columns = table.loc[:, table.columns.isin(MODIFICATION_COLUMNS)]
    cells = [cell for _, column in columns.items() for cell in column.dropna().unique()]
    return sorted({modification_name(str(cell)) for cell in cells} - {""})


def modification_of(X: SitesLike) -> str | None:
    """Return the single modification named in X, or None if X names none."""
    names = modifications_in(X)
    if len(names) > 1:
        raise ValueError(
            f"X holds several modifications ({', '.join(names)}), but only one is allowed. Select "
            "the rows of one, or pass modification= to give them all one name."
        )
    return names[0] if names else None


def with_modification(X: pd.DataFrame, modification: str) -> pd.DataFrame:
    """Return a copy of X whose `modification` column has this value in every row."""
    column = pd.Categorical.from_codes(np.zeros(len(X), np.int8), [modification_name(modification)])
    return X.drop(columns=MODIFICATION_COLUMNS[1:], errors="ignore").assign(modification=column)
