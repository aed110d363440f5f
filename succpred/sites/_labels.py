"""Labels and weights: which label is the positive one, and whether they match X."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, check_consistent_length, column_or_1d


def positive_mask(y: Any, pos_label: Any = None, *, both_classes: bool = True) -> np.ndarray:
    """Validate binary labels and return True where they are positive."""
    values = column_or_1d(y)
    if (missing := pd.isna(values)).any():
        row = y.index[missing.argmax()] if isinstance(y, pd.Series) else missing.argmax()
        raise ValueError(f"Row {row} of y: the label is missing.")
    classes = pd.unique(values).tolist()
    if len(classes) > 2:
        raise ValueError(f"y must have two classes, but has {len(classes)}, such as {classes[:4]}.")
    if both_classes and len(classes) < 2:
        raise ValueError(
            f"y has only one class: all {len(values)} rows are {classes}. "
            "Both modified and unmodified sites are needed."
        )
    if pos_label is None:
        if not (set(classes) <= {0, 1} or set(classes) <= {-1, 1}):
            raise ValueError(
                f"The labels are {classes}. Use 0/1, -1/1 or booleans, or name the label of "
                "modified sites with pos_label=."
            )
        pos_label = 1
    elif pos_label not in classes:
        is_renumbered = isinstance(pos_label, str) and set(classes) <= {0, 1}
        why = " A vote and cross_val_predict renumber labels, so give them 0 and 1." * is_renumbered
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels, {classes}.{why}")
    return np.asarray(values == pos_label)


def check_aligned(*arrays: Any) -> None:
    """Refuse inputs of different lengths, or pandas ones with the same index in another order."""
    check_consistent_length(*arrays)
    indexes = [array.index for array in arrays if isinstance(array, pd.DataFrame | pd.Series)]
    for other in indexes[1:]:
        if not other.equals(indexes[0]) and set(other) == set(indexes[0]):
            raise ValueError(
                "X and y have the same index in another order, and rows are paired by place. Use "
                "y.loc[X.index], or y.to_numpy() if the rows already correspond."
            )


def checked_weights(sample_weight: Any, *arrays: Any) -> np.ndarray | None:
    """Validate `sample_weight`, if there is one, against the rows that it weighs."""
    if sample_weight is None:
        return None
    weights = column_or_1d(check_array(sample_weight, ensure_2d=False, dtype=float))
    check_aligned(*arrays, sample_weight)
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must not be negative, and not all weights can be zero.")
    return weights
