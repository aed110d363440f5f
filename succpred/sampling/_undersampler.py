"""The sampler: its parameters, and the choice of k from the ranks."""

import warnings
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from imblearn.under_sampling.base import BaseCleaningSampler
from sklearn.utils import check_array
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import validate_data

from succpred.sampling._ranks import other_class_ranks
from succpred.sites import check_aligned, is_table, take_rows
from succpred.stored import forget_pos_label

FAR_FROM_RATIO = 2  # the factor, either way, beyond which a missed ratio gives a warning


class KNNUndersampler(BaseCleaningSampler):
    """Drop each majority row that has a row of another class among its k nearest neighbours.

    The minority class is kept whole, whatever its label. Every other class gets the k, 0 included,
    that brings its size nearest to `ratio` times the minority's and leaves it at least one row.
    With a fixed `n_neighbors`, this is imbalanced-learn's `EditedNearestNeighbours`, except that
    rows at the same distance all count as neighbours, so the order of the rows does not matter.

    Time is quadratic in the number of rows, whatever k is, and memory is linear. The neighbour
    search of recent data is cached, so a grid search does it once for each training fold.

    Use it inside an imbalanced-learn Pipeline, after scaling, so that it only sees training rows.
    `sample_weight` is not supported.

    Read more in the [user guide](../success.md#the-sampler).

    Parameters
    ----------
    ratio : float, default=1.0
        The rows wanted in each reduced class, for each row of the minority class. A class that has
        no more than that is left whole. It warns if the best k misses by over a factor of 2.
    n_neighbors : int, default=None
        A fixed k, in place of `ratio`.
    metric : str or callable, default="euclidean"
        Any metric of `sklearn.metrics.pairwise_distances`, except "precomputed". Euclidean
        distance is the fastest, and is exact where distances tie.
    metric_params : dict, default=None
        Further arguments of the metric, such as `{"p": 3}` for "minkowski".
    sampling_strategy : str or list, default="auto"
        The classes that may be reduced, as in imbalanced-learn's cleaning samplers: "auto" or "not
        minority", "majority", "not majority", "all", or a list of labels.

    Attributes
    ----------
    k_ : int
        The number of neighbours for the largest class that was to be reduced.
    k_by_class_ : dict
        That number for each class that was to be reduced, by label.
    sample_indices_ : ndarray of shape (n_kept,)
        The rows that were kept, in their order.

    References
    ----------
    López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Examples
    --------
    >>> X, y = [[0.0], [1.0], [5.0], [9.0]], ["rare", "common", "common", "common"]
    >>> sampler = KNNUndersampler(ratio=2)
    >>> sampler.fit_resample(X, y), sampler.k_
    (([[0.0], [5.0], [9.0]], ['rare', 'common', 'common']), 1)
    """

    _parameter_constraints: ClassVar = {
        "ratio": [Interval(Real, 0, np.inf, closed="right")],
        "n_neighbors": [Interval(Integral, 1, None, closed="left"), None],
        "metric": [str, callable],
        "metric_params": [dict, None],
        "sampling_strategy": [
            StrOptions({"auto", "majority", "not minority", "not majority", "all"}),
            list,
        ],
    }

    def __init__(
        self,
        *,
        ratio: float = 1.0,
        n_neighbors: int | None = None,
        metric: str | Callable[..., float] = "euclidean",
        metric_params: dict[str, Any] | None = None,
        sampling_strategy: str | list[Any] = "auto",
    ) -> None:
        self.ratio = ratio
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.metric_params = metric_params
        self.sampling_strategy = sampling_strategy

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Choose the rows to keep, as `fit_resample` does, without returning them.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            Numeric features on comparable scales, with no missing values.
        y : array-like of shape (n_samples,)
            Class labels of any type, with two classes or more.
        **params
            None are supported.

        Returns
        -------
        self
            The sampler, whose `sample_indices_` are the rows to keep.
        """
        self.fit_resample(X, y, **params)
        return self

    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        """Choose the rows to keep, and return them.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            Numeric features on comparable scales, with no missing values.
        y : array-like of shape (n_samples,)
            Class labels of any type, with two classes or more.
        **params
            None are supported.

        Returns
        -------
        X_resampled : of shape (n_kept, n_features)
            The rows that are kept, in their order and in X's container. A DataFrame keeps its index
            and its dtypes.
        y_resampled : of shape (n_kept,)
            Their labels, in y's container.
        """
        check_aligned(X, y)
        # imbalanced-learn would rebuild a table column by column, slowly and with a new index.
        matrix = check_array(X, accept_sparse="csr", input_name="X") if is_table(X) else X
        kept, labels = super().fit_resample(
            matrix, np.asarray(y) if _is_labelled(y) else y, **params
        )
        if is_table(X):
            validate_data(self, X, skip_check_array=True)  # records the names of the columns
            kept = take_rows(X, self.sample_indices_)
        return kept, take_rows(y, self.sample_indices_) if _is_labelled(y) else labels

    def _fit_resample(self, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
        if self.n_neighbors is not None and self.ratio != 1:
            raise ValueError("Give either ratio or n_neighbors, since each decides k.")
        if self.metric == "precomputed":
            raise ValueError(
                'The sampler returns rows of features, so metric cannot be "precomputed".'
            )
        forget_pos_label(self)
        classes, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        labels, wanted = classes.tolist(), self.ratio * sizes.min()
        largest_first = np.argsort(-sizes, stable=True).tolist()
        targets = [code for code in largest_first if labels[code] in self.sampling_strategy_]
        reduced = [c for c in targets if self.n_neighbors is not None or sizes[c] > wanted]
        ranks = other_class_ranks(X, codes, reduced, self.metric, self.metric_params or {})

        kept = np.ones(len(y), dtype=bool)
        self.k_by_class_ = {labels[code]: 0 for code in targets}
        for code in reduced:
            own = ranks[codes == code]
            if self.n_neighbors is None:
                k = _k_for_size(own, wanted, labels[code])
            else:
                k = _checked_k(own, int(self.n_neighbors), labels[code])
            self.k_by_class_[labels[code]], kept[codes == code] = k, own > k
        self.k_ = next(iter(self.k_by_class_.values()), 0)
        self.sample_indices_ = np.flatnonzero(kept)
        return X[self.sample_indices_], y[self.sample_indices_]

    def __setstate__(self, state: dict[str, Any]) -> None:
        added = {"n_neighbors": None, "metric": "euclidean", "metric_params": None}  # in format v4
        super().__setstate__(added | {"sampling_strategy": "auto"} | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.sampler_tags.sample_indices = True
        return tags


def _is_labelled(y: Any) -> bool:
    """Return whether y is a pandas or polars Series or table, and not an array or a list."""
    return hasattr(y, "to_numpy")


def _k_for_size(ranks: np.ndarray, wanted: float, label: Any) -> int:
    """Return the smallest k that leaves nearest to `wanted` of a class's rows, and at least one."""
    left_by_k = len(ranks) - np.bincount(ranks).cumsum()[:-1]  # the last k would leave none
    k = int(np.abs(left_by_k - wanted).argmin())
    if not 1 / FAR_FROM_RATIO <= left_by_k[k] / wanted <= FAR_FROM_RATIO:
        warnings.warn(
            f"KNNUndersampler ends far from its ratio: class {label!r} keeps {left_by_k[k]:,} "
            f"rows where ratio asks for {wanted:,.0f}, and no number of neighbours comes nearer. "
            "Many rows are dropped at the same k, as happens when different classes have identical "
            "features, or when the classes lie far apart. Consider other features, or "
            "imbalanced-learn's RandomUnderSampler.",
            stacklevel=2,
        )
    return k


def _checked_k(ranks: np.ndarray, k: int, label: Any) -> int:
    if k >= ranks.max():
        raise ValueError(
            f"n_neighbors={k} would drop every row of class {label!r}: each has another class "
            f"among its {ranks.max()} nearest neighbours. Use fewer, or leave n_neighbors=None."
        )
    return k
