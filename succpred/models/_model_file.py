"""Model files: zip archives of a JSON description of each model, and the arrays that it uses."""

import io
import json
import os
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from succpred.classifiers import underlying_model
from succpred.models._attributes import check_fitted_throughout
from succpred.models._description import Builder, Describer, ExternalError
from succpred.models._facts import model_facts
from succpred.runtime import written_whole

FORMAT = 4  # numbered like the folders of tests/stored; format 1 had only pickles
MAX_BYTES = 2**30  # unpacked
_BYTES_PER_VALUE = 200  # the memory that one JSON value may take after it is parsed and built


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Save a fitted model to a file that holds only data, and that later versions can load.

    Unlike a pickle, the file runs no code when it is loaded, and does not depend on the version of
    scikit-learn.

    The file reveals information about its training set. Anyone can test whether a protein was in
    it, and the trees partly reveal which sites were modified. An SVM stores the features of most of
    its training rows, `KNNScore` stores the training windows, and `KnownSiteEvidence` stores its
    reports of sites. Share a model of an unpublished study only where you would share the study.

    Read more in the [user guide](../composing.md#store-a-model).

    Parameters
    ----------
    model : fitted Pipeline or ProteomeModel
        The result of any `make_*` function, or another model that is built from succpred's
        encoders, sampler and selector, your own columns, `MinMaxScaler`, and one of these
        classifiers: LightGBM inside a `CalibratedThresholdClassifier`, `MatrixSVC` or
        `NetworkClassifier`. Of a search, even inside a Pipeline, only the best model is saved.
    path : str or path
        The file to write, by convention ending in `.succpred`. It is written atomically, so a
        failure leaves no partial file.
    """
    save_models({"model": model}, path)


def load_model(path: str | os.PathLike[str], *, allow_external: bool = False) -> Any:
    """Load a model that `save_model` wrote. No code from the file is run.

    Read more in the [user guide](../composing.md#store-a-model).

    Parameters
    ----------
    path : str or path
        The model file.
    allow_external : bool, default=False
        Accept a model that uses something outside its file: a language model, a BLAST database or
        a folder of profiles. If False, such a file raises an error that names what it would use.

    Returns
    -------
    fitted Pipeline or ProteomeModel
        It gives the same scores as when it was saved.

    Raises
    ------
    ValueError
        If the file is damaged, lacks an attribute, has a newer format, unpacks to over 1 GB, or
        needs `allow_external`.
    """
    return load_one_of(path, "model", allow_external)


def save_models(models: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """Save several named models to one file, storing shared arrays only once.

    `load_model` reads the one that is named "model".
    """
    describer, entries = Describer(), dict[str, str | bytes]()
    for name, given in models.items():
        if isinstance(model := underlying_model(given), BaseEstimator):
            check_is_fitted(model)
        try:
            check_fitted_throughout(model)
        except ValueError as error:
            raise NotFittedError(f"The model is only partly fitted: {error}.") from None
        facts = vars(model_facts(model))
        description = {
            "format": FORMAT,
            "written_by": f"succpred {version('succpred')}",
            "facts": {k: describer(facts[k]) for k in ("modification", "protease", "pos_label")},
            "model": describer(model),
        }
        entries[f"{name}.json"] = json.dumps(description, indent=1)
    entries |= {f"{number}.npy": content for content, number in describer.arrays.items()}
    with written_whole(Path(path)) as file, ZipFile(file, "w") as archive:
        for name, content in entries.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)


def load_one_of(path: str | os.PathLike[str], name: str, allow_external: bool = False) -> Any:
    """Load the model with this name from a file of several."""
    with Path(path).open("rb") as file:
        try:
            with ZipFile(file) as archive:
                description = _description(archive, name)
                if description["format"] <= FORMAT:
                    array = cache(lambda entry: _array(archive, entry))  # read each only once
                    model = Builder(array, allow_external, MAX_BYTES)(description["model"])
                    check_fitted_throughout(model)
                    if name == "model":
                        check_is_fitted(model)
                    return model
        except ExternalError as error:
            raise ValueError(
                f"{path} would use something outside itself: {error}. If you trust the file, load "
                "it with allow_external=True, or --allow-external on the command line."
            ) from None
        except Exception as error:  # zip, JSON, NumPy and each class report damage in their own way
            raise ValueError(
                f"{path} is damaged, or is not a file that save_model wrote: {error}"
            ) from error
    raise ValueError(
        f"{path} is of format {description['format']}, which is newer than the format {FORMAT} "
        "that this succpred reads. Upgrade succpred."
    )


def _description(archive: ZipFile, name: str) -> Any:
    size = sum(entry.file_size for entry in archive.infolist())
    # Compression methods other than deflate can expand without limit, whatever size is declared.
    if any(entry.compress_type > ZIP_DEFLATED for entry in archive.infolist()):
        raise ValueError("it uses an unsupported compression method")
    if size <= MAX_BYTES:
        text = _unpacked(archive, f"{name}.json")
        if size + _BYTES_PER_VALUE * sum(map(text.count, b",[{")) <= MAX_BYTES:
            return json.loads(text)
    raise ValueError("it unpacks to over 1 GB")


def _unpacked(archive: ZipFile, entry: str) -> bytes:
    with archive.open(entry) as file:
        return file.read(archive.getinfo(entry).file_size + 1)


def _array(archive: ZipFile, entry: str) -> np.ndarray:
    array = np.lib.format.read_array(io.BytesIO(_unpacked(archive, entry)), allow_pickle=False)
    if not array.itemsize:  # it could declare any length, and still pass the size limit
        raise ValueError("it holds an array of empty items")
    return array
