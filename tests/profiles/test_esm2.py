import importlib.util
import pickle
import sys

import numpy as np
import pytest
from helpers import random_protein, require

import succpred as sp
from succpred.profiles import _cache, _language_model
from succpred.profiles._base import TRACK_SHAPES

SMALL = "facebook/esm2_t6_8M_UR50D"
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


@pytest.fixture
def transformers():
    require(importlib.util.find_spec("transformers"), "the esm extra")
    return importlib.import_module("transformers")


def test_embedding_is_the_last_layer_at_the_lysine(transformers, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL)
    model = transformers.AutoModelForMaskedLM.from_pretrained(SMALL)
    states = model.esm(**tokenizer(UBIQUITIN, return_tensors="pt")).last_hidden_state[0].detach()
    X = sp.lysine_sites({"odd": "KUJ", "ubiquitin": UBIQUITIN}).iloc[[5, 0, 2]]
    features = sp.ESM2Embedding(SMALL).fit_transform(X)
    np.testing.assert_allclose(features[[0, 2]], states.numpy()[[33, 11]], atol=1e-4)

    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    from_folder = pickle.loads(pickle.dumps(sp.ESM2Embedding(tmp_path).fit(X)))
    assert np.array_equal(from_folder.transform(X), features)
    model.esm.encoder.layer[0].output.dense.weight.data *= 2
    model.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="no longer has the weights"):
        from_folder.transform(X)
    assert not np.allclose(from_folder.fit_transform(X), features)


def test_long_proteins_go_in_overlapping_pieces(transformers):
    model, sequence = _language_model.language_model(SMALL, None), random_protein(1300)
    rows = model.embed(sequence)
    assert np.array_equal(rows[:894], model.embed(sequence[:1022])[:894])
    assert np.array_equal(rows[894:], model.embed(sequence[766:])[128:])


def test_profiles_know_ubiquitins_fold(transformers, monkeypatch):
    source = sp.ESM2Profiles()
    states = source.get([UBIQUITIN], "ss3")[0].argmax(axis=1)
    assert (states[23:32] == 0).all()
    assert (states[2:6] == 1).all()
    _cache.memory.clear()
    monkeypatch.delattr(_language_model.LanguageModel, "embed")  # so these come from the disk
    for track, shape in TRACK_SHAPES.items():
        assert source.get([UBIQUITIN], track)[0].shape == (76, *shape)


def test_wrong_models_are_refused(transformers, tmp_path):
    with pytest.raises(ValueError, match="use ESM2Embedding"):
        sp.ESM2Profiles(SMALL).get([UBIQUITIN], "asa")
    with pytest.raises(OSError, match="Could not load"):
        sp.ESM2Embedding(tmp_path).fit(["AKA"])


def test_the_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[esm\]"'):
        sp.ESM2Embedding("some/model").fit(["AKA"])
