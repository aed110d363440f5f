"""Storing scikit-learn's scaler and SVM in a model file, by their documented arrays alone.

Their private attributes change between versions of scikit-learn, and an SVM's are passed to LIBSVM,
which does not validate them. A file therefore holds only the attributes that are listed here, and
a loaded estimator predicts with NumPy.
"""

from typing import Any

import numpy as np
from sklearn.preprocessing import MinMaxScaler

from succpred.classifiers import MatrixSVC
from succpred.models._attributes import check_present

# The shape of each attribute. A string names a length, which must be the same wherever it occurs.
_SHAPES: dict[type, dict[str, tuple[int | str, ...]]] = {
    MinMaxScaler: {
        "n_samples_seen_": (),
        **dict.fromkeys(["min_", "scale_", "data_min_", "data_max_", "data_range_"], ("features",)),
    },
    MatrixSVC: {
        "support_vectors_": ("vectors", "features"),
        "support_": ("vectors",),
        "dual_coef_": (1, "vectors"),
        "intercept_": (1,),
        "gamma_": (),
        "classes_": (2,),
    },
}


def has_learned_arrays(kind: type) -> bool:
    """Return whether a class is stored by its learned arrays."""
    return kind in _SHAPES


def learned_arrays(estimator: Any) -> dict[str, Any] | None:
    """Return an estimator's fitted attributes by name, or None if it is not fitted."""
    if not any(hasattr(estimator, name) for name in _SHAPES[type(estimator)]):
        return None
    if isinstance(estimator, MatrixSVC) and not estimator.by_matrix_:
        raise TypeError(
            "A model file can hold an SVM only if it has two classes, dense features and a "
            "built-in kernel, and does not use SVC's own probabilities. For calibrated "
            "probabilities, use make_success(probability=True). If this SVM meets those conditions "
            "but was fitted before version 0.4, fit it again. Otherwise store the model with "
            "pickle or skops."
        )
    arrays = {name: getattr(estimator, name) for name in _SHAPES[type(estimator)]}
    return arrays | {"feature_names_in_": getattr(estimator, "feature_names_in_", None)}


def restore_learned_arrays(estimator: Any, arrays: dict[str, Any]) -> None:
    """Validate a new estimator's parameters and these arrays, and set its fitted attributes."""
    kind, lengths = type(estimator), dict[str, int]()
    check_present(kind, [*_SHAPES[kind], "feature_names_in_"], arrays)
    estimator._validate_params()

    shapes = _SHAPES[kind]
    if arrays["feature_names_in_"] is not None:
        shapes = shapes | {"feature_names_in_": ("features",)}
    for name, shape in shapes.items():
        values = np.asarray(arrays[name])
        are_labels = name in ("classes_", "feature_names_in_")
        if not (_has_shape(values, shape, lengths) and (are_labels or _are_finite(values))):
            raise ValueError(f"its {kind.__name__} has a wrong {name}")
        setattr(estimator, name, values if shape else values.item())
    estimator.n_features_in_ = lengths["features"]

    if isinstance(estimator, MatrixSVC):
        if estimator.kernel == "precomputed" or estimator.gamma_ < 0:
            raise ValueError("its MatrixSVC has a wrong kernel or gamma_")
        estimator.by_matrix_ = True


def _has_shape(values: np.ndarray, shape: tuple[int | str, ...], lengths: dict[str, int]) -> bool:
    """Compare shapes. A named length is added to `lengths` where it first occurs."""
    return values.ndim == len(shape) and all(
        found == (lengths.setdefault(size, found) if isinstance(size, str) else size)
        for found, size in zip(values.shape, shape, strict=True)
    )


def _are_finite(values: np.ndarray) -> bool:
    return values.dtype.kind in "iuf" and bool(np.isfinite(values).all())
