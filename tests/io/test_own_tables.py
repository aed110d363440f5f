"""Tables that people make themselves."""

import io
import json
import re

import pandas as pd
import pytest
from lysine_labels import FASTA, A, labels, read


@pytest.mark.parametrize(
    "text",
    [
        "Protein,Peptide\nA,PLK[+100]VN\nA,GHK[+104]DK",
        "Protein,Peptide\nA,PLK[228]VN\nA,GHK[232]DK",
        "Protein,Sequence,Modifications\nA,PLKVN,3K(100)\nA,GHKDK,3K(104)",
        "Protein,Position,Modification\nA,17,+100\nA,8,+104",
        "Protein,Position,Peptide\nA,17,PLK[+100]VN\nA,8,GHK[+104]DK",
        "Protein\nA_17.K+100\nA_8.K+104",
    ],
)
def test_a_mass_that_could_be_the_chosen_modification_with_a_label_is_ambiguous(text):
    assert labels(text, modification="succinylation") == "0?0100"
    assert labels(text, modification="benzoylation") == "010000"


@pytest.mark.parametrize(
    ("peptide", "expected"),
    [
        ("GHK(su)DK(su)W", "01?000"),
        ("GHK(1)DK(0.9)W", "01?000"),
        ("GHK(0.99)DK(0.01)W", "010000"),
        ("GHK(su)DK(ac)W", "010000"),
        ("GHK(su)DK(+229.163)W", "010000"),
    ],
)
def test_a_second_mark_on_the_peptide_of_a_listed_site_is_not_a_negative(peptide, expected):
    assert labels(f"Protein,Position,Peptide\nA,8,{peptide}") == expected


@pytest.mark.parametrize(
    "joined",
    ["A_8.K+42.01_A_10.K+42.01", "A_K8_A_K10", "A_8_A_10", "A:8|A:10", "A_K8/A_K10", "A_K8_K10"],
)
def test_whole_ids_may_be_joined(joined):
    assert labels(f"Protein,log2FC\n{joined},0.3") == "011000"


def test_joined_ids_may_have_full_names_or_several_proteins():
    fasta = {"sp|P11111|ONE_TEST": A, "P22222": FASTA["B"]}
    assert labels("Site\nsp|P11111|ONE_TEST_K8_sp|P11111|ONE_TEST_K10", fasta) == "011000"
    assert labels("Site\nP11111_K3_K8_P22222_K26", fasta) == "110000 00001"


@pytest.mark.parametrize(
    "text",
    [
        "unisite,peptide\nB_11,ELGHK[+100.016]DKW",
        "peptide,key\nELGHK[+100.016]DKW,B_K11",
        "Proteins,unisite,peptide\nA;B,B_11,ELGHK[+100.016]DKW",
        "Proteins,Site\nA;B,B_K11",
    ],
)
def test_an_id_says_which_of_two_paralogues_has_the_site(text):
    X, y = read(text)
    assert X[y == 1][["protein", "position"]].to_numpy().tolist() == [["B", 11]]


def test_ids_of_one_protein_are_not_shared_out_over_its_group():
    assert labels("Proteins,Site\nA;B,A_K8;A_K10") == "011000"


def test_an_id_that_numbers_the_peptides_is_not_a_site_id():
    assert labels("key,peptide\nA_1,AK(su)ELG\nA_2,PLK(su)VN\nA_3,DYK(su)AE") == "100110"


BOOLEANS = [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("VERDADERO", "FALSO"), ("ИСТИНА", "ЛОЖЬ")]


@pytest.mark.parametrize(("true", "false"), BOOLEANS)
def test_booleans_in_the_language_of_excel(true, false):
    rows = f"A;17;{true}\nA;8;{false}\n"
    assert labels(f"protein;position;label\n{rows}") == "?0?1??"
    assert labels(f"protein;position;decoy\n{rows}") == "010?00"
    with pytest.raises(ValueError, match="Succinyliert looks like labels"):
        read(f"protein;position;Succinyliert\n{rows}A;3;NA")


def with_column(name, cells):
    return pd.DataFrame({"Protein": "A", "Position": [17, 8], name: cells})


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Manual check", ["Validated", "Rejected"]),
        ("QC", ["pass", "FAIL"]),
        ("Decision", ["keep", "discard"]),
        ("Validated", ["x", ""]),
        ("Rejected", ["", "x"]),
        ("Excluded", ["", "poor spectrum"]),
        ("Gefunden", ["ja", "nein"]),
    ],
)
def test_a_verdict_on_the_sites_does_not_go_unread(name, cells):
    with pytest.raises(ValueError, match=f"the column {name} looks like labels"):
        read(with_column(name, cells))
    assert labels(with_column(name, cells), columns={"label": None}) == "010100"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("FLR", [0.001, 0.4]),
        ("Global FLR", [0, 0.4]),
        ("False localisation rate", [0.01, 0.4]),
        ("Confidence", ["High", "low"]),
        ("Confidence", [0.99, 0.4]),
        ("Confidence (%)", [99, 40]),
    ],
)
def test_the_advice_on_a_confidence_column_leaves_the_ambiguous_site_out(name, cells):
    with pytest.raises(ValueError, match="looks like") as refusal:
        read(with_column(name, cells))
    argument, value = re.search(r"pass (\w+)=(\{.*?\})", str(refusal.value)).groups()
    assert labels(with_column(name, cells), **{argument: json.loads(value)}) == "0?0100"


def test_an_error_rate_is_not_taken_for_a_probability():
    with pytest.raises(ValueError, match="FLR holds error rates"):
        read(with_column("FLR", [0.001, 0.9]), columns={"localization": "FLR"})


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Confidence", ["High", "High"]),
        ("Confidence interval", [0.3, 1.2]),
        ("Rejected", ["", ""]),
        ("Quan Info", ["", "Excluded by Method"]),
    ],
)
def test_columns_that_change_nothing_are_no_reason_to_refuse(name, cells):
    assert labels(with_column(name, cells)) == "010100"


@pytest.mark.parametrize(
    ("name", "role"),
    [("Label", "label"), ("Localization prob", "localization"), ("Position", "position")],
)
def test_a_column_that_is_wholly_empty_is_named(name, role):
    text = f"Protein,Peptide,{name}\nA,PLK(su)VN,\nA,AK(su)ELG,"
    with pytest.raises(ValueError, match=f'column {name} is empty.*"{role}": None'):
        read(text)
    assert labels(text, columns={role: None}) == "100100"


@pytest.mark.parametrize("second", ["Protein,Position", "protein,POSITION"])
def test_places_choose_between_columns_of_one_name(second):
    text = f"Protein,Position,{second}\nA,17,B,26\n"
    with pytest.raises(ValueError, match=r'two columns are named Protein.*"protein": 2'):
        read(text)
    assert labels(text, columns={"protein": 0, "position": 1}) == "000100"
    assert labels(text, columns={"protein": 2, "position": 3}) == "00001"


@pytest.mark.parametrize("sep", [",", "\t", ";", None])
@pytest.mark.parametrize(
    ("table", "keys"),
    [
        (
            {"No": [1, 2, 3], "Who": "A", "Size": 27, "M": 1, "Where": [3, 8, 17]},
            ["protein", "position"],
        ),
        ({"Protein": "A", "Stelle": ["K3", "K8", "K17"]}, ["protein", "position"]),
        ({"Who": "A", "At": [3, 8, 17], "Real": [1, 1, 0]}, ["protein", "position", "label"]),
        ({"Found": ["AK(su)ELG", "PLK(su)VN"], "Charge": [2, 3]}, ["peptide"]),
        ({"Key": ["A_K3", "A_K17"], "Ratio": [0.3, 1.2]}, ["position"]),
        ({"21mer": ["GHKDK", "PLKVN"], "Real": [1, 0]}, ["window", "label"]),
    ],
)
def test_the_error_names_the_keys_that_help(table, keys, sep):
    def source():
        frame = pd.DataFrame(table)
        return io.StringIO(frame.to_csv(sep=sep, index=False)) if sep else frame

    fasta = None if "window" in keys else FASTA
    with pytest.raises(ValueError, match="try columns=") as refusal:
        read(source(), fasta)
    columns = json.loads(re.search(r"try columns=(\{.*?\})", str(refusal.value))[1])
    assert list(columns) == keys
    _, y = read(source(), fasta, columns=columns)
    assert y.sum() == sum(pd.DataFrame(table).get("Real", [1] * len(pd.DataFrame(table))))


def test_the_advice_gives_places_where_there_is_no_header():
    with pytest.raises(ValueError, match=r'try columns={"window": 0, "label": 1}'):
        read("GHKDK,1\nPLKVN,0\nDYKAE,1", None)


def test_a_named_column_that_is_there_is_not_called_missing():
    with pytest.raises(ValueError, match=r'columns of a table of sites.*"position": "Where"'):
        read("Who,Where\nA,17\nA,3", columns={"protein": "Who"})


@pytest.mark.parametrize("last", ["Total,25,1.89", "A,3,99"])
def test_one_large_number_does_not_turn_probabilities_into_percentages(last):
    with pytest.raises(ValueError, match="holds probabilities up to 1, but also"):
        read(f"Protein,Position,Localization prob\nA,17,0.99\nA,8,0.9\n{last}", on_mismatch="drop")


def test_a_q_value_in_full_width_digits():
    cells = ["\uff10\uff0e\uff10\uff10\uff11", "0.4"]
    assert labels(with_column("FLR", cells), max_q_value={"FLR": 0.01}) == "0?0100"
