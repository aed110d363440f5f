"""Classifiers of any numeric matrix, and their wrappers. They know nothing of lysines."""

from succpred.classifiers._network import NetworkClassifier
from succpred.classifiers._parts import members, parts, unwrapped
from succpred.classifiers._search import Choice, ProgressBayesSearchCV, SearchProgress
from succpred.classifiers._svm import MatrixSVC
from succpred.classifiers._thresholds import (
    CalibratedThresholdClassifier,
    best_expected_mcc,
    cut_at_share,
)
from succpred.classifiers._trees import (
    StableLGBMClassifier,
    StoredTrees,
    check_lightgbm_names,
    lightgbm_classifier,
    regularised_trees,
)
from succpred.stored import publish

__all__ = [
    "CalibratedThresholdClassifier",
    "Choice",
    "MatrixSVC",
    "NetworkClassifier",
    "ProgressBayesSearchCV",
    "SearchProgress",
    "StableLGBMClassifier",
    "StoredTrees",
    "best_expected_mcc",
    "check_lightgbm_names",
    "cut_at_share",
    "lightgbm_classifier",
    "members",
    "parts",
    "regularised_trees",
    "unwrapped",
]

publish(__name__)
