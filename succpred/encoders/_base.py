"""The base of every encoder."""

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
BLOCK_CELLS = 2**24  # which makes a block of wide rows, such as windows of embeddings, shorter
MAX_FLANK = 1000
FLANK = Interval(Integral, 0, MAX_FLANK, closed="both")
COUNT = Interval(Integral, 0, None, closed="left")


class SiteEncoder(TransformerMixin, BaseEstimator, ABC):
    """Base class for transformers from sites to numbers.

    A subclass gives `feature_names` and `encode`. The base validates X, works in blocks, returns
    float32, keeps X's index under pandas output, and keeps peptides and proteins apart:

    - Fitted on peptides, an encoder cuts proteins and wider peptides to that width first.
    - Fitted on proteins, it refuses peptides if it reads beyond its window.
    - Peptides narrower than its window are an error.

    The window is the attribute `flank`. An encoder with no `flank` is taken to read the whole
    protein. One that lists `tracks` gets them from its attribute `source`.

    Attributes
    ----------
    peptide_flank_ : int or None
        The flank of the peptides seen in `fit`; None if it saw whole proteins.
    source_ : source
        For encoders with tracks, the source together with the weights that it had in `fit`.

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
        """Name the columns. A part such as `_-3` or `_+0` ties one to a place in the window."""

    @abstractmethod
    def encode(self, sites: Sites) -> np.ndarray:
        """Return a row of numbers for each site, which must not depend on the other sites."""

    @property
    def reads_beyond_window(self) -> bool:
        """Whether a site's features can depend on residues further away than `flank`."""
        return getattr(self, "flank", None) is None or bool(self.tracks)

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Record whether X holds peptides, and how wide. Nothing is learned from the data."""
        sites = as_sites(X)
        self._validate_params()
        if (flank := getattr(self, "flank", None)) is not None:
            sites.require_flank(flank)
        if sites.is_ragged and self.reads_beyond_window:
            raise ValueError(
                f"The peptides have several widths, and {type(self).__name__} reads the whole "
                "peptide. Give them all one width: drop the narrow ones, cut the wide ones, or pad "
                "with X those that end at a protein's terminus."
            )
        self._set_up()
        if self.tracks:
            source = getattr(self, "source", None)
            self.source_ = pinned(PredictedProfiles() if source is None else source)
        self.peptide_flank_ = sites.peptide_flank
        return self

    def transform(self, X: SitesLike) -> Any:
        """Encode each site as a row of float32."""
        check_is_fitted(self, "peptide_flank_")
        return self._transform(as_sites(X))

    def fit_transform(self, X: SitesLike, y: Any = None, **params: Any) -> Any:
        """Fit to X, and encode each of its sites as a row of float32."""
        if not inherits(self, "fit", "transform"):
            return self.fit(X, y, **params).transform(X)
        sites = as_sites(X)
        return self.fit(sites, y, **params)._transform(sites)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns."""
        check_is_fitted(self)
        return np.array(self.feature_names(), dtype=object)

    def _set_up(self) -> None:
        """Check what no constraint can, and keep what must not come from a later release."""

    def _transform(self, sites: Sites) -> Any:
        return encode_together([self], sites)[0]

    def _fill(self, zeros: np.ndarray, sites: Sites) -> None:
        if zeros.size:
            values = np.asarray(self.encode(sites))
            values = values[:, None] if values.ndim == 1 else values
            if values.shape != zeros.shape:
                raise ValueError(
                    f"{type(self).__name__}.encode returned shape {values.shape} for "
                    f"{len(sites)} sites and {zeros.shape[1]} feature names."
                )
            zeros[:] = values

    def _prepare(self, sites: Sites) -> Sites:
        if not len(sites):
            return sites
        if self.reads_beyond_window and self.peptide_flank_ is not None:
            sites = sites.cut(self.peptide_flank_)
        elif self.reads_beyond_window and sites.peptide_flank is not None:
            raise ValueError(
                f"{type(self).__name__} reads beyond its window and was fitted on whole proteins, "
                "so it cannot encode peptides. Give whole proteins, or use a model fitted on "
                'peptides, such as load_pretrained(input="peptide").'
            )
        tracks = {name: checked_track(self.source_, sites.sequences, name) for name in self.tracks}
        return sites.with_tracks(tracks) if tracks else sites

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags


class WindowEncoder(SiteEncoder):
    """An encoder of the residues within `flank` of the lysine."""

    _parameter_constraints: ClassVar = {"flank": [FLANK]}

    def __init__(self, flank: int = 10) -> None:
        self.flank = flank


def inherits(transformer: Any, *methods: str) -> bool:
    """Tell whether these are `SiteEncoder`'s own methods. An override may need X as it came."""
    return all(getattr(type(transformer), m, None) is getattr(SiteEncoder, m) for m in methods)


def encode_together(
    encoders: Sequence[SiteEncoder], sites: Sites
) -> tuple[np.ndarray, list[slice]]:
    """Fill one matrix, and say which columns are whose.

    The encoders take turns on each block, so that they can share work such as its digest.
    """
    edges = np.cumsum([0, *(len(encoder.feature_names()) for encoder in encoders)])
    columns = [slice(*pair) for pair in pairwise(edges)]
    features = np.zeros((len(sites), edges[-1]), dtype=np.float32)
    size = min(BLOCK_ROWS, BLOCK_CELLS // (edges[-1] + 1) + 1)
    jobs, n_blocks = zip(encoders, columns, strict=True), -(-len(sites) // size)
    for prepared, alike in groupby(jobs, key=lambda job: job[0]._prepare(sites)):
        turns = list(alike)
        for rows, block in progress(prepared.blocks(size), "Encoding", total=n_blocks):
            part = features[rows]
            for encoder, own in turns:
                encoder._fill(part[:, own], block)
            if not isinstance(rows, slice):  # then `part` is a copy
                features[rows] = part
    return features, columns


def window_names(prefix: str, flank: int, columns: Sequence[str] = ("",)) -> list[str]:
    """Name a feature for each place in the window and each column, such as `pssm_-3_A`."""
    places = range(-flank, flank + 1)
    return [f"{prefix}_{place:+d}_{column}".rstrip("_") for place in places for column in columns]
