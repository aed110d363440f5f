"""Finding the estimators inside Pipelines, searches, ensembles and other meta-estimators."""

from collections.abc import Iterator
from typing import Any

from sklearn.frozen import FrozenEstimator

# The attributes in which searches, calibration, ensembles and ColumnTransformer keep their fitted
# sub-estimators. The first one that is present is used.
_FITTED_ATTRIBUTES = [
    "best_estimator_",
    "calibrated_classifiers_",
    "estimators_",
    "estimator_",
    "transformers_",
]


def walk_estimators(model: Any) -> Iterator[Any]:
    """Yield a model, or each of a list of models, and all its sub-estimators, depth first."""
    for estimator in _estimators_in(model):
        yield estimator
        yield from walk_estimators(sub_estimators(estimator))


def sub_estimators(model: Any) -> list[Any]:
    """Return the estimators directly inside a model.

    For a fitted meta-estimator, these are its fitted clones, not the estimators that it was given.
    """
    state = {name: value for name, value in vars(model).items() if not name.startswith("_")}
    return _estimators_in(
        next((state[name] for name in _FITTED_ATTRIBUTES if name in state), [*state.values()])
    )


def underlying_model(model: Any) -> Any:
    """Remove the wrappers that do not change the scores: `FrozenEstimator` and fitted searches."""
    if isinstance(model, FrozenEstimator):
        return underlying_model(model.estimator)
    return underlying_model(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def _estimators_in(value: Any) -> list[Any]:
    """Return the estimators in a value, looking inside lists, tuples and parameter grids."""
    if isinstance(value, dict):  # such as a search's grid
        value = [options for options in value.values() if isinstance(options, list | tuple)]
    if isinstance(value, list | tuple):
        return [found for item in value for found in _estimators_in(item)]
    is_estimator = any(hasattr(value, method) for method in ("fit", "predict_proba"))
    return [value] if is_estimator and not isinstance(value, type) else []
