"""The models that ship with the library, in one model file."""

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
    """Load the shipped model of which lysines are reported, if the protein is modified at all.

    Whatever clones it, as `cross_val_score` does, refits it; wrap it in `FrozenEstimator` to keep
    it. It was trained without the test proteins of `fetch_hasan` and their homologues.

    Parameters
    ----------
    input : {"protein", "peptide"}, default="protein"
        "peptide" gives the model for 31-residue windows, as MaxQuant writes them.
    modification : str, default="succinylation"
        Or acetylation, malonylation, crotonylation or ubiquitination.

    Returns
    -------
    Pipeline
        A fitted `make_succpred`, whose classifier is a `NetworkClassifier`.

    Examples
    --------
    >>> model = load_pretrained(input="peptide")
    >>> model.predict_proba(["__MSVINMTDLDLAGKRVFIRADLNVPVKDG"]).shape
    (1, 2)
    """
    if input not in ("protein", "peptide"):
        raise ValueError(f'input is "protein" or "peptide"; got {input!r}.')
    return _loaded(shipped_name(modification, "site" if input == "protein" else "peptide"))


def load_protein_model(*, modification: str = "succinylation") -> Pipeline:
    """Load the shipped model of whether a study reports any site in a protein.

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
    >>> chance = load_protein_model().predict_proba(lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"}))
    >>> bool(chance[0, 1] == chance[1, 1])
    True
    """
    return _loaded(shipped_name(modification, "protein"))


def load_proteome_model(*, modification: str = "succinylation") -> ProteomeModel:
    """Load the whole shipped model: of sites, of proteins, and of further evidence.

    Parameters
    ----------
    modification : str, default="succinylation"
        As in `load_pretrained`.

    Returns
    -------
    ProteomeModel

    Examples
    --------
    >>> 0.1 < load_proteome_model().threshold_ < 0.3
    True
    """
    return _loaded(shipped_name(modification, "proteome"))


def lysine_modification(text: str) -> str:
    """Return a modification's usual name, or refuse one that lysines do not carry."""
    if is_of_other_residues(text):
        raise ValueError(
            f"succpred is for modifications of lysines, and {text} is of other residues."
        )
    return modification_name(text)


def shipped_name(modification: str, part: str) -> str:
    """Name a shipped model, or say which there are."""
    if (name := lysine_modification(modification)) not in MODIFICATIONS:
        raise ValueError(
            f"No model of {modification!r} ships with succpred, only of {', '.join(MODIFICATIONS)}."
            " If lysines carry it, train your own with make_transfer."
        )
    return f"{name}_{part}"


def _loaded(name: str) -> Any:
    with as_file(files("succpred") / "weights" / "shipped.succpred") as path:
        return load_one_of(path, name)


shipped_once = cache(_loaded)  # a private copy: what the loaders return is the caller's to change
