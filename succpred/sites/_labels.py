"""Which label is the positive one."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d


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
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels, {classes}.")
    return np.asarray(values == pos_label)
