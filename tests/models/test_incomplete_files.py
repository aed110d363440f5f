"""A model file that lacks an attribute is refused when it is loaded, not when it predicts."""

import json
import zipfile
from importlib import import_module

import numpy as np
import pytest
from helpers import ROOT, few_trees, small_ifs, small_success, small_succpred
from model_files import edit_description
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from stored.write import proteome_model, tiny_network, tiny_source

import succpred as sp
from succpred.models import _attributes, _model_file, scores_and_predictions

X, y = sp.datasets.make_sites(24, length=100, prevalence=0.3)
NEW = sp.datasets.make_sites(2, length=100, random_state=1)[0]
KNOWN = sp.KnownSites(X, y, modification="acetylation", year=2020)
# A part fitted on an array has no names, and a CKSAAP from an old pickle has no `grouped`. Only the
# file's own list can tell that these were lost.
OPTIONAL = {"feature_names_in_", "grouped"}


def every_offline_encoder():
    """Each encoder that needs no argument, with parameters that no default could stand in for."""
    kinds = [getattr(sp, name) for name in sp.__all__]
    kinds = [k for k in kinds if isinstance(k, type) and issubclass(k, sp.SiteEncoder)]
    others = [sp.SiteEncoder, sp.SupervisedEncoder, sp.ESM2Embedding, sp.LanguageModelEmbedding]
    others += [sp.KnownSiteEvidence, sp.PretrainedScores]
    chosen = {"flank": 6, "protease": "lys-c", "source": tiny_source(), "grouped": True}
    made = [kind() for kind in kinds if kind not in others]
    return [e.set_params(**{n: chosen[n] for n in chosen.keys() & e.get_params()}) for e in made]


def small_transfer():
    model = sp.make_transfer(encoders=[sp.PretrainedScores(tiny_network(X, y)), sp.AAC()], cv=2)
    sizes = [name for name in model.get_params() if name.endswith("n_estimators")]
    return model.set_params(**dict.fromkeys(sizes, 2))


MODELS = {
    "success": lambda: small_success(encoders=sp.AAC(), probability=True),
    "paper": lambda: small_success(encoders=sp.AAC(), threshold="paper"),
    "ifs": lambda: small_ifs(encoders=sp.PseAAC()),
    "encoders": lambda: small_succpred(encoders=every_offline_encoder(), classifier=few_trees(3)),
    "known": lambda: small_succpred(
        encoders=[sp.KnownSiteEvidence(KNOWN, modification="succinylation"), sp.AAC()],
        classifier=sp.NetworkClassifier((4, 4), max_epochs=2),
    ),
    "columns": lambda: small_succpred(
        encoders=ColumnTransformer([("own", sp.AAC(), ["protein", "position", "sequence"])]),
        classifier=few_trees(3),
    ),
    "transfer": small_transfer,
}


def attributes(value, path=()):
    """Yield the class and the path of each attribute of each object, but LightGBM's many."""
    if isinstance(value, dict) and "LGBM" not in value.get("class", "LGBM"):
        state, inside = value["state"]["dict"], (*path, "state", "dict")
        yield from ((value["class"], (*inside, name)) for name in state)
        learned = state.get("fitted", {"dict": {}})["dict"]
        yield from ((value["class"], (*inside, "fitted", "dict", name)) for name in learned)
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from attributes(item, (*path, key))


def remove(description, path, *, from_names_too=False):
    for depth, key in enumerate(path[:-1]):
        if from_names_too and depth == len(path) - 3 and "names" in description:
            description["names"] = " ".join(set(description["names"].split()) - {path[-1]})
        description = description[key]
    del description[path[-1]]


def faults_without_each_attribute(path, monkeypatch):
    """List the attributes without which a file loads, and then fails.

    They also leave the file's own list of names, as if another version had written the file.
    """
    text = zipfile.ZipFile(path).read("model.json")
    expected, faults, n_refused = scores_and_predictions(sp.load_model(path), NEW), [], 0
    for kind, place in attributes(json.loads(text)):
        remove(description := json.loads(text), place, from_names_too=True)
        monkeypatch.setattr(_model_file, "_description", lambda *_, found=description: found)
        try:
            model = sp.load_model(path)
        except ValueError as error:
            assert place[-1] in str(error) or "lacks the attribute" in str(error)
            n_refused += 1
            continue
        try:
            assert np.array_equal(scores_and_predictions(model, NEW), expected)
            sp.model_facts(model).in_training(NEW)
            repr(model)
        except Exception as error:
            faults.append((place[-1], kind, repr(error)))
    assert n_refused > 10
    return [fault for fault in faults if fault[0] not in OPTIONAL]


@pytest.mark.filterwarnings("ignore:X .*feature names", "ignore:There is too little data")
@pytest.mark.parametrize("name", [*MODELS, "proteome"])
def test_a_file_without_any_one_attribute_is_refused_or_scores_the_same(
    name, tmp_path, monkeypatch
):
    model = (
        MODELS[name]().fit(X, y) if name in MODELS else proteome_model(X, y, KNOWN, few_trees(2))
    )
    sp.save_model(model, tmp_path / "model")
    assert faults_without_each_attribute(tmp_path / "model", monkeypatch) == []


@pytest.mark.filterwarnings("ignore:X .*feature names")
def test_so_is_a_file_of_an_earlier_format(monkeypatch):
    path = ROOT / "tests/stored/v3/network.succpred"
    assert faults_without_each_attribute(path, monkeypatch) == []


def test_the_files_own_list_shows_the_loss_of_any_attribute(tmp_path, monkeypatch):
    model = small_ifs(encoders=sp.CKSAAP(2, max_gap=0, grouped=True)).fit(X, y)
    sp.save_model(model, path := tmp_path / "model")
    text = zipfile.ZipFile(path).read("model.json")
    places = [place for _, place in attributes(json.loads(text))]
    assert {place[-1] for place in places} > OPTIONAL
    for place in places:
        remove(description := json.loads(text), place)
        monkeypatch.setattr(_model_file, "_description", lambda *_, found=description: found)
        with pytest.raises(ValueError, match=f"lacks the attribute '{place[-1]}'"):
            sp.load_model(path)


def test_the_message_names_the_part_and_the_attribute(tmp_path):
    sp.save_model(small_succpred(encoders=sp.AAC()).fit(X, y), path := tmp_path / "model")

    def spoil(description):
        found = [place for _, place in attributes(description) if place[-1] == "threshold_"]
        remove(description, *found)

    edit_description(path, spoil)
    message = "damaged.*its CalibratedThresholdClassifier lacks the attribute 'threshold_'"
    with pytest.raises(ValueError, match=message):
        sp.load_model(path)


def test_a_model_with_an_unfitted_part_is_not_saved(tmp_path):
    model = small_succpred(encoders=sp.AAC()).fit(X, y).set_params(features__aac=sp.AAC())
    with pytest.raises(NotFittedError, match="only partly fitted: its AAC lacks"):
        sp.save_model(model, tmp_path / "model")


def test_the_tables_name_only_real_classes():
    packages = ["classifiers", "encoders", "known", "models", "profiles", "sampling", "selection"]
    modules = [import_module(f"succpred.{package}") for package in [*packages, "sites"]]
    exported = {name for module in modules for name in module.__all__}
    named = {*_attributes._CONSTRUCTED, *_attributes._FITTED}
    assert named - exported == {"ColumnTransformer", "MinMaxScaler"}
