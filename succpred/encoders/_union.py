"""Combining several encoders into the `features` step of a model."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, make_union
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from succpred.encoders._base import encode_together, uses_base_methods
from succpred.encoders._cross_fitting import dense
from succpred.encoders._training_features import CrossFitter, apply_or_pass, join_features
from succpred.runtime import check_step_names, output_container
from succpred.sites import Sites, as_sites, check_aligned
from succpred.splitting import ForwardsGroups


class FeaturesStep(ForwardsGroups):
    """The behaviour that `EncoderUnion` and `EncoderColumns` have in common."""

    cross_fits = True

    def replaced_by(self, encoders: Any) -> Any:
        """Build the step that replaces this one when `set_params` is given new encoders."""
        if isinstance(encoders, FeaturesStep):
            return encoders
        return clone(encoder_union(encoders)).set_output(transform=output_container(self))


class EncoderUnion(FeaturesStep, FeatureUnion):
    """A FeatureUnion of encoders that prevents label leakage into the training features.

    It is the `features` step of the `make_*` models. `fit_transform` cross-fits, by protein, every
    transformer that learns from y, however deeply it is nested in Pipelines, unions and
    ColumnTransformers. Other transformers are fitted once, as usual. The site encoders in the union
    share one validation of X and one in-silico digest. A fit parameter such as `sample_weight` is
    passed to each transformer whose `fit` has a parameter of that name.

    Read more in the [user guide](../encoders.md#use-any-scikit-learn-transformer).
    """

    transformer_list: list[tuple[str, Any]]

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Fit all the transformers.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay in one fold. By default, the proteins of X.
        **params
            Passed to each transformer whose `fit` has a parameter of that name.

        Returns
        -------
        self
            The fitted step.
        """
        self._fit(X, y, groups, params)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit all the transformers, and return training features without label leakage.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay in one fold. By default, the proteins of X.
        **params
            Passed to each transformer whose `fit` has a parameter of that name.

        Returns
        -------
        array, sparse matrix or DataFrame of shape (n_sites, n_features)
            The outputs of the transformers, concatenated.
        """
        return self._join(X, *self._fit(X, y, groups, params))

    def transform(self, X: Any, **params: Any) -> Any:
        """Encode new sites with the fitted transformers.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        **params
            Further arguments for the transformers' `transform`.

        Returns
        -------
        array, sparse matrix or DataFrame of shape (n_sites, n_features)
            The outputs of the transformers, concatenated.
        """
        for _, transformer in self.transformer_list:
            if uses_base_methods(transformer, "transform"):
                check_is_fitted(transformer, "peptide_flank_")
        sites = self._validated(X)
        parts = self._run_separately(
            lambda transformer, X: transformer.transform(X, **params), X, ["transform"]
        )
        return self._join(X, sites, {name: part for name, (part, _) in parts.items()})

    @property
    def reads_only_sites(self) -> bool:
        """Whether X may be given as validated `Sites`, because no transformer needs the table."""
        return all(
            uses_base_methods(transformer, "transform") for _, transformer in self.transformer_list
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the features.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Passed on to each transformer.

        Returns
        -------
        ndarray of str of shape (n_features,)
            The names, prefixed with the transformer's name if `verbose_feature_names_out` is set.
        """
        names = []
        for name, transformer in self.transformer_list:
            if hasattr(transformer, "get_feature_names_out"):
                own = transformer.get_feature_names_out(input_features)
            else:
                own = [] if transformer == "drop" else self.columns_[name]
            names += [f"{name}__{x}" for x in own] if self.verbose_feature_names_out else list(own)
        return np.array(names, dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Set the output type of the union, and of each transformer that supports `set_output`.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, default=None
            The type that `transform` and `fit_transform` return. None changes nothing.

        Returns
        -------
        self
            The union.
        """
        for _, transformer in self.transformer_list:
            if hasattr(transformer, "set_output"):
                transformer.set_output(transform=transform)
        return super(FeatureUnion, self).set_output(transform=transform)

    def _fit(
        self, X: Any, y: Any, groups: Any, params: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        """Fit all transformers. Return the validated sites, and the features computed so far.

        Plain site encoders are only fitted here, and `_join` then runs them together. Every other
        transformer is run separately, and its features are returned under its name.
        """
        check_aligned(X, y, groups)
        self._check_transformers()
        sites, methods = self._validated(X), ["fit", "fit_transform", "transform"]
        results = self._run_separately(CrossFitter(X, y, groups, params).fit_transform, X, methods)
        self.transformer_list = [
            (name, results[name][1] if name in results else transformer.fit(sites))
            for name, transformer in self.transformer_list
        ]
        self.columns_ = {  # for the transformers that have no get_feature_names_out
            name: _column_names(part)
            for name, (part, transformer) in results.items()
            if part is not None and not hasattr(transformer, "get_feature_names_out")
        }
        return sites, {name: part for name, (part, _) in results.items()}

    def _check_transformers(self) -> None:
        check_step_names(self, self.transformer_list)
        for name, transformer in self.transformer_list:
            is_transformer = hasattr(transformer, "transform") and not isinstance(transformer, type)
            if not is_transformer and transformer not in ("drop", "passthrough"):
                raise TypeError(f"The encoder {name!r} must be a transformer; got {transformer!r}.")
        if unknown := set(self.transformer_weights or {}) - set(dict(self.transformer_list)):
            raise ValueError(
                f"transformer_weights names {sorted(unknown)}, which are not among the encoders."
            )

    def _validated(self, X: Any) -> Sites | None:
        is_needed = any(
            uses_base_methods(transformer, "transform") for _, transformer in self.transformer_list
        )
        return as_sites(X) if is_needed else None

    def _run_separately(
        self, method: Any, X: Any, inherited: list[str]
    ) -> dict[str, tuple[Any, Any]]:
        """Apply `method` to each transformer that overrides or lacks the `inherited` methods.

        Returns (features, transformer) by name, because a worker process fits a copy.
        """
        separate = {
            n: transformer
            for n, transformer in self.transformer_list
            if not uses_base_methods(transformer, *inherited)
        }
        jobs = [
            delayed(lambda m: (apply_or_pass(method, m, X), m))(transformer)
            for transformer in separate.values()
        ]
        return dict(zip(separate, Parallel(self.n_jobs)(jobs) if jobs else [], strict=True))

    def _join(self, X: Any, sites: Any, parts: dict[str, Any]) -> Any:
        transformers = dict(self.transformer_list)
        remaining = {
            name: transformer for name, transformer in transformers.items() if name not in parts
        }
        if together := {
            name: m for name, m in remaining.items() if uses_base_methods(m, "_transform")
        }:
            features, columns = encode_together(list(together.values()), sites)
            if len(together) == len(transformers) and not self.transformer_weights:
                return features
            parts = parts | {n: features[:, own] for n, own in zip(together, columns, strict=True)}
        parts = {
            n: parts[n] if n in parts else m._transform(sites) for n, m in transformers.items()
        }
        return join_features(parts, self.transformer_weights, X)


class EncoderColumns(FeaturesStep, ColumnTransformer):
    """A ColumnTransformer that prevents label leakage by cross-fitting, as `EncoderUnion` does.

    It is a model's `features` step when the model's `encoders` argument is a ColumnTransformer.

    Read more in the [user guide](../encoders.md#use-any-scikit-learn-transformer).
    """

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Fit all the transformers.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay in one fold. By default, the proteins of X.
        **params
            Passed to each transformer whose `fit` has a parameter of that name.

        Returns
        -------
        self
            The fitted step.
        """
        self.fit_transform(X, y, groups, **params)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Any:
        """Fit all the transformers, and return training features without label leakage.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay in one fold. By default, the proteins of X.
        **params
            Passed to each transformer whose `fit` has a parameter of that name.

        Returns
        -------
        array, sparse matrix or DataFrame of shape (n_sites, n_features)
            The outputs of the transformers, concatenated.
        """
        check_aligned(X, y, groups)
        return CrossFitter(X, y, groups, params).fit_columns(self, X)

    def transform(self, X: Any, **params: Any) -> Any:
        """Encode new sites with the fitted transformers.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        **params
            Further arguments for the transformers' `transform`.

        Returns
        -------
        array, sparse matrix or DataFrame of shape (n_sites, n_features)
            The outputs of the transformers, concatenated.
        """
        try:
            return super().transform(X, **params)
        except ValueError as error:
            if not str(error).startswith("columns are missing"):
                raise
            hint = "This model uses extra columns of X, so give it a site table that has them"
            raise ValueError(f"{hint}, such as lysine_sites(...).assign(...); {error}") from None


def encoder_union(encoders: Any) -> EncoderUnion | EncoderColumns:
    """Build a model's `features` step, which cross-fits the transformers that learn from labels.

    Parameters
    ----------
    encoders : transformer, list of transformers, or list of (name, transformer) pairs
        A transformer without a name is named after its class, in lower case. A FeatureUnion or
        ColumnTransformer keeps its transformers and their names.

    Returns
    -------
    EncoderUnion or EncoderColumns
        The unfitted step: `EncoderColumns` for a ColumnTransformer, and otherwise `EncoderUnion`.

    Examples
    --------
    >>> from succpred import AAC, CKSAAP
    >>> encoder_union([AAC(), CKSAAP()]).get_params()["cksaap__max_gap"]
    4
    """
    if type(encoders) in (ColumnTransformer, EncoderColumns):
        return EncoderColumns(**encoders.get_params(deep=False))
    if type(encoders) in (FeatureUnion, EncoderUnion):
        return EncoderUnion(**encoders.get_params(deep=False))
    transformers = list(encoders) if isinstance(encoders, Sequence) else [encoders]
    if not transformers:
        raise ValueError("encoders is empty; give at least one.")
    is_named = all(isinstance(transformer, tuple) for transformer in transformers)
    return EncoderUnion(transformers if is_named else make_union(*transformers).transformer_list)


def _column_names(features: Any) -> list[str]:
    if isinstance(features, pd.DataFrame):
        return [str(name) for name in features.columns]
    return [f"x{number}" for number in range(dense(features[:1]).shape[1])]
