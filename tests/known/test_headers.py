"""OS= and OX= in a FASTA header tell a protein's species, by whichever way it comes in."""

import io

import pandas as pd
import pytest
from Bio import SeqIO
from helpers import random_protein

import succpred as sp

PROTEIN = random_protein(200)
X = sp.lysine_sites({"any": PROTEIN})
LISTED = pd.DataFrame({"protein": ["P1"], "position": [X["position"][0]]})
KNOWN = sp.KnownSites(X[:1], species="human") + sp.KnownSites(X[1:2], species="mouse")


def records(text):
    return SeqIO.parse(io.StringIO(text), "fasta")


WAYS = {
    "predict_sites": lambda text: sp.predict_sites(text, known=KNOWN),
    "SeqRecords": lambda text: sp.predict_sites(records(text), known=KNOWN),
    "a mapping of them": lambda text: sp.predict_sites(SeqIO.to_dict(records(text)), known=KNOWN),
    "lysine_sites": lambda text: KNOWN.annotate(sp.lysine_sites(text)),
    "read_sites": lambda text: KNOWN.annotate(sp.read_sites(LISTED, text)[0]),
    "a CSV file": lambda text: KNOWN.annotate(
        pd.read_csv(io.StringIO(sp.lysine_sites(text).to_csv()))
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("P1 OS=Mus musculus", [False, True]),
        ("P1 Kinase OX=9606 GN=K1", [True, False]),
        ("P1 OS=House mouse OX=10090", [False, True]),
        ("P1\tOS=Rattus rattus", [None, None]),
        ("P1 OX=12345", [None, None]),
        ("P1 a kinase", [True, True]),
    ],
)
def test_the_headers_species_decides_which_reports_count(way, header, expected):
    reported = WAYS[way](f">{header}\n{PROTEIN}\n")["reported"][:2]
    assert reported.to_numpy(object, na_value=None).tolist() == expected


def test_an_argument_overrules_the_header():
    text = f">P1 OS=Mus musculus\n{PROTEIN}\n"
    table = sp.predict_sites(text, known=KNOWN, species="human")
    assert table["reported"][:2].tolist() == [True, False]
    for given, expected in [(None, "Mus musculus"), ("rat", "Rattus norvegicus")]:
        read = sp.KnownSites.read(LISTED, text, species=given)
        made = sp.KnownSites(sp.lysine_sites(text), species=given)
        assert set(read.reports["species"]) == set(made.reports["species"]) == {expected}


def test_a_header_that_says_no_more_than_the_name_adds_no_column():
    assert list(sp.lysine_sites(f">sp|P1|A_MOUSE OS=Mus musculus\n{PROTEIN}\n")) == list(X)
