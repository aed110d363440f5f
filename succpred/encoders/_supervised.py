"""The base of encoders that learn from labels."""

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
    """Base class for encoders that learn from labels, which it cross-fits by protein.

    A site's own label would show in features that were learned from it, and a classifier would
    trust them far too much. So `fit_transform`, which Pipelines call in training, encodes each
    fold of proteins with a copy that learned from other folds, and brings the result to the mean
    and spread of `transform`. `transform` uses all that `fit` saw, and is meant for new sites.
    `fit(X, y).transform(X)` therefore leaks and `fit_transform(X, y)` does not, as with
    scikit-learn's `TargetEncoder`.

    A subclass gives `learn`, `feature_names` and `encode`. Its `__init__` may take `cv` and
    `random_state`; those that it leaves out have the defaults below. The manual's page on encoders
    has an example. The labels must be 0/1, -1/1 or booleans, with 1 or True for a modified site.

    Attributes
    ----------
    cv : int or splitter, default=5
        The folds of `fit_transform`. A number means folds by protein, no two of which learn from
        each other: of five, each learns from the next two. A splitter's folds are used as they are.
    random_state : int, RandomState or None, default=0
        Seeds the folds.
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
        """Set the fitted attributes from the sites, and a mask of those that are modified."""

    def fit(self, X: SitesLike, y: Any = None, groups: Any = None) -> Self:
        """Learn from all the sites and their labels. Only `fit_transform` needs `groups`."""
        sites = as_sites(X)
        positive = self._positive(X, y)
        forget_pos_label(self)
        super().fit(sites)
        self.learn(self._prepare(sites), positive)
        return self

    def fit_transform(
        self, X: SitesLike, y: Any = None, groups: Any = None, **params: Any
    ) -> np.ndarray:
        """Learn from all the sites, but encode each without the labels of its own fold."""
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
