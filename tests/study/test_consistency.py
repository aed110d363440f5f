"""The table of predict_sites, its ranks, the plot and variant_effects agree with each other."""

import numpy as np
import pytest
from helpers import ALPHABET, random_protein
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import succpred as sp

NAME = "sp|P00001|TEST_HUMAN"
MODIFICATIONS = ["succinylation", "acetylation", "malonylation", "ubiquitination"]


@st.composite
def cases(draw):
    """A protein, the evidence on it, and a substitution."""
    seed = draw(st.integers(0, 10_000))
    protein, options = f"MAEK{random_protein(draw(st.integers(40, 300)), seed)}", {}
    X, rng = sp.lysine_sites({NAME: protein}), np.random.default_rng(seed)
    for modification in draw(st.sets(st.sampled_from(MODIFICATIONS))):
        species = draw(st.sampled_from(["Homo sapiens", "Mus musculus"]))
        reports = X.sample(1 + rng.integers(len(X)), random_state=seed)
        known = sp.KnownSites(reports, modification=modification, species=species)
        options["known"] = options["known"] + known if options else known
    if ppm := draw(st.sampled_from([None, 0.1, 5000])):
        options["abundance"] = {"TEST_HUMAN": ppm}
    place = draw(st.integers(0, len(protein) - 1))
    new = draw(st.sampled_from(ALPHABET.replace(protein[place], "")))
    return protein, options, place, new


@settings(max_examples=30, deadline=None, derandomize=True)
@given(cases())
def test_table_ranks_plot_and_variants_agree(case):
    protein, options, place, new = case
    table = sp.predict_sites({NAME: protein}, **options)
    ranked = table.sort_values("rank").set_index("position")
    scores, called = ranked["probability_if_modified"], ranked["predicted"]
    assert (ranked["probability"] <= scores).all()
    assert scores.is_monotonic_decreasing
    assert called.is_monotonic_decreasing

    ax = sp.plotting.plot_protein_scores(table, "P00001", ax=Figure().subplots())
    lines = {line.get_label(): dict(line.get_xydata().tolist()) for line in ax.lines}
    red, others = lines.get("Above threshold", {}), ["Below", "Hard to observe"]
    assert red == scores[called].to_dict()
    assert lines.get(others[0], {}) | lines.get(others[1], {}) == scores[~called].to_dict()
    assert (scores >= lines.get("Threshold", {0: np.inf})[0]).tolist() == called.tolist()
    is_above = scores >= lines["Threshold if modified"][0]
    assert is_above.tolist() == ranked["predicted_if_modified"].tolist()
    assert [text.get_text() for text in ax.texts] == [f"K{at}" for at in ranked.index[:3]]

    changed = sp.predict_sites({NAME: protein[:place] + new + protein[place + 1 :]}, **options)
    effects = sp.variant_effects({NAME: protein}, f"{protein[place]}{place + 1}{new}", **options)
    notes = effects.loc[effects["lysine"] == "near", "note"]
    assert (notes.str.contains("published") == ("known" in options)).all()
    for when, sites in {"before": table, "after": changed}.items():
        sites = sites.set_index("position").reindex(effects["position"])
        expected = pytest.approx(sites["probability_if_modified"].tolist(), rel=1e-4, nan_ok=True)
        assert effects[f"score_{when}"].tolist() == expected
        for call in ("predicted", "predicted_if_modified"):
            assert effects[f"{call}_{when}"].tolist() == sites[call].eq(True).tolist()


def test_an_abundance_for_no_protein_is_refused():
    with pytest.raises(ValueError, match="none of these proteins"):
        sp.variant_effects({NAME: "MAEKAAR"}, "A2G", abundance={"P99999": 5})
