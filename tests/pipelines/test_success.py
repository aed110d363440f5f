"""Success on each balance of the classes."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_predict

import succpred as sp


@pytest.mark.parametrize("prevalence", [0.2, 0.5, 0.8])
@pytest.mark.parametrize("options", [{}, {"threshold": "paper"}, {"probability": True}], ids=str)
def test_it_calls_both_classes_whichever_is_the_majority(prevalence, options):
    (X, y), (X_new, y_new) = (
        sp.datasets.make_sites(120, length=100, prevalence=prevalence, random_state=seed)
        for seed in (0, 1)
    )
    model = sp.make_success(encoders=[sp.OneHotWindow(3)], **options).fit(X, y)
    assert balanced_accuracy_score(y_new, model.predict(X_new)) > 0.65


def test_swapping_the_labels_mirrors_the_scores(sites):
    """Wrappers encode text labels by their order, so the sites may arrive as class 0."""
    X, y = sites
    model, options = sp.make_success(flank=2), {"method": "decision_function"}
    folds = list(sp.ProteinKFold(2).split(X, y))
    usual = cross_val_predict(model, X, y, cv=folds, **options)
    text = cross_val_predict(model, X, np.where(y, "modified", "unmodified"), cv=folds, **options)
    np.testing.assert_allclose(-text, usual, atol=0.01)  # LIBSVM stops within its tolerance
