import io

import pandas as pd
import pytest
from helpers import random_protein, small_succpred
from matplotlib.figure import Figure

import succpred as sp

PROTEIN = {"A": random_protein(200) + "A" * 300}


def drawn(table):
    return sp.plotting.plot_protein_scores(table, ax=Figure().subplots())


def test_the_axis_and_the_title_survive_a_csv_file():
    table = sp.predict_sites(PROTEIN, modification="acetylation", top=3)
    for given in (table, pd.read_csv(io.StringIO(table.to_csv()))):
        ax = drawn(given)
        assert 500 < ax.get_xlim()[1] < 520
        assert ax.get_title("left") == "A: acetylation"


def test_two_modifications_are_not_drawn_as_one():
    tables = [sp.predict_sites(PROTEIN, modification=name) for name in ("Ksucc", "Kac")]
    with pytest.raises(ValueError, match="scores of acetylation and succinylation"):
        drawn(pd.concat(tables))


def test_without_a_protein_model_predicted_if_modified_is_coloured(sites):
    model = small_succpred(modification="lactylation").fit(*sites)
    with pytest.warns(UserWarning, match="No protein model"):
        table = sp.predict_sites(sites[0]["sequence"][0], model=model)
    lines = {line.get_label(): line.get_data() for line in drawn(table).lines}
    called = table.loc[table["predicted_if_modified"], "position"]
    assert lines["Above threshold"][0].tolist() == called.tolist()
    assert lines["Threshold"][1][0] == model[-1].threshold_


def test_the_plots_of_a_model_name_its_modification():
    model = sp.load_pretrained(modification="malonylation")
    explanation = sp.explain_sites(sp.lysine_sites(PROTEIN), model)
    for plot, given in [
        (sp.plotting.plot_explanation, explanation),
        (sp.plotting.plot_position_importance, model),
    ]:
        assert plot(given, ax=Figure().subplots()).get_title("right") == "Malonylation"
