"""IFS-LightGBM (BO), by Zhang et al. 2020."""

from typing import Any

from imblearn.pipeline import Pipeline
from lightgbm import LGBMClassifier
from skopt.space import Integer, Real

from succpred.classifiers import (
    Choice,
    ProgressBayesSearchCV,
    StableLGBMClassifier,
    check_lightgbm_names,
    cut_at_share,
    lightgbm_classifier,
)
from succpred.encoders import CKSAAP, PSSM, Disorder, PseAAC
from succpred.pipelines._compose import refuse_unused_sources, site_model
from succpred.profiles import Source
from succpred.selection import FMeasure, IncrementalFeatureSelector
from succpred.splitting import as_splitter

PAPER_OPTIMUM = {
    "learning_rate": 0.0274,
    "max_depth": 20,
    "max_bin": 10,
    "reg_alpha": 0.9647,
    "data_sample_strategy": "goss",
    "num_leaves": 11,
    "n_estimators": 600,
}


def default_search_space() -> dict[str, Any]:
    """Return ranges around the paper's optimum; its own ranges are not in the text we have."""
    return {
        "learning_rate": Real(0.01, 0.2, "log-uniform"),
        "max_depth": Integer(3, 30),
        "max_bin": Integer(7, 127, "log-uniform"),
        "reg_alpha": Real(0.001, 10, "log-uniform"),
        "data_sample_strategy": Choice(["bagging", "goss"]),
        "num_leaves": Integer(4, 48, "log-uniform"),
        "n_estimators": Integer(50, 800),
    }


def make_ifs_lightgbm(
    *,
    flank: int = 10,
    pssm: Source | None = None,
    disorder: Source | None = None,
    encoders: Any = None,
    classifier: Any = None,
    tune: bool = True,
    cv: Any = 3,
    n_iter: int = 25,
    search_space: dict[str, Any] | None = None,
    scoring: Any = None,
    modification: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Pipeline:
    """Make IFS-LightGBM (BO): 2,501 features, incremental selection and a tuned LightGBM.

    On balanced data, as in the paper, `predict` cuts at a probability of 0.5. Where a class is
    under 40% of the training rows, it cuts at the share of sites. After a search, whose trees can
    be far too sure, that is the share on a scale calibrated in the inner folds.

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    pssm, disorder : source, default=None
        Where the tracks come from. By default `PredictedProfiles()`.
    encoders : transformer or list, default=None
        Takes the place of the four encoders.
    classifier : classifier, default=None
        Takes LightGBM's place in scoring prefixes and at the end. Unless it is an
        `LGBMClassifier`, it is tuned only if `search_space` is given.
    tune : bool, default=True
        With False there is no search, and the default classifier has the paper's optimum.
    cv : int or splitter, default=3
        The inner folds of the selector and the search. A number means `ProteinKFold`.
    n_iter : int, default=25
        Candidates in the search (Gaussian process, expected improvement). The first 10 are random.
    search_space : dict, default=None
        Dimensions by parameter name, as `BayesSearchCV` takes them.
    scoring : str or scorer, default=None
        What the selector and the search maximise. By default the F-measure.
    modification : str, default=None
        As in `make_succpred`.
    n_jobs : int, default=None
        Workers to share the inner folds.
    random_state : int, RandomState or None, default=0
        Seeds the inner folds, the search and LightGBM.

    Returns
    -------
    Pipeline
        With the steps `sites`, `features`, `select` and `classifier`.

    References
    ----------
    Zhang et al. 2020, doi:10.1155/2020/8858489.

    Examples
    --------
    >>> make_ifs_lightgbm(tune=False)["classifier"].estimator.n_estimators
    600
    """
    refuse_unused_sources(encoders, pssm=pssm, disorder=disorder)
    if encoders is None:
        encoders = [
            PseAAC(flank),
            Disorder(flank, source=disorder),
            CKSAAP(flank),
            PSSM(flank, source=pssm),
        ]
    shared = {
        "scoring": FMeasure() if scoring is None else scoring,
        "cv": as_splitter(cv, random_state),
        "n_jobs": n_jobs,
        "random_state": random_state,
    }
    if type(classifier) is LGBMClassifier:
        classifier = StableLGBMClassifier(**classifier.get_params())
    is_lightgbm = isinstance(classifier, LGBMClassifier | None)
    is_tuned = tune and (is_lightgbm or search_space is not None)
    space = default_search_space() if search_space is None else search_space
    if classifier is None:
        selector = IncrementalFeatureSelector(**shared)
        classifier = cut_at_share(
            lightgbm_classifier(random_state, **{} if tune else PAPER_OPTIMUM)
        )
    else:
        classifier = cut_at_share(classifier) if is_lightgbm else classifier
        selector = IncrementalFeatureSelector(classifier, **shared)
    if is_tuned:
        classifier = ProgressBayesSearchCV(
            classifier,
            _of_wrapped_trees(space) if is_lightgbm else space,
            optimizer_kwargs={"base_estimator": "GP", "acq_func": "EI"},
            n_iter=n_iter,
            **shared,
        )
    steps = [("select", selector), ("classifier", classifier)]
    return site_model(encoders, steps, modification=modification)


def _of_wrapped_trees(space: Any) -> Any:
    """Rename LightGBM's parameters, in one space or in a list of spaces and their budgets."""
    if isinstance(space, list | tuple):
        return type(space)(map(_of_wrapped_trees, space))
    if not isinstance(space, dict):
        return space
    check_lightgbm_names(space)
    return {f"estimator__{name}": dimension for name, dimension in space.items()}
