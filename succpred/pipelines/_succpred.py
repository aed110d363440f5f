"""succpred's own models: the site model, the protein model and the detectability baseline."""

from typing import Any

from succpred.classifiers import CalibratedThresholdClassifier, regularised_trees
from succpred.encoders import (
    PeptideComposition,
    ProteinComposition,
    ProteinSize,
    TrypticContext,
    WindowProperties,
)
from succpred.pipelines._compose import site_model
from succpred.splitting import SitePipeline, as_splitter


def default_encoders() -> list[Any]:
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
) -> SitePipeline:
    """Make succpred's site model: LightGBM on features of the window, the peptide and the protein.

    It can be fitted to any lysine modification, on whole proteins or on peptides of 21 residues or
    more. Its last step calibrates the probabilities and learns the decision threshold of `predict`
    on inner folds.

    Read more in the [user guide](../training.md#which-model-to-use).

    Parameters
    ----------
    protease : str, default=None
        The protease used in the study that found the sites; `TrypticContext` lists the choices. It
        is passed to every encoder that simulates a digest. By default each encoder keeps its own,
        which is trypsin unless you set another.
    encoders : transformer or list, default=None
        Replaces the default encoders: `TrypticContext`, `PeptideComposition`, `WindowProperties`
        and `ProteinComposition`.
    classifier : classifier, default=None
        Replaces LightGBM. It is still wrapped in a `CalibratedThresholdClassifier`.
    cv : int or splitter, default=3
        The inner folds, for the calibration and the threshold. A number means `ProteinKFold`.
    modification : str, default=None
        The modification that the labels describe. By default it is read from X's column
        `modification`. Without that column it is succinylation.
    n_jobs : int, default=None
        The number of inner folds to fit in parallel.
    random_state : int, RandomState or None, default=0
        Seeds the inner folds and LightGBM.

    Returns
    -------
    SitePipeline
        An unfitted Pipeline of the steps `sites`, `features` and `classifier`.

    See Also
    --------
    make_detectability_baseline : The baseline to compare it with.
    load_pretrained : A site model that is already fitted.

    Examples
    --------
    >>> list(make_succpred().named_steps)
    ['sites', 'features', 'classifier']
    """
    if classifier is None:
        size = {"n_estimators": 500, "num_leaves": 20, "learning_rate": 0.04}
        # On the default features, dense storage gives the same trees in a fifth less time.
        classifier = regularised_trees(random_state, is_enable_sparse=encoders is not None, **size)
    encoders = default_encoders() if encoders is None else encoders
    last = CalibratedThresholdClassifier(
        classifier, cv=as_splitter(cv, random_state), n_jobs=n_jobs
    )
    settings = {"protease": protease, "modification": modification}
    return site_model(encoders, [("classifier", last)], **settings)


def make_protein_model(
    *,
    encoders: Any = None,
    classifier: Any = None,
    cv: Any = 5,
    modification: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> SitePipeline:
    """Make a model of whether a protein has any modified site: LightGBM on `ProteinComposition`.

    Use `label_proteins` to build its X and y, which have one row for each protein.

    Read more in the [user guide](../training.md#a-model-of-a-whole-proteome).

    Parameters
    ----------
    encoders : transformer or list, default=None
        Replaces the default encoder, `ProteinComposition`.
    classifier : classifier, default=None
        Replaces LightGBM. It is still wrapped in a `CalibratedThresholdClassifier`.
    cv : int or splitter, default=5
        The inner folds, for the calibration and the threshold. A number means `ProteinKFold`.
    modification : str, default=None
        The modification that the labels describe, as in `make_succpred`.
    n_jobs : int, default=None
        The number of inner folds to fit in parallel.
    random_state : int, RandomState or None, default=0
        Seeds the inner folds and LightGBM.

    Returns
    -------
    SitePipeline
        An unfitted Pipeline of the steps `sites`, `features` and `classifier`.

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
) -> SitePipeline:
    """Make a baseline model that predicts sites from their detectability, not their chemistry.

    It is LightGBM on `TrypticContext` and `ProteinSize`. Its score shows how much of a data set is
    explained by which peptides mass spectrometry can detect, and by how the data set was built. On
    peptides, only `TrypticContext` gives features.

    Read more in the [user guide](../evaluation.md#beat-the-baseline).

    Parameters
    ----------
    protease : str, default=None
        The protease used in the study, as in `make_succpred`.
    encoders : transformer or list, default=None
        Replaces the two default encoders.
    classifier : classifier, default=None
        Replaces LightGBM. It is still wrapped in a `CalibratedThresholdClassifier`.
    cv : int or splitter, default=3
        The inner folds, for the calibration and the threshold. A number means `ProteinKFold`.
    modification : str, default=None
        The modification that the labels describe, as in `make_succpred`.
    n_jobs : int, default=None
        The number of inner folds to fit in parallel.
    random_state : int, RandomState or None, default=0
        Seeds the inner folds and LightGBM.

    Returns
    -------
    SitePipeline
        An unfitted Pipeline of the steps `sites`, `features` and `classifier`.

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
