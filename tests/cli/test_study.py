import hashlib
import re
import sys
from pathlib import Path

import lightgbm
import pandas as pd
import pytest

import succpred as sp
from succpred.cli import main

STUDY = ["study", "sites.csv", "--fasta", "proteins.fasta", "-o", "report.html"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_study(6)


def write_study(n_proteins):
    X, y = sp.datasets.make_sites(n_proteins, prevalence=0.3)
    X["protein"] = "=<i>" + X["protein"]
    proteins = dict(zip(X["protein"], X["sequence"], strict=True))
    Path("proteins.fasta").write_text("".join(f">{n}\n{s}\n" for n, s in proteins.items()))
    X.loc[y == 1, ["protein", "position"]].to_csv("sites.csv", index=False)
    return X, y


def test_the_page_the_missed_sites_and_the_model(monkeypatch, capsys):
    X, y = write_study(25)
    known = sp.KnownSites(X, y, modification="malonylation", species="Mus musculus")
    monkeypatch.setattr(sp.datasets, "fetch_known_sites", lambda: known)
    with Path("sites.csv").open("a") as file:
        file.write("absent,5\n")
    more = [
        "--known",
        "--species",
        "mouse",
        "--save-sites",
        "own.xlsx",
        "--missed",
        "missed.csv",
        "--save-model",
        "mine.succpred",
    ]
    more += ["--modification", "malonyl", "--protease", "lys-c", "--on-mismatch", "drop"]
    assert main([*STUDY, *more]) == 0
    assert "lie before P, or after K," in capsys.readouterr().out
    page = Path("report.html").read_text(encoding="utf-8")
    assert f"Published</th><td>{y.sum()}</td><td>100.0%" in page
    assert re.search("<li>[^<]*absent", page)
    assert "<i>" not in page
    assert "<code>own.xlsx</code> has a row for each site" in page
    assert "pass <code>--save-sites" not in page
    assert "<li>1 row that does not fit</li>" in page
    assert f"<dd>succpred {' '.join([*STUDY, *more])}</dd>" in page
    assert hashlib.sha256(Path("proteins.fasta").read_bytes()).hexdigest() in page
    assert f"lightgbm {lightgbm.__version__}" in page
    own = pd.read_excel("own.xlsx")
    assert own["position"].tolist() == X["position"][y == 1].tolist()
    assert own["reported"].all()
    missed = pd.read_csv("missed.csv")
    assert missed["protein"].str.startswith("'=<i>").all()
    assert missed["rank"].tolist() == list(range(1, len(missed) + 1))
    model = sp.load_model("mine.succpred")
    facts = sp.model_facts(model)
    assert (facts.modification, facts.protease) == ("malonylation", "lys-c")
    assert (model.predict(X) == y).mean() > 0.8


def test_one_modification_of_several_under_unusual_headers(folder):
    X, y = folder
    table = pd.DataFrame({"Who": X["protein"], "Where": X["position"]})
    table["modification"] = pd.Series(y).map({1: "Succinyl", 0: "Acetyl"})
    table.to_csv("sites.csv", index=False)
    columns = ["--column", "protein=Who", "--column", "position=Where"]
    assert main([*STUDY, *columns, "--modification", "succinylation"]) == 0
    assert f"There are {y.sum()} sites" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([*STUDY, "-o", "sites.csv"], "is the input file"),
        ([*STUDY, "--save-model", "proteins.fasta"], "is the input file"),
        ([*STUDY, "--save-model", "./report.html"], "a different file each"),
        ([*STUDY, "--save-model", "mine.succpred"], "needs sites in 15 proteins"),
        ([*STUDY, "--missed", "nowhere/missed.tsv"], "missed.tsv: There is no folder"),
        ([*STUDY, "--missed", "missed.parquet"], "cannot write .parquet"),
        ([*STUDY, "--save-sites", "sites.csv"], "is the input file"),
        ([*STUDY, "--species", "mouse"], "needs --known"),
        ([*STUDY, "--protease", "pepsi"], "protease is one of"),
        ([*STUDY, "--column", "Who"], "ROLE=NAME"),
        ([*STUDY[:2], *STUDY[4:]], "pass the proteins with --fasta"),
        (["study", "absent.csv", *STUDY[2:]], "absent.csv"),
    ],
)
def test_a_refusal_changes_no_file(arguments, cause, capsys):
    Path("report.html").write_text("an earlier report")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(arguments) == 1
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("module", ["jinja2", "logomaker", "matplotlib"])
def test_a_missing_library_is_named_before_anything_is_read(module, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, module, None)
    assert main(["study", "absent.csv", "-o", "report.html"]) == 1
    assert re.search(f"needs {module}.*pip install", capsys.readouterr().err)


def test_the_q_value_reaches_the_reader(folder, monkeypatch):
    asked = {}
    monkeypatch.setattr("succpred.io.read_sites", lambda _, **given: asked.update(given) or folder)
    assert main([*STUDY, "--max-q-value", "0.05"]) == 0
    assert asked["max_q_value"] == 0.05


def test_genes_come_from_the_fasta_headers(folder):
    fasta = Path("proteins.fasta")
    fasta.write_text(re.sub(r"(>.*?(\d+))\n", r"\1 Kinase GN=Pk\2 PE=1\n", fasta.read_text()))
    assert main([*STUDY, "--save-sites", "own.tsv"]) == 0
    own = pd.read_csv("own.tsv", sep="\t")
    assert own["gene"].tolist() == ("Pk" + own["protein"].str.extract(r"(\d+)")[0]).tolist()
