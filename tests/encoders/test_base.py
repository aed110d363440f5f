import numpy as np
import pandas as pd
import pytest
from helpers import TinySource, few_trees, random_protein
from sklearn.compose import ColumnTransformer

import succpred as sp
from succpred.encoders import _base

X = sp.lysine_sites({"A": "MK" + random_protein(80) + "K", "B": random_protein(60, 1) + "KA"})


class AcidCount(sp.SiteEncoder):
    def __init__(self, flank=3):
        self.flank = flank

    def feature_names(self):
        return ["acids"]

    def encode(self, sites):
        return np.isin(sp.windows(sites, self.flank), [3, 6]).sum(axis=1)


def peptides(flank):
    padded = [
        ("-" * flank + s + "-" * flank, p) for s, p in zip(X.sequence, X.position, strict=True)
    ]
    return [sequence[position - 1 : position + 2 * flank] for sequence, position in padded]


@pytest.mark.parametrize("encoder", [sp.Disorder(3, source=TinySource()), sp.TrypticContext()])
def test_encoders_that_read_beyond_the_window(encoder):
    on_peptides = encoder.fit_transform(peptides(5))
    assert np.array_equal(encoder.transform(X), on_peptides)
    assert np.array_equal(encoder.transform(peptides(8)), on_peptides)
    with pytest.raises(ValueError, match="narrower"):
        encoder.transform(peptides(4))
    assert not np.array_equal(encoder.fit_transform(X), on_peptides)
    with pytest.raises(ValueError, match="fitted on whole proteins"):
        encoder.transform(peptides(5))


def test_window_encoders_take_either_but_never_pad():
    encoder = sp.CKSAAP(5).fit(X)
    assert np.array_equal(encoder.transform(peptides(7)), encoder.transform(X))
    for method in (encoder.transform, encoder.fit):
        with pytest.raises(ValueError, match="9 residues are narrower than the window of 11"):
            method(peptides(4))


def test_a_peptide_has_no_protein_size():
    assert sp.ProteinSize().fit_transform(peptides(5)).shape == (len(X), 0)


@pytest.mark.parametrize("encoder", [sp.CKSAAP(), sp.PSSM(), sp.TrypticContext(), sp.ProteinSize()])
def test_blocks_do_not_change_the_features(encoder, monkeypatch):
    whole, order = encoder.fit_transform(X), np.random.default_rng(0).permutation(len(X))
    monkeypatch.setattr(_base, "BLOCK_ROWS", 3)
    assert np.array_equal(encoder.transform(X), whole)
    assert np.array_equal(encoder.transform(X.iloc[order]), whole[order])
    assert encoder.transform(X.iloc[:0]).shape == (0, whole.shape[1])


def test_column_transformer_beside_other_columns(sites):
    X, y = sites
    X = X.assign(abundance=y * 2.0)
    columns = ["protein", "position", "sequence"]
    parts = [
        ("own", AcidCount(), columns),
        ("pseaac", sp.PseAAC(), columns),
        ("rest", "passthrough", ["abundance"]),
    ]
    features = ColumnTransformer(parts).set_output(transform="pandas").fit_transform(X[5:])
    assert features.index.equals(X.index[5:])
    assert list(features.columns[[0, 1, -1]]) == [
        "own__acids",
        "pseaac__pseaac_A",
        "rest__abundance",
    ]
    model = sp.make_succpred(encoders=ColumnTransformer(parts), classifier=few_trees(), cv=2)
    assert model.fit(X, y).score(X, y) == 1


def test_column_transformer_on_a_peptide_column():
    frame = pd.DataFrame({"window": ["ADEKAAE"], "other": [5]})
    transformer = ColumnTransformer([("own", AcidCount(), "window")], remainder="passthrough")
    assert transformer.fit_transform(frame).tolist() == [[3, 5]]


def test_wrong_shapes_are_refused():
    class Wrong(AcidCount):
        def feature_names(self):
            return ["a", "b"]

    class Short:
        def get(self, sequences, track):
            return [np.zeros(len(sequence) - 1) for sequence in sequences]

    with pytest.raises(ValueError, match=r"Wrong\.encode returned shape"):
        Wrong().fit_transform(X)
    with pytest.raises(ValueError, match="Short must give disorder"):
        sp.Disorder(source=Short()).fit_transform(X)
    with pytest.raises(TypeError, match="object with get"):
        sp.Disorder(source="folder").fit(X)


@pytest.mark.parametrize(
    "encoder",
    [sp.CKSAAP(-1), sp.CKSAAP(max_gap=-1), sp.PseAAC(weight=-1), sp.TrypticContext("pepsin")],
)
def test_bad_parameters(encoder):
    with pytest.raises(ValueError, match=r"flank|max_gap|weight|protease"):
        encoder.fit(X)
