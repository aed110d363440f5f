import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from succpred.io._search import ConcatenatedProteins


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("KIL", max_size=30), min_size=1), st.lists(st.text("KIL", max_size=10)))
def test_every_occurrence_is_found_once(proteins, peptides):
    text = ConcatenatedProteins(
        {f"P{number}": sequence for number, sequence in enumerate(proteins)}
    )
    parts = text.occurrences(np.array(peptides, dtype=object))
    assert sorted(pair for part in parts for pair in zip(*part, strict=True)) == [
        (number, start)
        for number, peptide in enumerate(peptides)
        for start in range(len(text.letters))
        if peptide and text.letters.startswith(peptide.replace("I", "L"), start)
    ]
