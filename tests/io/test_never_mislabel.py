"""What holds for every format: doubt is no negative, and nothing is ignored in silence."""

import csv
import gzip
import io
import warnings
import zipfile

import openpyxl
import pandas as pd
import pytest

import succpred as sp
from succpred.io import read_site_reports

A = "MAKELGHKDKWTSRPLKVNQDYKAEIFK"  # lysines at 3, 8, 10, 17, 23 and 28
TWIN = "MCC" + A[:20] + "HHKYY"  # at 6, 11, 13, 20 and 26
FASTA = {"A": A, "B": TWIN}


def read(text, fasta=FASTA, **options):
    source = io.StringIO(text) if isinstance(text, str) else text
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*left out")
        return sp.read_sites(source, fasta, **options)


def labels(text, fasta=FASTA, **options):
    """Spell each protein's lysines: 1 is positive, 0 negative, and ? left out."""
    X, y = read(text, fasta, **options)
    found = dict(zip(zip(X["protein"], X["position"], strict=True), y, strict=True))
    return " ".join(
        "".join(str(found.get((name, at), "?")) for at, a in enumerate(sequence, 1) if a == "K")
        for name, sequence in dict(zip(X["protein"], X["sequence"], strict=True)).items()
    )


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
        "Protein,Window\nA,RPLKVNQ\nB,HHKYY",
    ],
)
def test_a_site_on_a_shared_peptide_is_no_negative_elsewhere(text):
    assert labels(text) == "000100 000?1"


def test_each_lysine_keeps_its_best_localisation():
    text = "Protein,Succinyl (K) Probabilities\nA,GHK(0.9)DK(0.1)W\nA,GHK(0.2)DK(0.8)W"
    assert read_site_reports(io.StringIO(text), FASTA)["localization"].tolist() == [0.9, 0.8]


def test_a_peptide_repeated_in_one_protein():
    assert labels("Modified sequence\nLIFAGK(gg)QL", {"A": "MKLIFAGKQLEDRLIFAGKQL"}) == "01?"


@pytest.mark.parametrize(
    "peptide",
    [
        "_PLK(Succinyl (K))VNQDYK_", "R.PLK[+100.016]VNQDYK[+229.163].A", "PLK+100.016VNQDYK",
        "n[43]PLK[228]VNQDYK[136]", "PLkVNQDYK", "PLK#VNQDYK", "plk(su)vnqdyk", "PLK(1)VNQDYK",
        "PLK(Label:13C(6)15N(2))(UniMod:64)VNQDYK(SILAC-K-H)", ".(Acetyl)PLK(Succinyl)VNQDYK.",
        "PLK[Succinyl]VNQDYK-[Amidated]/3", "PLKsuccVNQDYK", "PLsuKVNQDYK", "PLK(succ) VNQDYK",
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
def test_the_file_name_tells_the_modification(name, tmp_path):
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
        (SITES, {"format": "excel"}, "format is one of"),
        (SITES, {"format": "spectronaut"}, "in the format 'spectronaut'"),
        (f">A #3\n{A}", {"columns": {"protein": "x"}}, "columns= does not apply"),
        ("AAKAA", {"negatives": "never opened", "sheet": "x"}, "sheet= does not apply"),
        ("peptide,label\nAKA,1", {}, "fasta= does not apply"),
        ("Protein,Position,Window\nA,8,HKDKWTS", {}, "does not match its Sequence window"),
        ("Protein,Position,Peptide\nA,8,PLKVNQ", {}, "not the lysine of its peptide"),
        ("Protein,Position,Peptide\nA,8,GHKDK(su)W", {}, "not the lysine of its peptide"),
        ("Protein,Position,Sequence\nA,8,PLKVNQ", {}, "not the lysine of its peptide"),
        ("Protein,Peptide\nA,HHK(su)YY", {}, "HHKYY is not in A"),
        ("Protein,Peptide\nA,[Succinyl]?PLKVNQ", {}, "not a peptide in a notation"),
        ("Protein,Position\nA;B,3;8;10", {}, "2 proteins but 3 positions"),
        ("Protein,Position,Localization prob\nA,3,high", {}, "'high' is not a probability"),
        ("Protein,Position,Localization prob\nA,3,0.1", {}, "only 1 sites localised below"),
        ("Protein,Position,Seen\nA,3,Y\nA,8,N\nA,10,", {}, "Seen looks like labels"),
        ("Protein,Position,Seen\nA,3,yes\nA,8", {}, "Seen looks like labels"),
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
        (SITES + "A,-\n,3\nC,3\n", "000100"),
        ("Protein,Position,Window\nA,17,PLKVN\nA,8,HKDKWTS", "0??100"),
        ("Protein,Peptide\nA,PLK(su)VN\nA,WWK(su)WW\nA,PL(K", "000100"),
        ("Protein,Position,Label\nA,17,1\nA,3,0\nA,8,1\nA,8,0", "0??1??"),
        (f"CPLM1\tA\tn/a\tsucc\t{A}\tMus\nCPLM1\tA\t17.0\tsucc\t{A}\tMus", "000100"),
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
    assert X.attrs == {"modification": "succinylation", "peptide_end": (("A", 8),)}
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
