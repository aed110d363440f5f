import json
import pickle
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from helpers import few_trees, small_ifs, small_success, small_succpred
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold

import succpred as sp
from succpred.classifiers import checked_booster
from succpred.models import _model_file, scores_and_predictions

NEW = sp.datasets.make_sites(10, random_state=1)[0]
KNOWN = sp.KnownSites(*sp.datasets.make_sites(10, random_state=1), modification="acetylation")
MODELS = {
    "default": lambda: sp.make_succpred(cv=2),
    "protein": lambda: sp.make_protein_model(classifier=few_trees(), cv=KFold(2)),
    "tracks": lambda: small_succpred(encoders=[sp.PSSM(2), sp.StructureWindow(2), sp.PseAAC()]),
    "learning": lambda: small_succpred(
        encoders=[
            sp.EAAC(),
            sp.AAIndex(),
            sp.PositionPropensity(),
            sp.KnownSiteEvidence(KNOWN, modification="succinylation"),
        ]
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
    facts = {"modification": "acetylation", "protease": "lys-c"}
    model = small_succpred(**facts, cv=GroupKFold(2))
    sp.save_model(model.fit(X, y, classifier__groups=X.protein), path)
    assert json.loads(zipfile.ZipFile(path).read("model.json"))["facts"] == facts | {"pos_label": 1}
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
    rewrite(saved, lambda text: text.replace(f'"format": {_model_file.FORMAT}', '"format": 99', 1))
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
    assert np.array_equal(
        scores_and_predictions(loaded, NEW)[0], scores_and_predictions(model, NEW)[0]
    )


def test_a_model_seeded_with_a_random_state_is_saved(sites, tmp_path):
    model = sp.make_succpred(encoders=sp.AAC(), random_state=np.random.RandomState(3)).fit(*sites)
    sp.save_model(model, tmp_path / "model")
    loaded = sp.load_model(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(sites[0]), model.predict_proba(sites[0]))
    assert loaded[-1].cv.random_state.rand() == model[-1].cv.random_state.rand()


@pytest.mark.parametrize("make", [sp.make_succpred, sp.make_transfer])
def test_a_model_of_the_users_own_columns_is_saved_and_deployed(make, sites, path):
    def with_level(X, y):
        return X.assign(level=y + np.random.default_rng(0).normal(0, 0.5, len(y)), other=1.0)

    site = ["protein", "position", "sequence"]
    members = [("window", sp.AAC(), site), ("gone", "drop", ["other"])]
    columns = ColumnTransformer(members, remainder="passthrough")
    model = make(encoders=columns, cv=2).fit(with_level(*sites), sites[1])
    sp.save_model(model, path)
    X, y = sp.datasets.make_sites(10, random_state=1)
    X = with_level(X, y).sample(frac=1, random_state=0)
    table = sp.predict_sites(X, model=(loaded := sp.load_model(path)))
    assert table.index.equals(X.index)
    assert np.array_equal(table.probability_if_modified, model.predict_proba(X)[:, 1])
    assert table["rank"].equals(
        table.groupby("protein").probability.rank("first", False).astype(int)
    )
    assert np.array_equal(
        clone(loaded).fit(with_level(*sites), sites[1]).predict(X), table.predicted_if_modified
    )
    with pytest.raises(ValueError, match=r"give it a site table.*level"):
        sp.predict_sites(X.sequence[0], model=loaded)


@pytest.mark.parametrize(
    "part",
    [
        sp.PSSM(source=sp.PsiBlast("private/place")),
        sp.PSSM(source=sp.ProfileFiles("private/place")),
        sp.PSSM(source=sp.ESM2Profiles("private/place")),
        sp.ESM2Embedding("private/place"),
        sp.LanguageModelEmbedding("private/place"),
    ],
)
def test_a_file_reaches_outside_itself_only_if_allowed(part, sites, path):
    model = small_succpred(encoders=sp.AAC()).fit(*sites)
    model["features"]["aac"].spare = part  # which could not be fitted here
    sp.save_model(model, path)
    with pytest.raises(ValueError, match=r"outside itself.*private/place.*allow_external"):
        sp.load_model(path)
    assert repr(sp.load_model(path, allow_external=True)["features"]["aac"].spare) == repr(part)


def test_an_array_counts_each_time_that_it_is_named(saved, monkeypatch):
    with zipfile.ZipFile(saved, "a") as archive, archive.open("99.npy", "w") as file:
        np.save(file, np.zeros(2**20, np.uint8))
    monkeypatch.setattr(_model_file, "MAX_BYTES", 2**23)
    sp.load_model(saved)
    many = json.dumps([{"bytes": 99}] * 50)
    rewrite(saved, lambda text: text.replace('"caution": null', f'"caution": {many}'))
    with pytest.raises(ValueError, match="unpacks to over"):
        sp.load_model(saved)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"linear_tree": True},
        {"min_child_samples": 999},
        {"boosting_type": "rf", "colsample_bytree": 0.5},
    ],
)
def test_checked_trees_score_as_they_did(options):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"a": random.normal(size=500), "b": pd.Categorical(random.choice([*"uvwxyz"], 500))}
    )
    y = (X.a > 0) ^ X.b.isin([*"uz"])
    booster = few_trees().set_params(**options).fit(X, y).booster_
    assert np.array_equal(checked_booster(booster.model_to_string()).predict(X), booster.predict(X))


FUZZ = r"""
import random, re, sys, zipfile
import succpred as sp

path, X = sys.argv[1], sp.datasets.make_sites(2)[0]
members = {name: zipfile.ZipFile(path).read(name) for name in zipfile.ZipFile(path).namelist()}
text, outcomes = members["model.json"].decode(), set()
numbers = list(re.finditer(r"(?<=[= ])-?\d[-+.e\d]*", text))
first = [n for n in numbers if not text.index("Tree=2") < n.start() < text.index("end of par")]
for seed in range(400):
    choose = random.Random(seed)
    start, end = choose.choice(first if seed % 4 else numbers).span()
    end = choose.choice([end] * 8 + [end + 40, text.index("end of trees")])
    new = choose.choice(["-1", "0", "1", "7", "-9", "999", "99999999", "1e999", "nan", "", "0 0"])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": text[:start] + new + text[end:]}).items():
            archive.writestr(name, content)
    try:
        model = sp.load_model(path)
    except ValueError:
        outcomes.add("refused")
        continue
    try:
        sp.explain_sites(X, model)
        outcomes.add("scored")
    except Exception:
        pass
print(*sorted(outcomes))
"""


def test_no_edited_file_crashes_or_hangs_the_process(sites, path):
    sp.save_model(small_succpred(encoders=sp.AAC(), classifier=few_trees(4)).fit(*sites), path)
    command = [sys.executable, "-W", "ignore", "-c", FUZZ, path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=True)
    assert done.stdout.endswith("refused scored\n")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("split_feature", 999),
        ("left_child", 0),
        ("right_child", 99),
        ("num_tree_per_iteration", 0),
        ("leaf_value", "nan"),
    ],
)
def test_wrong_trees_never_reach_lightgbm(field, value, saved):
    rewrite(saved, lambda text: re.sub(rf"{field}=[-.\d]+", f"{field}={value}", text, count=1))
    with pytest.raises(ValueError, match="its trees have a wrong"):
        sp.load_model(saved)
