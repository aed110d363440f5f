"""Ranking the unreported lysines of a study by how likely they are to be missed sites."""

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
from succpred.study._subsampling import quick_trees, subsample_weights

# Chosen on the development studies of examples/benchmarks/missed_sites.py.
_PRIOR_LYSINES = 4  # pseudocount that shrinks a protein's prevalence towards the study's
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
    """Rank the lysines that a study did not report by how likely they are to be missed sites.

    A lysine ranks high if its sequence resembles the study's sites, if its protein has more sites
    than the sequences of its lysines predict, and if an adjacent lysine is a site. Only the study's
    own data are used, so this works for any modification and species.

    Read more in the [user guide](../study.md#which-sites-did-the-study-miss).

    Parameters
    ----------
    X : site table or peptides
        The lysines of at least five proteins. Peptides must have at least 21 residues, and need a
        `protein` column for the other sites of their protein to be taken into account.
    y : array-like
        The label of each lysine: reported by the study or not.
    protease : str, default="trypsin"
        The protease used in the study. `TrypticContext` lists the choices.
    pos_label : default=None
        The label of modified sites. Required unless the labels are 0/1, -1/1 or booleans.
    random_state : int, RandomState or None, default=0
        The seed of the gradient-boosted trees.

    Returns
    -------
    DataFrame
        One row per unreported lysine, highest score first, with X's index:

        - `protein`, `position` and `modification`, if X has them, and `window`;
        - `rank` and `score`. The score orders this study's lysines and is not a probability;
        - `from_sequence`, `from_protein` and `from_neighbours`, which add up to the score;
        - `observable`: whether the lysine's peptide has a detectable length (7 to 30 residues).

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
    from_sequence = _sequence_scores(X, positive, proteins, protease, random_state)
    parts = {
        "from_sequence": from_sequence,
        "from_protein": _protein_intercepts(from_sequence, positive, proteins)[proteins],
        "from_neighbours": _NEIGHBOUR_LOG_ODDS * _neighbouring_sites(sites, positive, peptides),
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


def _sequence_scores(
    X: SitesLike, positive: np.ndarray, proteins: np.ndarray, protease: str, random_state: Any
) -> np.ndarray:
    """Score, in log-odds, how much each lysine's sequence resembles the study's sites.

    The score is the mean of two LightGBM models. The first is cross-validated by protein, so it is
    not lowered by a missed site's own negative label. Its boosting starts from each protein's
    prevalence, so it learns what distinguishes lysines within a protein. The second is fitted on
    the whole study, and also has the protein's composition as features.
    """
    encoders = [TrypticContext(protease), PeptideComposition(protease), WindowProperties()]
    local = np.hstack([encoder.fit_transform(X) for encoder in encoders])
    whole = np.hstack([local, ProteinComposition().fit_transform(X)])
    counts, sizes = np.bincount(proteins, positive), np.bincount(proteins)
    # With one lysine, a protein's prevalence would leak its label, so use the study's prevalence.
    prevalence = (counts + _PRIOR_LYSINES * positive.mean()) / (sizes + _PRIOR_LYSINES)
    initial = logit(np.where(sizes > 1, prevalence, positive.mean()))[proteins]

    # The folds are not stratified, so they work however few sites there are.
    folds = ProteinKFold(_FOLDS).split(local, groups=proteins)
    held_out, weight = np.zeros(len(positive)), subsample_weights(whole, positive, random_state)
    for train, test in progress(folds, "Ranking", total=_FOLDS):
        rows, trees = train[weight[train] > 0], quick_trees(random_state, 150, 12)
        trees.fit(local[rows], positive[rows], weight[rows], init_score=initial[rows])
        held_out[test] = trees.booster_.predict(local[test], raw_score=True)
    # No subsampling here: this model scores its own training rows, and rows that were left out of
    # the sample would get systematically different scores.
    trees = quick_trees(random_state, 350, 24).fit(whole, positive)
    fitted = trees.booster_.predict(whole, raw_score=True)
    return (held_out + fitted - np.mean(fitted)) / 2


def _protein_intercepts(scores: np.ndarray, positive: np.ndarray, proteins: np.ndarray) -> Any:
    """Estimate a random intercept for each protein, in log-odds.

    The model is logistic: a lysine's log-odds are its sequence score plus a common mean plus its
    protein's offset. The offsets have a normal prior, which shrinks those of proteins with few
    lysines towards 0. Newton steps, clipped for stability, update the mean and the offsets in turn
    to reach the maximum a posteriori estimate.
    """
    mean, offsets = logit(positive.mean()), np.zeros(proteins.max() + 1)
    precision = _PROTEIN_SPREAD**-2
    for _ in range(15):
        fitted = expit(scores + mean + offsets[proteins])
        mean += np.clip((positive - fitted).sum() / (fitted * (1 - fitted)).sum(), -1, 1)
        fitted = expit(scores + mean + offsets[proteins])
        slope = np.bincount(proteins, positive - fitted) - precision * offsets
        offsets += (slope / (np.bincount(proteins, fitted * (1 - fitted)) + precision)).clip(-1, 1)
    return mean + offsets


def _neighbouring_sites(sites: Sites, positive: np.ndarray, peptides: Any) -> np.ndarray:
    """Count the reported sites in each lysine's peptide, or on the residue just before it."""
    reported = np.unique(sites.offset[positive])
    first = np.maximum(peptides.start - 1, sites.starts[sites.owner])
    return np.searchsorted(reported, peptides.end) - np.searchsorted(reported, first)
