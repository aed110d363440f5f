"""One call that compares models honestly."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from succpred.evaluation._data import Data, checked_data
from succpred.evaluation._fitted import cloned_or_frozen, frozen_parts, is_refitted
from succpred.evaluation._fitting import held_out
from succpred.evaluation._folds import by_repeat, outer_folds
from succpred.evaluation._further import named_scorers
from succpred.evaluation._given import as_given
from succpred.evaluation._intervals import why_no_interval
from succpred.evaluation._leaks import clear_of_test, shared_rows, tell, unseen_rows
from succpred.evaluation._metrics import Scored, metric_names
from succpred.evaluation._report import Evaluation
from succpred.models import protease_of, stated_pos_label
from succpred.pipelines import make_detectability_baseline
from succpred.sites import (
    SitesLike,
    checked_weights,
    modifications_in,
    positive_mask,
)

_POOLING_LOSS = 0.02  # of AUROC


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
    scoring: Any = None,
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
    proteins, so they cover the choice of test proteins but not that of another training set. With
    fewer than about five proteins there are none, and the result's `notes` say so.

    Parameters
    ----------
    models : model, list of models, or mapping of names to models
        An estimator is cloned and trained on each fold. One that was trained on other proteins,
        such as `load_pretrained()`, is scored as it is, and so is any `FrozenEstimator`. So are
        another tool's scores: a table of `protein`, `position` and `score`, or an array in the
        order of the evaluated rows. Sites that a table lacks, and proteins that such a model was
        trained on, are left out for every model, with a warning.
    X : site table, peptides or matrix
        The sites, or their features as a matrix of numbers, which needs `groups`.
    y : array-like
        Their labels.
    cv : int or splitter, default=5
        A number means `ProteinKFold`. Unused with `test`.
    groups : str or array-like, default=None
        A column of X, or a value for each site, such as the species or the study. Each group is
        held out whole, and its proteins and their near copies are then kept out of training.
        With `test`, they are the groups of its sites, and serve only for `by_group`.
        For a matrix they are each row's protein, by which it is split and resampled, and inner
        folds get them too. If its rows are independent, pass a splitter as `cv` instead.
    n_repeats : int, default=1
        Cross-validate this often, on reshuffled folds, and average each metric. No split is used
        twice, so a few groups may allow fewer repeats.
    test : (X, y), default=None
        Fit on X and score these sites. A protein on both sides is an error. Near copies of a few
        test proteins are left out of training, with a warning.
    baseline : bool, default=True
        Add `make_detectability_baseline()` as the last row, unless X is a matrix.
    protease : str, default=None
        The baseline's protease. By default there is a baseline for each that a model follows.
    thresholds : mapping, default=None
        By name, the score from which given scores call a site. Without one, they get only the
        metrics that need no threshold, unless they are all 0 or 1.
    specificity : float or list of float, default=0.9
        Report the highest sensitivity at which this specificity is reached.
    scoring : str, callable, list or dict, default=None
        Further metrics, as in `cross_validate`, such as "neg_brier_score". A scorer sees the
        held-out predictions, and not the fitted model. It is NaN for a model that lacks the
        probabilities or the calls that it needs.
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
    scorers, thresholds = named_scorers(scoring, metric_names(levels)), thresholds or {}
    data, y_test = checked_data(X, y, test, groups), y if test is None else test[1]
    if protease is not None and (data.is_matrix or not baseline):
        raise ValueError(
            "protease= sets the baseline's protease, and there is no baseline here. Each model "
            "takes its own, as in make_succpred(protease=...)."
        )

    notes: list[str] = []
    named = {
        name: cloned_or_frozen(name, model, data.sites, notes) if hasattr(model, "fit") else model
        for name, model in _named(models).items()
    }
    if unknown := set(thresholds) - {n for n, m in named.items() if not hasattr(m, "fit")}:
        raise ValueError(f"thresholds= is for given scores, and {sorted(unknown)} are not.")
    estimators = {name: model for name, model in named.items() if hasattr(model, "fit")}
    pos_label = _stored_label(list(estimators.values()), y_test) if pos_label is None else pos_label
    positive = positive_mask(y_test, pos_label)
    fit_params, weights = (
        dict.fromkeys(named, params or {}),
        _weights_among(params or {}, data.train),
    )
    notes += [f"{name}: its training set is unknown." for name in named if name not in estimators]
    if baseline and data.is_matrix:
        notes.append("There is no detectability baseline: it needs sites, and X is a matrix.")
    elif baseline:
        proteases = [protease] if protease else list(map(protease_of, estimators.values()))
        named |= _baselines(named, proteases, data, random_state)
    refitted = {name: model for name, model in named.items() if is_refitted(model)}
    responses = {}
    for name in (name for name in named if name not in refitted):
        given = data.test if name in estimators else data.table
        responses[name] = [as_given(name, named[name], given, thresholds.get(name), pos_label)]
    rows = shared_rows({name: found[0][0] for name, found in responses.items()}, positive, notes)
    frozen = {name: frozen_parts(model) for name, model in estimators.items()}
    if not data.is_matrix:
        rows = np.intersect1d(rows, unseen_rows(frozen, data.test, data.proteins, notes))
    elif test is not None or any(frozen.values()):
        notes.append("X is a matrix, so nothing could check that the models never saw its rows.")
    positive_mask(positive[rows])

    train = np.arange(len(y))
    if refitted and test is not None and not data.is_matrix:
        train = clear_of_test(data.train, data.test, notes)
    repeats = [[(train, np.arange(len(positive)))]]
    if refitted and test is None:
        repeats = outer_folds(cv, data, positive, n_repeats, random_state)
        if len(repeats) < n_repeats:
            tell(notes, f"Ran {len(repeats)} of {n_repeats} repeats: there are no other splits.")
    fit_params = dict.fromkeys(refitted, weights) | fit_params
    labels = positive_mask(y, pos_label, both_classes=False).astype(int)
    inner_groups = data.proteins if data.is_matrix and test is None else None  # sites tell theirs
    arrays = data.train, labels, inner_groups, data.test
    found, fits = held_out(refitted, fit_params, arrays, repeats, return_estimator, n_jobs)
    responses = {
        name: [(s[rows], None if c is None else c[rows]) for s, c in (responses | found)[name]]
        for name in named
    }

    numbers = [np.full(len(held), number) for number, (_, held) in enumerate(chain(*repeats))]
    folds, proteins = list(by_repeat(numbers, repeats)[:, rows]), data.proteins[rows]
    scored = Scored(positive[rows], data.table.iloc[rows], responses, levels, scorers)
    repeated, index = scored.by_repeat(), scored.table.index
    table = repeated.groupby("model", sort=False).mean().rename_axis(None)
    sample_sizes = scored.sample_sizes(proteins, table)
    by_fold = scored.by("fold", folds)
    notes += _shifting_scores(table, by_fold, refitted) if data.groups is None else []
    notes += why_no_interval(sample_sizes) if n_bootstrap else []
    table.insert(0, "status", ["refitted" if name in refitted else "as given" for name in named])
    by_group = None if data.groups is None else scored.by("group", [data.groups[rows]] * len(folds))
    return Evaluation(
        table=table,
        scores=pd.DataFrame({name: responses[name][0][0] for name in named}, index),
        calls=pd.DataFrame({name: responses[name][0][1] for name in named}, index),
        y=positive[rows],
        confidence=confidence,
        resamples=scored.bootstrap(proteins, n_bootstrap, random_state),
        by_repeat=repeated,
        notes=tuple(notes),
        folds=pd.Series(folds[0], index, name="fold"),
        by_fold=by_fold,
        by_group=by_group,
        estimators=fits if return_estimator else None,
        sample_sizes=sample_sizes,
        modification=" or ".join(modifications_in(data.table)),
    )


def _named(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return dict(models)
    if isinstance(models, list | tuple) and not all(np.isscalar(model) for model in models):
        return {f"model {number}": model for number, model in enumerate(models, 1)}
    return {"model": models}


def _shifting_scores(table: pd.DataFrame, by_fold: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Point out the models that rank clearly worse once the scores of their folds are pooled."""
    means = by_fold["auroc"].groupby("model", sort=False).mean()
    return [
        f"{name}: its scores shift from fold to fold, which lowers the pooled metrics. The mean "
        f'AUROC of its folds is {means.loc[name]:.3f}; see summary("fold").'
        for name in names
        if means.loc[name] > table["auroc"].loc[name] + _POOLING_LOSS
    ]


def _stored_label(estimators: list[Any], y: Any) -> Any:
    """A frozen model of formats v1 to v3 may name the label of modified sites."""
    stated = set(map(stated_pos_label, estimators)) & set(np.ravel(y).tolist())
    if len(stated) > 1:
        raise ValueError(f"The models disagree on the modified label, {stated}: pass pos_label=.")
    return stated.pop() if stated else None


def _weights_among(params: Mapping[str, Any], X: Any) -> dict[str, Any]:
    """Find the weights, whichever step they are addressed to, so that the baseline gets them."""
    found = [checked_weights(v, X) for name, v in params.items() if name.endswith("sample_weight")]
    return {"sample_weight": found[-1]} if found else {}


def _baselines(
    taken: Mapping[str, Any], proteases: list[str], data: Data, seed: Any
) -> dict[str, Any]:
    on_peptides = "sequence" not in data.test or "sequence" not in data.train
    modification = " or ".join(modifications_in(data.train)) or None  # it takes any mixture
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
