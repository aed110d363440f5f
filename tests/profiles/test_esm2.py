import hashlib
import importlib.util
import pickle
import sys
import tracemalloc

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


@pytest.mark.parametrize("layer", [0, 3, -2, 6])
def test_windows_layers_and_pooling(layer, transformers):
    sequence = "MK" + UBIQUITIN[:30] + "K"
    tokens = transformers.AutoTokenizer.from_pretrained(SMALL)(sequence, return_tensors="pt")
    model = transformers.AutoModelForMaskedLM.from_pretrained(SMALL)
    states = model(**tokens, output_hidden_states=True).hidden_states[layer][0, 1:-1].detach()
    X = sp.lysine_sites({"other": "AKA", "A": sequence}).iloc[:0:-1]
    padded = np.pad(states.numpy(), [(3, 3), (0, 0)], constant_values=np.nan)
    windows = np.array([padded[position - 1 : position + 6] for position in X.position])
    for options, expected, name in [
        ({}, windows[:, 3], "esm2_319"),
        ({"flank": 3}, np.nan_to_num(windows).reshape(len(X), -1), "esm2_+3_319"),
        ({"flank": 3, "pooling": "mean"}, np.nanmean(windows, axis=1), "esm2_mean_319"),
        ({"flank": 3, "pooling": "max"}, np.nanmax(windows, axis=1), "esm2_max_319"),
    ]:
        encoder = sp.ESM2Embedding(SMALL, layer=layer, **options).fit(X)
        np.testing.assert_allclose(encoder.transform(X), expected, atol=1e-3)
        assert encoder.get_feature_names_out()[-1] == name


def test_every_flank_shares_one_entry_and_proteins_are_not_all_held(transformers, monkeypatch):
    X = sp.lysine_sites({str(n): "K" + random_protein(200, n).replace("K", "A") for n in range(40)})
    monkeypatch.setattr(_cache, "memory", _cache.MemoryCache(0))
    wide = sp.ESM2Embedding(SMALL, flank=2).fit_transform(X)
    monkeypatch.delattr(_language_model.LanguageModel, "embed")
    encoder = sp.ESM2Embedding(SMALL, flank=1, layer=6).fit(X)
    tracemalloc.start()
    narrow, peak = encoder.transform(X), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(narrow, wide[:, 320:-320])
    assert peak < 40 * 200 * 320 * 4 / 3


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
    _cache.memory.entries.clear()
    monkeypatch.delattr(_language_model.LanguageModel, "embed")  # so these come from the disk
    for track, shape in TRACK_SHAPES.items():
        assert source.get([UBIQUITIN], track)[0].shape == (76, *shape)


# What format v1 stored: digests of the weight matrices alone, in pickles and in the cache's keys.
V1_8M = "7f18ae30efb86cd30fc38a6aff8509c1fcf3c56ce429bcf09fdd4c27369f352d"
V1_35M = "8eaa4699809c3533970ba461b1672679f7d4993fb3fc3469edf7a5797790de53"


@pytest.fixture
def write_v1(tmp_path, monkeypatch):
    """Start with empty caches, and write entries where and as format v1 did."""
    monkeypatch.setenv("SUCCPRED_CACHE", str(tmp_path / "cache"))
    _cache.memory.entries.clear()

    def write(key, **tracks):
        folder, name = (hashlib.sha256(s.encode()).hexdigest()[:40] for s in (key, UBIQUITIN))
        (tmp_path / "cache/v1" / folder).mkdir(parents=True, exist_ok=True)
        np.savez_compressed(tmp_path / "cache/v1" / folder / name, names=list(tracks), **tracks)

    yield write
    _cache.memory.entries.clear()


def v1_encoder(model):
    encoder = sp.ESM2Embedding.__new__(sp.ESM2Embedding)
    state = {"model": model, "device": None, "width_": 320, "peptide_flank_": None}
    encoder.__setstate__({**state, "model_digest_": V1_8M})
    return encoder


def at_lysines(model):
    return _language_model.language_model(model).embed(UBIQUITIN)[[a == "K" for a in UBIQUITIN]]


def test_v1_models_score_from_a_v1_cache(transformers, write_v1, monkeypatch):
    write_v1(f"esm2 lysines {V1_8M}", lysines=(rows := at_lysines(SMALL)))
    source = sp.ESM2Profiles().pinned()
    source.trained_on = V1_35M
    write_v1(f"esm2 tracks {V1_35M} {source.heads.digest}", asa=np.arange(76.0))
    monkeypatch.delattr(_language_model.LanguageModel, "embed")
    assert np.array_equal(v1_encoder(SMALL).transform(sp.lysine_sites({"A": UBIQUITIN})), rows)
    assert source.get([UBIQUITIN], "asa")[0].tolist() == list(range(76))


def test_the_lysines_in_a_v2_cache_are_still_found(transformers, write_v1):
    digest = _language_model.language_model(SMALL).digest
    write_v1(f"lysines {digest}", lysines=np.ones((7, 320)))
    X = sp.lysine_sites({"A": UBIQUITIN})
    assert (sp.ESM2Embedding(SMALL).fit_transform(X) == 1).all()
    assert not (sp.ESM2Embedding(SMALL, layer=2).fit_transform(X) == 1).any()


def test_a_tuned_model_and_its_base_ignore_each_others_v1_entries(transformers, write_v1, tmp_path):
    model, tuned = transformers.AutoModelForMaskedLM.from_pretrained(SMALL), tmp_path / "tuned"
    for name, weight in model.named_parameters():
        weight.data += 0.01 * name.endswith("bias")
    model.save_pretrained(tuned)
    transformers.AutoTokenizer.from_pretrained(SMALL).save_pretrained(tuned)
    X = sp.lysine_sites({"A": UBIQUITIN})
    for reader, writer in [(tuned, SMALL), (SMALL, tuned)]:
        write_v1(f"esm2 lysines {V1_8M}", lysines=at_lysines(writer))
        assert np.array_equal(v1_encoder(reader).transform(X), at_lysines(reader))
    assert not np.allclose(at_lysines(tuned), at_lysines(SMALL), atol=1e-3)


def test_wrong_models_are_refused(transformers, tmp_path):
    with pytest.raises(ValueError, match="use ESM2Embedding"):
        sp.ESM2Profiles(SMALL).get([UBIQUITIN], "asa")
    for wrong in ({"layer": 7}, {"layer": -8}, {"pooling": "sum"}, {"flank": None}):
        with pytest.raises(ValueError, match=next(iter(wrong))):
            sp.ESM2Embedding(SMALL, **wrong).fit(["AKA"])
    with pytest.raises(OSError, match="Could not load"):
        sp.ESM2Embedding(tmp_path).fit(["AKA"])


def test_the_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[esm\]"'):
        sp.ESM2Embedding("some/model").fit(["AKA"])
