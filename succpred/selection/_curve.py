"""The curve of score against number of features: which sizes to score, and which one to keep."""

from collections.abc import Iterator, Sequence

import numpy as np

Curve = dict[int, np.ndarray]  # each fold's score, by the number of top-ranked features

_COARSE_FACTOR = 3
_REFINEMENTS = 2


def rounds_of_sizes(
    search: str | Sequence[int], n_features: int, curve: Curve, rule: str
) -> Iterator[list[int]]:
    """Yield the sizes to score in each round. The caller adds them to `curve` between rounds.

    The curve changes slowly with the logarithm of the size, so the coarse-to-fine search starts
    from p, p/3, p/9, ..., 1. Each later round scores the geometric means of the size that `rule`
    would keep and its two neighbours, which halves the gaps around it on a logarithmic axis.
    That makes about log3(p) + 5 sizes in place of p.
    """
    if not isinstance(search, str):
        sizes = np.asarray(search)
        if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or not sizes.size or sizes.min() < 1:
            raise ValueError(f"The sizes in search= must be whole numbers from 1; got {search}.")
        yield np.unique(np.minimum(sizes, n_features)).tolist()
    elif search == "exhaustive":
        yield list(range(1, n_features + 1))
    else:
        steps = int(np.log(n_features) / np.log(_COARSE_FACTOR)) + 1
        yield sorted({1, *(round(n_features / _COARSE_FACTOR**step) for step in range(steps))})
        for _ in range(_REFINEMENTS):
            scored, kept = sorted(curve), chosen_size(curve, rule)
            around = scored[max(scored.index(kept) - 1, 0) : scored.index(kept) + 2]
            if midpoints := {round((kept * size) ** 0.5) for size in around} - set(scored):
                yield sorted(midpoints)


def chosen_size(curve: Curve, rule: str) -> int:
    """Return the smallest size whose mean score is the best, or within a standard error of it."""
    sizes = sorted(curve)
    scores = scored_folds(np.array([curve[size] for size in sizes]))
    means = scores.mean(axis=1)
    if np.isnan(means).all():
        raise ValueError(
            "Every number of features scored NaN. Check that the test folds hold both classes."
        )
    best, tolerance = np.nanargmax(means), 0.0
    if rule == "one_se" and (n_folds := scores.shape[1]) > 1:
        tolerance = scores[best].std(ddof=1) / np.sqrt(n_folds)
    return sizes[np.argmax(means >= means[best] - tolerance)]


def scored_folds(scores: np.ndarray) -> np.ndarray:
    """Drop the folds (columns) that are NaN at every size, as AUROC is on a fold of one class."""
    is_scored = ~np.isnan(scores).all(axis=0)
    return scores[:, is_scored] if is_scored.any() else scores


def is_flat(curve: Curve) -> bool:
    """Return whether there are several sizes, and no fold's score differs between them."""
    first, *others = curve.values()
    return bool(others) and all(np.allclose(first, scores, equal_nan=True) for scores in others)


def curve_table(curves: dict[str, Curve]) -> dict[str, np.ndarray]:
    """Lay out each metric's curve as `RFECV.cv_results_` does, with a row for each size."""
    sizes = sorted(next(iter(curves.values())))
    table = {"n_features": np.array(sizes)}
    for metric, curve in curves.items():
        scores = np.array([curve[size] for size in sizes])
        table[f"mean_test_{metric}"] = scored_folds(scores).mean(axis=1)
        table[f"std_test_{metric}"] = scored_folds(scores).std(axis=1)
        table |= {f"split{fold}_test_{metric}": column for fold, column in enumerate(scores.T)}
    return table
