"""Real output of other programs."""

import re

import pandas as pd
import pytest
from helpers import real_data

import succpred as sp
from succpred.io import read_site_reports
from succpred.sequences import read_proteins

pytestmark = pytest.mark.filterwarnings("ignore:.*left out")


def sample(name):
    path = real_data(f"formats/{name}")
    return pd.read_csv(path, sep=None, engine="python", dtype=str, na_filter=False)


def positives(X, y):
    return X["position"][y == 1].tolist()


def test_uniprot():
    path = real_data("formats/uniprot/P62258.txt")
    assert positives(*sp.read_sites(path, modification="acetyl")) == [50, 69, 118, 123]
    shown = read_site_reports(path)[["position", "modification", "species", "study"]]
    assert shown.iloc[-1].tolist() == [50, "sumoylation", "Homo sapiens", "28112733"]
    gff = path.with_name("multi_ex.gff")
    assert positives(*sp.read_sites(gff, gff.with_suffix(".fasta"))) == [496]


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("formats/maxquant/USP7_GlyGly (K)Sites.csv", {}, 57),
        ("formats/ptm_biolabs/meng2021_si_001.xlsx", {"sheet": "Table S1"}, 100),
        ("formats/cplm4/HMGylation.txt", {}, 126),
        ("formats/peptide_sets/ilearnplus_Malonylation.txt", {}, 300),
        ("known/dbptm/Methylation.txt.gz", {}, 8379),  # 8,546 rows, with repeats
    ],
)
def test_number_of_sites(name, options, count):
    assert len(read_site_reports(real_data(name), **options)) == count


def test_a_set_of_peptides():
    files = [real_data(f"formats/peptide_sets/lmsuccsite_test_{s}.fasta") for s in ("pos", "neg")]
    X, y = sp.read_sites(files[0], negatives=files[1], on_mismatch="drop")
    assert (y.sum(), X["protein"].nunique(), len(X.attrs["dropped"])) == (253, 123, 1)


def test_peaks():
    table = sample("peaks/UHT_milk_protein-peptides.csv")
    casein = ["X"] * 224
    for peptide, start in zip(table["Peptide"], table["Start"].astype(int), strict=True):
        residues = re.sub(r"\(.*?\)|^.\.|\..$", "", peptide)
        casein[start - 1 : start - 1 + len(residues)] = residues
    X, y = sp.read_sites(table, {"P02666": "".join(casein)}, modification="lactosylation")
    assert positives(X, y) == [43, 44, 47, 63, 112, 114, 128, 184, 191]


def on_lysines(text):
    """Turn S, T and Y into K, outside brackets. Few tables of lysine sites are public."""
    return re.sub(r"[STYsty](?![^\[]*\])", lambda a: "K" if a[0].isupper() else "k", text)


def recast(name, fasta, columns):
    table = sample(name)
    table[columns] = table[columns].map(on_lysines)
    proteins = read_proteins(real_data(f"formats/{fasta}"))
    return table, {name: on_lysines(sequence) for name, sequence in proteins}


def test_spectronaut_sites():
    columns = ["PTM.SiteAA", "PTM.FlankingRegion", "PTM.Group"]
    files = "spectronaut/site_report.tsv", "spectronaut/site_report_database.fasta"
    assert sp.read_sites(*recast(*files, columns))[1].sum() == 31


def test_fragpipe_sites():
    files = "fragpipe/combined_site_STY_79.9663.tsv", "fragpipe/combined_site_database.fasta"
    table, fasta = recast(*files, ["Peptide"])
    table["Index"] = table["Index"].str.replace("_[STY]", "_K", regex=True)
    sure = table["Index"][table["Best Localization Probability"].astype(float) >= 0.75]
    X, y = sp.read_sites(table, fasta)
    found = X["protein"].str.split("|").str[1] + "_K" + X["position"].astype(str)
    assert set(found[y == 1]) == set(sure)


def test_spectronaut_peptides():
    table = sample("spectronaut/peptide_report.tsv")
    leaders = table["PG.ProteinGroups"].str.split(";").str[0]
    fasta = table["PEP.StrippedSequence"].groupby(leaders).agg("W".join)
    marked = table["EG.ModifiedSequence"][table["EG.ModifiedSequence"].str.contains("GlyGly")]
    found = read_site_reports(table, fasta)
    assert set(found["peptide"]) == set(table["PEP.StrippedSequence"][marked.index])
    assert set(found["modification"]) == {"ubiquitination"}


@pytest.mark.parametrize(
    "name",
    [
        "diann/report_msstatsconvert.tsv",
        "fragpipe/psm.tsv",
        "fragpipe/combined_modified_peptide.tsv",
        "maxquant/evidence_silac_tmt.csv",
        "mztab/labelfree_SQI.mzTab",
        "proteome_discoverer/psms_tmt.csv",
    ],
)
def test_labels_and_other_residues_make_no_sites(name):
    with pytest.raises(ValueError, match=r"no usable sites, only \d+ peptides with no modified"):
        sp.read_sites(real_data(f"formats/{name}"), {"A": "MK"})
