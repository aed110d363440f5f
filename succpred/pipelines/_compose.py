"""The steps that every model's Pipeline starts with."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from succpred.classifiers import (
    CalibratedThresholdClassifier,
    ProgressBayesSearchCV,
    parts,
    takes_tables,
)
from succpred.encoders import encoder_union
from succpred.sites import SiteIndexer
from succpred.splitting import SitePipeline


def make_site_pipeline(
    encoders: Any,
    *steps: Any,
    pos_label: Any = None,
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
    pos_label : label, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    protease : str, default=None
        The protease of the study, for every encoder that digests.
    modification : str, default=None
        What the sites are. By default what X says, as `read_sites` makes it, or succinylation.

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
    indexer = SiteIndexer(pos_label=pos_label, protease=protease, modification=modification)
    # Cloned, so that nothing here or in fit changes an object that the caller still holds.
    model = clone(SitePipeline([("sites", indexer), ("features", encoder_union(encoders)), *steps]))
    model["features"].digest_with(protease)
    for part in parts(model):
        if isinstance(part, CalibratedThresholdClassifier) and part.pos_label is None:
            part.set_params(pos_label=pos_label)
    return model


def site_model(encoders: Any, steps: list[tuple[str, Any]], **facts: Any) -> SitePipeline:
    """Make one of our models, whose features have names where its last step can take them."""
    model = make_site_pipeline(encoders, *steps, **facts).set_params(sites__unit="site")
    model["features"].set_output(transform="pandas")
    is_ours = isinstance(model[-1], CalibratedThresholdClassifier | ProgressBayesSearchCV)
    if is_ours and takes_tables(model[-1]):
        model.set_output(transform="pandas")
    return model


def refuse_unused_sources(encoders: Any, **sources: Any) -> None:
    """A source beside custom encoders would be ignored, and the default stand in for it."""
    if encoders is not None and (given := [k for k, v in sources.items() if v is not None]):
        raise ValueError(
            f"{given[0]}= sets the source of the default encoders. With encoders=, give each "
            "encoder its own source=."
        )
