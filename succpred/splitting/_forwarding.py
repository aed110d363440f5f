"""Handing each row's group to the estimators inside a wrapper or a Pipeline."""

from collections.abc import Callable
from inspect import signature
from typing import Any, Self

import numpy as np
import pandas as pd
from imblearn.pipeline import Pipeline
from scipy.sparse import issparse
from sklearn import config_context, get_config, pipeline
from sklearn.base import clone
from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_memory, has_fit_parameter

from succpred.sites import (
    SiteIndexer,
    as_frame,
    check_aligned,
    is_table,
    row_keys,
    take_rows,
    with_groups,
)
from succpred.splitting._folds import ProteinKFold, known_groups


class ForwardsGroups:
    """Makes a router of metadata ask for `groups` itself, whether or not its parts do."""

    def get_metadata_routing(self) -> Any:
        """Add `groups` to what the parts ask for."""
        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="groups", alias=True)
        return super().get_metadata_routing().add_self_request(request)  # type: ignore[misc]


class SitePipeline(ForwardsGroups, Pipeline):
    """imbalanced-learn's Pipeline, which also gives `groups` to each step that takes them.

    Unless `fit` is given `groups`, they are the proteins of X. They follow the rows through any
    transformer, and through any sampler that keeps or repeats rows.
    """

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Fit each step in turn."""
        self._fit_steps("fit", X, y, groups, params)
        return self

    @available_if(lambda self: hasattr(Pipeline(self.steps), "fit_transform"))
    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit each step in turn, and return what the last one makes of the training rows."""
        return self._fit_steps("fit_transform", X, y, groups, params)

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Encoders that take the place of their union get its protections."""
        union: Any = self.get_params().get("features") if "features" in params else None
        super().set_params(**params)
        if hasattr(union, "replaced_by") and self["features"] not in (None, "passthrough"):
            protease = getattr(self[0], "protease", None)
            super().set_params(features=union.replaced_by(self["features"], protease))
        return self

    def _fit_steps(self, method: str, X: Any, y: Any, groups: Any, params: dict[str, Any]) -> Any:
        self.steps: list[tuple[str, Any]] = list(self.steps)
        nested = [(n, "passthrough" if hasattr(s, "steps") else s) for n, s in self.steps]
        Pipeline(nested)._validate_steps()  # which would refuse a Pipeline as a middle step
        if groups is not None:
            check_aligned(X, y, groups)
        params = {k: v for item in params.items() for k, v in addressed(self, *item).items()}
        routed, is_resampled = self._check_method_params(method=method, props=params), False
        fit_middle = check_memory(self.memory).cache(_fit_middle)
        for number, (name, step) in enumerate(self.steps):
            if step is None or isinstance(step, str):
                continue
            if self.verbose:
                print(f"[Pipeline] {self._log_message(number)}")
            if groups is None and not isinstance(step, SiteIndexer):  # which finds them itself
                groups = known_groups(X)
            own = self._get_metadata_for_step(
                step_idx=number, step_params=routed[name], all_params=params
            )
            if is_resampled and any(p.get("sample_weight") is not None for p in own.values()):
                raise ValueError(f"sample_weight cannot reach {name}: a sampler moves the rows.")
            is_resampled = is_resampled or _is_sampler(step)
            if method == "fit" and number == len(self.steps) - 1:
                return fit_with_groups(step, X, y, groups, own["fit"])
            step = step if self.memory is None else clone(step)
            step, X, y, groups = fit_middle(step, X, y, groups, own)
            self.steps[number] = name, step
        return X


def fit_with_groups(
    estimator: Any,
    X: Any,
    y: Any,
    groups: Any,
    params: dict[str, Any],
    method: str | Callable[..., Any] = "fit",
) -> Any:
    """Call `fit` or `fit_transform`, with `groups` if the estimator or a part of it takes them."""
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
    if has_fit_parameter(estimator, "groups") or "groups" in signature(call).parameters:
        return call(X, y, groups=groups, **params)
    # Routing would also change where the other parameters go, so with any it is left as it is.
    if _asks_for_groups(estimator) and (get_config()["enable_metadata_routing"] or not params):
        with config_context(enable_metadata_routing=True):
            return call(X, y, groups=groups, **params)
    has_our_folds = isinstance(getattr(estimator, "cv", None), ProteinKFold)
    return call(telling(X, groups) if has_our_folds else X, y, **params)


def telling(X: Any, groups: Any) -> Any:
    """Put the groups on X's index, for a wrapper that would not hand `groups=` on."""
    if groups is None or issparse(X) or not np.size(X):
        return X
    return with_groups(as_frame(X) if is_table(X) else pd.DataFrame(X, copy=False), groups)


def fit_on(estimator: Any, rows: Any, X: Any, y: Any, groups: Any, **params: Any) -> Any:
    """Fit a clone on some rows, or with None on all. `params` that are not None have one a row."""
    given = [X, y, groups, *params.values()]
    X, y, groups, *values = (v if rows is None or v is None else take_rows(v, rows) for v in given)
    params = {name: v for name, v in zip(params, values, strict=True) if v is not None}
    return fit_with_groups(clone(estimator), X, y, groups, params)


def addressed(model: Any, name: str, value: Any) -> dict[str, Any]:
    """Name a fit parameter as a Pipeline needs it: for the last step, and any other that asks."""
    model = model.estimator if hasattr(model, "refit") else model  # a search hands it on
    is_routed = "__" in name or get_config()["enable_metadata_routing"]
    if is_routed or not hasattr(model, "steps") or has_fit_parameter(model, name):
        return {name: value}
    *middle, (last, final) = model.steps
    asking = {f"{step}__{name}": value for step, part in middle if has_fit_parameter(part, name)}
    return asking | {f"{last}__{inner}": value for inner in addressed(final, name, value)}


def _asks_for_groups(estimator: Any) -> bool:
    try:
        return bool(get_routing_for_object(estimator).consumes("fit", ["groups"]))
    except NotImplementedError:  # as AdaBoost says that it routes nothing
        return False


def _is_sampler(step: Any) -> bool:
    return hasattr(step, "fit_resample") and not hasattr(step, "transform")


def _fit_middle(step: Any, X: Any, y: Any, groups: Any, routed: Any) -> tuple[Any, Any, Any, Any]:
    """Return the fitted step, and the X, y and groups of the next."""
    if not _is_sampler(step):
        params = routed.get("fit_transform" if hasattr(step, "fit_transform") else "fit", {})
        return step, fit_with_groups(step, X, y, groups, params, "fit_transform"), y, groups
    kept, labels = step.fit_resample(X, y, **routed.get("fit_resample", {}))
    if groups is not None:
        rows = step.sample_indices_ if hasattr(step, "sample_indices_") else _places(kept, X)
        groups = np.asarray(groups)[rows] if np.min(rows) >= 0 else None
    return step, kept, labels, groups


def _places(rows: Any, X: Any) -> np.ndarray:
    """Find each of these rows in X by its values; -1 for one that a sampler has invented."""
    keys, first = np.unique(row_keys(X), return_index=True)
    return np.append(first, -1)[pd.Index(keys).get_indexer(row_keys(rows))]
