"""Two small proteins, and a short way to spell the labels that a file gives their lysines."""

import io
import warnings

import succpred as sp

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
