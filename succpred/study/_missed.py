"""The lysines that a study most likely missed."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from succpred.encoders import (
    PeptideComposition,
    ProteinComposition,
    TrypticContext,
    WindowProperties,
)
from succpred.runtime import progress
from succpred.sites import (
    Sites,
    SitesLike,
    as_frame,
    as_sites,
    check_aligned,
    modification_of,
    positive_mask,
    protein_groups,
    site_peptides,
)
from succpred.splitting import ProteinKFold
from succpred.study._thinning import quick_trees, thinning_weights

# Chosen on the development studies of examples/benchmarks/missed_sites.py.
_PRIOR_LYSINES = 4
_PROTEIN_SPREAD = 1.0  # the standard deviation of the proteins' log-odds
_NEIGHBOUR_LOG_ODDS = 0.25
_FOLDS = 5


def rank_missed_sites(
    X: SitesLike,
    y: Any,
    *,
    protease: str = "trypsin",
    pos_label: Any = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Rank the lysines that a study did not report by how likely it is to have missed them.

    A lysine ranks high if it resembles the study's sites, if its protein has more sites than its
    lysines would lead one to expect, and if the next lysine along is a site. Only the study
    itself is used, so this works for any modification and species.

    Parameters
    ----------
    X : site table or peptides
        The lysines of five proteins or more. Peptides need 21 residues, and a `protein` column
        for their protein to count.
    y : array-like
        Which lysines the study reported.
    protease : str, default="trypsin"
        The protease of the study; see `TrypticContext`.
    pos_label : default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    random_state : int, RandomState or None, default=0
        Seeds the trees.

    Returns
    -------
    DataFrame
        A row per unreported lysine, best first, with X's index:

        - `protein`, `position` and `modification`, where X has them, and `window`;
        - `rank` and `score`. The score orders this study's lysines and is not a probability;
        - `from_sequence`, `from_protein` and `from_neighbours`, which add up to the score;
        - `observable`: the lysine's peptide has 7 to 30 residues.

    Examples
    --------
    >>> from succpred.datasets import make_sites
    >>> X, y = make_sites()
    >>> seen = y * (X.index % 4 > 0)  # the study misses a quarter of the sites
    >>> best = rank_missed_sites(X, seen).head(10)
    >>> int(y[best.index].sum())
    10
    """
    check_aligned(X, y)
    sites, positive = as_sites(X), positive_mask(y, pos_label)
    proteins, peptides = protein_groups(X, sites), site_peptides(sites, protease)
    from_sequence = _resemblance(X, positive, proteins, protease, random_state)
    parts = {
        "from_sequence": from_sequence,
        "from_protein": _protein_intercepts(from_sequence, positive, proteins)[proteins],
        "from_neighbours": _NEIGHBOUR_LOG_ODDS * _sites_beside(sites, positive, peptides),
    }
    table = as_frame(X).filter(["protein", "position"])
    if modification := modification_of(X):
        table = table.assign(modification=modification)
    table = table.assign(
        window=sites.peptides(10, "_"),
        rank=0,
        score=sum(parts.values()),
        **parts,
        observable=peptides.observable,
    )
    table = table[~positive].sort_values("score", ascending=False, kind="stable")
    table.attrs = {}
    return table.assign(rank=np.arange(1, len(table) + 1))


def _resemblance(
    X: SitesLike, positive: np.ndarray, proteins: np.ndarray, protease: str, random_state: Any
) -> np.ndarray:
    """Average trees that never saw the protein with trees that are fitted on the whole study."""
    encoders = [TrypticContext(protease), PeptideComposition(protease), WindowProperties()]
    local = np.hstack([encoder.fit_transform(X) for encoder in encoders])
    whole = np.hstack([local, ProteinComposition().fit_transform(X)])
    counts, sizes = np.bincount(proteins, positive), np.bincount(proteins)
    # A lone peptide's share of sites would be its label.
    share = (counts + _PRIOR_LYSINES * positive.mean()) / (sizes + _PRIOR_LYSINES)
    start = logit(np.where(sizes > 1, share, positive.mean()))[proteins]

    # Folds that do not depend on y allow any number of sites.
    folds = ProteinKFold(_FOLDS).split(local, groups=proteins)
    held_out, weight = np.zeros(len(positive)), thinning_weights(whole, positive, random_state)
    for train, test in progress(folds, "Ranking", total=_FOLDS):
        rows, trees = train[weight[train] > 0], quick_trees(random_state, 150, 12)
        trees.fit(local[rows], positive[rows], weight[rows], init_score=start[rows])
        held_out[test] = trees.booster_.predict(local[test], raw_score=True)
    # Not thinned: these score their own rows, and would treat those that they left out differently.
    trees = quick_trees(random_state, 350, 24).fit(whole, positive)
    fitted = trees.booster_.predict(whole, raw_score=True)
    return (held_out + fitted - np.mean(fitted)) / 2


def _protein_intercepts(scores: np.ndarray, positive: np.ndarray, proteins: np.ndarray) -> Any:
    """Find each protein's most probable log-odds under a normal prior, by Newton's method."""
    mean, own = logit(positive.mean()), np.zeros(proteins.max() + 1)
    precision = _PROTEIN_SPREAD**-2
    for _ in range(15):
        chance = expit(scores + mean + own[proteins])
        mean += np.clip((positive - chance).sum() / (chance * (1 - chance)).sum(), -1, 1)
        chance = expit(scores + mean + own[proteins])
        slope = np.bincount(proteins, positive - chance) - precision * own
        own += (slope / (np.bincount(proteins, chance * (1 - chance)) + precision)).clip(-1, 1)
    return mean + own


def _sites_beside(sites: Sites, positive: np.ndarray, peptides: Any) -> np.ndarray:
    """Count the reported sites in each lysine's peptide, or at the cut that starts it."""
    reported = np.unique(sites.offset[positive])
    first = np.maximum(peptides.start - 1, sites.starts[sites.owner])
    return np.searchsorted(reported, peptides.end) - np.searchsorted(reported, first)
