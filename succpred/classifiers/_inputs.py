"""Validation of binary labels, and conversion of features for other libraries' classifiers."""

import re
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from succpred.classifiers._sub_estimators import walk_estimators

_FORBIDDEN_CHARACTERS = re.compile(r'[][{}":,<]')  # LightGBM or XGBoost rejects these in a name
_BOOSTING_LIBRARIES = {"lightgbm", "xgboost"}


def binary_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Validate the y of a binary classifier. Return it as an array, and its two sorted classes."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    if (kind := type_of_target(labels, input_name="y")) != "binary":
        raise ValueError(f"Only binary classification is supported; y is {kind}.")
    if len(classes := np.unique(labels)) < 2:
        raise ValueError("y has only one class.")
    return labels, classes


def adapt_features(estimator: Any, X: Any) -> Any:
    """Convert a DataFrame to a form that the estimator accepts.

    skorch gets a float32 array. LightGBM and XGBoost get column names in which the characters that
    they reject are percent-encoded. Every other estimator gets X unchanged.
    """
    if not isinstance(X, pd.DataFrame):
        return X
    # Only a Pipeline's first step receives X itself, and it may select columns by name.
    first = estimator[0] if hasattr(estimator, "steps") else estimator
    if not accepts_dataframes(first):
        return X.to_numpy(np.float32, copy=True)
    if (
        _FORBIDDEN_CHARACTERS.search("".join(map(str, X.columns.values)))
        and _libraries(first) & _BOOSTING_LIBRARIES
    ):
        return X.rename(
            columns=lambda name: _FORBIDDEN_CHARACTERS.sub(lambda c: f"%{ord(c[0]):X}", name)
        )
    return X


def accepts_dataframes(estimator: Any) -> bool:
    """Return whether an estimator accepts a DataFrame. skorch treats its columns as keywords."""
    return "skorch" not in _libraries(estimator)


def _libraries(estimator: Any) -> set[str]:
    """Return the top-level packages of the classes, and their bases, that an estimator contains."""
    return {
        k.__module__.partition(".")[0] for p in walk_estimators(estimator) for k in type(p).__mro__
    }
