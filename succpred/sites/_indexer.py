"""`SiteIndexer`, the first step of every model's Pipeline."""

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
    for a modified site. All the columns of X are passed on to the next step.

    Read more in the [user guide](../composing.md).

    Parameters
    ----------
    protease : str, default=None
        The protease used in the study. A `SitePipeline` passes it to every encoder that digests
        proteins. With None, each encoder uses its own `protease`, which is trypsin by default.
    modification : str, default=None
        The modification that the labels describe, such as "acetylation". It overwrites X's column
        `modification`. None keeps that column, which `read_sites` creates. If there is neither, the
        model is assumed to predict succinylation.
    unit : {"site", "protein"}, default=None
        Whether a label describes one site or a whole protein. It lets other functions refuse a
        protein model where a site model is needed, and the reverse.
    caution : str, default=None
        A warning to show when the model is used for prediction, for example that its training study
        failed a quality check.
    remember : bool, default=True
        Whether to store fingerprints of the training proteins in `training_`.

    Attributes
    ----------
    columns_ : ndarray
        The names of the columns that `transform` returns.
    protease_ : str or None
        The value of `protease` during `fit`.
    modification_ : str or None
        The modification named by the parameter or, failing that, by X.
    whole_proteome_ : bool
        Whether over a third of the training proteins have no modified site. The model's score then
        already includes the probability that the protein is modified at all, so `predict_sites`
        does not multiply by that probability again.
    training_ : TrainingSet or None
        Hashes with which `evaluate` and `predict_sites` recognise the training proteins.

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
        """Validate X and y, and record the modification, protease and training proteins.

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
        """Return X as a DataFrame, with its `modification` column set if that parameter was given.

        Parameters
        ----------
        X : site table or peptides
            One row for each site. Already validated `Sites` are returned unchanged.

        Returns
        -------
        DataFrame of shape (n_sites, n_columns)
            It has X's index. A plain list of peptides becomes the column `peptide`.
        """
        check_is_fitted(self)
        if isinstance(X, Sites):
            return X
        # Models stored in formats v1 to v3 were fitted without that column.
        return self._table(X) if "modification" in self.columns_ else as_frame(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns that `transform` returns.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Ignored. It is accepted for compatibility with scikit-learn.

        Returns
        -------
        ndarray of str of shape (n_columns,)
            The column names.
        """
        check_is_fitted(self)
        return self.columns_

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing, because the encoders always need this step to return a pandas DataFrame.

        Parameters
        ----------
        transform : str, default=None
            Ignored.

        Returns
        -------
        self
            The indexer.
        """
        return self

    def _table(self, X: SitesLike) -> pd.DataFrame:
        table = as_frame(X)
        return with_modification(table, self.modification) if self.modification else table

    def __setstate__(self, state: dict[str, Any]) -> None:
        added = dict.fromkeys(["protease", "modification", "unit", "caution"])  # not in format v1
        super().__setstate__(added | {"remember": True} | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
