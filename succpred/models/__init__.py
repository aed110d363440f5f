"""Functions that return plain Pipelines, and the shipped models."""

from succpred.models._calibration import CalibratedThresholdClassifier
from succpred.models._explain import Explanation, explain_sites, feature_importances
from succpred.models._ifs_lightgbm import make_ifs_lightgbm
from succpred.models._predict import predict_sites
from succpred.models._pretrained import load_pretrained, load_protein_model
from succpred.models._success import make_success
from succpred.models._succpred import make_detectability_baseline, make_protein_model, make_succpred

__all__ = [
    "CalibratedThresholdClassifier",
    "Explanation",
    "explain_sites",
    "feature_importances",
    "load_pretrained",
    "load_protein_model",
    "make_detectability_baseline",
    "make_ifs_lightgbm",
    "make_protein_model",
    "make_success",
    "make_succpred",
    "predict_sites",
]
