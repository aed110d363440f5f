"""Property tests: a damaged file gives a valid result, or an error that names it."""

import io
import warnings

import pandas as pd
import pytest
from helpers import ALPHABET
from hypothesis import given, settings
from hypothesis import strategies as st
from property_testing import damaged, result_or_our_error, seeded

import succpred as sp

SITE_FILES = {
    "table": "Protein,Site,Label,Sequence\nA,K2,1,MKAK\nA,4.0,0,MKAK\n",
    "cplm": "CPLM1\tA\t2\tSuccinylation\tg\tHomo sapiens\tMKAK\tExp.\t1\n",
    "peptides": "peptide\tlabel\nAKA\t1\nEKE\t0\n",
    "marked": ">A #2\nMKAK\n>B\nEK#EK\n",
    "maxquant": "Proteins\tPositions within proteins\tLocalization prob\tSequence window\n"
    "A;B\t2;3\t0.9\t_MKAK\n",
}


@pytest.mark.parametrize("kind", SITE_FILES)
@settings(seeded, max_examples=100)
@given(st.data())
def test_damaged_site_files(kind, data):
    content = data.draw(damaged(SITE_FILES[kind].encode()))
    with (
        result_or_our_error("input"),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        X, y = sp.read_sites(io.BytesIO(content), {"A": "MKAK"} if kind == "maxquant" else None)
        assert len(sp.windows(X, 0)) == len(y) > 0


@pytest.mark.filterwarnings("ignore::UserWarning")  # for the records that it skips
@settings(seeded, max_examples=100)
@given(damaged(b">A x\nMKAKE\n>B\nEEKEK\n"))
def test_damaged_fasta(content):
    with result_or_our_error("input"):
        assert (sp.windows(sp.lysine_sites(io.BytesIO(content)), 0) == ALPHABET.index("K")).all()
    with result_or_our_error("input"):
        assert len(sp.read_sites(io.BytesIO(content), negatives=io.StringIO("GGKGG"))[1]) > 1


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@seeded
@given(st.data())
def test_damaged_workbooks(folder, data):
    pd.DataFrame({"protein": ["A"], "position": [2]}).to_excel(path := folder / "sites.xlsx")
    path.write_bytes(data.draw(st.integers(0, 4000).map(lambda size: path.read_bytes()[:size])))
    with pytest.raises(ValueError, match="not a readable xlsx"):
        sp.read_sites(path, {"A": "MK"})
