"""Passing each row's protein group to the estimators inside a Pipeline or meta-estimator."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import signature
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from imblearn.pipeline import Pipeline
from sklearn import config_context, pipeline
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_memory, has_fit_parameter

from succpred.runtime import check_lightgbm_parameters, check_step_names
from succpred.sites import SiteIndexer, check_aligned, row_keys, take_rows
from succpred.splitting._folds import known_groups, uses_groups
from succpred.splitting._metadata import (
    ByMethod,
    ForwardsGroups,
    arguments_by_step,
    requests_groups,
    routing_is_on,
    with_transformed_inputs,
)
from succpred.splitting._temporary_parameters import (
    changed_parameters,
    folds_by_protein,
    foreign_folds,
    model_settings,
)
from succpred.stored import is_ours

Settings = tuple[str | None, str | None]  # the model's protease and modification


def _last_step_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(Pipeline(self.steps), method)


class SitePipeline(ForwardsGroups, Pipeline):
    """A Pipeline that keeps each protein's sites together in every inner cross-validation.

    Feature selection, calibration, stacking and hyperparameter search each split their training
    data again. In an ordinary Pipeline they get only a numeric matrix, so they split it by row, and
    sites of one protein end up on both sides. That data leakage makes their scores optimistic.
    `SitePipeline` prevents it. It is a subclass of imbalanced-learn's Pipeline, so it accepts
    samplers as steps, and during `fit` it also

    - derives each row's protein from X, unless you pass `groups`, and keeps track of it through
      every transformer and through every sampler that selects or repeats rows;
    - passes the proteins as `groups` to each step that accepts them;
    - interprets a number given as a step's `cv` as that many folds by protein, even if the step
      comes from another library;
    - passes the protease and the modification of its `SiteIndexer` step to the encoders.

    A sampler that creates synthetic rows, such as SMOTE, breaks the link between rows and proteins.
    Later steps then split by row, with a warning.

    You rarely need to construct one yourself: `make_site_pipeline` and the other `make_*` functions
    do that, and add the `SiteIndexer` and the `features` step that cross-fits encoders.

    Read more in the [user guide](../composing.md).

    Parameters
    ----------
    steps : list of (str, estimator) tuples
        The named steps, in order. Each step before the last must be a transformer, a sampler or
        "passthrough".
    transform_input : list of str, default=None
        The names of arguments of `fit`, such as a validation set, that are transformed by the
        earlier steps before they reach the step that uses them. It needs metadata routing.
    memory : str or joblib.Memory, default=None
        A folder or object in which to cache the fitted transformers and samplers.
    verbose : bool, default=False
        Print the name of each step as it is fitted.

    Attributes
    ----------
    named_steps : Bunch
        The steps, by name.
    classes_ : ndarray of shape (n_classes,)
        The class labels, if the last step is a fitted classifier.
    n_features_in_ : int
        The number of columns of X in `fit`.

    See Also
    --------
    make_site_pipeline : Build one from encoders and further steps.
    ProteinKFold : The folds by protein.

    Examples
    --------
    >>> from sklearn.calibration import CalibratedClassifierCV
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from succpred import AAC, SiteIndexer
    >>> from succpred.datasets import make_sites
    >>> X, y = make_sites(30)
    >>> calibrated = CalibratedClassifierCV(GaussianNB(), cv=3)  # gets three folds by protein
    >>> model = SitePipeline([("sites", SiteIndexer()), ("aac", AAC()), ("model", calibrated)])
    >>> model.fit(X, y).predict_proba(X[:4]).shape
    (4, 2)
    """

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Fit each step in turn.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay together in inner folds. By default, the proteins of X.
        **params
            Further arguments for the steps, such as `sample_weight`.

        Returns
        -------
        self
            The fitted Pipeline.
        """
        self._fit_steps("fit", X, y, groups, params)
        return self

    @available_if(_last_step_has("fit_transform"))
    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit each step in turn, and return the last step's features of the training rows.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay together in inner folds. By default, the proteins of X.
        **params
            Further arguments for the steps, such as `sample_weight`.

        Returns
        -------
        array-like of shape (n_rows, n_features)
            The output of the last step's `fit_transform`, for the rows that any sampler kept.
        """
        return self._fit_steps("fit_transform", X, y, groups, params)[0]

    @available_if(_last_step_has("fit_resample"))
    def fit_resample(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit each step in turn, and return the rows that the final sampler produces.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay together in inner folds. By default, the proteins of X.
        **params
            Further arguments for the steps, such as `sample_weight`.

        Returns
        -------
        X_resampled : array-like of shape (n_rows, n_features)
            The features of the resampled rows.
        y_resampled : array-like of shape (n_rows,)
            Their labels.
        """
        return self._fit_steps("fit_resample", X, y, groups, params)

    @available_if(_last_step_has("fit_predict"))
    def fit_predict(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit each step in turn, and return the last step's predictions for the training rows.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay together in inner folds. By default, the proteins of X.
        **params
            Further arguments for the steps, such as `sample_weight`.

        Returns
        -------
        ndarray of shape (n_rows,)
            The output of the last step's `fit_predict`, for the rows that any sampler kept.
        """
        return self._fit_steps("fit_predict", X, y, groups, params)

    @property
    def n_features_in_(self) -> int:
        """The number of columns of X. A `StackingClassifier` needs it for pandas output."""
        return len(self[0].columns_) if isinstance(self[0], SiteIndexer) else super().n_features_in_

    def set_params(self, **params: Any) -> Self:
        """Set the parameters of the Pipeline and its steps.

        Encoders given as `features` are wrapped in a union, as the `encoders=` argument of the
        `make_*` functions does. A misspelt LightGBM parameter raises an error.

        Parameters
        ----------
        **params
            New values, by step name or as `step__parameter`.

        Returns
        -------
        self
            The Pipeline.
        """
        union: Any = self.get_params().get("features") if "features" in params else None
        super().set_params(**params)
        if hasattr(union, "replaced_by") and self["features"] not in (None, "passthrough"):
            super().set_params(features=union.replaced_by(self["features"]))
        check_lightgbm_parameters(self, params)
        return self

    def _fit_steps(self, method: str, X: Any, y: Any, groups: Any, params: dict[str, Any]) -> Any:
        self.steps: list[tuple[str, Any]] = list(self.steps)
        self._check_steps()
        check_lightgbm_parameters(self, self.get_params())
        if groups is not None:
            check_aligned(X, y, groups)
        by_step = arguments_by_step(self, method, params)
        fit_intermediate = check_memory(self.memory).cache(_fit_intermediate)
        settings: Settings = None, None
        is_resampled = had_groups = False
        for number, (name, step) in enumerate(self.steps):
            if step in (None, "passthrough"):
                continue
            if self.verbose:
                print(f"[Pipeline] (step {number + 1} of {len(self.steps)}) Processing {name}")
            if groups is None and not isinstance(step, SiteIndexer):  # let it validate X first
                groups = known_groups(X)
            if had_groups and groups is None:
                _warn_of_folds_by_row(name, step)
            had_groups = had_groups or groups is not None
            own = with_transformed_inputs(self, number, by_step[name])
            if is_resampled and any(p.get("sample_weight") is not None for p in own.values()):
                raise ValueError(
                    f"sample_weight cannot be passed to the step {name!r}, because a sampler moves "
                    "the rows before it. Remove the sampler, or fit without weights."
                )
            is_resampled = is_resampled or _is_sampler(step)
            if method in ("fit", "fit_predict") and number == len(self.steps) - 1:
                with changed_parameters(step, model_settings(step, *settings)):
                    return fit_with_groups(step, X, y, groups, own[method], method)
            step = step if self.memory is None else clone(step)
            step, X, y, groups = fit_intermediate(step, X, y, groups, dict(own), settings)
            self.steps[number] = name, step
            if isinstance(step, SiteIndexer):
                settings = step.protease_, step.modification_
        return X, y

    def _check_steps(self) -> None:
        check_step_names(self, self.steps)
        for number, (name, step) in enumerate(self.steps, 1):
            if step in (None, "passthrough"):
                continue
            if not hasattr(step, "fit"):
                raise TypeError(f"The step {name!r} must be an estimator; got {step!r}.")
            if number < len(self.steps) and not (hasattr(step, "transform") or _is_sampler(step)):
                raise TypeError(
                    f"Each step before the last needs transform or fit_resample, and {name!r} "
                    "has neither."
                )


def fit_with_groups(
    estimator: Any,
    X: Any,
    y: Any,
    groups: Any,
    params: dict[str, Any],
    method: str | Callable[..., Any] = "fit",
) -> Any:
    """Call a fitting method so that all inner folds keep each group's rows together.

    How the groups get there depends on the estimator:

    1. A plain Pipeline is fitted as a `SitePipeline`.
    2. An estimator of ours that accepts `groups` is given them directly.
    3. In another library's estimator, each `cv` is temporarily replaced by folds by protein (see
       `folds_by_protein`). If a nested part then needs `groups`, metadata routing is enabled for
       the call, so that they reach it.

    If a part needs the groups and none of these can deliver them, an error is raised, since folds
    by row would leak.
    """
    if type(estimator) in (Pipeline, pipeline.Pipeline):
        ours = SitePipeline(**estimator.get_params(deep=False))
        result = fit_with_groups(ours, X, y, groups, params, method)
        estimator.steps = ours.steps
        return estimator if method == "fit" else result
    if method == "fit_transform" and not hasattr(estimator, "fit_transform"):
        return fit_with_groups(estimator, X, y, groups, params).transform(X)
    call = getattr(estimator, method) if isinstance(method, str) else method
    if groups is None or "groups" in params:
        return call(X, y, **params)
    if _takes_groups(estimator, call) and is_ours(estimator):
        return call(X, y, groups=groups, **params)
    folds = folds_by_protein(estimator, X, y, groups)
    with changed_parameters(estimator, folds):
        if requests_groups(estimator) and _takes_keywords(call):
            return _fit_with_routing(estimator, call, X, y, groups, params)
        if _takes_groups(estimator, call) and "cv" not in folds:
            return call(X, y, groups=groups, **params)
        if known_groups(X) is None:
            _refuse_folds_without_groups(estimator, folds)
        return call(X, y, **params)


def _fit_with_routing(
    estimator: Any, call: Callable[..., Any], X: Any, y: Any, groups: Any, params: dict[str, Any]
) -> Any:
    """Let metadata routing take `groups` to the nested estimators that request them."""
    if routing_is_on() or not params:
        with (
            config_context(enable_metadata_routing=True),
            _final_estimator_accepts_groups(estimator),
        ):
            return call(X, y, groups=groups, **params)
    # Switching routing on would change where the other arguments go.
    if known_groups(X) is None:
        raise ValueError(
            f"A part of {type(estimator).__name__} needs each row's protein, and only metadata "
            f"routing can pass both that and {', '.join(params)} to it. Call "
            "sklearn.set_config(enable_metadata_routing=True)."
        )
    return call(X, y, **params)  # the nested estimators find the proteins in X


def _refuse_folds_without_groups(estimator: Any, folds: dict[str, Any]) -> None:
    """Raise an error if a nested `cv` needs groups, which this estimator cannot pass on."""
    if nested := [name for name, cv in folds.items() if uses_groups(cv)]:
        raise ValueError(
            f"{type(estimator).__name__} cannot pass each row's protein on to {nested[0]}, so "
            "those folds would split proteins. Move the estimator with that cv outside it, or "
            "accept folds by row by passing a splitter such as StratifiedKFold()."
        )


def fit_on(estimator: Any, rows: Any, X: Any, y: Any, groups: Any, **params: Any) -> Any:
    """Fit a clone of the estimator on the given rows, or on all rows if `rows` is None.

    Each of `params` has one value for each row of X, or is None and is then left out.
    """
    given = [X, y, groups, *params.values()]
    X, y, groups, *values = (v if rows is None or v is None else take_rows(v, rows) for v in given)
    params = {name: v for name, v in zip(params, values, strict=True) if v is not None}
    return fit_with_groups(clone(estimator), X, y, groups, params)


@contextmanager
def _final_estimator_accepts_groups(estimator: Any) -> Iterator[None]:
    """Let the final estimator of a `StackingClassifier` accept `groups`.

    A stack passes `groups` to its final estimator even if that does not request them, so it is
    temporarily wrapped in a `SitePipeline`.
    """
    if not hasattr(estimator, "final_estimator") or not is_classifier(estimator):
        yield
        return
    given = estimator.final_estimator
    final = SitePipeline([("final", LogisticRegression() if given is None else given)])
    with changed_parameters(estimator, {"final_estimator": final}):
        yield
    estimator.final_estimator_ = estimator.final_estimator_["final"]


def _takes_groups(estimator: Any, call: Callable[..., Any]) -> bool:
    return has_fit_parameter(estimator, "groups") or "groups" in signature(call).parameters


def _takes_keywords(call: Callable[..., Any]) -> bool:
    return any(found.kind is found.VAR_KEYWORD for found in signature(call).parameters.values())


def _warn_of_folds_by_row(name: str, step: Any) -> None:
    if any(isinstance(cv, Integral) for cv in foreign_folds(step).values()):
        warnings.warn(
            f"The step {name!r} splits by row, so its scores are optimistic: a sampler before it "
            "made synthetic rows, which belong to no protein. Put the sampler inside that step.",
            stacklevel=4,
        )


def _is_sampler(step: Any) -> bool:
    return hasattr(step, "fit_resample") and not hasattr(step, "transform")


def _fit_intermediate(
    step: Any, X: Any, y: Any, groups: Any, arguments: ByMethod, settings: Settings
) -> tuple[Any, Any, Any, Any]:
    """Fit a transformer or sampler, and return it with the X, y and groups for the next step."""
    if not _is_sampler(step):
        params = arguments.get("fit_transform" if hasattr(step, "fit_transform") else "fit", {})
        with changed_parameters(step, model_settings(step, *settings)):
            return step, fit_with_groups(step, X, y, groups, params, "fit_transform"), y, groups
    kept, labels = step.fit_resample(X, y, **arguments.get("fit_resample", {}))
    if groups is not None:
        rows = step.sample_indices_ if hasattr(step, "sample_indices_") else _positions_in(kept, X)
        groups = np.asarray(groups)[rows] if np.min(rows) >= 0 else None
    return step, kept, labels, groups


def _positions_in(rows: Any, X: Any) -> np.ndarray:
    """Find each row's position in X by its values, or -1 for a synthetic row."""
    keys, first = np.unique(row_keys(X), return_index=True)
    return np.append(first, -1)[pd.Index(keys).get_indexer(row_keys(rows))]
