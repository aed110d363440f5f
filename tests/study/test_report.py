import html
import json
import os
import pickle
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import require_program

import succpred as sp
from succpred.sites import as_sites

MARKUP = "<b>x</b><script>document.title='run'</script>&amp;$a^$\"'"


@pytest.fixture(scope="module")
def report():
    X, y = sp.datasets.make_sites(30, prevalence=0.3)
    X["protein"] = MARKUP + X["protein"]
    known = sp.KnownSites(X, y * (X.index < 100), species="Mus musculus")
    known += sp.KnownSites(X, X.index >= 200, modification="acetylation")
    X.attrs = {"left_out": {f"rows of {MARKUP}": 1234}, "dropped": (f"{MARKUP} K7",)}
    X = X.set_axis([7] * len(X))  # as after pd.concat
    return sp.study_report(X, y * (np.arange(len(y)) % 5 > 0), known=known, title=MARKUP)


def test_the_parts_are_those_of_their_functions(report):
    X, y = report.X, report.y
    assert report.check.message == sp.check_study(X, y).message
    pd.testing.assert_frame_equal(report.motifs, sp.find_motifs(X, y))
    assert report.evaluation.table.index.tolist() == [
        "this study's model",
        "detectability baseline",
    ]
    assert report.evaluation.table["auroc"].iloc[0] > 0.7
    assert len(report.missed) == (~y).sum()
    assert report.missed["reported"].sum() == report.overlap.loc["Published", "other_lysines"] > 0
    assert report.overlap["sites"].tolist() == [
        y[:100].sum(),
        0,
        0,
        y[200:].sum(),
        y[100:200].sum(),
    ]
    assert "D at -1" in repr(pickle.loads(pickle.dumps(report)))


def test_a_notebook_gets_the_page_without_its_frame(report):
    fragment, page = report._repr_html_(), report.to_html()
    assert "<html" not in fragment
    assert fragment[fragment.index("<main") :].strip() in page


def small_studies():
    X, y = sp.datasets.make_sites(30)
    peptides = np.array(as_sites(X).peptides(3))
    return {
        "and these are in 1": (X[:3], [0, 1, 0], "trypsin"),
        "and there are none": (X[y == 1], y[y == 1], "glu-c"),
        "peptides of 21 residues": (peptides, y, "lys-n"),
        "sites in 15 proteins": (X, 0 * y, "trypsin"),
    }


@pytest.mark.parametrize("why", small_studies())
def test_a_study_too_small_for_a_model_gets_the_rest(why):
    X, y, protease = small_studies()[why]
    report = sp.study_report(X, y, protease=protease)
    assert report.evaluation is report.missed is None
    page = html.unescape(report.to_html())
    assert why in page
    assert report.check.message in page
    assert why in repr(report)
    with pytest.raises(ValueError, match=why):
        _ = report.model


# The report stands in a frame as wide as a phone, and this page writes down what became of it.
INSPECTOR = """<!DOCTYPE html><meta charset="utf-8"><pre></pre><script>
function inspect(page) {
  const all = selector => [...page.querySelectorAll(selector)];
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    heading: page.querySelector("h1").innerText,
    sections: all("h2").length,
    items: all("li").map(item => item.textContent),
    best: all("table").pop().rows[1].cells[1].innerText,
    foreign: all("script, link, iframe, [href], [src]:not([src^='data:'])").length,
    drawn: all("img").map(image => image.naturalWidth > 0),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
}</script><iframe width="420" onload="inspect(this.contentDocument)" srcdoc="%s"></iframe>"""


def test_the_page_in_a_browser(report, tmp_path):
    require_program("chromium")
    report.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    (tmp_path / "inspector.html").write_text(INSPECTOR % html.escape(page), encoding="utf-8")
    flags = ["--headless", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}"]
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags += [f"--disable-{feature}" for feature in quiet]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        shutil.which("chromium"),
        *flags,
        "--dump-dom",
        (tmp_path / "inspector.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()
    assert json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1])) == {
        "title": MARKUP,
        "heading": MARKUP,
        "sections": 6,
        "items": [f"1,234 rows of {MARKUP}", f"{MARKUP} K7"],
        "best": report.missed["protein"].iloc[0],
        "foreign": 0,
        "drawn": [True] * 4,
        "overflow": 0,
    }


def test_known_sites_of_another_kind_are_refused():
    with pytest.raises(TypeError, match=r"known must be a KnownSites.*got bool"):
        sp.study_report(*sp.datasets.make_sites(5), known=True)
