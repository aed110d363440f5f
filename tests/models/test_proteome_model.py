"""ProteomeModel: the product of a site model and a protein model."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import few_trees, random_protein, small_succpred
from scipy.special import expit, logit
from sklearn.model_selection import cross_val_score

import succpred as sp
from succpred.models import load_proteome_model, scores_and_predictions

X = sp.lysine_sites({str(seed): random_protein(400, seed) for seed in range(5)})


def test_the_parts_of_a_product_cannot_be_swapped():
    with pytest.raises(ValueError, match="site_model= takes a model of sites"):
        sp.ProteomeModel(sp.load_protein_model(), sp.load_pretrained()).predict(X)


def test_the_whole_model_is_saved_as_one_file(tmp_path):
    model = load_proteome_model()
    sp.save_model(model, tmp_path / "whole.succpred")
    again = sp.load_model(tmp_path / "whole.succpred")
    assert np.array_equal(again.predict_proba(X), model.predict_proba(X))


def proteome(seed):
    """Only the proteins with a tail of acids have sites."""
    sites, y = sp.datasets.make_sites(90, length=100, prevalence=0.3, random_state=seed)
    is_modified = pd.factorize(sites.protein)[0] % 3 == 0
    tails = np.where(is_modified, "E" * 30, "L" * 30)
    return sites.assign(sequence=sites.sequence.astype(str) + tails), y * is_modified


@pytest.mark.parametrize("classes", [(0, 1), (-1, 1)])
def test_a_whole_proteome_model_is_fitted_validated_and_saved(classes, tmp_path):
    (sites, y), (new, y_new), labels = proteome(0), proteome(1), np.array(classes)
    model = sp.ProteomeModel(
        small_succpred(encoders=sp.OneHotWindow(2)),
        sp.make_protein_model(classifier=few_trees(30), cv=2),
    )
    assert cross_val_score(model, sites, labels[y], cv=sp.ProteinKFold(2)).min() > 0.9
    sp.save_model(model.fit(sites, labels[y], sample_weight=np.ones(len(y))), tmp_path / "model")
    table = sp.predict_sites(new, model=sp.load_model(tmp_path / "model"))
    assert np.array_equal(table.probability, scores_and_predictions(model, new)[0])
    assert np.array_equal(table.predicted, model.predict(new) == classes[1])
    assert table.probability.sum() == pytest.approx(y_new.sum(), rel=0.15)
    assert table.predicted.sum() == pytest.approx(y_new.sum(), rel=0.15)
    assert table.probability_if_modified.sum() > 2 * y_new.sum()
    assert sp.model_facts(model).in_training(sites).all()
    with pytest.raises(ValueError, match="Every protein here has a site"):
        model.fit(sites[y == 1].iloc[[0, 0]], labels)


def test_evidence_trees_of_format_v2_give_the_product_that_they_gave():
    rows = np.random.default_rng(0).normal(size=(300, 3))
    trees = few_trees().fit(rows, rows[:, 2] > 0, init_score=np.full(300, -1.0))
    old = sp.ProteomeModel(sp.load_pretrained(), sp.load_protein_model(), evidence_model=trees)
    site, protein = (part.predict_proba(X)[:, 1] for part in old.fitted_parts)
    evidence = np.column_stack([site, protein, np.full(len(X), 3)]).astype(np.float32)
    expected = expit(logit(site * protein) + trees.booster_.predict(evidence, raw_score=True))
    abundance = dict.fromkeys(X.protein, 1000)
    table = sp.predict_sites(X, model=pickle.loads(pickle.dumps(old)), abundance=abundance)
    np.testing.assert_allclose(table.probability, expected)
    assert (table.probability <= table.probability_if_modified + 1e-15).all()
