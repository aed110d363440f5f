"""What a model is, through any wrapper."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from succpred.sites import SiteIndexer, SitesLike, TrainingSet, as_sites

# Where searches, calibration, ensembles and ColumnTransformer keep what they have fitted.
_FITTED = [
    "best_estimator_",
    "calibrated_classifiers_",
    "estimators_",
    "estimator_",
    "transformers_",
]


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
        What it remembers of its training proteins. Empty if it does not know them.

    See Also
    --------
    model_facts : Returns this.
    """

    protease: str
    pos_label: Any
    modification: str
    training: tuple[TrainingSet, ...]

    def in_training(self, X: SitesLike) -> np.ndarray:
        """Tell for each site whether its window, or a near copy of its protein, was trained on."""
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

    See Also
    --------
    SiteIndexer : The step that records them.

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
    return ModelFacts(
        protease=first("protease", others + indexers, "trypsin").lower(),  # a search tunes encoders
        pos_label=first("pos_label", indexers + others, implied),
        modification=first("modification", indexers, "succinylation"),
        training=tuple(i.training_ for i in indexers if getattr(i, "training_", None) is not None),
    )


def parts(model: Any) -> Iterator[Any]:
    """Yield a model and every estimator inside it, the fitted ones in place of their templates."""
    if isinstance(model, list | tuple):
        for item in model:
            yield from parts(item)
    elif isinstance(model, FrozenEstimator):
        yield from parts(model.estimator)
    elif not isinstance(model, type) and any(hasattr(model, m) for m in ("fit", "predict_proba")):
        yield model
        state = vars(model)
        yield from parts(
            next((state[name] for name in _FITTED if name in state), [*state.values()])
        )
