import pickle

import numpy as np
import pytest
from helpers import ROOT, random_protein, real_data
from sklearn.base import clone

import succpred as sp
from succpred.profiles import _cache, _network, _predicted
from succpred.profiles._base import TRACK_SHAPES

SEQUENCES = [random_protein(70), "K", "MKUXBZ"]


@pytest.mark.parametrize("track", TRACK_SHAPES)
def test_shapes_and_ranges(track):
    low, high = {"pssm": (-15, 15), "asa": (0, 350)}.get(track, (-180, 180))
    low, high = (0, 1) if track in ("frequency", "ss3", "disorder") else (low, high)
    for sequence, values in zip(
        SEQUENCES, sp.PredictedProfiles().get(SEQUENCES, track), strict=True
    ):
        assert values.shape == (len(sequence), *TRACK_SHAPES[track])
        assert low <= values.min() <= values.max() <= high
        if track in ("frequency", "ss3"):
            np.testing.assert_allclose(values.sum(axis=1), 1, rtol=1e-5)


def test_bad_requests():
    with pytest.raises(ValueError, match="no track 'sasa'"):
        sp.PredictedProfiles().get(SEQUENCES, "sasa")
    with pytest.raises(TypeError, match="list of sequences"):
        sp.PredictedProfiles().get("MKV", "asa")


def test_accuracy_on_held_out_data(monkeypatch):
    real_data("structure/TS115.csv")
    monkeypatch.setenv("SUCCPRED_DATA", str(sp.datasets.data_home()))
    monkeypatch.syspath_prepend(ROOT / "examples/recipes")
    from track_data import ts115

    profiles = list(ts115())
    got = np.concatenate(sp.PredictedProfiles().get([p.sequence for p in profiles], "ss3"))
    true = np.concatenate([p.tracks["ss3"] for p in profiles])
    assert (got.argmax(axis=1) == true.argmax(axis=1))[~np.isnan(true[:, 0])].mean() >= 0.71


def test_encoders_and_clones_share_one_computation(sites, monkeypatch):
    X, calls, original = sites[0], [], _network.Network.tracks
    monkeypatch.setattr(_network.Network, "tracks", lambda *a: calls.append(1) or original(*a))
    _cache.memory.clear()
    for encoder in (sp.PSSM(), sp.Disorder(source=sp.PredictedProfiles()), sp.StructureWindow()):
        clone(encoder).fit_transform(X)
    assert len(calls) == X.protein.nunique()


def test_memory_cache_is_bounded_and_read_only():
    cache = _cache.MemoryCache(limit=3000)
    for name in "abc":
        cache.put(("key", name), {"asa": np.zeros(150)})
        cache.get(("key", "a"))
    assert [cache.get(("key", name)) is not None for name in "abc"] == [True, False, True]
    assert not cache.get(("key", "a"))["asa"].flags.writeable


def test_a_pickle_keeps_its_weights_once_when_ours_change(sites, monkeypatch, tmp_path):
    X, weights = sites[0], ROOT / "succpred/weights/predicted_profiles.npz"
    encoders = [sp.PSSM().fit(X), sp.Disorder().fit(X)]
    stored, before = pickle.dumps(encoders), encoders[0].transform(X)
    assert 1 < len(stored) / weights.stat().st_size < 1.1

    with np.load(weights) as arrays:
        np.savez(tmp_path / "new.npz", **{**arrays, "last.bias": arrays["last.bias"] + 1})
    retrained = _network.load_network((tmp_path / "new.npz").read_bytes())
    monkeypatch.setattr(_predicted, "shipped_network", lambda name: retrained)
    assert not np.array_equal(sp.PSSM().fit_transform(X), before)
    assert np.array_equal(pickle.loads(stored)[0].transform(X), before)
