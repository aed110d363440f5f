import pickle
import runpy

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, random_protein, real_data

import succpred as sp
from succpred.sites import as_sites


@pytest.fixture(scope="module")
def lysines():
    X = sp.lysine_sites({f"P{n}": random_protein(400, n) for n in range(150)})
    windows = pd.Series(as_sites(X).peptides(1))
    return X, (windows.str[0].isin(["K", "R"]) | (windows.str[2] == "P")).to_numpy()


def drawn(chance, size):
    return np.random.default_rng(0).random(size) < chance


def test_every_form_of_a_study_gets_its_verdict(lysines):
    X, skipped = lysines
    peptides = np.array(as_sites(X).peptides(10))
    for chance, verdict in [(0.15, "ordinary"), (0.1 + 0.4 * skipped, "suspect")]:
        y = drawn(chance, len(X))
        named = np.where(y, "succinyl", "unmodified")
        checks = [
            sp.check_study(X, y),
            sp.check_study(X[y]),
            sp.check_study(X, named, pos_label="succinyl"),
            sp.check_study(peptides, y),
            sp.check_study(peptides[y], np.ones(y.sum())),
        ]
        for check in checks:
            assert (check.verdict, check.suspect) == (verdict, verdict == "suspect")
            assert check.table.loc["either", "share"] == skipped[y].mean()
            assert ("possible cause" in repr(check)) == check.suspect
        pd.testing.assert_frame_equal(checks[0].table, checks[1].table)
    assert pickle.loads(pickle.dumps(check)).summary().equals(check.summary())


def test_the_background_is_the_observable_lysines_of_proteins_with_a_site():
    # In A, K9 is before P in a peptide of 12 residues, and the last lysine is a peptide of 1.
    X = sp.lysine_sites({"A": "MAAAAAAAKPARAAAAAAAKAARK", "B": "MAAAAAAAKPAR"})
    table = sp.check_study(X, X["position"] == 24).table
    assert table["lysines"].tolist() == [0.5, 0, 0.5]
    assert table["share"].tolist() == [0, 1, 1]


def test_it_says_when_it_cannot_judge(lysines):
    X, skipped = lysines
    for y in (skipped & (X.index < 150), np.zeros(len(X))):
        check = sp.check_study(X, y)
        assert not check.suspect
        assert "Too few sites to judge" in check._repr_html_()
    check = sp.check_study(X, skipped, protease="glu-c")
    assert (check.suspect, check.published.empty) == (False, True)
    assert repr(check) == (
        "Not applicable: this check is about missed cleavages at lysine, and glu-c does not cleave "
        "at\nlysine."
    )


@pytest.mark.parametrize(("step", "verdict"), [(2, "suspect"), (20, "ordinary")])
def test_sites_on_a_last_residue_are_counted(lysines, step, verdict):
    X, y = lysines[0].copy(), drawn(0.15, len(lysines[0]))
    ends = X.loc[y, ["protein", "position"]][::step]
    X.attrs["peptide_end"] = tuple(ends.itertuples(index=False, name=None))
    check = sp.check_study(X, y)
    assert (check.verdict, check.table["count"].iloc[-1]) == (verdict, len(ends))
    assert f"{len(ends)} of {y.sum()} sites" in check.message
    windows = X.assign(peptide=as_sites(X).peptides(10))[["peptide"]]  # keeps the attrs
    assert sp.check_study(windows, y).verdict == "ordinary"
    assert sp.check_study(X, y, protease="lys-n").table.index.tolist() == ["before K"]


def test_the_lung_succinylome_is_suspect_and_its_acetylome_is_not():
    table = pd.read_csv(real_data("studies/mouse_lung_PXD049146.tsv.gz"), sep="\t")
    verdicts = table.groupby("modification")["window"].agg(lambda w: sp.check_study(w).verdict)
    assert verdicts.to_dict() == {"Acetylation": "ordinary", "Succinylation": "suspect"}


def test_of_the_species_in_plmd_only_rat_is_suspect():
    real_data("known/plmd")
    plmd = sp.datasets.fetch_plmd()
    studies = plmd.data.assign(y=plmd.target).groupby("species", observed=True)
    assert [name for name, X in studies if sp.check_study(X, X["y"]).suspect] == [
        "Rattus norvegicus"
    ]


def test_the_published_figures_are_those_of_their_recipe(sites):
    real_data("known/dbptm")
    recipe = runpy.run_path(str(ROOT / "examples/recipes/published_studies.py"))
    published = sp.check_study(*sites).published
    pd.testing.assert_frame_equal(published, recipe["published_studies"]())
    verdicts = published.drop_duplicates(["pubmed", "species"])["verdict"]
    assert verdicts.value_counts().to_dict() == {"ordinary": 16, "suspect": 1}
