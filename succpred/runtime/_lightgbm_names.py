"""Checking the names of LightGBM parameters, since LightGBM silently ignores a misspelt one."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any

_WRAPPER_PARAMETERS = ["class_weight", "importance_type"]  # only its scikit-learn wrapper has these
_GRIDS = ["param_grid", "param_distributions", "search_spaces"]


@cache
def lightgbm_main_names() -> dict[str, str]:
    """Map every name and alias of a LightGBM parameter to its main name."""
    table = (files("succpred.runtime") / "lightgbm_parameters.txt").read_text(encoding="utf-8")
    rows = [line.split() for line in table.splitlines()]  # the main name, then its aliases
    return {name: row[0] for row in rows for name in row}


def check_lightgbm_parameters(model: Any, names: Iterable[str]) -> None:
    """Raise an error if any of these parameters of `model` goes to LightGBM but is unknown to it.

    If a parameter is the grid of a hyperparameter search, the names in that grid are checked.
    """
    params = model.get_params()
    for full_name in names:
        path, _, name = full_name.rpartition("__")
        owner = params.get(path) if path else model
        if name in _GRIDS and hasattr(owner, "estimator"):
            grid = getattr(owner, name)
            grids = [
                each
                for each in (grid if isinstance(grid, list) else [grid])
                if isinstance(each, dict)
            ]
            for each in grids:
                # If the grid replaces an estimator, its parameters may belong to the replacement.
                swapped = tuple(f"{key}__" for key in each)
                check_lightgbm_parameters(
                    owner.estimator, [key for key in each if not key.startswith(swapped)]
                )
        if not any(kind.__module__.startswith("lightgbm.") for kind in type(owner).__mro__):
            continue
        if name not in (known := [*lightgbm_main_names(), *_WRAPPER_PARAMETERS]):
            hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, known, 1))
            raise ValueError(f"LightGBM has no parameter {name!r}.{hint}")
