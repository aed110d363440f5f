import numpy as np
import pandas as pd
import pytest
from helpers import ALPHABET, real_data
from scipy.stats import binomtest

from succpred.sites import as_sites, missed_cleavage_test


def windows(count, before_p=0.0, after=0.0, residue="R", alphabet=ALPHABET):
    """Random 21-mers, with these shares moved before P and after `residue`."""
    rng = np.random.default_rng(count)
    letters = rng.choice(list(alphabet), (count, 21))
    letters[:, 10] = "K"
    letters[rng.random(count) < before_p, 11] = "P"
    letters[rng.random(count) < after, 9] = residue
    return ["".join(row) for row in letters]


def verdict(peptides, *arguments, **options):
    return missed_cleavage_test(as_sites(peptides), *arguments, **options).verdict


def test_shares_and_intervals_are_the_literal_ones():
    peptides = windows(300, 0.1, 0.2)
    row = missed_cleavage_test(as_sites(peptides)).table.loc["either"]
    count = sum(p[11] == "P" or p[9] in "KR" for p in peptides)
    assert (row["count"], row["share"]) == (count, count / 300)
    interval = binomtest(count, 300).proportion_ci(method="wilson")
    assert (row["low"], row["high"]) == pytest.approx(interval, abs=1e-4)
    assert row["expected"] == pytest.approx(1 - 0.95 * 0.9, abs=0.015)


@pytest.mark.parametrize(
    ("peptides", "expected"),
    [
        (windows(300, 0.12, 0.25), "suspect"),
        (windows(300), "ordinary"),
        (windows(30_000, 0.01, 0.02), "ordinary"),  # significant, but slight
        (windows(3000, 0, 0.4), "one context"),  # an enzyme's motif
        (windows(500, alphabet="KKRPPAASTG"), "ordinary"),  # like histones
        (windows(40, 0.5, 0.5), "too few sites"),
        (windows(20, 0.5, 0.5) * 30, "too few sites"),  # paralogues repeat a window
        (windows(60, 0.03, 0.08), "too few sites"),
        ([], "too few sites"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_verdicts(peptides, expected):
    assert verdict(peptides) == expected


def test_it_follows_the_protease():
    after_r, after_k = windows(600, 0.12, 0.25), windows(600, 0.12, 0.25, "K")
    assert verdict(after_r, "Trypsin/P") == verdict(after_k, "lys-c") == "suspect"
    assert verdict(after_r, "lys-c") != "suspect"
    assert verdict(after_k, "lys-n") == "ordinary"
    assert verdict(after_k, "glu-c") == "not applicable"
    with pytest.raises(ValueError, match="protease is one of"):
        verdict(after_k, "pepsi")


def test_a_background_with_the_same_pattern_explains_it():
    assert verdict(windows(600, 0.12, 0.25), background=as_sites(windows(900, 0.12, 0.25))) == (
        "ordinary"
    )


@pytest.mark.parametrize("kind", ["Succinylation", "Malonylation", "Methylation", "Sumoylation"])
def test_of_all_papers_in_dbptm_only_the_rat_study_is_suspect(kind):
    names = ["entry", "accession", "position", "type", "paper", "window"]
    table = pd.read_csv(real_data(f"known/dbptm/{kind}.txt.gz"), sep="\t", names=names, dtype=str)
    table = table[table["window"].str.fullmatch(".{10}K.{10}", na=False)]
    table = table.assign(paper=table["paper"].str.split(";")).explode("paper")
    studies = table.groupby(["paper", table["entry"].str.rpartition("_")[2].to_numpy()])["window"]
    suspect = [name for name, found in studies if len(found) >= 40 and verdict(found) == "suspect"]
    assert suspect == [("26843850", "RAT")] * (kind == "Succinylation")
