import gzip
import pickle

import numpy as np
import pandas as pd
import pytest

import succpred as sp
from succpred.datasets import _known
from succpred.known._proteins import ProteinIndex
from succpred.known._windows import WindowIndex

KNOWN = sp.KnownSites(["FIRADLNVPVKDGKVTSDARI"], species="mouse", pubmed=1)


def put_proteome(folder, name, sequence="MKLE"):
    (folder / "data/proteomes").mkdir(parents=True, exist_ok=True)
    content = gzip.compress(f">P1\n{sequence}\n".encode())
    (folder / f"data/proteomes/{name}.fasta.gz").write_bytes(content)


@pytest.fixture
def builds(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setenv("SUCCPRED_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SUCCPRED_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_known, "_build", lambda: calls.append(1) or KNOWN + KNOWN)
    put_proteome(tmp_path, "human_swissprot_2020")
    put_proteome(tmp_path, "mouse_swissprot_2014")
    return calls


def test_it_is_built_once_and_only_the_cache_is_written(builds, tmp_path):
    first, second = sp.datasets.fetch_known_sites(), sp.datasets.fetch_known_sites()
    assert len(builds) == 1
    pd.testing.assert_frame_equal(second.reports, KNOWN.reports)
    assert "2020 (human) and 2014 (mouse)" in second.description == first.description
    assert len(list((tmp_path / "data").rglob("*.*"))) == 2


@pytest.mark.parametrize("kept", [0, 30, -200])
def test_a_damaged_cache_is_built_again(builds, tmp_path, kept):
    sp.datasets.fetch_known_sites()
    (path,) = (tmp_path / "cache/known").iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    assert len(sp.datasets.fetch_known_sites()) == len(sp.datasets.fetch_known_sites()) == 1
    assert len(builds) == 2


def test_any_flipped_bit_is_noticed(builds, tmp_path):
    peptide = ["FIRADLNVPVKDGKVTSDARI"]
    sp.datasets.fetch_known_sites()
    (path,) = (tmp_path / "cache/known").iterdir()
    sound = path.read_bytes()
    bits = np.random.default_rng(0).integers(8 * len(sound), size=40)
    for count, bit in enumerate([0, *bits, 8 * len(sound) - 1], 2):
        damaged = bytearray(sound)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        assert sp.datasets.fetch_known_sites().lookup(peptide).pubmed.tolist() == ["1"]
        assert len(builds) == count


def test_the_index_comes_from_the_cache(builds, monkeypatch):
    X = sp.lysine_sites({"P": "MSVIKMTDLDLAGKRVFIRADLNVPVKDGKVTSDARIRASLPTIELALKQGAK"})
    built = sp.datasets.fetch_known_sites().lookup(X)
    monkeypatch.delattr(WindowIndex, "of")
    monkeypatch.delattr(ProteinIndex, "of")
    cached = sp.datasets.fetch_known_sites()
    assert built.position.tolist() == [27]
    pd.testing.assert_frame_equal(cached.lookup(X), built)
    assert pickle.loads(pickle.dumps(cached)).description == cached.description


def test_other_proteomes_give_another_collection_and_say_so(builds, tmp_path):
    sp.datasets.fetch_known_sites()
    put_proteome(tmp_path, "mouse_swissprot_2014", "MKLEE")
    sp.datasets.fetch_known_sites()
    put_proteome(tmp_path, "human_swissprot_2025_03")
    with pytest.warns(UserWarning, match=r"2025_03 \(human\)"):
        sp.datasets.fetch_known_sites()
    assert "2025_03 (human)" in sp.datasets.fetch_known_sites().description
    assert len(builds) == 3


def test_it_works_where_no_cache_can_be_written(builds, tmp_path):
    (tmp_path / "cache").write_text("a file, not a folder")
    with pytest.warns(UserWarning, match="SUCCPRED_CACHE"):
        assert len(sp.datasets.fetch_known_sites()) == 1
