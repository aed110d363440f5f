"""Classifiers of any numeric matrix, and their wrappers. They know nothing of lysines."""

from succpred.classifiers._network import NetworkClassifier
from succpred.classifiers._search import Choice, ProgressBayesSearchCV, SearchProgress
from succpred.classifiers._svm import MatrixSVC
from succpred.classifiers._thresholds import (
    BalancedThresholdClassifier,
    CalibratedThresholdClassifier,
    PlattClassifier,
    best_expected_mcc,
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
    "BalancedThresholdClassifier",
    "CalibratedThresholdClassifier",
    "Choice",
    "MatrixSVC",
    "NetworkClassifier",
    "PlattClassifier",
    "ProgressBayesSearchCV",
    "SearchProgress",
    "StableLGBMClassifier",
    "StoredTrees",
    "best_expected_mcc",
    "check_lightgbm_names",
    "lightgbm_classifier",
    "regularised_trees",
]

publish(__name__)
