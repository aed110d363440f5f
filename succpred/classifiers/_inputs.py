"""Labels and tables of features, in the form that classifiers take."""

import re
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from succpred.classifiers._sub_estimators import walk_estimators

_REFUSED = re.compile(r'[][{}":,<]')  # in a feature's name, by these
_BOOSTERS = {"lightgbm", "xgboost"}


def binary_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Validate a binary classifier's y, and return it with its two classes."""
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
    """Give skorch an array, and boosted trees names that they accept. Others get X as it is."""
    if not isinstance(X, pd.DataFrame):
        return X
    # A Pipeline hands X to its first step, which may choose columns by name.
    first = estimator[0] if hasattr(estimator, "steps") else estimator
    if not accepts_dataframes(first):
        return X.to_numpy(np.float32, copy=True)
    if _REFUSED.search("".join(map(str, X.columns.values))) and _libraries(first) & _BOOSTERS:
        return X.rename(columns=lambda name: _REFUSED.sub(lambda c: f"%{ord(c[0]):X}", name))
    return X


def accepts_dataframes(estimator: Any) -> bool:
    """Tell whether a DataFrame will do: skorch would pass each column as a keyword."""
    return "skorch" not in _libraries(estimator)


def _libraries(estimator: Any) -> set[str]:
    return {
        k.__module__.partition(".")[0] for p in walk_estimators(estimator) for k in type(p).__mro__
    }
