"""The fast neighbour search against its definition, and its cache."""

import tracemalloc

import numpy as np
import pytest
from cachetools import LRUCache
from scipy.sparse import csr_array
from sklearn.model_selection import GridSearchCV

import succpred as sp
from succpred.sampling import _euclidean, _ranks


@pytest.fixture(autouse=True)
def empty_cache():
    _ranks.cache.clear()


@pytest.fixture
def searches(monkeypatch):
    """The number of rows of each search that the cache did not spare."""
    sizes = []

    def counted(X, is_ranked):
        sizes.append(len(X))
        return _euclidean.euclidean_ranks(X, is_ranked)

    monkeypatch.setattr(_ranks, "euclidean_ranks", counted)
    return sizes


def by_definition(X, y):
    X, ranks = X.astype(float), []
    for row in range(len(X)):
        distances = ((X - X[row]) ** 2).sum(axis=1)
        ranks.append(1 + (np.delete(distances, row) < distances[y != y[row]].min()).sum())
    return ranks


def ranks_of(X, y, metric="euclidean"):
    return _ranks.other_class_ranks(X, y, np.unique(y).tolist(), metric, {}).tolist()


def with_ties_and_copies(seed):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 4, size=(300, 4)), rng.choice(3, 300, p=[0.9, 0.05, 0.05])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("crowded_fraction", [0, 1])
@pytest.mark.parametrize(
    "distort",
    [
        lambda X, y: X,
        lambda X, y: X > 1,
        lambda X, y: np.asfortranarray(X * 0.1, np.float32),
        lambda X, y: X + 1e9,
        lambda X, y: X * [1e6, 1, 1, 1e-3],
        lambda X, y: X * 1e-30,
        lambda X, y: X + 3 * y[:, None],  # classes that lie apart
        lambda X, y: X + 1e5 * (np.arange(300) == 7)[:, None],  # an outlier
    ],
)
def test_euclidean_ranks_are_exact(seed, crowded_fraction, distort, monkeypatch):
    monkeypatch.setattr(_euclidean, "BLOCK_CELLS", 1)
    monkeypatch.setattr(_euclidean, "_CROWDED_FRACTION", crowded_fraction)
    X, y = with_ties_and_copies(seed)
    assert ranks_of(distort(X, y), y) == by_definition(distort(X, y), y)


def test_other_metrics_treat_ties_alike_in_every_chunk(monkeypatch):
    monkeypatch.setattr(_ranks, "_CHUNK_MEGABYTES", 0.1)
    X, y = with_ties_and_copies(0)
    assert ranks_of(X, y, "sqeuclidean") == by_definition(X, y)


@pytest.mark.parametrize("limit", [0, 10**6])
def test_a_sparse_matrix_ranks_as_a_dense_one(limit, monkeypatch):
    monkeypatch.setattr(_ranks, "MAX_DENSE_CELLS", limit)
    X, y = with_ties_and_copies(0)
    assert ranks_of(csr_array(X), y) == by_definition(X, y)


def test_memory_is_far_below_all_pairs():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(16000, 5)), rng.random(16000) < 0.1
    tracemalloc.start()
    sp.KNNUndersampler().fit_resample(X + 3 * y[:, None], y)  # nearly every pair is inside
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16000**2 * 4 / 10


def test_the_cache_tells_apart_all_that_ranks_depend_on():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 40)), rng.integers(0, 3, 40)
    assert ranks_of(X, y) == by_definition(X, y)
    assert ranks_of(X.T, y) == by_definition(X.T, y)  # the same bytes
    assert ranks_of(X, y[::-1]) == by_definition(X, y[::-1])
    assert ranks_of(X, y, "chebyshev") != by_definition(X, y)
    X[-1] = X[0]  # the same object
    _ranks.other_class_ranks(X, y, [0], "euclidean", {})  # fewer classes
    assert ranks_of(X, y) == by_definition(X, y)


def test_one_search_serves_every_ratio_and_k(searches):
    X, y = np.random.default_rng(0).normal(size=(300, 3)), np.arange(300) % 10 == 0
    options = [{}, {"ratio": 3}, {"n_neighbors": 2}]
    sizes = {len(sp.KNNUndersampler(**own).fit_resample(X.copy(), y)[1]) for own in options}
    assert len(sizes) == 3
    assert searches == [300]


def test_a_grid_search_samples_each_fold_once_and_scores_as_without_the_cache(
    sites, searches, monkeypatch
):
    grid = {"classifier__estimator__svc__C": [0.5, 2, 8]}
    search = GridSearchCV(
        sp.make_success(flank=2), grid, cv=sp.ProteinKFold(2), scoring="roc_auc", refit=False
    )
    scores = search.fit(*sites).cv_results_["mean_test_score"]
    assert len(searches) == 2 * 3  # each training fold, and its two inner folds
    monkeypatch.setattr(_ranks, "cache", LRUCache(0))
    assert np.array_equal(search.fit(*sites).cv_results_["mean_test_score"], scores)
    assert len(searches) == 2 * 3 + 3 * 2 * 3


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(_ranks, "cache", LRUCache(10_000, _ranks.cache.getsizeof))
    for seed in range(10):
        ranks_of(*with_ties_and_copies(seed))
    assert 0 < sum(ranks.nbytes for ranks in _ranks.cache.values()) <= 10_000
