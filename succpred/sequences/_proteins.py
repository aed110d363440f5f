"""Read and validate named protein sequences, from any of the accepted inputs."""

import io
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
from Bio.Seq import MutableSeq, Seq

from succpred.names import repeated_name
from succpred.sequences._fasta import fasta_blocks, record_fault
from succpred.sequences._headers import with_header_species
from succpred.sequences._text import TextSource, errors_name, text_lines
from succpred.sites import clean_sequence, first_few, site_table

ProteinsLike = TextSource | Mapping[str, Any] | Iterable[Any]

_NUCLEOTIDES = re.compile("[ACGTUNRYSWKMBDHV]{12,}")
_NUMBER = re.compile(r"(?<!\S)\d{1,9}(?!\S)")
_LONGEST_GENE_NAME = 8
# Such as p53, SDHA_HUMAN, NP_004159.2 and sp|P31040|SDHA_HUMAN.
_NAME = re.compile(
    r"[a-z]{1,4}\d[a-z\d]{0,5}|(?:(?:sp|tr)\|[\w-]+\|)?[A-Z\d]{1,10}_[A-Z\d]{3,5}"
    r"|(?:[A-Z]P_|[A-Z]{1,8})\d{5,11}(?:\.\d+)?"
)
_FETCH = "Get sequences from UniProt with succpred.datasets.fetch_proteins([accession, ...])."


def lysine_sites(proteins: ProteinsLike) -> pd.DataFrame:
    """Make a site table with one row for every lysine of the given proteins.

    Parameters
    ----------
    proteins : path, open file, str, mapping or SeqRecords
        The proteins, in any form that `read_proteins` accepts.

    Returns
    -------
    DataFrame
        The columns are `protein`, `position` (1-based) and `sequence`. If the headers' `OS=` or
        `OX=` give a species that the names do not, there is also a column `header_species`.

    Examples
    --------
    >>> lysine_sites({"A": "MKVLAK", "B": "MAAA"})
      protein  position sequence
    0       A         2   MKVLAK
    1       A         6   MKVLAK
    """
    sequences, headers = {}, {}
    for name, sequence, header in read_records(proteins):
        sequences[name], headers[name] = sequence, header
    return with_header_species(site_table(sequences), headers)


def read_proteins(proteins: ProteinsLike) -> Iterator[tuple[str, str]]:
    """Yield the name and cleaned sequence of each protein. Files are read lazily.

    Records that are not valid proteins are skipped, and listed in a single warning at the end. An
    exact duplicate is yielded once. A different sequence with a name that is already in use is
    renamed `name#2`, with a warning.

    Parameters
    ----------
    proteins : path, open file, str, mapping or SeqRecords
        A FASTA file (plain, gzipped or zipped), FASTA text, a mapping of names to sequences,
        SeqRecords, or one pasted sequence, which is named "sequence".

    Yields
    ------
    name : str
        The first word of the header.
    sequence : str
        In upper case, without spaces, numbering or a final `*`.

    Examples
    --------
    >>> dict(read_proteins("1 msvikmtdld 11 lagkk"))
    {'sequence': 'MSVIKMTDLDLAGKK'}
    """
    return ((name, sequence) for name, sequence, _ in read_records(proteins))


def read_records(proteins: ProteinsLike) -> Iterator[tuple[str, str, str]]:
    """Yield each protein's name, clean sequence and whole header."""
    if isinstance(proteins, str) and proteins.lstrip().startswith(">"):
        proteins = io.StringIO(proteins, newline=None)
    elif isinstance(proteins, str) and _is_pasted_sequence(proteins):
        proteins = {"sequence": proteins}
    if isinstance(proteins, str | os.PathLike | io.IOBase):
        with errors_name(proteins):
            blocks = fasta_blocks(text_lines(proteins))  # type: ignore[arg-type]
            yield from _usable(
                (title.split(maxsplit=1)[0], title, *_checked_record(number, title, lines))
                for number, title, lines in blocks
            )
    else:
        if isinstance(proteins, Mapping | pd.Series):
            named = ((str(name), value) for name, value in proteins.items())
        else:
            named = (_named(one) for one in ([proteins] if hasattr(proteins, "seq") else proteins))
        yield from _usable(
            (name, _header(name, value), *checked_sequence(name, _text(value)))
            for name, value in named
        )


def _is_pasted_sequence(text: str) -> bool:
    """Return True for a sequence and False for a path. Raise for a gene name or accession."""
    if os.path.exists(text):  # noqa: PTH110
        return False
    if "\n" in text.strip() or (len(text) > 255 and not re.search(r"[/\\]", text)):
        return True
    if not _NAME.fullmatch(text.strip()):
        if not re.fullmatch(r"[A-Za-z\d\s*-]+", text):
            return False
        words = _NUMBER.sub("", text).split()
        letters = "".join(words).removesuffix("*")
        in_blocks = all(len(word) % 10 == 0 for word in words[:-1])
        shortest = _LONGEST_GENE_NAME + 1 if letters.isupper() or _NUMBER.match(text) else 20
        if len(letters) >= 50 or (letters.isalpha() and in_blocks and len(letters) >= shortest):
            return True
        if letters.islower() and len(words) == 1:  # more likely a mistyped file name
            return False
    raise ValueError(
        f"{text.strip()!r} is not a file, and looks like a gene name or accession, not a protein "
        f"sequence. {_FETCH} For a sequence that really is this short, pass "
        '{"name": sequence}.'
    )


def _usable(records: Iterable[tuple[str, str, str, str]]) -> Iterator[tuple[str, str, str]]:
    """Skip invalid and duplicate records, and rename different sequences that share a name."""
    seen: set[tuple[str, int]] = set()
    names: Counter[str] = Counter()
    faults, nucleic, renamed = [], [], []
    for name, title, sequence, fault in records:
        if fault:
            faults.append(fault)
        elif _is_nucleic_acid(sequence):
            nucleic.append(f"{name} looks like DNA or RNA")
        elif (record := (name, hash(sequence))) not in seen:
            seen.add(record)
            while names[name]:
                names[name] += 1
                name = repeated_name(name, names[name])
            names[name] = 1
            renamed += [name] if name != record[0] else []
            yield name, sequence, title
    if len(nucleic) > len(seen):
        raise ValueError(f"{first_few(nucleic, 2)}; translate it to protein first")
    if not seen:
        raise ValueError(f"there are no sequences: {first_few(faults) or 'the input is empty'}")
    if skipped := faults + nucleic:
        counts = f"{len(skipped):,} of {len(skipped) + len(seen):,}"
        warnings.warn(f"Skipped {counts} records: {first_few(skipped, 20)}.", stacklevel=2)
    if renamed:
        message = (
            f"Different sequences share a name, so the later ones are renamed {first_few(renamed)}."
        )
        warnings.warn(message, stacklevel=2)


def _checked_record(number: int, title: str, lines: list[str] | None) -> tuple[str, str]:
    if fault := record_fault(number, title, lines):
        return "", fault
    return checked_sequence(title.split(maxsplit=1)[0], "\n".join(lines or []))


def checked_sequence(name: str, text: Any) -> tuple[str, str]:
    """Return the cleaned sequence and "", or else "" and the reason why it is invalid."""
    try:
        sequence = clean_sequence(text)
    except ValueError:
        try:
            sequence = _without_numbering(text)
        except ValueError as error:
            return "", f"in {name}, {error}"
    return sequence, "" if sequence else f"{name} is empty"


def _without_numbering(text: Any) -> str:
    if not isinstance(text, str):
        return clean_sequence(text)
    text = re.sub(r"\A\s*ORIGIN\b|//\s*\Z", "", text)  # GenBank's delimiters
    sequence, count = clean_sequence(_NUMBER.sub("", text)), 0
    for line in text.splitlines():
        numbers = [int(number) for number in _NUMBER.findall(line)]
        starts_line = re.match(r"\s*\d+\s+[A-Za-z]", line)
        if (starts_line and numbers[0] != count + 1) or max(numbers, default=0) > len(sequence):
            raise ValueError(f"the numbering at {numbers[0]} shows that a part is missing")
        count += len("".join(_NUMBER.sub("", line).split()))
    return sequence


def _is_nucleic_acid(sequence: str) -> bool:
    if not _NUCLEOTIDES.fullmatch(sequence) or len(set(sequence) & set("ACGTU")) < 3:
        return False
    return sum(map(sequence.count, "ACGTUN")) >= 0.9 * len(sequence)


def _header(name: str, value: Any) -> str:
    """Return a FASTA header: the name, followed by a SeqRecord's description if it has one."""
    description = str(getattr(value, "description", ""))
    return description if description.startswith(name) else f"{name} {description}".strip()


def _text(value: Any) -> Any:
    value = getattr(value, "seq", value)
    return str(value) if isinstance(value, Seq | MutableSeq) else value


def _named(record: Any) -> tuple[str, Any]:
    if isinstance(record, str) and not _is_pasted_sequence(record):
        raise ValueError(f"Give one FASTA file, not a list with {record[:60]!r} in it. {_FETCH}")
    if not hasattr(record, "seq"):
        raise TypeError(
            "Give proteins as a FASTA path, a mapping of names to sequences, or SeqRecords; "
            f"got a collection of {type(record).__name__}."
        )
    return record.id, record
