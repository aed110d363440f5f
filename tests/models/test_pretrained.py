"""The pretrained models, as they are loaded from the package."""

import zipfile

import numpy as np
import pytest
from helpers import ROOT, random_protein, real_data
from sklearn.base import clone

import succpred as sp
from succpred.models._model_file import load_one_of
from succpred.models._pretrained import MODIFICATIONS

X = sp.lysine_sites({str(seed): random_protein(400, seed) for seed in range(5)})
SHIPPED = ROOT / "succpred/weights/shipped.succpred"


def test_the_pretrained_site_model_is_refitted_with_weights(sites):
    model = clone(sp.load_pretrained(modification="acetylation"))
    model.fit(*sites, classifier__sample_weight=1 + sites[1])
    assert model.score(*sites) > 0.8
    assert sp.model_facts(model).modification == "succinylation"  # that of its new table


def test_every_pretrained_model_works_as_it_is_loaded():
    assert sp.load_model(SHIPPED).predict_proba(X).shape == (len(X), 2)
    names = [name.removesuffix(".json") for name in zipfile.ZipFile(SHIPPED).namelist()]
    for name in (name for name in names if name.startswith(tuple(MODIFICATIONS))):
        model = load_one_of(SHIPPED, name)
        assert np.ptp(model.predict_proba(X)[:, 1]) > 0
        assert sp.model_facts(model).modification == name.partition("_")[0]
        assert sp.model_facts(model).knows_training == name.endswith(("site", "peptide"))


@pytest.mark.parametrize(
    "name", ["ecoli_K12_UP000000625", "UP000002483-Anabaena.PCC7120"], ids=["seen", "unseen"]
)
def test_a_bacterium_gets_next_to_no_ubiquitination(name):
    path = real_data(f"proteomes/{name}.fasta.gz")
    assert sp.predict_sites(path, modification="ubiquitination").predicted.mean() < 0.003
