"""Fitted models as data: a zip of one JSON description and the arrays that it names."""

import importlib
import inspect
import io
import json
import os
import re
import zlib
from importlib.metadata import version
from inspect import Parameter
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from lightgbm import Booster, LGBMClassifier
from lightgbm.basic import LightGBMError
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from succpred.classifiers import StableLGBMClassifier, StoredTrees, unwrapped
from succpred.models._facts import model_facts
from succpred.runtime import written_whole
from succpred.stored import package_of

FORMAT = 2  # as tests/stored counts them: format 1 had only pickles
MAX_BYTES = 2**30  # unpacked

# Beside our own public classes, a file can name these. All they hold is their parameters.
_FOREIGN = {
    name: module
    for module, names in {
        "imblearn.pipeline": ["Pipeline"],
        "lightgbm": ["LGBMClassifier"],
        "sklearn.model_selection": [
            "GroupKFold",
            "KFold",
            "StratifiedGroupKFold",
            "StratifiedKFold",
        ],
        "sklearn.pipeline": ["FeatureUnion"],
    }.items()
    for name in names
}
_SKLEARNS_OWN = ("_skl", "_metadata")
_DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError)


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model as data, which is safe to share and outlives scikit-learn's versions.

    Parameters
    ----------
    model : fitted Pipeline
        A `make_succpred`, `make_protein_model` or `make_detectability_baseline` that is built from
        our encoders and LightGBM. Of a search, the best model is written.
    path : str or path
        The file, by custom ending in `.succpred`. It appears whole or not at all.

    See Also
    --------
    load_model : Reads it back.
    """
    model, arrays = unwrapped(model), list[np.ndarray]()
    check_is_fitted(model)
    facts = model_facts(model)
    description = {
        "format": FORMAT,
        "written_by": f"succpred {version('succpred')}",
        "facts": {
            name: _described(getattr(facts, name), arrays)
            for name in ("modification", "protease", "pos_label")
        },
        "model": _described(model, arrays),
    }
    with written_whole(Path(path)) as file, ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo("model.json"), json.dumps(description, indent=1), ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            np.save(content := io.BytesIO(), array, allow_pickle=False)
            archive.writestr(ZipInfo(f"{number}.npy"), content.getvalue(), ZIP_DEFLATED)


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save_model` wrote. No code from the file is run.

    Parameters
    ----------
    path : str or path
        The file. One that is damaged, is of a newer format or unpacks to over 1 GB is refused.

    Returns
    -------
    fitted Pipeline
        It gives the scores that it gave when it was saved.

    See Also
    --------
    save_model : Writes such a file.
    load_pretrained : The models that ship with succpred.
    """
    with Path(path).open("rb") as file:
        try:
            with ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise ValueError("it unpacks to over 1 GB")
                description = json.loads(archive.read("model.json"))
                if description["format"] <= FORMAT:
                    check_is_fitted(model := _built(description["model"], archive))
                    return model
        except (*_DAMAGE, LightGBMError, RuntimeError, MemoryError, OSError, ImportError) as error:
            raise ValueError(
                f"{path} is damaged, or is not a file that save_model wrote: {error}"
            ) from error
    raise ValueError(
        f"{path} is of format {description['format']}, which is newer than the format {FORMAT} "
        "that this succpred reads. Upgrade succpred."
    )


def _described(value: Any, arrays: list[np.ndarray]) -> Any:
    """Put a value in JSON's terms. Whatever JSON lacks is an object, whose first key says what."""
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | range):
        return [_described(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _described(list(value), arrays)}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"dict": {key: _described(item, arrays) for key, item in value.items()}}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": _described(value.tolist(), arrays)}
    if isinstance(value, np.ndarray | bytes):
        is_bytes = isinstance(value, bytes)
        arrays.append(np.frombuffer(value, np.uint8) if is_bytes else np.asarray(value))
        return {"bytes" if is_bytes else "array": len(arrays) - 1}
    if isinstance(value, np.random.RandomState):
        return {"random": _described(value.get_state(legacy=False), arrays)}
    if isinstance(value, Booster):
        return {"trees": value.model_to_string()}
    if isinstance(value, LGBMClassifier) and value.__sklearn_is_fitted__():
        return _described(StoredTrees(value.booster_.model_to_string()), arrays)
    return _described_object(value, arrays)


def _described_object(value: Any, arrays: list[np.ndarray]) -> dict[str, Any]:
    kind = type(value)
    is_ours = kind.__module__.startswith("succpred.")
    name = f"{package_of(kind) if is_ours else _FOREIGN.get(kind.__name__)}.{kind.__name__}"
    is_allowed = kind in (_class_named(name), Pipeline) and not issubclass(kind, ColumnTransformer)
    if not is_allowed or (isinstance(value, Pipeline) and isinstance(value[-1], LGBMClassifier)):
        raise TypeError(
            f"A model file holds only succpred's own parts and calibrated LightGBM, not this "
            f"{kind.__name__}. Store the model with pickle or skops instead."
        )
    if isinstance(value, LGBMClassifier):
        state = value.get_params()
    elif is_ours and not isinstance(value, Pipeline):
        state = {k: v for k, v in value.__getstate__().items() if not k.startswith(_SKLEARNS_OWN)}
    else:
        state = {key: getattr(value, key) for key in _parameters(kind)}
    output = getattr(value, "_sklearn_output_config", {}).get("transform")
    return {"class": name, "state": _described(state, arrays), "output": output}


def _class_named(name: str) -> type | None:
    module, _, short = name.rpartition(".")
    if _FOREIGN.get(short) == module:
        return getattr(importlib.import_module(module), short)
    if not re.fullmatch(r"succpred\.[a-z]+", module):
        return None
    kind = getattr(importlib.import_module(module), short, None)
    return kind if inspect.isclass(kind) and kind.__module__.startswith("succpred.") else None


def _parameters(kind: type) -> dict[str, Any]:
    """Return the defaults by name, but for a Pipeline's `memory`: that is a folder of pickles."""
    parameters = inspect.signature(kind).parameters
    return {name: found.default for name, found in parameters.items() if name != "memory"}


def _built(value: Any, archive: ZipFile) -> Any:
    match value:
        case list():
            return [_built(item, archive) for item in value]
        case {"tuple": items}:
            return tuple(_built(items, archive))
        case {"dict": items}:
            return {key: _built(item, archive) for key, item in items.items()}
        case {"objects": items}:
            return np.array(_built(items, archive), dtype=object)
        case {"array": number}:
            return np.load(io.BytesIO(archive.read(f"{number}.npy")), allow_pickle=False)
        case {"bytes": number}:
            return _built({"array": number}, archive).tobytes()
        case {"random": state}:
            (random := np.random.RandomState()).set_state(_built(state, archive))
            return random
        case {"trees": text}:
            return Booster(model_str=text)
        case dict():
            return _built_object(value, archive)
    return value


def _built_object(description: dict[str, Any], archive: ZipFile) -> Any:
    kind: Any = _class_named(description["class"])
    if kind is None:
        raise ValueError(f"it names {description['class']!r:.80}, which no model here can hold")
    state = _built(description["state"], archive)
    # Another version of scikit-learn may have more parameters, or fewer.
    if issubclass(kind, LGBMClassifier):
        built = (kind if kind is LGBMClassifier else StableLGBMClassifier)(**state)
    elif issubclass(kind, Pipeline) or not kind.__module__.startswith("succpred."):
        built = kind(**{name: state[name] for name in state.keys() & _parameters(kind)})
    else:
        if issubclass(kind, BaseEstimator):
            state = {k: v for k, v in _parameters(kind).items() if v is not Parameter.empty} | state
        built = kind.__new__(kind)
        getattr(built, "__setstate__", vars(built).update)(state)
    return built.set_output(transform=description["output"]) if description["output"] else built
