"""Training features from any transformer, in which no site's own label shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import utils
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import has_fit_parameter

from succpred.encoders._base import pass_on_proteins
from succpred.encoders._cross_fitting import Folds, cross_fit, dense, protein_folds
from succpred.encoders._label_use import depends_on_labels, without_labels
from succpred.sites import take_rows


@dataclass
class CrossFitter:
    """Fits transformers to one training set, and cross-fits those that learn from its labels."""

    sites: Any
    y: Any
    params: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        pass_on_proteins(self.sites, self.y)  # members are fitted without the real labels

    @cached_property
    def folds(self) -> Folds:
        """Folds by protein, which also serve steps that see only numbers."""
        return protein_folds(self.sites, self.y)

    def fit_transform(self, transformer: Any, X: Any) -> Any:
        """Fit the transformer in place, and return features for training."""
        params = {k: v for k, v in self.params.items() if has_fit_parameter(transformer, k)}
        plainly = partial(_fit_transform, transformer, params)
        if self.y is None or getattr(transformer, "cross_fits", False):
            return plainly(X, self.y)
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
        if (features := without_labels(plainly, X)) is not None:
            return features
        if not depends_on_labels(transformer, X, self.y, params):
            return plainly(X, self.y)
        transformer.fit(X, self.y, **params)
        features = cross_fit(transformer, X, self.y, self.folds, params, columns_vary=True)
        return _like(features, transformer, X)

    def fit_columns(self, transformer: ColumnTransformer, X: Any) -> Any:
        """Do the same for a ColumnTransformer, whose members exist only once it has been fitted."""
        plainly = partial(ColumnTransformer.fit_transform, transformer)
        if self.y is None:
            return plainly(X)
        if not self.params and (features := without_labels(plainly, X)) is not None:
            return features
        plainly(X, self.y)
        members = [  # `_safe_indexing` is in scikit-learn's public API, despite its name
            (name, member, utils._safe_indexing(X, columns, axis=1))
            for name, member, columns in transformer.transformers_
            if transformer.output_indices_[name].stop > transformer.output_indices_[name].start
        ]
        return _like(self._join(members, transformer.transformer_weights, X), transformer, X)

    def _join(self, members: list[tuple[str, Any, Any]], weights: Any, X: Any) -> Any:
        parts = {name: apply(self.fit_transform, member, own) for name, member, own in members}
        return side_by_side(parts, weights, X)


def apply(method: Callable[[Any, Any], Any], member: Any, X: Any) -> Any:
    """Call `method(member, X)`, unless the member is "passthrough" or "drop"."""
    return (
        {"passthrough": X, "drop": None}[member] if isinstance(member, str) else method(member, X)
    )


def side_by_side(parts: dict[str, Any], weights: dict[str, float] | None, X: Any) -> Any:
    """Join the members' features as a FeatureUnion does. DataFrames keep their types."""
    weights = weights or {}
    kept: Sequence[Any] = [
        part * weights[name] if name in weights else part
        for name, part in parts.items()
        if part is not None
    ]
    if any(isinstance(part, pd.DataFrame) for part in kept):
        frames = [p if isinstance(p, pd.DataFrame) else pd.DataFrame(dense(p)) for p in kept]
        index = _index(X, len(frames[0]))
        return pd.concat([frame.set_axis(index) for frame in frames], axis=1, ignore_index=True)
    if any(map(sparse.issparse, kept)):
        return sparse.hstack([sparse.csr_matrix(part) for part in kept], format="csr")
    return np.hstack([dense(part) for part in kept]) if kept else np.zeros((len(X), 0))


def _fit_transform(transformer: Any, params: dict[str, Any], X: Any, y: Any) -> Any:
    if hasattr(transformer, "fit_transform"):
        return transformer.fit_transform(X, y, **params)
    return transformer.fit(X, y, **params).transform(X)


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
