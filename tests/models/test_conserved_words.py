"""The encoder of conserved k-mers."""

import numpy as np

import succpred as sp
from succpred.models import ConservedWords
from succpred.sites import as_sites


def test_k_mers_are_found_through_similar_residues_and_never_across_proteins():
    protein = "MKDEFGHILNPQ"
    words = ConservedWords.hashes(as_sites(sp.lysine_sites({"A": protein})))[0]
    checks, levels = np.full(2**20, 2**16 - 1, np.uint16), np.zeros((2, 2**20), np.uint8)
    checks[words % 2**20], levels[0, words % 2**20] = words // 2**20, [2, 6]
    queries = {"same": protein, "similar": "MKDEYGHVINPQ", "start": "MKDEFG", "end": "HILNPQK"}
    encoder = ConservedWords(checks, levels, ["told", "untold"])
    features = encoder.fit_transform(sp.lysine_sites(queries))
    found, lost = [1 / 6, 1 / 6, 4, 5, 0, np.nan, np.nan], [0, *[0, np.nan, np.nan] * 2]
    np.testing.assert_allclose(features, [found, found, lost, lost], rtol=1e-6)


def test_the_hash_of_a_k_mer_never_changes():
    assert ConservedWords.hashes(as_sites(sp.lysine_sites({"A": "MKDEFGHILNP"})))[0].tolist() == [
        3302129966
    ]
