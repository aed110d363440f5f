"""Cross-validation by protein and by homology cluster, and passing groups to inner folds."""

from succpred.splitting._folds import (
    Fold,
    ProteinKFold,
    as_splitter,
    drop_homologues,
    inner_folds,
    known_groups,
    row_groups,
)
from succpred.splitting._forwarding import SitePipeline, fit_on, fit_with_groups
from succpred.splitting._metadata import ForwardsGroups, with_step_names
from succpred.splitting._temporary_parameters import model_settings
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
    "model_settings",
    "row_groups",
    "with_step_names",
]

publish(__name__)
