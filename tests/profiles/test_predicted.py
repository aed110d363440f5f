import importlib.util
import pickle

import numpy as np
import pytest
from helpers import ROOT, random_protein, real_data, require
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


@pytest.mark.parametrize("length", [1, 2, 21, 33])
def test_a_peptide_gets_identical_tracks_alone_and_among_others(length):
    peptides = [random_protein(length, seed) for seed in range(40)]
    _cache.memory.entries.clear()
    together = {track: sp.PredictedProfiles().get(peptides, track) for track in TRACK_SHAPES}
    for row in (0, 7, 39):
        _cache.memory.entries.clear()
        for track, values in together.items():
            assert np.array_equal(
                sp.PredictedProfiles().get([peptides[row]], track)[0], values[row]
            )


@pytest.mark.parametrize("name", ["predicted_profiles", "esm2_heads"])
def test_numpy_runs_the_network_that_torch_trained(name, monkeypatch):
    require(importlib.util.find_spec("torch"), "the esm extra")
    monkeypatch.syspath_prepend(ROOT / "examples/recipes")
    import torch
    from track_training import TrackNetwork

    with np.load(ROOT / f"succpred/weights/{name}.npz") as arrays:
        weights = {key: torch.from_numpy(arrays[key]) for key in arrays}
    width, columns = weights["first.weight"].shape
    twin = TrackNetwork(columns, width, weights.pop("dilations").tolist(), dropout=0.5).eval()
    twin.load_state_dict(weights)
    lengths = [1, 5, 90]  # padded to one length, as in training
    inputs = np.random.default_rng(0).normal(size=(3, 90, columns)).astype(np.float32)
    present = torch.tensor([[[float(i < length)] for i in range(90)] for length in lengths])
    expected = twin(torch.from_numpy(inputs), present).detach().numpy()
    for row, length in enumerate(lengths):
        found = _network.shipped_network(name).outputs(inputs[row, :length])
        np.testing.assert_allclose(found, expected[row, :length], atol=1e-3)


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
    monkeypatch.setattr(_network.Network, "tracks", lambda *a: calls.extend(a[1]) or original(*a))
    _cache.memory.entries.clear()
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
