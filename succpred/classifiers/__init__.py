"""Classifiers of any numeric matrix, and their wrappers. They know nothing of lysines."""

from succpred.classifiers._inputs import binary_labels, takes_tables
from succpred.classifiers._logistic import logistic_line
from succpred.classifiers._network import NetworkClassifier
from succpred.classifiers._parts import members, parts, unwrapped
from succpred.classifiers._scorers import FoldScorer, check_takes_weights, metric_name
from succpred.classifiers._search import ProgressBayesSearchCV, SearchProgress
from succpred.classifiers._search_space import Choice
from succpred.classifiers._svm import MatrixSVC
from succpred.classifiers._threads import can_share_process
from succpred.classifiers._thresholds import (
    CalibratedThresholdClassifier,
    as_many_as_expected,
    cut_at_share,
)
from succpred.classifiers._tree_text import checked_booster
from succpred.classifiers._trees import (
    StableLGBMClassifier,
    StoredTrees,
    lightgbm_classifier,
    regularised_trees,
)
from succpred.stored import publish

__all__ = [
    "CalibratedThresholdClassifier",
    "Choice",
    "FoldScorer",
    "MatrixSVC",
    "NetworkClassifier",
    "ProgressBayesSearchCV",
    "SearchProgress",
    "StableLGBMClassifier",
    "StoredTrees",
    "as_many_as_expected",
    "binary_labels",
    "can_share_process",
    "check_takes_weights",
    "checked_booster",
    "cut_at_share",
    "lightgbm_classifier",
    "logistic_line",
    "members",
    "metric_name",
    "parts",
    "regularised_trees",
    "takes_tables",
    "unwrapped",
]

publish(__name__)
