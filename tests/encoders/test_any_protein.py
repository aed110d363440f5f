"""Property tests: every encoder accepts any protein."""

import inspect

import numpy as np
import pytest
from hypothesis import given
from property_testing import proteins, seeded

import succpred as sp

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
