"""What scikit-learn knows about an estimator, but offers no public way to ask."""

from typing import Any


def check_step_names(composite: Any, named: list[tuple[str, Any]]) -> None:
    """Refuse names by which `set_params` could not address the parts of a Pipeline or union."""
    names = [name for name, _ in named]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"Names must be unique, and {name!r} is used more than once.")
        if "__" in name or name in composite.get_params(deep=False):
            raise ValueError(f"The name {name!r} must not contain __ or be that of a parameter.")


def output_container(transformer: Any) -> str | None:
    """Tell what `set_output` chose for a transformer: "pandas", "polars", or None for an array."""
    import numpy as np
    from sklearn.base import TransformerMixin

    class Probe(TransformerMixin):
        def transform(self, X: Any) -> Any:
            return X

        def get_feature_names_out(self, input_features: Any = None) -> list[str]:
            return ["x"]

    # The choice is somewhere in the transformer's state, so a probe with that state shows it.
    probe = Probe()
    probe.__dict__.update(vars(transformer))
    library = type(Probe.transform(probe, np.zeros((1, 1)))).__module__.partition(".")[0]
    return None if library == "numpy" else library
