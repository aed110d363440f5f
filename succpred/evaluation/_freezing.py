"""Deciding whether `evaluate` refits a model or scores it as it is.

scikit-learn's cross-validation clones every model, which discards what it has learned. That is
right for a model that was fitted on the evaluated proteins, but would silently replace a pretrained
model by an untrained one. So a model is cloned only if none of its parts was trained on other
proteins.
"""

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from succpred.classifiers import sub_estimators
from succpred.sites import SiteIndexer, Sites, TrainingSet


def cloned_or_frozen(name: str, model: Any, data: Sequence[Sites], notes: list[str]) -> Any:
    """Return a clone of the model, or freeze it if it was trained on proteins outside `data`."""
    is_fitted = hasattr(model, "classes_") and not isinstance(model, FrozenEstimator)
    training_sets = _training_sets(model)
    if all(training is not None and training.is_within(data) for training in training_sets):
        if is_fitted:
            notes.append(f"{name} was already fitted, and was trained again from scratch.")
        return clone(model)
    if not is_fitted:
        raise ValueError(
            f"A part of {name!r} is already trained, and fitting the whole would discard that. "
            "Wrap the part in FrozenEstimator to keep it, or clone it to train from scratch."
        )
    if all(training is None or training.is_within(data) for training in training_sets):
        raise ValueError(
            f"{name!r} is already trained, but does not record on which proteins. Pass "
            "FrozenEstimator(model) to score it as it is, or clone(model) to train from scratch."
        )
    notes.append(
        f"{name} was trained on other proteins, and is scored as it is. To train it from scratch "
        "on this data, pass clone(model)."
    )
    return FrozenEstimator(model)


def is_refitted(model: Any) -> bool:
    """Return whether a model is trained on each fold, unlike a frozen one or given scores."""
    return hasattr(model, "fit") and not isinstance(model, FrozenEstimator)


def frozen_parts(model: Any) -> list[Any]:
    """List the parts of a model that keep their training when it is cloned."""
    if isinstance(model, FrozenEstimator):
        return [model]
    return [part for inner in sub_estimators(model) for part in frozen_parts(inner)]


def _training_sets(model: Any) -> list[TrainingSet | None]:
    """List the training set of each fitted part that is not frozen, or None if not recorded."""
    if isinstance(model, SiteIndexer):
        return [getattr(model, "training_", None)] if hasattr(model, "columns_") else []
    inside = sub_estimators(model) if is_refitted(model) else []
    return [training for part in inside for training in _training_sets(part)]
