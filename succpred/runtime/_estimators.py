"""Checks and queries on estimators that scikit-learn has only in its private API."""

from typing import Any


def check_step_names(composite: Any, named: list[tuple[str, Any]]) -> None:
    """Refuse step names that `set_params` could not tell apart in a Pipeline or union."""
    names = [name for name, _ in named]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"Names must be unique, and {name!r} is used more than once.")
        if "__" in name or name in composite.get_params(deep=False):
            raise ValueError(
                f"The name {name!r} must not contain __ or be the name of a parameter. Rename that "
                "step."
            )


def output_container(transformer: Any) -> str | None:
    """Return the output type chosen with `set_output`: "pandas", "polars", or None for an array."""
    import numpy as np
    from sklearn.base import TransformerMixin

    class Probe(TransformerMixin):
        def transform(self, X: Any) -> Any:
            return X

        def get_feature_names_out(self, input_features: Any = None) -> list[str]:
            return ["x"]

    # The setting is private. A dummy transformer with a copy of the state reveals it in its output.
    probe = Probe()
    probe.__dict__.update(vars(transformer))
    library = type(Probe.transform(probe, np.zeros((1, 1)))).__module__.partition(".")[0]
    return None if library == "numpy" else library
