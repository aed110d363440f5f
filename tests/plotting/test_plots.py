import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import random_protein, small_ifs, small_succpred
from matplotlib import pyplot
from sklearn.metrics import make_scorer, matthews_corrcoef
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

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
    for plot in (plotting.plot_ifs_curve, plotting.plot_convergence):
        assert plot(model).get_ylabel() == "Cross-validated F-measure"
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


def test_shuffled_labels_leave_the_map_and_the_logo_blank(sites):
    X, y = sites[0], np.random.default_rng(0).permutation(sites[1])
    heatmap, logo = plotting.plot_enrichment(X, y), plotting.plot_motifs(sp.find_motifs(X, y))
    assert not heatmap.images[0].get_array().any()
    assert not logo.patches
    assert heatmap.texts[0].get_text() == logo.texts[0].get_text() != ""


def test_each_letter_of_the_logo_is_as_tall_as_its_excess(sites):
    motifs = sp.find_motifs(*sites).query("log2_ratio > 0").sort_values("offset")
    boxes = [patch.get_path().get_extents() for patch in plotting.plot_motifs(motifs).patches]
    assert [round((box.x0 + box.x1) / 2) for box in boxes] == [-2, -1, 1, 2]
    excess = 100 * (motifs["share"] - motifs["expected_share"])
    assert [box.height for box in boxes] == pytest.approx(excess.tolist(), rel=0.06)


def test_the_study_is_drawn_above_the_published_ones(sites):
    check = sp.check_study(*sites)
    shares = plotting.plot_study_check(check).collections[1].get_offsets()[:, 0]
    assert shares[:2].tolist() == check.table.loc["either", ["share", "lysines"]].tolist()
    assert shares[2] == check.published["share"].max()
    assert (
        len(plotting.plot_study_check(sp.check_study(*sites, protease="lys-c")).get_yticks()) == 2
    )
    with pytest.raises(ValueError, match="Not applicable"):
        plotting.plot_study_check(sp.check_study(*sites, protease="glu-c"))


def scored(positions):
    table = pd.DataFrame({"protein": "sp|P1|A", "position": positions, "observable": True})
    scores = np.linspace(0.5, 0.4, len(positions))
    return table.assign(probability=scores, predicted=scores > 0.45)


@pytest.mark.parametrize("size", [None, (3.5, 2.5)])
@pytest.mark.parametrize(
    "positions", [[263, 275, 256, 442], [1, 2, 3, 9000], [1, 998, 999, 1000], range(400, 440)]
)
def test_labels_touch_neither_each_other_nor_the_frame(positions, size):
    ax = size and pyplot.subplots(figsize=size)[1]
    ax = plotting.plot_protein_scores(scored(positions), top=40, regions={"A": (1, 9)}, ax=ax)
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) == len(positions)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    inside = ax.get_window_extent().padded(-2)
    assert all(inside.contains(*box.min) and inside.contains(*box.max) for box in boxes)


def test_reports_regions_and_the_threshold_share_the_axis():
    table = scored([10, 20, 30]).assign(
        reported=[True, False, True],
        other_modifications=["", "acetylation; malonylation", "acetylation"],
    )
    table.attrs["threshold"] = 0.45
    options = {"marks": {"$Mine^$": [20]}, "regions": {"Repeats": [(1, 8), (40, 90)]}}
    ax = plotting.plot_protein_scores(table, "a", **options)
    names = {tick.get_position()[1]: tick.get_text() for tick in ax.get_yticklabels()}
    marked = [line.get_data() for line in ax.lines if line.get_marker() == "D"]
    assert {names[y[0]]: list(x) for x, y in marked} == {
        "Reported": [10, 30],
        "Acetylation": [20, 30],
        "Malonylation": [20],
        r"\$Mine^\$": [20],
    }
    bars = [path.get_extents().intervalx.tolist() for path in ax.collections[-1].get_paths()]
    assert bars == [[0.5, 8.5], [39.5, 90.5]]
    assert ax.get_xlim()[1] > 90
    assert [line.get_ydata()[0] for line in ax.lines if line.get_label() == "Threshold"] == [0.45]
    for options in ({"regions": {"A": (9, 1)}}, {"regions": {"A": "1-9"}}, {"label": [11]}):
        with pytest.raises(ValueError, match=r"first and a last|no lysine"):
            plotting.plot_protein_scores(table, **options)


@pytest.mark.parametrize("best", [0, 0.013, 0.41, 0.599, 0.601, 1])
def test_the_ticks_reach_the_best_score(best):
    ticks = plotting.plot_protein_scores(scored([1, 2]).assign(probability=[0, best])).get_yticks()
    assert ticks[0] == 0 <= best <= ticks[-1] <= 1


def test_neighbouring_marks_stay_apart():
    ax = plotting.plot_protein_scores(scored([5, 1500]), marks={"Close": [704, 700, 702, 730]})
    ax.figure.canvas.draw()
    (line,) = (line for line in ax.lines if line.get_marker() == "D")
    points = ax.transData.transform(line.get_xydata()) * 72 / ax.figure.dpi
    assert line.get_xdata().tolist() == [700, 702, 704, 730]
    assert min(np.hypot(*(a - b)) for a, b in combinations(points, 2)) > line.get_markersize()


@pytest.mark.parametrize(
    ("reported", "rows"), [([None, None], []), ([False, False], ["Reported (2019 sources)"])]
)
def test_the_published_row_is_omitted_if_no_source_covers_the_protein(reported, rows):
    table = scored([10, 20]).assign(reported=pd.array(reported, dtype="boolean"))
    table.attrs["published_until"] = 2019
    names = [tick.get_text() for tick in plotting.plot_protein_scores(table).get_yticklabels()]
    assert [name for name in names if "Reported" in name] == rows


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "accuracy"),
        ({"scoring": "roc_auc"}, "AUROC"),
        ({"scoring": make_scorer(matthews_corrcoef)}, "MCC"),
        ({"scoring": sp.specificity_scorer}, "specificity"),
        ({"scoring": ["f1", "average_precision"], "refit": "average_precision"}, "AUPRC"),
    ],
)
def test_the_axis_names_the_metric(options, name):
    X, y = np.random.default_rng(0).random((20, 2)), [0, 1] * 10
    search = GridSearchCV(GaussianNB(), {"var_smoothing": [0.1, 1]}, cv=2, **options).fit(X, y)
    ax = plotting.plot_convergence(search)
    assert ax.get_ylabel() == f"Cross-validated {name}"
    assert ax.lines[1].get_ydata()[-1] == search.best_score_


def test_the_ablation_is_drawn_as_its_table_has_it():
    columns = {"auroc": [0.2, -0.01], "auprc": [0.1, 0.3], "auroc_std": 0.02, "auprc_std": 0.05}
    table = pd.DataFrame(columns, ["a", "b"])
    for metric, widths in {"auroc": [-0.01, 0.2], "auprc": [0.1, 0.3]}.items():
        ax = plotting.plot_encoder_importance(table, metric=metric)
        assert [bar.get_width() for bar in ax.patches] == widths
        assert metric.upper() in ax.get_xlabel()
        spread = np.ptp(ax.collections[0].get_segments()[0][:, 0])
        assert spread == pytest.approx(2 * columns[f"{metric}_std"])
    with pytest.raises(TypeError, match="encoder_importances"):
        plotting.plot_encoder_importance(sp.make_succpred())


def test_encoders_are_named_in_words(sites):
    class NetCharge(sp.OneHotWindow):
        pass

    encoders = [sp.ProteinComposition(), sp.CKSAAP(), NetCharge(flank=1), NetCharge(flank=2)]
    model = small_succpred(encoders=encoders).fit(*sites)
    explanation = sp.explain_sites(sites[0][:1], model)
    table = sp.encoder_importances(model, *sp.datasets.make_sites(10, random_state=1), n_repeats=1)
    for ax in (plotting.plot_encoder_importance(table), plotting.plot_explanation(explanation)):
        names = sorted(tick.get_text() for tick in ax.get_yticklabels())
        assert names == ["CKSAAP", "Net charge 1", "Net charge 2", "Protein composition"]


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


def test_the_pretrained_networks_importance_is_not_labelled_gain():
    by_offset = sp.plotting.plot_position_importance(sp.load_pretrained())
    assert by_offset.get_ylabel() == "Fraction of the model's importance"
