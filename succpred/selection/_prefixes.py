"""Which prefixes of a ranking to score."""

from collections.abc import Iterator, Sequence

import numpy as np

_COARSE_FACTOR = 3
_REFINEMENTS = 2


def prefix_rounds(
    search: str | Sequence[int], n_features: int, scores: dict[int, np.ndarray]
) -> Iterator[list[int]]:
    """Yield the sizes to try in each round. The caller adds their `scores` between rounds."""
    if not isinstance(search, str):
        sizes = np.asarray(search)
        if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or sizes.min() < 1:
            raise ValueError(f"The sizes in search= must be whole numbers from 1; got {search}.")
        yield np.unique(np.minimum(sizes, n_features)).tolist()
    elif search == "exhaustive":
        yield list(range(1, n_features + 1))
    elif search == "coarse_to_fine":
        steps = int(np.log(n_features) / np.log(_COARSE_FACTOR)) + 1
        yield sorted({1, *(round(n_features / _COARSE_FACTOR**step) for step in range(steps))})
        for _ in range(_REFINEMENTS):
            tried, best = sorted(scores), best_size(scores)
            around = tried[max(tried.index(best) - 1, 0) : tried.index(best) + 2]
            yield sorted({round((best * size) ** 0.5) for size in around} - set(tried))
    else:
        raise ValueError(f'search is "coarse_to_fine", "exhaustive" or sizes; got {search!r}.')


def best_size(scores: dict[int, np.ndarray]) -> int:
    """Return the smallest size with the best mean score."""
    means = {size: folds.mean() for size, folds in sorted(scores.items())}
    if not (scored := [size for size in means if not np.isnan(means[size])]):
        raise ValueError("Every prefix scored NaN. Does each fold hold both classes?")
    return max(scored, key=means.__getitem__)
