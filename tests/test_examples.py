"""The scripts that draw the manual's pictures run, on small synthetic data, and draw them all."""

import inspect
import re
import runpy

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, small_ifs, small_success, small_succpred
from matplotlib import pyplot
from PIL import Image

import succpred as sp

DRAW_MANUAL = runpy.run_path(str(ROOT / "examples/draw_manual.py"))
PICTURES = DRAW_MANUAL["PICTURES"]
PAPER_SCRIPT = "papers/ifs_lightgbm.py"
SPECIES = np.array(["Escherichia coli", "Saccharomyces cerevisiae"])


@pytest.fixture
def small_inputs(monkeypatch, tmp_path):
    """Replace the downloads by synthetic sites, and the slow models by small ones."""
    X, y = sp.datasets.make_sites(120, length=100, prevalence=0.3)
    X["species"] = SPECIES[pd.factorize(X["protein"])[0] % 2]
    known = sp.KnownSites(X, y, modification="succinylation", year=2020)

    def download(name, result):
        signature = inspect.signature(getattr(sp.datasets, name))

        def fetch(*arguments, **options):
            signature.bind(*arguments, **options)
            return result

        monkeypatch.setattr(sp.datasets, name, fetch)

    def shrink(name, make_small):
        def make(**options):
            with monkeypatch.context() as patch:  # `make_small` calls the real function
                patch.setattr(sp, name, real)
                return make_small(**options)

        real = getattr(sp, name)
        monkeypatch.setattr(sp, name, make)

    for name in ("fetch_plmd", "fetch_cplm", "fetch_dbptm"):
        download(name, (X, y))
    download("fetch_known_sites", known)
    shrink("make_ifs_lightgbm", small_ifs)
    shrink("make_success", small_success)
    shrink("make_succpred", small_succpred)
    monkeypatch.setattr("sys.argv", [""])
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.mark.parametrize("script", [name for name in PICTURES if name != PAPER_SCRIPT])
def test_script_draws_its_pictures(script, small_inputs, tmp_path):
    runpy.run_path(str(ROOT / "examples" / script))
    assert sorted(path.name for path in tmp_path.glob("*.png")) == sorted(PICTURES[script])


def test_the_quick_part_of_the_papers_script_draws(small_inputs, monkeypatch, tmp_path):
    """Its other parts are slow, and need the papers extra."""
    monkeypatch.setattr("sys.argv", ["", "kinds"])
    script = runpy.run_path(str(ROOT / "examples" / PAPER_SCRIPT), run_name="__main__")
    assert (tmp_path / "ifs_feature_kinds.png").exists()
    assert set(DRAW_MANUAL["ARGUMENTS"][PAPER_SCRIPT]) <= set(script["PARTS"])


def test_redrawing_writes_a_picture_with_a_palette(tmp_path):
    DRAW_MANUAL["draw"]("undersampling_figure.py", tmp_path)
    with Image.open(tmp_path / "undersampling.png") as picture:
        assert picture.mode == "P"


def test_every_picture_is_drawn_by_a_script_is_shown_and_is_small():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    shown = {
        (page.parent / path).resolve()
        for page in pages
        for path in re.findall(r"!\[[^\]]*\]\((\S+?)\)", page.read_text(encoding="utf-8"))
    }
    images = DRAW_MANUAL["IMAGES"]
    drawn = {images / name for names in PICTURES.values() for name in names}
    assert shown == drawn == set(images.iterdir())
    assert [path.name for path in drawn if path.stat().st_size > 60_000] == []


def test_every_plot_has_a_picture():
    page = (ROOT / "docs/plots.md").read_text(encoding="utf-8")
    illustrated = set()
    for script, pictures in PICTURES.items():
        if all(f"(images/{name})" in page for name in pictures):
            source = (ROOT / "examples" / script).read_text(encoding="utf-8")
            illustrated.update(re.findall(r"sp\.plotting\.(plot_\w+)", source))
    assert illustrated == {name for name in sp.plotting.__all__ if name.startswith("plot_")}
    assert [name for name in illustrated if f"`{name}(" not in page] == []
