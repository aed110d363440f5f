"""Feature selection on any numeric matrix."""

from succpred.selection._incremental import IncrementalFeatureSelector

__all__ = ["IncrementalFeatureSelector"]
