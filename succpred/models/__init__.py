"""Working with fitted models: predictions, explanations, metadata, files and pretrained models."""

from succpred.models._conserved_words import ConservedWords
from succpred.models._evidence import EvidenceModel
from succpred.models._explain import Explanation, explain_sites, feature_importances
from succpred.models._facts import (
    ModelFacts,
    check_unit,
    model_facts,
    protease_of,
    stated_pos_label,
    training_rows,
    unknown_training_reason,
)
from succpred.models._migrations import FormerEvidence
from succpred.models._model_file import load_model, save_model, save_models
from succpred.models._predict import predict_sites, scored_chunks
from succpred.models._pretrained import load_pretrained, load_protein_model, load_proteome_model
from succpred.models._pretrained_scores import PretrainedScores, SiteNetwork
from succpred.models._proteome import ProteomeModel
from succpred.models._response import positive_column, scores_and_predictions, threshold_of
from succpred.models._scorer import Scorer
from succpred.models._transfer_classifier import InitialScoreClassifier
from succpred.stored import publish

__all__ = [
    "ConservedWords",
    "EvidenceModel",
    "Explanation",
    "FormerEvidence",
    "InitialScoreClassifier",
    "ModelFacts",
    "PretrainedScores",
    "ProteomeModel",
    "Scorer",
    "SiteNetwork",
    "check_unit",
    "explain_sites",
    "feature_importances",
    "load_model",
    "load_pretrained",
    "load_protein_model",
    "load_proteome_model",
    "model_facts",
    "positive_column",
    "predict_sites",
    "protease_of",
    "save_model",
    "save_models",
    "scored_chunks",
    "scores_and_predictions",
    "stated_pos_label",
    "threshold_of",
    "training_rows",
    "unknown_training_reason",
]

publish(__name__)
