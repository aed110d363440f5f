"""What holds for every format: doubt is no negative, and nothing is ignored in silence."""

import csv
import gzip
import io
import re
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pandas as pd
import pytest
from lysine_labels import FASTA, TWIN, A, labels, read

import succpred as sp
from succpred.io import read_site_reports


@pytest.mark.parametrize(
    "text",
    [
        "Protein,Position,Localization probability\nA,17,0.99\nA,8,0.5\nA,10,\nA,17,0.2",
        "Protein,Position,Localization probability\nA,8; 10; 17,50; 50; 100",
        "Protein,Position,Site probability\nA,17,99%\nA,8,0.9%\nA,10,NaN",
        "Protein,Position,Localization prob a,Localization prob b\nA,17,,0.9\nA,8,.5,.6\nA,10,0,0",
        "Protein\tPosition\tLocalization prob\n#!{Type}T\tN\tN\nA\t17\t1\nA\t8\t.5\nA\t10\t.5",
        "Protein,Position,Modified sequence\nA,17,PLK(1)VNQ\nA,8,ELGHK(0.6)DK(0.4)WTSR",
        "Protein,Modified sequence\nA,PLK(1)VNQ\nA,ELGHK(0.6)DK(0.4)WTSR",
        "Protein.Group,Modified.Sequence,PTM.Site.Confidence\n"
        "A,PLK(UniMod:64)VNQDYK,1\nA,ELGHK(UniMod:64)DKWTSRPLK,0.5",
        "Protein.Group,Modified.Sequence,Site.Occupancy.Probabilities\n"
        "A,PLK(UniMod:64)VNQ,PLK(UniMod:64){1.0}VNQ2\n"
        "A,GHK(UniMod:64)DKW,GHK(UniMod:64){0.6}DK{0.4}W2",
        "Peptidoform,Protein\nPLK[Succinyl]VN,A\nGHK[Succinyl#g1(0.5)]DK[#g1(0.5)]W,A",
        "Protein,Position,Modified sequence,Succinyl (K) Probabilities\n"
        "A,17,PLK(su)VNQ,PLK(1)VNQ\nA,8,GHK(su)DKW,GHK(0.5)DK(0.5)W",
        "Protein,GlyGly (K) Probabilities\nA,PLK(1)VNQ\nA,GHK(0.5)DK(0.5)W",
        "Raw file,Modified sequence,GlyGly (K) Probabilities,Type\n"
        "a,_PLK(gl)VNQ_,PLK(1)VNQ,MSMS\nb,_GHK(gl)DKW_,,MULTI-MATCH",
        "Annotated Sequence,Modifications\nPLKVNQDY,1xSuccinyl [K3]\nELGHKDKWT,1xSuccinyl [K]",
        "Annotated Sequence,Modifications,ptmRS: Best Site Probabilities\n"
        "pLkVNQ,K3(Succinyl),K3(Succinyl): 100\neLGHkDKWT,K5(Succinyl),Too many isoforms",
        "Protein,Peptide,Assigned Modifications,Localization\n"
        "A,PLKVNQ,3K(100.016),K:100.016@PLK(1)VNQ;\nA,GHKDKW,3K(100.016),",
        "PG.ProteinGroups,EG.PrecursorId,EG.PTMAssayProbability\n"
        "A,_PLK[Succinyl (K)]VNQDYK_.2,NaN\nA,_GHK[Succinyl (K)]DKW_.2,NaN",
        "PG.ProteinGroups,EG.PrecursorId,EG.PTMLocalizationConfidence\n"
        "A,_PLK[Succinyl (K)]VNQ_.2,1\nA,_GHK[Succinyl (K)]DKW_.2,0.5",
        "PG.ProteinGroups,EG.PrecursorId,EG.PTMProbabilities [Succinyl (K)]\n"
        "A,_PLK[Succinyl (K)]VNQ_.2,1\nA,_GHK[Succinyl (K)]DKW_.2,0.51;0.49",
        "Base Sequence,Full Sequence,Accession\nPLKVNQ,PLK[UniProt:N6-succinyllysine on K]VNQ|"
        "PIK[Mine:Succinyl on K]VNQ,A\nGHKDKW,GHK[A:Succinyl on K]DKW|GHKDK[A:Succinyl on K]W,A",
        "Protein,Position,Contaminant\nA,17,\nA,8,+\nA,10,+",
        "PSH\tsequence\taccession\tmodifications\n"
        "PSM\tPLKVNQ\tA\t3-UNIMOD:64\nPSM\tGHKDKW\tA\t3|5-UNIMOD:64",
    ],
)
def test_an_uncertain_site_is_neither_positive_nor_negative(text):
    assert labels(text) == "0??100"


@pytest.mark.parametrize(
    "text",
    [
        "Protein,Position\nA;B,17;20\nB,26",
        "Protein,Position\nA;B,17\nB,26",
        'Protein,Position\n"A, B","17, 20"\nB,26',
        "Protein,Position\nmissing;A;B,1;17;20\nB,26",
        "Proteins,Positions within proteins,Leading proteins\nB;A,20;17,A\nB,26,B",
        "Protein,Position,Peptide\nA,17,SRPLKVNQ\nB,26,HHKYY",
        "Protein,Modified sequence\nA,SRPIK(succ)VNQ\nB,HHK(succ)YY",
        "Modified sequence\nSRPLK*VNQ\nHHK*YY",
        "Modified sequence,\nSRPLK*VNQ,\nHHK*YY,",
        "Protein,Protein.Index.In.Group,Residue,Site,Probability\nA,0,K,17,1\nB,1,K,20,1\n"
        "B,0,K,26,1",
        "Accession,Peptide,-10lgP\nA,SRPLK(+42.01),9\nB,SRPLK(+42.01),9\nB,HHK(+42.01)YY,9",
        "Protein,Window\nA,RPLKVNQ\nB,HHKYY",
    ],
)
def test_a_site_on_a_shared_peptide_is_not_a_negative_elsewhere(text):
    assert labels(text) == "000100 000?1"


def test_each_lysine_keeps_its_best_localisation():
    text = "Protein,Succinyl (K) Probabilities\nA,GHK(0.9)DK(0.1)W\nA,GHK(0.2)DK(0.8)W"
    assert read_site_reports(io.StringIO(text), FASTA)["localization"].tolist() == [0.9, 0.8]


def test_a_confident_site_leaves_the_rest_of_its_peptide_negative():
    text = "Protein,Modified sequence\nA,GHK(+77.7)DKW\nA,PLK(succ)VN"
    assert labels(text, modification="succ") == "0?0100"


def test_a_peptide_repeated_in_one_protein():
    assert labels("Modified sequence\nLIFAGK(gg)QL", {"A": "MKLIFAGKQLEDRLIFAGKQL"}) == "01?"


@pytest.mark.parametrize(
    "peptide",
    [
        "_PLK(Succinyl (K))VNQDYK_", "R.PLK[+100.016]VNQDYK[+229.163].A", "PLK+100.016VNQDYK",
        "n[43]PLK[228]VNQDYK[136]", "PLkVNQDYK", "PLK#VNQDYK", "plk(su)vnqdyk", "PLK(1)VNQDYK",
        "PLK(Label:13C(6)15N(2))(UniMod:64)VNQDYK(SILAC-K-H)", ".(Acetyl)PLK(Succinyl)VNQDYK.",
        "PLK[Succinyl]VNQDYK-[Amidated]/3", "PLKsuccVNQDYK", "PLsuKVNQDYK", "PLK(succ) VNQDYK",
        "pSRPLKsuccVNQDpYK", "PLK[+229.163][-129.147]VNQDYK[+229.163]",
        "PLK[+28.0313][+71.9847]VNQ",
    ],
)  # fmt: skip
def test_notations(peptide):
    assert labels(f"Protein\tModified sequence\nA\t{peptide}") == "000100"


@pytest.mark.parametrize(
    "text",
    [
        "Protein,Position,PTM\nA,3,Succinyl (K)\nA,17,UniMod:64\nA,8,Kac",
        "Protein,Site\nA,K3-sc\nA,K17-sc\nA,K8-ac",
        "Protein,Position,Peptide\nA,3,AK(su)EL\nA,17,PLK[100.016]VN\nA,8,GHK(ac)DK",
        "Protein,Modified sequence\nA,AK(su)ELGHK(ac)DK\nA,PLK[+100.016]VN",
        "Protein,Modified sequence,Modification\nA,AK*EL,succ\nA,PLK*VN,succ\nA,GHK*DK,Acetyl",
    ],
)
def test_modifications_are_never_merged(text):
    with pytest.raises(ValueError, match=r"\['succinylation', 'acetylation'\].*modification="):
        read(text)
    assert labels(text, modification="N6-succinyllysine") == "100100"
    assert labels(text, modification="acetyl") == "010000"
    with pytest.raises(ValueError, match="no malonylation"):
        read(text, modification="Kmal")


def test_a_mark_with_no_name_may_be_the_wanted_one():
    text = "Protein,Modified sequence\nA,AK*EL\nA,PLK(succ)VN"
    assert labels(text, modification="succ") == "?00100"


@pytest.mark.parametrize("name", ["Succinyl (K)Sites.txt", "combined_site_K_100.0160.tsv"])
def test_the_modification_is_read_from_the_file_name(name, tmp_path):
    (path := tmp_path / name).write_text("Protein\tPosition\nA\t17\n")
    assert labels(path, modification="succinylation") == "000100"


SITES = "Protein,Position\nA,17\n"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (SITES, {"min_localization": 0.9}, "min_localization= does not apply"),
        (SITES, {"sheet": "one"}, "sheet= does not apply"),
        (SITES, {"pos_label": 1}, "pos_label= does not apply"),
        (SITES, {"columns": {"window": "Around"}}, "no header with .*Around"),
        (SITES, {"format": "excel"}, "format must be one of"),
        (SITES, {"format": "spectronaut"}, "in the format 'spectronaut'"),
        (f">A #3\n{A}", {"columns": {"protein": "x"}}, "columns= does not apply"),
        ("AAKAA", {"negatives": "never opened", "sheet": "x"}, "sheet= does not apply"),
        ("peptide,label\nAKA,1", {}, "fasta= does not apply"),
        ("Protein,Position,Window\nA,8,HKDKWTS", {}, "does not match its sequence window"),
        ("Protein,Position,Peptide\nA,8,PLKVNQ", {}, "not the lysine of its peptide"),
        ("Protein,Position,Peptide\nA,8,GHKDK(su)W", {}, "not the lysine of its peptide"),
        ("Protein,Position,Sequence\nA,8,PLKVNQ", {}, "not the lysine of its peptide"),
        ("Protein,Peptide\nA,HHK(su)YY", {}, "HHKYY is not in A"),
        ("Protein,Peptide\nA,[Succinyl]?PLKVNQ", {}, "not a peptide in a notation"),
        ("Protein,Position\nA;B,3;8;10", {}, "2 proteins but 3 positions"),
        ("Protein,Position,Localization prob\nA,3,high", {}, "'high' is not a probability"),
        ("Protein,Position,Localization prob\nA,3,0.1", {}, "only 1 rows localised below"),
        ("Protein,Position,Seen\nA,3,Y\nA,8,N\nA,10,", {}, "Seen looks like labels"),
        ("Protein,Position,Seen\nA,3,yes\nA,8", {}, "Seen looks like labels"),
        ("Protein,Position,Status\nA,3,1\nA,8,NA", {}, "Status looks like labels"),
        ("Protein,Site,Second site\nA,K3,K8", {}, "Second site looks like positions"),
        ("Protein,Peptide,Details\nA,GHK(su)DK,GHK(0.5)DK(0.5)", {}, "Details looks like local"),
        ("Protein,Peptide\nA,ÉK(su)EL", {}, "not a peptide in a notation"),
        (f">A #3 #14999999999999\n{A}", {}, "outside the sequence"),
        ("Protein,Site,Site 2\nA,K3,K8", {}, "Site 2 looks like positions"),
        ("Protein,Position,Acyl\nA,3,Kac", {"modification": "succ"}, "Acyl looks like modif"),
        ("Protein,Position,Loc\nA,3,250", {"columns": {"localization": "Loc"}}, "not probabilit"),
        ("Protein,Position,Score\nA,3,25", {"columns": {"localization": 2}}, "not probabilit"),
        (
            "Sequence,Modifications\nPLKVNQ,1|Phospho|3|Acetyl",
            {},
            "no positions in a known notation",
        ),
        ("Sequence,Modifications\nPLKVNQ,Acetyl (K)", {}, "no positions in a known notation"),
        ("Protein,Position\nA,13\nB,16", {}, "A position 13 is S, not K.* on other residues"),
        ("Protein,Position\nA,22", {}, "is Y, not K. They are on other residues"),
        ("Protein,Position,PTM\nA,3,su\nA,4,su\nA,5,ac\nA,8,ac", {"modification": "su"}, "1 of 2"),
        (SITES, {"max_q_value": 0.01}, "max_q_value= does not apply"),
        (SITES, {"max_q_value": {"q": 0.01}}, "names .'q'., which the table does not have"),
        (SITES, {"max_q_value": 5}, "max_q_value is a probability"),
        ("Protein,Position,Ascore\nA,3,2.5", {}, "Ascore looks like localization"),
        ("Protein,Position,Acyl\nA,3,Ksucc\nA,8,Kac", {}, "Acyl looks like modifications"),
        ("Proteins,Positions within proteins,Status\nA,3,1\nA,8,0", {}, "looks like labels"),
        ("A_T\tA\t3\tSuccinylation\t1\t--------MAKELGHKDKWTS\nA_T\tA\t8\t\t1\t?", {}, "not match"),
        pytest.param(SITES + "A,3" + " " * 10**5 + "x", {}, "past the limit", id="long cell"),
        (f">A an enzyme of\nEscherichia coli\nMAK#{A[3:]}", {}, "line 2 .* continue the header"),
        ("Protein IDs\tMajority protein IDs\nA\tA", {}, "seems to be MaxQuant's proteinGroups"),
        ("AAAAKAAAA\nGGGGKGGGG\n", {}, "seems to be a list of peptides"),
        (io.BytesIO(b'<?xml version="1.0"?>\n<MzIdentML>'), {}, "seems to be XML"),
        (io.BytesIO(b"\xd0\xcf\x11\xe0\0"), {}, "seems to be an old Excel workbook"),
    ],
)
def test_refusals(text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_format_overrides_the_guess():
    text = "Protein,Site,Probability\nA,17,0.9\nA,8,0.1"
    assert labels(text, format="diann") == "0?0100"
    assert labels(text, columns={"localization": "Probability"}) == "0?0100"
    assert labels(text, columns={"localization": None}) == "010100"


@pytest.mark.parametrize("top", ["", "a\tb\tc\n", "A title\n\na\tb\tc\n"])
def test_columns_by_place(top):
    assert (
        labels(f"{top}17\tone\tA\n3\ttwo\tA\n", columns={"protein": 2, "position": 0}) == "100100"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SITES + "A,-\n,3\nC,3\n", "?00100"),
        ("Protein,Position,Window\nA,17,PLKVN\nA,8,HKDKWTS", "0??100"),
        ("Protein,Peptide\nA,PLK(su)VN\nA,WWK(su)WW\nA,PL(K", "000100"),
        ("Protein,Position,Label\nA,17,1\nA,3,0\nA,8,1\nA,8,0", "0??1??"),
        (f"CPLM1\tA\tn/a\tsucc\t{A}\tMus\nCPLM1\tA\t17.0\tsucc\t{A}\tMus", "000100"),
        ("Protein,Position,Localization prob\nA,17,1\nA,8,high", "0?0100"),
        ("Protein,Position,Label\nA,17,1\nA,3,0\nA,8,NA", "0??1??"),
        ("Sequence,Modifications\nPLKVNQ,K3(Acetyl)\nGHKDKW,3|Acetyl", "0??100"),
        (f">A #17,18,99\n{A}", "000100"),
    ],
)
def test_dropping_works_everywhere(text, expected):
    with pytest.raises(ValueError, match='on_mismatch="drop"'):
        read(text)
    assert labels(text, on_mismatch="drop") == expected


def test_dropping_windows():
    X, y = read("AAKAA\nAAAAA\nAKAA", None, negatives=io.StringIO("GKG"), on_mismatch="drop")
    assert (X["peptide"].tolist(), y.tolist()) == (["AAKAA", "GKG"], [1, 0])


@pytest.mark.parametrize(("shift", "advice"), [(-1, "add 1"), (1, "subtract 1")])
def test_shifted_positions_are_never_dropped(shift, advice):
    table = pd.DataFrame({"protein": "A", "position": [at + shift for at in (3, 4, 7, 10, 13, 99)]})
    with pytest.raises(ValueError, match=advice):
        read(table, {"A": "MAKKAAKAAKAAKAA"}, on_mismatch="drop")


def test_sites_of_other_sequences_are_not_kept_by_chance():
    with pytest.raises(ValueError, match="by chance"):
        read(pd.DataFrame({"protein": "B", "position": range(1, 41)}), on_mismatch="drop")


@pytest.mark.parametrize(
    ("listed", "held"),
    [
        ("NP_000001", "NP_000001.2"),
        ("NP_000001", "gi|12|ref|NP_000001.2|"),
        ("ENSP00000000001.4", "ENSP00000000001"),
        ("AT1G01010", "AT1G01010.2"),
        ("P11111", "sp|P11111|ONE_HUMAN"),
        ("P11111_K17", "sp|P11111|ONE_HUMAN"),
        ("REV_HV1H2", "sp|P04618|REV_HV1H2"),
    ],
)
def test_names_as_they_come(listed, held):
    others = ["rev_sp|P11111|ONE_HUMAN", "DECOY_sp|P11111|ONE_HUMAN", "contam_sp|P11111|ONE_HUMAN"]
    fasta = dict.fromkeys([*others, "AT1G01010.1"], A[::-1]) | {held: A}
    X, y = read(f"Protein,Position\n{listed},17\n{others[0]},1\nCON__P1,1", fasta)
    assert X[y == 1][["protein", "position"]].to_numpy().tolist() == [[held, 17]]
    assert X.attrs["left_out"] == {"reverse hits": 1, "contaminants": 1}


@pytest.mark.parametrize("header", ["Site ID,Ratio", "Protein,Ratio", "Site,n", "Index,Protein"])
def test_sites_named_in_one_word(header):
    assert labels(f"{header}\nA_K3,A\nA_K17,A") == "100100"


def test_windows_without_padding():
    assert labels("Protein,Position,Window\nA,3,MAKELGHK\nA,28,KAEIFK") == "100001"


@pytest.mark.parametrize(
    "text",
    [
        ">A_8|1|training\nGHKDK\n>A_10|0|testing\nKDKWT\n",
        "id,Sequence,Label\nsp|A|X|8,GHKDK,1\ntr|A|X|10,KDKWT,0\n",
        "Protein,Position,Peptide,Label\nA,8,GHKDK,1\nA,10,KDKWT,0\n",
        "Site,Sequence,Label\nA_K8,GHKDK,1\nA_K10,KDKWT,0\n",
        "Protein,Position,Sequence,Label\nA,8,GHKDK,1\nA,10,KDKWT,0\n",
    ],
)
def test_labelled_windows_name_their_protein_once(text):
    X, y = read(text, None)
    assert (X["peptide"].tolist(), y.tolist()) == (["GHKDK", "KDKWT"], [1, 0])
    assert X["protein"].nunique() == 1


def test_sites_seen_only_at_the_end_of_a_peptide():
    peptides = ["ELGHK(su)", "WTSRPLK(su)", "PLK(su)VNQDYK", "AEIFK(su)"]
    X, _ = read(pd.DataFrame({"Modified sequence": peptides}))
    assert X.attrs["peptide_end"] == (("A", 8),)
    assert read(SITES)[0].attrs == {}


def test_the_long_table_keeps_every_modification_and_its_sources():
    text = (
        "A_MOUSE\tA\t3\tSuccinylation\t12;34\t--------MAKELGHKDKWTS\n"
        "A_MOUSE\tA\t3\tAcetylation\t56,doi:10.1/2\t--------MAKELGHKDKWTS\n"
        "A_MOUSE\tA\t28\tMethylation\t7\t-AKFDKFYGLM\n"
        "A_MOUSE\tA\t14\tMethylation\t7\tELGHKDKWTSRPLKVNQDYKA\n"
    )
    for fasta, sequence in [(None, ""), (FASTA, A)]:
        with pytest.warns(UserWarning, match="2 sites on other residues"):
            table = read_site_reports(io.StringIO(text), fasta)
        assert set(table["species"]) == {"MOUSE"}
        shown = table[["position", "modification", "study", "window", "sequence"]]
        assert shown.to_numpy().tolist() == [
            [3, "succinylation", "12;34", "________MAKELGHKDKWTS", sequence],
            [3, "acetylation", "56", "________MAKELGHKDKWTS", sequence],
        ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("name", ["µ", "Müller", "protéine–1", "é" * 40])
def test_what_excel_saves(encoding, name):
    text = f"Protein,Position\r\n{name},17\r\n"
    assert labels(io.BytesIO(text.encode(encoding)), {name: A}) == "000100"


def test_zipped_downloads():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("download/sites.txt", SITES)
        archive.writestr("__MACOSX/download/._sites.txt", "")
    assert labels(io.BytesIO(file.getvalue())) == "000100"
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("more.txt", SITES)
    with pytest.raises(ValueError, match="holds 2 files"):
        read(io.BytesIO(file.getvalue()))


def test_a_far_cell_and_a_sheet_of_negatives(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Protein", "Position"])
    book.active.append(["A", 17])
    book.active["XFD100000"] = " "
    book.save(path := tmp_path / "sites.xlsx")
    assert labels(path) == "000100"
    book.create_sheet("Negatives").append(["A:3"])
    book.save(path)
    with pytest.raises(ValueError, match="'Negatives' may list negatives"):
        read(path)


def test_wide_tables_and_long_cells_change_no_setting():
    limit = csv.field_size_limit()
    text = "Protein,Position" + ",x" * 16_382 + "\nA,17" * 5000 + "\nA,3," + "1;" * limit
    assert labels(io.BytesIO(gzip.compress(text.encode()))) == "100100"
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    "features",
    [
        ["MOD_RES      17     17       N6-succinyllysine. {ECO:0000269|PubMed:1}."],
        [
            *["MOD_RES         17", '                /note="N6-succinyllysine"'],
            *["MOD_RES         A-2:3", '                /note="N6-succinyllysine"'],
            *["MOD_RES         ?", '                /note="N6-succinyllysine"'],
            "CROSSLNK        2",
            '                /note="Glycyl lysine isopeptide (Gly-Lys) (interchain with K-?)"',
        ],
    ],
    ids=["before 2020", "features that are no sites of this sequence"],
)
def test_uniprot_text(features):
    lines = ["ID   A_TEST   Reviewed;   28 AA.", "AC   A;", *(f"FT   {line}" for line in features)]
    lines += ["SQ   SEQUENCE   28 AA;  1 MW;  0 CRC64;", f"     {A}", "//"]
    assert labels("\n".join(lines), None) == "000100"


def test_utf8_after_a_long_plain_start():
    text = SITES + "A,17\n" * 15_000 + "µ,3\n"
    assert labels(io.BytesIO(text.encode()), {"A": A, "µ": "MAK"}) == "000100 1"


@pytest.mark.parametrize("shift", range(4))
def test_a_character_across_the_end_of_a_buffer(shift):
    top = SITES + "A,17\n" * 13_000
    text = top + "\n" * (2**16 - len(top) - shift) + "€é,3\n"
    for encoding in ("utf-8", "cp1252"):
        assert labels(io.BytesIO(text.encode(encoding)), {"A": A, "€é": "MAK"}) == "000100 1"


def test_a_moved_site_is_not_positive_twice():
    text = "Annotated Sequence,Modifications,ptmRS: Best Site Probabilities\n"
    assert labels(text + "GHkDKWTSRPLKV,K3(Succinyl),K5(Succinyl): 99.4") == "0?1?00"
    assert (
        labels(text + "GHkDKW,K3(Acetyl),H2(Acetyl): 99\nPLkVN,K3(Acetyl),K3(Acetyl): 99")
        == "0??100"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Accession,Peptide,-10lgP,PTM\nA,K(+42.01)DKW,9,Acetylation (N-term)\n"
        "A,L.K(+42.01)(+42.01)VNQ.D,9,Acetylation (Protein N-term); Acetylation (K)",
        "Annotated Sequence,Modifications\nkDKW,N-Term(Acetyl)\nkVNQ,N-Term(TMT); K1(Acetyl)",
        "Protein.Group,Modified.Sequence,Site.Occupancy.Probabilities\n"
        "A,(UniMod:1)KAEI,(UniMod:1){1}K{0}AEI2\nA,PLK(UniMod:1)VN,PLK(UniMod:1){1}VN2",
    ],
)
def test_a_terminal_group_is_not_on_the_lysine(text):
    assert labels(text).replace("?", "0") == "000100"


@pytest.mark.parametrize(
    ("header", "weak", "strong", "reason"),
    [
        ("Protein.Group,Modified.Sequence,Global.Q.Value", "0.02", "0.01", "Global.Q.Value past"),
        ("Protein.Group,Modified.Sequence,PG.Q.Value", "0.06", "0.04", "PG.Q.Value past 0.05"),
        ("PG.ProteinGroups,EG.ModifiedSequence,EG.Qvalue", "0.02", "1e-5", "EG.Qvalue past"),
        ("proteins,peptide,spectrum_q", "0.02", "0", "spectrum_q past"),
        ("Accession,Full Sequence,QValue,Base Sequence", "0.02", "0", "QValue past"),
        ("Protein Accessions,Annotated Sequence,Confidence,Modifications", "Low", "High", "Conf"),
    ],
)
def test_weak_matches_are_left_out_and_counted(header, weak, strong, reason):
    text = f"{header}\nA,PLK[Succinyl]VN,{strong}\nA,AK[Succinyl]ELG,{weak}"
    ((why, count),) = read(text)[0].attrs["left_out"].items()
    assert (reason in why, count, labels(text)) == (True, 1, "?00100")
    assert labels(text, max_q_value=1) == labels(text, max_q_value={header.split(",")[2]: 1})
    assert labels(text, max_q_value=1) == "100100"


def test_sage_marks_decoys_and_ranks():
    rows = ["PLK[+42.0106]VN,A,1,1,0", "AK[+42.0106]ELG,A,1,2,0", "GK[+42.0106]WW,rev_A,-1,1,0"]
    X, y = read("\n".join(["peptide,proteins,label,rank,spectrum_q", *rows]))
    assert (X["position"][y == 1].tolist(), 3 in set(X["position"])) == ([17], False)
    assert X.attrs["left_out"] == {"matches of a lower rank": 1, "reverse hits": 1}


@pytest.mark.parametrize(
    "ids", ["A_3\nA_8_17", "A_K3.K8\nA_K17", "A_3.K+42.01\nA_8.K+42.01_17.K+42.01", "A_K3K8_K17"]
)
def test_site_ids(ids):
    assert labels(f"Protein\n{ids}") == labels(ids) == "110100"
    assert (
        labels(f"name,P_TM\n{ids}".replace("\nA", ",0.3\nA").replace("P_TM,0.3", "P_TM") + ",0.7")
        == "110100"
    )


def test_a_name_that_ends_in_a_number_is_not_a_site_id():
    fasta = {"VP_17": A, "VP": TWIN}
    assert labels("Protein,Peptide\nVP_17,AK(su)ELG", fasta) == "100000"
    assert labels("Key,Protein,Peptide\nA_2_6,A,AK(su)ELG") == "100000"
    assert labels("Protein\nVP_17_8", fasta) == "010000"


def test_a_named_column_of_localisation_may_spell_the_peptide():
    text = "Protein,Peptide,Details\nA,GHK(su)DKW,GHK(0.5)DK(0.5)W\nA,PLK(su)VN,PLK(1)VN"
    assert labels(text, columns={"localization": "Details"}) == "0??100"


def test_several_columns_of_sites():
    text = "Protein,Site,Site 2\nA,K3,K8\nA,K17,"
    assert labels(text, columns={"position": ["Site", "Site 2"]}) == "110100"


def test_rows_that_look_like_no_data_are_read_or_counted():
    text = (
        "up,A,3\nNote,Protein,Position\n# new,A,17\n# made by hand\nNote,Protein,Position\nsee,,\n"
    )
    X, y = read(text)
    assert (X["position"][y == 1].tolist(), X.attrs["rows_used"]) == ([3, 17], 2)
    assert X.attrs["left_out"] == {"comments": 1, "repeated headers": 1, "rows with no site": 1}


@pytest.mark.parametrize("top", ["", "kmer,class\n"])
def test_the_first_window_is_not_read_as_a_header(top):
    X, y = read(f"{top}GHKDK,1\nPLKVN,0", None, columns={"window": 0, "label": 1})
    assert (X["peptide"].tolist(), y.tolist()) == (["GHKDK", "PLKVN"], [1, 0])


def test_modified_peptides_with_labels():
    assert labels("Protein,Peptide,Label\nA,PLK(su)VN,1\nA,AK(su)ELG,0") == "0??1??"


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in [["Protein", "Position"], *rows]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_formulas_need_their_values():
    content = workbook(["A", 17], ["=A2", "=B2-9"])
    with pytest.raises(ValueError, match="row 3 has a formula with no value"):
        read(io.BytesIO(content))
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            text = re.sub(
                rb"><f>A2</f><v ?/?>(</v>)?", b' t="str"><f>A2</f><v>A</v>', old.read(name)
            )
            new.writestr(name, re.sub(rb"-9</f><v ?/?>(</v>)?", b"-9</f><v>8</v>", text))
    assert labels(io.BytesIO(file.getvalue())) == "010100"


def test_workbooks_in_threads_leave_the_warnings_alone():
    content, before = workbook(*[["A", 17]] * 300), list(warnings.filters)

    def filters_after_reading(_):
        sp.read_sites(io.BytesIO(content), FASTA)
        return list(warnings.filters)

    with ThreadPoolExecutor(4) as threads:
        seen = list(threads.map(filters_after_reading, range(12)))
    assert seen == [before] * 12


def test_genes_come_from_the_headers():
    X, _ = read(SITES, f">A kinase OS=Mus musculus GN=Pgk1 PE=1\n{A}\n>B GN=Eno\n{TWIN}")
    assert X.attrs == {"genes": (("A", "Pgk1"),)}


PIVOT = "PG.ProteinGroups,EG.PrecursorId,[1] a.EG.Qvalue,[2] b.EG.Qvalue\n"
PSMS = "Sequence,Modifications,{}\nPLKVNQDYK,K3(Succinyl),A,{}\nELGHKDKWTSR,K5(Succinyl),A,{}"
OFFSETS = "Peptide,Assigned Modifications,MSFragger Localization,Protein\n"
OFFSETS += "PLKVNQDYK,3K(100.0160),PLkVNQDYK,A\nELGHKDKWTSR,"
SURE = "Protein,Modified sequence\nA,PLK(succ)VNQDYK\nA,"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PIVOT + "A,PLK[Succinyl (K)]VNQDYK,NaN,0\nA,ELGHK[Succinyl (K)]DKWTSR,0.4,NaN", "0?0100"),
        (PIVOT + "A,PLK[Succinyl (K)]VNQDYK,0,0.4\nA,ELGHK[Succinyl (K)]DKWTSR,,", "0?0100"),
        (
            "PG.ProteinGroups,EG.PrecursorId,EG.Identified\n"
            "A,PLK[Succinyl (K)]VNQDYK,True\nA,ELGHK[Succinyl (K)]DKWTSR,False",
            "0?0100",
        ),
        (PSMS.format("Protein Group Accessions,Confidence Level", "High", "Low"), "0?0100"),
        (PSMS.format("Master Protein Accessions,Rank", 1, 2), "0?0100"),
        (
            PSMS.format(
                "Master Protein Accessions,Confidence (by Search Engine): X", "High", "Low"
            ),
            "0?0100",
        ),
        (OFFSETS + "5K(100.0160),ELGHkdkWTSR,A", "0??100"),
        (OFFSETS + ",ELGHkDKWTSR,A", "0??100"),
        (OFFSETS + "5K(100.0160),,A", "010100"),
        (SURE + "ELGHKsuccinDKWTSR", "0?0100"),
        (SURE + "ELG(HKDK)[Succinyl]WTSR", "0??100"),
        (SURE + "(mTRAQ-n-4)ELGHK(mTRAQ-K-4)DK(Dimethyl-K-8)WTSR", "000100"),
        (SURE + "ELGHK(su)DKWTSR;MAK(su)ELGHK", "???100"),
        ("Protein,Position\nA,17\nA,K8R\nA,10K", "0??100"),
        ("Protein,Position\nA,17\n,8", "0?0100"),
        ("Protein,Position,Residue\nA,17,K\nA,8,Ksu", "0?0100"),
        ("Protein,Position,Reverse hit\nA,17,\nA,8,+", "0?0100"),
        ('Protein\tPosition\tNote\nA\t17\t"Flavoprotein" subunit', "000100"),
    ],
)
def test_ambiguous_lysines_are_left_out(text, expected):
    assert labels(text, {"A": A}, modification="succ", on_mismatch="drop") == expected


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("Site class", ["Class I", "Class III"]),
        ("Localization", ["Confident", "Ambiguous"]),
        ("Loc. P", [0.99, 0.4]),
        ("ModScore", [30, 2]),
        ("Status", ["Detected", "Not detected"]),
        ("Confirmed", ["✓", "✗"]),
        ("Ambiguous", ["", "+"]),
        ("Acetylation", ["", "x"]),
        ("Acetylation site", ["K3", "K10"]),
        ("Mass shift", [100.016, 42.0106]),
    ],
)
def test_further_columns_that_could_change_the_labels(column, cells):
    with pytest.raises(ValueError, match=f"the column {column} looks like"):
        read(pd.DataFrame({"Protein": "A", "Position": [17, 8], column: cells}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Protein,Peptide\nA,ELGHK#DK*WTSR", "replace each symbol"),
        ("Protein,Peptide\nA,RPL(ac)KVNQDYK", "modification before the K"),
        ("Protein,Succinylation site\nA,17", "lists no acetylation"),
        ("Protein,Position,Type\nA,17,Up\nA,8,Down", "if these are not modifications"),
        ("Protein,Position\nA,17\nMean of three runs,", "'Mean of three runs' has no position"),
        (
            ",,Localization probability,\nProtein,Position,Rep1,Rep2\nA,17,0.2,0.3",
            "Rep1 looks like",
        ),
        (
            "MTD\tmzTab-version\t1.0\nPSH\tsequence\taccession\tmodifications\n"
            "PSM\tELGHKDKWTSR\tA\t5[MS, MS:1001985, Ascore, 0.0]-UNIMOD:1",
            "is not a probability",
        ),
    ],
)
def test_further_refusals_name_their_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text, modification="acetylation")


def test_a_remark_beside_a_workbooks_table_is_accepted(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Protein", "Position"], ["A", 17, None, "check this one"]]:
        book.active.append(row)
    book.save(tmp_path / "sites.xlsx")
    assert labels(tmp_path / "sites.xlsx") == "000100"
