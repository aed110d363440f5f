"""Looking inside wrappers."""

from collections.abc import Iterator
from typing import Any

from sklearn.frozen import FrozenEstimator

# Where searches, calibration, ensembles and ColumnTransformer keep what they have fitted.
_FITTED = [
    "best_estimator_",
    "calibrated_classifiers_",
    "estimators_",
    "estimator_",
    "transformers_",
]


def walk_estimators(model: Any) -> Iterator[Any]:
    """Yield a model and every estimator inside it, the fitted ones in place of their templates."""
    for part in _estimators(model):
        yield part
        yield from walk_estimators(sub_estimators(part))


def sub_estimators(model: Any) -> list[Any]:
    """List the estimators directly inside a model, the fitted ones in place of their templates."""
    state = {name: value for name, value in vars(model).items() if not name.startswith("_")}
    return _estimators(next((state[name] for name in _FITTED if name in state), [*state.values()]))


def underlying_model(model: Any) -> Any:
    """Take off the wrappers that change no score: `FrozenEstimator` and a search."""
    if isinstance(model, FrozenEstimator):
        return underlying_model(model.estimator)
    return underlying_model(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def _estimators(value: Any) -> list[Any]:
    if isinstance(value, dict):  # such as a search's grid
        value = [options for options in value.values() if isinstance(options, list | tuple)]
    if isinstance(value, list | tuple):
        return [found for item in value for found in _estimators(item)]
    is_estimator = any(hasattr(value, method) for method in ("fit", "predict_proba"))
    return [value] if is_estimator and not isinstance(value, type) else []
