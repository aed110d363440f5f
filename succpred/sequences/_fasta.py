"""FASTA records, as titles and raw sequences."""

import re
from collections.abc import Iterable, Iterator

from succpred.sites import MAX_PROTEIN_LENGTH

# What follows a ">" inside a sequence: nothing, or more residues than a gene's name has letters.
_NO_HEADER = re.compile(r">*|[A-Z>]{9,}\*?")


def fasta_records(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each record's title, and its sequence without white space or any check."""
    for _, title, body in fasta_blocks(lines):
        if body is None:
            raise ValueError(record_fault(0, title, body))
        yield title, "".join("".join(body).split())


def fasta_blocks(lines: Iterable[str]) -> Iterator[tuple[int, str, list[str] | None]]:
    """Yield each record's line number, title and lines, or None for more than any protein has."""
    start, title, size = 0, "", 0
    body: list[str] | None = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith(";") or (not start and line.startswith("#")):
            continue
        # A header follows a sequence on its line where files with no last newline were joined.
        residues, is_header, header = line.partition(">")
        if residues and is_header and _NO_HEADER.fullmatch(header):
            residues, is_header = line, ""  # a stray symbol, which spoils only its own record
        if residues:
            if not start:
                raise ValueError(f"this is not FASTA: line {number} comes before any '>' header")
            if (size := size + len(residues)) > 2 * MAX_PROTEIN_LENGTH:  # room for spaces and marks
                body = None
            elif body is not None:
                body.append(residues)
        if is_header:
            if not header:
                raise ValueError(f"the header on line {number} has no name")
            if start:
                yield start, title, body
            start, title, body, size = number, header.lstrip(), [], 0
    if not start:
        raise ValueError("the file is empty")
    yield start, title, body


def record_fault(number: int, title: str, lines: list[str] | None) -> str:
    """Catch a line break too many or too few after a header, which would shift every position."""
    name, *description = title.split()
    if lines is None:
        return f"{name} is past the limit of {MAX_PROTEIN_LENGTH:,} residues"
    tail = description[-1] if description else ""
    if re.fullmatch("[A-Z]{25,}", tail) and tail not in "".join(lines):
        return f"{name} has its sequence on the header, line {number}"
    if len(lines) > 1 and _is_prose(lines[0], lines[-1]):
        return f"in {name}, line {number + 1} ({lines[0][:40]!r}) seems to continue the header"
    return ""


def _is_prose(first: str, last: str) -> bool:
    """Tell words from residues, by how a record's first line differs from its last."""
    if last.isupper() and first != first.upper():
        return True
    if " " not in first or " " in last:
        return False
    return len({len(word) for word in first.split() if not word.isdecimal()}) > 1
