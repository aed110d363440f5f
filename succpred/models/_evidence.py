"""What published sites and abundances change."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from succpred.classifiers import lightgbm_classifier
from succpred.names import NameIndex
from succpred.sites import first_few

MIN_PPM = 0.01  # less than this is not measured well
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
    """Trees that update the chance that a protein is modified, and that of each site if it is.

    A row of X is what `ProteomeModel.evidence` gives: those two chances, then the evidence. More
    of it never lowers a score. This is no scikit-learn estimator, so a clone keeps it as it is.
    """

    def fit(self, X: np.ndarray, y: np.ndarray, groups: Any, sample_weight: Any = None) -> Self:
        """Learn from sites, their labels and their proteins. Each protein has one weight."""
        _, first, protein = np.unique(groups, return_index=True, return_inverse=True)
        is_modified = np.bincount(protein, y) > 0
        weights = np.ones(len(X)) if sample_weight is None else sample_weight
        rows = is_modified[protein]
        self.site_trees_ = _trees(_of_site(X[rows]), y[rows], weights[rows], n_free=2)
        self.protein_trees_ = _trees(_of_protein(X[first]), is_modified, weights[first], n_free=1)
        return self

    def updated(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the chance of each site if its protein is modified, and that of its protein."""
        of_protein = _of_protein(X)
        is_new = (np.diff(np.nan_to_num(of_protein, nan=-9), axis=0, prepend=-1) != 0).any(axis=1)
        protein = _moved(self.protein_trees_, of_protein[is_new])[is_new.cumsum() - 1]
        return _moved(self.site_trees_, _of_site(X)), protein


class Abundances:
    """Parts per million, found by any name of a protein."""

    def __init__(self, abundance: Any) -> None:
        if not isinstance(abundance, Mapping | pd.Series):
            raise TypeError(
                "abundance is a mapping or Series from each protein's name to its parts per "
                f"million; got {type(abundance).__name__}."
            )
        given = pd.Series(abundance if isinstance(abundance, pd.Series) else dict(abundance))
        given = given.dropna()
        ppm = pd.to_numeric(given, errors="coerce").astype(float).rename(str)
        if wrong := [f"{name}: {v}" for name, v in given[~ppm.between(0, 1e6).to_numpy()].items()]:
            raise ValueError(
                f"abundance is in parts per million, from 0 to 1,000,000; got {first_few(wrong)}. "
                "Divide intensities, such as iBAQ, by their sum and multiply by a million."
            )
        if repeated := ppm.index[ppm.groupby(level=0).transform("nunique") > 1].unique().tolist():
            raise ValueError(f"abundance has several values for {first_few(repeated)}.")
        self.ppm: dict[Any, float] = ppm.to_dict()
        self.names = NameIndex(self.ppm)

    def log_ppm(self, proteins: pd.Series) -> np.ndarray:
        """Return log10 of each row's abundance, or NaN."""
        number, names = pd.factorize(proteins)
        ppm = np.array([self.ppm.get(self.names.find(str(name)), np.nan) for name in names])
        return np.log10(ppm.clip(MIN_PPM))[number]


def _of_site(X: np.ndarray) -> np.ndarray:
    """Leave out the counts of reports elsewhere, whose scale differs from species to species."""
    return np.column_stack([X[:, :3], X[:, 3::2]])


def _of_protein(X: np.ndarray) -> np.ndarray:
    """Keep what all of a protein's rows share: its chance, its abundance and its reported sites."""
    return np.column_stack([X[:, 1:3], (X[:, 3::2] > 0) + X[:, 4::2]])


def _trees(X: np.ndarray, y: np.ndarray, weights: np.ndarray, n_free: int) -> Any:
    rising = [0] * n_free + [1] * (X.shape[1] - n_free)
    trees = lightgbm_classifier(0, monotone_constraints=rising, **_TREES)
    return trees.fit(X, y, sample_weight=weights, init_score=logit(X[:, 0])).booster_


def _moved(trees: Any, X: np.ndarray) -> np.ndarray:
    return expit(logit(X[:, 0]) + trees.predict(X, raw_score=True, num_threads=0))
