"""The first step of every Pipeline."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from succpred.sites._carrying import with_groups
from succpred.sites._digest import protease_named
from succpred.sites._fingerprints import TrainingSet
from succpred.sites._groups import protein_groups
from succpred.sites._labels import check_aligned, positive_mask
from succpred.sites._sites import Sites
from succpred.sites._validation import SitesLike, as_frame, as_sites


class SiteIndexer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Validate X and y, record what the model is, and tell inner folds each row's protein.

    After the encoders X is only numbers. `fit_transform` therefore sends the proteins along with
    X's index, whose labels stay your own, and later steps read them there if they get pandas
    output. Every column passes through.

    Parameters
    ----------
    pos_label : label, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    protease : str, default=None
        The protease of the study, for a model in which no encoder names one. None means trypsin.
    modification : str, default=None
        What the sites are, such as "acetylation". None means what `X.attrs["modification"]` says,
        as `read_sites` sets it, or else succinylation.
    unit : {"site", "protein"}, default=None
        What a label is about, so that one kind of model is not taken for the other.
    caution : str, default=None
        A warning for whoever predicts with the model, such as a doubt about its training study.
    remember : bool, default=True
        Keep `training_`.

    Attributes
    ----------
    columns_ : ndarray
        The columns seen in `fit`.
    modification_ : str or None
        The modification that was given, or that X named.
    training_ : TrainingSet
        Hashes by which `evaluate` and `predict_sites` recognise the training proteins.

    Examples
    --------
    >>> SiteIndexer().fit_transform(["AAKAA", "EEKEE"])["peptide"].tolist()
    ['AAKAA', 'EEKEE']
    """

    def __init__(
        self,
        *,
        pos_label: Any = None,
        protease: str | None = None,
        modification: str | None = None,
        unit: str | None = None,
        caution: str | None = None,
        remember: bool = True,
    ) -> None:
        self.pos_label = pos_label
        self.protease = protease
        self.modification = modification
        self.unit = unit
        self.caution = caution
        self.remember = remember

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Check X and y."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: SitesLike, y: Any = None) -> pd.DataFrame:
        """Check X and y, and return X as a DataFrame whose index also tells the proteins."""
        sites, table = as_sites(X), as_frame(X)
        if y is not None:
            check_aligned(X, y)
            # cross_val_predict turns labels of text into 0 and 1 before it fits.
            is_renumbered = isinstance(self.pos_label, str) and np.asarray(y).dtype.kind == "i"
            positive_mask(y, None if is_renumbered else self.pos_label)
        if self.protease is not None:
            protease_named(self.protease)
        self.columns_ = table.columns.to_numpy(dtype=object)
        self.training_: Any = TrainingSet(sites) if self.remember else None
        self.modification_ = self.modification or table.attrs.get("modification")
        return with_groups(table, protein_groups(table, sites))

    def transform(self, X: SitesLike) -> Any:
        """Return X as a DataFrame, unless it is validated `Sites` already."""
        check_is_fitted(self)
        return X if isinstance(X, Sites) else as_frame(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the columns seen in `fit`."""
        check_is_fitted(self)
        return self.columns_

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: the output is always a pandas DataFrame, since its index is the point."""
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        added = dict.fromkeys(["protease", "modification", "unit", "caution"])  # since format v1
        super().__setstate__(added | {"remember": True} | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
