import numpy as np
import pandas as pd
import pytest
from helpers import mutated, random_protein, real_data, require_program

import succpred as sp
from succpred.splitting import row_groups


def fold_of(cv, X, y, **options):
    folds = np.full(len(X), -1)
    for number, (_, test) in enumerate(cv.split(X, y, **options)):
        folds[test] = number
    assert folds.min() == 0
    return pd.Series(folds)


def test_proteins_and_copies_stay_together_and_classes_are_even(sites):
    X, y = sites
    X, y = pd.concat([X, X.assign(protein=X.protein + "copy")], ignore_index=True), np.tile(y, 2)
    folds = fold_of(sp.ProteinKFold(4), X, y)
    assert folds.groupby(X.sequence.astype(str)).nunique().max() == 1
    assert np.abs(pd.Series(y).groupby(folds).mean() - y.mean()).max() < 0.03


def test_shuffle_is_seeded(sites):
    a, b, c = (fold_of(sp.ProteinKFold(shuffle=True, random_state=s), *sites) for s in (0, 0, 1))
    assert a.equals(b)
    assert not a.equals(c)


def test_groups_come_from_the_argument_and_else_from_the_columns(sites):
    X, y = sites
    cv, groups = sp.ProteinKFold(3), np.arange(len(y)) % 3
    by_argument, by_columns = fold_of(cv, X, y, groups=groups), fold_of(cv, X, y)
    assert by_argument.groupby(groups).nunique().max() == 1
    assert by_argument.groupby(X.protein).nunique().max() > 1
    assert by_columns.groupby(X.protein).nunique().max() == 1
    assert fold_of(cv, X[::-1], y[::-1])[::-1].tolist() == by_columns.tolist()

    numbers = sp.make_succpred(encoders=sp.PseAAC())[:2].fit_transform(X, y)
    with_names = numbers.assign(protein=X.protein)
    assert fold_of(cv, with_names, y).groupby(X.protein).nunique().max() == 1
    for blind in (numbers, numbers.to_numpy()):
        with pytest.raises(ValueError, match="pass groups="):
            cv.split(blind, y)


def test_peptides_are_grouped_by_their_protein():
    peptides = [f"{a}K{b}" for a in "ACDE" for b in "FGH"]
    X, y = pd.DataFrame({"protein": [p[0] for p in peptides], "peptide": peptides}), [0, 0, 1] * 4
    assert fold_of(sp.ProteinKFold(2), X, y).groupby(X.protein).nunique().max() == 1
    with pytest.warns(UserWarning, match="name no proteins"):
        folds = fold_of(sp.ProteinKFold(2), peptides * 2, y * 2)
    assert folds[:12].tolist() == folds[12:].tolist()
    with pytest.raises(ValueError, match="whole proteins"):
        sp.ProteinKFold(2, identity=0.3).split(X, y)


def test_too_few_proteins():
    with pytest.raises(ValueError, match="1 separate proteins cannot fill 2 folds"):
        sp.ProteinKFold(2).split(sp.lysine_sites({"A": "KKKK"}), [0, 1, 0, 1])


@pytest.fixture
def families():
    return {
        f"{family}_{member}": mutated(random_protein(200, family), 0.2, 100 + 10 * family + member)
        for family in range(6)
        for member in range(3)
    }


def test_homologues_stay_together(families):
    require_program("mmseqs")
    X = sp.lysine_sites(families)
    y, family = np.arange(len(X)) % 2, X.protein.str[0]
    assert fold_of(sp.ProteinKFold(3), X, y).groupby(family).nunique().max() > 1
    assert fold_of(sp.ProteinKFold(3, identity=0.3), X, y).groupby(family).nunique().max() == 1


def test_drop_homologues(families):
    require_program("mmseqs")
    X = sp.lysine_sites(families | {"tiny": "MKA"})
    kept, y = sp.drop_homologues(X, np.arange(len(X)), {"new": random_protein(200, 2), "t": "MKA"})
    assert set(kept.protein.str[0]) == set("01345")
    assert np.array_equal(y, kept.index)


def test_without_mmseqs_it_says_how_to_get_it(sites, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FileNotFoundError, match="apt install mmseqs2"):
        sp.ProteinKFold(identity=0.5).split(*sites)


def test_the_homology_search_is_cached(families, monkeypatch):
    require_program("mmseqs")
    X, cv = sp.lysine_sites(families), sp.ProteinKFold(3, identity=0.31)
    first = fold_of(cv, X, None)
    monkeypatch.setenv("PATH", "")
    assert fold_of(cv, X[::-1], None)[::-1].tolist() == first.tolist()


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s + "A",
        lambda s: s[1:],
        lambda s: "MHHHHHHSSGLVPRGSHK" + s[30:],
        lambda s: s[:100] + s[140:],
        lambda s: s[80:200],
        lambda s: mutated(s, 0.02),
        lambda s: random_protein(900, len(s) + ord(s[0]) * ord(s[1]) * ord(s[2])) + s,
    ],
    ids=["longer", "shorter", "tagged", "spliced", "fragment", "variant", "fusion"],
)
def test_near_duplicates_share_a_group(change):
    proteins = {str(n): random_protein(300, n) for n in range(12)}
    X = sp.lysine_sites(proteins | {f"{name}b": change(s) for name, s in proteins.items()})
    groups = pd.Series(row_groups(X))
    assert groups.nunique() == 12
    assert groups.groupby(X.protein.str.rstrip("b")).nunique().max() == 1


def test_groups_stay_small_on_the_human_proteome():
    X = sp.lysine_sites(real_data("proteomes/human_swissprot_2020.fasta.gz"))
    assert 1 < X.protein.groupby(row_groups(X)).nunique().max() < 50
