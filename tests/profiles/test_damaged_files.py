"""Property tests: a damaged profile file gives valid tracks, or an error that names it."""

import numpy as np
import pytest
from file_samples import SAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st
from property_testing import damaged, result_or_our_error, seeded

from succpred.profiles import read_profile_file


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
