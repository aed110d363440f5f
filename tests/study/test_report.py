import copy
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
from helpers import random_protein, require_program
from matplotlib.figure import Figure

import succpred as sp
import succpred.study
from succpred.sites import as_sites

MARKUP = "<b>x</b><script>document.title='run'</script>&amp;$a^$\"'"


@pytest.fixture(scope="module")
def report():
    X, y = sp.datasets.make_sites(30, prevalence=0.3)
    X["protein"], X["species"] = MARKUP + X["protein"], "Mus musculus"
    known = sp.KnownSites(X, y * (X.index < 100), species="Mus musculus", pubmed=123456)
    known += sp.KnownSites(X, X.index >= 200, modification="acetylation")
    X.attrs = {"left_out": {f"rows of {MARKUP}": 1234}, "dropped": (f"{MARKUP} K7",)}
    X.attrs["genes"] = tuple((name, f"{MARKUP}gene") for name in X["protein"].unique()[1:])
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


def test_the_studys_own_sites(report):
    sites, X = report.sites, report.X[report.y]
    assert sites.index.tolist() == [7] * len(X)
    assert sites[["protein", "position"]].equals(X[["protein", "position"]])
    assert sites["window"].tolist() == as_sites(X).peptides(15, "_")
    scores = report.evaluation.scores["this study's model"][report.y]
    assert sites["succpred_score"].equals(scores)
    is_published = np.flatnonzero(report.y) < 100
    assert sites["reported"].tolist() == is_published.tolist()
    assert sites["papers"].tolist() == np.where(is_published, "123456", "").tolist()
    has_gene = X["protein"] != report.X["protein"].iloc[0]
    assert sites["gene"].tolist() == np.where(has_gene, f"{MARKUP}gene", "").tolist()
    assert report.missed["gene"].isin([f"{MARKUP}gene", ""]).all()


@pytest.mark.parametrize(
    ("options", "is_covered"),
    [({"species": "mouse"}, True), ({"species": "human"}, False), ({"modification": "Kla"}, False)],
)
def test_sites_are_not_called_unpublished_if_no_source_covers_them(options, is_covered):
    X, y = sp.datasets.make_sites(8)
    known = sp.KnownSites(X[:20], species="Mus musculus")
    known += sp.KnownSites(X[-5:], species="Homo sapiens", modification="acetylation")
    report = sp.study_report(X, y, known=known, **options)
    assert report.overlap.sum()[["sites", "other_lysines"]].tolist() == [y.sum(), (1 - y).sum()]
    assert report.sites["reported"].notna().tolist() == [is_covered] * y.sum()
    assert ("Published" in report.overlap.index) == is_covered
    for text in (report.to_html(), repr(report)):
        assert ("Not in the sources" in text) == is_covered
        assert ("cannot tell what is published" in text) != is_covered


def test_a_suspect_studys_reports_are_counted_apart():
    X = sp.lysine_sites({f"P{n}": random_protein(300, n) for n in range(80)})
    y = np.array([w[0] in "KR" or w[2] == "P" for w in as_sites(X).peptides(1)])
    in_sound_study = X["protein"].isin(["P0", "P1", "P2"]).to_numpy()
    known = sp.KnownSites(X, y, species="rat", pubmed=1)
    known += sp.KnownSites(X, in_sound_study, species="human", pubmed=2)
    known += sp.KnownSites(["FIRADLNVPVKDGKVTSDARI"], species="mouse")
    seen = y & (X["protein"].str[1:].astype(int) % 2 == 0)
    report = sp.study_report(X, seen, known=known, species="mouse")
    counts = report.overlap["sites"]
    assert counts["Published in a relative"] == (seen & in_sound_study).sum() > 0
    assert counts["In a relative, only by a suspect study"] == (seen & ~in_sound_study).sum()
    assert "in a homologue (suspect study)</td>" in report.to_html()
    assert "Published in a homologue</th>" in report.to_html()

    known = sp.KnownSites(X, y, modification="acetylation") + sp.KnownSites(X[~y][:1])
    counts = sp.study_report(X[:100], y[:100], known=known).overlap["sites"]
    assert counts["With another modification, only by a suspect study"] == y[:100].sum()
    assert counts["Published with another modification"] == 0


def test_the_tables_join_back_to_the_rows_of_x(sites):
    order = np.random.default_rng(0).permutation(len(sites[1]))
    X, y = sites[0].rename(lambda row: f"row {row}").iloc[order], sites[1][order]
    report = sp.study_report(X, y, modification="Kac")
    for table, label in [(report.sites, 1), (report.missed, 0)]:
        assert set(table.index) == set(X.index[y == label])
        assert table[["protein", "position"]].equals(X.loc[table.index, ["protein", "position"]])
    assert report.evaluation.scores.index.equals(X.index)
    for table in (report.sites, report.missed, report.motifs):
        assert set(table["modification"]) == {"acetylation"}
    for figure in report.figures().values():
        assert "Acetylation" in map(figure.axes[0].get_title, ["left", "right"])


def test_the_sites_are_a_supplement_that_can_be_read_again(tmp_path):
    protein = {"P1": "MSVIKMTDLDLAGKRVFIRADLNVPVKDGKVTSDARIRASLPTIELALKQGAK"}
    peptides = ["ADLNVPVK(succ)DGK", "ADLNVPVK(succ)DGKVTSDAR", "MTDLDLAGK(succ)R"]
    listed = pd.DataFrame(
        {"protein": "P1", "peptide": peptides, "localization prob": [0.8, 0.97, 1]}
    )
    X, y = sp.read_sites(listed, protein)
    sites = sp.study_report(X, y).sites
    assert sites.loc[:, "position":"localization_probability"].to_numpy().tolist() == [
        [14, "succinylation", "MTDLDLAGKR", 9, "identified", 1.0],
        [27, "succinylation", "ADLNVPVKDGKVTSDAR", 8, "identified", 0.97],
    ]
    assert sites.filter(like="score").columns.tolist() == ["succpred_score"]
    sites.to_csv(tmp_path / "sites.csv", index=False)
    again = sp.read_sites(tmp_path / "sites.csv", protein)
    assert again[0].equals(X)
    assert again[1].tolist() == y.tolist()

    plain = sp.study_report(*sp.read_sites(sites[["protein", "position"]], protein)).sites
    assert plain["peptide"].tolist() == ["MTDLDLAGKR", "ADLNVPVKDGK"]
    assert plain["position_in_peptide"].tolist() == [9, 8]
    assert set(plain["peptide_source"]) == {"in silico"}
    assert plain["localization_probability"].isna().all()


def test_a_count_of_one_is_singular():
    X = sp.lysine_sites({"A": "MSVIAMTDLDLAGKRVFIRADLNVPV"})
    known = sp.KnownSites(X)
    X.attrs = {"lysines_in_doubt": 1, "left_out": {"rejected matches": 1, "reverse hits": 2}}
    page = " ".join(sp.study_report(X, [1], known=known).to_html().split())
    assert "There is 1 site among 1 lysine of 1 protein." in page
    assert "<li>1 rejected match</li><li>2 reverse hits</li>" in page
    assert not re.search(r"\b1 (lysines|sites|proteins|reports)", page)


def test_the_sources_are_as_recent_as_those_of_the_studys_species():
    X, y = sp.datasets.make_sites(8)
    known = sp.KnownSites(X[:20], species="Mus musculus", year=2016)
    known += sp.KnownSites(X[-3:], species="Oryza sativa", year=2025)
    said = sp.study_report(X, y, known=known).sources
    assert "20 reports of succinylation in Mus musculus. The newest source is from 2016" in said
    said = sp.study_report(X[20:-3], y[20:-3], known=known, species="rice").sources
    assert "3 reports of succinylation in Oryza sativa" in said


def test_the_map_of_enrichment_has_the_verdict_of_the_check():
    X, y = sp.datasets.make_sites(100)
    X.attrs["peptide_end"] = list(X.loc[y == 1, ["protein", "position"]].itertuples(False, None))
    assert sp.check_study(X, y).suspect
    ax = sp.plotting.plot_enrichment(X, y, ax=Figure().add_subplot())
    assert "Suspect" in ax.get_title("left")


def test_a_suspect_study_says_so_in_its_motifs_and_its_model(tmp_path):
    X = sp.lysine_sites({f"P{n}": random_protein(300, n) for n in range(80)})
    y = np.array([w[0] in "KR" or w[2] == "P" for w in as_sites(X).peptides(1)])
    report = sp.study_report(X, y)
    found = set(
        report.motifs.query("log2_ratio > 0")[["offset", "residue"]].itertuples(False, None)
    )
    assert found == {(-1, "K"), (-1, "R"), (1, "P")}
    with pytest.warns(UserWarning, match="Suspect study"):
        pd.testing.assert_frame_equal(sp.find_motifs(report.X, y), report.motifs)
    logo = report.figures()["motifs"].axes[0]
    for ax in (logo, sp.plotting.plot_enrichment(X, y, ax=logo.figure.add_subplot())):
        assert "Suspect" in ax.get_title("left")
    assert "Suspect study: its sites follow" in report.to_html()
    sp.save_model(report.model, tmp_path / "model")
    with pytest.warns(UserWarning, match="failed its check. Suspect: 100% of"):
        sp.predict_sites(random_protein(50), model=sp.load_model(tmp_path / "model"))


def test_a_report_that_was_pickled_with_fewer_parts_opens(report):
    old = copy.copy(report)
    for name in ("sources", "coverage", "methods", "_published", "_proteome", "sites"):
        vars(old).pop(name, None)
    old = pickle.loads(pickle.dumps(old))
    assert old.sites.equals(report.sites.loc[:, :"succpred_score"])
    assert "Published with another" in old.to_html()


def test_a_notebook_gets_an_html_fragment(report):
    fragment, page = report._repr_html_(), report.to_html()
    assert "<html" not in fragment
    assert fragment[fragment.index("<main") :].strip() in page


def small_studies():
    X, y = sp.datasets.make_sites(30)
    peptides = np.array(as_sites(X).peptides(3))
    return {
        "this study has them in only 1": (X[:3], [0, 1, 0], "trypsin"),
        "this study has none": (X[y == 1], y[y == 1], "glu-c"),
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


# This page loads the report in a frame of a given width, and records how it was rendered.
INSPECTOR = """<!DOCTYPE html><meta charset="utf-8"><pre></pre><script>
function inspect(page) {
  const all = selector => [...page.querySelectorAll(selector)];
  all("details").forEach(part => part.open = true);
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    heading: page.querySelector("h1").innerText,
    rows: all(".lysines tr").length - 1,
    cut: all(".scroll").filter(box => box.scrollWidth > box.clientWidth ||
                                      box.scrollHeight > box.clientHeight + 1).length,
    vectors: all("a[download$='.svg'][href^='data:image/svg+xml']").length,
    sections: all("h2").length,
    items: all("li").map(item => item.textContent),
    best: all("table").pop().rows[1].cells[1].innerText,
    foreign: all("script, link, iframe, :is([href], [src]):not([href^=data], [src^=data])").length,
    drawn: all("img").map(image => image.naturalWidth > 0),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
}</script><iframe width="%d" onload="inspect(this.contentDocument)" srcdoc="%s"></iframe>"""


@pytest.mark.parametrize("width", [390, 1200])
def test_the_page_in_a_browser(report, width, tmp_path):
    require_program("chromium")
    report.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    inspector = INSPECTOR % (width, html.escape(page))
    (tmp_path / "inspector.html").write_text(inspector, encoding="utf-8")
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
        "rows": 100,
        "cut": 0,
        "vectors": 4,
        "sections": 7,
        "items": [f"1,234 rows of {MARKUP}", f"{MARKUP} K7"],
        "best": report.missed["protein"].iloc[0],
        "foreign": 0,
        "drawn": [True] * 4,
        "overflow": 0,
    }


def test_known_sites_of_another_kind_are_refused():
    with pytest.raises(TypeError, match=r"known must be a KnownSites.*got bool"):
        sp.study_report(*sp.datasets.make_sites(5), known=True)


@pytest.mark.parametrize(
    "function",
    [
        sp.check_study,
        sp.find_motifs,
        sp.rank_missed_sites,
        sp.study_report,
        sp.study.why_no_model,
        sp.plotting.plot_enrichment,
    ],
)
def test_labels_in_another_order_are_refused(function, sites):
    with pytest.raises(ValueError, match="another order"):
        function(sites[0], pd.Series(sites[1])[::-1])


def test_a_small_studys_threshold_is_not_learned_from_overfitted_scores():
    X, y = sp.datasets.make_sites(60, prevalence=0.15, signal=0.25)
    calls = sp.study_report(X, y).evaluation.calls["this study's model"]
    assert calls.mean() > 0.7 * y.mean()
