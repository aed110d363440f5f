import gzip
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import mutated, random_protein, require_program

import succpred as sp
from succpred.profiles import _cache

QUERY = random_protein(120)
FAMILY = "".join(f">p{seed}\n{mutated(QUERY, 0.3, seed)}\n" for seed in range(1, 9))


@pytest.fixture
def runs(tmp_path, monkeypatch):
    """Put a counter before the real psiblast, and start with empty caches."""
    require_program("psiblast")
    if os.name != "posix":
        pytest.skip("the counter is a shell script")
    log, wrapper = tmp_path / "runs", tmp_path / "bin/psiblast"
    log.touch()
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\necho >> "{log}"\nexec "{shutil.which("psiblast")}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SUCCPRED_CACHE", str(tmp_path / "my cache"))
    monkeypatch.setenv("BLAST_USAGE_REPORT", "false")  # for the tests' own runs of makeblastdb
    _cache.memory.entries.clear()
    return lambda: len(log.read_text())


@pytest.fixture
def fasta(tmp_path):
    (path := tmp_path / "my data" / "a family; $x.fasta").parent.mkdir()
    path.write_text(FAMILY)
    return path


def pssm(database, **options):
    return sp.PsiBlast(database, **options).get([QUERY], "pssm")[0]


def test_fasta_gzip_and_blast_database_agree(runs, fasta):
    (zipped := fasta.with_suffix(".gz")).write_bytes(gzip.compress(FAMILY.encode("utf-8-sig")))
    command = ["makeblastdb", "-dbtype", "prot", "-title", "t", "-out", "made"]
    command += ["-blastdb_version", "4"]  # which survives being renamed
    subprocess.run(command, input=FAMILY.encode(), cwd=fasta.parent, check=True)
    for part in list(fasta.parent.glob("made.*")):
        part.rename(part.with_stem("my db"))
    scores = pssm(fasta)
    assert (
        np.mean([sp.AMINO_ACIDS[best] for best in scores.argmax(axis=1)] == np.array(list(QUERY)))
        > 0.9
    )
    assert np.array_equal(pssm(zipped), scores)
    assert np.array_equal(pssm(fasta.with_name("my db")), scores)


def test_one_iteration_is_two_and_fit_says_so(runs, fasta):
    distant = mutated(QUERY, 0.3, 1)
    fasta.write_text(
        FAMILY + "".join(f">far\n{mutated(distant, 0.68, s)}\n" for s in range(50, 90))
    )
    one, two, three = (pssm(fasta, iterations=count) for count in (1, 2, 3))
    assert np.array_equal(one, two)
    assert not np.array_equal(two, three)
    with pytest.warns(UserWarning, match="same profiles as iterations=2"):
        sp.PSSM(source=sp.PsiBlast(fasta, iterations=1)).fit(sp.lysine_sites({"A": QUERY}))


def test_a_copied_database_is_used_and_a_stale_one_is_not(runs, tmp_path):
    (made := tmp_path / "made").mkdir()
    (made / "db.fasta").write_text(FAMILY)
    subprocess.run(["makeblastdb", "-dbtype", "prot", "-in", "db.fasta"], cwd=made, check=True)
    copy = shutil.copytree(made, tmp_path / "a copy") / "db.fasta"
    for file in copy.parent.iterdir():
        os.utime(file, (1e9, 1e9))  # as an archive restores them
    first = pssm(made / "db.fasta")
    assert np.array_equal(pssm(copy), first)
    assert not list(_cache.cache_folder().rglob("*.psq"))

    copy.write_text("".join(f">p{s}\n{mutated(QUERY, 0.3, s)}\n" for s in range(11, 19)))
    os.utime(copy, (1e9, 1e9))  # the same sizes, counts and times
    with pytest.warns(UserWarning, match="does not hold that file's sequences"):
        assert not np.array_equal(pssm(copy), first)


def test_a_database_is_dna_only_as_a_whole(runs, fasta):
    dna = ">odd\nACGTTGCAGGCTAACGT\n"
    fasta.write_text(f"{dna}>empty\n>pasted\n1 MKV-LA* 10\n{FAMILY}")
    assert pssm(fasta).shape == (120, 20)
    fasta.write_text(dna * 3)
    with pytest.raises(ValueError, match="looks like DNA"):
        pssm(fasta)


def test_no_hit_gives_blosum_rows_and_a_count(runs, fasta):
    for _ in range(2):
        with pytest.warns(UserWarning, match="2 of 3 proteins had no hit"):
            short, _, single = sp.PsiBlast(fasta).get(["WKU", QUERY, "K"], "pssm")
        _cache.memory.entries.clear()
    assert (short[0, 17], short[1, 11], short[1, 1], single[0, 11]) == (11, 5, 2, 5)
    assert runs() == 3


def test_the_cache_resumes_repairs_itself_and_follows_the_database(runs, fasta):
    first = pssm(fasta)
    _cache.memory.entries.clear()
    assert np.array_equal(pssm(fasta), first)
    assert runs() == 1

    (entry,) = _cache.cache_folder().rglob("*.npz")
    entry.write_bytes(entry.read_bytes()[:-40])
    next(_cache.cache_folder().rglob("*.psq")).write_bytes(b"")
    _cache.memory.entries.clear()
    assert np.array_equal(pssm(fasta), first)
    assert runs() == 2

    pssm(fasta, evalue=0.01)
    fasta.write_text(f">only\n{mutated(QUERY, 0.4, 99)}\n")
    assert not np.array_equal(pssm(fasta), first)
    assert runs() == 4


def test_a_rebuilt_blast_database_serves_new_profiles(runs, tmp_path):
    found = []
    for text in (FAMILY, FAMILY.partition(">p3")[0]):
        command = ["makeblastdb", "-dbtype", "prot", "-title", "t", "-out", "db"]
        subprocess.run(command, input=text.encode(), cwd=tmp_path, check=True)
        found.append(pssm(tmp_path / "db"))
    assert not np.array_equal(*found)


def test_a_killed_run_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("SUCCPRED_CACHE", str(tmp_path))
    script = """
import os, numpy as np
from succpred.profiles._cache import cached_on_disk
compute = lambda s: os._exit(9) if s == "B" else {"t": np.ones(1)}
list(cached_on_disk("ABC", "killed", compute))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    found = _cache.cached_on_disk("ABC", "killed", lambda s: {"t": np.zeros(1)})
    assert [tracks["t"].item() for _, tracks in found] == [1, 0, 0]


def test_a_parallel_grid_search_runs_psiblast_once_a_protein(runs, fasta):
    script = """
import sys, succpred as sp
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
X, y = sp.datasets.make_sites(8, prevalence=0.5)
with open(sys.argv[1], "w") as file:
    file.writelines(f">p\\n{sequence}\\n" for sequence in X.sequence.unique())
model = make_pipeline(sp.PSSM(source=sp.PsiBlast(sys.argv[1])), GaussianNB())
grid = {"pssm__flank": [1, 2]}
GridSearchCV(model, grid, cv=sp.ProteinKFold(4), scoring="roc_auc", n_jobs=2).fit(X, y)
"""
    subprocess.run([sys.executable, "-c", script, fasta], check=True)
    assert runs() == 8


def test_what_is_missing_is_explained(runs, fasta, monkeypatch):
    with pytest.raises(FileNotFoundError, match="update_blastdb"):
        pssm(fasta.with_name("absent"))
    with pytest.raises(ValueError, match="no track 'asa', only pssm, frequency"):
        sp.PsiBlast(fasta).get([QUERY], "asa")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FileNotFoundError, match=r"apt install ncbi-blast\+"):
        pssm(fasta)
