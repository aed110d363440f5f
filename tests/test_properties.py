"""Seeded property tests."""

import contextlib
import inspect
import io
import linecache
import warnings

import numpy as np
import pandas as pd
import pytest
from file_samples import SAMPLES
from helpers import ALPHABET, small_ifs, small_success
from hypothesis import given, settings
from hypothesis import strategies as st

import succpred as sp
from succpred.models import scores_and_calls
from succpred.profiles import read_profile_file

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=25)
flanks = st.text(ALPHABET + "XUBZOJkra", max_size=60)
proteins = st.lists(
    st.builds("{}KE{}".format, flanks, flanks) | st.just("K"), min_size=1, max_size=4
)
ENCODERS = [
    kind()
    for _, kind in inspect.getmembers(sp.encoders, inspect.isclass)
    if issubclass(kind, sp.SiteEncoder)
    and not (inspect.isabstract(kind) or issubclass(kind, sp.encoders.LanguageModelEmbedding))
] + [sp.KnownSiteEvidence(sp.KnownSites(["FIRADLNVPVKDGKVTSDARI"]), modification="succinylation")]


@pytest.fixture(scope="module")
def encoders(sites):
    assert len(ENCODERS) >= 23
    return [encoder.fit(*sites) for encoder in ENCODERS]


@seeded
@given(proteins)
def test_any_protein_encodes_to_finite_numbers_of_its_own(encoders, sequences):
    X = sp.lysine_sites(dict(enumerate(sequences)))
    for encoder in encoders:
        features = encoder.transform(X)
        assert np.isfinite(features).all()
        assert np.array_equal(encoder.transform(X[-1:]), features[-1:])


@pytest.fixture(scope="module")
def models(sites):
    return [small_success().fit(*sites), small_ifs().fit(*sites), sp.load_pretrained()]


@seeded
@given(proteins, st.data())
def test_scores_ignore_order_batching_and_other_rows(models, sequences, data):
    X = sp.lysine_sites(dict(enumerate(sequences)))
    rows = data.draw(st.lists(st.integers(0, len(X) - 1), min_size=1, max_size=9))
    for model in models:
        whole = scores_and_calls(model, X)[0]
        sp.profiles._cache.memory.entries.clear()
        assert np.array_equal(scores_and_calls(model, X.iloc[rows])[0], whole[rows])


@st.composite
def damaged(draw, content):
    noise = st.binary(max_size=3) | st.sampled_from(
        [b"\n", b"\r", b'"', b"#", b">", b"-", b"\t", b"nan", b"9" * 12]
    )
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 2, 30, 10_000]))
        content = content[:start] + draw(noise) + content[end:]
    return content


@contextlib.contextmanager
def result_or_our_error(name):
    """Our errors name the file, and are raised by our own code rather than passed on."""
    try:
        yield
    except ValueError as error:
        assert name in str(error)
        original = error.__context__ or error
        trace = original.__traceback__
        while trace.tb_next:
            trace = trace.tb_next
        frame = trace.tb_frame
        assert frame.f_globals["__name__"].startswith("succpred."), original
        assert "raise" in linecache.getline(frame.f_code.co_filename, trace.tb_lineno), original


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


@pytest.mark.parametrize("kind", SAMPLES)
@settings(seeded, max_examples=100)
@given(data=st.data())
def test_damaged_profile_files(folder, kind, data):
    (path := folder / "profile").write_bytes(data.draw(damaged(SAMPLES[kind].encode())))
    with result_or_our_error("profile"):
        for sequence, tracks, _ in read_profile_file(path):
            assert all(len(t) == len(sequence) and np.isfinite(t).all() for t in tracks.values())


@seeded
@given(st.data())
def test_damaged_workbooks(folder, data):
    pd.DataFrame({"protein": ["A"], "position": [2]}).to_excel(path := folder / "sites.xlsx")
    path.write_bytes(data.draw(st.integers(0, 4000).map(lambda size: path.read_bytes()[:size])))
    with pytest.raises(ValueError, match="not a readable xlsx"):
        sp.read_sites(path, {"A": "MK"})
