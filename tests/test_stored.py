"""What users stored with a release still opens."""

import lzma
import pickle
import shutil
from importlib.metadata import version

import numpy as np
import pytest
from helpers import ROOT, require, require_program

import succpred as sp
from succpred.io import read_proteins
from succpred.models._response import scores_and_calls

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.pickle.xz")), ids=lambda path: path.name)
def test_stored_model_gives_the_same_scores(path):
    pins = dict(line.split("==") for line in path.with_name("versions.txt").read_text().split())
    require(all(version(name) == pin for name, pin in pins.items()), "the versions that wrote it")
    model, X, scores, calls = pickle.loads(lzma.decompress(path.read_bytes()))
    found = scores_and_calls(model, X)
    assert np.ptp(scores) > 0
    np.testing.assert_allclose(found[0], scores, atol=1e-5)  # processors round differently
    assert np.array_equal(found[1], calls)


@pytest.mark.parametrize("folder", sorted(STORED.glob("v*")), ids=lambda path: path.name)
def test_stored_cache_is_used(folder, tmp_path, monkeypatch):
    require_program("makeblastdb")
    monkeypatch.setenv("SUCCPRED_CACHE", str(shutil.copytree(folder / "cache", tmp_path / "cache")))
    monkeypatch.setattr(sp.PsiBlast, "_search", lambda *_: pytest.fail("searched again"))
    ((_, sequence),) = read_proteins(folder / "database.fasta")
    (found,) = sp.PsiBlast(folder / "database.fasta").get([sequence], "pssm")
    assert np.array_equal(found, np.load(folder / "pssm.npy"))
