import pytest

from succpred.names import NameIndex, accession

FULL = "sp|P0A799|PGK_ECOLI"


@pytest.mark.parametrize("short", ["P0A799", "PGK_ECOLI", "pgk_ecoli", "P0A799|PGK_ECOLI"])
def test_a_short_and_a_full_name_find_each_other(short):
    assert NameIndex([FULL, "sp|P0A6P9|ENO_ECOLI"]).find(short) == FULL
    assert NameIndex({short: 5.0, "ENO_ECOLI": 2.0}).find(FULL) == short


def test_an_isoform_is_another_protein():
    isoform = "sp|P0A799-2|PGK_ECOLI"
    assert NameIndex([isoform, FULL]).find("PGK_ECOLI") == FULL
    assert NameIndex([FULL, "PGK_ECOLI", "P0A799"]).find(isoform) is None


def test_a_shared_field_does_not_identify_a_protein():
    assert NameIndex(["gnl|Prokka|A_1"]).find("gnl|Prokka|A_2") is None


def test_a_name_of_two_proteins_is_refused_unless_they_are_equal():
    other = "tr|P0A799|OTHER"
    assert NameIndex({FULL: "MK", other: "MK"}).find("P0A799") == FULL
    with pytest.raises(ValueError, match="P0A799 could be"):
        NameIndex([FULL, other]).find("P0A799")


def test_accession():
    names = [FULL, "tr|P0A799", "P0A799|PGK_ECOLI", "P0A799"]
    assert set(map(accession, names)) == {"P0A799"}
    assert accession("gi|12|ref|NP_000001.2|") == "NP_000001.2"
    assert accession("gnl|Prokka|A_1") == "gnl|Prokka|A_1"
