"""`evaluate`, which compares models on held-out proteins."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from succpred.evaluation._data import EvaluationData, checked_data
from succpred.evaluation._extra_metrics import named_scorers
from succpred.evaluation._fitting import fit_and_predict
from succpred.evaluation._folds import by_repeat, outer_folds
from succpred.evaluation._freezing import cloned_or_frozen, frozen_parts, is_refitted
from succpred.evaluation._given_scores import given_predictions
from succpred.evaluation._intervals import why_no_interval
from succpred.evaluation._leakage import (
    rows_scored_by_all,
    trainable_rows,
    unseen_rows,
    warn_and_note,
)
from succpred.evaluation._metrics import HeldOutScores, metric_names
from succpred.evaluation._report import Evaluation
from succpred.models import protease_of, stated_pos_label
from succpred.pipelines import make_detectability_baseline
from succpred.sites import (
    SitesLike,
    checked_weights,
    modifications_in,
    positive_mask,
)

_MAX_POOLING_LOSS = 0.02  # in AUROC; a larger loss from pooling the folds gets a note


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
    """Compare models on held-out proteins, with the same folds and with confidence intervals.

    The metrics are computed on the held-out scores of all folds together. The intervals come from
    a bootstrap over proteins, so they cover the choice of test proteins but not the choice of
    training set. With fewer than about five proteins there are no intervals, and the result's
    `notes` say so.

    Read more in the [user guide](../evaluation.md).

    Parameters
    ----------
    models : model, list of models, or mapping of names to models
        Each model is an estimator or another tool's scores. An estimator is cloned and trained on
        each fold, unless it is a `FrozenEstimator` or was already trained on other proteins, as
        `load_pretrained()` was. Those are scored without refitting. Another tool's scores are a
        table with the columns `protein`, `position` and `score`, or an array in the order of the
        evaluated rows. Sites that such a table lacks, and proteins that a frozen model was trained
        on, are left out for every model, with a warning.
    X : site table, peptides, or matrix of shape (n_sites, n_features)
        The sites, or their features. A matrix of features needs `groups`.
    y : array-like of shape (n_sites,)
        The label of each site.
    cv : int or splitter, default=5
        The folds. An integer is the number of folds of `ProteinKFold`. Not used with `test`.
    groups : str or array-like of shape (n_sites,), default=None
        Each site's group, such as its species or study, or the name of the column of X that holds
        it. Each group is held out whole, and its proteins and their near-duplicates are then kept
        out of training. With `test`, these are the groups of the test sites, and are used only for
        `by_group`. If X is a matrix, they name each row's protein, which the outer folds, the inner
        folds and the bootstrap all keep whole. If the rows of a matrix are independent, pass a
        splitter as `cv` instead.
    n_repeats : int, default=1
        The number of times to cross-validate, on reshuffled folds. Each metric is averaged over the
        repeats. No split is used twice, so there may be fewer repeats if there are few groups.
    test : (X, y), default=None
        A test set. The models are fitted on X and scored on these sites. A protein that is in both
        sets is an error. If a few test proteins have near-duplicates in X, those are left out of
        training, with a warning.
    baseline : bool, default=True
        Whether to add `make_detectability_baseline()` as the last model. A matrix has no baseline.
    protease : str, default=None
        The baseline's protease. By default there is one baseline for each protease that the models
        use.
    thresholds : mapping of names to float, default=None
        The decision thresholds for other tools' scores: a site is predicted as modified if its
        score is at least this. Scores without a threshold get only the metrics that need none,
        unless they are all 0 or 1.
    specificity : float or list of float, default=0.9
        For each value, report the highest sensitivity at which this specificity is reached.
    scoring : str, callable, list or dict, default=None
        Extra metrics, as in `cross_validate`, such as "neg_brier_score". A scorer is given the
        held-out predictions, not the fitted model. Its value is NaN for a model that lacks the
        probabilities or the predicted labels that it needs.
    params : mapping, default=None
        Arguments for each model's `fit`, such as `{"sample_weight": weights}`. An argument with one
        value per site is split along with the folds. The baseline gets only the sample weights, and
        the metrics are not weighted.
    return_estimator : bool, default=False
        Whether to keep each fold's fitted models, in the result's `estimators`.
    n_bootstrap : int, default=1000
        The number of bootstrap resamples for the confidence intervals and p-values.
    confidence : float, default=0.95
        The confidence level of the intervals.
    pos_label : label, default=None
        The label of modified sites. Needed unless the labels are 0/1, -1/1 or booleans. The models
        are always fitted on labels of 0 and 1.
    n_jobs : int, default=None
        The number of fits to run in parallel. By default, succpred's own LightGBM models are fitted
        in parallel, one per core, if the data is small. Other models are fitted one at a time.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the baseline and the bootstrap.

    Returns
    -------
    Evaluation
        The metrics, their confidence intervals and the held-out scores.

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
        raise ValueError("n_repeats= cannot be used with test=, which has no folds to reshuffle.")
    scorers, thresholds = named_scorers(scoring, metric_names(levels)), thresholds or {}
    data, y_test = checked_data(X, y, test, groups), y if test is None else test[1]
    if protease is not None and (data.is_matrix or not baseline):
        raise ValueError(
            "protease= sets the baseline's protease, but there is no baseline with baseline=False "
            "or a matrix. To set a model's protease, use make_succpred(protease=...) or the like."
        )

    notes: list[str] = []
    named = {
        name: cloned_or_frozen(name, model, data.sites, notes) if hasattr(model, "fit") else model
        for name, model in _named(models).items()
    }
    if unknown := set(thresholds) - {n for n, m in named.items() if not hasattr(m, "fit")}:
        raise ValueError(
            f"thresholds= has entries for {sorted(unknown)}, but it applies only to those of the "
            "models that are arrays or tables of scores. An estimator has its own threshold."
        )
    estimators = {name: model for name, model in named.items() if hasattr(model, "fit")}
    pos_label = (
        _stored_pos_label(list(estimators.values()), y_test) if pos_label is None else pos_label
    )
    positive = positive_mask(y_test, pos_label)
    fit_params, weights = (
        dict.fromkeys(named, params or {}),
        _baseline_fit_params(params or {}, data.train),
    )
    notes += [f"{name}: its training set is unknown." for name in named if name not in estimators]
    if baseline and data.is_matrix:
        notes.append("There is no detectability baseline: it needs sites, and X is a matrix.")
    elif baseline:
        proteases = [protease] if protease else list(map(protease_of, estimators.values()))
        named |= _baselines(named, proteases, data, random_state)
    refitted = {name: model for name, model in named.items() if is_refitted(model)}
    predictions = {}
    for name in (name for name in named if name not in refitted):
        given = data.test if name in estimators else data.table
        predictions[name] = [
            given_predictions(name, named[name], given, thresholds.get(name), pos_label)
        ]
    rows = rows_scored_by_all(
        {name: found[0][0] for name, found in predictions.items()}, positive, notes
    )
    frozen = {name: frozen_parts(model) for name, model in estimators.items()}
    if not data.is_matrix:
        rows = np.intersect1d(rows, unseen_rows(frozen, data.test, data.proteins, notes))
    elif test is not None or any(frozen.values()):
        notes.append("X is a matrix of features, so it could not be checked for data leakage.")
    positive_mask(positive[rows])  # raises if only one class is left

    train = np.arange(len(y))
    if refitted and test is not None and not data.is_matrix:
        train = trainable_rows(data.train, data.test, notes)
    repeats = [[(train, np.arange(len(positive)))]]
    if refitted and test is None:
        repeats = outer_folds(cv, data, positive, n_repeats, random_state)
        if len(repeats) < n_repeats:
            warn_and_note(
                notes, f"Ran {len(repeats)} of {n_repeats} repeats: there are no other splits."
            )
    fit_params = dict.fromkeys(refitted, weights) | fit_params
    labels = positive_mask(y, pos_label, both_classes=False).astype(int)
    # A model finds the proteins in a site table by itself, but not in a matrix.
    inner_groups = data.proteins if data.is_matrix and test is None else None
    arrays = data.train, labels, inner_groups, data.test
    found, fits = fit_and_predict(refitted, fit_params, arrays, repeats, return_estimator, n_jobs)
    predictions = {
        name: [(s[rows], None if c is None else c[rows]) for s, c in (predictions | found)[name]]
        for name in named
    }

    numbers = [np.full(len(held), number) for number, (_, held) in enumerate(chain(*repeats))]
    folds, proteins = list(by_repeat(numbers, repeats)[:, rows]), data.proteins[rows]
    scored = HeldOutScores(positive[rows], data.table.iloc[rows], predictions, levels, scorers)
    repeated, index = scored.by_repeat(), scored.table.index
    table = repeated.groupby("model", sort=False).mean().rename_axis(None)
    sample_sizes = scored.sample_sizes(proteins, table)
    by_fold = scored.by("fold", folds)
    notes += _pooling_notes(table, by_fold, refitted) if data.groups is None else []
    notes += why_no_interval(sample_sizes) if n_bootstrap else []
    table.insert(0, "status", ["refitted" if name in refitted else "as given" for name in named])
    by_group = None if data.groups is None else scored.by("group", [data.groups[rows]] * len(folds))
    return Evaluation(
        table=table,
        scores=pd.DataFrame({name: predictions[name][0][0] for name in named}, index),
        calls=pd.DataFrame({name: predictions[name][0][1] for name in named}, index),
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
    """Return the models by name, and number those that were passed without one."""
    if isinstance(models, Mapping):
        return dict(models)
    if isinstance(models, list | tuple) and not all(np.isscalar(model) for model in models):
        return {f"model {number}": model for number, model in enumerate(models, 1)}
    return {"model": models}


def _pooling_notes(table: pd.DataFrame, by_fold: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Return a note for each model whose pooled AUROC is clearly below the mean of its folds."""
    means = by_fold["auroc"].groupby("model", sort=False).mean()
    return [
        f"{name}: its scores shift from fold to fold, which lowers the pooled metrics. The mean "
        f'AUROC of its folds is {means.loc[name]:.3f}; see summary("fold").'
        for name in names
        if means.loc[name] > table["auroc"].loc[name] + _MAX_POOLING_LOSS
    ]


def _stored_pos_label(estimators: list[Any], y: Any) -> Any:
    """Return the label of modified sites, if a frozen model of formats v1 to v3 records one."""
    stated = set(map(stated_pos_label, estimators)) & set(np.ravel(y).tolist())
    if len(stated) > 1:
        raise ValueError(f"The models disagree on the modified label, {stated}: pass pos_label=.")
    return stated.pop() if stated else None


def _baseline_fit_params(params: Mapping[str, Any], X: Any) -> dict[str, Any]:
    """Return only the sample weights from `params`, whichever step they are meant for."""
    found = [checked_weights(v, X) for name, v in params.items() if name.endswith("sample_weight")]
    return {"sample_weight": found[-1]} if found else {}


def _baselines(
    taken: Mapping[str, Any], proteases: list[str], data: EvaluationData, seed: Any
) -> dict[str, Any]:
    """Return one detectability baseline per protease, under names that are not yet `taken`."""
    on_peptides = "sequence" not in data.test or "sequence" not in data.train
    modification = " or ".join(modifications_in(data.train)) or None  # X may hold several
    # `differences` compares with the last row. Put trypsin first, because it is only the default,
    # and a protease that the user chose is the better reference.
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
