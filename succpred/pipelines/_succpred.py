"""Our own models: of sites, of proteins, and the baseline that they must beat."""

from typing import Any

from imblearn.pipeline import Pipeline

from succpred.classifiers import CalibratedThresholdClassifier, regularised_trees
from succpred.encoders import (
    PeptideComposition,
    ProteinComposition,
    ProteinSize,
    TrypticContext,
    WindowProperties,
)
from succpred.pipelines._compose import site_model
from succpred.splitting import as_splitter


def usual_encoders() -> list[Any]:
    """Make the encoders of `make_succpred`."""
    return [TrypticContext(), PeptideComposition(), WindowProperties(), ProteinComposition()]


def make_succpred(
    *,
    protease: str | None = None,
    encoders: Any = None,
    classifier: Any = None,
    cv: Any = 3,
    modification: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Pipeline:
    """Make our own site model: LightGBM on the window, the digested peptide and the protein.

    It fits any lysine modification, on proteins or on peptides of 21 residues or more. The steps
    are `sites`, `features` and `classifier`, which calibrates the probabilities and learns the
    threshold of `predict` on inner folds.

    Parameters
    ----------
    protease : str, default=None
        The protease of the study that found the sites, for every encoder that digests; see
        `TrypticContext`. By default the encoders' own, which is trypsin.
    encoders : transformer or list, default=None
        Takes the place of the four encoders.
    classifier : classifier, default=None
        Takes the place of LightGBM.
    cv : int or splitter, default=3
        The inner folds. A number means `ProteinKFold`.
    modification : str, default=None
        What the sites are. By default what X's column `modification` says, or else succinylation.
    n_jobs : int, default=None
        Workers to share the inner folds.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the trees.

    Returns
    -------
    Pipeline
        Not yet fitted.

    See Also
    --------
    make_detectability_baseline : What it has to beat.
    load_pretrained : One that is already fitted.

    Examples
    --------
    >>> list(make_succpred().named_steps)
    ['sites', 'features', 'classifier']
    """
    if classifier is None:
        size = {"n_estimators": 500, "num_leaves": 20, "learning_rate": 0.04}
        # The usual features give the same trees a fifth sooner if LightGBM keeps them dense.
        classifier = regularised_trees(random_state, is_enable_sparse=encoders is not None, **size)
    encoders = usual_encoders() if encoders is None else encoders
    last = CalibratedThresholdClassifier(
        classifier, cv=as_splitter(cv, random_state), n_jobs=n_jobs
    )
    facts = {"protease": protease, "modification": modification}
    return site_model(encoders, [("classifier", last)], **facts)


def make_protein_model(
    *,
    encoders: Any = None,
    classifier: Any = None,
    cv: Any = 5,
    modification: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Pipeline:
    """Make a model of whether a protein is modified at all: LightGBM on `ProteinComposition`.

    `label_proteins` builds its X and y.

    Parameters
    ----------
    encoders : transformer or list, default=None
        Takes the place of `ProteinComposition`.
    classifier : classifier, default=None
        Takes the place of LightGBM.
    cv : int or splitter, default=5
    modification, n_jobs : default=None
    random_state : int, RandomState or None, default=0
        These are as in `make_succpred`.

    Returns
    -------
    Pipeline
        Not yet fitted.

    Examples
    --------
    >>> make_protein_model()["classifier"].estimator.n_estimators
    300
    """
    if classifier is None:
        classifier = regularised_trees(
            random_state, n_estimators=300, num_leaves=12, colsample_bytree=0.3
        )
    return make_succpred(
        encoders=[ProteinComposition()] if encoders is None else encoders,
        classifier=classifier,
        cv=cv,
        modification=modification,
        n_jobs=n_jobs,
        random_state=random_state,
    ).set_params(sites__unit="protein")


def make_detectability_baseline(
    *,
    protease: str | None = None,
    encoders: Any = None,
    classifier: Any = None,
    cv: Any = 3,
    modification: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Pipeline:
    """Make the baseline that knows no chemistry: LightGBM on `TrypticContext` and `ProteinSize`.

    It scores what the instrument can see and how the benchmark was built. On peptides it has the
    tryptic context alone.

    Parameters
    ----------
    protease : str, default=None
        As in `make_succpred`.
    encoders : transformer or list, default=None
        Takes the place of the two encoders.
    classifier : classifier, default=None
        Takes the place of LightGBM.
    cv : int or splitter, default=3
    modification, n_jobs : default=None
    random_state : int, RandomState or None, default=0
        These are as in `make_succpred`.

    Returns
    -------
    Pipeline
        Not yet fitted.

    Examples
    --------
    >>> len(make_detectability_baseline()["features"].transformer_list)
    2
    """
    if classifier is None:
        classifier = regularised_trees(
            random_state, n_estimators=120, num_leaves=24, learning_rate=0.1, colsample_bytree=0.4
        )
    return make_succpred(
        protease=protease,
        encoders=[TrypticContext(), ProteinSize()] if encoders is None else encoders,
        classifier=classifier,
        cv=cv,
        modification=modification,
        n_jobs=n_jobs,
        random_state=random_state,
    )
