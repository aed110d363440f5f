"""Which fits may run side by side in threads."""

from typing import Any

from succpred.classifiers._sub_estimators import walk_estimators
from succpred.classifiers._thresholds import CalibratedThresholdClassifier
from succpred.classifiers._trees import StableLGBMClassifier

_SMALL_DATA = 2**25  # cells; with more, one fit fills the cores, and several would fill the memory


def can_share_process(model: Any, X: Any) -> bool:
    """Return whether several fits of `model` may run in threads of this process.

    Only our own LightGBM on small data may. Other estimators can share a global random seed, or
    use every core themselves.
    """
    return hasattr(model, "fit") and (
        getattr(X, "size", 0) <= _SMALL_DATA
        and all(
            isinstance(part, CalibratedThresholdClassifier)
            or (isinstance(part, StableLGBMClassifier) and part.n_jobs == 0)
            for part in walk_estimators(model)
        )
    )
