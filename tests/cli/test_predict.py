import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import psutil
import pytest
from helpers import random_protein, small_succpred

import succpred as sp
from succpred.cli import main
from succpred.cli._tables import write_table
from succpred.models import _predict

FASTA = f">A\n{random_protein(200)}\n>B\nMKAEK\n"
COMMAND = [Path(sys.executable).with_name("succpred"), "predict"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="descriptors, modes and signals")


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
        pd.read_csv(name, sep=separator, keep_default_na=False),
        sp.predict_sites("in.fa", top=3),
        rtol=1e-3,
    )


def test_the_installed_command_reads_gzip_from_standard_input():
    command = [*COMMAND, "-"]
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
    Path("in.fa").write_text(FASTA + ">C\nMK\n>D\nMK\n>\nMKK\n")
    Path("old.tsv").write_text("precious")
    assert main(["predict", "in.fa", "-o", output]) == 1
    assert capsys.readouterr() == (
        "",
        "succpred: in.fa: the header on line 9 has no name\n",
    )
    assert sorted(path.name for path in Path().iterdir()) == ["in.fa", "old.tsv"]
    assert Path("old.tsv").read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.fa"], "absent.fa: No such file"),
        (["in.fa", "-o", "./in.fa"], "is the input file"),
        (["in.fa", "-o", "absent/o.tsv"], f"absent{os.sep}o.tsv: There is no folder"),
        (["in.fa", "-o", "."], "succpred: .: "),
        (["in.fa", "--top", "0"], "top"),
        (["in.fa", "-o", "o.parquet"], "cannot write .parquet"),
        (["in.fa", "--model", "in.fa"], "not a file that save_model wrote"),
    ],
)
def test_errors_take_one_line(arguments, message, capsys):
    assert main(["predict", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert Path("in.fa").read_text() == FASTA


@posix_only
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


def test_a_workbook_is_a_workbook_and_holds_no_formula():
    Path("in.fa").write_text(FASTA + ">=SUM(A1)\nMKAAA\n")
    assert main(["predict", "in.fa", "-o", "o.xlsx"]) == 0
    assert {cell.data_type for cell in openpyxl.load_workbook("o.xlsx").active["A"]} == {"s"}
    columns = ["protein", "position", "probability", "predicted"]
    pd.testing.assert_frame_equal(
        pd.read_excel("o.xlsx")[columns], sp.predict_sites("in.fa")[columns]
    )


def test_a_model_file_is_used(sites):
    sp.save_model(model := small_succpred().fit(*sites), "mine.succpred")
    assert main(["predict", "in.fa", "--model", "mine.succpred", "-o", "o.csv"]) == 0
    expected = model.predict_proba(sp.lysine_sites("in.fa"))[:, 1]
    own = pd.read_csv("o.csv").probability_if_modified
    assert own.tolist() == pytest.approx(expected, rel=1e-3)
    assert main(["predict", "in.fa", "--model", "mine.succpred", "-o", "mine.succpred"]) == 1


@pytest.mark.parametrize(
    ("stream", "mode", "arguments"),
    [("stdin", "r", ["-", "-o", "in.fa"]), ("stdout", "a", ["in.fa"])],
)
def test_a_redirected_input_is_not_written_to(stream, mode, arguments, monkeypatch):
    with Path("in.fa").open(mode) as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        assert main(["predict", *arguments]) == 1
    assert Path("in.fa").read_text() == FASTA


@posix_only
@pytest.mark.parametrize("through_link", [False, True])
def test_a_descriptor_is_appended_to(through_link):
    Path("log").write_text("precious\n")
    with Path("log").open("a") as log:
        Path("link").symlink_to(name := f"/dev/fd/{log.fileno()}")
        assert main(["predict", "in.fa", "-o", "link" if through_link else name]) == 0
    assert Path("log").read_text().startswith("precious\nprotein\t")


def test_a_read_only_file_is_kept(capsys):
    Path("o.tsv").write_text("precious")
    Path("o.tsv").chmod(0o444)
    assert main(["predict", "in.fa", "-o", "o.tsv"]) == 1
    assert "read-only" in capsys.readouterr().err
    assert Path("o.tsv").read_text() == "precious"


def test_usage_needs_none_of_the_library():
    script = """
import contextlib, sys
from succpred.cli import main
for arguments in (["--help"], ["--version"], ["predict"]):
    with contextlib.suppress(SystemExit):
        main(arguments)
sys.exit("numpy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


@posix_only
def test_workers_end_when_the_command_is_killed():
    with subprocess.Popen([*COMMAND, "-", "--jobs", "2"], stdin=subprocess.PIPE) as command:
        record = f"{random_protein(10_000)}\n"
        for number in range(10_000):  # until the workers are up; the input never ends
            command.stdin.write(f">{number}\n{record}".encode())
            command.stdin.flush()
            children = psutil.Process(command.pid).children()
            if sum("LokyProcess" in " ".join(child.cmdline()) for child in children) == 2:
                break
        command.kill()
    _, left = psutil.wait_procs(children, timeout=60)
    assert len(children) >= 2
    assert [child for child in left if child.status() != psutil.STATUS_ZOMBIE] == []


def test_names_with_separators_and_quotes_stay_one_cell():
    Path("in.fa").write_text('>a,b\nMKAAA\n>"c"\nMKAAE\n')
    assert main(["predict", "in.fa", "-o", "o.csv"]) == 0
    assert pd.read_csv("o.csv").protein.tolist() == ["a,b", '"c"']


def test_a_workbook_opens_whatever_a_name_holds():
    names = [
        "a\ufffeb",
        "c\uffffd",
        "e\x01f",
        "g\udc80h",
        "<i>&amp;",
        " \U0001f9ec\n",
        "K" * 40_000,
    ]
    table = pd.DataFrame({"name": pd.Series(names, dtype=object), "score": float("nan")})
    table["reported"] = pd.array([None, True, *[False] * 5], dtype="boolean")
    write_table([table[:2], table[:0], table[2:]], "o.xlsx", file := io.BytesIO())
    header, *rows = openpyxl.load_workbook(file)["sites"].values
    assert header == ("name", "score", "reported")
    assert rows[:2] == [("a\ufffdb", None, None), ("c\ufffdd", None, True)]
    assert [row[0] for row in rows[2:]] == ["e\ufffdf", "g\ufffdh", *names[4:6], "K" * 32_767]


@pytest.mark.parametrize("separator", ",\t")
def test_text_is_what_pandas_would_write(separator):
    texts = ["a,b", "c\td", 'e"f', "g\nh", "", None]
    table = pd.DataFrame({"text": texts, "score": [0.5, None] * 3, "number": range(6)})
    table["reported"] = pd.array([None, True, False] * 2, dtype="boolean")
    write_table([table], "o.csv" if separator == "," else "o.tsv", file := io.BytesIO())
    expected = table.to_csv(sep=separator, index=False, lineterminator="\n")
    assert file.getvalue().decode() == expected


@posix_only
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('"$@" in.fa >&-', "standard output is closed"),
        ('"$@" - <&-', "standard input is closed"),
        ('"$@" absent.fa 2>&-', ""),
        ('ulimit -f 1; "$@" in.fa -o o.xlsx', "File too large"),
        ('ulimit -f 8; "$@" in.fa -o o.xlsx', "File too large"),
        ('"$@" in.fa --top 1 1<other', "Bad file descriptor"),
    ],
)
def test_a_closed_stream_or_a_full_disk_takes_one_line(line, said):
    Path("other").touch()
    command = ["sh", "-c", line, "sh", *COMMAND]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", bool(said))
    assert said in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["in.fa", "other"]


@posix_only
@pytest.mark.parametrize("closed", [">&-", "2>&-"])
def test_workers_need_no_standard_streams(closed):
    line = f'"$@" in.fa -o o.tsv --jobs 2 {closed}'
    subprocess.run(["sh", "-c", line, "sh", *COMMAND], check=True)
    assert len(pd.read_csv("o.tsv", sep="\t"))


def test_accessions_are_fetched_only_when_asked_for(monkeypatch, capsys):
    asked, found = [], {"sp|P31040|SDHA_HUMAN": "MKAAAK"}
    monkeypatch.setattr(sp.datasets, "fetch_proteins", lambda text: asked.append(text) or found)
    assert main(["predict", "P31040"]) == 1
    assert "--accessions" in capsys.readouterr().err
    assert main(["predict", "--accessions", "P31040", "SDHA_HUMAN", "-o", "o.csv"]) == 0
    assert asked == ["P31040 SDHA_HUMAN"]
    assert pd.read_csv("o.csv")["protein"].tolist() == [*found] * 2
    for arguments in ([], ["in.fa", "--accessions", "P31040"]):
        with pytest.raises(SystemExit, match="2"):
            main(["predict", *arguments])


def test_a_models_caution_is_printed_once(sites, capsys, monkeypatch):
    monkeypatch.setattr(_predict, "CHUNK_RESIDUES", 1)
    model = small_succpred().set_params(sites__caution="Its study is suspect.")
    sp.save_model(model.fit(*sites), "mine.succpred")
    assert main(["predict", "in.fa", "--model", "mine.succpred", "-o", "o.csv"]) == 0
    assert capsys.readouterr().err == "succpred: Its study is suspect.\n"


def test_a_model_reads_files_only_if_allowed(sites, capsys):
    model = small_succpred().fit(*sites)
    model["features"].transformer_list[0][1].spare_ = sp.ProfileFiles("profiles")
    sp.save_model(model, "mine.succpred")
    arguments = ["predict", "in.fa", "--model", "mine.succpred", "-o", "o.csv"]
    assert main(arguments) == 1
    assert "--allow-external" in capsys.readouterr().err
    assert main([*arguments, "--allow-external"]) == 0
