"""Comparing models: metrics, confidence intervals and checks for data leakage."""

from succpred.evaluation._evaluate import evaluate
from succpred.evaluation._importance import encoder_importances
from succpred.evaluation._report import Evaluation
from succpred.evaluation._scorers import (
    specificity_score,
    specificity_scorer,
    within_protein_auroc,
    within_protein_auroc_scorer,
)
from succpred.stored import publish

__all__ = [
    "Evaluation",
    "encoder_importances",
    "evaluate",
    "specificity_score",
    "specificity_scorer",
    "within_protein_auroc",
    "within_protein_auroc_scorer",
]

publish(__name__)
