"""Incremental feature selection."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import check_scoring, f1_score
from sklearn.utils import Tags
from sklearn.utils._param_validation import HasMethods, StrOptions
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from succpred.classifiers import (
    CalibratedThresholdClassifier,
    binary_labels,
    cut_at_share,
    lightgbm_classifier,
)
from succpred.runtime import run_fits
from succpred.sites import check_aligned, checked_weights, has_standard_labels
from succpred.splitting import fit_on, inner_folds
from succpred.stored import forget_pos_label, publish

__all__ = ["FMeasure", "IncrementalFeatureSelector"]

_COARSE_FACTOR = 3
_REFINEMENTS = 2
_SMALL_DATA = 2**25  # cells; with more, one fit fills the cores, and several would fill the memory


class IncrementalFeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Rank the features, cross-validate growing prefixes of the ranking, and keep the best.

    The paper's way is `search="exhaustive"`, `rank_in_folds=False` and `cv=10`.

    Parameters
    ----------
    estimator : classifier, default=None
        Scores each prefix. By default LightGBM, which on unbalanced data cuts at the share of
        sites.
    ranker : estimator or function, default=None
        An estimator with `feature_importances_` or `coef_`, or a function of `(X, y)` such as
        `f_classif`. By default LightGBM's gain.
    scoring : str or scorer, default=None
        By default the F-measure.
    cv : int or splitter, default=5
        A number means `ProteinKFold`.
    search : "coarse_to_fine", "exhaustive" or sequence of int, default="coarse_to_fine"
        The prefixes to score: sizes a factor of 3 apart and then twice the midpoints around the
        best; every size; or the given sizes.
    rank_in_folds : bool, default=True
        Rank again on each training fold. With False, the ranking has seen the test folds and the
        curve is optimistic.
    n_jobs : int, default=None
        Workers to share the fits. By default, on small data, our own trees get a core each.
    random_state : int, RandomState or None, default=0
        Seeds the default estimator and ranker.

    Attributes
    ----------
    n_features_ : int
        The size of the best prefix.
    importances_ : ndarray
        Each feature's score, on all the data.
    ranking_ : ndarray
        Each feature's rank, 1 being the best.
    cv_results_ : dict of ndarray
        The curve: `n_features`, `mean_test_score` and `std_test_score`.

    References
    ----------
    Zhang et al. 2020, doi:10.1155/2020/8858489.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 9))
    >>> selector = IncrementalFeatureSelector().fit(X, X[:, 4] > 0, groups=np.arange(200) // 10)
    >>> selector.get_support(indices=True).tolist()
    [4]
    """

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    _parameter_constraints: ClassVar = {
        "estimator": [HasMethods("fit"), None],
        "ranker": [HasMethods("fit"), callable, None],
        "scoring": [str, callable, None],
        "cv": ["cv_object"],
        "search": [StrOptions({"coarse_to_fine", "exhaustive"}), "array-like"],
        "rank_in_folds": ["boolean"],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        ranker: Any = None,
        scoring: str | Callable[..., float] | None = None,
        cv: Any = 5,
        search: str | Sequence[int] = "coarse_to_fine",
        rank_in_folds: bool = True,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.ranker = ranker
        self.scoring = scoring
        self.cv = cv
        self.search = search
        self.rank_in_folds = rank_in_folds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Find the best prefix."""
        self._validate_params()
        forget_pos_label(self)
        check_aligned(X, y, groups)
        weights, given = checked_weights(sample_weight, X, y), X  # only that tells the proteins
        X, y = validate_data(self, X, y, accept_sparse="csr", ensure_all_finite="allow-nan")
        check_classification_targets(y)
        default = lightgbm_classifier(self.random_state)
        if len(np.unique(y)) == 2:
            default = cut_at_share(default)
        estimator = default if self.estimator is None else self.estimator
        ranker = default if self.ranker is None else self.ranker
        if self.scoring is None:
            binary_labels(y)
        scorer = check_scoring(estimator, self.scoring or FMeasure())
        folds, groups = inner_folds(self.cv, given, y, groups)
        data = y, groups, weights

        is_ours = estimator is ranker is default
        run = partial(run_fits, n_jobs=self.n_jobs, in_threads=is_ours and X.size <= _SMALL_DATA)
        ranked_rows = [None, *(train for train, _ in folds if self.rank_in_folds)]
        jobs = [partial(_rank, ranker, rows, X, *data) for rows in ranked_rows]
        ranked, rankers = zip(*run(jobs, "Ranking features"), strict=True)
        orders = [_best_first(scores) for scores in ranked[1:] or ranked * len(folds)]

        def fold_job(number: int, size: int) -> Any:
            # A prefix with every feature that the ranking's trees used would grow them again.
            if is_ours and self.rank_in_folds and size >= np.count_nonzero(ranked[number + 1]):
                test = folds[number][1]
                return partial(
                    scorer, rankers[number + 1], X[test], y[test], **_weighted(weights, test)
                )
            columns = orders[number][:size]
            return partial(_score, estimator, scorer, folds[number], columns, X, *data)

        scores: dict[int, np.ndarray] = {}
        for sizes in _prefix_rounds(self.search, X.shape[1], scores):
            sizes.reverse()  # the longest fits first, so that the workers finish together
            jobs = [fold_job(number, size) for size in sizes for number in range(len(folds))]
            by_size = np.reshape(run(jobs, "Scoring prefixes"), (len(sizes), len(folds)))
            scores.update(zip(sizes, by_size, strict=True))

        self.importances_ = ranked[0]
        self.ranking_ = np.argsort(_best_first(self.importances_)) + 1
        self.n_features_ = _best_size(scores)
        curve = np.array([scores[size] for size in sorted(scores)])
        self.cv_results_ = {
            "n_features": np.array(sorted(scores)),
            "mean_test_score": curve.mean(axis=1),
            "std_test_score": curve.std(axis=1),
        }
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.ranking_ <= self.n_features_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class FMeasure:
    """The F-measure of the positive class, `classes_[1]`, as a scorer that takes weights."""

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        label = vars(self).get("pos_label")  # which a scorer of formats v1 to v3 may hold
        if label is None or has_standard_labels(estimator.classes_.tolist()):
            label = estimator.classes_[1]
        return f1_score(y, estimator.predict(X), pos_label=label, sample_weight=sample_weight)

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request


def _rank(
    ranker: Any, rows: Any, X: Any, y: np.ndarray, groups: Any, weights: Any
) -> tuple[np.ndarray, Any]:
    """Return each feature's importance, coefficient or score, and the ranker if it was fitted."""
    whole = None
    if hasattr(ranker, "fit"):
        whole = fit_on(ranker, rows, X, y, groups, sample_weight=weights)
        fitted = whole[-1] if hasattr(whole, "steps") else whole
        fitted = fitted.estimator_ if isinstance(fitted, CalibratedThresholdClassifier) else fitted
        if hasattr(fitted, "feature_importances_"):
            scores = fitted.feature_importances_
        elif hasattr(fitted, "coef_"):
            scores = np.abs(np.atleast_2d(fitted.coef_)).sum(axis=0)
        else:
            raise TypeError(f"The ranker {ranker!r} has neither feature_importances_ nor coef_.")
    else:
        rows = slice(None) if rows is None else rows
        scores = ranker(X[rows], y[rows], **_weighted(weights, rows))
        scores = scores[0] if isinstance(scores, tuple) else scores  # as f_classif adds p-values
    if np.shape(scores) != (X.shape[1],):
        raise ValueError(f"The ranker gave {np.size(scores)} scores for {X.shape[1]} features.")
    return np.asarray(scores, dtype=float), whole


def _best_first(importances: np.ndarray) -> np.ndarray:
    """Order the features. Ties keep their order, and NaN goes last."""
    return np.argsort(-importances, kind="stable")


def _score(
    estimator: Any, scorer: Any, fold: Any, columns: Any, X: Any, y: Any, groups: Any, weights: Any
) -> float:
    (train, test), X = fold, X[:, np.sort(columns)]
    fitted = fit_on(estimator, train, X, y, groups, sample_weight=weights)
    return scorer(fitted, X[test], y[test], **_weighted(weights, test))


def _weighted(weights: np.ndarray | None, rows: Any) -> dict[str, np.ndarray]:
    return {} if weights is None else {"sample_weight": weights[rows]}


def _prefix_rounds(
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
    else:
        steps = int(np.log(n_features) / np.log(_COARSE_FACTOR)) + 1
        yield sorted({1, *(round(n_features / _COARSE_FACTOR**step) for step in range(steps))})
        for _ in range(_REFINEMENTS):
            tried, best = sorted(scores), _best_size(scores)
            around = tried[max(tried.index(best) - 1, 0) : tried.index(best) + 2]
            yield sorted({round((best * size) ** 0.5) for size in around} - set(tried))


def _best_size(scores: dict[int, np.ndarray]) -> int:
    """Return the smallest size with the best mean score."""
    means = {size: folds.mean() for size, folds in sorted(scores.items())}
    if not (scored := [size for size in means if not np.isnan(means[size])]):
        raise ValueError("Every prefix scored NaN. Does each fold hold both classes?")
    return max(scored, key=means.__getitem__)


publish(__name__)
