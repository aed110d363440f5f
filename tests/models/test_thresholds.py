"""The table of predict_sites uses the same decision thresholds as the models."""

import numpy as np
import pytest
from helpers import small_ifs, small_success, small_succpred

import succpred as sp

X, y = sp.datasets.make_sites(60, signal=0.4, prevalence=0.15)
NEW = sp.datasets.make_sites(30, random_state=1)[0]
PROTEINS = dict(NEW[["protein", "sequence"]].to_numpy())


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (small_succpred, {}),
        (small_ifs, {}),
        (small_ifs, {"tune": False}),
        (small_success, {}),
        (small_success, {"probability": True}),
        (small_success, {"probability": True, "threshold": "paper"}),
    ],
)
@pytest.mark.filterwarnings("ignore:This model has no predict_proba")
def test_the_table_gives_the_threshold_of_its_predictions(make, options):
    model = make(**options).fit(X, y)
    table = sp.predict_sites(PROTEINS, model=model)
    own = table["score" if "score" in table else "probability_if_modified"]
    assert np.array_equal(table.predicted_if_modified, own >= table.attrs["threshold_if_modified"])
    assert np.array_equal(table.predicted_if_modified, model.predict(NEW) == 1)


@pytest.mark.parametrize("modification", ["succinylation", "malonylation"])
def test_the_pretrained_parts_predict_as_the_whole_model_does(modification):
    parts = {"protein_model": sp.load_protein_model(modification=modification)}
    whole = sp.predict_sites(PROTEINS, modification=modification)
    for given in (parts, parts | {"model": sp.load_pretrained(modification=modification)}):
        table = sp.predict_sites(PROTEINS, modification=modification, **given)
        assert table.equals(whole)
        assert table.attrs == whole.attrs
