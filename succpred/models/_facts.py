"""Reading a model's metadata, such as its modification and training set, through any wrapper."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from succpred.classifiers import sub_estimators, walk_estimators
from succpred.encoders import SiteEncoder
from succpred.names import modification_name
from succpred.sites import (
    DEFAULT_MODIFICATION,
    SiteIndexer,
    Sites,
    SitesLike,
    TrainingSet,
    as_frame,
    as_sites,
    is_table,
)
from succpred.stored import is_ours, stored_pos_label


@dataclass(frozen=True)
class ModelFacts:
    """What a model predicts and what it was trained on, as returned by `model_facts`.

    Read more in the [user guide](../composing.md#inspect-a-model).

    Attributes
    ----------
    protease : str
        The protease whose digest the model's encoders simulate.
    pos_label : label or None
        The label of modified sites. It is 1 for a fitted site model, unless release 0.3.0 or
        earlier stored the model with other labels. None if it is unknown.
    modification : str
        The modification that the model predicts.
    training : tuple
        The model's records of its training proteins, which `in_training` searches.
    knows_training : bool
        Whether those records cover every fitted part of the model.
    unit : {"site", "protein"} or None
        Whether the model scores sites or whole proteins. None if it is unknown.
    cautions : tuple of str
        Warnings that are stored with the model, and that `predict_sites` issues.
    whole_proteome : bool
        Whether the model's score includes the probability that the protein is modified at all. This
        holds for a `ProteomeModel`, and if over a third of the training proteins had no site.
    """

    protease: str
    pos_label: Any
    modification: str
    training: tuple[TrainingSet, ...]
    knows_training: bool
    unit: str | None
    cautions: tuple[str, ...]
    whole_proteome: bool = False

    def in_training(self, X: SitesLike) -> pd.arrays.BooleanArray:
        """Check whether each site's window, its protein or a near-duplicate was used in training.

        Parameters
        ----------
        X : site table or peptides
            The sites. Peptides are also compared by the accession in their column `protein`.

        Returns
        -------
        BooleanArray of shape (n_sites,)
            Where the answer is unknown, the value is missing and a warning is issued.
        """
        names = as_frame(X).get("protein") if is_table(X) else None
        is_in_training = training_rows(self, as_sites(X), names)
        if is_in_training.isna().any():
            warnings.warn(f"This model {unknown_training_reason(self)}", stacklevel=2)
        return is_in_training


def training_rows(
    facts: ModelFacts, sites: Sites, names: pd.Series | None
) -> pd.arrays.BooleanArray:
    """Return the result of `ModelFacts.in_training` for validated sites, without its warning."""
    is_in_training = pd.array(np.zeros(len(sites), dtype=bool), dtype="boolean")
    if not facts.knows_training:
        is_in_training[:] = pd.NA
    for training in facts.training:
        is_in_training |= training.holds(sites, names)
    return is_in_training


def unknown_training_reason(facts: ModelFacts) -> str:
    """Explain why `in_training` has missing values, as a sentence that lacks only its subject."""
    if facts.knows_training:
        width = 2 * max(training.flank for training in facts.training) + 1
        return (
            f"may have been trained on these sites: it needs peptides of {width} residues or more "
            "to recognise them."
        )
    return (
        "may have been trained on these proteins: its training set is unknown. A Pipeline "
        "records its training set if its first step is SiteIndexer(), as in make_site_pipeline."
    )


def model_facts(model: Any) -> ModelFacts:
    """Return a model's metadata, including its modification, protease and training proteins.

    Read more in the [user guide](../composing.md#inspect-a-model).

    Parameters
    ----------
    model : estimator
        A Pipeline, or an estimator that contains Pipelines, such as a search, `FrozenEstimator`,
        `CalibratedClassifierCV` or `VotingClassifier`. It may be unfitted.

    Returns
    -------
    ModelFacts
        The protease is trypsin and the modification succinylation, unless the model names others.

    Raises
    ------
    ValueError
        If the model's parts predict different modifications.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from succpred import make_succpred
    >>> model_facts(GridSearchCV(make_succpred(protease="glu-c"), {})).protease
    'glu-c'
    """
    found = list(walk_estimators(model))
    indexers = _indexers(found)
    label = stated_pos_label(model)
    if label is None and any(hasattr(indexer, "columns_") for indexer in indexers):
        label = 1
    return ModelFacts(
        protease=protease_of(model),
        pos_label=label,
        modification=stated_modification(model) or DEFAULT_MODIFICATION,
        training=tuple(i.training_ for i in indexers if getattr(i, "training_", None) is not None),
        knows_training=bool(found) and _knows_training(found[0]),
        unit=_unit(found),
        cautions=cautions_of(model),
        whole_proteome=scores_whole_proteome(model),
    )


def scores_whole_proteome(model: Any) -> bool:
    """Return whether a model's score includes the probability that the protein is modified."""
    return any(getattr(part, "whole_proteome_", False) for part in walk_estimators(model))


def stated_pos_label(model: Any) -> Any:
    """Return a model's own `pos_label`, if any. succpred's have one only up to format v3."""
    found = list(walk_estimators(model))
    indexers = _indexers(found)
    fitted = [part for part in found if any(name.endswith("_") for name in vars(part))]
    labels = [stored_pos_label(part) for part in [*_indexers(fitted), *fitted]]
    if not indexers:  # not a site model, but a wrapper like FixedThresholdClassifier may have one
        labels += [vars(part).get("pos_label") for part in found if not is_ours(part)]
    return next((label for label in labels if label is not None), None)


def stated_modification(model: Any) -> str | None:
    """Return the modification that a model was given or fitted on, if any."""
    found = list(walk_estimators(model))
    indexers = _indexers(found)
    # A protein model may be borrowed from another modification, so the site models decide.
    for owners in (
        [indexer for indexer in indexers if indexer.unit != "protein"],
        indexers,
        [
            part
            for part in found
            if isinstance(part, SiteEncoder) and hasattr(part, "modification_")
        ],
    ):
        stated = [vars(owner).get("modification_") or owner.modification for owner in owners]
        names = sorted({modification_name(name) for name in stated if name})
        if len(names) > 1:
            raise ValueError(
                f"The parts of this model predict different modifications ({', '.join(names)}). "
                "Combine only models of the same modification."
            )
        if names:
            return names[0]
    return None


def protease_of(model: Any) -> str:
    """Return the protease whose digest a model's encoders simulate."""
    found = list(walk_estimators(model))
    indexers = _indexers(found)
    # The encoders inside `PretrainedScores` belong to the pretrained network, so ignore them.
    skipped = indexers + [
        p for part in found if isinstance(part, SiteEncoder) for p in sub_estimators(part)
    ]
    states = [vars(part) for part in found if not any(part is other for other in skipped)]
    used = _lower(state.get("protease_", state.get("protease")) for state in states)
    given = _lower(vars(indexer).get("protease_") for indexer in indexers)
    if given and used and given[0] not in used:
        raise ValueError(
            f"This model's SiteIndexer has protease={given[0]!r}, but its encoders digested with "
            f"{used[0]}: a plain Pipeline does not pass it on. Build it with make_site_pipeline."
        )
    unfitted = _lower(i.protease for i in indexers if not hasattr(i, "columns_"))
    stored = _lower(indexer.protease for indexer in indexers)
    return next(iter(given + unfitted + used + stored), "trypsin")


def cautions_of(model: Any) -> tuple[str, ...]:
    """Return the distinct warnings that are stored with a model, or with a list of models."""
    return tuple(dict.fromkeys(i.caution for i in _indexers(walk_estimators(model)) if i.caution))


def check_unit(model: Any, unit: str, argument: str = "model") -> None:
    """Raise a ValueError if a protein model is given in place of a site model, or the reverse."""
    if (own := _unit(list(walk_estimators(model)))) not in (unit, None):
        raise ValueError(
            f"{argument}= takes a model of {unit}s, and this one scores {own}s. predict_sites "
            "takes a model of sites as model=, and one of proteins as protein_model=."
        )


def _indexers(found: Iterable[Any]) -> list[SiteIndexer]:
    return [part for part in found if isinstance(part, SiteIndexer)]


def _lower(names: Iterable[Any]) -> list[str]:
    return [name.lower() for name in names if isinstance(name, str)]


def _unit(found: list[Any]) -> str | None:
    # A model that combines both kinds scores sites. Models of format v2 have no `unit`, so it is
    # inferred from their encoders.
    units = {indexer.unit for indexer in _indexers(found) if indexer.unit} or {
        "protein" if part.describes_protein else ""
        for part in found
        if isinstance(part, SiteEncoder)
    }
    return "site" if "site" in units else "protein" if units == {"protein"} else None


def _knows_training(model: Any) -> bool:
    """Return whether the model's `SiteIndexer` steps record all the data that it learned from."""
    inside = sub_estimators(model)
    if hasattr(model, "steps") or hasattr(model, "final_estimator"):
        # A part that was already fitted may have learned from other proteins than the rest.
        given = model.get_params()
        if given.get("cv") == "prefit" or FrozenEstimator in map(type, given.values()):
            return False
    if inside and isinstance(inside[0], SiteIndexer):
        return getattr(inside[0], "training_", None) is not None
    # A simple estimator next to whole models, such as a calibrator, reads only their scores.
    models = [part for part in inside if sub_estimators(part)]
    return bool(models) and all(map(_knows_training, models))
