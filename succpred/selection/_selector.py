"""The incremental feature selector."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import HasMethods, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from succpred.classifiers import (
    FoldScorer,
    can_share_process,
    check_takes_weights,
    lightgbm_classifier,
    metric_name,
    with_prevalence_threshold,
)
from succpred.runtime import run_fits
from succpred.selection._curve import Curve, chosen_size, curve_table, is_flat, rounds_of_sizes
from succpred.selection._fitting import TrainingData
from succpred.selection._ranking import Ranking, best_first
from succpred.selection._scoring import FMeasure, default_metric
from succpred.sites import check_aligned, checked_weights
from succpred.splitting import Fold, inner_folds
from succpred.stored import forget_pos_label

_TOY_ROWS = 60  # with fewer, a flat curve only warns, since scikit-learn's checks fit on noise


class IncrementalFeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Rank the features, cross-validate the top k for growing k, and keep the best k.

    It works on any numeric matrix, dense or sparse, with two or more classes.

    Read more in the [user guide](../ifs-lightgbm.md#the-selector).

    Parameters
    ----------
    estimator : classifier, default=None
        Scores each subset of features. By default a small LightGBM model.
    ranker : estimator, feature selector or function, default=None
        An estimator with `feature_importances_` or `coef_`, a selector such as `SelectKBest` or
        `RFE`, or a function of `(X, y)` such as `f_classif`. Only a selector's ranking is used,
        not the number of features that it keeps. By default the gain in a small LightGBM model.
    scoring : str, scorer, list or dict, default=None
        One metric, or several as `cross_validate` takes them. The first of several chooses the
        number of features. By default AUROC (one-vs-rest for several classes), or balanced
        accuracy if the estimator has no scores to compute it from.
    rule : {"best", "one_se"}, default="best"
        Keep the fewest features whose mean score is the best, or within one standard error of the
        best. The second gives smaller models, at a little cost in accuracy.
    cv : int or splitter, default=5
        The folds. A number means stratified folds that keep each of `groups` together.
    search : "coarse_to_fine", "exhaustive" or sequence of int, default="coarse_to_fine"
        The numbers of features to score: sizes a factor of 3 apart and then, twice, the midpoints
        around the chosen one; every size; or the given sizes.
    rank_in_folds : bool, default=True
        Rank again on each training fold. With False the ranking has seen the test folds, and this
        data leakage makes the curve optimistic.
    n_jobs : int, default=None
        The number of parallel fits. By default, on small data, succpred's own LightGBM classifier
        is fitted in parallel threads.
    random_state : int, RandomState or None, default=0
        Seeds the default estimator and ranker.

    Attributes
    ----------
    n_features_ : int
        The number of features that are kept.
    importances_ : ndarray of shape (n_features,)
        Each feature's importance, on all the data.
    ranking_ : ndarray of shape (n_features,)
        Each feature's rank, 1 being the best. Ties go to the earlier column.
    cv_results_ : dict of ndarray
        The curve, with a row for each size that was scored: `n_features`, `mean_test_score`,
        `std_test_score` and each fold's `split{k}_test_score`. With several metrics, `score` is the
        first, and each also has these columns under its own name.
    metric_ : str
        The name of the metric that chose `n_features_`.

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
        "scoring": [str, callable, list, tuple, dict, None],
        "rule": [StrOptions({"best", "one_se"})],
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
        scoring: Any = None,
        rule: str = "best",
        cv: Any = 5,
        search: str | Sequence[int] = "coarse_to_fine",
        rank_in_folds: bool = True,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.ranker = ranker
        self.scoring = scoring
        self.rule = rule
        self.cv = cv
        self.search = search
        self.rank_in_folds = rank_in_folds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Rank the features, and choose how many to keep.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            The features. They may hold NaN if the ranker and the estimator allow it.
        y : array-like of shape (n_samples,)
            The classes.
        groups : array-like of shape (n_samples,), default=None
            Rows that must stay in one fold, such as the sites of a protein.
        sample_weight : array-like of shape (n_samples,), default=None
            Weights for the ranker, the estimator and the metrics, which must all take them.

        Returns
        -------
        self
            The fitted selector.

        Raises
        ------
        ValueError
            If every number of features gets the same score, and that is no better than chance.
            With fewer than 60 rows it is a warning.
        """
        self._validate_params()
        forget_pos_label(self)
        check_aligned(X, y, groups)
        weights, table = checked_weights(sample_weight, X, y), X  # its columns may name proteins
        X, y = validate_data(self, X, y, accept_sparse="csr", ensure_all_finite="allow-nan")
        check_classification_targets(y)
        if (n_classes := len(np.unique(y))) < 2:
            raise ValueError("y has only one class.")
        default = _small_trees(len(y), n_classes, self.random_state)
        estimator = default if self.estimator is None else self.estimator
        ranker = default if self.ranker is None else self.ranker
        scoring = default_metric(estimator, n_classes) if self.scoring is None else self.scoring
        scorer = FoldScorer(estimator, scoring)
        if weights is not None:
            check_takes_weights(ranker, "ranker")
            check_takes_weights(estimator, "estimator")
            scorer.check_takes_weights()
        folds, groups = inner_folds(self.cv, table, y, groups)
        data = TrainingData(X, y, groups, weights)

        ranked_rows = [None, *(train for train, _ in folds if self.rank_in_folds)]
        jobs = [partial(data.rank, ranker, rows) for rows in ranked_rows]
        overall, *rankings = self._run(jobs, "Ranking features", ranker, X)
        by_fold = list(zip(folds, rankings or [overall] * len(folds), strict=True))

        def scoring_job(fold: Fold, ranking: Ranking, size: int) -> Any:
            # Trees ignore the features that they never split on. So on a subset that holds every
            # feature that the ranker's trees used, the same trees would grow again.
            if estimator is ranker is default and self.rank_in_folds and size >= ranking.n_used:
                return partial(data.score, ranking.fitted, scorer, fold[1])
            return partial(data.fit_and_score, estimator, scorer, fold, ranking.top(size))

        curves: dict[str, Curve] = defaultdict(dict)
        deciding: Curve = {}
        for sizes in rounds_of_sizes(self.search, X.shape[1], deciding, self.rule):
            sizes.reverse()  # the longest fits first, so that the workers finish together
            jobs = [scoring_job(fold, ranking, size) for size in sizes for fold, ranking in by_fold]
            results = iter(self._run(jobs, "Scoring subsets", estimator, X))
            for size in sizes:
                scores = [next(results) for _ in folds]
                for metric in scores[0]:
                    curves[metric][size] = np.array([fold[metric] for fold in scores], dtype=float)
            deciding |= next(iter(curves.values()))

        first = next(iter(curves))
        metric = metric_name(scoring) if first == "score" else first
        n_features = chosen_size(deciding, self.rule)
        if is_flat(deciding):
            # A flat curve is fine if the top features suffice. Shuffled rows then score worse.
            shuffled = partial(data.fit_and_score, estimator, scorer, shuffle=True)
            checks = [partial(shuffled, fold, ranking.top(n_features)) for fold, ranking in by_fold]
            by_chance = [scores[first] for scores in self._run(checks, "Checking", estimator, X)]
            _check_beats_chance(deciding[n_features], by_chance, metric, len(y))

        self.importances_ = overall.importances
        self.ranking_ = np.argsort(best_first(self.importances_)) + 1
        self.n_features_, self.metric_ = n_features, metric
        self.cv_results_ = curve_table({"score": deciding} | curves)
        return self

    def _run(self, jobs: Sequence[Any], description: str, model: Any, X: Any) -> list[Any]:
        return run_fits(jobs, description, self.n_jobs, in_threads=can_share_process(model, X))

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.ranking_ <= self.n_features_

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "rule" not in state:  # formats v1 to v3, whose default metric was the F-measure
            scoring = FMeasure() if state["scoring"] is None else state["scoring"]
            state = state | {"rule": "best", "scoring": scoring}
            if "cv_results_" in state:
                state["metric_"] = metric_name(scoring)
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _small_trees(n_rows: int, n_classes: int, random_state: Any) -> Any:
    """Make the default ranker and estimator, which only have to compare subsets of features.

    On wide data LightGBM spends its time scanning a histogram for each feature and leaf, so few
    bins and few leaves make it several times faster.
    """
    trees = lightgbm_classifier(
        random_state,
        num_leaves=12,
        max_bin=15,
        subsample_for_bin=10_000,
        min_child_samples=int(np.clip(n_rows // 10, 1, 20)),  # or small data could not be split
    ).set_params(force_col_wise=False, force_row_wise=True)
    return with_prevalence_threshold(trees) if n_classes == 2 else trees


def _check_beats_chance(scores: Any, shuffled_scores: Any, metric: str, n_rows: int) -> None:
    score, by_chance = np.nanmean(scores), np.nanmean(shuffled_scores)
    if score > by_chance and not np.isclose(score, by_chance):
        return
    problem = (
        f"Every number of features has the same score ({metric} = {score:.3g}), which is no better "
        "than chance."
    )
    if n_rows < _TOY_ROWS:
        warnings.warn(f"{problem} {n_rows} rows are too few to select features.", stacklevel=3)
        return
    raise ValueError(
        f"{problem} If the estimator never predicts the rare class, use scoring='roc_auc' or give "
        "it class_weight='balanced'. Otherwise it has learned nothing from these features."
    )
