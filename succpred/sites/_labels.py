"""Validating labels and sample weights, and checking that their rows match those of X."""

import math
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, check_consistent_length, column_or_1d


def site_mask(y: Any) -> np.ndarray:
    """Validate the labels of a site model, and return True for the modified sites.

    Estimators have no `pos_label`, because scikit-learn's meta-estimators re-encode y before they
    fit, which would make it refer to the wrong class.
    """
    values, classes = _binary(y, both_classes=True)
    if not has_standard_labels(classes):
        raise ValueError(
            f"The labels are {classes}, which do not say which class is modified. Use 0/1, -1/1 or "
            f"booleans: if {classes[0]!r} marks the modified sites, fit on y == {classes[0]!r}."
        )
    return np.asarray(values == 1)


def positive_mask(y: Any, pos_label: Any = None, *, both_classes: bool = True) -> np.ndarray:
    """Validate the labels given to a function with `pos_label`; True marks the modified sites."""
    values, classes = _binary(y, both_classes)
    if pos_label is None and not has_standard_labels(classes):
        raise ValueError(
            f"The labels are {classes}. Use 0/1, -1/1 or booleans, or name the label of "
            "modified sites with pos_label=."
        )
    if pos_label is not None and pos_label not in classes:
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels, {classes}.")
    return np.asarray(values == (1 if pos_label is None else pos_label))


def has_standard_labels(classes: list[Any]) -> bool:
    """Return whether the labels are 0/1, -1/1 or booleans, where 1 or True means modified."""
    return set(classes) <= {0, 1} or set(classes) <= {-1, 1}


def _binary(y: Any, both_classes: bool) -> tuple[np.ndarray, list[Any]]:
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
    return values, classes


def check_aligned(*arrays: Any) -> None:
    """Refuse inputs of different lengths, or pandas inputs whose index is in a different order."""
    check_consistent_length(*arrays)
    indexes = [array.index for array in arrays if isinstance(array, pd.DataFrame | pd.Series)]
    for other in indexes[1:]:
        if not other.equals(indexes[0]) and set(other) == set(indexes[0]):
            raise ValueError(
                "X and y have the same index in another order, but rows are matched by position. "
                "Use y.loc[X.index], or y.to_numpy() if the rows already correspond."
            )


def checked_weights(sample_weight: Any, *arrays: Any) -> np.ndarray | None:
    """Validate `sample_weight`, if given, and scale the non-zero weights to a mean of 1.

    Penalties and minimum leaf sizes are measured in units of weight, so without this the scale of
    the weights would change the strength of regularisation.
    """
    if sample_weight is None:
        return None
    weights = column_or_1d(check_array(sample_weight, ensure_2d=False, dtype=float))
    check_aligned(*arrays, sample_weight)
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must not be negative, and not all weights can be zero.")
    weights = weights / weights.max()  # first, so that equal weights become exactly 1
    return weights * (np.count_nonzero(weights) / math.fsum(weights))
