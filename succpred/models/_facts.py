"""What a model is, through any wrapper."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from succpred.classifiers import members, parts
from succpred.encoders import SiteEncoder
from succpred.names import modification_name
from succpred.sites import SiteIndexer, SitesLike, TrainingSet, as_sites

UNKNOWN_TRAINING = (
    "training set is unknown, so it may include these proteins. A Pipeline remembers it if it "
    "starts with SiteIndexer(), as make_site_pipeline's do."
)


@dataclass(frozen=True)
class ModelFacts:
    """What a model predicts, and what it was trained on.

    Attributes
    ----------
    protease : str
        The protease that its digest follows.
    pos_label : label or None
        The label of modified sites. None if the model does not say.
    modification : str
        What the sites are.
    training : tuple
        What it remembers of its training proteins.
    knows_training : bool
        Whether that covers all its fitted parts.
    unit : {"site", "protein"} or None
        What its scores are about. None if the model does not say.
    cautions : tuple of str
        What whoever predicts with it should know.
    """

    protease: str
    pos_label: Any
    modification: str
    training: tuple[TrainingSet, ...]
    knows_training: bool
    unit: str | None
    cautions: tuple[str, ...]

    def in_training(self, X: SitesLike) -> np.ndarray:
        """Tell for each site whether its window, or a near copy of its protein, was trained on."""
        if not self.knows_training:
            warnings.warn(f"This model's {UNKNOWN_TRAINING}", stacklevel=2)
        sites = as_sites(X)
        return np.any(
            [np.zeros(len(sites), bool), *(t.holds(sites) for t in self.training)], axis=0
        )


def model_facts(model: Any) -> ModelFacts:
    """Ask a model for its protease, positive label, modification and training proteins.

    Parameters
    ----------
    model : estimator
        A Pipeline, or anything that wraps one: a search, `FrozenEstimator`, calibration or a vote.

    Returns
    -------
    ModelFacts
        Where no part of the model says otherwise, trypsin and succinylation.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from succpred import make_succpred
    >>> model_facts(GridSearchCV(make_succpred(protease="glu-c"), {})).protease
    'glu-c'
    """
    found = list(parts(model))
    indexers = [part for part in found if isinstance(part, SiteIndexer)]
    others = [part for part in found if not isinstance(part, SiteIndexer)]

    def first(name: str, among: list[Any], default: Any) -> Any:
        stated = (vars(part).get(name) for part in among)
        return next((value for value in stated if value is not None), default)

    # Without pos_label, an indexer accepts only labels among which 1 is the modified one.
    implied = 1 if any(hasattr(indexer, "columns_") for indexer in indexers) else None
    modification = first("modification_", indexers, first("modification", indexers, None))
    # A product of both kinds of model scores sites. Models of format v2 say only by their encoders.
    units = {indexer.unit for indexer in indexers if indexer.unit} or {
        "protein" if part.describes_protein else ""
        for part in others
        if isinstance(part, SiteEncoder)
    }
    return ModelFacts(
        protease=first("protease", others + indexers, "trypsin").lower(),  # a search tunes encoders
        pos_label=first("pos_label", indexers + others, implied),
        modification=modification_name(modification or "succinylation"),
        training=tuple(i.training_ for i in indexers if getattr(i, "training_", None) is not None),
        knows_training=bool(found) and _knows_training(found[0]),
        unit="site" if "site" in units else "protein" if units == {"protein"} else None,
        cautions=tuple(dict.fromkeys(i.caution for i in indexers if i.caution)),
    )


def check_unit(model: Any, unit: str, argument: str = "model") -> None:
    """Refuse a model of proteins where one of sites is meant, and the reverse."""
    if (own := model_facts(model).unit) not in (unit, None):
        raise ValueError(
            f"{argument}= takes a model of {unit}s, and this one scores {own}s. predict_sites "
            "takes a model of sites as model=, and one of proteins as protein_model=."
        )


def _knows_training(model: Any) -> bool:
    inside = members(model)
    if hasattr(model, "steps") or hasattr(model, "final_estimator"):
        # A part that came fitted did not learn from the same proteins as the rest.
        given = model.get_params()
        if given.get("cv") == "prefit" or FrozenEstimator in map(type, given.values()):
            return False
    if inside and isinstance(inside[0], SiteIndexer):
        return getattr(inside[0], "training_", None) is not None
    # Beside whole models, a bare estimator reads only their scores, as a calibration does.
    models = [part for part in inside if members(part)]
    return bool(models) and all(map(_knows_training, models))
