"""Passing each row's group to the estimators inside a wrapper or a Pipeline."""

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
from succpred.splitting._handover import (
    changed_parameters,
    folds_by_protein,
    foreign_folds,
    model_settings,
)
from succpred.splitting._metadata import (
    ByMethod,
    ForwardsGroups,
    arguments_by_step,
    requests_groups,
    routing_is_on,
    with_transformed_inputs,
)
from succpred.stored import is_ours

Settings = tuple[str | None, str | None]  # the model's protease and modification


def _last_step_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(Pipeline(self.steps), method)


class SitePipeline(ForwardsGroups, Pipeline):
    """The Pipeline of every model, which keeps each protein's sites together in all inner folds.

    It is imbalanced-learn's Pipeline, with the same parameters. In `fit` it also

    - finds each row's protein in X, unless it is given `groups`, and follows the rows through any
      transformer and through any sampler that keeps or repeats rows;
    - passes them as `groups` to each step that takes them;
    - turns a number as `cv` into folds by protein, in any library's step;
    - gives the protease and the modification of its `SiteIndexer` to the encoders.

    `make_site_pipeline` and the other `make_*` functions build one.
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
            The rows that inner folds must keep together. By default the proteins of X.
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
        """Fit as `fit` does, and return the last step's features of the training rows."""
        return self._fit_steps("fit_transform", X, y, groups, params)[0]

    @available_if(_last_step_has("fit_resample"))
    def fit_resample(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit as `fit` does, and return the features and labels that the last sampler keeps."""
        return self._fit_steps("fit_resample", X, y, groups, params)

    @available_if(_last_step_has("fit_predict"))
    def fit_predict(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit as `fit` does, and return what the last step's `fit_predict` returns."""
        return self._fit_steps("fit_predict", X, y, groups, params)

    @property
    def n_features_in_(self) -> int:
        """The number of X's columns, without which a stack refuses to give pandas output."""
        return len(self[0].columns_) if isinstance(self[0], SiteIndexer) else super().n_features_in_

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Encoders given as `features` are put in a union, as `encoders=` does."""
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
        fit_middle = check_memory(self.memory).cache(_fit_middle)
        settings: Settings = None, None
        is_resampled = had_groups = False
        for number, (name, step) in enumerate(self.steps):
            if step in (None, "passthrough"):
                continue
            if self.verbose:
                print(f"[Pipeline] (step {number + 1} of {len(self.steps)}) Processing {name}")
            if groups is None and not isinstance(step, SiteIndexer):  # which validates X first
                groups = known_groups(X)
            if had_groups and groups is None:
                _warn_of_folds_by_row(name, step)
            had_groups = had_groups or groups is not None
            own = with_transformed_inputs(self, number, by_step[name])
            if is_resampled and any(p.get("sample_weight") is not None for p in own.values()):
                raise ValueError(f"sample_weight cannot reach {name}: a sampler moves the rows.")
            is_resampled = is_resampled or _is_sampler(step)
            if method in ("fit", "fit_predict") and number == len(self.steps) - 1:
                with changed_parameters(step, model_settings(step, *settings)):
                    return fit_with_groups(step, X, y, groups, own[method], method)
            step = step if self.memory is None else clone(step)
            step, X, y, groups = fit_middle(step, X, y, groups, dict(own), settings)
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
    """Call `fit` or `fit_transform`, so that all inner folds keep each group's rows together."""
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
    takes_groups = has_fit_parameter(estimator, "groups") or "groups" in signature(call).parameters
    if takes_groups and is_ours(estimator):
        return call(X, y, groups=groups, **params)
    with changed_parameters(estimator, folds := folds_by_protein(estimator, X, y, groups)):
        if requests_groups(estimator) and _takes_keywords(call):
            if routing_is_on() or not params:
                with config_context(enable_metadata_routing=True), _ready_for_groups(estimator):
                    return call(X, y, groups=groups, **params)
            # Switching routing on would change where the other arguments go.
            if known_groups(X) is None:
                raise ValueError(
                    f"A part of {type(estimator).__name__} needs each row's protein, and only "
                    f"metadata routing can bring it both that and {', '.join(params)}. Call "
                    "sklearn.set_config(enable_metadata_routing=True)."
                )
        elif takes_groups and "cv" not in folds:
            return call(X, y, groups=groups, **params)
        elif known_groups(X) is None and (inner := [n for n in folds if uses_groups(folds[n])]):
            raise ValueError(
                f"{type(estimator).__name__} cannot pass each row's protein on to {inner[0]}, so "
                "those folds would split proteins. Put that estimator outside it, or accept folds "
                "by row with a splitter such as StratifiedKFold()."
            )
        return call(X, y, **params)


def fit_on(estimator: Any, rows: Any, X: Any, y: Any, groups: Any, **params: Any) -> Any:
    """Fit a clone on some rows, or with None on all. `params` that are not None have one a row."""
    given = [X, y, groups, *params.values()]
    X, y, groups, *values = (v if rows is None or v is None else take_rows(v, rows) for v in given)
    params = {name: v for name, v in zip(params, values, strict=True) if v is not None}
    return fit_with_groups(clone(estimator), X, y, groups, params)


@contextmanager
def _ready_for_groups(estimator: Any) -> Iterator[None]:
    """A stack gives `groups` to its final estimator unasked, so a `SitePipeline` takes them."""
    if not hasattr(estimator, "final_estimator") or not is_classifier(estimator):
        yield
        return
    given = estimator.final_estimator
    final = SitePipeline([("final", LogisticRegression() if given is None else given)])
    with changed_parameters(estimator, {"final_estimator": final}):
        yield
    estimator.final_estimator_ = estimator.final_estimator_["final"]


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


def _fit_middle(
    step: Any, X: Any, y: Any, groups: Any, arguments: ByMethod, settings: Settings
) -> tuple[Any, Any, Any, Any]:
    """Return the fitted step, and the X, y and groups of the next."""
    if not _is_sampler(step):
        params = arguments.get("fit_transform" if hasattr(step, "fit_transform") else "fit", {})
        with changed_parameters(step, model_settings(step, *settings)):
            return step, fit_with_groups(step, X, y, groups, params, "fit_transform"), y, groups
    kept, labels = step.fit_resample(X, y, **arguments.get("fit_resample", {}))
    if groups is not None:
        rows = step.sample_indices_ if hasattr(step, "sample_indices_") else _places(kept, X)
        groups = np.asarray(groups)[rows] if np.min(rows) >= 0 else None
    return step, kept, labels, groups


def _places(rows: Any, X: Any) -> np.ndarray:
    """Find each of these rows in X by its values; -1 for one that a sampler has invented."""
    keys, first = np.unique(row_keys(X), return_index=True)
    return np.append(first, -1)[pd.Index(keys).get_indexer(row_keys(rows))]
