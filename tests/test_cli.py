import gzip
import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import random_protein

import succpred as sp
from succpred.cli import main
from succpred.models import _predict

FASTA = f">A\n{random_protein(200)}\n>B\nMKAEK\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.fa").write_text(FASTA)


@pytest.mark.parametrize(
    ("name", "separator"), [("o.tsv", "\t"), ("o.csv", ","), ("o.tsv.gz", "\t")]
)
def test_it_writes_the_table_of_predict_sites(name, separator, monkeypatch):
    monkeypatch.setattr(_predict, "CHUNK_RESIDUES", 1)
    assert main(["predict", "in.fa", "-o", name, "--top", "3"]) == 0
    pd.testing.assert_frame_equal(
        pd.read_csv(name, sep=separator), sp.predict_sites("in.fa", top=3), rtol=1e-3
    )


def test_the_installed_command_reads_gzip_from_standard_input():
    command = [Path(sys.executable).with_name("succpred"), "predict", "-"]
    done = subprocess.run(
        command, input=gzip.compress(FASTA.encode()), capture_output=True, check=True
    )
    assert len(pd.read_csv(io.BytesIO(done.stdout), sep="\t")) == FASTA.count("K")
    assert done.stderr == b""


def test_no_cell_is_a_formula(capsys):
    Path("in.fa").write_text("".join(f">{start}SUM(A1)\nMK\n" for start in "=+-@"))
    main(["predict", "in.fa"])
    cells = capsys.readouterr().out.split()
    assert "'=SUM(A1)" in cells
    assert not any(cell[0] in "=+-@" for cell in cells)


@pytest.mark.parametrize("output", ["old.tsv", "new.tsv", "-"])
def test_a_late_error_leaves_nothing(output, capsys, monkeypatch):
    monkeypatch.setattr(_predict, "CHUNK_RESIDUES", 1)
    Path("in.fa").write_text(FASTA + ">C\nMK\n>D\nMK?\n")
    Path("old.tsv").write_text("precious")
    assert main(["predict", "in.fa", "-o", output]) == 1
    assert capsys.readouterr() == (
        "",
        "succpred: in.fa: in D, '?' at position 3 is not a residue\n",
    )
    assert sorted(path.name for path in Path().iterdir()) == ["in.fa", "old.tsv"]
    assert Path("old.tsv").read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.fa"], "absent.fa: No such file"),
        (["in.fa", "-o", "./in.fa"], "is the input file"),
        (["in.fa", "-o", "absent/o.tsv"], "no folder absent"),
        (["in.fa", "-o", "."], "Is a directory"),
        (["in.fa", "--top", "0"], "top"),
    ],
)
def test_errors_take_one_line(arguments, message, capsys):
    assert main(["predict", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert Path("in.fa").read_text() == FASTA


def test_a_link_is_written_through_and_a_private_file_stays_private():
    Path("target").touch(0o600)
    Path("link").symlink_to("target")
    main(["predict", "in.fa", "-o", "link"])
    assert Path("link").is_symlink()
    assert Path("target").stat().st_mode & 0o777 == 0o600
    assert Path("target").read_text().startswith("protein\t")


@pytest.mark.parametrize("on_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(on_terminal, capsys, monkeypatch):
    real = _predict.progress
    monkeypatch.setattr(
        _predict, "progress", lambda *a, **options: real(*a, **options | {"delay": 0})
    )
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    main(["predict", "in.fa", "-o", "o.tsv"])
    assert ("Scoring" in capsys.readouterr().err) == on_terminal
