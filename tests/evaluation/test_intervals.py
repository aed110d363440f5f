"""The error rates of intervals and p-values, by simulation, from one protein upwards."""

import numpy as np
import pandas as pd
import pytest
from helpers import small_succpred
from scipy.stats import beta, norm
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold

import succpred as sp

QUICK = {"baseline": False, "n_bootstrap": 0}


def simulated(n_proteins, separation, seed, n_tools=12):
    """Evaluate tools that are equally good, on proteins of uneven sizes."""
    rng = np.random.default_rng(seed)
    protein = np.arange(n_proteins).repeat(2 + rng.lognormal(2.7, 0.5, n_proteins).astype(int))
    y = rng.random(len(protein)) < 0.15
    y[np.unique(protein, return_index=True)[1]] = True
    tools = {f"tool {n}": rng.normal(size=len(y)) + separation * y for n in range(n_tools)}
    options = {"groups": protein, "thresholds": dict.fromkeys(tools, 1.0), "n_bootstrap": 200}
    return sp.evaluate(tools, np.zeros((len(y), 1)), y, baseline=False, **options)


@pytest.mark.parametrize("n_proteins", [1, 2, 3, 4])
def test_too_few_proteins_get_a_note_instead_of_intervals(n_proteins):
    X, y = sp.datasets.make_sites(n_proteins, prevalence=0.4)
    tools = dict(zip("ab", np.random.default_rng(0).random((2, len(y))), strict=True))
    result = sp.evaluate(tools, X, y, baseline=False, n_bootstrap=50)
    assert result.low.isna().all(axis=None)
    assert result.high.isna().all(axis=None)
    assert "[" not in repr(result)
    assert "no intervals or p-values: too few proteins" in repr(result)
    with pytest.warns(UserWarning, match="too few proteins"):
        differences = result.differences()
    assert differences[["low", "high", "p_value"]].isna().all(axis=None)
    assert np.isfinite(differences.difference["a", "auroc"])


def test_the_effective_number_of_proteins_depends_on_where_the_sites_are():
    X, y = sp.datasets.make_sites(30, prevalence=0.4)
    scores, number = np.random.default_rng(0).random(len(y)), pd.factorize(X.protein)[0]
    assert sp.evaluate(scores, X, y, baseline=False).low.auroc.notna().all()
    assert sp.evaluate(scores, X, y * (number < 3), baseline=False).low.auroc.isna().all()
    result = sp.evaluate(number == 0, X, y, baseline=False)
    assert list(result.low.columns[result.low.isna().all()]) == ["precision"]
    assert "no interval or p-value for precision:" in result.notes[-1]


@pytest.mark.filterwarnings("ignore:There are no intervals")
@pytest.mark.parametrize(("n_proteins", "separation"), [(7, 0), (7, 2.5), (12, 1), (30, 2.5)])
def test_p_values_and_intervals_have_their_nominal_error_rates(n_proteins, separation):
    auroc = norm.cdf(separation / np.sqrt(2))
    truth = {"sensitivity": norm.sf(1 - separation), "specificity": norm.cdf(1), "auroc": auroc}
    truth = pd.Series(truth | {"within_protein_auroc": auroc})
    misses, p_values = [], []
    for seed in range(10):
        result = simulated(n_proteins, separation, seed)
        low, high = result.low[truth.index], result.high[truth.index]
        misses.append(((low > truth) | (high < truth)).where(low.notna()))
        p_values.append(result.differences().p_value.dropna())
    misses, p_values = pd.concat(misses).astype(float), pd.concat(p_values)
    assert misses.count().min() >= 60
    assert misses.mean().max() < 0.11
    assert misses.mean().mean() < 0.07
    assert 0.01 < (p_values < 0.05).mean() < 0.07


def test_a_perfect_score_gets_clopper_and_pearsons_interval():
    X, y = sp.datasets.make_sites(12, prevalence=0.2)
    result = sp.evaluate(y, X, y, baseline=False, n_bootstrap=50)
    assert result.low.sensitivity.item() == pytest.approx(beta.ppf(0.025, y.sum(), 1))
    assert result.low.specificity.item() == pytest.approx(beta.ppf(0.025, (1 - y).sum(), 1))
    assert (result.high == 1).all(axis=None)


def test_cross_validated_intervals_cover_chance():
    """The folds' errors are correlated, so an uncorrected bootstrap misses one time in six."""
    rng, misses = np.random.default_rng(0), []
    for _ in range(100):
        X, y = rng.normal(size=(120, 5)), np.arange(120) % 2
        result = sp.evaluate(RidgeClassifier(), X, y, cv=StratifiedKFold(2), n_bootstrap=100)
        misses.append(not result.low.auroc.item() < 0.5 < result.high.auroc.item())
    assert np.mean(misses) < 0.1


@pytest.mark.parametrize(("n_groups", "cv", "possible"), [(2, 5, 1), (3, 3, 1), (3, 2, 3)])
def test_no_split_is_listed_twice(n_groups, cv, possible, sites):
    X, y = sites
    groups = pd.factorize(X.protein)[0] % n_groups
    with pytest.warns(UserWarning, match=f"Ran {possible} of 4 repeats"):
        result = sp.evaluate(small_succpred(), X, y, groups=groups, cv=cv, n_repeats=4, **QUICK)
    assert len(result.by_repeat) == result.by_repeat.auroc.nunique() == possible
    assert len(result.by_fold) == possible * min(cv, n_groups)


def test_groups_of_unequal_sizes_are_reshuffled(sites):
    X, y = sites
    groups = np.sqrt(pd.factorize(X.protein)[0]).astype(int)
    result = sp.evaluate(small_succpred(), X, y, groups=groups, cv=2, n_repeats=3, **QUICK)
    assert result.by_repeat.auroc.nunique() == 3
