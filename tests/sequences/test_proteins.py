import gzip
import io

import pandas as pd
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import succpred as sp
from succpred.sequences import read_proteins

CLEAN = ">A first\nMKVLAKEE\n>B\nMAAA\n>C\nKXU\n"
EXPECTED = [("A", 2, "MKVLAKEE"), ("A", 6, "MKVLAKEE"), ("C", 1, "KXU")]


def rows(proteins):
    return list(sp.lysine_sites(proteins).itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        b"\n\n> A first \nmkvl\n\nak ee*\n>B\nM\n>C\nKXU",
        (CLEAN + "\ufeff" + CLEAN).encode(),
    ],
)
def test_fasta_as_people_save_it(content, tmp_path):
    (path := tmp_path / "my proteins.fa").write_bytes(content)
    stream = io.BytesIO(content)
    assert rows(path) == rows(str(path)) == rows(stream) == EXPECTED
    assert not stream.closed


def test_other_containers():
    named = {"A": "MKVLAKEE", "C": "KXU"}
    records = [SeqRecord(Seq(sequence), id=name) for name, sequence in named.items()]
    for proteins in (named, pd.Series(named), iter(records), {r.id: r for r in records}, CLEAN):
        assert rows(proteins) == EXPECTED
    assert sp.lysine_sites(named)["sequence"].dtype == "category"
    assert rows({"no lysine": "MAAA", "one residue": "A"}) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b">A\n", "no sequences"),
        (b"MKVL\n>A\nMK\n", "line 1 comes before"),
        (b">\nMK\n", "no name"),
        (b">A\nATGGCGTACGTTAGCCGATAA\n", "DNA"),
        (b">A\nMK*VL\n", r"in A, '\*' at position 3"),
        (b"\x89PNG\0\0", "not text"),
        (gzip.compress(CLEAN.encode())[:-10], "truncated"),
        (b">A\n" + b"MK" * 500_001, "limit"),
        (b">A\n" + b"MKMKMKMKMK\n" * 300_000, "limit"),
        (b">A\n" + b"M" * 10_000_001, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_fasta(content, message, tmp_path):
    (path := tmp_path / "bad.fa").write_bytes(content)
    with pytest.raises(ValueError, match=f"bad.fa: .*{message}"):
        sp.lysine_sites(path)


def test_label_proteins_joins_by_sequence():
    X = sp.lysine_sites({"other name": "MKAK", "unmodified": "MKE"})
    proteins, y = sp.label_proteins({"A": "MKE", "B": "MKAK", "C": "MKAK", "D": "MA"}, X, [0, 1, 0])
    assert dict(zip(proteins.protein, y, strict=True)) == {"A": 0, "B": 1}
    with pytest.raises(ValueError, match="No protein"):
        sp.label_proteins({"A": "MKE"}, X, [0, 1, 0])


PROTEIN = "MSVIKMTDLDLAGKKVFIRADLNVPVKDGK"


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (">odd\nMAELK*WLDEK\n", r"in odd, '\*' at position 6"),
        (">odd\nMAGTTNAGGNTT\n", "odd looks like DNA"),
        (">odd\n", "odd is empty"),
        pytest.param(">odd\n" + "MKMKMKMKMK\n" * 150_000, "limit is 1,000,000", id="too long"),
        pytest.param(">odd\n" + "MKMKMKMKMK\n" * 210_000, "limit of 1,000,000", id="far too long"),
        (f">odd {PROTEIN}\n", "odd has its sequence on the header, line 1"),
        (f">odd {PROTEIN}\nMAELK\n", "odd has its sequence on the header"),
        (f">odd an enzyme of\nEscherichia coli\n{PROTEIN}\n", "odd, line 2 .* continue the header"),
        (f">odd AN ENZYME OF\nESCHERICHIA COLI\n{PROTEIN}\n", "odd, line 2"),
        (f">odd a protein\nkinase\n{PROTEIN}\n", "odd, line 2"),
        (f">odd of\nEscherichia coli\n{PROTEIN.lower()}\n", "odd, line 2"),
        (f">odd\n11 {PROTEIN}\n", "odd, the numbering"),
        (f">odd\n1 {PROTEIN[:10]}\n21 {PROTEIN}\n", "odd, the numbering at 21"),
    ],
)
def test_one_odd_record_is_named_and_skipped(record, message):
    with pytest.warns(UserWarning, match=f"Skipped 1 of 4 records: .*{message}"):
        assert rows(record + CLEAN) == EXPECTED
    with pytest.raises(ValueError, match=message):
        rows(record)


def test_files_joined_without_a_last_newline():
    assert rows(CLEAN.replace("\n>", ">")) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        PROTEIN,
        PROTEIN.lower() + "*\n",
        f"ORIGIN\n 1 {PROTEIN.lower()}\n//\n",
        "        1 msvikmtdld lagkkvfira\n       21 dlnvpvkdgk\n",
        "MSVIKMTDLD LAGKKVFIRA   20\nDLNVPVKDGK   30\n//",
        "        10         20         30\nMSVIKMTDLD\xa0LAGKKVFIRA DLNVPVKDGK",
        "MSVIKMTDLD LAGKKVFIRA\nDLNVPVKDGK",
        "MSVIKMTDLDLAGK\nKVFIRADLNVPVKDGK",
    ],
)
def test_pasted_sequences(text):
    assert list(read_proteins(text)) == [("sequence", PROTEIN)]
    assert list(read_proteins(f">A\n{text}")) == [("A", PROTEIN)]


@pytest.mark.parametrize(
    "text",
    [
        *[
            "SDHA",
            "PKM",
            "Sdha",
            "p53",
            "P31040",
            "P31040-2",
            "A0A024R161",
            "SDHA_HUMAN",
            "NP_004159.2",
        ],
        "sp|P31040|SDHA_HUMAN",
        "pyruvate kinase muscle isoform",
    ],
)
def test_a_gene_name_is_not_read_as_a_sequence(text):
    for proteins in (text, [text, "P53"]):
        with pytest.raises(ValueError, match=r"looks like a gene name.*datasets\.fetch_proteins"):
            rows(proteins)


@pytest.mark.parametrize("text", ["proteins", "proteins.fasta", "DATA/PROTEINS", "my_proteins"])
def test_a_mistyped_path_is_not_read_as_a_sequence(text):
    with pytest.raises(FileNotFoundError):
        rows(text)


def test_a_repeated_name_is_an_error_only_where_a_site_uses_it():
    text = ">A\nMK\n>B\nMAK\n>A\nMKK\n>A\nMK\n>A#2\nKM\n>A\nKKK\n"
    with pytest.warns(UserWarning, match="later ones are renamed A#2; A#2#2; A#3"):
        proteins = dict(read_proteins(text))
    assert proteins == {"A": "MK", "B": "MAK", "A#2": "MKK", "A#2#2": "KM", "A#3": "KKK"}
    assert sp.read_sites(io.StringIO("protein,position\nB,3"), proteins)[1].tolist() == [1]
    with pytest.raises(ValueError, match="name A is given to two different sequences"):
        sp.read_sites(io.StringIO("protein,position\nB,3\nA,2"), proteins)


def test_label_proteins_refuses_labels_in_another_order():
    X = sp.lysine_sites({"A": "MKAK", "B": "MKE"})
    with pytest.raises(ValueError, match="another order"):
        sp.label_proteins({"A": "MKAK"}, X, pd.Series([1, 0, 0])[::-1])


@pytest.mark.parametrize("dtype", ["category", object, str])
def test_every_lysine_keeps_out_what_the_study_left_out(dtype):
    X = sp.lysine_sites({"mine": "MKAKEK", "foreign": "KWW"}).drop(index=1)
    X = X.astype({"sequence": dtype}).assign(modification="Kac")
    X.attrs = {"rows_used": 2}
    proteome = {"A": "MKEK", "B": "MKAKEK", "copy": "MKEK"}
    with pytest.warns(UserWarning, match="sites outside the proteome: 1"):
        table, y = sp.label_proteins(proteome, X, [1, 0, 1], every_lysine=True)
    assert set(table.pop("modification")) == {"acetylation"}
    assert table.assign(y=y).to_numpy().tolist() == [
        ["mine", 2, "MKAKEK", 1],
        ["mine", 6, "MKAKEK", 0],
        ["A", 2, "MKEK", 0],
        ["A", 4, "MKEK", 0],
    ]
    assert (list(table.attrs), table["sequence"].dtype) == (["left_out"], "category")


@pytest.mark.parametrize("damaged", ["MKAA>", "MKAA>\nGGKG", "MKAA> ", "MK>AAGGKGLLEE\nGG", "MK>>"])
def test_a_stray_header_sign_skips_only_its_own_record(damaged):
    with pytest.warns(UserWarning, match="Skipped 1 of 3 records: in B, '>' at position"):
        proteins = dict(read_proteins(f">A\nMKVL\n>B\n{damaged}\n>C\nMKEE\n"))
    assert proteins == {"A": "MKVL", "C": "MKEE"}
