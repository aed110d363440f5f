"""The API reference in docs/api/ has every public name once, in a table and in full."""

import importlib.util
import inspect
import pkgutil
import re
import runpy
from collections import Counter

import pytest
from helpers import ROOT, require

import succpred as sp

PAGES = sorted((ROOT / "docs/api").glob("*.md"))


def entries(page):
    return re.findall(r"^::: (\S+)", page.read_text(encoding="utf-8"), re.M)


def test_every_public_name_is_on_exactly_one_page():
    public = {
        f"{package.__name__}.{name}"
        for package in (sp, sp.datasets, sp.plotting)
        for name in package.__all__
        if not inspect.ismodule(getattr(package, name))
    }
    counts = Counter(name for page in PAGES for name in entries(page))
    assert "succpred.SitePipeline" in public
    assert public - set(counts) == set()
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_summary_tables_list_the_entries_of_their_page(page):
    rows = re.findall(r"^\| \[`\S+`\]\(#(\S+)\) \| \S", page.read_text(encoding="utf-8"), re.M)
    assert rows == entries(page)
    for path in rows:
        package, _, name = path.rpartition(".")
        assert name in pkgutil.resolve_name(package).__all__


@pytest.fixture(scope="module")
def extensions():
    require(importlib.util.find_spec("griffe"), "the dev extra")
    return runpy.run_path(str(ROOT / "docs/theme/docstrings.py"))


def test_see_also_becomes_a_list_of_links(extensions):
    entries = "AAC, fetch_hasan : Two of ours,\n    on two lines.\nsklearn.svm.SVC"
    assert extensions["linked_entries"](entries).splitlines() == [
        "- [`AAC`][succpred.AAC], [`fetch_hasan`][succpred.datasets.fetch_hasan]: Two of ours,",
        "    on two lines.",
        "- `sklearn.svm.SVC`",
    ]


def test_inherited_methods_lead_to_a_public_base(extensions):
    inherited = extensions["inherited_methods"]
    assert re.search(r"`fit`, .*`transform`.* from \[`SiteEncoder`\]", inherited(sp.PSSMBigram))
    assert "`predict`" in inherited(sp.SitePipeline)
    assert "`fit`" not in inherited(sp.SitePipeline)
    assert "scikit-learn's `SelectorMixin`" in inherited(sp.IncrementalFeatureSelector)
    assert inherited(sp.KnownSites) == ""
