"""The first step of every Pipeline."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from succpred.sites._groups import GROUP_INDEX, protein_groups
from succpred.sites._labels import positive_mask
from succpred.sites._validation import SitesLike, as_frame, as_sites


class SiteIndexer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Validate X and y, and index the rows by protein group.

    After the encoders X is only numbers. With pandas output this index still reaches the
    selector, the search and the threshold, and `ProteinKFold` reads it there. Every column
    passes through.

    Parameters
    ----------
    pos_label : optional
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    """

    def __init__(self, *, pos_label: Any = None) -> None:
        self.pos_label = pos_label

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Check X and y."""
        as_sites(X)
        if y is not None:
            check_consistent_length(X, y)
            positive_mask(y, self.pos_label)
        self.columns_ = as_frame(X).columns.to_numpy(dtype=object)
        return self

    def transform(self, X: SitesLike) -> pd.DataFrame:
        """Return X as a DataFrame whose index is the protein group."""
        check_is_fitted(self)
        groups = protein_groups(X, as_sites(X))
        return as_frame(X).set_axis(pd.Index(groups, name=GROUP_INDEX))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the columns seen in `fit`."""
        check_is_fitted(self)
        return self.columns_

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: the output is always a DataFrame, since its index is the point."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
