"""The index by which a table of features still tells each row's protein."""

from typing import Any

import numpy as np
import pandas as pd


class GroupedName(str):
    """An index's name that also holds each label's group, so the labels can stay the user's."""

    groups: pd.Series


def with_groups(X: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    """Return X with an index that tells these groups. Repeated labels become row numbers."""
    index = X.index if X.index.is_unique else pd.RangeIndex(len(X))
    first, *others = index.names
    name = GroupedName("site" if first is None else first)
    name.groups = pd.Series(groups, index.set_names([None] * index.nlevels))
    return X.set_axis(index.set_names([name, *others]))


def carried_groups(X: Any) -> np.ndarray | None:
    """Return the groups that X's index tells, if it does."""
    name = X.index.names[0] if isinstance(X, pd.DataFrame) else None
    if not isinstance(name, GroupedName):
        return None
    rows = name.groups.index.get_indexer(X.index)
    return name.groups.to_numpy()[rows] if (rows >= 0).all() else None
