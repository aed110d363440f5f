"""The column of X that says which modification the labels are of."""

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
    """Return the one modification that X names, or None if it names none."""
    names = modifications_in(X)
    if len(names) > 1:
        raise ValueError(
            f"X holds several modifications ({', '.join(names)}), and one name is needed. Keep "
            "the rows of one, or pass modification= to give them all one name."
        )
    return names[0] if names else None


def with_modification(X: pd.DataFrame, modification: str) -> pd.DataFrame:
    """Return X with this modification in every row, in place of any that it named."""
    column = pd.Categorical.from_codes(np.zeros(len(X), np.int8), [modification_name(modification)])
    return X.drop(columns=MODIFICATION_COLUMNS[1:], errors="ignore").assign(modification=column)
