"""Loading the pretrained models, which are all in one model file inside the package."""

from functools import cache
from importlib.resources import as_file, files
from typing import Any, Literal

from imblearn.pipeline import Pipeline

from succpred.models._model_file import load_one_of
from succpred.models._proteome import ProteomeModel
from succpred.names import is_of_other_residues, modification_name

MODIFICATIONS = ["succinylation", "acetylation", "malonylation", "crotonylation", "ubiquitination"]


def load_pretrained(
    input: Literal["protein", "peptide"] = "protein", *, modification: str = "succinylation"
) -> Pipeline:
    """Load the pretrained site model, which ranks the lysines within a modified protein.

    It gives the probability that a study reports each lysine, given that the study reports some
    site in that protein. It was trained without the test proteins of `fetch_hasan` and their
    homologues.

    Tools that clone a model, such as `cross_val_score`, fit it again from scratch. Wrap it in
    `FrozenEstimator` to keep its pretrained weights.

    Read more in the [user guide](../predicting.md) and the [model card](../model-card.md).

    Parameters
    ----------
    input : {"protein", "peptide"}, default="protein"
        "protein" gives the model for site tables, which hold whole proteins. "peptide" gives the
        model for 31-residue windows, such as those that MaxQuant writes.
    modification : str, default="succinylation"
        Succinylation, acetylation, malonylation, crotonylation or ubiquitination.

    Returns
    -------
    Pipeline
        A fitted `make_succpred` model, whose classifier is a `NetworkClassifier`.

    Examples
    --------
    >>> model = load_pretrained(input="peptide")
    >>> model.predict_proba(["__MSVINMTDLDLAGKRVFIRADLNVPVKDG"]).shape
    (1, 2)
    """
    if input not in ("protein", "peptide"):
        raise ValueError(f'input must be "protein" or "peptide"; got {input!r}.')
    return _loaded(pretrained_name(modification, "site" if input == "protein" else "peptide"))


def load_protein_model(*, modification: str = "succinylation") -> Pipeline:
    """Load the pretrained protein model, which predicts whether a protein has any reported site.

    Read more in the [model card](../model-card.md#how-a-lysine-is-scored).

    Parameters
    ----------
    modification : str, default="succinylation"
        As in `load_pretrained`.

    Returns
    -------
    Pipeline
        A fitted `make_protein_model`. Every row of a site table gets its protein's probability.

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> probability = load_protein_model().predict_proba(lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"}))
    >>> bool(probability[0, 1] == probability[1, 1])
    True
    """
    return _loaded(pretrained_name(modification, "protein"))


def load_proteome_model(*, modification: str = "succinylation") -> ProteomeModel:
    """Load the complete pretrained model, which `predict_sites` uses by default.

    Read more in the [model card](../model-card.md#how-a-lysine-is-scored).

    Parameters
    ----------
    modification : str, default="succinylation"
        As in `load_pretrained`.

    Returns
    -------
    ProteomeModel
        The fitted site model and protein model. For succinylation it also has an evidence model,
        which can use published sites and abundances.

    Examples
    --------
    >>> 0.1 < load_proteome_model().threshold_ < 0.3
    True
    """
    return _loaded(pretrained_name(modification, "proteome"))


def lysine_modification(text: str) -> str:
    """Return a modification's standard name. Raise an error if it is not one of lysines."""
    if is_of_other_residues(text):
        raise ValueError(
            f"succpred is for modifications of lysines, but {text} modifies other residues."
        )
    return modification_name(text)


def pretrained_name(modification: str, part: str) -> str:
    """Return a pretrained model's name in the file, or raise an error that lists the choices."""
    if (name := lysine_modification(modification)) not in MODIFICATIONS:
        raise ValueError(
            f"No model of {modification!r} ships with succpred. There are pretrained models of "
            f"{', '.join(MODIFICATIONS)}. For another modification of lysines, train your own "
            "with make_transfer."
        )
    return f"{name}_{part}"


def _loaded(name: str) -> Any:
    with as_file(files("succpred") / "weights" / "shipped.succpred") as path:
        return load_one_of(path, name)


# For internal use only. The public loaders return a new copy each time, which callers may change.
cached_pretrained = cache(_loaded)
