"""IFS-LightGBM (BO), by Zhang et al. 2020."""

from collections.abc import Mapping
from typing import Any

from lightgbm import LGBMClassifier
from skopt.space import Integer, Real

from succpred.classifiers import (
    Choice,
    ProgressBayesSearchCV,
    StableLGBMClassifier,
    lightgbm_classifier,
    with_prevalence_threshold,
)
from succpred.encoders import CKSAAP, PSSM, Disorder, PseAAC
from succpred.pipelines._compose import refuse_unused_sources, site_model
from succpred.profiles import Source
from succpred.runtime import check_lightgbm_parameters, lightgbm_main_names
from succpred.selection import FMeasure, IncrementalFeatureSelector, default_metric
from succpred.splitting import SitePipeline, as_splitter

PAPER_OPTIMUM = {
    "learning_rate": 0.0274,
    "max_depth": 20,
    "max_bin": 10,
    "reg_alpha": 0.9647,
    "data_sample_strategy": "goss",
    "num_leaves": 11,
    "n_estimators": 600,
}

_MOST_TREES = 1000
_EARLY_STOPPING = {"early_stopping_rounds": 10, "learning_rate_factor": 5}
_CANDIDATES_PER_ROUND = 4


def paper_search_space() -> dict[str, Any]:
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


def default_search_space() -> dict[str, Any]:
    """Return the ranges of the default search, which finds `n_estimators` by early stopping."""
    return {
        "learning_rate": Real(0.02, 0.05, "log-uniform"),
        "max_bin": Integer(15, 63, "log-uniform"),
        "reg_alpha": Real(0.01, 3, "log-uniform"),
        "num_leaves": Integer(5, 31, "log-uniform"),
        "colsample_bytree": Real(0.15, 0.6, "log-uniform"),
        "min_child_samples": Integer(5, 50, "log-uniform"),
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
    search_space: Any = None,
    scoring: Any = None,
    modification: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> SitePipeline:
    """Make IFS-LightGBM (BO): 2,501 features, incremental selection and a tuned LightGBM.

    On balanced data, as in the paper, the decision threshold is a probability of 0.5. Where a class
    has under 40% of the training rows, it is the prevalence. After a search or with another
    classifier, the probabilities can be poorly calibrated, so the prevalence is taken on a scale
    that is calibrated in the inner folds. `set_params(classifier__rule=...)` sets another one.

    Read more in the [user guide](../ifs-lightgbm.md), which says where the defaults differ from
    the paper.

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    pssm, disorder : source, default=None
        Where the per-residue tracks come from. By default `PredictedProfiles()`.
    encoders : transformer or list, default=None
        Replaces the four default encoders.
    classifier : classifier, default=None
        Replaces LightGBM, both to score subsets of features and as the last step. An
        `LGBMClassifier` is tuned over the paper's hyperparameters. Any other classifier is tuned
        only if `search_space` is given.
    tune : bool, default=True
        With False there is no search, and the default classifier has the paper's optimum.
    cv : int or splitter, default=3
        The inner folds of the selector and the search. A number means `ProteinKFold`.
    n_iter : int, default=25
        Candidates in the search (Gaussian process, expected improvement). The first 10 are random.
    search_space : dict or "paper", default=None
        The values of each of the classifier's hyperparameters, as `ProgressBayesSearchCV` takes
        them. "paper" has the paper's seven. The default is a faster search with early stopping.
    scoring : str, scorer, list or dict, default=None
        What the selector and the search maximise; the first of several decides. By default the
        F-measure, as in the paper. It is AUROC in the default search, and for a classifier other
        than LightGBM, which may never predict a rare class by itself.
    modification : str, default=None
        The modification that the labels describe, as in `make_succpred`.
    n_jobs : int, default=None
        The number of fits to run in parallel, in the selector and in the search.
    random_state : int, RandomState or None, default=0
        Seeds the inner folds, the search and LightGBM.

    Returns
    -------
    SitePipeline
        An unfitted Pipeline of the steps `sites`, `features`, `select` and `classifier`.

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
    if isinstance(search_space, str) and search_space != "paper":
        raise ValueError(f'search_space must be a dict or "paper"; got {search_space!r}.')
    if type(classifier) is LGBMClassifier:
        classifier = StableLGBMClassifier(**classifier.get_params())
    shared = {"cv": as_splitter(cv, random_state), "n_jobs": n_jobs, "random_state": random_state}

    is_lightgbm = isinstance(classifier, LGBMClassifier | None)
    search = {"n_iter": n_iter, "scoring": scoring, **shared}
    if is_lightgbm and scoring is None:
        scoring = FMeasure()
    # A metric such as the F-measure needs a threshold at which a rare class is predicted.
    needs_threshold = scoring is not None and hasattr(classifier, "predict_proba")
    selector = IncrementalFeatureSelector(
        with_prevalence_threshold(classifier) if needs_threshold else classifier,
        scoring=scoring,
        **shared,
    )
    if not is_lightgbm:
        last = _other_classifier(classifier, search_space if tune else None, search)
    elif tune:
        last = _lightgbm_search(classifier, search_space, search)
    elif classifier is None:
        last = with_prevalence_threshold(lightgbm_classifier(random_state, **PAPER_OPTIMUM))
    else:
        last = with_prevalence_threshold(classifier)
    steps = [("select", selector), ("classifier", last)]
    return site_model(encoders, steps, modification=modification)


def _lightgbm_search(trees: Any, space: Any, options: dict[str, Any]) -> ProgressBayesSearchCV:
    is_default = trees is None and space is None
    if options["scoring"] is None:
        # The default candidates differ by less than the F-measure's noise, and AUROC is steadier.
        options = options | {"scoring": "roc_auc" if is_default else FMeasure()}
    if is_default:
        trees = lightgbm_classifier(options["random_state"], n_estimators=_MOST_TREES)
        space = default_search_space()
        options = options | _EARLY_STOPPING
    elif trees is None:
        trees = lightgbm_classifier(options["random_state"])
    if space is None or space == "paper":
        space = paper_search_space()
        if _samples_rows(trees):  # the user's way stays, and LightGBM refuses GOSS with bagging
            del space["data_sample_strategy"]
    return _search(with_prevalence_threshold(trees), _of_wrapped_trees(space, trees), **options)


def _other_classifier(classifier: Any, space: Any, options: dict[str, Any]) -> Any:
    """Give it a threshold that is learned in the inner folds, and a search if it has a space."""
    has_scores = hasattr(classifier, "predict_proba") or hasattr(classifier, "decision_function")
    if space == "paper":
        raise ValueError(f'search_space="paper" is for LightGBM, and not for {classifier!r}.')
    if space is not None:
        if options["scoring"] is None:
            options = options | {"scoring": default_metric(classifier, n_classes=2)}
        return _search(classifier, space, rule="auto" if has_scores else None, **options)
    if not has_scores:
        return classifier
    return with_prevalence_threshold(classifier).set_params(
        cv=options["cv"], n_jobs=options["n_jobs"]
    )


def _search(estimator: Any, space: Any, scoring: Any, **options: Any) -> ProgressBayesSearchCV:
    is_several = isinstance(scoring, list | tuple | Mapping)
    return ProgressBayesSearchCV(
        estimator,
        space,
        optimizer_kwargs={"base_estimator": "GP", "acq_func": "EI"},
        scoring=scoring,
        refit=next(iter(scoring), True) if is_several else True,
        n_points=_CANDIDATES_PER_ROUND,
        prune=True,
        **options,
    )


def _samples_rows(trees: LGBMClassifier) -> bool:
    """Return whether bagging or GOSS was chosen, under any of LightGBM's names for them."""
    main_names = lightgbm_main_names()
    for name, value in trees.get_params().items():
        match main_names.get(name):
            case "bagging_freq" | "data_sample_strategy" if value:
                return True
            case "boosting" if value in ("goss", "rf", "random_forest"):
                return True
    return False


def _of_wrapped_trees(space: Any, trees: LGBMClassifier) -> Any:
    """Rename LightGBM's parameters, in one space or in a list of spaces and their budgets."""
    if isinstance(space, list | tuple):
        return type(space)(_of_wrapped_trees(item, trees) for item in space)
    if not isinstance(space, dict):
        return space
    check_lightgbm_parameters(trees, space)
    return {f"estimator__{name}": dimension for name, dimension in space.items()}
