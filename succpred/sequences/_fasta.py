"""Split FASTA text into titles and raw sequences."""

import re
from collections.abc import Iterable, Iterator

from succpred.sites import MAX_PROTEIN_LENGTH

# A ">" inside a sequence line does not start a header if it is followed by nothing, or by a run of
# capitals too long for a gene name.
_NO_HEADER = re.compile(r">*|[A-Z>]{9,}\*?")


def fasta_records(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each record's title and its sequence, with white space removed but not validated."""
    for _, title, body in fasta_blocks(lines):
        if body is None:
            raise ValueError(record_fault(0, title, body))
        yield title, "".join("".join(body).split())


def fasta_blocks(lines: Iterable[str]) -> Iterator[tuple[int, str, list[str] | None]]:
    """Yield each record's line number, title and sequence lines (None if far too long)."""
    start, title, size = 0, "", 0
    body: list[str] | None = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith(";") or (not start and line.startswith("#")):
            continue
        # Concatenating files that lack a final newline leaves a header at the end of a sequence.
        residues, is_header, header = line.partition(">")
        if residues and is_header and _NO_HEADER.fullmatch(header):
            residues, is_header = line, ""  # a stray ">" invalidates only its own record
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
    """Describe what is wrong with a record's layout, or return "" if nothing is.

    An extra or a missing line break after the header would silently shift every position.
    """
    name, *description = title.split()
    if lines is None:
        return f"{name} is past the limit of {MAX_PROTEIN_LENGTH:,} residues"
    tail = description[-1] if description else ""
    if re.fullmatch("[A-Z]{25,}", tail) and tail not in "".join(lines):
        return f"{name} has its sequence on the header, line {number}; move it to a new line"
    if len(lines) > 1 and _is_prose(lines[0], lines[-1]):
        return (
            f"in {name}, line {number + 1} ({lines[0][:40]!r}) seems to continue the header; keep "
            "the header on one line"
        )
    return ""


def _is_prose(first: str, last: str) -> bool:
    """Return whether a record's first line looks like text, compared with its last line."""
    if last.isupper() and first != first.upper():
        return True
    if " " not in first or " " in last:
        return False
    return len({len(word) for word in first.split() if not word.isdecimal()}) > 1
