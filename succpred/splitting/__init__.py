"""Folds by protein and by homology, and handing each row's group to whatever makes folds."""

from succpred.splitting._folds import (
    Fold,
    ProteinKFold,
    as_splitter,
    drop_homologues,
    inner_folds,
    known_groups,
    row_groups,
)
from succpred.splitting._forwarding import (
    ForwardsGroups,
    SitePipeline,
    fit_on,
    fit_with_groups,
    weights_for,
)
from succpred.stored import publish

__all__ = [
    "Fold",
    "ForwardsGroups",
    "ProteinKFold",
    "SitePipeline",
    "as_splitter",
    "drop_homologues",
    "fit_on",
    "fit_with_groups",
    "inner_folds",
    "known_groups",
    "row_groups",
    "weights_for",
]

publish(__name__)
