import warnings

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
from threadpoolctl import threadpool_info, threadpool_limits

import succpred as sp
from succpred.models import _predict, _response

PROTEINS = {"A": "MKRAAAAAKEEEGRKRK", "none": "MAAA", "B": random_protein(300)}
FIRST = ["protein", "position", "window", "probability"]
LAST = ["rank", "predicted", "predicted_if_modified", "modification", "observable", "peptide"]
LAST += ["other_proteases", "protein_length", "in_training"]
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def test_columns_mean_what_the_docs_say():
    table, X, model = sp.predict_sites(PROTEINS), sp.lysine_sites(PROTEINS), sp.load_pretrained()
    assert list(table.columns) == [*FIRST, "probability_if_modified", *LAST]
    assert table.window[0] == "_" * 14 + PROTEINS["A"]
    assert table.observable[:4].tolist() == [False, True, False, False]
    assert np.array_equal(table.probability_if_modified, model.predict_proba(X)[:, 1])
    of_protein = sp.load_protein_model().predict_proba(X)[:, 1]
    assert np.array_equal(table.probability, table.probability_if_modified * of_protein)
    assert table.attrs["threshold_if_modified"] == model[-1].threshold_
    best = (
        table.sort_values(["protein", "probability"], ascending=[True, False])
        .groupby("protein")
        .head(2)
    )
    assert best["rank"].tolist() == [1, 2, 1, 2]
    pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS, top=2), best.reset_index(drop=True))


def test_peptides_and_the_proteases_that_would_detect_an_unobservable_lysine():
    table = sp.predict_sites({"A": "MAAAAEAAARAKARAAAEAAAA", "long": "MK" + "A" * 200})
    assert table.peptide.tolist() == ["AKAR", ""]
    assert table.other_proteases.tolist() == ["lys-c; glu-c; asp-n; chymotrypsin", ""]
    seen = sp.predict_sites(PROTEINS).query("observable")
    assert seen.peptide.str.len().between(7, 30).all()
    assert (seen.other_proteases == "").all()


def test_near_duplicates_of_a_training_protein_are_in_training():
    changed = UBIQUITIN[:20] + "A" + UBIQUITIN[21:]
    assert sp.predict_sites({"same": UBIQUITIN, "changed": changed}).in_training.all()
    assert not sp.predict_sites(UBIQUITIN[::-1]).in_training.any()


def test_predictions_follow_the_probability_for_any_protein():
    real = sp.predict_sites(  # most of Hsp10, which is succinylated in many studies
        "MAGQAFRKFLPLFDRVLVERSAAETVTKGGIMLPEKSQGKVLQATVVAVGSGSKGKGGEIQPVSVKVGDKVLLPEYGGTKVVLDDKDY"
    )
    made_up = sp.predict_sites({str(seed): random_protein(300, seed) for seed in range(20)})
    assert real.predicted.any()
    assert np.array_equal(real.predicted, real.probability >= real.attrs["threshold"])
    assert (made_up.probability_if_modified >= made_up.attrs["threshold_if_modified"]).any()
    assert not made_up.predicted.any()


def test_abundance_moves_only_the_proteins_that_have_one():
    proteins = {"sp|P1|ONE": PROTEINS["B"], "two": UBIQUITIN}
    plain = sp.predict_sites(proteins)
    rare, common = (sp.predict_sites(proteins, abundance={"P1": ppm}) for ppm in (0, 3000))
    is_first = plain.protein != "two"
    assert (common.probability > rare.probability)[is_first].all()
    pd.testing.assert_frame_equal(common[~is_first], plain[~is_first])
    series = pd.Series({"sp|P1|ONE": 3000, "two": np.nan})
    pd.testing.assert_frame_equal(sp.predict_sites(proteins, abundance=series), common)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"abundance": {"A": 3e9}}, "parts per million"),
        ({"abundance": {"A": "high"}}, "A: high"),
        ({"abundance": {"GAPDH": 10}}, "none of these proteins"),
        ({"abundance": pd.Series([1, 2], ["A", "A"])}, "several values"),
        ({"abundance": [1, 2, 3]}, "mapping or Series"),
        ({"abundance": {"A": 1}, "modification": "acetylation"}, "Only the pretrained"),
        ({"modification": "lactylation"}, "No model of"),
        ({"known": "sites.tsv"}, "must be a KnownSites"),
        ({"species": "Homo sapiens"}, "needs known"),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sp.predict_sites(PROTEINS, **options)


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_known_sites_are_marked_and_a_homologues_site_raises_the_score(n_jobs):
    protein = PROTEINS["B"]
    X = sp.lysine_sites({"B": protein})
    is_site = X.index == len(X) // 2
    known = sp.KnownSites(X, is_site, species="Mus musculus", pubmed=1)
    own = sp.predict_sites({"B": protein}, known=known, n_jobs=n_jobs)
    assert own.reported.fillna(False).tolist() == is_site.tolist()
    assert own.papers[is_site].item() == "1"

    relative = "".join("A" if n % 8 == 0 and aa != "K" else aa for n, aa in enumerate(protein))
    unrelated = sp.KnownSites(["FIRADLNVPVKDGKVTSDARI"])
    told, untold = (sp.predict_sites(relative, known=given) for given in (known, unrelated))
    assert not told.reported.any()
    assert told.probability[is_site].item() > 1.5 * untold.probability[is_site].item()
    assert (told.probability_if_modified > untold.probability_if_modified)[is_site].item()
    assert list(sp.predict_sites({"none": "MAAA"}, known=known)) == list(told)


@pytest.mark.parametrize("name", ["acetylation", "malonylation", "crotonylation", "ubiquitination"])
def test_other_modifications(name):
    table, model = (
        sp.predict_sites(PROTEINS, modification=name),
        sp.load_pretrained(modification=name),
    )
    assert np.array_equal(
        table.probability_if_modified, model.predict_proba(sp.lysine_sites(PROTEINS))[:, 1]
    )
    assert not np.allclose(table.probability, sp.predict_sites(PROTEINS).probability)
    assert sp.model_facts(sp.load_pretrained("peptide", modification=name)).modification == name
    with pytest.raises(ValueError, match=f"predicts {name}"):
        sp.predict_sites(PROTEINS, model=model, modification="succinylation")


@pytest.mark.parametrize("species", ["Escherichia coli", "Mycobacterium tuberculosis"])
def test_a_proteome_gets_about_as_many_sites_as_are_published(species):
    real_data("proteomes")
    table = sp.predict_sites(sp.datasets.fetch_proteome(species))
    published = {"Escherichia coli": 4142, "Mycobacterium tuberculosis": 1932}[species]
    assert 0.5 < table.probability.sum() / published < 2
    assert 0.3 < table.predicted.sum() / published < 3


def test_bare_sequences_and_mistyped_paths():
    expected = sp.predict_sites({"sequence": PROTEINS["B"]})
    pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS["B"].lower() + "\n"), expected)
    empty = sp.predict_sites({"none": "MAAA"}, top=1)
    assert (len(empty), empty.dtypes.tolist()) == (0, expected.dtypes.tolist())
    for name in ("proteins", "proteins.fasta"):
        with pytest.raises(FileNotFoundError):
            sp.predict_sites(name)


def test_chunks_and_workers_change_nothing(monkeypatch):
    expected = sp.predict_sites(PROTEINS)
    monkeypatch.setattr(_predict, "CHUNK_RESIDUES", 1)
    monkeypatch.setattr(_response, "MAX_ROWS_AT_ONCE", 7)
    for n_jobs in (None, 2):
        pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS, n_jobs=n_jobs), expected)


def test_threads_change_nothing_and_leave_the_limits_as_they_were(monkeypatch):
    expected = sp.predict_sites(PROTEINS)
    monkeypatch.setattr(_predict, "CHUNK_RESIDUES", 1)
    with threadpool_limits(2):
        before = threadpool_info(), list(warnings.filters)
        pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS), expected)
        assert (threadpool_info(), list(warnings.filters)) == before


def test_own_models_of_sites_and_of_proteins(sites):
    X, y = sites
    own = small_succpred().fit(X, y)
    of_proteins = sp.make_protein_model(classifier=few_trees(), cv=2).fit(X, y)
    alone = sp.predict_sites(PROTEINS, model=own)
    assert sp.predict_sites(X.sequence[0], model=own).in_training.all()
    assert not alone.in_training.any()
    both = sp.predict_sites(PROTEINS, model=own, protein_model=of_proteins)
    assert np.array_equal(both.probability_if_modified, alone.probability_if_modified)
    of_protein = of_proteins.predict_proba(sp.lysine_sites(PROTEINS))[:, 1]
    assert np.array_equal(both.probability, both.probability_if_modified * of_protein)
    svm = small_success().fit(X, y == 1)
    with pytest.warns(UserWarning, match="no predict_proba"):
        assert roc_auc_score(y, sp.predict_sites(X, model=svm).score) > 0.8
    with pytest.raises(ValueError, match="need predict_proba"):
        sp.predict_sites(PROTEINS, model=svm, protein_model=of_proteins)


def test_changing_a_loaded_model_changes_no_other(sites):
    expected = sp.predict_sites(PROTEINS)
    model = sp.load_pretrained().set_params(classifier__estimator__hidden=(4, 2), classifier__cv=2)
    assert model.fit(*sites)[-1].estimator_.weights_[1].shape == (4, 4 + 16, 2 + 8)
    pd.testing.assert_frame_equal(sp.predict_sites(PROTEINS), expected)


def test_the_peptide_model_takes_windows_and_the_other_refuses_them():
    windows, model = sp.predict_sites(PROTEINS).window, sp.load_pretrained(input="peptide")
    assert np.array_equal(
        model.predict_proba(windows), model.predict_proba(sp.lysine_sites(PROTEINS))
    )
    with pytest.raises(ValueError, match='input="peptide"'):
        sp.load_pretrained().predict(windows)


def test_weights_are_small():
    assert sum(file.stat().st_size for file in (ROOT / "succpred/weights").iterdir()) < 15e6
    assert (ROOT / "succpred/weights/predicted_profiles.npz").stat().st_size < 3e6


def test_pretrained_model_on_the_real_test_set():
    real_data("hasan")
    (X, y), train = sp.datasets.fetch_hasan("test", return_X_y=True), sp.datasets.fetch_hasan().data
    table = sp.predict_sites(dict(X[["protein", "sequence"]].to_numpy()))
    assert roc_auc_score(y, table.probability_if_modified) > 0.873  # the best published
    assert table.probability.sum() > y.sum() / 2  # their families are not hidden from users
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


def test_abundances_are_found_by_any_name_and_the_unused_are_reported():
    proteins = {"sp|P0A799|PGK_ECOLI": PROTEINS["B"]}
    expected = sp.predict_sites(proteins, abundance={"P0A799": 3000})
    with pytest.warns(UserWarning, match="1 of 2 abundances match no protein: Total"):
        found = sp.predict_sites(proteins, abundance={"PGK_ECOLI": 3000, "Total": 1})
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("name", ["phosphorylation", "O-GlcNAc"])
def test_other_residues_modifications_are_said_to_be_out_of_scope(name):
    with pytest.raises(ValueError, match="is for modifications of lysines"):
        sp.predict_sites(PROTEINS, modification=name)


def test_some_rows_of_a_site_table_score_as_they_do_among_all():
    X = sp.lysine_sites(PROTEINS)
    known = sp.KnownSites(X, X.index % 3 == 0, modification="acetylation", species="human")
    options = {"known": known, "abundance": {"B": 500}}
    rows = np.random.default_rng(0).permutation(len(X))[:12]
    whole, some = (sp.predict_sites(given, **options) for given in (PROTEINS, X.iloc[rows]))
    pd.testing.assert_frame_equal(some.drop(columns="rank"), whole.iloc[rows].drop(columns="rank"))
    ratio = (whole.probability / whole.probability_if_modified).groupby(whole.protein)
    assert (ratio.max() <= 1).all()
    np.testing.assert_allclose(ratio.max(), ratio.min())
