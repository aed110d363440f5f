"""The headers of labelled windows name the proteins, and so decide the folds."""

import io

import pytest

import succpred as sp

PROTEINS = {"Q00001": "MAKELGHKDKWTSRPLKVNQDYKAEIF", "Q00002": "MCCSKHHKYYAGKTTWDE"}
POSITIVES = [("Q00001", 8), ("Q00001", 17), ("Q00002", 5)]
NEGATIVES = [("Q00001", 10), ("Q00002", 8), ("Q00002", 13)]
OWNERS = [name for name, _ in POSITIVES + NEGATIVES]


def fasta(header, sites, label):
    word = "positive" if label else "negative"
    return "".join(
        f">{header.format(name=name, at=at, label=label, word=word, n=n)}\n"
        f"{PROTEINS[name][at - 4 : at + 3]}\n"
        for n, (name, at) in enumerate(sites)
    )


def read_two(positives, negatives):
    return sp.read_sites(io.StringIO(positives), negatives=io.StringIO(negatives))


def files(header):
    return fasta(header, POSITIVES, 1), fasta(header, NEGATIVES, 0)


@pytest.mark.parametrize(
    ("header", "proteins"),
    [
        ("{name}_{at}|{label}|training", OWNERS),
        ("{name}_{at}|{label}", OWNERS),
        ("{name}|{at}|{label}|test", OWNERS),
        ("{name}|{label}|testing|{at}|27", OWNERS),
        ("{name}_K{at}_{word}", OWNERS),
        ("{name}_{at}|{word} a description", OWNERS),
        ("{label}", None),
        ("{word}", None),
        ("{label}|training", None),
        ("{n}|{label}|training", None),
        ("seq{n}|{label}", None),
    ],
)
def test_one_file_and_two_files_read_a_header_alike(header, proteins):
    X, y = read_two(*files(header))
    assert (X["protein"].tolist() if "protein" in X else None) == proteins
    assert y.tolist() == [1, 1, 1, 0, 0, 0]
    from_one, labels = sp.read_sites(io.StringIO("".join(files(header))))
    assert from_one.equals(X)
    assert labels.tolist() == y.tolist()


@pytest.mark.parametrize("header", ["{n}", "seq{n}", "{word}{n}", "train_{word}_{n}"])
def test_running_numbers_are_not_protein_names(header):
    assert "protein" not in read_two(*files(header))[0]


@pytest.mark.parametrize(
    "names", [("NP_000537", "NP_414543"), ("P12345-2", "P54321-2"), ("7157", "1956")]
)
def test_a_protein_whose_name_ends_in_a_number_stays_whole(names):
    texts = [t.replace("Q00001", names[0]).replace("Q00002", names[1]) for t in files("{name}")]
    expected = [names[name == "Q00002"] for name in OWNERS]
    assert read_two(*texts)[0]["protein"].tolist() == expected


def test_one_header_without_a_position_does_not_split_the_other_proteins():
    positives, negatives = files("{name}_{at}")
    X, _ = read_two(positives.replace("Q00001_8", "Q00001"), negatives)
    assert X["protein"].tolist() == OWNERS


def test_swapped_files_are_refused():
    with pytest.raises(ValueError, match=r"given as the positive .* 'Q00001_10\|0' labels .* neg"):
        read_two(*files("{name}_{at}|{label}")[::-1])


@pytest.mark.parametrize("header", ["{name}_{at}|{label}|training", "{label}"])
def test_repeated_windows_are_counted(header):
    positives, negatives = files(header)
    with pytest.warns(
        UserWarning, match="kept 3 .* from 6 of 33 rows; left out 27 repeated windows"
    ):
        X, y = read_two(positives * 10, negatives)
    assert (X.attrs["rows_used"], X.attrs["left_out"]) == (6, {"repeated windows": 27})
    assert y.tolist() == [1, 1, 1, 0, 0, 0]
