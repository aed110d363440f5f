"""Several encoders as one step."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, make_union
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from succpred.encoders._base import encode_together, inherits
from succpred.encoders._cross_fitting import dense
from succpred.encoders._members import CrossFitter, apply, side_by_side
from succpred.runtime import check_step_names, output_container
from succpred.sites import Sites, as_sites, check_aligned
from succpred.splitting import ForwardsGroups


class FeaturesStep(ForwardsGroups):
    """What both kinds of `features` step share."""

    cross_fits = True

    def replaced_by(self, encoders: Any) -> Any:
        """Make the step that takes this one's place, when `set_params` is given other encoders."""
        if isinstance(encoders, FeaturesStep):
            return encoders
        return clone(encoder_union(encoders)).set_output(transform=output_container(self))


class EncoderUnion(FeaturesStep, FeatureUnion):
    """A FeatureUnion of encoders that keeps labels out of the training features.

    It is the `features` step of every model. `fit_transform` cross-fits by protein each member
    that learns from y, at any depth of Pipelines, unions and ColumnTransformers, and leaves
    the others as they are. The site encoders among its members share one validation of X and one
    digest. A member gets those fit parameters, such as `sample_weight`, that its `fit` names.
    """

    transformer_list: list[tuple[str, Any]]

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Fit every member."""
        self._fit(X, y, groups, params)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit every member, and return features for training."""
        return self._join(X, *self._fit(X, y, groups, params))

    def transform(self, X: Any, **params: Any) -> Any:
        """Encode new sites."""
        for _, member in self.transformer_list:
            if inherits(member, "transform"):
                check_is_fitted(member, "peptide_flank_")
        sites = self._validated(X)
        parts = self._run_apart(lambda member, X: member.transform(X, **params), X, ["transform"])
        return self._join(X, sites, {name: part for name, (part, _) in parts.items()})

    @property
    def reads_only_sites(self) -> bool:
        """Whether validated `Sites` will do as X, since no member needs the table itself."""
        return all(inherits(member, "transform") for _, member in self.transformer_list)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns."""
        names = []
        for name, member in self.transformer_list:
            if hasattr(member, "get_feature_names_out"):
                own = member.get_feature_names_out(input_features)
            else:
                own = [] if member == "drop" else self.columns_[name]
            names += [f"{name}__{x}" for x in own] if self.verbose_feature_names_out else list(own)
        return np.array(names, dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the container of the output, here and in each member that offers the choice."""
        for _, member in self.transformer_list:
            if hasattr(member, "set_output"):
                member.set_output(transform=transform)
        return super(FeatureUnion, self).set_output(transform=transform)

    def _fit(
        self, X: Any, y: Any, groups: Any, params: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        """Return the validated sites, and the features of the members that work apart."""
        check_aligned(X, y, groups)
        self._check_transformers()
        sites, methods = self._validated(X), ["fit", "fit_transform", "transform"]
        results = self._run_apart(CrossFitter(X, y, groups, params).fit_transform, X, methods)
        self.transformer_list = [
            (name, results[name][1] if name in results else member.fit(sites))
            for name, member in self.transformer_list
        ]
        self.columns_ = {  # of the members that cannot name their own
            name: _column_names(part)
            for name, (part, member) in results.items()
            if part is not None and not hasattr(member, "get_feature_names_out")
        }
        return sites, {name: part for name, (part, _) in results.items()}

    def _check_transformers(self) -> None:
        check_step_names(self, self.transformer_list)
        for name, member in self.transformer_list:
            is_transformer = hasattr(member, "transform") and not isinstance(member, type)
            if not is_transformer and member not in ("drop", "passthrough"):
                raise TypeError(f"The encoder {name!r} must be a transformer; got {member!r}.")
        if unknown := set(self.transformer_weights or {}) - set(dict(self.transformer_list)):
            raise ValueError(f"transformer_weights names {sorted(unknown)}, which are no encoders.")

    def _validated(self, X: Any) -> Sites | None:
        is_needed = any(inherits(member, "transform") for _, member in self.transformer_list)
        return as_sites(X) if is_needed else None

    def _run_apart(self, method: Any, X: Any, inherited: list[str]) -> dict[str, tuple[Any, Any]]:
        """Return the features and the member, which a worker copies, by name."""
        apart = {
            n: member for n, member in self.transformer_list if not inherits(member, *inherited)
        }
        jobs = [delayed(lambda m: (apply(method, m, X), m))(member) for member in apart.values()]
        return dict(zip(apart, Parallel(self.n_jobs)(jobs) if jobs else [], strict=True))

    def _join(self, X: Any, sites: Any, parts: dict[str, Any]) -> Any:
        members = dict(self.transformer_list)
        left = {name: member for name, member in members.items() if name not in parts}
        if together := {name: m for name, m in left.items() if inherits(m, "_transform")}:
            features, columns = encode_together(list(together.values()), sites)
            if len(together) == len(members) and not self.transformer_weights:
                return features
            parts = parts | {n: features[:, own] for n, own in zip(together, columns, strict=True)}
        parts = {n: parts[n] if n in parts else m._transform(sites) for n, m in members.items()}
        return side_by_side(parts, self.transformer_weights, X)


class EncoderColumns(FeaturesStep, ColumnTransformer):
    """A ColumnTransformer that keeps labels out of the training features, as `EncoderUnion` does.

    A model's `features` step is one of these if its `encoders` is a ColumnTransformer.
    """

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Fit every member."""
        self.fit_transform(X, y, groups, **params)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit every member, and return features for training."""
        check_aligned(X, y, groups)
        return CrossFitter(X, y, groups, params).fit_columns(self, X)

    def transform(self, X: Any, **params: Any) -> Any:
        """Encode new sites."""
        try:
            return super().transform(X, **params)
        except ValueError as error:
            if not str(error).startswith("columns are missing"):
                raise
            hint = "This model reads columns of your own, so give it a site table that has them"
            raise ValueError(f"{hint}, such as lysine_sites(...).assign(...); {error}") from None


def encoder_union(encoders: Any) -> EncoderUnion | EncoderColumns:
    """Make the `features` step of a model, which cross-fits the members that learn from labels.

    It takes one transformer, or a list of transformers or of (name, transformer) pairs. Those
    without a name take their class's, in lower case. A FeatureUnion or ColumnTransformer keeps its
    members and their names.

    >>> from succpred import AAC, CKSAAP
    >>> encoder_union([AAC(), CKSAAP()]).get_params()["cksaap__max_gap"]
    4
    """
    if type(encoders) in (ColumnTransformer, EncoderColumns):
        return EncoderColumns(**encoders.get_params(deep=False))
    if type(encoders) in (FeatureUnion, EncoderUnion):
        return EncoderUnion(**encoders.get_params(deep=False))
    members = list(encoders) if isinstance(encoders, Sequence) else [encoders]
    if not members:
        raise ValueError("encoders is empty; give at least one.")
    is_named = all(isinstance(member, tuple) for member in members)
    return EncoderUnion(members if is_named else make_union(*members).transformer_list)


def _column_names(features: Any) -> list[str]:
    if isinstance(features, pd.DataFrame):
        return [str(name) for name in features.columns]
    return [f"x{number}" for number in range(dense(features[:1]).shape[1])]
