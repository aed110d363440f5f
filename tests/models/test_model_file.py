import json
import pickle
import zipfile

import numpy as np
import pytest
import skops.io
from helpers import few_trees, small_ifs, small_success, small_succpred
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold

import succpred as sp
from succpred.models import _model_file, scores_and_calls

NEW = sp.datasets.make_sites(10, random_state=1)[0]
KNOWN = sp.KnownSites(*sp.datasets.make_sites(10, random_state=1), modification="acetylation")
MODELS = {
    "default": lambda: sp.make_succpred(cv=2),
    "protein": lambda: sp.make_protein_model(classifier=few_trees(), cv=KFold(2)),
    "tracks": lambda: small_succpred(encoders=[sp.PSSM(2), sp.StructureWindow(2), sp.PseAAC()]),
    "learning": lambda: small_succpred(
        encoders=[sp.EAAC(), sp.AAIndex(), sp.PositionPropensity(), sp.KnownSiteEvidence(KNOWN)]
    ),
    "search": lambda: GridSearchCV(
        small_succpred(), {"features__windowproperties__flank": np.array([3])}, cv=2
    ),
}


def default_search():
    return small_ifs(search_space=None)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.succpred"


@pytest.fixture
def saved(path, sites):
    sp.save_model(small_succpred().fit(*sites), path)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["model.json"] = change(members["model.json"].decode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
def test_a_loaded_model_scores_and_saves_as_the_original(make, sites, path):
    model = make().fit(*sites)
    sp.save_model(model, path)
    loaded = sp.load_model(path)
    assert np.array_equal(loaded.predict_proba(NEW), model.predict_proba(NEW))
    assert np.array_equal(loaded.predict(NEW), model.predict(NEW))
    assert np.array_equal(clone(loaded).fit(*sites).predict_proba(NEW), model.predict_proba(NEW))
    sp.save_model(loaded, path)
    assert np.array_equal(sp.load_model(path).predict_proba(NEW), model.predict_proba(NEW))


def test_the_file_keeps_the_facts(sites, path):
    X, y = sites
    facts = {"modification": "acetylation", "protease": "lys-c", "pos_label": "ac"}
    model = small_succpred(**facts, cv=GroupKFold(2))
    sp.save_model(model.fit(X, np.array(["no", "ac"])[y], classifier__groups=X.protein), path)
    assert json.loads(zipfile.ZipFile(path).read("model.json"))["facts"] == facts
    found = sp.model_facts(sp.load_model(path))
    assert {name: getattr(found, name) for name in facts} == facts
    assert found.in_training(X).all()


def test_what_cannot_be_saved_leaves_the_old_file(saved, sites):
    before = saved.read_bytes()
    with pytest.raises(TypeError, match="not this LogisticRegression"):
        model = small_succpred(encoders=sp.PseAAC(), classifier=LogisticRegression())
        sp.save_model(model.fit(*sites), saved)
    with pytest.raises(NotFittedError):
        sp.save_model(small_succpred(), saved)
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content[: len(content) // 2],
        lambda content: content[:500] + bytes(20) + content[520:],
        lambda content: b"",
        lambda content: pickle.dumps("a model"),
    ],
)
def test_a_damaged_file_is_refused(spoil, saved):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(ValueError, match="damaged, or is not a file that save_model wrote"):
        sp.load_model(saved)


def test_a_newer_or_huge_file_is_refused(saved, monkeypatch):
    rewrite(saved, lambda text: text.replace('"format": 2', '"format": 99', 1))
    with pytest.raises(ValueError, match=r"format 99.*Upgrade succpred"):
        sp.load_model(saved)
    monkeypatch.setattr(_model_file, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="unpacks to over"):
        sp.load_model(saved)


@pytest.mark.parametrize(
    "name", ["pathlib.Path", "succpred.runtime.run_program", "succpred.trees.Booster"]
)
def test_a_file_can_name_only_the_parts_of_a_model(name, saved):
    rewrite(saved, lambda text: text.replace("succpred.sites.SiteIndexer", name))
    with pytest.raises(ValueError, match="no model here can hold"):
        sp.load_model(saved)


@pytest.mark.parametrize(
    "make", [small_succpred, small_success, default_search, sp.load_pretrained]
)
def test_skops(make, sites):
    model = make() if make is sp.load_pretrained else make().fit(*sites)
    stored = skops.io.dumps(model)
    loaded = skops.io.loads(stored, trusted=skops.io.get_untrusted_types(data=stored))
    assert np.array_equal(scores_and_calls(loaded, NEW)[0], scores_and_calls(model, NEW)[0])


def test_a_model_seeded_with_a_random_state_is_saved(sites, tmp_path):
    model = sp.make_succpred(encoders=sp.AAC(), random_state=np.random.RandomState(3)).fit(*sites)
    sp.save_model(model, tmp_path / "model")
    loaded = sp.load_model(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(sites[0]), model.predict_proba(sites[0]))
    assert loaded[-1].cv.random_state.rand() == model[-1].cv.random_state.rand()
