"""Training features without label leakage, from any scikit-learn transformer.

A transformer that learns from y would put each site's own label into that site's training features.
`CrossFitter` walks through nested Pipelines, unions and ColumnTransformers, finds the transformers
that learn from y, and cross-fits only those.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import utils
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import has_fit_parameter

from succpred.classifiers import walk_estimators
from succpred.encoders._base import uses_base_methods
from succpred.encoders._cross_fitting import (
    Folds,
    cross_fitted,
    dense,
    has_same_columns,
    protein_folds,
)
from succpred.sequences import HEADER_SPECIES
from succpred.sites import MODIFICATION_COLUMNS, take_rows
from succpred.splitting import fit_on, fit_with_groups, known_groups

_ROWS_TO_TRY = 500


@dataclass
class CrossFitter:
    """Fits transformers to one training set, and cross-fits those that learn from its labels."""

    sites: Any
    y: Any
    given_groups: Any
    params: dict[str, Any]

    @cached_property
    def groups(self) -> Any:
        """Each row's protein group, which steps that get only a numeric matrix cannot derive."""
        return known_groups(self.sites) if self.given_groups is None else self.given_groups

    @cached_property
    def folds(self) -> Folds:
        """The folds that all cross-fitted transformers share."""
        return protein_folds(self.sites, self.y, self.groups)

    def fit_transform(self, transformer: Any, X: Any) -> Any:
        """Fit the transformer in place, and return features for training."""
        params = {k: v for k, v in self.params.items() if has_fit_parameter(transformer, k)}
        fit_once = partial(fit_with_groups, transformer, X, self.y, self.groups, params)
        # A feature selector only passes on existing columns, which contain no labels. It could not
        # be cross-fitted anyway, since each copy would select different columns.
        is_safe = getattr(transformer, "cross_fits", False) or hasattr(transformer, "get_support")
        if self.y is None or is_safe:
            return fit_once("fit_transform")
        # Handle each part separately, so that an unsupervised step such as PCA is fitted only once.
        if isinstance(transformer, Pipeline):
            for _, step in transformer.steps:
                X = X if step in (None, "passthrough") else self.fit_transform(step, X)
            return X
        if isinstance(transformer, FeatureUnion):
            children = [(name, child, X) for name, child in transformer.transformer_list]
            return _as_output_of(
                self._join(children, transformer.transformer_weights, X), transformer, X
            )
        if isinstance(transformer, ColumnTransformer):
            return self.fit_columns(transformer, X)
        if not self._learns(transformer, X, params):
            return fit_once("fit_transform")
        fit_once("fit")
        trains = [train for train, _ in self.folds]
        copies = [fit_on(transformer, rows, X, self.y, self.groups, **params) for rows in trains]
        if all(map(partial(has_same_columns, transformer), copies, repeat(X), trains)):
            return _as_output_of(cross_fitted(transformer, copies, X, self.folds), transformer, X)
        if _declared_to_learn(transformer) is None:
            warnings.warn(
                f"{type(transformer).__name__} learns from y, but its columns change from fit to "
                "fit, so it is not cross-fitted and may leak labels into the training features. "
                "If its fit_transform leaks none, set cross_fits = True on it.",
                stacklevel=2,
            )
        return transformer.transform(X)

    def fit_columns(self, transformer: ColumnTransformer, X: Any) -> Any:
        """Do the same for a ColumnTransformer, which creates its fitted transformers in `fit`."""
        X = _without_annotations_in_remainder(transformer, X)
        fit_once = partial(ColumnTransformer.fit_transform, transformer)
        # Unlike ours, a plain ColumnTransformer requests `groups` only if one of its parts does.
        plain = ColumnTransformer(transformer.transformers)
        features = fit_with_groups(plain, X, self.y, self.groups, {}, fit_once)
        learners = [
            p
            for p in walk_estimators(transformer.transformers_)
            if _declared_to_learn(p) is not False
        ]
        if self.y is None or not (learners or self.params):
            return features
        children = [  # `_safe_indexing` is in scikit-learn's public API, despite its name
            (name, child, utils._safe_indexing(X, columns, axis=1))
            for name, child, columns in transformer.transformers_
            if transformer.output_indices_[name].stop > transformer.output_indices_[name].start
        ]
        return _as_output_of(
            self._join(children, transformer.transformer_weights, X), transformer, X
        )

    def _join(self, children: list[tuple[str, Any, Any]], weights: Any, X: Any) -> Any:
        found = {
            name: apply_or_pass(self.fit_transform, child, own) for name, child, own in children
        }
        return join_features(found, weights, X)

    def _learns(self, transformer: Any, X: Any, params: dict[str, Any]) -> bool:
        """Return whether the transformer learns from y.

        If it does not declare that, test whether fitting it on shuffled labels changes its output.
        """
        if (declared := _declared_to_learn(transformer)) is not None:
            return declared
        seeds = {name: 0 for name in transformer.get_params() if name.endswith("random_state")}
        random, seeded = np.random.default_rng(0), clone(transformer).set_params(**seeds)
        shuffled = take_rows(self.y, order := random.permutation(len(self.y)))
        shuffled = shuffled.set_axis(self.y.index) if isinstance(self.y, pd.Series) else shuffled
        fits = (fit_on(seeded, None, X, y, self.groups, **params) for y in (self.y, shuffled))
        sample = take_rows(X, order[:_ROWS_TO_TRY])
        real, other = (pd.DataFrame(dense(fitted.transform(sample))) for fitted in fits)
        return not real.equals(other)


def _without_annotations_in_remainder(transformer: ColumnTransformer, X: Any) -> Any:
    """Keep the columns that our readers add out of the remainder, unless selected by name.

    The modification and the header's species describe the study, and are not features.
    """
    if transformer.remainder == "drop" or not isinstance(X, pd.DataFrame):
        return X
    named = {str(name) for *_, columns in transformer.transformers for name in np.ravel(columns)}
    return X.drop(columns=list({*MODIFICATION_COLUMNS, HEADER_SPECIES} - named), errors="ignore")


def _declared_to_learn(transformer: Any) -> bool | None:
    """Return whether the transformer declares that it learns from y, or None if it is unclear."""
    if uses_base_methods(transformer, "fit", "fit_transform"):
        return False
    if (
        hasattr(transformer, "__sklearn_tags__")
        and utils.get_tags(transformer).target_tags.required
    ):
        return True
    # In other libraries, a false tag may only mean that the author did not set it.
    return False if type(transformer).__module__.startswith(("sklearn.", "succpred.")) else None


def apply_or_pass(method: Callable[[Any, Any], Any], child: Any, X: Any) -> Any:
    """Return `method(child, X)`, or X for "passthrough", or None for "drop"."""
    return {"passthrough": X, "drop": None}[child] if isinstance(child, str) else method(child, X)


def join_features(found: dict[str, Any], weights: dict[str, float] | None, X: Any) -> Any:
    """Join transformers' outputs as a FeatureUnion does, keeping the dtypes of DataFrames."""
    weights = weights or {}
    kept: Sequence[Any] = [
        part * weights[name] if name in weights else part
        for name, part in found.items()
        if part is not None
    ]
    if any(isinstance(part, pd.DataFrame) for part in kept):
        frames = [p if isinstance(p, pd.DataFrame) else pd.DataFrame(dense(p)) for p in kept]
        index = _index(X, len(frames[0]))
        return pd.concat([frame.set_axis(index) for frame in frames], axis=1, ignore_index=True)
    if any(map(sparse.issparse, kept)):
        return sparse.hstack([sparse.csr_matrix(part) for part in kept], format="csr")
    return np.hstack([dense(part) for part in kept]) if kept else np.zeros((len(X), 0))


def _index(X: Any, length: int) -> pd.Index:
    return X.index if isinstance(X, pd.DataFrame | pd.Series) else pd.RangeIndex(length)


def _as_output_of(features: Any, transformer: Any, X: Any) -> Any:
    """Convert features to the type that `transformer.transform` returns, for the next step."""
    example = transformer.transform(take_rows(X, np.arange(1)))
    if not isinstance(features, pd.DataFrame) and dense(example).dtype == np.float32:
        features = features.astype(np.float32)
    if isinstance(example, pd.DataFrame):
        table = pd.DataFrame(features if isinstance(features, pd.DataFrame) else dense(features))
        return table.set_axis(_index(X, len(table))).set_axis(example.columns, axis=1)
    return type(example)(features) if sparse.issparse(example) else dense(features)
