"""Training features from any transformer, in which no site's own label shows."""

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

from succpred.classifiers import parts
from succpred.encoders._base import inherits
from succpred.encoders._cross_fitting import (
    Folds,
    cross_fitted,
    dense,
    has_same_columns,
    protein_folds,
)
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
        """Each row's protein, also for the steps that see only numbers."""
        return known_groups(self.sites) if self.given_groups is None else self.given_groups

    @cached_property
    def folds(self) -> Folds:
        """The folds of every member that is cross-fitted here."""
        return protein_folds(self.sites, self.y, self.groups)

    def fit_transform(self, transformer: Any, X: Any) -> Any:
        """Fit the transformer in place, and return features for training."""
        params = {k: v for k, v in self.params.items() if has_fit_parameter(transformer, k)}
        plainly = partial(fit_with_groups, transformer, X, self.y, self.groups, params)
        # A selector hands on columns that hold no label, and each copy would choose others.
        is_safe = getattr(transformer, "cross_fits", False) or hasattr(transformer, "get_support")
        if self.y is None or is_safe:
            return plainly("fit_transform")
        # Taken apart, so that a PCA beside or after a learner is fitted only once.
        if isinstance(transformer, Pipeline):
            for _, step in transformer.steps:
                X = X if step in (None, "passthrough") else self.fit_transform(step, X)
            return X
        if isinstance(transformer, FeatureUnion):
            members = [(name, member, X) for name, member in transformer.transformer_list]
            return _like(self._join(members, transformer.transformer_weights, X), transformer, X)
        if isinstance(transformer, ColumnTransformer):
            return self.fit_columns(transformer, X)
        if not self._learns(transformer, X, params):
            return plainly("fit_transform")
        plainly("fit")
        trains = [train for train, _ in self.folds]
        copies = [fit_on(transformer, rows, X, self.y, self.groups, **params) for rows in trains]
        if all(map(partial(has_same_columns, transformer), copies, repeat(X), trains)):
            return _like(cross_fitted(transformer, copies, X, self.folds), transformer, X)
        if _declared_to_learn(transformer) is None:
            warnings.warn(
                f"{type(transformer).__name__} learns from y, but its columns change from fit to "
                "fit, so it is not cross-fitted. If no label shows in them, set cross_fits = True.",
                stacklevel=2,
            )
        return transformer.transform(X)

    def fit_columns(self, transformer: ColumnTransformer, X: Any) -> Any:
        """Do the same for a ColumnTransformer, whose members exist only once it has been fitted."""
        X = _without_modification_in_remainder(transformer, X)
        plainly = partial(ColumnTransformer.fit_transform, transformer)
        asking = ColumnTransformer(transformer.transformers)  # for groups, only if a member does
        features = fit_with_groups(asking, X, self.y, self.groups, {}, plainly)
        learners = [
            p for p in parts(transformer.transformers_) if _declared_to_learn(p) is not False
        ]
        if self.y is None or not (learners or self.params):
            return features
        members = [  # `_safe_indexing` is in scikit-learn's public API, despite its name
            (name, member, utils._safe_indexing(X, columns, axis=1))
            for name, member, columns in transformer.transformers_
            if transformer.output_indices_[name].stop > transformer.output_indices_[name].start
        ]
        return _like(self._join(members, transformer.transformer_weights, X), transformer, X)

    def _join(self, members: list[tuple[str, Any, Any]], weights: Any, X: Any) -> Any:
        found = {name: apply(self.fit_transform, member, own) for name, member, own in members}
        return side_by_side(found, weights, X)

    def _learns(self, transformer: Any, X: Any, params: dict[str, Any]) -> bool:
        """Take the transformer's word, or else try whether shuffled labels change its output."""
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


def _without_modification_in_remainder(transformer: ColumnTransformer, X: Any) -> Any:
    """The modification describes the labels, so it is no feature unless the user names it."""
    if transformer.remainder == "drop" or not isinstance(X, pd.DataFrame):
        return X
    named = {str(name) for *_, columns in transformer.transformers for name in np.ravel(columns)}
    return X.drop(columns=list(set(MODIFICATION_COLUMNS) - named), errors="ignore")


def _declared_to_learn(transformer: Any) -> bool | None:
    """Tell whether a transformer says that it learns from y. None if it does not say."""
    if inherits(transformer, "fit", "fit_transform"):
        return False
    if (
        hasattr(transformer, "__sklearn_tags__")
        and utils.get_tags(transformer).target_tags.required
    ):
        return True
    # Elsewhere that tag is false only because nobody has set it.
    return False if type(transformer).__module__.startswith(("sklearn.", "succpred.")) else None


def apply(method: Callable[[Any, Any], Any], member: Any, X: Any) -> Any:
    """Call `method(member, X)`, unless the member is "passthrough" or "drop"."""
    return (
        {"passthrough": X, "drop": None}[member] if isinstance(member, str) else method(member, X)
    )


def side_by_side(found: dict[str, Any], weights: dict[str, float] | None, X: Any) -> Any:
    """Join the members' features as a FeatureUnion does. DataFrames keep their types."""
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


def _like(features: Any, transformer: Any, X: Any) -> Any:
    """Put features in the container that the transformer gives, which the next step will expect."""
    example = transformer.transform(take_rows(X, np.arange(1)))
    if not isinstance(features, pd.DataFrame) and dense(example).dtype == np.float32:
        features = features.astype(np.float32)
    if isinstance(example, pd.DataFrame):
        table = pd.DataFrame(features if isinstance(features, pd.DataFrame) else dense(features))
        return table.set_axis(_index(X, len(table))).set_axis(example.columns, axis=1)
    return type(example)(features) if sparse.issparse(example) else dense(features)
