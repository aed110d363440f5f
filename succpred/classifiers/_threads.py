"""Deciding whether several fits may run in parallel threads."""

from typing import Any

from succpred.classifiers._sub_estimators import walk_estimators
from succpred.classifiers._thresholds import CalibratedThresholdClassifier
from succpred.classifiers._trees import StableLGBMClassifier

_SMALL_DATA = 2**25  # cells of X; above this, one fit uses every core and several need much memory


def can_share_process(model: Any, X: Any) -> bool:
    """Return whether several fits of `model` may run in threads of this process.

    This is allowed only for succpred's own LightGBM classifier on small data. Other estimators may
    share a global random generator, or already use every core.
    """
    return hasattr(model, "fit") and (
        getattr(X, "size", 0) <= _SMALL_DATA
        and all(
            isinstance(part, CalibratedThresholdClassifier)
            or (isinstance(part, StableLGBMClassifier) and part.n_jobs == 0)
            for part in walk_estimators(model)
        )
    )
