"""The `make_*` functions, each of which returns an unfitted model as a Pipeline."""

from succpred.pipelines._compose import make_site_pipeline
from succpred.pipelines._ifs_lightgbm import make_ifs_lightgbm
from succpred.pipelines._success import make_success
from succpred.pipelines._succpred import (
    make_detectability_baseline,
    make_protein_model,
    make_succpred,
)
from succpred.pipelines._transfer import make_transfer

__all__ = [
    "make_detectability_baseline",
    "make_ifs_lightgbm",
    "make_protein_model",
    "make_site_pipeline",
    "make_success",
    "make_succpred",
    "make_transfer",
]
