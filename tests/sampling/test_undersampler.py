"""What `KNNUndersampler` promises, and imbalanced-learn's conventions."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.under_sampling import EditedNearestNeighbours
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

import succpred as sp


def classes(*shares):
    options = {"n_informative": 5, "n_clusters_per_class": 1, "class_sep": 0.6, "random_state": 0}
    return make_classification(600, 8, n_classes=len(shares), weights=[*shares], **options)


def kept_rows(X, y, **options):
    return sp.KNNUndersampler(**options).fit(X, y).sample_indices_.tolist()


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


@pytest.mark.parametrize("names", [[0, 1], [1, 0], ["a", "b"], ["b", "a"], [True, False], [7, -1]])
def test_the_minority_class_is_kept_whatever_its_label(names):
    X, y = load_breast_cancer(return_X_y=True)  # 212 rows of class 0, and 357 of class 1
    labels = sp.KNNUndersampler().fit_resample(scale(X), np.array(names)[y])[1]
    assert np.sum(labels == names[0]) == 212
    assert np.sum(labels == names[1]) == pytest.approx(212, abs=3)


@pytest.mark.parametrize("ratio", [1, 2])
def test_each_of_several_classes_gets_its_own_k(ratio):
    X, y = classes(0.25, 0.1, 0.65)
    sampler = sp.KNNUndersampler(ratio=ratio)
    sizes, minority = np.bincount(sampler.fit_resample(X, y)[1]), np.sum(y == 1)
    assert sizes[1] == minority
    assert sizes[[0, 2]] == pytest.approx(ratio * minority, rel=0.2)
    assert sampler.k_ == sampler.k_by_class_[2] > sampler.k_by_class_[0] > 0


@pytest.mark.parametrize("shares", [(0.2, 0.8), (0.25, 0.15, 0.6)], ids=len)
@pytest.mark.parametrize("strategy", ["auto", "majority", "not majority", "all", [0]], ids=str)
def test_a_fixed_k_is_edited_nearest_neighbours(shares, strategy):
    X, y = classes(*shares)
    theirs = EditedNearestNeighbours(n_neighbors=4, sampling_strategy=strategy)
    theirs.fit_resample(X, y)
    ours = sp.KNNUndersampler(n_neighbors=4, sampling_strategy=strategy).fit(X, y)
    assert ours.sample_indices_.tolist() == sorted(theirs.sample_indices_)
    assert len(ours.sample_indices_) < len(y)
    assert ours.k_ == 4


@pytest.mark.parametrize(
    ("metric", "params"),
    [
        ("manhattan", None),
        ("cosine", None),
        ("minkowski", {"p": 3}),
        (lambda a, b: np.abs(a - b).max(), None),
    ],
)
def test_the_metric_decides_the_neighbours(metric, params):
    X, y = (part[:150] for part in classes(0.8, 0.2))
    search = NearestNeighbors(n_neighbors=5, metric=metric, algorithm="brute", **params or {})
    expected = (y == 1) | ~y[search.fit(X).kneighbors(return_distance=False)].any(axis=1)
    found = kept_rows(X, y, n_neighbors=5, metric=metric, metric_params=params)
    assert found == np.flatnonzero(expected).tolist()
    assert found != kept_rows(X, y, n_neighbors=5)


def test_a_class_that_the_strategy_does_not_list_is_left_whole():
    X, y = classes(0.2, 0.8)
    assert len(kept_rows(X, y, sampling_strategy=[0])) == len(y)


def test_a_class_that_is_small_enough_loses_nothing():
    X = np.arange(10.0)[:, None]
    for y, ratio in [([0, 1] * 5, 1), ([1] * 7 + [0] * 3, 10), ([1] * 7 + [0] * 3, np.inf)]:
        sampler = sp.KNNUndersampler(ratio=ratio)
        assert len(sampler.fit_resample(X, y)[0]) == 10
        assert sampler.k_ == 0


def test_it_warns_where_every_k_leaves_too_many(sites):
    X, y = sites
    X, y = (part[pd.Series(y).groupby(X.protein).transform("any").to_numpy()] for part in (X, y))
    features = sp.ProteinComposition().fit_transform(X)  # the same for all of a protein's lysines
    expected = rf"far from its ratio: class 0 keeps {np.sum(y == 0):,} rows .* for {y.sum()},"
    with pytest.warns(UserWarning, match=expected):
        assert len(sp.KNNUndersampler().fit_resample(features, y)[1]) == len(y)


def test_it_warns_where_the_nearest_k_leaves_too_few():
    X, y = np.repeat([[0.0], [9.0]], [59, 1], axis=0), [1] * 10 + [0] * 50
    X = np.vstack([X, [[9.1]]])
    with pytest.warns(UserWarning, match="class 0 keeps 2 rows where ratio asks for 10"):
        sp.KNNUndersampler().fit_resample(X, [*y, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_neighbors": 500}, r"would drop every row of class 0.*Use fewer"),
        ({"n_neighbors": 3, "ratio": 2}, "either ratio or n_neighbors"),
        ({"n_neighbors": 0}, "'n_neighbors' parameter"),
        ({"metric": "precomputed"}, "rows of features"),
        ({"metric": "nearest"}, "Unknown Distance Metric"),
        ({"metric": lambda a, b: np.nan}, "gives NaN"),
        ({"sampling_strategy": [5]}, "not present in the data"),
    ],
)
def test_bad_arguments_are_named(options, message):
    X, y = (part[:100] for part in classes(0.8, 0.2))
    with pytest.raises(ValueError, match=message):
        sp.KNNUndersampler(**options).fit_resample(X, y)


def test_a_table_keeps_its_index_and_dtypes():
    X, y = classes(0.8, 0.2)
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1] > 0, "c": X[:, 2].astype("int8")})
    table.index = [f"row{number}" for number in range(600)]
    labels = pd.Series(pd.Categorical.from_codes(y, ["no", "yes"]), table.index, name="label")
    sampler = sp.KNNUndersampler()
    kept, kept_labels = sampler.fit_resample(table, labels)
    pd.testing.assert_frame_equal(kept, table.iloc[sampler.sample_indices_])
    pd.testing.assert_series_equal(kept_labels, labels.iloc[sampler.sample_indices_])
    assert sampler.get_feature_names_out().tolist() == ["a", "b", "c"]


def test_polars_comes_back_as_polars():
    X, y = classes(0.8, 0.2)
    kept, labels = sp.KNNUndersampler().fit_resample(pl.DataFrame(X), pl.Series(y))
    assert kept.equals(pl.DataFrame(X[kept_rows(X, y)]))
    assert labels.equals(pl.Series(y[kept_rows(X, y)]))


def test_a_sampler_of_format_v3_prints_clones_and_refits():
    X, y = classes(0.8, 0.2)
    old = pickle.loads(b"csuccpred.sampling\nKNNUndersampler\n)\x81.")
    old.__setstate__({"ratio": 2, "pos_label": None, "k_": 3})
    assert repr(old) == repr(clone(old)) == "KNNUndersampler(ratio=2)"
    assert old.fit(X, y).sample_indices_.tolist() == kept_rows(X, y, ratio=2)
