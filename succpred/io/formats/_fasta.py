"""FASTA that carries its sites, and files of windows. A record counts as a row.

Checked against the files of LMSuccSite, PlantPTM and iLearnPlus on GitHub.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from succpred.io._report import Listing, Outcome, Report
from succpred.sequences import (
    TextSource,
    errors_name,
    fasta_blocks,
    fasta_records,
    record_fault,
    text_lines,
)

_IN_HEADER = re.compile(r"#K?\d{1,9}\b(?: ?[,;] ?K?\d{1,9}\b)*")
_ONLY_NUMBERS = re.compile(r"(?:[\s,;]*+#?K?\d{1,9}+)+[\s,;]*")
_WITH_LENGTH = re.compile(r"(.+)\|(\d{1,9}(?:,\d{1,9})*)\|(\d{1,9})")  # PlantPTM
_LABELLED = re.compile(r"(?:(.+?)\|)?(-1|[01])(?:\|(?i:training|testing).*)?")  # iLearn


def read_site_fasta(lines: Iterable[str], format: str | None) -> Listing:
    """Read windows with a label in each header, or else whole proteins with marks."""
    records = []
    for number, title, body in fasta_blocks(lines):
        if fault := record_fault(number, title, body and [line.replace("#", "") for line in body]):
            raise ValueError(fault)
        records.append((title, "".join("".join(body or []).split())))
    labelled = [found for title, _ in records if (found := _LABELLED.fullmatch(title.split()[0]))]
    is_marked = any("#" in title + text for title, text in records)
    if format != "marked_fasta" and len(labelled) == len(records) and not is_marked:
        pairs = zip(labelled, records, strict=True)
        rows = ([Report(at[1] or "", label=at[2] == "1", window=text)] for at, (_, text) in pairs)
        return Listing(rows, has_labels=True)
    if format == "ilearn":
        raise ValueError("not every header reads name|label|training, with a label of 0 or 1")
    if not len((listing := Listing(_marked(records))).reports):
        raise ValueError(
            "it seems to be plain FASTA: no site is marked, by #70 in a header or # after a K. For "
            "unlabelled proteins use lysine_sites; for files of peptides pass negatives="
        )
    return listing


def _marked(records: list[tuple[str, str]]) -> Iterator[Outcome]:
    header_style = any(_IN_HEADER.search(title) for title, _ in records)
    for title, text in records:
        word, pieces = title.split()[0], text.split("#")
        name, sequence = _IN_HEADER.split(word)[0], "".join(pieces)
        marks = " ".join(_IN_HEADER.findall(title))
        if header_style:  # where a `#` was forgotten
            for rest in (title.removeprefix(word), title.partition("#")[2]):
                marks += f" {rest}" if _ONLY_NUMBERS.fullmatch(rest) else ""
        elif (found := _WITH_LENGTH.fullmatch(word)) and int(found[3]) == len(sequence):
            name, marks = found[1], found[2]
        positions = [*map(int, re.findall(r"\d{1,9}", marks)), *accumulate(map(len, pieces[:-1]))]
        reports = [Report(name, at, sequence=sequence) for at in dict.fromkeys(positions)]
        yield reports or "proteins with no marked site"


def read_windows(source: TextSource, label: bool) -> Iterator[Outcome]:
    """Read windows that all have one label, as FASTA or one a line."""
    with errors_name(source):
        if not (filled := [text for line in text_lines(source) if (text := line.strip())]):
            raise ValueError("the file is empty")
        is_fasta = any(line.startswith(">") for line in filled)
        for title, text in fasta_records(filled) if is_fasta else (("", line) for line in filled):
            yield [Report("".join(title.split()[:1]), label=label, window=text)]
