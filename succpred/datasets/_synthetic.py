"""Synthetic sites, for examples and tests."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from succpred.profiles import BACKGROUND
from succpred.sites import AMINO_ACIDS, site_table

_MOTIF = {-2: "E", -1: "D", 1: "W", 2: "Y"}


def make_sites(
    n_proteins: int = 60,
    *,
    length: int = 150,
    prevalence: float = 0.2,
    signal: float = 0.7,
    random_state: Any = 0,
) -> tuple[pd.DataFrame, np.ndarray]:
    """Make random proteins whose modified lysines tend to sit in the motif `EDKWY`.

    Parameters
    ----------
    n_proteins : int, default=60
        The number of proteins.
    length : int, default=150
        The mean protein length. Lengths range from 0.5 to 1.5 times this value.
    prevalence : float, default=0.2
        The probability that a lysine is modified.
    signal : float, default=0.7
        The probability that each residue of the motif is planted at a modified lysine.
    random_state : int, RandomState or None, default=0
        Controls the random generator. Pass an int for reproducible data.

    Returns
    -------
    X : DataFrame
        The site table of every lysine.
    y : ndarray of shape (n_sites,)
        1 for modified lysines and 0 for the others.

    Examples
    --------
    >>> X, y = make_sites(10)
    >>> list(X.columns), X["protein"].nunique()
    (['protein', 'position', 'sequence'], 10)
    """
    rng = check_random_state(random_state)
    sequences, labels = {}, []
    for number in range(n_proteins):
        size = rng.randint(max(length // 2, 1), length * 3 // 2 + 1)
        residues = rng.choice(list(AMINO_ACIDS), size, p=BACKGROUND / BACKGROUND.sum())
        residues[rng.randint(size)] = "K"
        for site in np.flatnonzero(residues == "K"):
            labels.append(modified := rng.rand() < prevalence)
            for step, residue in _MOTIF.items():
                free = 0 <= site + step < size and residues[site + step] != "K"
                if modified and free and rng.rand() < signal:
                    residues[site + step] = residue
        sequences[f"protein{number}"] = "".join(residues)
    return site_table(sequences), np.array(labels, dtype=int)
