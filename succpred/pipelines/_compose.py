"""Building a Pipeline from encoders and further steps, as every `make_*` function does."""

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
    """Make a model from your own encoders and steps, with safeguards against data leakage.

    Like the other `make_*` models, it validates X and y, records its training proteins, cross-fits
    the encoders that learn from labels, and keeps each protein's sites together in the inner folds
    of every step.

    Read more in the [user guide](../composing.md#compose-your-own).

    Parameters
    ----------
    encoders : transformer or list
        An encoder, a list of encoders, or anything else that `encoders.encoder_union` accepts.
    *steps : estimator or (str, estimator)
        The steps after the encoders: transformers, samplers and a classifier. Names are used only
        if every step has one; otherwise each step is named after its class, in lower case. The
        steps receive NumPy arrays, unless you call the Pipeline's `set_output`.
    protease : str, default=None
        The protease used in the study. `fit` passes it to every encoder that simulates a digest.
    modification : str, default=None
        The modification that the labels describe. By default it is read from X's column
        `modification`. Without that column it is succinylation.

    Returns
    -------
    SitePipeline
        An unfitted Pipeline of the steps `sites`, `features` and clones of your steps.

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
    # Clone, so that neither this function nor `fit` changes the caller's objects.
    model = clone(SitePipeline([("sites", indexer), ("features", encoder_union(encoders)), *steps]))
    # An encoder whose protease or modification contradicts the model's is an error already here.
    model_settings(model["features"], protease, modification)
    return model


def site_model(encoders: Any, steps: list[tuple[str, Any]], **settings: Any) -> SitePipeline:
    """Make one of succpred's site models. Features keep their names if the last step allows it."""
    model = make_site_pipeline(encoders, *steps, **settings).set_params(sites__unit="site")
    model["features"].set_output(transform="pandas")
    is_ours = isinstance(model[-1], CalibratedThresholdClassifier | ProgressBayesSearchCV)
    if is_ours and accepts_dataframes(model[-1]):
        model.set_output(transform="pandas")
    return model


def refuse_unused_sources(encoders: Any, **sources: Any) -> None:
    """Raise an error if a profile source is given with custom encoders, which would ignore it."""
    if encoders is not None and (given := [k for k, v in sources.items() if v is not None]):
        raise ValueError(
            f"{given[0]}= sets the source of the default encoders. With encoders=, give each "
            "encoder its own source=."
        )
