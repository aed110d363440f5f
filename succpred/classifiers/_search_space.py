"""A user's search space, in the form that scikit-optimize can work with."""

from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np
from skopt.space import Categorical, Dimension, Integer, check_dimension


class Choice(Categorical):
    """`Categorical` that is stored without SciPy's sampler, whose cycles defeat skops."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_rvs"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ |= state
        self.set_transformer(self.transform_)


class SearchSpace:
    """The dimensions of one space, and the hyperparameters at each of its points.

    scikit-optimize puts values in NumPy arrays, which turns tuples into rows and mixed values into
    text. So it chooses among such values by their position in a list.
    """

    def __init__(self, space: dict[str, Any]) -> None:
        self.names = sorted(space)
        self.dimensions: list[Dimension] = []
        self._options: dict[str, Sequence[Any]] = {}
        for name in self.names:
            try:
                dimension, options = _dimension_and_options(space[name])
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"The search space of {name!r} must be a (low, high) pair, a range, a list of "
                    f"values or a dimension from skopt.space; got {space[name]!r}."
                ) from error
            dimension.name = name
            self.dimensions.append(dimension)
            if options is not None:
                self._options[name] = options

    def hyperparameters(self, point: Sequence[Any]) -> dict[str, Any]:
        """Name the values at a point that the optimiser proposed."""
        values = {name: np.asarray(x).item() for name, x in zip(self.names, point, strict=True)}
        return values | {name: options[values[name]] for name, options in self._options.items()}


def spaces_and_budgets(spaces: Any, n_iter: int) -> list[tuple[SearchSpace, int]]:
    """Read one space, or a list of spaces that may each be paired with a number of candidates."""
    listed = spaces if isinstance(spaces, list) else [spaces]
    pairs = [item if isinstance(item, tuple) else (item, n_iter) for item in listed]
    if not pairs or not all(map(_is_space_and_budget, pairs)):
        raise ValueError(
            "The search space must be a dict that is not empty, or a list of such dicts or of "
            f"(dict, number of candidates) pairs; got {spaces!r}."
        )
    return [(SearchSpace(space), budget) for space, budget in pairs]


def _is_space_and_budget(pair: tuple[Any, ...]) -> bool:
    match pair:
        case (dict() as space, int() | np.integer() as budget):
            return bool(space and budget > 0)
    return False


def _dimension_and_options(given: Any) -> tuple[Dimension, Sequence[Any] | None]:
    """Return a dimension, and the values that it numbers if it does not hold them itself."""
    if isinstance(given, range) and len(given) > 1:
        return Integer(0, len(given) - 1), given  # not a Choice, since its values have an order
    if isinstance(given, tuple | list) and _is_interval(given):
        given = check_dimension(tuple(given))
    if isinstance(given, Categorical):
        options, prior = list(given.categories), given.prior
    elif isinstance(given, Dimension):
        # Not a copy: skops can store an Integer only once the optimiser has normalised it.
        return given, None
    elif isinstance(given, tuple | list | range | np.ndarray) and len(given):
        options, prior = given.tolist() if isinstance(given, np.ndarray) else list(given), None
    else:
        raise TypeError
    if all(isinstance(option, str) for option in options):
        return Choice(options, prior), None
    return Choice(range(len(options)), prior), options


def _is_interval(given: Sequence[Any]) -> bool:
    """Return whether this is scikit-optimize's `(low, high)` or `(low, high, prior)`."""
    are_bounds = [isinstance(end, Number) and not isinstance(end, bool) for end in given[:2]]
    has_prior = len(given) > 2 and given[2] in ("uniform", "log-uniform")
    return are_bounds == [True, True] and (len(given) == 2 or has_prior)
