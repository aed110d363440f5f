"""A model that was trained on other proteins is refitted only if the user asks for that."""

import numpy as np
import pytest
from helpers import small_succpred
from sklearn.base import clone
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator

import succpred as sp
from succpred.models import load_proteome_model
from succpred.sites import as_sites

QUICK = {"baseline": False, "n_bootstrap": 0, "cv": 2}


@pytest.mark.filterwarnings("ignore:model may have been trained")  # the protein model has no record
@pytest.mark.parametrize("kind", ["site", "peptide", "proteome", "saved"])
def test_a_loaded_model_is_scored_as_it_is(kind, sites, tmp_path):
    X, y = sites
    if kind == "saved":
        other = sp.datasets.make_sites(20, random_state=1)
        sp.save_model(sp.make_succpred(cv=2).fit(*other), tmp_path / "model")
    model = {
        "site": sp.load_pretrained,
        "peptide": lambda: sp.load_pretrained("peptide"),
        "proteome": load_proteome_model,
        "saved": lambda: sp.load_model(tmp_path / "model"),
    }[kind]()
    X = as_sites(X).peptides(15) if kind == "peptide" else X
    result = sp.evaluate(model, X, y, **QUICK)
    assert result.table.status.item() == "as given"
    assert np.array_equal(result.scores["model"], model.predict_proba(X)[:, 1])
    assert "is scored as it is" in repr(result)


def test_a_fitted_model_with_no_record_of_its_proteins_is_refused(sites):
    with pytest.raises(ValueError, match=r"does not record.*FrozenEstimator\(model\)"):
        sp.evaluate(sp.load_protein_model(), *sites, **QUICK)


def test_a_model_fitted_on_the_evaluated_proteins_is_cross_validated(sites):
    X, y = sites
    expected = sp.evaluate(small_succpred(), X, y, **QUICK).scores
    for rows in (slice(None), slice(300)):
        result = sp.evaluate(small_succpred().fit(X[rows], y[rows]), X, y, **QUICK)
        assert result.scores.equals(expected)
        assert result.notes == ("model was already fitted, and was trained again from scratch.",)


def test_a_model_fitted_on_more_proteins_must_be_cloned(sites):
    X, y = sites
    model, rows = small_succpred().fit(X, y), X.protein.isin(X.protein.unique()[:30]).to_numpy()
    with pytest.raises(
        ValueError, match=r"None of these sites can be used for testing.*clone\(model\)"
    ):
        sp.evaluate(model, X[rows], y[rows], **QUICK)
    assert sp.evaluate(clone(model), X[rows], y[rows], **QUICK).table.status.item() == "refitted"
    split = sp.evaluate(model, X[rows], y[rows], test=(X[~rows], y[~rows]), **QUICK)
    assert split.table.status.item() == "refitted"


def test_a_pretrained_model_inside_an_unfitted_one_must_be_frozen(sites):
    def vote(pretrained):
        return VotingClassifier(
            [("pretrained", pretrained), ("new", small_succpred())], voting="soft"
        )

    with pytest.raises(ValueError, match="Wrap the part in FrozenEstimator"):
        sp.evaluate(vote(sp.load_pretrained()), *sites, **QUICK)
    result = sp.evaluate(vote(FrozenEstimator(sp.load_pretrained())), *sites, **QUICK)
    assert result.table.status.item() == "refitted"
