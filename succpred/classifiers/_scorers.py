"""Scoring a fitted model on a test fold, by one metric or several, with or without weights."""

import re
from collections.abc import Mapping
from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.metrics import check_scoring


class FoldScorer:
    """Gives a score by the name of each metric. A single metric is named "score".

    `scoring` is anything that `cross_validate` takes.
    """

    def __init__(self, estimator: Any, scoring: Any) -> None:
        self.scorer = check_scoring(estimator, scoring)
        if isinstance(scoring, Mapping):
            self.by_name = {name: check_scoring(estimator, own) for name, own in scoring.items()}
        elif isinstance(scoring, list | tuple | set):
            self.by_name = {name: check_scoring(estimator, name) for name in scoring}
        else:
            self.by_name = {"score": self.scorer}

    def __call__(self, fitted: Any, X: Any, y: Any, weights: np.ndarray | None) -> dict[str, float]:
        if weights is None:
            scores = self.scorer(fitted, X, y)  # which predicts once for all the metrics
        else:
            # A weighted fit is judged by weighted scores, whether or not the scorers ask for that.
            with config_context(enable_metadata_routing=False):
                scores = self.scorer(fitted, X, y, sample_weight=weights)
        if not isinstance(scores, Mapping):
            return {"score": scores}
        # scikit-learn may reorder the names, and the first one matters to the selector.
        return {name: scores[name] for name in self.by_name if name in scores} | dict(scores)

    def check_takes_weights(self) -> None:
        """Refuse a scoring function without `sample_weight`, before anything is fitted."""
        for scorer in self.by_name.values():
            check_takes_weights(scorer, "scorer")


def metric_name(scoring: Any) -> str:
    """Name a single metric, whether it is given as a name, a scorer or a function."""
    if isinstance(scoring, str):
        return scoring
    if made := re.match(r"make_scorer\((\w+)", repr(scoring)):
        return made[1]
    return getattr(scoring, "__name__", type(scoring).__name__)


def check_takes_weights(part: Any, role: str) -> None:
    """Refuse an estimator or function to which `sample_weight` cannot be passed."""
    if not _takes_weights(part):
        name = getattr(part, "__name__", None) or repr(part)
        raise ValueError(
            f"The {role} {name} does not take sample_weight. Choose one that does, or fit without "
            "weights."
        )


def _takes_weights(part: Any) -> bool:
    if hasattr(part, "steps"):
        return _takes_weights(part[-1])
    parameters = signature(getattr(part, "fit", part)).parameters
    if "sample_weight" in parameters:
        return True
    takes_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values())
    inner = getattr(part, "estimator", None)  # RFE and searches pass their keywords on to it
    return takes_any and (inner is None or _takes_weights(inner))
