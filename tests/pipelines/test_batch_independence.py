"""Property tests: a site's score does not depend on the other rows."""

import numpy as np
import pytest
from helpers import small_ifs, small_success
from hypothesis import given
from hypothesis import strategies as st
from property_testing import proteins, seeded

import succpred as sp
from succpred.models import scores_and_predictions


@pytest.fixture(scope="module")
def models(sites):
    return [small_success().fit(*sites), small_ifs().fit(*sites), sp.load_pretrained()]


@seeded
@given(proteins, st.data())
def test_scores_ignore_order_batching_and_other_rows(models, sequences, data):
    X = sp.lysine_sites(dict(enumerate(sequences)))
    rows = data.draw(st.lists(st.integers(0, len(X) - 1), min_size=1, max_size=9))
    for model in models:
        whole = scores_and_predictions(model, X)[0]
        sp.profiles._cache.memory.entries.clear()
        assert np.array_equal(scores_and_predictions(model, X.iloc[rows])[0], whole[rows])
