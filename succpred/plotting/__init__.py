"""Plots of predictions, models and studies. They require the `plot` extra.

Each function draws on `ax`, or on a new figure if `ax` is None, and returns the Axes.
"""

from succpred.plotting._axes import figure_class
from succpred.plotting._fitting import plot_convergence, plot_ifs_curve
from succpred.plotting._importance import (
    plot_encoder_importance,
    plot_explanation,
    plot_position_importance,
)
from succpred.plotting._motifs import plot_enrichment, plot_motifs
from succpred.plotting._performance import plot_precision_recall, plot_roc
from succpred.plotting._protein import plot_protein_scores
from succpred.plotting._study import plot_study_check
from succpred.stored import publish

__all__ = [
    "figure_class",
    "plot_convergence",
    "plot_encoder_importance",
    "plot_enrichment",
    "plot_explanation",
    "plot_ifs_curve",
    "plot_motifs",
    "plot_position_importance",
    "plot_precision_recall",
    "plot_protein_scores",
    "plot_roc",
    "plot_study_check",
]

publish(__name__)
