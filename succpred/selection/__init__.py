"""Incremental feature selection, for any numeric matrix."""

from succpred.selection._scoring import FMeasure, default_metric
from succpred.selection._selector import IncrementalFeatureSelector
from succpred.stored import publish

__all__ = ["FMeasure", "IncrementalFeatureSelector", "default_metric"]

publish(__name__)
