"""The options of `succpred predict` that choose the model and its evidence."""

import numpy as np
import pandas as pd
import pytest
from helpers import random_protein

import succpred as sp
from succpred.cli import main

PROTEINS = {"A": random_protein(200)}


@pytest.fixture
def predict(tmp_path):
    (tmp_path / "in.fasta").write_text(f">A\n{PROTEINS['A']}\n")

    def run(*options):
        status = main(["predict", f"{tmp_path}/in.fasta", "-o", f"{tmp_path}/out.tsv", *options])
        return None if status else pd.read_csv(tmp_path / "out.tsv", sep="\t")

    return run


def assert_scores(table, **options):
    expected = sp.predict_sites(PROTEINS, **options)
    assert list(table) == list(expected)
    np.testing.assert_allclose(table.probability, expected.probability, rtol=1e-3)


def test_modification(predict):
    assert_scores(predict("--modification", "Acetyl"), modification="acetylation")


def test_known(predict, monkeypatch):
    X = sp.lysine_sites(PROTEINS)
    known = sp.KnownSites(X, X.index == 2, species="Mus musculus")
    monkeypatch.setattr(sp.datasets, "fetch_known_sites", lambda: known)
    assert_scores(table := predict("--known"), known=known)
    assert table.reported.sum() == 1
    assert not predict("--known", "--species", "Homo sapiens").reported.any()


@pytest.mark.parametrize(
    "text",
    [
        "protein\tppm\nA\t250.5\n",
        "\ufeffProtein, PPM\r\nA, 250.5\r\n",
        "protein;ppm\nA;250,5",
        "Table S2\n\nppm\tgene\tprotein\n250,5\ta\tA\n\t\t\n#N/A\tb\tB\n",
    ],
)
def test_abundance(predict, tmp_path, text):
    (tmp_path / "ppm.csv").write_bytes(text.encode())
    assert_scores(predict("--abundance", f"{tmp_path}/ppm.csv"), abundance={"A": 250.5})


def test_an_abundance_table_without_its_columns_is_named(predict, tmp_path, capsys):
    (tmp_path / "ppm.csv").write_text("gene,iBAQ\nA,1\n")
    assert predict("--abundance", f"{tmp_path}/ppm.csv") is None
    assert (
        "ppm.csv: an abundance table needs the columns protein and ppm" in capsys.readouterr().err
    )


@pytest.mark.parametrize("rows", ["A;1,234", "A;1,234\nB;0.5", "A;1.234,5", "A;high"])
def test_an_ambiguous_or_invalid_abundance_is_named(predict, tmp_path, capsys, rows):
    (tmp_path / "ppm.csv").write_text(f"protein;ppm\n{rows}")
    assert predict("--abundance", f"{tmp_path}/ppm.csv") is None
    assert f"ppm.csv: A has '{rows.split()[0][2:]}' ppm" in capsys.readouterr().err
