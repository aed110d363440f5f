import numpy as np
import pandas as pd
import pytest
from helpers import TinySource
from joblib import parallel_config
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

import succpred as sp
from succpred.encoders import _base, _peptide, _union, encoder_union


def members():
    return [
        ("context", sp.TrypticContext()),
        ("pairs", sp.CKSAAP(max_gap=0)),
        ("pca", make_pipeline(sp.AAC(), PCA(2))),
        ("dropped", "drop"),
        ("disorder", sp.Disorder(source=TinySource())),
        ("peptide", sp.PeptideComposition("glu-c")),
    ]


@pytest.mark.parametrize("options", [{}, {"transformer_weights": {"context": 2, "pca": 3}}])
@pytest.mark.parametrize("chosen", [slice(None), slice(4, None)])
def test_it_gives_what_a_feature_union_gives(sites, options, chosen, monkeypatch):
    monkeypatch.setattr(_base, "BLOCK_ROWS", 50)
    X, y = sites
    X = X.sample(frac=1, random_state=0)
    options = options if chosen.start is None else {}
    theirs = FeatureUnion(members()[chosen], **options).set_output(transform="pandas")
    ours = encoder_union(FeatureUnion(members()[chosen], **options)).set_output(transform="pandas")
    pd.testing.assert_frame_equal(ours.fit_transform(X, y), theirs.fit_transform(X, y))
    pd.testing.assert_frame_equal(ours.transform(X[:9]), theirs.transform(X[:9]))


def test_sparse_and_parallel_transformers(sites):
    parts = [sp.CKSAAP(sparse=True), make_pipeline(sp.AAC(), PCA(2)), sp.ZScale()]
    expected = make_union(*parts).fit_transform(*sites)
    with parallel_config("threading"):
        found = encoder_union(make_union(*parts, n_jobs=2)).fit_transform(*sites)
    assert (found != expected).nnz == 0


def test_x_is_validated_once_and_digested_once(sites, monkeypatch):
    calls = []

    def count(module, name):
        original = getattr(module, name)

        def counted(X, *rest):
            if name == "site_peptides" or not isinstance(X, sp.Sites):
                calls.append(name)
            return original(X, *rest)

        monkeypatch.setattr(module, name, counted)

    count(_base, "as_sites"), count(_union, "as_sites"), count(_peptide, "site_peptides")
    union = encoder_union([sp.TrypticContext(), sp.CKSAAP(), sp.AAC(), sp.PeptideComposition()])
    union.fit_transform(*sites)
    union.transform(sites[0])
    assert calls == ["as_sites", "site_peptides"] * 2


def test_parameter_names_are_those_of_the_transformers():
    columns = ColumnTransformer([("pairs", sp.CKSAAP(), "peptide")])
    for encoders, name in [
        (sp.CKSAAP(), "cksaap"),
        ([sp.CKSAAP(), sp.CKSAAP()], "cksaap-2"),
        ([("pairs", sp.CKSAAP())], "pairs"),
        (make_union(sp.CKSAAP()), "cksaap"),
        (columns, "pairs"),
    ]:
        assert sp.make_succpred(encoders=encoders).get_params()[f"features__{name}__max_gap"] == 4


def test_transformers_without_names_and_with_categories(sites):
    X, y = sites
    kinds = FunctionTransformer(lambda X: X[["protein"]].astype("category"))
    union = encoder_union([("aac", sp.AAC()), ("kinds", kinds)]).set_output(transform="pandas")
    features = union.fit_transform(X, y)
    assert features["kinds__protein"].dtype == "category"
    assert features["aac__aac_A"].dtype == np.float32


@pytest.mark.parametrize(
    "encoder",
    [
        sp.EAAC(),
        sp.CKSAAP(),
        sp.PositionPropensity(),
        encoder_union([sp.AAC(), sp.TrypticContext()]),
        encoder_union([sp.KNNScore(), sp.CKSAAP(), make_pipeline(sp.AAC(), PCA(2))]),
    ],
)
def test_polars_output(sites, encoder):
    polars = pytest.importorskip("polars")
    expected = encoder.fit_transform(*sites), encoder.transform(sites[0])
    encoder.set_output(transform="polars")
    found = encoder.fit_transform(*sites), encoder.transform(sites[0])
    for table, values in zip(found, expected, strict=True):
        assert isinstance(table, polars.DataFrame)
        assert table.columns == list(encoder.get_feature_names_out())
        np.testing.assert_allclose(table.to_numpy(), values, atol=1e-5)


def test_an_unfitted_or_empty_union_is_refused(sites):
    with pytest.raises(NotFittedError):
        encoder_union([sp.AAC()]).transform(sites[0])
    with pytest.raises(ValueError, match="empty"):
        encoder_union([])
