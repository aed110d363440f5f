"""Migrations for the classifiers of stored formats v1 and v2.

In those formats, five different classes could hold a decision threshold. `succpred.stored`
redirects each old class name to a class here, which converts the stored state and then turns the
object into an instance of the current class.
"""

from typing import Any

from scipy.special import expit, logit

from succpred.classifiers._network import NetworkClassifier
from succpred.classifiers._search import ProgressBayesSearchCV
from succpred.classifiers._thresholds import (
    CalibratedThresholdClassifier,
    with_prevalence_threshold,
)
from succpred.classifiers._trees import StableLGBMClassifier


class _Former:
    """Base class of the objects that change to a current class while they are being loaded."""

    def _become(self, kind: type, state: dict[str, Any]) -> None:
        self.__class__ = kind
        self.__setstate__(state)  # type: ignore[attr-defined]


class FormerTrees(_Former, StableLGBMClassifier):
    """The old `StableLGBMClassifier`, which had its own decision threshold, the prevalence."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        trees = StableLGBMClassifier.__new__(StableLGBMClassifier)
        trees.__setstate__({name: v for name, v in state.items() if name != "threshold_"})
        unfitted = StableLGBMClassifier(**trees.get_params())
        wrapper = with_prevalence_threshold(unfitted).get_params(deep=False)
        if "threshold_" in state:
            wrapper |= {"estimator_": trees, "classes_": trees.classes_}
            wrapper |= {"slope_": 1.0, "intercept_": 0.0, "threshold_": state["threshold_"]}
        if hasattr(trees, "feature_names_in_"):
            wrapper["feature_names_in_"] = trees.feature_names_in_
        self._become(CalibratedThresholdClassifier, wrapper)


class FormerCalibrated(_Former, CalibratedThresholdClassifier):
    """The old `CalibratedThresholdClassifier`, which always calibrated and maximised the MCC."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {"rule": "mcc", "calibrate": True} | state
        for name in state.keys() & {"estimator", "estimator_"}:
            # A `FormerTrees` has just become a wrapper too. Its threshold was unused, so unwrap it.
            if getattr(state[name], "rule", None) == "auto":
                state[name] = getattr(state[name], name)
        self._become(CalibratedThresholdClassifier, state)


class FormerPlatt(FormerCalibrated):
    """The old `PlattClassifier`, which calibrated and had a decision threshold of 0.5."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"rule": 0.5})


class FormerBalanced(FormerCalibrated):
    """The old `BalancedThresholdClassifier`.

    It returned the estimator's own scores, but stored its threshold as a calibrated probability.
    """

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = state | {"rule": "balanced", "calibrate": False}
        if hasattr(state.get("estimator_"), "mean_probability_"):  # it wraps a `FormerPlatt`
            state |= vars(state["estimator_"]) | {"threshold_": state["threshold_"]}
            state["rule"] = "balanced"
        elif "estimator_" in state:
            raw = (logit(state["threshold_"]) - state["intercept_"]) / state["slope_"]
            raw = expit(raw) if hasattr(state["estimator_"], "predict_proba") else raw
            state |= {"threshold_": raw, "slope_": 1.0, "intercept_": 0.0}
        super().__setstate__(state)


class FormerNetwork(_Former, NetworkClassifier):
    """The old `NetworkClassifier`, whose weights were those of one network and not an ensemble."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {"members": 4, "max_epochs": 30} | state
        if "weights_" in state:
            state["weights_"] = [weights[None] for weights in state["weights_"]]
            state["biases_"] = [biases[None, None] for biases in state["biases_"]]
        self._become(NetworkClassifier, state)


class FormerSearch(_Former, ProgressBayesSearchCV):
    """The old search, whose search space named LightGBM's parameters with no `estimator__`."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        space = state["search_spaces"]
        if getattr(state["estimator"], "rule", None) == "auto" and isinstance(space, dict):
            state["search_spaces"] = {f"estimator__{name}": v for name, v in space.items()}
        self._become(ProgressBayesSearchCV, state)
