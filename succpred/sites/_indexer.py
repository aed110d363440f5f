"""The first step of every Pipeline."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted

from succpred.sites._digest import protease_named
from succpred.sites._fingerprints import TrainingSet
from succpred.sites._labels import check_aligned, site_mask
from succpred.sites._modification import modification_of, with_modification
from succpred.sites._scope import is_whole_proteome
from succpred.sites._sites import Sites
from succpred.sites._validation import SitesLike, as_frame, as_sites
from succpred.stored import forget_pos_label


class SiteIndexer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Validate X and y, and record what the model predicts and what it was trained on.

    It is the first step of every model. The labels must be 0/1, -1/1 or booleans, with 1 or True
    for a modified site. Every column of X passes through.

    Parameters
    ----------
    protease : str, default=None
        The protease of the study, which a `SitePipeline` gives to every encoder that digests. None
        leaves each encoder its own, by default trypsin.
    modification : str, default=None
        What the sites are, such as "acetylation". It sets X's column `modification`. None keeps
        that column, as `read_sites` made it. A model that has neither is of succinylation.
    unit : {"site", "protein"}, default=None
        What a label is about, so that one kind of model is not taken for the other.
    caution : str, default=None
        A warning for whoever predicts with the model, such as a doubt about its training study.
    remember : bool, default=True
        Keep `training_`.

    Attributes
    ----------
    columns_ : ndarray
        The columns that it returns.
    protease_ : str or None
        The protease that was given.
    modification_ : str or None
        The modification that was given, or that X named.
    whole_proteome_ : bool
        Whether over a third of the training proteins have no site. The model's score then includes
        the chance that a protein is modified, and `predict_sites` does not multiply by it again.
    training_ : TrainingSet
        Hashes by which `evaluate` and `predict_sites` recognise the training proteins.

    Examples
    --------
    >>> SiteIndexer().fit_transform(["AAKAA", "EEKEE"])["peptide"].tolist()
    ['AAKAA', 'EEKEE']
    """

    records_protease = True
    _parameter_constraints: ClassVar = {
        "protease": [str, None],
        "modification": [str, None],
        "unit": [StrOptions({"site", "protein"}), None],
        "caution": [str, None],
        "remember": ["boolean"],
    }

    def __init__(
        self,
        *,
        protease: str | None = None,
        modification: str | None = None,
        unit: str | None = None,
        caution: str | None = None,
        remember: bool = True,
    ) -> None:
        self.protease = protease
        self.modification = modification
        self.unit = unit
        self.caution = caution
        self.remember = remember

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Check X and y, and record the model's facts.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,), default=None
            1 or True for a modified site.

        Returns
        -------
        self
            The fitted indexer.
        """
        self._validate_params()
        sites, table = as_sites(X), self._table(X)
        if y is not None:
            check_aligned(X, y)
        whole_proteome = y is not None and is_whole_proteome(sites, site_mask(y))
        if self.protease is not None:
            protease_named(self.protease)
        names = table["protein"].dropna().unique() if "protein" in table else ()
        forget_pos_label(self)
        self.protease_, self.modification_ = self.protease, modification_of(table)
        self.whole_proteome_ = whole_proteome
        self.columns_ = table.columns.to_numpy(dtype=object)
        self.training_: Any = TrainingSet(sites, names=names) if self.remember else None
        return self

    def transform(self, X: SitesLike) -> Any:
        """Return X as a DataFrame, with the model's modification if it was given one.

        Parameters
        ----------
        X : site table or peptides
            One row for each site. Validated `Sites` are returned as they are.

        Returns
        -------
        DataFrame of shape (n_sites, n_columns)
            With X's index. Bare peptides are in the column `peptide`.
        """
        check_is_fitted(self)
        if isinstance(X, Sites):
            return X
        # A model of formats v1 to v3 was fitted without that column.
        return self._table(X) if "modification" in self.columns_ else as_frame(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns."""
        check_is_fitted(self)
        return self.columns_

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: the output is always a pandas DataFrame, which the encoders read."""
        return self

    def _table(self, X: SitesLike) -> pd.DataFrame:
        table = as_frame(X)
        return with_modification(table, self.modification) if self.modification else table

    def __setstate__(self, state: dict[str, Any]) -> None:
        added = dict.fromkeys(["protease", "modification", "unit", "caution"])  # since format v1
        super().__setstate__(added | {"remember": True} | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
