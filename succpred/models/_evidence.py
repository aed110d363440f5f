"""Updating predicted probabilities with evidence from published sites and protein abundances."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from succpred.classifiers import lightgbm_classifier
from succpred.names import NameIndex
from succpred.sites import first_few

MIN_PPM = 0.01  # lower abundances are not measured reliably, so they are raised to this
_TREES = {
    "n_estimators": 120,
    "learning_rate": 0.06,
    "num_leaves": 10,
    "min_child_samples": 100,
    "reg_lambda": 30,
    "max_bin": 63,
    "colsample_bytree": 0.6,
}


class EvidenceModel:
    """Gradient-boosted trees that update the two probabilities of a `ProteomeModel` with evidence.

    One set of trees updates the probability that a protein is modified. The other updates the
    probability of each site, given that its protein is modified. Both are boosted from the log-odds
    of the probability that they update. Monotone constraints ensure that more evidence never lowers
    a score.

    X is the array that `ProteomeModel.evidence` returns. Its columns are the site's probability,
    the protein's probability, log10 of the abundance, and then the two features of
    `KnownSiteEvidence` for each modification: the sequence identity of the best published report of
    this site, and the number of other reported sites in the protein.

    This is not a scikit-learn estimator, so cloning a `ProteomeModel` keeps it fitted.
    """

    def fit(self, X: np.ndarray, y: np.ndarray, groups: Any, sample_weight: Any = None) -> Self:
        """Fit both sets of trees.

        Parameters
        ----------
        X : ndarray of shape (n_sites, n_columns)
            The result of `ProteomeModel.evidence`.
        y : ndarray of shape (n_sites,)
            1 for a modified site, and 0 otherwise.
        groups : array-like of shape (n_sites,)
            Each site's protein.
        sample_weight : ndarray of shape (n_sites,), default=None
            A weight for each site. A protein gets the weight of its first row.

        Returns
        -------
        self
            The fitted model.
        """
        _, first, protein = np.unique(groups, return_index=True, return_inverse=True)
        is_modified = np.bincount(protein, y) > 0
        weights = np.ones(len(X)) if sample_weight is None else sample_weight
        rows = is_modified[protein]
        self.site_trees_ = _fit_trees(
            _site_features(X[rows]), y[rows], weights[rows], n_unconstrained=2
        )
        self.protein_trees_ = _fit_trees(
            _protein_features(X[first]), is_modified, weights[first], n_unconstrained=1
        )
        return self

    def updated(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Update both probabilities.

        Parameters
        ----------
        X : ndarray of shape (n_sites, n_columns)
            The result of `ProteomeModel.evidence`.

        Returns
        -------
        site : ndarray of shape (n_sites,)
            The probability of each site, given that its protein is modified.
        protein : ndarray of shape (n_sites,)
            The probability that its protein is modified.
        """
        protein_features = _protein_features(X)
        # Consecutive rows of one protein have the same features, so score each run only once.
        is_new = (np.diff(np.nan_to_num(protein_features, nan=-9), axis=0, prepend=-1) != 0).any(
            axis=1
        )
        protein = _updated_probability(self.protein_trees_, protein_features[is_new])[
            is_new.cumsum() - 1
        ]
        return _updated_probability(self.site_trees_, _site_features(X)), protein


class Abundances:
    """Validated protein abundances in parts per million, looked up by any name of a protein."""

    def __init__(self, abundance: Any) -> None:
        if not isinstance(abundance, Mapping | pd.Series):
            raise TypeError(
                "abundance must be a mapping or Series from each protein's name to its parts per "
                f"million; got {type(abundance).__name__}."
            )
        given = pd.Series(abundance if isinstance(abundance, pd.Series) else dict(abundance))
        given = given.dropna()
        ppm = pd.to_numeric(given, errors="coerce").astype(float).rename(str)
        if wrong := [f"{name}: {v}" for name, v in given[~ppm.between(0, 1e6).to_numpy()].items()]:
            raise ValueError(
                "abundance must be in parts per million, from 0 to 1,000,000; got "
                f"{first_few(wrong)}. Divide intensities, such as iBAQ, by their sum and multiply "
                "by a million."
            )
        if repeated := ppm.index[ppm.groupby(level=0).transform("nunique") > 1].unique().tolist():
            raise ValueError(
                f"abundance has several values for {first_few(repeated)}. Give one per protein."
            )
        self.ppm: dict[Any, float] = ppm.to_dict()
        self.names = NameIndex(self.ppm)

    def log_ppm(self, proteins: pd.Series) -> np.ndarray:
        """Return log10 of each row's abundance, or NaN."""
        number, names = pd.factorize(proteins)
        ppm = np.array([self.ppm.get(self.names.find(str(name)), np.nan) for name in names])
        return np.log10(ppm.clip(MIN_PPM))[number]


def _site_features(X: np.ndarray) -> np.ndarray:
    """Drop the counts of a protein's other reported sites, whose scale differs between species."""
    return np.column_stack([X[:, :3], X[:, 3::2]])


def _protein_features(X: np.ndarray) -> np.ndarray:
    """Return the protein's probability, its abundance and its numbers of reported sites."""
    return np.column_stack([X[:, 1:3], (X[:, 3::2] > 0) + X[:, 4::2]])


def _fit_trees(X: np.ndarray, y: np.ndarray, weights: np.ndarray, n_unconstrained: int) -> Any:
    constraints = [0] * n_unconstrained + [1] * (X.shape[1] - n_unconstrained)
    trees = lightgbm_classifier(0, monotone_constraints=constraints, **_TREES)
    return trees.fit(X, y, sample_weight=weights, init_score=logit(X[:, 0])).booster_


def _updated_probability(trees: Any, X: np.ndarray) -> np.ndarray:
    return expit(logit(X[:, 0]) + trees.predict(X, raw_score=True, num_threads=0))
