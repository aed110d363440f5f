"""Whether `evaluate` trains a model again, or scores it as it is."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from succpred.classifiers import members
from succpred.sites import SiteIndexer, Sites, TrainingSet


def cloned_or_frozen(name: str, model: Any, data: Sequence[Sites], notes: list[str]) -> Any:
    """Clone a model, or freeze it if a clone would forget proteins that `data` does not hold."""
    is_fitted = hasattr(model, "classes_") and not isinstance(model, FrozenEstimator)
    trainings = _training_sets(model)
    if all(training is not None and training.is_within(data) for training in trainings):
        if is_fitted:
            notes.append(f"{name} came fitted, and was trained again from scratch.")
        return clone(model)
    if not is_fitted:
        raise ValueError(
            f"A part of {name!r} is already trained, and fitting the whole would discard that. "
            "Wrap the part in FrozenEstimator to keep it, or clone it to train from scratch."
        )
    if all(training is None or training.is_within(data) for training in trainings):
        raise ValueError(
            f"{name!r} is already trained, but does not remember on which proteins. Pass "
            "FrozenEstimator(model) to score it as it is, or clone(model) to train from scratch."
        )
    notes.append(
        f"{name} was trained on other proteins, and is scored as it is. To train it from scratch "
        "on these, pass clone(model)."
    )
    return FrozenEstimator(model)


def is_refitted(model: Any) -> bool:
    """Tell an estimator that is trained on each fold from a frozen one, or from given scores."""
    return hasattr(model, "fit") and not isinstance(model, FrozenEstimator)


def frozen_parts(model: Any) -> list[Any]:
    """List the parts of a model that keep their training when it is cloned."""
    if isinstance(model, FrozenEstimator):
        return [model]
    return [part for member in members(model) for part in frozen_parts(member)]


def _training_sets(model: Any) -> list[TrainingSet | None]:
    """List what each fitted part that is not frozen was trained on, or None if it forgot."""
    if isinstance(model, SiteIndexer):
        return [getattr(model, "training_", None)] if hasattr(model, "columns_") else []
    inside = members(model) if is_refitted(model) else []
    return [training for part in inside for training in _training_sets(part)]
