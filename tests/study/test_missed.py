import numpy as np
import pandas as pd
import pytest

import succpred as sp
from succpred.sites import as_sites
from succpred.study._subsampling import subsample_weights


def test_hidden_sites_come_first_whatever_the_order_or_labels(sites):
    X, y = sites
    seen = y * (X.index % 4 > 0)
    order = np.random.default_rng(0).permutation(len(y))
    labels = np.where(seen, "site", "unseen")[order]
    ranked = sp.rank_missed_sites(X.iloc[order], labels, pos_label="site")
    assert sorted(ranked.index) == X.index[seen == 0].tolist()
    assert ranked["position"].equals(X["position"][ranked.index])
    assert y[ranked.index[:10]].sum() >= 7  # chance would give 1
    assert ranked["rank"].tolist() == list(range(1, len(ranked) + 1))
    assert ranked["score"].is_monotonic_decreasing
    assert np.allclose(ranked.filter(like="from_").sum(axis=1), ranked["score"])


@pytest.mark.parametrize("as_peptides", [False, True])
def test_a_protein_with_many_sites_raises_the_scores_of_its_other_lysines(as_peptides):
    X, _ = sp.datasets.make_sites(30, length=300, signal=0)
    is_rich = X["protein"].str[-1].isin(["0", "1", "2"])
    y = np.random.default_rng(0).random(len(X)) < np.where(is_rich, 0.6, 0.1)
    if as_peptides:
        X = X[["protein"]].assign(peptide=as_sites(X).peptides(10))
    assert is_rich[sp.rank_missed_sites(X, y).index[:20]].all()


def test_neighbours_count_within_a_peptide_of_the_same_protein():
    proteins = {
        f"P{n}": "KAAAKAAAKAAR" + residue * 30 + "KAAK" for n, residue in enumerate("DEFGHI")
    }
    X = sp.lysine_sites(proteins)
    y = np.tile([1, 0, 0, 0, 1], 6)
    bonus = sp.rank_missed_sites(X, y)["from_neighbours"].sort_index()
    assert bonus.tolist() == [0.25, 0, 0.25] * 6
    y = np.tile([0, 0, 0, 0, 1], 6)
    assert sp.rank_missed_sites(X, y)["from_neighbours"][5] == 0


def test_bare_peptides_keep_their_index(sites):
    X, y = sites
    peptides = pd.Series(as_sites(X).peptides(10), X.index + 1000)
    ranked = sp.rank_missed_sites(peptides, y * (X.index % 4 > 0))
    assert y[ranked.index[:10] - 1000].sum() >= 7


def test_too_few_proteins_are_refused():
    with pytest.raises(ValueError, match="cannot fill 5 folds"):
        sp.rank_missed_sites(*sp.datasets.make_sites(3))


def test_the_weighted_subsample_represents_the_whole_study():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(30_000, 3))
    positive = rng.random(30_000) < 0.4 * (features[:, 0] > 1.3)
    weight, alike = subsample_weights(features, positive, 0), features[:, 0] > 1.5
    assert (weight[positive] == 1).all()
    assert (weight > 0).mean() < 0.5 < 0.9 < (weight[alike] > 0).mean()
    for rows in (alike, ~alike):
        assert weight[rows].sum() == pytest.approx(rows.sum(), rel=0.02)
