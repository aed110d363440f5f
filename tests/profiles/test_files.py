import gzip
import shutil

import numpy as np
import pytest
from file_samples import SAMPLES, SEQUENCE
from helpers import random_protein, real_data

import succpred as sp
from succpred.profiles import _cache, _folder, read_profile_file


def folder_with(tmp_path, **files):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return sp.ProfileFiles(tmp_path)


@pytest.mark.parametrize("kind", ["spider2", "spider3", "spot1d", "netsurfp"])
def test_every_structure_format_gives_the_same_tracks(kind, tmp_path):
    source = folder_with(tmp_path, any_name=SAMPLES[kind])
    for track, value in {"ss3": [0.7, 0.1, 0.2], "asa": 50, "phi": -60, "psi": -40}.items():
        np.testing.assert_allclose(source.get([SEQUENCE], track)[0], [value] * 5, rtol=1e-6)
    if kind == "netsurfp":
        with pytest.raises(ValueError, match=r"track 'tau' for the protein MKAXE.*any_name"):
            source.get([SEQUENCE], "tau")
    else:
        assert [source.get([SEQUENCE], track)[0][2] for track in ("theta", "tau")] == [90, 55]


@pytest.mark.parametrize("kind", ["vsl2", "iupred", "caid", "netsurfp"])
def test_disorder_formats_gzipped_with_crlf(kind, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(SAMPLES[kind].replace("\n", "\r\n").encode()))
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\xff\0")
    source = folder_with(tmp_path, log="done\n", fasta=f">A\n{SEQUENCE}\n")
    assert source.get(["mkaue"], "disorder")[0].tolist() == [0.25] * 5


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t"])
def test_netsurfp_saved_again_by_a_spreadsheet(separator, tmp_path):
    text = SAMPLES["netsurfp"].replace(", ", ",").replace("\n", ",\n") + ",,,\n"
    text = text.replace(",", separator).replace(".", "," if separator == ";" else ".")
    source = folder_with(tmp_path, table=text)
    assert [source.get([SEQUENCE], track)[0][4] for track in ("psi", "disorder")] == [-40, 0.25]


def test_pssm_with_joined_scores_and_an_empty_row(tmp_path):
    source = folder_with(tmp_path, a=SAMPLES["pssm"])
    (scores,), (frequency,) = (source.get([SEQUENCE], track) for track in ("pssm", "frequency"))
    assert scores[0].tolist() == [4, -10, -11] + [0] * 17
    assert frequency[0].tolist() == [1] + [0] * 19
    np.testing.assert_allclose(frequency.sum(axis=1), 1, rtol=1e-6)
    assert frequency[3, 0] > frequency[3, 3] > frequency[3, 1] > 0


def test_the_wrong_proteins_pssm_is_never_used(tmp_path):
    source = folder_with(tmp_path, MKAXD=SAMPLES["pssm"])
    with pytest.raises(ValueError, match=r"No file .* holds the protein MKAXD"):
        sp.PSSM(source=source).fit_transform(sp.lysine_sites({"MKAXD": "MKAXD"}))


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("share", [0.8, 0.93])
def test_a_cut_off_file_is_named(kind, share, tmp_path):
    text = SAMPLES[kind]
    text = text[
        : int(share * text.rindex("\n", 0, text.index("K  " + " " * 7) if kind == "pssm" else -1))
    ]
    track = (
        "pssm" if kind == "pssm" else "disorder" if kind in ("vsl2", "iupred", "caid") else "asa"
    )
    with pytest.raises(ValueError, match="broken"):
        folder_with(tmp_path, broken=text).get([SEQUENCE], track)


def test_files_of_one_protein_must_agree(tmp_path):
    source = folder_with(tmp_path, first=SAMPLES["caid"], second=SAMPLES["vsl2"])
    assert source.get([SEQUENCE], "disorder")[0][0] == 0.25
    (tmp_path / "second").write_text(SAMPLES["vsl2"].replace("0.25", "0.755"))
    with pytest.raises(ValueError, match=r"first and .*second disagree on disorder"):
        source.get([SEQUENCE], "disorder")


def disorder_table(sequence, scores):
    return ">A\n" + "".join(f"{n}\t{a}\t{scores[n - 1]}\n" for n, a in enumerate(sequence, 1))


def test_iupred3_overshoots_and_lists_domains(tmp_path):
    head = "# IUPred3\n# Gábor\nNumber of globular domains: 1\n  globular domain 1. 1-5\nMKAXE\n"
    rows = disorder_table(SEQUENCE, [-0.0613, 0.5, 1.0422, 1, 0])
    (tmp_path / "a").write_text(head + rows, encoding="utf-8")
    assert sp.ProfileFiles(tmp_path).get([SEQUENCE], "disorder")[0].tolist() == [0, 0.5, 1, 1, 0]
    with pytest.raises(ValueError, match="line 3: disorder is not between 0 and 1"):
        folder_with(tmp_path, a=rows.replace("0.5", "50")).get([SEQUENCE], "disorder")


def test_odd_files_block_only_their_own_proteins(tmp_path):
    odd = {"empty.pssm": "", "xray.pdb": "EXPDTA    X-RAY DIFFRACTION\n" + SAMPLES["pdb"]}
    source = folder_with(tmp_path, log="done", good=SAMPLES["caid"], cut="1 W 0.5\n2 K", **odd)
    assert source.get([SEQUENCE], "disorder")[0][0] == 0.25
    with pytest.raises(
        ValueError, match=r"WKV.*cut: line 2 is cut off.*empty.pssm.*xray.pdb.*format: log"
    ):
        source.get([SEQUENCE, "WKV"], "disorder")


@pytest.mark.parametrize(("limit", "parses"), [(10**8, 20), (0, 40)])
def test_interleaved_proteins_do_not_reread_files(limit, parses, tmp_path, monkeypatch):
    proteins, read = [random_protein(12, seed) for seed in range(100)], []
    tables = [disorder_table(protein, [n / 128] * 12) for n, protein in enumerate(proteins)]
    source = folder_with(tmp_path, **{f"part{i}": "".join(tables[i::20]) for i in range(20)})
    monkeypatch.setattr(_folder, "memory", _cache.MemoryCache(limit))
    monkeypatch.setattr(
        _folder, "read_profile_file", lambda p: read.append(p) or read_profile_file(p)
    )
    assert [values[0] * 128 for values in source.get(proteins, "disorder")] == list(range(100))
    assert len(read) == parses


def real_tracks(name):
    return read_profile_file(real_data(f"formats/{name}"))[0].tracks


@pytest.mark.parametrize(
    ("name", "lengths"),
    [
        ("caid/AIUPred.caid", [1684, 180]),
        ("caid/AlphaFold-rsa.caid", [1684, 145]),
        ("caid/iupred2a_long.caid", [235, 174]),
        ("iupred/iupred2a_webserver_multi.txt", [599, 253]),
        ("iupred/test.aiupred.tsv", [24]),
        ("netsurfp/nsp3_two_proteins.csv", [197, 162]),
        ("pssm/1a1xA.pssm", [108]),
        ("pssm/5LOS_A.pssm", [118]),
        ("pssm/P31946.pssm", [246]),
        ("pssm/Q15843_minus10.pssm", [81]),
        ("pssm/Q9JLC3_queryU.pssm", [116]),
        ("pssm/d1dy5a_queryX.pssm", [124]),
        ("spot1d/T0997.spot1d", [228]),
        ("vsl2/P31946.dis", [246]),
        ("alphafold/esmfold_predicted.pdb", [100]),
        ("alphafold/AF-P43308-F1-model_v4.cif", [183]),
    ],
)
def test_real_samples(name, lengths):
    profiles = read_profile_file(real_data(f"formats/{name}"))
    assert [len(profile.sequence) for profile in profiles] == lengths
    for sequence, tracks, _ in profiles:
        assert all(len(values) == len(sequence) for values in tracks.values())
        for track in {"ss3", "frequency"} & set(tracks):
            np.testing.assert_allclose(tracks[track].sum(axis=1), 1, atol=0.01)


def test_real_spider_versions_agree_on_one_protein():
    old, new = real_tracks("spider2/1a1xA.spd3"), real_tracks("spider3/1a1xA.seq.spd33")
    assert (old["ss3"].argmax(axis=1) == new["ss3"].argmax(axis=1)).mean() > 0.8


def test_real_alphafold_model_in_both_formats(tmp_path):
    for suffix in ("pdb", "cif"):
        path = shutil.copy(real_data(f"formats/alphafold/Q7Z6M3.{suffix}"), tmp_path)
    sequence, source = read_profile_file(tmp_path / path)[0].sequence, sp.ProfileFiles(tmp_path)
    helix = source.get([sequence], "ss3")[0][:, 0] == 1
    for track, ideal in {"phi": -63, "psi": -42, "theta": 91, "tau": 50}.items():
        assert np.median(source.get([sequence], track)[0][helix]) == pytest.approx(ideal, abs=8)
    asa, disorder = (source.get([sequence], track)[0] for track in ("asa", "disorder"))
    assert np.corrcoef(asa, disorder)[0, 1] > 0.3
    assert 0 < disorder.min() < 0.1 < 0.5 < disorder.max() < 1


@pytest.mark.parametrize("suffix", ["pdb", "cif"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.8, 0.95])
def test_real_alphafold_model_cut_off(suffix, share, tmp_path):
    path = real_data(f"formats/alphafold/Q7Z6M3.{suffix}")
    text, sequence = path.read_text(), read_profile_file(path)[0].sequence
    with pytest.raises(ValueError, match="broken"):
        folder_with(tmp_path, broken=text[: int(share * len(text))]).get([sequence], "phi")
