"""Routing the arguments of a Pipeline's `fit` to its steps, with or without metadata routing."""

from collections import defaultdict
from typing import Any

from sklearn import config_context, get_config
from sklearn.utils.metadata_routing import (
    MetadataRequest,
    get_routing_for_object,
    process_routing,
)
from sklearn.utils.validation import has_fit_parameter

ByMethod = dict[str, dict[str, Any]]  # a step's arguments, by the name of the method that gets them

_FIT_METHODS = ["fit", "fit_transform", "fit_resample", "fit_predict"]


class ForwardsGroups:
    """A mixin that makes a meta-estimator request `groups`, whether or not its parts do."""

    def get_metadata_routing(self) -> Any:
        """Return the metadata routing, which always requests `groups` for `fit`.

        Returns
        -------
        MetadataRouter
            The requests of the sub-estimators, and this estimator's own request for `groups`.
        """
        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="groups", alias=True)
        return super().get_metadata_routing().add_self_request(request)  # type: ignore[misc]


def routing_is_on() -> bool:
    """Return whether scikit-learn's metadata routing is enabled."""
    return get_config()["enable_metadata_routing"]


def requests_groups(estimator: Any) -> bool:
    """Return whether metadata routing would deliver `groups` to any part of the estimator."""
    try:
        with config_context(enable_metadata_routing=True):  # without it, RidgeCV recurses forever
            return bool(get_routing_for_object(estimator).consumes("fit", ["groups"]))
    except NotImplementedError:  # raised by estimators without routing, such as AdaBoost
        return False


def with_step_names(model: Any, name: str, value: Any) -> dict[str, Any]:
    """Rename an argument of `fit` to `step__name`, for the last step and any other that accepts it.

    A Pipeline needs that form unless metadata routing is enabled.
    """
    if hasattr(model, "refit"):
        model = getattr(model, "estimator", model)  # a search passes it on
    is_spelt_out = "__" in name or routing_is_on()
    if is_spelt_out or not hasattr(model, "steps") or has_fit_parameter(model, name):
        return {name: value}
    *middle, (last, final) = model.steps
    taking = {f"{step}__{name}": value for step, part in middle if has_fit_parameter(part, name)}
    return taking | {f"{last}__{inner}": value for inner in with_step_names(final, name, value)}


def arguments_by_step(pipeline: Any, method: str, params: dict[str, Any]) -> dict[str, ByMethod]:
    """Group the arguments of a Pipeline's `method` by the step and step method that get them."""
    by_step: dict[str, ByMethod] = defaultdict(lambda: defaultdict(dict))
    if routing_is_on():
        routed = process_routing(pipeline, method, **params) if params else {}
        for step, by_method in routed.items():
            by_step[step].update({name: dict(given) for name, given in by_method.items()})
        return by_step
    for item in params.items():
        for full_name, value in with_step_names(pipeline, *item).items():
            step, _, name = full_name.partition("__")
            if step not in pipeline.named_steps:
                raise ValueError(f"fit got {full_name}, but there is no step named {step!r}.")
            for fit_method in _FIT_METHODS:
                by_step[step][fit_method][name] = value
    return by_step


def with_transformed_inputs(pipeline: Any, number: int, arguments: ByMethod) -> ByMethod:
    """Transform the arguments listed in `transform_input` with the steps before step `number`."""
    if not pipeline.transform_input or not number:
        return arguments

    def transformed(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(transformed, value))
        return pipeline[:number].transform(value)

    for given in arguments.values():
        for name in given.keys() & set(pipeline.transform_input):
            given[name] = transformed(given[name])
    return arguments
