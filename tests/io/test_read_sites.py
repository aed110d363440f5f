import gzip
import io
import pickle

import pandas as pd
import pytest
from helpers import real_data

import succpred as sp
from succpred.io import passing_reports

A, B = "MKVLAKEEKG", "MSTKPLKA"
FASTA = {"sp|P11111|ONE_HUMAN": A, "sp|P22222|TWO_HUMAN": B, "unlisted": "MKK"}
EXPECTED = [(A, 2, 0), (A, 6, 1), (A, 9, 1), (B, 4, 1), (B, 7, 0)]
CSV = "protein,position\nP11111,6\nP11111,9\nP22222,4\n"


def read(text, fasta=FASTA, **options):
    source = io.BytesIO(text.encode()) if isinstance(text, str) else text
    X, y = sp.read_sites(source, fasta=fasta, **options)
    return list(zip(X.sequence, X.position, y, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        CSV.replace(",", "\t"),
        CSV.replace(",", "  "),
        "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n"),
        "Table S1, protein position list\n\n" + CSV.replace("\nP2", "\n,\n\nP2") + ",,\n",
        CSV + CSV,
        ' UniProt Accession , SITE ,Note\n p11111 , K6 ,"a, b" \n'
        "ONE_HUMAN,9.0,\nsp|P22222|TWO_HUMAN,Lys4",
        "ID,Gene,Protein ID,Residue,Position\n1,x,P11111,K,K6; K9\n2,y,P22222,K,4\n",
        "P11111 6\nP11111 9\nP22222 4\n",
        "protein;position\nP11111;6E+00\nP11111;9.000000e+00\nP22222;4,0\n",
    ],
)
def test_tables_as_people_save_them(text):
    assert read(text) == EXPECTED


def test_workbooks_frames_and_gzip(tmp_path):
    frame = pd.read_csv(io.StringIO(CSV))
    with pd.ExcelWriter(path := tmp_path / "sites.xlsx") as book:
        pd.DataFrame({"Legend": ["text"]}).to_excel(book, sheet_name="legend")
        frame.to_excel(book, sheet_name="sites", startrow=2, startcol=1, index=False)
    assert read(path) == read(frame) == read(frame.set_index("protein")) == EXPECTED
    assert read(io.BytesIO(gzip.compress(CSV.encode()))) == EXPECTED
    with pd.ExcelWriter(path, mode="a") as book:
        frame[2:].to_excel(book, sheet_name="more")
    with pytest.raises(ValueError, match="choose one with sheet="):
        read(path)
    assert read(path, sheet="more") == EXPECTED[3:]


def test_sequence_column_and_named_columns():
    text = f"Who,Where,Sequence\nA,6,{A.lower()}\nA,9,\nB,4,{B}*\n"
    assert read(text, None, columns={"protein": "Who", "position": "Where"}) == EXPECTED


def test_a_label_column_gives_just_its_rows():
    text = "protein,position,label\nP11111,6,{}\nP11111,2,{}\n"
    for labels in [(1, 0), (1, -1), ("TRUE", "False"), (1.0, 0.0)]:
        assert read(text.format(*labels)) == EXPECTED[:2]
    assert read(text.format("succinylated", "unmodified"), pos_label="Succinylated") == EXPECTED[:2]
    assert read("protein,position,Localization prob,y\nP11111,6,1,1\nP11111,2,1,0") == EXPECTED[:2]
    odd = text.replace("label", "Outcome").format("yes", "no")
    assert read(odd, columns={"label": "Outcome"}, pos_label="yes") == EXPECTED[:2]
    assert sum(label for *_, label in read(odd, columns={"label": None})) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("protein,position\n", "empty"),
        ("who,where\nP11111,6\n", "columns="),
        (
            CSV + "P11111,3\nP9,1\n",
            "2 of 5 sites .* P11111 position 3 is V, not K; .*P9 .position 1. is not in the FASTA",
        ),
        (CSV + "P11111,99\n", "outside the sequence"),
        ("protein,position\nP11111,5\nP22222,3\n", "0-based"),
        (CSV + 'P11111,"1,006"\n', "row 5: '1,006' is not a position"),
        (CSV + "P11111,S6\n", "not a position"),
        (CSV + "P11111,1.23E+03\n", "not a position"),
        (CSV + "P11111,-6\n", "not a position"),
        (CSV + "P11111,6,9\n", "row 5 has more cells"),
        (CSV + '"P11111,6\nP11111,2\n', "row 5 has a misplaced quote"),
        (CSV + ",6\n", "row 5: the protein is missing"),
        ("protein,position,position\nP11111,6,2\n", "two columns"),
        ("protein,position,y\nP11111,6,1\nONE_HUMAN,6,0\n", "conflicting labels"),
        ("protein,position,y\nP11111,6,1\nP11111,2,\n", "row 3: the label is missing"),
        ("protein,position,y\nP11111,6,yes\nP11111,2,no\n", "pos_label"),
        ("protein,position,Outcome\nP11111,6,1\nP11111,2,0\n", "Outcome looks like labels"),
        ("protein,position,PTM\nP11111,6,Succinyl\nP11111,2,Acetyl\n", "modification="),
        (f">A\n{A}\n", "no site is marked"),
    ],
)
def test_nothing_is_misread_in_silence(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_sequences_must_be_known_and_unambiguous():
    with pytest.raises(ValueError, match="fasta="):
        read(CSV, None)
    with pytest.raises(ValueError, match="two different sequences"):
        read("protein,position,sequence\nA,2,MKA\nA,2,MKE\n", None)
    with pytest.raises(ValueError, match="P11111 could be"):
        read(CSV, FASTA | {"tr|P11111|OTHER": "MKKKKKKKKK"})
    with pytest.raises(ValueError, match="two different sequences"):
        read("protein,position,sequence\nP11111,2,MKEEEEEEEEEE\n")


def test_dropping_is_explicit_and_reported():
    with pytest.warns(
        UserWarning, match=r"kept 3 .* 2 rows that do not fit \(P11111 position 3 is V"
    ):
        X, y = sp.read_sites(io.StringIO(CSV + "P11111,3\nP9,1\n"), FASTA, on_mismatch="drop")
    assert y.tolist() == [0, 1, 1, 1, 0]
    assert X.attrs["dropped"] == (
        "P11111 position 3 is V, not K",
        "the protein P9 (position 1) is not in the FASTA file",
    )
    with pytest.raises(ValueError, match="0-based"):
        read("protein,position\nA,2\nA,5\n", {"A": "MKKAAK"}, on_mismatch="drop")


def test_cplm_download_has_no_header():
    sites = [
        (A, 6, "Succinylation"),
        (A, 9, "Succinylation"),
        (A, 2, "Acetylation"),
        (B, 4, "Succinylation"),
    ]
    text = "".join(
        f"CPLM00001\tQ{len(s)}\t{at}\t{kind}\tgene\tHomo sapiens\t{s}\tExp.\t123\n"
        for s, at, kind in sites
    )
    with pytest.warns(UserWarning, match="1 rows of other modifications"):
        assert read(text, None, modification="succinylation") == EXPECTED


@pytest.mark.parametrize(
    "text", [f">A\t#6\t#9\n{A}\n>B #4\n{B}\n", ">A\nMKVLAK#\nEEK#G\n>B K12 strain\nmstk#plka*\n"]
)
def test_marked_fasta(text):
    assert read(text, None) == EXPECTED


def maxquant(window="___MKVLAKEEKG____"):
    header = "Proteins,Positions within proteins,Leading proteins,Localization prob,"
    header += "Sequence window,Reverse,Potential contaminant"
    rows = [
        f"P9;P11111,77;6,P11111;P9,0.99,{window},,",
        "P11111,9,P11111,0.5,,,",
        "P22222,4,P22222,0.75,,,",
        ",,REV__P1,1,,+,",
        "P22222,7,P22222,1,,,+",
    ]
    return "\n".join([header, *rows]).replace(",", "\t")


def test_maxquant():
    with pytest.warns(UserWarning, match="1 rows localised below 0.75, 1 reverse hits, 1 contam"):
        assert read(maxquant()) == EXPECTED[:2] + EXPECTED[3:4]
    with pytest.warns(UserWarning, match="kept 3"):
        assert read(maxquant(), min_localization=0.4) == EXPECTED[:4]
    with pytest.raises(ValueError, match="does not match its sequence window"):
        read(maxquant("___MKVLWKEEKG____"))


@pytest.mark.parametrize("name", ["Phospho (STY)Sites.txt", "billing19.phosphosites.txt"])
def test_real_maxquant_layouts(name):
    """These list S, T and Y, so each site is turned into a K of a protein made of its window."""
    table = pd.read_csv(real_data(f"formats/maxquant/{name}"), sep="\t", dtype=str)
    table["name"] = table["Leading proteins"].str.split(";").str[0]
    table["at"] = table["Positions"].str.split(";").str[0]
    table = table.drop_duplicates("name", ignore_index=True)
    table["Sequence window"] = [f"{w[:15]}K{w[16:31]}" for w in table["Sequence window"].fillna("")]
    real = table[table["Reverse"].isna() & table.filter(regex="ontaminant").iloc[:, 0].isna()]
    fasta = {
        protein: ("A" * int(at) + window[:15].lstrip("_"))[-int(at) :][1:] + window[15:].rstrip("_")
        for protein, at, window in real[["name", "at", "Sequence window"]].to_numpy()
    }
    with pytest.warns(UserWarning, match="left out"):
        X, y = sp.read_sites(io.StringIO(table.to_csv(sep="\t", index=False)), fasta)
    sure = real[real["Localization prob"].astype(float) >= 0.75]
    assert X[y == 1][["protein", "position"]].astype(str).to_numpy().tolist() == (
        sure[["name", "at"]].to_numpy().tolist()
    )


def peptide_files(positives, negatives):
    return sp.read_sites(io.StringIO(positives), negatives=io.StringIO(negatives))


def test_peptide_files():
    with pytest.warns(UserWarning, match="left out 1 repeated windows"):
        X, y = peptide_files("AAKAA\n\n aakaa\n--KDE\n", "GGKGG\n")
    assert (X.peptide.tolist(), y.tolist()) == (["AAKAA", "--KDE", "GGKGG"], [1, 1, 0])
    X, _ = peptide_files(">P1_HUMAN_3\nAAKKD\n", ">P1_HUMAN_4\nAKKDE\n>P2_7\nGGKGG\n")
    assert X.protein.tolist() == ["P1_HUMAN", "P1_HUMAN", "P2"]
    X, _ = peptide_files(">pos_1\nAAKAA\n>pos_2\nDDKDD\n", ">neg_1\nGGKGG\n")
    assert "protein" not in X
    with pytest.raises(ValueError, match="conflicting labels"):
        peptide_files("AAKAA\n", "AAKAA\n")
    with pytest.raises(ValueError, match="whole proteins"):
        peptide_files(f">A\n{A}\n", "AAKAA\n")


def test_table_of_peptides():
    X, y = sp.read_sites(io.StringIO("Protein,Peptide,Label\nA,AAKAA,1\nB,GGKGG,0\n"))
    assert (X.to_numpy().tolist(), y.tolist()) == ([["A", "AAKAA"], ["B", "GGKGG"]], [1, 0])


@pytest.mark.parametrize(
    ("name", "proteins", "sites"),
    [("plmd/Glutarylation.elm", 211, 715), ("hasan/test_sequence.fasta", 124, 254)],
)
def test_real_files(name, proteins, sites):
    X, y = sp.read_sites(real_data(name))
    assert (X.protein.nunique(), y.sum()) == (proteins, sites)


def test_real_file_marked_in_the_sequence():
    path = real_data("plmd/Escherichia_coli_test.fasta")
    assert sp.read_sites(path)[1].sum() == path.read_text().count("#")


def test_x_has_the_modification_if_the_file_or_the_caller_names_it():
    assert "modification" not in sp.read_sites(io.StringIO(CSV), FASTA)[0].attrs
    X, y = sp.read_sites(io.StringIO(CSV), FASTA, modification="Kglu")
    assert (set(X["modification"]), y.sum()) == ({"glutarylation"}, 3)
    assert set(sp.label_proteins(FASTA, X, y)[0]["modification"]) == {"glutarylation"}


def test_slices_share_the_long_attrs():
    X, _ = sp.read_sites(pd.DataFrame({"Modified sequence": ["VLAK(su)"]}), FASTA)
    assert X[:1].attrs["peptide_end"] is X.attrs["peptide_end"]
    assert b"succpred" not in pickle.dumps(X)


@pytest.mark.filterwarnings("ignore:.*left out")
def test_the_reports_that_pass_are_the_positives():
    text = "Accession,Peptide,-10lgP,AScore\nP11111,VLAK(+100.02)EEK,9,K4:Succ:4.5\n"
    text += "P22222,STK(+100.02)PLK,9,K3:Succ:1"
    assert passing_reports(io.StringIO(text), FASTA)["position"].tolist() == [6]
    assert [at for _, at, label in read(text) if label] == [6]


def test_a_damaged_sequence_in_the_file_is_named():
    with pytest.raises(ValueError, match=r"1 of 2 sites do not fit .*: in B, '\?' at position 3"):
        read(f"protein,position,sequence\nA,6,{A}\nB,2,MK?L", None)
