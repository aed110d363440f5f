"""What opens the classifiers of formats v1 and v2, in which five classes held thresholds."""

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
    """Stands under an old name, and becomes today's class as it is loaded."""

    def _become(self, kind: type, state: dict[str, Any]) -> None:
        self.__class__ = kind
        self.__setstate__(state)  # type: ignore[attr-defined]


class FormerTrees(_Former, StableLGBMClassifier):
    """LightGBM that cut at the share of sites by itself."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        trees = StableLGBMClassifier.__new__(StableLGBMClassifier)
        trees.__setstate__({name: v for name, v in state.items() if name != "threshold_"})
        wrapper = with_prevalence_threshold(StableLGBMClassifier(**trees.get_params())).get_params(
            deep=False
        )
        if "threshold_" in state:
            wrapper |= {"estimator_": trees, "classes_": trees.classes_}
            wrapper |= {"slope_": 1.0, "intercept_": 0.0, "threshold_": state["threshold_"]}
        if hasattr(trees, "feature_names_in_"):
            wrapper["feature_names_in_"] = trees.feature_names_in_
        self._become(CalibratedThresholdClassifier, wrapper)


class FormerCalibrated(_Former, CalibratedThresholdClassifier):
    """The wrapper whose only rule was the best MCC."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {"rule": "mcc", "calibrate": True} | state
        for name in state.keys() & {"estimator", "estimator_"}:
            if getattr(state[name], "rule", None) == "auto":  # `FormerTrees`, whose cut went unused
                state[name] = getattr(state[name], name)
        self._become(CalibratedThresholdClassifier, state)


class FormerPlatt(FormerCalibrated):
    """The wrapper that cut at 0.5."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"rule": 0.5})


class FormerBalanced(FormerCalibrated):
    """The wrapper that kept the estimator's scores, and its threshold on a calibrated scale."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = state | {"rule": "balanced", "calibrate": False}
        if hasattr(state.get("estimator_"), "mean_probability_"):  # around `FormerPlatt`
            state |= vars(state["estimator_"]) | {"threshold_": state["threshold_"]}
            state["rule"] = "balanced"
        elif "estimator_" in state:
            own = (logit(state["threshold_"]) - state["intercept_"]) / state["slope_"]
            own = expit(own) if hasattr(state["estimator_"], "predict_proba") else own
            state |= {"threshold_": own, "slope_": 1.0, "intercept_": 0.0}
        super().__setstate__(state)


class FormerNetwork(_Former, NetworkClassifier):
    """The network that was stored as one member."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {"members": 4, "max_epochs": 30} | state
        if "weights_" in state:
            state["weights_"] = [weights[None] for weights in state["weights_"]]
            state["biases_"] = [biases[None, None] for biases in state["biases_"]]
        self._become(NetworkClassifier, state)


class FormerSearch(_Former, ProgressBayesSearchCV):
    """The search whose dimensions were those of bare trees."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        space = state["search_spaces"]
        if getattr(state["estimator"], "rule", None) == "auto" and isinstance(space, dict):
            state["search_spaces"] = {f"estimator__{name}": v for name, v in space.items()}
        self._become(ProgressBayesSearchCV, state)
