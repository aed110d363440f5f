import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import small_succpred

import succpred as sp
from succpred.models import _explain
from succpred.sites import as_sites

TABLES = ["by_feature", "by_encoder", "by_residue", "residues"]


@pytest.mark.parametrize("form", ["shuffled table", "list", "Series"])
def test_blocks_do_not_change_an_explanation(form, sites, monkeypatch):
    X, model = sites[0].sample(30, random_state=0), None
    if form != "shuffled table":
        model = small_succpred().fit(as_sites(sites[0]).peptides(15), sites[1])
        peptides = as_sites(X).peptides(15)
        X = peptides if form == "list" else pd.Series(peptides, X.index)
    whole = sp.explain_sites(X, model)
    monkeypatch.setattr(_explain, "BLOCK_ROWS", 7)
    in_blocks = sp.explain_sites(X, model)
    assert in_blocks.base == pytest.approx(whole.base)
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(in_blocks, name), getattr(whole, name), atol=1e-6)
    assert in_blocks.residues[1].tolist() == [window[2] for window in as_sites(X).peptides(1)]
    at_one = in_blocks.by_feature.filter(regex=r"_\+1(_|$)").sum(axis=1)
    np.testing.assert_allclose(in_blocks.by_residue[1], at_one, atol=1e-9)


def test_memory_grows_only_with_the_result(monkeypatch):
    monkeypatch.setattr(_explain, "BLOCK_ROWS", 200)
    X, model = sp.datasets.make_sites(300)[0], sp.load_pretrained()
    tracemalloc.start()
    explanation = sp.explain_sites(X, model)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * explanation.by_feature.to_numpy().nbytes  # all at once, it is 8 times
