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
    addressed,
    fit_on,
    fit_with_groups,
    telling,
)
from succpred.stored import publish

__all__ = [
    "Fold",
    "ForwardsGroups",
    "ProteinKFold",
    "SitePipeline",
    "addressed",
    "as_splitter",
    "drop_homologues",
    "fit_on",
    "fit_with_groups",
    "inner_folds",
    "known_groups",
    "row_groups",
    "telling",
]

publish(__name__)
