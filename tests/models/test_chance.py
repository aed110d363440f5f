import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

import succpred as sp


@pytest.mark.parametrize(
    "make",
    [
        sp.make_success,
        sp.make_ifs_lightgbm,
        sp.make_succpred,
        sp.make_detectability_baseline,
        sp.make_protein_model,
    ],
)
def test_default_pipelines_score_at_chance_on_shuffled_labels(make):
    X, y = sp.datasets.make_sites(60, prevalence=0.3)
    shuffled = np.random.default_rng(0).permutation(y)
    scores = cross_val_score(make(), X, shuffled, cv=sp.ProteinKFold(2), scoring="roc_auc")
    assert scores.mean() == pytest.approx(0.5, abs=0.08)  # three standard errors
