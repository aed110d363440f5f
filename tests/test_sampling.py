import tracemalloc

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

import succpred as sp
from succpred import sampling


def by_definition(X, y, ratio=1.0):
    X = X.astype(float)
    ranks = np.full(len(y), np.inf)
    for row in np.flatnonzero(y == 0):
        distances = ((X - X[row]) ** 2).sum(axis=1)
        ranks[row] = 1 + (np.delete(distances, row) < distances[y == 1].min()).sum()
    options = [k for k in range(len(y)) if (ranks[y == 0] > k).any()]
    k = min(options, key=lambda k: abs((ranks[y == 0] > k).sum() - ratio * y.sum()))
    return k, np.flatnonzero(ranks > k)


def test_matches_the_papers_loop():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 12)), (rng.random(600) < 0.12).astype(int)
    search, tried = NearestNeighbors().fit(X), {}
    for k in range((y == 0).sum() // y.sum(), 599):
        near_positive = y[search.kneighbors(n_neighbors=k, return_distance=False)].any(axis=1)
        tried[k] = np.flatnonzero((y == 1) | ~near_positive)
        if len(tried[k]) <= 2 * y.sum():
            break
    k = min(tried, key=lambda k: abs(len(tried[k]) - 2 * y.sum()))
    sampler = sp.KNNUndersampler()
    kept, labels = sampler.fit_resample(X, y)
    assert sampler.k_ == k
    assert np.array_equal(sampler.sample_indices_, tried[k])
    assert np.array_equal(kept, X[tried[k]])
    assert np.array_equal(labels, y[tried[k]])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ratio", [1, 2.5])
@pytest.mark.parametrize(
    "distort",
    [
        lambda X: X,
        lambda X: (X * 0.1).astype(np.float32),
        lambda X: X + 1e9,
        lambda X: X * [1e6, 1, 1, 1e-3],
        lambda X: X * 1e-30,
    ],
)
def test_matches_the_definition_with_ties_and_copies(seed, ratio, distort, monkeypatch):
    monkeypatch.setattr(sampling, "_BLOCK_CELLS", 1)
    rng = np.random.default_rng(seed)
    X, y = distort(rng.integers(0, 4, size=(300, 4))), (rng.random(300) < 0.1).astype(int)
    sampler = sp.KNNUndersampler(ratio=ratio)
    sampler.fit_resample(X, y)
    k, rows = by_definition(X, y, ratio)
    assert sampler.k_ == k
    assert np.array_equal(sampler.sample_indices_, rows)


@pytest.mark.parametrize("y", [[0, 1] * 5, [1] * 5 + [0] * 5])
def test_balanced_data_loses_nothing(y):
    sampler = sp.KNNUndersampler()
    assert len(sampler.fit_resample(np.arange(10.0)[:, None], y)[0]) == 10
    assert sampler.k_ == 0


def test_some_negative_always_remains():
    assert len(sp.KNNUndersampler().fit_resample(np.ones((10, 2)), [1] + [0] * 9)[0]) == 10


def test_the_minority_class_is_kept_whatever_its_label():
    X, y = np.arange(6.0)[:, None], np.array(["succinylated"] + ["unmodified"] * 5)
    kept = sp.KNNUndersampler().fit_resample(X, y)[1]
    assert set(kept) == set(y)
    assert len(kept) < 6


def test_memory_is_far_below_all_pairs():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(16000, 5)), rng.random(16000) < 0.1
    tracemalloc.start()
    sp.KNNUndersampler().fit_resample(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16000**2 * 4 / 10
