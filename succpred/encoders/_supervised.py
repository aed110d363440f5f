"""The base class of encoders that learn from labels."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import Tags, column_or_1d

from succpred.encoders._base import SiteEncoder
from succpred.encoders._cross_fitting import cross_fitted, protein_folds
from succpred.sites import Sites, SitesLike, as_sites, check_aligned, site_mask
from succpred.splitting import fit_on
from succpred.stored import forget_pos_label


class SupervisedEncoder(SiteEncoder):
    """Base class for encoders that learn from labels, with cross-fitting by protein.

    Features that are learned from a site's own label leak that label, and a classifier trained on
    them would rely on them far too much. To prevent this data leakage, `fit_transform`, which a
    Pipeline calls in training, cross-fits: it splits the proteins into folds, and encodes each fold
    with a copy of the encoder that was fitted on other folds. It then rescales the result to the
    mean and standard deviation that `transform` gives. `transform` uses all the training data, and
    is meant for new sites. As with scikit-learn's `TargetEncoder`, `fit(X, y).transform(X)`
    therefore leaks labels, and `fit_transform(X, y)` does not.

    A subclass implements `learn`, `feature_names` and `encode`. Its `__init__` may take `cv` and
    `random_state`; otherwise they have the defaults below. The labels must be 0/1, -1/1 or
    booleans, with 1 or True for a modified site.

    Read more in the [user guide](../encoders.md#write-your-own-encoder).

    Attributes
    ----------
    cv : int or splitter, default=5
        The folds that `fit_transform` uses. A number means that many folds by protein, where no two
        folds are encoded with each other's labels: with five, each fold is encoded by a copy fitted
        on the next two. A splitter's training and test rows are used unchanged.
    random_state : int, RandomState or None, default=0
        Seeds the assignment of proteins to folds.
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    _parameter_constraints: ClassVar = SiteEncoder._parameter_constraints | {
        "cv": ["cv_object"],
        "random_state": ["random_state"],
    }
    cross_fits = True
    cv: Any = 5
    random_state: Any = 0

    @abstractmethod
    def learn(self, sites: Sites, positive: np.ndarray) -> None:
        """Set the encoder's fitted attributes from labelled sites.

        Subclasses implement this method, and users call `fit`.

        Parameters
        ----------
        sites : Sites
            The validated training sites.
        positive : ndarray of bool of shape (n_sites,)
            True for the modified sites.
        """

    def fit(self, X: SitesLike, y: Any = None, groups: Any = None) -> Self:
        """Learn from all the sites and their labels.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,)
            1 or True for a modified site. It is required.
        groups : array-like of shape (n_sites,), default=None
            Ignored. Only `fit_transform` makes folds.

        Returns
        -------
        self
            The fitted encoder.
        """
        sites = as_sites(X)
        positive = self._positive(X, y)
        forget_pos_label(self)
        super().fit(sites)
        self.learn(self._prepare(sites), positive)
        return self

    def fit_transform(
        self, X: SitesLike, y: Any = None, groups: Any = None, **params: Any
    ) -> np.ndarray:
        """Learn from all the sites, and return cross-fitted features for training a classifier.

        Parameters
        ----------
        X : site table or peptides
            One row for each site.
        y : array-like of shape (n_sites,)
            1 or True for a modified site. It is required.
        groups : array-like of shape (n_sites,), default=None
            Rows with the same value stay in one fold. By default, a group is a protein of X
            together with its near-duplicates.
        **params
            Further arguments for the `fit` of a subclass, each with one value for each site.

        Returns
        -------
        ndarray of float32 of shape (n_sites, n_features)
            The features. Each row is computed without the labels of its own fold.
        """
        self.fit(X, y, **params)
        folds = protein_folds(X, y, groups, self.cv, self.random_state)
        copies = [fit_on(self, train, X, column_or_1d(y), None, **params) for train, _ in folds]
        return cross_fitted(self, copies, X, folds).astype(np.float32)

    def _positive(self, X: SitesLike, y: Any) -> np.ndarray:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None.")
        check_aligned(X, y)
        return site_mask(y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
