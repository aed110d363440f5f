"""FASTA files with marked sites, and files of labelled windows. Each record counts as a row.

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
# iLearn's name|label|training, in which only the label is required.
_LABELLED = re.compile(
    r"(?i)(?:(.+?)(?:\||_(?=pos|neg)))?(-1|[01]|pos(?:itive)?|neg(?:ative)?)"
    r"(?:\|(?:train|test|valid|indep).*)?"
)
# A running number, such as 17, seq17 or Positive_17.
_COUNTER = re.compile(
    r"(?i)(?:(?:pos|positive|neg|negative|seq|sequence|pep|peptide|sample|site|train|test)[_-]?)*\d+"
)


def read_site_fasta(lines: Iterable[str], format: str | None) -> Listing:
    """Read windows with a label in each header, or else whole proteins with marks."""
    records = []
    for number, title, body in fasta_blocks(lines):
        if fault := record_fault(number, title, body and [line.replace("#", "") for line in body]):
            raise ValueError(fault)
        records.append((title, "".join("".join(body or []).split())))
    is_marked = any("#" in title + text for title, text in records)
    if format != "marked_fasta" and not is_marked and (windows := _labelled_windows(records)):
        return _window_listing(windows)
    if format == "ilearn":
        raise ValueError(
            "not every header has the form name|label|training, with a label of 0 or 1"
        )
    if not len((listing := Listing(_marked(records))).reports):
        raise ValueError(
            "the file seems to be plain FASTA: no site is marked, by #70 in a header or # after "
            "a K. For "
            "unlabelled proteins use lysine_sites; for files of peptides pass negatives="
        )
    return listing


def _marked(records: list[tuple[str, str]]) -> Iterator[Outcome]:
    header_style = any(_IN_HEADER.search(title) for title, _ in records)
    for title, text in records:
        word, pieces = title.split()[0], text.split("#")
        name, sequence = _IN_HEADER.split(word)[0], "".join(pieces)
        marks = " ".join(_IN_HEADER.findall(title))
        if header_style:  # accept positions whose `#` was forgotten
            for rest in (title.removeprefix(word), title.partition("#")[2]):
                marks += f" {rest}" if _ONLY_NUMBERS.fullmatch(rest) else ""
        elif (found := _WITH_LENGTH.fullmatch(word)) and int(found[3]) == len(sequence):
            name, marks = found[1], found[2]
        positions = [*map(int, re.findall(r"\d{1,9}", marks)), *accumulate(map(len, pieces[:-1]))]
        reports = [Report(name, at, sequence=sequence) for at in dict.fromkeys(positions)]
        yield reports or "proteins with no marked site"


def read_window_files(positives: TextSource, negatives: TextSource) -> Listing:
    """Read a file of positive windows and one of negative windows."""
    return _window_listing(_windows_of(positives, True) + _windows_of(negatives, False))


def _windows_of(source: TextSource, label: bool) -> list[Report]:
    """Read windows that all have one label, as FASTA or one per line."""
    with errors_name(source):
        if not (filled := [text for line in text_lines(source) if (text := line.strip())]):
            raise ValueError("the file is empty")
        is_fasta = any(line.startswith(">") for line in filled)
        records = list(fasta_records(filled)) if is_fasta else [("", line) for line in filled]
        if not (windows := _labelled_windows(records)):
            return [Report(_first_word(title), label=label, window=text) for title, text in records]
        for (title, _), window in zip(records, windows, strict=True):
            if window.label != label:
                given, found = ("positive", "negative") if label else ("negative", "positive")
                raise ValueError(
                    f"this file was given as the {given} peptides, but the header {title[:60]!r} "
                    f"labels its peptide {found}"
                )
        return windows


def _first_word(title: str) -> str:
    return "".join(title.split(maxsplit=1)[:1])


def _labelled_windows(records: list[tuple[str, str]]) -> list[Report] | None:
    """Split each header into a name and a label, or return None if one has no label."""
    windows = []
    for title, text in records:
        if not (found := _LABELLED.fullmatch(_first_word(title))):
            return None
        is_positive = found[2] == "1" or found[2].lower().startswith("pos")
        windows.append(Report(found[1] or "", label=is_positive, window=text))
    return windows


def _window_listing(windows: list[Report]) -> Listing:
    """Make the listing of windows, dropping their names if those are only running numbers."""
    is_numbered = all(_COUNTER.fullmatch(window.protein) for window in windows)
    # A number that recurs with another window of the same class is a protein id.
    distinct = {(window.protein, window.label, window.window) for window in windows}
    if is_numbered and len({key[:2] for key in distinct}) == len(distinct):
        windows = [window._replace(protein="") for window in windows]
    return Listing(([window] for window in windows), has_labels=True)
