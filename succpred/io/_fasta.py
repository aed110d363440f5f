"""FASTA records, as titles and raw sequences."""

from collections.abc import Iterable, Iterator

from Bio.SeqIO.FastaIO import SimpleFastaParser

from succpred.sites import MAX_PROTEIN_LENGTH


def fasta_records(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each record's title and sequence, which may be empty."""
    return SimpleFastaParser(_checked(lines))


def record_name(title: str) -> str:
    """Return a record's name: the first word of its title."""
    return title.split(maxsplit=1)[0]


def _checked(lines: Iterable[str]) -> Iterator[str]:
    """Refuse what Biopython would skip in silence, or would gather without bound."""
    header, size = None, 0
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith(";") or (header is None and line.startswith("#")):
            continue
        if line.startswith(">"):
            if line == ">":
                raise ValueError(f"the header on line {number} has no name")
            header, size = line, 0
        elif header is None:
            raise ValueError(f"this is not FASTA: line {number} comes before any '>' header")
        elif (size := size + len(line)) > 2 * MAX_PROTEIN_LENGTH:  # room for spaces and marks
            raise ValueError(f"{header[:40]} is past the limit of {MAX_PROTEIN_LENGTH:,} residues")
        yield line
    if header is None:
        raise ValueError("the file is empty")
