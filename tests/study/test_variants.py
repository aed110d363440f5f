import numpy as np
import pandas as pd
import pytest
from helpers import small_succpred
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import succpred as sp

# The last 60 residues of human PDHA1, where R378 is R48 and K385 is K55.
TAIL = "SVEELKEIDVEVRKEIEDAAQFATADPEPPLEELGYHIYSSDPPFEVRGANQWIKFKSVS"


def scores(sequence, model):
    X = sp.lysine_sites({"any": sequence})
    return dict(zip(X["position"], model.predict_proba(X)[:, 1], strict=True))


def test_a_lost_cleavage_site_is_distinguished_from_a_change_of_context():
    model = sp.load_pretrained()
    table = sp.variant_effects(TAIL, ["R48H", "W53A"]).set_index(["variant", "position"])
    row = table.loc["R48H", 55]
    assert (row["cause"], row["peptide_before"]) == ("harder to see", "GANQWIKFK")
    assert (row["observable_before"], row["observable_after"]) == (True, False)
    assert row["score_before"] == pytest.approx(scores(TAIL, model)[55])
    assert row["score_after"] == pytest.approx(scores(TAIL.replace("VRG", "VHG"), model)[55])
    change = row["score_after"] - row["score_before"]
    assert row["from_cuts"] + row["from_neighbours"] == pytest.approx(change)
    assert row["from_cuts"] < 0.7 * change < 0
    assert table.loc["R48H"].index.tolist() == [14, 55, 57]  # K14 is far, but shares the cut
    row = table.loc["W53A", 55]
    assert (row["cause"], row["from_cuts"], row["note"][:4]) == ("other neighbours", 0, "Weak")


def test_lysines_lost_and_gained():
    table = sp.variant_effects(TAIL, ["K55R", "T24K"]).set_index(["variant", "position"])
    lost, gained = table.loc["K55R", 55], table.loc["T24K", 24]
    assert (lost["lysine"], lost["peptide_after"], gained["lysine"]) == ("lost", "", "gained")
    assert np.isnan([lost["score_after"], gained["score_before"]]).all()
    assert min(lost["score_before"], gained["score_after"]) > 0
    assert table.loc[("K55R", 57), "from_cuts"] == 0  # R is cut as K was
    assert table.loc[("T24K", 14), "cause"] == "easier to see"


def test_a_multiple_mutant_is_one_variant():
    model, mutant = sp.load_pretrained(), TAIL.replace("VRG", "VHG").replace("FKS", "FRS")
    table = sp.variant_effects(TAIL, "R48H/K57R")
    for text in ["K57R/R48H", "r48h + k57r", "p.[Arg48His;Lys57Arg]", "p.R48H/p.K57R"]:
        pd.testing.assert_frame_equal(sp.variant_effects(TAIL, text), table)
    assert table["variant"].tolist() == ["R48H/K57R"] * 3
    table = table.set_index("position")
    assert table["lysine"].to_dict() == {14: "near", 55: "near", 57: "lost"}
    row = table.loc[55]
    assert row["score_before"] == pytest.approx(scores(TAIL, model)[55])
    assert row["score_after"] == pytest.approx(scores(mutant, model)[55])
    alone = sp.variant_effects(TAIL, "R48H").set_index("position")
    assert row["from_cuts"] == pytest.approx(alone.loc[55, "from_cuts"])  # K57R keeps its cut
    both = sp.variant_effects(TAIL, "K55R/K57R/T24K").set_index("position")["lysine"]
    assert both[both != "near"].to_dict() == {24: "gained", 55: "lost", 57: "lost"}


def test_a_proline_blocks_cleavage():
    table = sp.variant_effects(TAIL, "G49P").set_index("position")
    assert table.loc[55, "cause"] == "harder to see"


def test_any_model_and_its_protease(sites):
    model = small_succpred(protease="glu-c").fit(*sites)
    row = sp.variant_effects(TAIL, "R48H", model=model).set_index("position").loc[55]
    assert (row["peptide_after"], row["cause"]) == ("VHGANQWIKFKSVS", "other neighbours")
    model = make_pipeline(sp.OneHotWindow(flank=2), LogisticRegression()).fit(*sites)
    row = sp.variant_effects(TAIL, "F56W", model=model).set_index("position").loc[55]
    assert row["from_neighbours"] > 0.2  # W follows the lysine in the planted motif


def test_every_way_to_write_a_variant(monkeypatch):
    proteins = {"sp|P08559|ODPA_HUMAN": TAIL, "other": "MAKA"}
    expected = sp.variant_effects(proteins, {"sp|P08559|ODPA_HUMAN": "R48H"})
    for text in [" r48h ", "p.R48H", "p.Arg48His", "p.(Arg48His)", "ARG48HIS"]:
        given = pd.DataFrame({"protein": ["P08559"], "variant": [text]})
        pd.testing.assert_frame_equal(sp.variant_effects(proteins, given), expected)
    for name in ["ODPA_HUMAN", "odpa_human", "p08559", "sp|P08559"]:
        pd.testing.assert_frame_equal(sp.variant_effects(proteins, {name: "R48H"}), expected)
    monkeypatch.setattr("succpred.study._variants._BATCH_RESIDUES", 1)
    both = sp.variant_effects(proteins, {"other": ["M1A", "A4K"], "P08559": ["R48H"]})
    pd.testing.assert_frame_equal(both.tail(3).reset_index(drop=True), expected)
    for variants in ([], "A2G"):
        assert sp.variant_effects({"no lysine": "MAAAWAA"}, variants).dtypes.equals(expected.dtypes)


@pytest.mark.parametrize(
    ("variants", "cause"),
    [
        ("K48H", "residue 48 of sequence is R, not K"),
        ("R47H", "first methionine"),
        ("R48H/K56R", "residue 56 of sequence is F, not K"),
        ("R48H/R48A", "one residue twice"),
        *((text, "multiple mutant as") for text in ["R48H/", "R48H, K57R", "p.[R48H];[K57R]"]),
        ("R480H", "run from 1 to 60"),
        ("S0A", "run from 1 to 60"),
        *((text, "not a change of one") for text in ["R48*", "R48del", "R48R", "R48X", "48", None]),
        ({"P1": "R48H"}, "P1 is not among the proteins"),
        (pd.DataFrame({"change": ["R48H"]}), "columns protein and variant"),
    ],
)
def test_bad_variants(variants, cause):
    with pytest.raises(ValueError, match=cause):
        sp.variant_effects(TAIL, variants)


def test_several_proteins_need_names():
    with pytest.raises(ValueError, match="name the protein of each variant"):
        sp.variant_effects({"A": TAIL, "B": "MK"}, "R48H")


def test_a_protein_model_is_refused():
    with pytest.raises(ValueError, match="protein"):
        sp.variant_effects(TAIL, "R48H", model=sp.load_protein_model())


def test_the_note_mentions_published_sites_only_if_the_model_uses_them():
    protein = {"A": "MSVIKMTDLDLAGKRVFIRADLNVPVKDGKVTSDARIRASLPTIELALKQGAK"}
    known = sp.KnownSites(sp.lysine_sites(protein))
    notes = [
        "".join(sp.variant_effects(protein, "V26A", known=known, modification=name).note)
        for name in ("succinylation", "acetylation")
    ]
    assert ["published sites" in note for note in notes] == [True, False]
