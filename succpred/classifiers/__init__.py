"""Classifiers of any numeric matrix, and their wrappers. They know nothing of lysines."""

from succpred.classifiers._head_start import HeadStartClassifier
from succpred.classifiers._inputs import binary_labels, takes_tables
from succpred.classifiers._network import NetworkClassifier
from succpred.classifiers._parts import members, parts, unwrapped
from succpred.classifiers._search import Choice, ProgressBayesSearchCV, SearchProgress
from succpred.classifiers._svm import MatrixSVC
from succpred.classifiers._thresholds import (
    CalibratedThresholdClassifier,
    as_many_as_expected,
    cut_at_share,
)
from succpred.classifiers._tree_text import checked_booster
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
    "HeadStartClassifier",
    "MatrixSVC",
    "NetworkClassifier",
    "ProgressBayesSearchCV",
    "SearchProgress",
    "StableLGBMClassifier",
    "StoredTrees",
    "as_many_as_expected",
    "binary_labels",
    "check_lightgbm_names",
    "checked_booster",
    "cut_at_share",
    "lightgbm_classifier",
    "members",
    "parts",
    "regularised_trees",
    "takes_tables",
    "unwrapped",
]

publish(__name__)
