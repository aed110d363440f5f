"""Classifiers of numeric features, and wrappers that calibrate, threshold and tune them.

They accept any feature matrix, and none reads sequences. They were designed for sites grouped by
protein, however: `groups` keeps related rows in one inner fold, and `NetworkClassifier` models
each group's prevalence.
"""

from succpred.classifiers._inputs import accepts_dataframes, binary_labels
from succpred.classifiers._logistic import bounded_logistic_regression
from succpred.classifiers._network import NetworkClassifier
from succpred.classifiers._scorers import FoldScorer, check_takes_weights, metric_name
from succpred.classifiers._search import ProgressBayesSearchCV, SearchProgress
from succpred.classifiers._search_space import Choice
from succpred.classifiers._sub_estimators import sub_estimators, underlying_model, walk_estimators
from succpred.classifiers._svm import MatrixSVC
from succpred.classifiers._threads import can_share_process
from succpred.classifiers._thresholds import (
    CalibratedThresholdClassifier,
    expected_count_threshold,
    with_prevalence_threshold,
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
    "accepts_dataframes",
    "binary_labels",
    "bounded_logistic_regression",
    "can_share_process",
    "check_takes_weights",
    "checked_booster",
    "expected_count_threshold",
    "lightgbm_classifier",
    "metric_name",
    "regularised_trees",
    "sub_estimators",
    "underlying_model",
    "walk_estimators",
    "with_prevalence_threshold",
]

publish(__name__)
