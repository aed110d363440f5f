"""Measure the error rates of `evaluate`'s confidence intervals and p-values, by simulation.

    python examples/benchmarks/error_rates.py [trials]

Two equally good tools are compared. At most 5% of the 95% intervals should miss the true value, and
at most 5% of the p-values should be under 0.05.
"""

import sys
import warnings

import numpy as np
import pandas as pd

import succpred as sp

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 100
# The distance between the two classes' mean scores, for AUROCs of about 0.5, 0.8 and 0.95.
SEPARATIONS = [0, 1.4, 2.6]
random = np.random.default_rng(0)


def evaluated(n_proteins: int, separation: float, n_bootstrap: int = 400) -> sp.Evaluation:
    """Score two equally good tools. Proteins differ in size, prevalence and each tool's skill."""
    while True:
        sizes = 2 + random.lognormal(3, 0.7, n_proteins).astype(int)
        protein = np.arange(n_proteins).repeat(sizes)
        y = random.random(len(protein)) < random.beta(2, 14, n_proteins)[protein]
        if 0 < y.sum() < len(y):
            break
    tools = {}
    for name in "ab":
        shift, skill = random.normal([[0], [separation]], 0.4, (2, n_proteins))[:, protein]
        tools[name] = random.normal(shift + skill * y)
    options = {"thresholds": dict.fromkeys(tools, 1.0), "n_bootstrap": n_bootstrap}
    return sp.evaluate(tools, np.zeros((len(y), 1)), y, groups=protein, **options)


warnings.filterwarnings("ignore", "There (is|are) no interval")
truths = {s: evaluated(4000, s, 0).table.drop(columns="status").mean() for s in SEPARATIONS}
for n_proteins in (1, 2, 3, 5, 8, 12, 20, 50):
    misses, p_values = [], []
    for trial in range(TRIALS):
        separation = SEPARATIONS[trial % len(SEPARATIONS)]
        result, truth = evaluated(n_proteins, separation), truths[separation]
        low, high = result.low, result.high
        misses.append(((low > truth) | (high < truth)).astype(float).where(low.notna()))
        p_values.append(result.differences()["p_value"])
    misses, p_values = pd.concat(misses), pd.concat(p_values).dropna()
    print(
        f"{n_proteins} proteins: {misses['auroc'].notna().mean():.0%} get an AUROC interval. "
        f"Of all intervals {misses.mean(axis=None):.1%} miss, and of all p-values "
        f"{(p_values < 0.05).mean():.1%} are under 0.05.",
        flush=True,
    )
