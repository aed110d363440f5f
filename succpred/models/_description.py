"""A model in JSON's terms, and back. What JSON lacks is an object, whose first key says what."""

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

# Beside our own public classes, a file can name these. They are built from their parameters.
_FOREIGN = {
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
# The parts that reach outside the file, and the parameter that says where.
_EXTERNAL = {
    ESM2Profiles: "model",
    LanguageModelEmbedding: "model",
    PinnedESM2Profiles: "model",
    ProfileFiles: "folder",
    PsiBlast: "database",
}
_ON_A_DEVICE = (ESM2Profiles, LanguageModelEmbedding, PinnedESM2Profiles)
_SKLEARNS_OWN = ("_skl", "_metadata")
# A Pipeline's `memory` is a folder of pickles. An SVC's `probability` changes its type and then
# goes, from one version of scikit-learn to the next.
_UNSTORED_PARAMETERS = {Pipeline: "memory", MatrixSVC: "probability"}


class ExternalError(Exception):
    """A part would fetch, read or run what the file names."""


@dataclass
class Describer:
    """Describes values, and collects their arrays as the contents of .npy files, each once."""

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
            case dict():  # such as one by class label
                return {"pairs": self([list(pair) for pair in value.items()])}
            case bytes():
                return {"bytes": self._number(np.frombuffer(value, np.uint8))}
            case np.ndarray() if value.dtype == object:
                return {"objects": self(value.tolist())}
            case np.ndarray() if value.dtype == np.uint32 and value.ndim == 1:
                # Each byte beside its like, which packs a quarter smaller.
                return {"planes": self._number(value.astype("<u4")[:, None].view("u1").T.copy())}
            case np.ndarray():
                return {"array": self._number(value)}
            case np.random.RandomState():
                return {"random": self(value.get_state(legacy=False))}
            case Booster():
                checked_booster(text := value.model_to_string())  # or it could not be loaded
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
        name = f"{package_of(kind) if is_ours else _FOREIGN.get(kind.__name__)}.{kind.__name__}"
        is_bare = isinstance(value, Pipeline) and isinstance(value[-1], LGBMClassifier)
        if is_bare or kind not in (_class_named(name), Pipeline):
            raise TypeError(
                "A model file holds only succpred's own parts, such as classifiers.MatrixSVC, with "
                f"MinMaxScaler and calibrated LightGBM, not this {kind.__name__}. Store the model "
                "with pickle or skops instead."
            )
        if isinstance(value, LGBMClassifier):
            state = value.get_params()
        elif _is_built_anew(kind):
            state = {key: getattr(value, key) for key in _parameters(kind)}
        else:
            whole = value.__getstate__() or {}
            state = {k: v for k, v in whole.items() if not k.startswith(_SKLEARNS_OWN)}
        if isinstance(value, ColumnTransformer) and hasattr(value, "transformers_"):
            state["fitted"] = _fitted_columns(value)
        elif has_learned_arrays(kind) and (arrays := learned_arrays(value)):
            state["fitted"] = arrays
        output = output_container(value) if hasattr(value, "set_output") else None
        # The list of names shows the loss even of an attribute that a part can lawfully lack.
        return {"class": name, "names": " ".join(state), "state": self(state), "output": output}


@dataclass
class Builder:
    """Builds what a `Describer` described, from a file that may be damaged or hostile."""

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
        """Count an array each time that it is named, since its user may copy it."""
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
            state["device"] = None  # where it was fitted says nothing of this machine
        # Another version of scikit-learn may have more parameters, or fewer.
        if issubclass(kind, LGBMClassifier):
            built = (kind if kind is LGBMClassifier else StableLGBMClassifier)(**state)
        elif _is_built_anew(kind):
            built = kind(**{name: state[name] for name in state.keys() & _parameters(kind)})
        else:
            built = _filled(kind, state)
        if isinstance(built, ColumnTransformer) and "fitted" in state:
            _restore_columns(built, **state["fitted"])
        elif has_learned_arrays(kind) and "fitted" in state:
            restore_learned_arrays(built, state["fitted"])
        if description["output"] and hasattr(built, "set_output"):
            built.set_output(transform=description["output"])
        return built


def _filled(kind: Any, state: dict[str, Any]) -> Any:
    """Make one of our objects as pickle would, and so through its migrations."""
    if issubclass(kind, FeatureUnion):  # whose parameters are scikit-learn's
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
    if _FOREIGN.get(short) == module:
        return getattr(importlib.import_module(module), short)
    if not re.fullmatch(r"succpred\.[a-z]+", module):
        return None
    kind = getattr(importlib.import_module(module), short, None)
    return kind if inspect.isclass(kind) and kind.__module__.startswith("succpred.") else None


def _is_built_anew(kind: type) -> bool:
    """Tell the classes whose state is another library's, and so changes with its versions."""
    is_theirs = issubclass(kind, Pipeline | ColumnTransformer | FrozenEstimator | MatrixSVC)
    return is_theirs or not kind.__module__.startswith("succpred.")


def _parameters(kind: type) -> list[str]:
    """Name the parameters that a file holds, of a class that is built anew."""
    unstored = [name for base, name in _UNSTORED_PARAMETERS.items() if issubclass(kind, base)]
    return [name for name in parameter_names(kind) if name not in unstored]


def _random_state(state: dict[str, Any]) -> np.random.RandomState:
    if not 0 <= state["state"]["pos"] <= len(state["state"]["key"]) <= 624:  # NumPy does not check
        raise ValueError("it holds a wrong random state")
    (random := np.random.RandomState()).set_state(state)
    return random


def _fitted_columns(columns: ColumnTransformer) -> dict[str, Any]:
    """Keep the fitted members, but for those that only pass columns on."""
    passes = {"remainder": columns.remainder} | {name: m for name, m, _ in columns.transformers}
    members = {name: m for name, m, _ in columns.transformers_ if not isinstance(passes[name], str)}
    return {"names": columns.feature_names_in_, "members": members}


def _restore_columns(
    columns: ColumnTransformer, names: np.ndarray, members: dict[str, Any]
) -> None:
    """Fit on an empty row with stand-ins, which is the public way to a fitted state."""
    templates, remainder = columns.transformers, columns.remainder
    stand_ins = [(n, FunctionTransformer() if n in members else m, own) for n, m, own in templates]
    rest = FunctionTransformer() if "remainder" in members else remainder
    n_jobs = columns.n_jobs
    columns.set_params(transformers=stand_ins, remainder=rest, n_jobs=None)
    ColumnTransformer.fit_transform(columns, pd.DataFrame(0.0, [0], names))
    columns.transformers_ = [(n, members.get(n, m), own) for n, m, own in columns.transformers_]
    columns.set_params(transformers=templates, remainder=remainder, n_jobs=n_jobs)
