import numpy as np
import pandas as pd
import pytest
from helpers import ALPHABET, mutated, random_protein

import succpred as sp
from succpred.sites import positive_mask
from succpred.splitting import known_groups


def table(**changes):
    columns = {"protein": ["A", "A", "B"], "position": [2, 5, 1], "sequence": ["MKAAK"] * 2 + ["K"]}
    return pd.DataFrame(columns | changes, index=[10, 11, 12])


def test_windows_pad_past_each_terminus():
    M, K, A = map(ALPHABET.index, "MKA")
    assert sp.windows(table(), 2).tolist() == [
        [20, M, K, A, A],
        [A, A, K, 20, 20],
        [20, 20, K, 20, 20],
    ]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_any_string_type_and_row_subset_will_do(dtype):
    X = table().astype({"sequence": dtype, "position": float}).assign(note="ignored")
    assert np.array_equal(sp.windows(X.iloc[[2, 0]], 3), sp.windows(table(), 3)[[2, 0]])


@pytest.mark.parametrize(
    "wrap",
    [list, tuple, np.array, pd.Series, lambda p: pd.DataFrame({"peptide": p}), lambda p: np.c_[p]],
)
def test_peptides_in_any_container_with_any_padding(wrap):
    assert np.array_equal(sp.windows(wrap(["-mkaa", "AAK__", "XXKXX"]), 2), sp.windows(table(), 2))


def test_peptides_of_mixed_widths_are_trimmed():
    assert np.array_equal(sp.windows(["AAMKAAE", "MKA"], 1), sp.windows(["MKA"] * 2, 1))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (table(position=[2, 4, 1]), "Row 11 .*position 4 of A is A, not K"),
        (table(position=[2, 6, 1]), "Row 11 .*out of range"),
        (table(position=[2, 5, 0]), "Row 12 .*out of range"),
        (table(position=[2.5, 5, 1]), "Row 10 .*not a whole number"),
        (table(position=[2, None, 1]), "Row 11 .*position is missing"),
        (table(protein=["A", "A", None]), "Row 12 .*protein is missing"),
        (table(sequence=["MKAAK", None, "K"]), "Row 11 .*sequence is missing"),
        (table(sequence=["MKAAK", "MKAAK", "K1"]), "Row 12 .*'1' at position 2"),
        (table().drop(columns="position"), "no columns named position"),
        (["AKA", "AAA"], "Row 1 .*centre of AAA is not K"),
        (["AKA", "AKAA"], "Row 1 .*odd length"),
        (["AKA", None], "Row 1 .*missing"),
        (["AKA", "AKé"], "Row 1 .*'é'"),
        (["K" * 301], "whole proteins"),
        (np.zeros((3, 4)), "must be a DataFrame"),
    ],
)
def test_bad_sites_are_named(X, message):
    with pytest.raises(ValueError, match=message):
        sp.CKSAAP(flank=1).fit(X)


def test_a_path_is_not_sites():
    with pytest.raises(TypeError, match="lysine_sites"):
        sp.windows("proteins.fasta", 1)


@pytest.mark.parametrize("y", [[0, 1], [-1, 1], [False, True], [0.0, 1.0]])
def test_usual_labels(y):
    assert positive_mask(y).tolist() == [False, True]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1], "only one class"),
        ([1, None, 0], "Row 1 of y"),
        ([0, 1, 2], "two classes"),
        ([1, 2, 2], "fit on y == 1"),
        (["succinylated", "unmodified", "unmodified"], "fit on y == 'succinylated'"),
    ],
)
def test_bad_labels(y, message):
    with pytest.raises(ValueError, match=message):
        sp.make_success().fit(table(), y)


def test_indexer_joins_copies_and_keeps_columns():
    X = sp.lysine_sites({"A": "MKAK", "B": "MKE", "copy": "MKAK"}).assign(extra=1.0)
    indexed = sp.SiteIndexer().fit_transform(X)
    groups = known_groups(indexed)
    assert groups[0] == groups[1] == groups[3] != groups[2]
    pd.testing.assert_frame_equal(indexed, X)


def test_label_proteins_finds_other_versions_but_not_homologues():
    proteome = {str(n): random_protein(300, n) for n in range(8)}
    proteome["paralogue"] = mutated(proteome["0"], 0.01)
    known = {"0": proteome["0"], "1": proteome["1"][1:], "2": proteome["2"][25:]}
    X = sp.lysine_sites(known | {"relative": mutated(proteome["3"], 0.08)})
    with pytest.warns(UserWarning, match="sites outside the proteome"):
        proteins, y = sp.label_proteins(proteome, X, np.ones(len(X)))
    assert proteins.protein[y == 1].tolist() == ["0", "1", "2"]
