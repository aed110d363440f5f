import io

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_pdf import PdfPages

import succpred as sp


@pytest.fixture
def figure():
    yield sp.plotting.plot_protein_scores(sp.predict_sites("MSVIKMTDLDLAGKRVFIR")).figure
    pyplot.close("all")


def saved(figure, format):
    figure.savefig(file := io.BytesIO(), format=format)
    return file.getvalue()


def test_saved_figures_embed_truetype_fonts(figure):
    report = sp.study_report(*sp.datasets.make_sites(12))
    for drawn in [figure, *report.figures().values()]:
        assert b"/Type3" not in (pdf := saved(drawn, "pdf"))
        assert b"/FontFile2" in pdf
    assert b"/FontType 42" in saved(figure, "eps")
    assert matplotlib.rcParams["pdf.fonttype"] == 3


def test_a_file_of_several_pages_keeps_one_font_type(figure):
    with PdfPages(file := io.BytesIO()) as pages:
        pages.savefig(figure)
    assert b"/Type3" in file.getvalue()
    assert b"/FontFile2" not in file.getvalue()
