"""The examples in the README, the manual and the notebook run."""

import doctest
import importlib.util
import re
import runpy

import pytest
from helpers import ROOT, real_data, require, require_program
from matplotlib import pyplot

import succpred as sp

# A comment just above a block says what it needs beyond the test extra.
BLOCK = re.compile(r"(?:<!-- needs: (\w+) -->\n+)?```python\n(.*?)```", re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.fixture
def user_files(tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    X, y = sp.datasets.make_sites(150, length=100, prevalence=0.3)
    fasta = "".join(f">{n}\n{s}\n" for n, s in dict(X[["protein", "sequence"]].to_numpy()).items())
    for name in ("proteins.fasta", "uniprot_sprot.fasta"):
        (tmp_path / name).write_text(fasta)
    X.loc[(y == 1) & (X.index < 0.5 * len(y)), ["protein", "position"]].to_csv(
        "sites.csv", index=False
    )
    yield
    pyplot.close("all")


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")  # Dask's own
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, user_files):
    names = {"__name__": "example"}
    for need, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if need in ("mmseqs", "psiblast"):
            require_program(need)
        compiled = compile(code, page.name, "exec")
        if need not in ("download", "cluster"):
            exec(compiled, names)


def test_the_readme_shows_the_real_table():
    result = doctest.testfile(str(ROOT / "README.md"), module_relative=False, encoding="utf-8")
    assert result.attempted > result.failed == 0


def test_worked_examples(user_files, capsys, monkeypatch):
    runpy.run_path(ROOT / "examples/choose_lysines.py")
    monkeypatch.setattr("sys.argv", ["", "sites.csv", "proteins.fasta"])
    runpy.run_path(str(ROOT / "examples/new_succinylome.py"))
    output = capsys.readouterr().out
    assert "Why K" in output
    assert "most likely to be sites" in output


@pytest.mark.filterwarnings("ignore")  # Jupyter's own
def test_notebook_on_a_small_sample(tmp_path):
    for name in ("hasan", "known/plmd", "benchmarks/lmsuccsite"):
        real_data(name)
    require(importlib.util.find_spec("nbclient"), "the dev extra")
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "examples/compare_models.ipynb", 4)
    settings = next(cell for cell in notebook.cells if cell.source.startswith("N_PROTEINS"))
    settings.source = "N_PROTEINS, N_TRAINING, N_FOLDS, N_ITER = 16, 30, 2, 1"
    nbclient.execute(notebook, cwd=tmp_path)
    assert any("detectability baseline" in str(cell.get("outputs")) for cell in notebook.cells)
