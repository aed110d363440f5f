"""Fitted models as data: a zip of JSON descriptions and the arrays that they name."""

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

FORMAT = 4  # as tests/stored counts them: format 1 had only pickles
MAX_BYTES = 2**30  # unpacked
_BYTES_PER_VALUE = 200  # what an item of JSON can take once it is parsed and built


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model as data, which runs no code and outlives scikit-learn's versions.

    The file reveals its training set: anyone can test whether a protein was in it, and its trees
    hint at the sites. An SVM stores the features of most of its training rows, `KNNScore` the
    training windows themselves, and `KnownSiteEvidence` its reports. Share a model of an
    unpublished study only as you would share the study.

    Parameters
    ----------
    model : fitted Pipeline or ProteomeModel
        What any `make_*` function gives, or another that is built from our encoders, your own
        columns, our sampler and selector, `MinMaxScaler`, and calibrated LightGBM, our SVM or our
        network. Of a search, also inside a Pipeline, only the best model is written.
    path : str or path
        The file, by custom ending in `.succpred`. It appears whole or not at all.
    """
    save_models({"model": model}, path)


def load_model(path: str | os.PathLike[str], *, allow_external: bool = False) -> Any:
    """Read a model that `save_model` wrote. No code from the file is run.

    Parameters
    ----------
    path : str or path
        The file. One that is damaged, lacks an attribute, is of a newer format or unpacks to over
        1 GB is refused.
    allow_external : bool, default=False
        Accept a model that reaches outside its file, for a language model, a BLAST database or a
        folder of profiles. Without it such a file is refused, with the name of what it would use.

    Returns
    -------
    fitted Pipeline or ProteomeModel
        It gives the scores that it gave when it was saved.
    """
    return load_one_of(path, "model", allow_external)


def save_models(models: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """Write several models to one file, which holds each array once. `load_model` reads "model"."""
    describer, members = Describer(), dict[str, str | bytes]()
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
        members[f"{name}.json"] = json.dumps(description, indent=1)
    members |= {f"{number}.npy": content for content, number in describer.arrays.items()}
    with written_whole(Path(path)) as file, ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)


def load_one_of(path: str | os.PathLike[str], name: str, allow_external: bool = False) -> Any:
    """Read one of the models in a file."""
    with Path(path).open("rb") as file:
        try:
            with ZipFile(file) as archive:
                description = _description(archive, name)
                if description["format"] <= FORMAT:
                    array = cache(lambda member: _array(archive, member))  # however often named
                    model = Builder(array, allow_external, MAX_BYTES)(description["model"])
                    check_fitted_throughout(model)
                    if name == "model":
                        check_is_fitted(model)
                    return model
        except ExternalError as error:
            raise ValueError(
                f"{path} would use something outside itself: {error}. If you trust it to, load it "
                "with allow_external=True, or --allow-external in the command."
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
    size = sum(member.file_size for member in archive.infolist())
    # Other methods unpack without a bound, whatever size the archive states.
    if any(member.compress_type > ZIP_DEFLATED for member in archive.infolist()):
        raise ValueError("it is packed in an unusual way")
    if size <= MAX_BYTES:
        text = _unpacked(archive, f"{name}.json")
        if size + _BYTES_PER_VALUE * sum(map(text.count, b",[{")) <= MAX_BYTES:
            return json.loads(text)
    raise ValueError("it unpacks to over 1 GB")


def _unpacked(archive: ZipFile, member: str) -> bytes:
    with archive.open(member) as file:
        return file.read(archive.getinfo(member).file_size + 1)


def _array(archive: ZipFile, member: str) -> np.ndarray:
    array = np.lib.format.read_array(io.BytesIO(_unpacked(archive, member)), allow_pickle=False)
    if not array.itemsize:  # it could claim any length
        raise ValueError("it holds an array of empty items")
    return array
