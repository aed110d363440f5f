import numpy as np
import pandas as pd
import pytest
from helpers import random_protein, real_data

import succpred as sp

PROTEOME = {
    f"P{n}": f"{random_protein(60, n)}RAG{own}VKDEFAR{random_protein(60, 50 + n)}"
    for n, own in enumerate("ACDEFG")
}
PROTEOME["paralogue"] = f"{random_protein(60, 99)}RAGAVKDEFAR"  # shares the peptide of P0
AT = 66


def read(**columns):
    with pytest.warns(UserWarning, match="localised below"):
        return sp.read_sites(
            pd.DataFrame(columns | {"localization probability": [0.99, 0.5]}), PROTEOME
        )


@pytest.mark.parametrize("every_lysine", [False, True])
@pytest.mark.parametrize(
    ("columns", "in_doubt"),
    [
        ({"protein": ["P0", "P1"], "position": [AT, AT]}, {"P1"}),
        ({"protein": ["P0;P3", "P1;P2"], "position": [AT, AT]}, {"P1", "P2", "P3"}),
        (
            {"protein": ["P0", "P1"], "peptide": ["AGAVK(succ)DEFAR", "AGCVK(succ)DEFAR"]},
            {"P1", "paralogue"},
        ),
    ],
)
def test_a_protein_that_may_be_modified_is_not_a_negative(columns, in_doubt, every_lysine):
    X, y = read(**columns)
    renamed = {f"new {name}": "M" + text for name, text in PROTEOME.items()}
    for proteome in (PROTEOME, renamed):
        with pytest.warns(UserWarning, match=f"proteins in doubt: {len(in_doubt)}"):
            table, labels = sp.label_proteins(proteome, X, y, every_lysine=every_lysine)
        assert set(table["protein"].str.removeprefix("new ")) == set(PROTEOME) - in_doubt
        assert labels.sum() == 1
        assert table.attrs["left_out"] == {"proteins in doubt": len(in_doubt)}


def test_the_peptides_can_be_passed_where_attrs_are_lost():
    X, y = read(protein=["P0", "P1"], position=[AT, AT])
    merged = X.merge(pd.DataFrame({"protein": ["P0"], "ppm": [3.0]}))
    with pytest.warns(UserWarning, match="proteins in doubt: 1"):
        table, _ = sp.label_proteins(
            PROTEOME, merged, y, modified_peptides=X.attrs["modified_peptides"]
        )
    assert "P1" not in set(table["protein"])


def test_another_modification_is_not_ambiguous():
    table = pd.DataFrame({"protein": ["P0", "P1"], "position": AT, "type": ["succ", "acetyl"]})
    with pytest.warns(UserWarning, match="other modifications"):
        X, y = sp.read_sites(table, PROTEOME, modification="succinylation")
    assert sp.label_proteins(PROTEOME, X, y)[0]["protein"].tolist() == list(PROTEOME)


def test_decoys_and_contaminants_are_not_part_of_the_proteome():
    X = sp.lysine_sites({"P0": PROTEOME["P0"]})
    database = PROTEOME | {f"rev_{name}": text[::-1] for name, text in PROTEOME.items()}
    database["CON__P02769"] = random_protein(200, 77)
    for every_lysine in (False, True):
        table, _ = sp.label_proteins(database, X, X["position"] == AT, every_lysine=every_lysine)
        assert set(table["protein"]) == set(PROTEOME)


def test_sites_outside_the_proteome_are_counted_and_a_majority_is_refused():
    X = sp.lysine_sites(PROTEOME)
    y = (X["position"] == AT) & X["protein"].isin(["P0", "P1", "P2"])
    with pytest.warns(UserWarning, match="2 of 3 sites. Left out sites outside the proteome: 1"):
        table, labels = sp.label_proteins(dict(list(PROTEOME.items())[1:]), X, y)
    assert (labels.sum(), table.attrs["left_out"]) == (2, {"sites outside the proteome": 1})
    with pytest.raises(ValueError, match="Only 1 of 3 sites"):
        sp.label_proteins(dict(list(PROTEOME.items())[2:]), X, y)


def test_a_related_species_proteome_is_refused():
    real_data("plmd")
    plmd = sp.datasets.fetch_plmd()
    rows = np.flatnonzero(plmd.data["species"] == "Escherichia coli")
    salmonella = sp.datasets.fetch_proteome("Salmonella typhimurium")
    with pytest.raises(ValueError, match="from the study's species"):
        sp.label_proteins(salmonella, plmd.data.iloc[rows], plmd.target[rows])
