"""With labels that can be memorised but not learned, any score above chance level is leakage."""

import numpy as np
import pandas as pd
import pytest
from helpers import mutated, small_succpred
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import succpred as sp
from succpred.sites import as_sites

X, y = sp.datasets.make_sites(60, signal=0, prevalence=0.4)
X_new, y_new = sp.datasets.make_sites(40, signal=0, prevalence=0.4, random_state=1)
X_new["protein"] = "new " + X_new["protein"]
MEMORISER = make_pipeline(sp.OneHotWindow(4), KNeighborsClassifier(1))
QUICK = {"baseline": False, "n_bootstrap": 0}


def isoforms(table):
    return table.assign(protein=table.protein + "-2", sequence=table.sequence.astype(str) + "A")


def windows(flank=10, padding="-", prefix=None):
    table = pd.DataFrame({"peptide": as_sites(X).peptides(flank, padding)})
    return table if prefix is None else table.assign(protein=prefix + X.protein)


def test_isoforms_share_a_fold():
    both = pd.concat([X, isoforms(X)])
    assert sp.evaluate(MEMORISER, both, np.tile(y, 2), cv=3, **QUICK).table.auroc.item() < 0.58


def test_a_protein_in_two_groups_is_not_trained_on():
    both = pd.concat([X.assign(study=1), isoforms(X[:300]).assign(study=2), X_new.assign(study=2)])
    labels = np.concatenate([y, y[:300], y_new])
    assert sp.evaluate(MEMORISER, both, labels, groups="study", **QUICK).table.auroc.item() < 0.58


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (windows(), X),
        (X, windows()),
        (windows(), windows(15)),
        (windows(4), windows(15)),
        (windows(prefix=""), windows(prefix="sp|")),
        (windows(padding="_"), windows(padding="-")),
        (X, isoforms(X)),
    ],
)
def test_overlap_is_judged_by_residues(train, test):
    with pytest.raises(ValueError, match="both the training and the test set"):
        sp.evaluate(MEMORISER, train, y, test=(test, y), **QUICK)


def test_a_few_near_duplicates_are_left_out_of_training():
    first = (X.protein == "protein0").to_numpy()
    test = pd.concat([X_new, isoforms(X[first])]), np.append(y_new, y[first])
    with pytest.warns(UserWarning, match="out of training.*: protein0"):
        found = sp.evaluate(MEMORISER, X, y, test=test, **QUICK)
    assert found.scores.equals(
        sp.evaluate(MEMORISER, X[~first], y[~first], test=test, **QUICK).scores
    )


@pytest.mark.parametrize(
    "wrap", [lambda m: m, lambda m: CalibratedClassifierCV(m, cv=sp.ProteinKFold(2))]
)
def test_a_frozen_model_is_not_scored_on_its_training_proteins(wrap):
    frozen = wrap(FrozenEstimator(small_succpred().fit(X, y)))
    both, labels = pd.concat([isoforms(X), X_new], ignore_index=True), np.append(y, y_new)
    with pytest.warns(UserWarning, match=f"Left {len(X)} of"):
        result = sp.evaluate({"frozen": frozen, "tool": labels}, both, labels, cv=2, **QUICK)
    assert result.scores.index.equals(both.index[len(X) :])
    assert result.table.auroc["frozen"] < 0.6
    with pytest.raises(ValueError, match="None of these sites can be used for testing"):
        sp.evaluate(frozen, X, y, **QUICK)


def test_a_model_recognises_near_duplicates_and_windows_of_its_training_proteins():
    facts = sp.model_facts(small_succpred().fit(X, y))
    sequence = X.sequence[0]
    for copy in (sequence[1:], sequence[20:], mutated(sequence, 0.02), "MKHHHHHH" + sequence):
        assert facts.in_training(sp.lysine_sites({"copy": copy})).all()
    assert facts.in_training(windows(15)).all()
    assert not facts.in_training(X_new).any()


def test_peptides_too_narrow_to_compare_have_an_unknown_training_status():
    model = small_succpred(encoders=sp.OneHotWindow(4)).fit(windows(), y)
    with pytest.warns(UserWarning, match="needs peptides of 21 residues or more"):
        assert sp.model_facts(model).in_training(windows(9)).isna().all()
    with pytest.warns(UserWarning, match="may have been trained on these sites") as caught:
        result = sp.evaluate(FrozenEstimator(model), windows(9), y, **QUICK)
    assert result.notes == (str(caught[0].message),)


NUMBERS = pd.factorize(X.protein)[0]
ACCESSIONS = pd.Series([f"P{10000 + number}" for number in NUMBERS])
SPELLINGS = {
    "accession": ACCESSIONS,
    "isoform": ACCESSIONS + "-2",
    "entry name": pd.Series([f"X{number}_HUMAN" for number in NUMBERS]),
}


@pytest.mark.parametrize("names", SPELLINGS.values(), ids=SPELLINGS)
def test_other_peptides_of_a_protein_are_recognised_by_any_of_its_names(names):
    full_names = "sp|" + ACCESSIONS + "|" + SPELLINGS["entry name"]
    is_first = (X.groupby("protein").cumcount() < 3).to_numpy()
    train = windows().assign(protein=full_names)[is_first]
    test = windows(9).assign(protein=names)[~is_first]
    model = small_succpred(encoders=sp.OneHotWindow(4))
    with pytest.raises(ValueError, match="both the training and the test set"):
        sp.evaluate(model, train, y[is_first], test=(test, y[~is_first]), **QUICK)
    assert sp.model_facts(model.fit(train, y[is_first])).in_training(test).all(skipna=False)
    with pytest.raises(ValueError, match="None of these sites can be used for testing"):
        sp.evaluate(FrozenEstimator(model), test, y[~is_first], **QUICK)

    both = windows().assign(protein=np.where(is_first, full_names, names))
    for rows, others in sp.ProteinKFold(3).split(both, y):
        assert not set(NUMBERS[rows]) & set(NUMBERS[others])


def test_whole_proteins_are_judged_by_their_sequences_and_not_their_names():
    facts = sp.model_facts(small_succpred(encoders=sp.AAC()).fit(X, y))
    assert not facts.in_training(X_new.assign(protein=X_new.protein.str[4:])).any()
