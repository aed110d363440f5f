import numpy as np
import pandas as pd
import pytest
from helpers import ALPHABET, random_protein, real_data
from scipy.special import gammaln, logsumexp
from scipy.stats import hypergeom

import succpred as sp
from succpred.sites import as_sites, site_peptides
from succpred.sites._exact_test import stratified_log_p


def favoured(motifs):
    return set(motifs.query("log2_ratio > 0")[["offset", "residue"]].itertuples(False, None))


def test_the_planted_motif_is_found_in_proteins_and_peptides(sites):
    X, y = sites
    for form in (X, as_sites(X).peptides(7)):
        assert favoured(sp.find_motifs(form, y)) == {(-2, "E"), (-1, "D"), (1, "W"), (2, "Y")}


def test_shuffled_labels_give_no_motif(sites):
    X, y = sites
    rng = np.random.default_rng(0)
    assert [len(sp.find_motifs(X, rng.permutation(y))) for _ in range(10)] == [0] * 10


def test_one_stratum_gives_fishers_test_and_holms_correction():
    rng = np.random.default_rng(0)
    letters = rng.choice(list("ACDEFGHW"), (400, 21))  # no cuts
    letters[:, 10] = "K"
    y = rng.random(400) < np.where(letters[:, 11] == "W", 0.6, 0.2)
    cells = sp.find_motifs(list(map("".join, letters)), y, flank=2, alpha=1)
    having = letters[:, 11] == "W"
    tail = hypergeom.sf((having & y).sum() - 1, 400, having.sum(), y.sum())
    assert len(cells) == 80
    assert cells.loc[0, ["offset", "residue", "count"]].tolist() == [1, "W", (having & y).sum()]
    assert cells.loc[0, ["expected", "p_value", "adjusted_p"]].tolist() == pytest.approx(
        [having.mean() * y.sum(), 2 * tail, 160 * tail], rel=1e-6
    )


def test_p_values_have_no_floor():
    rng = np.random.default_rng(0)
    letters = rng.choice(list("ACDEFGHW"), (4000, 21))
    letters[:, 10] = "K"
    y = np.arange(4000) < 1000
    letters[:900, 11], letters[:450, 9] = "W", "D"
    motifs = sp.find_motifs(list(map("".join, letters)), y, flank=1).set_index(
        ["offset", "residue"]
    )
    for offset, residue in [(1, "W"), (-1, "D")]:
        having = letters[:, 10 + offset] == residue
        tail = hypergeom.logsf((having & y).sum() - 1, 4000, having.sum(), 1000)
        expected = (tail + np.log(2)) / np.log(10)
        assert motifs.log10_p[offset, residue] == pytest.approx(expected, abs=1e-6)
    assert motifs.index[0] == (1, "W")
    assert motifs.log10_p[1, "W"] < -400
    assert 0 < motifs.p_value[-1, "D"] < motifs.adjusted_p[-1, "D"] < 1e-100


@pytest.mark.parametrize("seed", range(6))
def test_the_stratified_test_equals_a_convolution_on_the_log_scale(seed):
    rng = np.random.default_rng(seed)
    total = rng.integers(1, [3, 10, 40, 600])
    having, drawn = rng.integers(0, total + 1), rng.integers(1, total + 1)
    log_pmf = np.zeros(1)
    for size, m, n in zip(total, having, drawn, strict=True):
        terms = np.full((n + 1, len(log_pmf) + n), -np.inf)
        for k in range(n + 1):
            terms[k, k : k + len(log_pmf)] = log_pmf + hypergeom.logpmf(k, size, m, n)
        log_pmf = np.logaddexp.reduce(terms)
    for count in np.flatnonzero(np.isfinite(log_pmf)):
        tail = min(logsumexp(log_pmf[: count + 1]), logsumexp(log_pmf[count:]))
        found = stratified_log_p(count, having, drawn, total, gammaln(np.arange(601) + 1))
        assert found == pytest.approx(min(tail + np.log(2), 0), abs=1e-8)


@pytest.mark.parametrize("protease", ["trypsin", "glu-c"])
def test_detectability_bias_is_not_reported_as_a_motif(protease):
    X = sp.lysine_sites({f"P{n}": random_protein(500, n) for n in range(300)})
    peptides = site_peptides(as_sites(X), protease)
    y = peptides.observable & (as_sites(X).offset - peptides.start > 2)
    assert sp.find_motifs(X, y, protease=protease).empty
    assert not sp.find_motifs(X, y, protease="asp-n").empty


@pytest.mark.filterwarnings("ignore:Suspect study")
@pytest.mark.parametrize(
    ("protease", "offset", "odds"),
    [
        ("trypsin", -1, {"K": 3, "R": 6}),
        ("trypsin", -1, {"K": 6, "R": 3}),
        ("trypsin", -1, {"K": 0.5, "R": 0.05}),
        ("lys-c", -1, {"K": 4}),
        ("lys-n", 1, {"K": 4}),
    ],
)
def test_an_adjacent_cleavage_site_is_a_motif_only_if_enriched(protease, offset, odds):
    X = sp.lysine_sites({f"P{n}": random_protein(500, n) for n in range(400)})
    beside = pd.Series([window[1 + offset] for window in as_sites(X).peptides(1)])
    y = np.random.default_rng(0).random(len(X)) < 0.12 * beside.map(odds).fillna(1)
    motifs = sp.find_motifs(X, y, flank=1, protease=protease)
    assert favoured(motifs) == {(offset, residue) for residue in odds if odds[residue] > 1}
    assert len(motifs) == len(favoured(motifs))


def test_the_composition_of_abundant_proteins_is_not_reported_as_a_motif():
    rng = np.random.default_rng(0)
    alphabets = [list(ALPHABET + "AAAAA" * (n % 2)) for n in range(200)]
    X = sp.lysine_sites({str(n): "".join(rng.choice(a, 600)) for n, a in enumerate(alphabets)})
    y = rng.random(len(X)) < np.where(X["protein"].astype(int) % 2, 0.5, 0.05)
    assert sp.find_motifs(X, y).empty
    assert not sp.find_motifs(as_sites(X).peptides(10), y).empty


def test_copies_of_a_protein_add_no_evidence():
    X, y = sp.datasets.make_sites(20, signal=0)
    assert sp.find_motifs(pd.concat([X] * 20), np.tile(y, 20)).empty


def test_e_coli_favours_acids_after_the_site_unless_shuffled():
    real_data("known/plmd")
    plmd = sp.datasets.fetch_plmd()
    rows = (plmd.data["species"] == "Escherichia coli").to_numpy()
    X, y = plmd.data[rows], plmd.target[rows]
    assert {(1, "D"), (2, "D")} <= favoured(sp.find_motifs(X, y, flank=3))
    assert sp.find_motifs(X, np.random.default_rng(0).permutation(y), flank=3).empty


def test_bad_arguments(sites):
    for options, cause in [({"alpha": 5}, "alpha"), ({"flank": 0}, "1 or more")]:
        with pytest.raises(ValueError, match=cause):
            sp.find_motifs(*sites, **options)
    with pytest.raises(ValueError, match="only one class"):
        sp.find_motifs(["AAKAA"], [1])
