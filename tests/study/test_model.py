"""A study's model uses transfer learning, and predicts how many sites a proteome has."""

import numpy as np
import pandas as pd
import pytest
from helpers import random_protein, real_data

import succpred as sp
from succpred.cli import main
from succpred.sites import as_sites
from succpred.study import _model

UNMODIFIED = {f"U{n}": "MK" + random_protein(200, n) for n in range(300)}


def own_proteins(X):
    return dict(X[["protein", "sequence"]].to_numpy())


def test_the_weighted_sample_represents_all_unmodified_proteins(sites, monkeypatch):
    monkeypatch.setattr(_model, "MAX_UNMODIFIED", 70)
    X, y = sites
    proteome = own_proteins(X) | UNMODIFIED
    sample = _model.proteome_sample(X, y == 1, proteome)
    assert sample.X["protein"].nunique() == 70 + X["protein"][y == 1].nunique()
    assert sample.weights[~sample.X["protein"].duplicated()].sum() == pytest.approx(len(proteome))
    assert sample.y @ sample.weights == y.sum()


def test_without_a_whole_proteome_the_model_is_a_site_model(sites):
    X, y = sites
    with pytest.warns(UserWarning, match="not a whole proteome"):
        model = sp.study_report(X, y, proteome=own_proteins(X)).model
    assert isinstance(model["features"].transformer_list[0][1], sp.PretrainedScores)
    assert not sp.model_facts(model).whole_proteome
    with pytest.raises(ValueError, match="these are peptides"):
        sp.study_report(as_sites(X).peptides(15), y, proteome=UNMODIFIED)


def test_the_command_saves_a_model_of_the_proteome(sites, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (X, y), proteome = sites, own_proteins(sites[0]) | UNMODIFIED
    (tmp_path / "all.fa").write_text("".join(f">{n}\n{s}\n" for n, s in proteome.items()))
    X.loc[y == 1, ["protein", "position"]].to_csv("sites.csv", index=False)
    study = ["study", "sites.csv", "--fasta", "all.fa", "-o", "page.html", "--modification", "Kla"]
    assert main([*study, "--save-model", "mine"]) == 0
    assert isinstance(sp.load_model("mine"), sp.ProteomeModel)
    assert main(["predict", "all.fa", "--model", "mine", "-o", "table.csv"]) == 0
    table = pd.read_csv("table.csv")
    assert set(table["modification"]) == {"lactylation"}
    assert 0.5 < table["probability"].sum() / y.sum() < 2
    assert 0.5 < table["predicted"].sum() / y.sum() < 2


def test_on_unseen_proteins_a_real_studys_model_expects_about_its_sites():
    real_data("plmd")
    plmd, proteome = sp.datasets.fetch_plmd(), sp.datasets.fetch_proteome("yeast")
    names = np.random.default_rng(0).permutation(list(proteome))
    seen, unseen = ({name: proteome[name] for name in part} for part in np.array_split(names, 2))
    sequences = plmd.data["sequence"].astype(object)
    rows = sequences.isin(seen.values()).to_numpy()
    model = sp.study_report(plmd.data[rows], plmd.target[rows], proteome=seen).model
    table = sp.predict_sites(unseen, model=model)
    n_sites = plmd.target[sequences.isin(unseen.values())].sum()
    assert 0.5 < table["probability"].sum() / n_sites < 2
    assert table["probability_if_modified"].sum() > 4 * n_sites
