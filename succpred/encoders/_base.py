"""The base class of all encoders, and running several encoders over the same sites."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import groupby, pairwise
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from succpred.profiles import PredictedProfiles, checked_track, pinned
from succpred.runtime import progress
from succpred.sites import Sites, SitesLike, as_sites

BLOCK_ROWS = 4096
BLOCK_CELLS = 2**24  # blocks have fewer rows when rows are wide, as windows of embeddings are
MAX_FLANK = 1000
FLANK = Interval(Integral, 0, MAX_FLANK, closed="both")
COUNT = Interval(Integral, 0, None, closed="left")


class SiteEncoder(TransformerMixin, BaseEstimator, ABC):
    """Base class for encoders, the transformers that turn each site into numeric features.

    A subclass implements `feature_names` and `encode`. The base class validates X, encodes it in
    blocks of rows, returns float32, and keeps X's index when the output is a pandas DataFrame. It
    also makes sure that features of peptides are never mixed with features of whole proteins:

    - An encoder that was fitted on peptides first trims proteins and wider peptides to the width of
      its training peptides.
    - An encoder that was fitted on whole proteins refuses peptides if its features depend on
      residues outside its window.
    - Peptides that are narrower than the encoder's window raise an error.

    The attribute `flank` sets the window: the number of residues on each side of the lysine. An
    encoder without a `flank` is assumed to read the whole protein. To use per-residue tracks
    (profiles such as a PSSM or a disorder score), list their names in the attribute `tracks`. They
    are fetched from the object in the attribute `source`.

    Read more in the [user guide](../encoders.md#write-your-own-encoder).

    Attributes
    ----------
    peptide_flank_ : int or None
        The flank of the peptides seen in `fit`, or None if `fit` was given whole proteins.
    source_ : source
        Only in encoders that use tracks: the source, bound to the weights that it had during `fit`.

    Examples
    --------
    >>> import numpy as np
    >>> from succpred import AMINO_ACIDS, windows
    >>> class AcidCount(SiteEncoder):
    ...     def __init__(self, flank=3):
    ...         self.flank = flank
    ...
    ...     def feature_names(self):
    ...         return ["acids"]
    ...
    ...     def encode(self, sites):
    ...         acids = [AMINO_ACIDS.index(residue) for residue in "DE"]
    ...         return np.isin(windows(sites, self.flank), acids).sum(axis=1, keepdims=True)
    >>> AcidCount().fit_transform(["ADEKAAE"]).tolist()
    [[3.0]]
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"flank": [FLANK, None]}
    tracks: tuple[str, ...] = ()
    describes_protein = False  # whether all the lysines of a protein get the same row

    @abstractmethod
    def feature_names(self) -> Sequence[str]:
        """Name the features that `encode` returns.

        Returns
        -------
        sequence of str of length n_features
            One name for each column. If a name contains a signed offset such as `_-3` or `_+0`,
            explanations and plots attribute the feature to that position in the window.
        """

    @abstractmethod
    def encode(self, sites: Sites) -> np.ndarray:
        """Compute the features of a block of validated sites.

        Subclasses implement this method, and users call `transform`.

        Parameters
        ----------
        sites : Sites
            The sites, with their sequences and any tracks that the encoder lists in `tracks`.

        Returns
        -------
        ndarray of shape (n_sites, n_features)
            One row for each site. A row must not depend on which other sites are in the block.
        """

    @property
    def reads_beyond_window(self) -> bool:
        """Whether a site's features can depend on residues further away than `flank`."""
        return getattr(self, "flank", None) is None or bool(self.tracks)

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Check the parameters, and record whether X holds peptides and how wide they are.

        Nothing else is learned from the data.

        Parameters
        ----------
        X : site table or peptides
            One row for each site: a table with the columns `protein`, `position` and `sequence`, or
            peptides centred on the lysine.
        y : array-like of shape (n_sites,), default=None
            Ignored. It is accepted so that the encoder can be a step of a Pipeline.

        Returns
        -------
        self
            The fitted encoder.
        """
        sites = as_sites(X)
        self._validate_params()
        if (flank := getattr(self, "flank", None)) is not None:
            sites.require_flank(flank)
        if sites.is_ragged and self.reads_beyond_window:
            raise ValueError(
                f"The peptides in X have several widths, and the features of {type(self).__name__} "
                "depend on the whole peptide. Give them all one width: drop the narrow ones, trim "
                "the wide ones, or pad with X those that end at a protein's terminus."
            )
        self._set_up()
        if self.tracks:
            source = getattr(self, "source", None)
            self.source_ = pinned(PredictedProfiles() if source is None else source)
        self.peptide_flank_ = sites.peptide_flank
        return self

    def transform(self, X: SitesLike) -> Any:
        """Encode each site as a row of features.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.

        Returns
        -------
        ndarray of float32 of shape (n_sites, n_features)
            The features, or a table of them if `set_output` asked for one.
        """
        check_is_fitted(self, "peptide_flank_")
        return self._transform(as_sites(X))

    def fit_transform(self, X: SitesLike, y: Any = None, **params: Any) -> Any:
        """Fit the encoder to X, and encode each site of X.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            Passed to `fit`, which ignores it unless a subclass uses it.
        **params
            Further arguments for the `fit` of a subclass.

        Returns
        -------
        ndarray of float32 of shape (n_sites, n_features)
            The features, or a table of them if `set_output` asked for one.
        """
        if not uses_base_methods(self, "fit", "transform"):
            return self.fit(X, y, **params).transform(X)
        sites = as_sites(X)
        return self.fit(sites, y, **params)._transform(sites)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the features.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Ignored. It is accepted for compatibility with scikit-learn.

        Returns
        -------
        ndarray of str of shape (n_features,)
            One name for each column that `transform` returns.
        """
        check_is_fitted(self)
        return np.array(self.feature_names(), dtype=object)

    def _set_up(self) -> None:
        """Prepare a subclass during `fit`.

        A subclass checks here what `_parameter_constraints` cannot express, and stores anything
        that a fitted encoder must keep even if a later release changes it.
        """

    def _transform(self, sites: Sites) -> Any:
        return encode_together([self], sites)[0]

    def _fill(self, zeros: np.ndarray, sites: Sites) -> None:
        if zeros.size:
            values = np.asarray(self.encode(sites))
            values = values[:, None] if values.ndim == 1 else values
            if values.shape != zeros.shape:
                raise ValueError(
                    f"{type(self).__name__}.encode returned shape {values.shape} for {len(sites)} "
                    f"sites and {zeros.shape[1]} feature names. It must return one row for each "
                    "site and one column for each feature name."
                )
            zeros[:] = values

    def _prepare(self, sites: Sites) -> Sites:
        if not len(sites):
            return sites
        if self.reads_beyond_window and self.peptide_flank_ is not None:
            sites = sites.cut(self.peptide_flank_)
        elif self.reads_beyond_window and sites.peptide_flank is not None:
            raise ValueError(
                f"{type(self).__name__} uses residues outside its window and was fitted on whole "
                "proteins, so it cannot encode peptides. Give whole proteins, or use a model "
                "fitted"
                ' on peptides, such as load_pretrained(input="peptide").'
            )
        tracks = {name: checked_track(self.source_, sites.sequences, name) for name in self.tracks}
        return sites.with_tracks(tracks) if tracks else sites

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags


class WindowEncoder(SiteEncoder):
    """Base class for encoders that have a window of `flank` residues on each side of the lysine."""

    _parameter_constraints: ClassVar = {"flank": [FLANK]}

    def __init__(self, flank: int = 10) -> None:
        self.flank = flank


def uses_base_methods(transformer: Any, *methods: str) -> bool:
    """Return whether the transformer inherits all these methods unchanged from `SiteEncoder`.

    The inherited methods accept validated `Sites`, whereas an override may need the original X.
    """
    return all(getattr(type(transformer), m, None) is getattr(SiteEncoder, m) for m in methods)


def encode_together(
    encoders: Sequence[SiteEncoder], sites: Sites
) -> tuple[np.ndarray, list[slice]]:
    """Run several encoders into one matrix, and return it with each encoder's slice of columns.

    All encoders process one block of sites before the next block starts, so they can share
    intermediate results such as the block's in-silico digest.
    """
    edges = np.cumsum([0, *(len(encoder.feature_names()) for encoder in encoders)])
    columns = [slice(*pair) for pair in pairwise(edges)]
    features = np.zeros((len(sites), edges[-1]), dtype=np.float32)
    size = min(BLOCK_ROWS, BLOCK_CELLS // (edges[-1] + 1) + 1)
    jobs, n_blocks = zip(encoders, columns, strict=True), -(-len(sites) // size)
    for prepared, same_input in groupby(jobs, key=lambda job: job[0]._prepare(sites)):
        group = list(same_input)
        for rows, block in progress(prepared.blocks(size), "Encoding", total=n_blocks):
            part = features[rows]
            for encoder, own_columns in group:
                encoder._fill(part[:, own_columns], block)
            if not isinstance(rows, slice):  # then `part` is a copy
                features[rows] = part
    return features, columns


def window_names(prefix: str, flank: int, columns: Sequence[str] = ("",)) -> list[str]:
    """Name one feature for each position in the window and each column, such as `pssm_-3_A`."""
    positions = range(-flank, flank + 1)
    return [
        f"{prefix}_{position:+d}_{column}".rstrip("_")
        for position in positions
        for column in columns
    ]
