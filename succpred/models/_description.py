"""Converting a model to a description that JSON can hold, and building a model from one.

JSON's own types stand for themselves. Any other value becomes a JSON object whose first key names
its type, such as `{"tuple": [...]}`. An array becomes `{"array": n}`, where n is the number of an
.npy file in the same archive. An estimator is described by its class and its state.

Building runs no code from the file. Only succpred's exported classes and a short list of other
libraries' can be named, and their state is validated.
"""

import importlib
import inspect
import io
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import Booster, LGBMClassifier
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from succpred.classifiers import MatrixSVC, StableLGBMClassifier, StoredTrees, checked_booster
from succpred.encoders import LanguageModelEmbedding
from succpred.models._attributes import (
    check_present,
    constructed_attributes,
    parameter_names,
    version_marks,
)
from succpred.models._learned_arrays import (
    has_learned_arrays,
    learned_arrays,
    restore_learned_arrays,
)
from succpred.profiles import ESM2Profiles, PinnedESM2Profiles, ProfileFiles, PsiBlast
from succpred.runtime import output_container
from succpred.stored import package_of

# The other libraries' classes that a file may name. They are rebuilt from their parameters.
_OTHER_LIBRARIES = {
    name: module
    for module, names in {
        "imblearn.pipeline": ["Pipeline"],
        "lightgbm": ["LGBMClassifier"],
        "sklearn.compose": ["ColumnTransformer"],
        "sklearn.frozen": ["FrozenEstimator"],
        "sklearn.model_selection": [
            "GroupKFold",
            "KFold",
            "StratifiedGroupKFold",
            "StratifiedKFold",
        ],
        "sklearn.pipeline": ["FeatureUnion"],
        "sklearn.preprocessing": ["MinMaxScaler"],
    }.items()
    for name in names
}
# The classes that use something outside the model file, and the parameter that names it.
_EXTERNAL = {
    ESM2Profiles: "model",
    LanguageModelEmbedding: "model",
    PinnedESM2Profiles: "model",
    ProfileFiles: "folder",
    PsiBlast: "database",
}
_ON_A_DEVICE = (ESM2Profiles, LanguageModelEmbedding, PinnedESM2Profiles)
_SKLEARN_INTERNALS = ("_skl", "_metadata")
# A Pipeline's `memory` names a folder of pickles, which would be unsafe to load. The type of SVC's
# `probability` differs between versions of scikit-learn, and the parameter is being removed.
_UNSTORED_PARAMETERS = {Pipeline: "memory", MatrixSVC: "probability"}


class ExternalError(Exception):
    """A part of the model would download, read or run something that the file names."""


@dataclass
class Describer:
    """Converts values to descriptions, and collects each distinct array in .npy format."""

    arrays: dict[bytes, int] = field(default_factory=dict)

    def __call__(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        match value:
            case None | bool() | int() | float() | str():
                return value
            case os.PathLike():
                return os.fspath(value)
            case list() | range():
                return [self(item) for item in value]
            case tuple():
                return {"tuple": self(list(value))}
            case dict() if all(isinstance(key, str) for key in value):
                return {"dict": {key: self(item) for key, item in value.items()}}
            case dict():  # with other keys, such as class labels
                return {"pairs": self([list(pair) for pair in value.items()])}
            case bytes():
                return {"bytes": self._number(np.frombuffer(value, np.uint8))}
            case np.ndarray() if value.dtype == object:
                return {"objects": self(value.tolist())}
            case np.ndarray() if value.dtype == np.uint32 and value.ndim == 1:
                # Storing all first bytes, then all second bytes, and so on compresses 25% smaller.
                return {"planes": self._number(value.astype("<u4")[:, None].view("u1").T.copy())}
            case np.ndarray():
                return {"array": self._number(value)}
            case np.random.RandomState():
                return {"random": self(value.get_state(legacy=False))}
            case Booster():
                checked_booster(text := value.model_to_string())  # fail now, not at loading
                return {"trees": text}
            case LGBMClassifier() if value.__sklearn_is_fitted__():
                return self(StoredTrees(value.booster_))
            case BaseEstimator() if "best_estimator_" in vars(value):  # a search, at any depth
                return self(value.best_estimator_)
        return self._object(value)

    def _number(self, array: np.ndarray) -> int:
        np.save(content := io.BytesIO(), array, allow_pickle=False)
        return self.arrays.setdefault(content.getvalue(), len(self.arrays))

    def _object(self, value: Any) -> dict[str, Any]:
        kind = type(value)
        is_ours = kind.__module__.startswith("succpred.")
        package = package_of(kind) if is_ours else _OTHER_LIBRARIES.get(kind.__name__)
        name = f"{package}.{kind.__name__}"
        is_bare = isinstance(value, Pipeline) and isinstance(value[-1], LGBMClassifier)
        if is_bare or kind not in (_class_named(name), Pipeline):
            raise TypeError(
                "A model file can hold only MinMaxScaler, LightGBM inside a "
                "CalibratedThresholdClassifier, and succpred's own classes, such as "
                "classifiers.MatrixSVC; "
                f"not this {kind.__name__}. Store the model with pickle or skops instead."
            )
        if isinstance(value, LGBMClassifier):
            state = value.get_params()
        elif _is_built_from_parameters(kind):
            state = {key: getattr(value, key) for key in _parameters(kind)}
        else:
            whole = value.__getstate__() or {}
            state = {k: v for k, v in whole.items() if not k.startswith(_SKLEARN_INTERNALS)}
        if isinstance(value, ColumnTransformer) and hasattr(value, "transformers_"):
            state["fitted"] = _fitted_columns(value)
        elif has_learned_arrays(kind) and (arrays := learned_arrays(value)):
            state["fitted"] = arrays
        output = output_container(value) if hasattr(value, "set_output") else None
        # Listing the names lets the loader detect the loss even of an optional attribute.
        return {"class": name, "names": " ".join(state), "state": self(state), "output": output}


@dataclass
class Builder:
    """Builds the values that a `Describer` described. The file may be damaged or malicious."""

    array: Callable[[str], np.ndarray]
    allow_external: bool
    bytes_left: int

    def __call__(self, value: Any) -> Any:
        match value:
            case list():
                return [self(item) for item in value]
            case {"tuple": items}:
                return tuple(self(items))
            case {"dict": items}:
                return {key: self(item) for key, item in items.items()}
            case {"pairs": pairs}:
                return dict(self(pairs))
            case {"objects": [*items]} if not any(isinstance(item, dict) for item in items):
                return np.array(items, dtype=object)
            case {"array": number}:
                return self._array(number)
            case {"bytes": number}:
                return self._array(number).tobytes()
            case {"planes": number}:
                return self._array(number).T.copy().view("<u4").ravel()
            case {"random": state}:
                return _random_state(self(state))
            case {"trees": text}:
                return checked_booster(text)
            case dict():
                return self._object(value)
        return value

    def _array(self, number: int) -> np.ndarray:
        """Load an array. Each use counts towards the size limit, since each may make a copy."""
        array = self.array(f"{number}.npy")
        self.bytes_left -= array.nbytes
        if self.bytes_left < 0:
            raise ValueError("it unpacks to over 1 GB")
        return array

    def _object(self, description: dict[str, Any]) -> Any:
        kind: Any = _class_named(description["class"])
        if kind is None:
            raise ValueError(f"it names {description['class']!r:.80}, which no model here can hold")
        state = self(description["state"])
        check_present(kind, description.get("names", "").split(), state)  # since format v4
        for external, place in _EXTERNAL.items():
            if issubclass(kind, external) and not self.allow_external:
                raise ExternalError(f"its {kind.__name__} names {state.get(place)!r:.200}")
        if issubclass(kind, _ON_A_DEVICE):
            state["device"] = None  # this machine may lack the device that it was fitted on
        # Another version of scikit-learn may have more parameters, or fewer.
        if issubclass(kind, LGBMClassifier):
            built = (kind if kind is LGBMClassifier else StableLGBMClassifier)(**state)
        elif _is_built_from_parameters(kind):
            built = kind(**{name: state[name] for name in state.keys() & _parameters(kind)})
        else:
            built = _restored(kind, state)
        if isinstance(built, ColumnTransformer) and "fitted" in state:
            _restore_columns(built, **state["fitted"])
        elif has_learned_arrays(kind) and "fitted" in state:
            restore_learned_arrays(built, state["fitted"])
        if description["output"] and hasattr(built, "set_output"):
            built.set_output(transform=description["output"])
        return built


def _restored(kind: Any, state: dict[str, Any]) -> Any:
    """Restore a succpred object from its state as pickle would, so that its migrations run."""
    if issubclass(kind, FeatureUnion):  # its parameters vary with scikit-learn's version
        check_present(kind, ["transformer_list"], state)
        state = vars(FeatureUnion([])) | state
    check_present(kind, version_marks(kind), state)
    built = kind.__new__(kind)
    try:
        getattr(built, "__setstate__", vars(built).update)(dict(state))
    except KeyError as error:
        check_present(kind, error.args, state)
        raise
    check_present(kind, constructed_attributes(kind), dir(built))
    if hasattr(kind, "_parameter_constraints"):
        kind._validate_params(built)
    return built


def _class_named(name: str) -> type | None:
    module, _, short = name.rpartition(".")
    if _OTHER_LIBRARIES.get(short) == module:
        return getattr(importlib.import_module(module), short)
    if not re.fullmatch(r"succpred\.[a-z]+", module):
        return None
    kind = getattr(importlib.import_module(module), short, None)
    return kind if inspect.isclass(kind) and kind.__module__.startswith("succpred.") else None


def _is_built_from_parameters(kind: type) -> bool:
    """Return whether a class's state belongs to another library, and so varies with its version."""
    has_their_state = issubclass(kind, Pipeline | ColumnTransformer | FrozenEstimator | MatrixSVC)
    return has_their_state or not kind.__module__.startswith("succpred.")


def _parameters(kind: type) -> list[str]:
    """Return the names of the stored parameters of a class that is built from its parameters."""
    unstored = [name for base, name in _UNSTORED_PARAMETERS.items() if issubclass(kind, base)]
    return [name for name in parameter_names(kind) if name not in unstored]


def _random_state(state: dict[str, Any]) -> np.random.RandomState:
    if not 0 <= state["state"]["pos"] <= len(state["state"]["key"]) <= 624:  # unchecked by NumPy
        raise ValueError("it holds a wrong random state")
    (random := np.random.RandomState()).set_state(state)
    return random


def _fitted_columns(columns: ColumnTransformer) -> dict[str, Any]:
    """Return a ColumnTransformer's input columns and its fitted transformers.

    Entries that are "passthrough" or "drop" are left out. The keys are part of the file format.
    """
    passes = {"remainder": columns.remainder} | {name: m for name, m, _ in columns.transformers}
    members = {name: m for name, m, _ in columns.transformers_ if not isinstance(passes[name], str)}
    return {"names": columns.feature_names_in_, "members": members}


def _restore_columns(
    columns: ColumnTransformer, names: np.ndarray, members: dict[str, Any]
) -> None:
    """Make a ColumnTransformer fitted, using only its public API.

    It is fitted on one row of zeros, with placeholders for its transformers. The placeholders are
    then replaced by the fitted transformers from the file, which `members` holds by name.
    """
    templates, remainder = columns.transformers, columns.remainder
    placeholders = [
        (n, FunctionTransformer() if n in members else m, own) for n, m, own in templates
    ]
    rest = FunctionTransformer() if "remainder" in members else remainder
    n_jobs = columns.n_jobs
    columns.set_params(transformers=placeholders, remainder=rest, n_jobs=None)
    ColumnTransformer.fit_transform(columns, pd.DataFrame(0.0, [0], names))
    columns.transformers_ = [(n, members.get(n, m), own) for n, m, own in columns.transformers_]
    columns.set_params(transformers=templates, remainder=remainder, n_jobs=n_jobs)
