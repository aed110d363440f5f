import numpy as np
import pandas as pd
import pytest
from helpers import (
    ROOT,
    few_trees,
    random_protein,
    real_data,
    small_ifs,
    small_success,
    small_succpred,
)
from scipy.special import logit
from sklearn.metrics import roc_auc_score

import succpred as sp
from succpred.models import _predict

PROTEINS = {"A": "MKRAAAAAKEEEGRKRK", "none": "MAAA", "B": random_protein(300)}
COMMON = ["protein", "position", "window", "probability", "rank", "predicted", "observable"]


def test_columns_mean_what_the_docs_say():
    table, X, model = sp.predict_sites(PROTEINS), sp.lysine_sites(PROTEINS), sp.load_pretrained()
    assert list(table.columns) == [*COMMON, "proteome_score", "in_training"]
    assert table.window[0] == "_" * 14 + PROTEINS["A"]
    assert table.observable[:4].tolist() == [False, True, False, False]
    assert np.array_equal(table.probability, model.predict_proba(X)[:, 1])
    assert np.array_equal(table.predicted, model.predict(X))
    assert np.array_equal(
        table.proteome_score, table.probability * sp.load_protein_model().predict_proba(X)[:, 1]
    )
    best = (
        table.sort_values(["protein", "probability"], ascending=[True, False])
        .groupby("protein")
        .head(2)
    )
    assert best["rank"].tolist() == [1, 2, 1, 2]
    pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS, top=2), best.reset_index(drop=True))


def test_bare_sequences_and_mistyped_paths():
    expected = sp.predict_sites({"sequence": PROTEINS["B"]})
    pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS["B"].lower() + "\n"), expected)
    empty = sp.predict_sites("MAAA", top=1)
    assert (len(empty), empty.dtypes.tolist()) == (0, expected.dtypes.tolist())
    for name in ("proteins", "proteins.fasta"):
        with pytest.raises(FileNotFoundError):
            sp.predict_sites(name)


def test_chunks_and_workers_do_not_show(monkeypatch):
    expected = sp.predict_sites(PROTEINS)
    monkeypatch.setattr(_predict, "CHUNK_RESIDUES", 1)
    monkeypatch.setattr(_predict, "MAX_ROWS_AT_ONCE", 7)
    for n_jobs in (None, 2):
        pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS, n_jobs=n_jobs), expected)


def test_own_models_leave_out_what_does_not_apply(sites):
    X, y = sites
    own = small_succpred().fit(X, y)
    of_proteins = sp.make_protein_model(classifier=few_trees(), cv=2).fit(X, y)
    assert list(sp.predict_sites(PROTEINS, model=own).columns) == COMMON
    both = sp.predict_sites(PROTEINS, model=own, protein_model=of_proteins)
    assert list(both.columns) == [*COMMON, "proteome_score"]
    labels = np.array(["unmodified", "succinylated"])[y]
    svm = small_success(pos_label="succinylated").fit(X, labels)
    assert (
        roc_auc_score(
            y, sp.predict_sites(dict(X[["protein", "sequence"]].to_numpy()), model=svm).score
        )
        > 0.8
    )
    with pytest.raises(ValueError, match="need predict_proba"):
        sp.predict_sites(PROTEINS, model=svm, protein_model=of_proteins)


def test_changing_a_loaded_model_changes_no_other(sites):
    expected = sp.predict_sites(PROTEINS)
    sp.load_pretrained().set_params(classifier__estimator__n_estimators=2).fit(*sites)
    pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS), expected)


def test_the_peptide_model_takes_windows_and_the_other_refuses_them():
    windows, model = sp.predict_sites(PROTEINS).window, sp.load_pretrained(input="peptide")
    assert np.array_equal(
        model.predict_proba(windows), model.predict_proba(sp.lysine_sites(PROTEINS))
    )
    with pytest.raises(ValueError, match='input="peptide"'):
        sp.load_pretrained().predict(windows)


def test_weights_are_small():
    assert sum(file.stat().st_size for file in (ROOT / "succpred/weights").iterdir()) < 10e6
    assert (ROOT / "succpred/weights/predicted_profiles.npz").stat().st_size < 3e6


def test_shipped_model_on_the_real_test_set():
    real_data("hasan")
    (X, y), train = sp.datasets.fetch_hasan("test", return_X_y=True), sp.datasets.fetch_hasan().data
    table = sp.predict_sites(dict(X[["protein", "sequence"]].to_numpy()))
    assert roc_auc_score(y, table.probability) >= 0.88
    assert not table.in_training.any()
    assert sp.predict_sites(train.sequence[0]).in_training.all()


@pytest.mark.parametrize("make", [None, small_ifs, small_succpred])
def test_contributions_add_up_to_the_score(make, sites):
    X, model = sites[0][5:30], make and make().fit(*sites)
    explanation = sp.explain_sites(X, model)
    log_odds = logit((model or sp.load_pretrained()).predict_proba(X)[:, 1])
    np.testing.assert_allclose(
        explanation.base + explanation.by_encoder.sum(axis=1), log_odds, atol=1e-6
    )
    assert explanation.by_feature.index.equals(X.index)


def test_explanations_find_the_planted_motif(sites):
    model = small_succpred(encoders=sp.OneHotWindow(6)).fit(*sites)
    explanation = sp.explain_sites(sites[0], model)
    assert set(explanation.by_residue.abs().mean().nlargest(4).index) == {-2, -1, 1, 2}
    assert (explanation.by_residue[1][explanation.residues[1] == "W"] > 0).all()
    assert abs(sp.feature_importances(model).groupby("offset").importance.sum().idxmax()) <= 2
    with pytest.raises(TypeError, match="ends in LightGBM"):
        sp.explain_sites(sites[0], small_success().fit(*sites))
