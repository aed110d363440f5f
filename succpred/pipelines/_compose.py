"""The steps that every model's Pipeline starts with."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from succpred.classifiers import (
    CalibratedThresholdClassifier,
    ProgressBayesSearchCV,
    accepts_dataframes,
)
from succpred.encoders import encoder_union
from succpred.sites import SiteIndexer
from succpred.splitting import SitePipeline, model_settings


def make_site_pipeline(
    encoders: Any,
    *steps: Any,
    protease: str | None = None,
    modification: str | None = None,
) -> SitePipeline:
    """Make a model of your own steps, with the protections of ours.

    It checks X and y, remembers its training proteins, cross-fits the encoders that learn from
    labels, and gives each row's protein to every step that has inner folds.

    Parameters
    ----------
    encoders : transformer or list
        What `encoders.encoder_union` takes.
    *steps : estimator or (str, estimator)
        What follows: transformers, samplers and a classifier. Unless all are named, each takes its
        class's name in lower case. They get arrays, until you call `set_output`.
    protease : str, default=None
        The protease of the study, which `fit` gives to every encoder that digests.
    modification : str, default=None
        What the sites are. By default what X's column `modification` says, or else succinylation.

    Returns
    -------
    Pipeline
        Of `sites`, `features` and copies of your steps. Not yet fitted.

    Examples
    --------
    >>> import succpred as sp
    >>> from sklearn.naive_bayes import GaussianNB
    >>> list(sp.make_site_pipeline([sp.AAC()], sp.KNNUndersampler(), GaussianNB()).named_steps)
    ['sites', 'features', 'knnundersampler', 'gaussiannb']
    """
    if not all(isinstance(step, tuple) for step in steps):
        steps = make_pipeline(*(s[1] if isinstance(s, tuple) else s for s in steps)).steps
    indexer = SiteIndexer(protease=protease, modification=modification)
    # Cloned, so that nothing here or in fit changes an object that the caller still holds.
    model = clone(SitePipeline([("sites", indexer), ("features", encoder_union(encoders)), *steps]))
    model_settings(model["features"], protease, modification)  # to refuse a contradiction early
    return model


def site_model(encoders: Any, steps: list[tuple[str, Any]], **facts: Any) -> SitePipeline:
    """Make one of our models, whose features have names where its last step can take them."""
    model = make_site_pipeline(encoders, *steps, **facts).set_params(sites__unit="site")
    model["features"].set_output(transform="pandas")
    is_ours = isinstance(model[-1], CalibratedThresholdClassifier | ProgressBayesSearchCV)
    if is_ours and accepts_dataframes(model[-1]):
        model.set_output(transform="pandas")
    return model


def refuse_unused_sources(encoders: Any, **sources: Any) -> None:
    """A source beside custom encoders would be ignored, and the default stand in for it."""
    if encoders is not None and (given := [k for k, v in sources.items() if v is not None]):
        raise ValueError(
            f"{given[0]}= sets the source of the default encoders. With encoders=, give each "
            "encoder its own source=."
        )
