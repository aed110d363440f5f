"""One call that compares models honestly."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from succpred.classifiers import members
from succpred.evaluation._fitting import held_out
from succpred.evaluation._folds import by_repeat, group_labels, outer_folds
from succpred.evaluation._given import as_given
from succpred.evaluation._leaks import clear_of_test, shared_rows, unseen_rows
from succpred.evaluation._metrics import Scored
from succpred.evaluation._report import Evaluation
from succpred.models import protease_of, stated_pos_label
from succpred.pipelines import make_detectability_baseline
from succpred.sites import (
    SitesLike,
    as_frame,
    as_sites,
    check_aligned,
    checked_weights,
    modifications_in,
    positive_mask,
    protein_groups,
)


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
    specificity: float | Sequence[float] = 0.9,
    params: Mapping[str, Any] | None = None,
    return_estimator: bool = False,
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
        An estimator is cloned and refitted. A `FrozenEstimator` is taken as given, and so are
        another tool's scores: a table of `protein`, `position` and `score`, or an array in the
        order of the evaluated rows. Sites that a table lacks, and proteins that a frozen model was
        trained on, are left out for every model, with a warning.
    X : site table or peptides
        The sites.
    y : array-like
        Their labels.
    cv : int or splitter, default=5
        A number means `ProteinKFold`. Unused with `test`.
    groups : str or array-like, default=None
        A column of X, or a value for each site, such as the species or the study. Each group is
        held out whole, and its proteins and their near copies are then kept out of training.
        With `test`, they are the groups of its sites, and serve only for `by_group`.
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
    specificity : float or list of float, default=0.9
        Report the highest sensitivity at which this specificity is reached.
    params : mapping, default=None
        Arguments of each model's `fit`, such as `{"sample_weight": weights}`. Those with a value
        for each site follow the folds. The baseline gets only the weights, and the metrics none.
    return_estimator : bool, default=False
        Keep each fold's fitted models, as `estimators`.
    n_bootstrap : int, default=1000
        Resamples for the intervals and p-values.
    confidence : float, default=0.95
        The intervals' level.
    pos_label : label, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans. Models are
        fitted on labels of 0 and 1.
    n_jobs : int, default=None
        Workers to share the fits. By default, on small data, our own trees get a core each.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the baseline and the bootstrap.

    Returns
    -------
    Evaluation
        The metrics, their intervals and the held-out scores.

    Examples
    --------
    >>> from succpred import ProteinKFold, datasets
    >>> X, y = datasets.make_sites()
    >>> evaluate({"oracle": y}, X, y, cv=ProteinKFold(3)).table["status"].to_dict()
    {'oracle': 'as given', 'detectability baseline': 'refitted'}
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence is a fraction, such as 0.95; got {confidence}.")
    levels = list(dict.fromkeys(np.ravel(specificity).tolist()))
    if not all(0 < level <= 1 for level in levels):
        raise ValueError(f"specificity is a fraction, such as 0.9; got {specificity}.")
    if test is not None and n_repeats != 1:
        raise ValueError("n_repeats= reshuffles the folds, and with test= there are none.")
    X_test, y_test = (X, y) if test is None else test
    sites = as_sites(X_test)
    check_aligned(X, y)
    check_aligned(X_test, y_test)
    X, X_test, thresholds = as_frame(X), as_frame(X_test), thresholds or {}
    groups = None if groups is None else group_labels(X_test, groups)

    # A clone has forgotten its training, except in its frozen parts.
    named = {n: clone(m) if hasattr(m, "fit") else m for n, m in _named(models).items()}
    if unknown := set(thresholds) - {n for n, m in named.items() if not hasattr(m, "fit")}:
        raise ValueError(f"thresholds= is for given scores, and {sorted(unknown)} are not.")
    estimators = [model for model in named.values() if hasattr(model, "fit")]
    pos_label = _stored_label(estimators, y_test) if pos_label is None else pos_label
    positive, proteins = positive_mask(y_test, pos_label), protein_groups(X_test, sites)
    fit_params, weights = dict.fromkeys(named, params or {}), _weights_among(params or {}, X)
    if baseline:
        proteases = [protease] if protease else list(map(protease_of, estimators))
        on_peptides = "sequence" not in X_test or "sequence" not in X
        modification = " or ".join(modifications_in(X)) or None  # the baseline takes any mixture
        named |= _baselines(named, proteases, on_peptides, modification, random_state)
    frozen = {name: _frozen_parts(m) for name, m in named.items() if hasattr(m, "fit")}
    notes = [f"{n}: its training set is unknown." for n in named if not hasattr(named[n], "fit")]
    refitted = {n: m for n, m in named.items() if _is_refitted(m)}
    responses = {
        name: [as_given(name, model, X_test, thresholds.get(name), pos_label)]
        for name, model in named.items()
        if name not in refitted
    }
    rows = np.intersect1d(
        unseen_rows(frozen, X_test, proteins, notes),
        shared_rows({name: found[0][0] for name, found in responses.items()}, positive, notes),
    )
    positive_mask(positive[rows])

    if refitted and test is None:
        repeats = outer_folds(cv, X, positive, proteins, groups, n_repeats, random_state)
    else:
        train = clear_of_test(X, X_test, notes) if refitted else np.arange(0)
        repeats = [[(train, np.arange(len(X_test)))]]
    fit_params = dict.fromkeys(refitted, weights) | fit_params
    data = X, positive_mask(y, pos_label, both_classes=False).astype(int), X_test
    found, fits = held_out(refitted, fit_params, data, repeats, return_estimator, n_jobs)
    responses = {
        name: [(s[rows], None if c is None else c[rows]) for s, c in (responses | found)[name]]
        for name in named
    }

    numbers = [np.full(len(held), number) for number, (_, held) in enumerate(chain(*repeats))]
    X_test, folds = X_test.iloc[rows], list(by_repeat(numbers, repeats)[:, rows])
    scored = Scored(positive[rows], X_test.get("protein"), responses, levels)
    repeated = scored.by_repeat()
    table = repeated.groupby("model", sort=False).mean().rename_axis(None)
    table.insert(0, "status", ["refitted" if name in refitted else "as given" for name in named])
    return Evaluation(
        table=table,
        scores=pd.DataFrame({name: responses[name][0][0] for name in named}, X_test.index),
        calls=pd.DataFrame({name: responses[name][0][1] for name in named}, X_test.index),
        y=positive[rows],
        confidence=confidence,
        resamples=scored.bootstrap(proteins[rows], n_bootstrap, random_state),
        by_repeat=repeated,
        notes=tuple(notes),
        folds=pd.Series(folds[0], X_test.index, name="fold"),
        by_fold=scored.by("fold", folds),
        by_group=None if groups is None else scored.by("group", [groups[rows]] * len(folds)),
        estimators=fits if return_estimator else None,
    )


def _named(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return dict(models)
    if isinstance(models, list | tuple) and not all(np.isscalar(model) for model in models):
        return {f"model {number}": model for number, model in enumerate(models, 1)}
    return {"model": models}


def _is_refitted(model: Any) -> bool:
    return hasattr(model, "fit") and not isinstance(model, FrozenEstimator)


def _frozen_parts(model: Any) -> list[Any]:
    if isinstance(model, FrozenEstimator):
        return [model]
    return [part for member in members(model) for part in _frozen_parts(member)]


def _stored_label(estimators: list[Any], y: Any) -> Any:
    """A frozen model of formats v1 to v3 may name the label of modified sites."""
    stated = set(map(stated_pos_label, estimators)) & set(np.ravel(y).tolist())
    if len(stated) > 1:
        raise ValueError(f"The models disagree on the modified label, {stated}: pass pos_label=.")
    return stated.pop() if stated else None


def _weights_among(params: Mapping[str, Any], X: pd.DataFrame) -> dict[str, Any]:
    """Find the weights, whichever step they are addressed to, so that the baseline gets them."""
    found = [checked_weights(v, X) for name, v in params.items() if name.endswith("sample_weight")]
    return {"sample_weight": found[-1]} if found else {}


def _baselines(
    taken: Mapping[str, Any],
    proteases: list[str],
    on_peptides: bool,
    modification: str | None,
    seed: Any,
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
            protease=protease, modification=modification, random_state=seed
        )
    return baselines
