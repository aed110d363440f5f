"""One call that compares models honestly."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.parallel import Parallel, delayed

from succpred.classifiers import parts
from succpred.evaluation._folds import outer_folds
from succpred.evaluation._leaks import clear_of_test, unseen_rows
from succpred.evaluation._metrics import METRICS, WeightedMetrics, bootstrap
from succpred.evaluation._report import Evaluation
from succpred.models import model_facts, scores_and_calls
from succpred.pipelines import make_detectability_baseline
from succpred.runtime import progress
from succpred.sites import (
    SitesLike,
    as_frame,
    as_sites,
    check_aligned,
    positive_mask,
    protein_groups,
)

Response = tuple[np.ndarray, np.ndarray | None]  # scores, and calls if there is a threshold


def evaluate(
    models: Any,
    X: SitesLike,
    y: Any,
    *,
    cv: Any = 5,
    groups: Any = None,
    n_repeats: int = 1,
    test: tuple[SitesLike, Any] | None = None,
    baseline: bool = True,
    protease: str | None = None,
    thresholds: Mapping[str, float] | None = None,
    n_bootstrap: int = 1000,
    confidence: float = 0.95,
    pos_label: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Evaluation:
    """Score models on held-out proteins, on the same folds, with intervals.

    Metrics are computed on the pooled held-out scores. Intervals come from a bootstrap over
    proteins, so they cover the choice of test proteins but not the variance of training.

    Parameters
    ----------
    models : model, list of models, or mapping of names to models
        An estimator is cloned and refitted. A `FrozenEstimator`, or an array of another tool's
        scores for the evaluated rows, is taken as given. Proteins that a frozen model knows it was
        trained on are left out for every model, with a warning.
    X : site table or peptides
        The sites.
    y : array-like
        Their labels.
    cv : int or splitter, default=5
        A number means `ProteinKFold`. Unused with `test`.
    groups : str or array-like, default=None
        A column of X, or a value for each site, such as the species or the study. Each group is
        held out whole, and its proteins and their near copies are then kept out of training.
    n_repeats : int, default=1
        Cross-validate this often, on reshuffled folds, and average each metric.
    test : (X, y), default=None
        Fit on X and score these sites. A protein on both sides is an error. Near copies of a few
        test proteins are left out of training, with a warning.
    baseline : bool, default=True
        Add `make_detectability_baseline()` as the last row.
    protease : str, default=None
        The baseline's protease. By default there is a baseline for each that a model follows.
    thresholds : mapping, default=None
        By name, the score from which given scores call a site. Without one, they get only the
        metrics that need no threshold, unless they are all 0 or 1.
    n_bootstrap : int, default=1000
        Resamples for the intervals.
    confidence : float, default=0.95
        The intervals' level.
    pos_label : label, default=None
        The label of modified sites. By default the one that the refitted models name, or else 1.
    n_jobs : int, default=None
        Workers to share the fits.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the baseline and the bootstrap.

    Returns
    -------
    Evaluation
        The metrics, their intervals and the held-out scores.

    See Also
    --------
    ProteinKFold : Folds by protein, or by family.
    encoder_importances : What each encoder of one model is worth.

    Examples
    --------
    >>> from succpred import ProteinKFold, datasets
    >>> X, y = datasets.make_sites()
    >>> evaluate({"oracle": y}, X, y, cv=ProteinKFold(3)).table["status"].to_dict()
    {'oracle': 'as given', 'detectability baseline': 'refitted'}
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence is a fraction, such as 0.95; got {confidence}.")
    if test is not None and (groups is not None or n_repeats != 1):
        raise ValueError("groups= and n_repeats= shape the folds, and with test= there are none.")
    X_test, y_test = (X, y) if test is None else test
    sites = as_sites(X_test)
    check_aligned(X, y)
    check_aligned(X_test, y_test)
    X, X_test, thresholds = as_frame(X), as_frame(X_test), thresholds or {}

    # A clone has forgotten its training, except in its frozen parts.
    named = {n: clone(m) if hasattr(m, "fit") else m for n, m in _named(models).items()}
    if unknown := set(thresholds) - {n for n, m in named.items() if not hasattr(m, "fit")}:
        raise ValueError(f"thresholds= is for given scores, and {sorted(unknown)} are not.")
    estimators = [model for model in named.values() if hasattr(model, "fit")]
    pos_label = _stated_label(estimators, y_test) if pos_label is None else pos_label
    positive, proteins = positive_mask(y_test, pos_label), protein_groups(X_test, sites)
    if baseline:
        proteases = [protease] if protease else [model_facts(m).protease for m in estimators]
        on_peptides = "sequence" not in X_test or "sequence" not in X
        named |= _baselines(named, proteases, on_peptides, pos_label, random_state)
    frozen = {n: [p for p in parts(m) if isinstance(p, FrozenEstimator)] for n, m in named.items()}
    notes = [f"{n}: its training set is unknown." for n in named if not hasattr(named[n], "fit")]
    scored = unseen_rows(frozen, X_test, proteins, notes)
    positive_mask(positive[scored])

    refitted = {n: m for n, m in named.items() if _is_refitted(m)}
    responses = {
        name: [_as_given(name, model, X_test, thresholds.get(name), pos_label)]
        for name, model in named.items()
        if name not in refitted
    }
    if refitted:
        if test is None:
            repeats = outer_folds(cv, X, positive, proteins, groups, n_repeats, random_state)
        else:
            repeats = [[(clear_of_test(X, X_test, notes), np.arange(len(X_test)))]]
        responses |= _held_out(refitted, X, np.asarray(y), X_test, repeats, pos_label, n_jobs)

    X_test, positive = X_test.iloc[scored], positive[scored]
    proteins = np.unique(proteins[scored], return_inverse=True)[1]
    responses = {
        name: [(s[scored], None if c is None else c[scored]) for s, c in responses[name]]
        for name in named
    }
    metrics = {
        name: [WeightedMetrics(positive, *r, X_test.get("protein"), proteins) for r in repeated]
        for name, repeated in responses.items()
    }
    once = np.ones((proteins.max() + 1, 1))
    by_repeat = pd.DataFrame(
        {(name, n): m(once)[0] for name in named for n, m in enumerate(metrics[name])}, METRICS
    ).T.rename_axis(["model", "repeat"])
    table = by_repeat.groupby("model", sort=False).mean().rename_axis(None)
    table.insert(0, "status", ["refitted" if name in refitted else "as given" for name in named])
    return Evaluation(
        table=table,
        scores=pd.DataFrame({name: responses[name][0][0] for name in named}, X_test.index),
        calls=pd.DataFrame({name: responses[name][0][1] for name in named}, X_test.index),
        y=positive,
        confidence=confidence,
        resamples=bootstrap(metrics, len(once), n_bootstrap, random_state),
        by_repeat=by_repeat,
        notes=tuple(notes),
    )


def _named(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return dict(models)
    if isinstance(models, list | tuple) and not all(np.isscalar(model) for model in models):
        return {f"model {number}": model for number, model in enumerate(models, 1)}
    return {"model": models}


def _is_refitted(model: Any) -> bool:
    return hasattr(model, "fit") and not isinstance(model, FrozenEstimator)


def _stated_label(estimators: list[Any], y: Any) -> Any:
    """A frozen model speaks of the labels that it was trained on, so it is asked last."""
    asked = [model for model in estimators if _is_refitted(model)] or estimators
    stated = {model_facts(model).pos_label for model in asked} & set(np.ravel(y).tolist())
    if len(stated) > 1:
        raise ValueError(f"The models disagree on the modified label, {stated}: pass pos_label=.")
    return stated.pop() if stated else None


def _baselines(
    taken: Mapping[str, Any], proteases: list[str], on_peptides: bool, pos_label: Any, seed: Any
) -> dict[str, Any]:
    # Any other protease goes last, where differences are taken from: trypsin is only the default.
    distinct = sorted(set(proteases) or {"trypsin"}, key=lambda name: (name != "trypsin", name))
    baselines = {}
    for protease in distinct:
        name = "detectability baseline" + f", {protease}" * (len(distinct) > 1)
        name += " (peptide only)" * on_peptides
        while name in taken:
            name += "*"
        baselines[name] = make_detectability_baseline(
            protease=protease, pos_label=pos_label, random_state=seed
        )
    return baselines


def _held_out(
    models: dict[str, Any],
    X: pd.DataFrame,
    y: np.ndarray,
    X_test: pd.DataFrame,
    repeats: list[list[Any]],
    pos_label: Any,
    n_jobs: int | None,
) -> dict[str, list[Response]]:
    """Fit each model on every fold, and put each repeat's responses in the order of the rows."""
    tasks = [(m, fold) for m in models.values() for folds in repeats for fold in folds]
    jobs = (
        delayed(_fit_and_score)(model, X.iloc[train], y[train], X_test.iloc[test], pos_label)
        for model, (train, test) in tasks
    )
    done = iter(
        list(progress(Parallel(n_jobs, return_as="generator")(jobs), "Folds", total=len(tasks)))
    )
    responses: dict[str, list[Response]] = {name: [] for name in models}
    for name in models:
        for folds in repeats:
            order = np.argsort(np.concatenate([rows for _, rows in folds]))
            scores, calls = zip(*(next(done) for _ in folds), strict=True)
            responses[name].append((np.concatenate(scores)[order], np.concatenate(calls)[order]))
    return responses


def _fit_and_score(model: Any, X: Any, y: np.ndarray, X_test: Any, pos_label: Any) -> Response:
    return scores_and_calls(clone(model).fit(X, y), X_test, 1 if pos_label is None else pos_label)


def _as_given(name: str, given: Any, X: Any, threshold: float | None, pos_label: Any) -> Response:
    if isinstance(given, FrozenEstimator):
        # It has the labels that it was trained with, which need not be those of y.
        is_silent = model_facts(given).pos_label is None and pos_label in list(given.classes_)
        return scores_and_calls(given, X, pos_label if is_silent else None)
    if isinstance(given, pd.Series) and not given.index.equals(X.index):
        raise ValueError(
            f"The index of {name!r} is not that of the evaluated sites. Reindex it, or pass "
            ".to_numpy() if it is already in their order."
        )
    scores = np.asarray(given, dtype=float)
    if scores.shape != (len(X),) or not np.isfinite(scores).all():
        raise ValueError(f"{name!r} must be a model, or a finite score for each of {len(X)} sites.")
    if threshold is None and np.isin(scores, [0, 1]).all():  # these are calls already
        threshold = 1
    return scores, None if threshold is None else scores >= threshold
