"""What users stored with a release still opens."""

import lzma
import os
import pickle
import pickletools
import shutil
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, require_program, small_ifs, small_success, small_succpred
from sklearn.base import clone

import succpred as sp
from succpred.classifiers import lightgbm_classifier
from succpred.models import scores_and_predictions
from succpred.sequences import read_proteins

STORED = ROOT / "tests/stored"


def assert_table_keeps(model, X, scores, calls):
    """A site model's scores and calls are the conditional columns, and a proteome model's not."""
    table = sp.predict_sites(X, model=model)
    condition = "" if isinstance(model, sp.ProteomeModel) else "_if_modified"
    own = table["score" if "score" in table else f"probability{condition}"]
    np.testing.assert_allclose(own, scores, atol=1e-5)
    assert np.array_equal(table[f"predicted{condition}"], calls)


def named(path):
    return f"{path.parent.name}-{path.name}"


def unpickled(path):
    """Return a stored model, its sites, and the scores and calls that it gave them."""
    pins = dict(line.split("==") for line in path.with_name("versions.txt").read_text().split())
    if any(version(name) != pin for name, pin in pins.items()):
        assert not os.environ.get("SUCCPRED_TEST_STORED")  # CI's run on those versions
        pytest.skip("needs the versions that wrote it")
    return pickle.loads(lzma.decompress(path.read_bytes()))


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.pickle.xz")), ids=named)
def test_stored_model_gives_the_same_scores(path):
    model, X, scores, calls = unpickled(path)
    found = scores_and_predictions(model, X)
    assert np.ptp(scores) > 0
    np.testing.assert_allclose(found[0], scores, atol=1e-5)  # processors round differently
    assert np.array_equal(found[1], calls)


@pytest.mark.parametrize("path", sorted(STORED.glob("labels_v3/*.pickle.xz")), ids=named)
@pytest.mark.filterwarnings("ignore:There is too little data", "ignore:.*splits by row")
@pytest.mark.filterwarnings("ignore:This model has no predict_proba")
def test_a_model_that_was_stored_with_other_labels_keeps_them_until_it_is_refitted(path):
    """These were written by release 0.3.0, with `pos_label` on each of their estimators."""
    model, X, scores, calls = unpickled(path)
    for stored in (model, pickle.loads(pickle.dumps(model))):
        assert_table_keeps(stored, X, scores, calls)
    assert "pos_label" not in repr(model)

    y = sp.datasets.make_sites(24, length=100, prevalence=0.3)[1]
    y *= pd.factorize(X.protein)[0] % 3 > 0
    fresh = clone(model).fit(X, y)
    assert np.array_equal(
        scores_and_predictions(model.fit(X, y), X)[0], scores_and_predictions(fresh, X)[0]
    )


def test_a_table_whose_index_carried_its_proteins_still_opens():
    name = pickle.loads(b"csuccpred.stored\nblank\n(Vsuccpred.sites\nVGroupedName\nVsite\ntR.")
    assert name == "site"
    assert type(pickle.loads(pickle.dumps(name))) is str


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.succpred")), ids=named)
@pytest.mark.filterwarnings("ignore:This model has no predict_proba")
def test_stored_model_file_gives_the_same_scores_on_any_versions(path):
    X = pd.read_csv(path.with_suffix(".csv.xz"))
    scores, calls = scores_and_predictions(sp.load_model(path), X)
    assert X.score.nunique() > 1
    np.testing.assert_allclose(scores, X.score, atol=1e-5)
    assert np.array_equal(calls, X.call)
    if path.stem != "protein_model" and "sequence" in X:
        assert_table_keeps(sp.load_model(path), X, X.score, X.call)


@pytest.mark.parametrize("folder", sorted(STORED.glob("v*")), ids=lambda path: path.name)
def test_stored_cache_is_used(folder, tmp_path, monkeypatch):
    require_program("makeblastdb")
    monkeypatch.setenv("SUCCPRED_CACHE", str(shutil.copytree(folder / "cache", tmp_path / "cache")))
    monkeypatch.setattr(sp.PsiBlast, "_search", lambda *_: pytest.fail("searched again"))
    ((_, sequence),) = read_proteins(folder / "database.fasta")
    (found,) = sp.PsiBlast(folder / "database.fasta").get([sequence], "pssm")
    assert np.array_equal(found, np.load(folder / "pssm.npy"))


@pytest.mark.parametrize("kind", [sp.TrypticContext, sp.PeptideComposition])
def test_lys_c_of_format_v1_still_cuts_before_proline(kind):
    old = kind.__new__(kind)
    old.__setstate__({"protease": "Lys-C", "peptide_flank_": None})
    assert old.protease == "lys-c/p"
    assert pickle.loads(pickle.dumps(kind("lys-c"))).protease == "lys-c"


def test_peptide_masses_are_true_unless_a_v1_model_was_fitted_on_the_old_ones():
    X = sp.lysine_sites({"A": "HPKPR"})
    old = sp.PeptideComposition.__new__(sp.PeptideComposition)
    old.__setstate__({"protease": "trypsin", "peptide_flank_": None})
    old = pickle.loads(pickle.dumps(old)).set_output(transform="pandas")
    assert old.transform(X)["peptide_mass"].item() == 138 + 98 + 129 + 98 + 157
    assert old.fit_transform(X)["peptide_mass"].item() == pytest.approx(633.3711, abs=1e-3)


def test_trees_of_format_v2_that_were_fitted_on_an_array_keep_their_cut(sites):
    features = sp.AAC().fit_transform(sites[0])
    trees = lightgbm_classifier(0, n_estimators=5).fit(features, sites[1])
    kind = pickle.loads(b"csuccpred.trees\nStableLGBMClassifier\n.")
    (old := kind.__new__(kind)).__setstate__(trees.__getstate__() | {"threshold_": 0.12})
    assert np.array_equal(old.predict(features), trees.predict_proba(features)[:, 1] > 0.12)


def test_every_path_that_a_release_could_store_still_leads_to_its_class():
    script = """
import pickle, sys
for path in sys.argv[1:]:
    print(pickle.loads("c{}\\n{}\\n.".format(*path.split(":")).encode()).__name__)
"""
    paths = (STORED / "paths.txt").read_text().split()
    found = subprocess.check_output([sys.executable, "-c", script, *paths], text=True).split()
    names = [path.partition(":")[2] for path in paths]
    renamed = {(name, kind) for name, kind in zip(names, found, strict=True) if name != kind}
    assert {kind for _, kind in renamed if not kind.startswith("Former")} == {"SearchProgress"}


@pytest.mark.parametrize("make", [small_success, small_ifs, small_succpred, sp.load_pretrained])
def test_new_pickles_name_only_public_paths(make, sites):
    model = make() if make is sp.load_pretrained else make().fit(*sites)
    words = {word for _, word, _ in pickletools.genops(pickle.dumps(model)) if type(word) is str}
    ours = {word for word in words if word.startswith("succpred.")}
    assert "succpred.sites" in ours
    assert [path for path in ours if "._" in path] == []
