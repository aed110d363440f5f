import sys

import numpy as np
import pytest
from helpers import random_protein, small_ifs
from matplotlib import pyplot

import succpred as sp
from succpred import plotting


@pytest.fixture(autouse=True)
def rendered():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def test_plots_of_a_fitted_model(sites):
    model = small_ifs().fit(*sites)
    curve = plotting.plot_ifs_curve(model).lines[0]
    assert np.array_equal(curve.get_ydata(), model["select"].cv_results_["mean_test_score"])
    assert plotting.plot_convergence(model).lines[1].get_ydata()[-1] == model[-1].best_score_
    bars = plotting.plot_encoder_importance(model).patches
    assert sum(bar.get_width() for bar in bars) == pytest.approx(1)
    places = [bar.get_center()[0] for bar in plotting.plot_position_importance(model).patches]
    assert set(np.round(places)) <= {-2, -1, 0, 1, 2}
    with pytest.raises(ValueError, match="fitted IncrementalFeatureSelector"):
        plotting.plot_ifs_curve(small_ifs())


@pytest.mark.parametrize("plot", [plotting.plot_roc, plotting.plot_precision_recall])
def test_curves_go_on_the_given_axes(plot, sites):
    X, y = sites
    result = sp.evaluate({"right": y, "wrong": 1 - y}, X, y, baseline=False, n_bootstrap=0)
    ax = pyplot.subplots()[1]
    assert plot(result, ax=ax) is ax
    assert ax.get_legend_handles_labels()[1][0] == "right (1.000)"


def test_enrichment_shows_the_motif(sites):
    ax = plotting.plot_enrichment(*sites, flank=3)
    ratios = ax.images[0].get_array()
    assert [ax.get_yticklabels()[ratios[:, at].argmax()].get_text() for at in (1, 2, 4, 5)] == list(
        "EDWY"
    )


def test_plots_of_one_protein():
    proteins = {"$A^$": random_protein(200), "B": "MK"}
    table = sp.predict_sites(proteins)
    labels = [text.get_text() for text in plotting.plot_protein_scores(table, "$A^$").texts]
    assert labels == [f"K{position}" for position in sp.predict_sites(proteins, top=3).position[:3]]
    with pytest.raises(ValueError, match="Name one"):
        plotting.plot_protein_scores(table)
    explanation = sp.explain_sites(sp.lysine_sites(proteins))
    heights = [
        bar.get_height() for bar in plotting.plot_explanation(explanation, 2, by="residue").patches
    ]
    assert heights == explanation.by_residue.iloc[2].tolist()
    assert len(plotting.plot_explanation(explanation).patches) == explanation.by_encoder.shape[1]


def test_the_missing_extra_names_its_command(sites, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ImportError, match=r"\.\[plot\]"):
        patch.setitem(sys.modules, "matplotlib.pyplot", None)
        plotting.plot_enrichment(*sites)
