"""Named protein sequences, from wherever users keep them."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
from Bio.Seq import MutableSeq, Seq

from succpred.io._fasta import fasta_records, record_name
from succpred.io._text import TextSource, errors_name, text_lines
from succpred.sites import clean_sequence, site_table

ProteinsLike = TextSource | Mapping[str, Any] | Iterable[Any]

_NUCLEOTIDES = re.compile("[ACGTUNRYSWKMBDHV]{12,}")


def lysine_sites(proteins: ProteinsLike) -> pd.DataFrame:
    """Make the site table of every lysine in some proteins.

    Parameters
    ----------
    proteins : path, open file, mapping or SeqRecords
        A FASTA file (plain or gzipped), a mapping of names to sequences, or SeqRecords.

    Returns
    -------
    DataFrame
        A row per lysine: `protein`, `position` (1-based) and `sequence`.

    Examples
    --------
    >>> lysine_sites({"A": "MKVLAK", "B": "MAAA"})
      protein  position sequence
    0       A         2   MKVLAK
    1       A         6   MKVLAK
    """
    return site_table(dict(read_proteins(proteins)))


def read_proteins(proteins: ProteinsLike) -> Iterator[tuple[str, str]]:
    """Yield each protein's name and clean sequence, once. A file is read as it is needed."""
    if isinstance(proteins, str) and proteins.lstrip().startswith(">"):
        proteins = io.StringIO(proteins, newline=None)
    if isinstance(proteins, str | os.PathLike | io.IOBase):
        with errors_name(proteins):
            records = fasta_records(text_lines(proteins))  # type: ignore[arg-type]
            yield from clean_proteins((record_name(title), text) for title, text in records)
    elif isinstance(proteins, Mapping | pd.Series):
        yield from clean_proteins((str(name), _text(value)) for name, value in proteins.items())
    else:
        yield from clean_proteins(map(_named, [proteins] if hasattr(proteins, "seq") else proteins))


def clean_proteins(proteins: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, str]]:
    """Clean each sequence. Skip empty ones and repeats; refuse DNA and reused names."""
    seen: dict[str, int] = {}
    for name, text in proteins:
        try:
            sequence = clean_sequence(text)
        except ValueError as error:
            raise ValueError(f"in {name}, {error}") from None
        if _is_nucleic_acid(sequence):
            raise ValueError(f"{name} looks like DNA or RNA; translate it to protein first")
        if sequence and name not in seen:
            seen[name] = hash(sequence)
            yield name, sequence
        elif sequence and seen[name] != hash(sequence):
            raise ValueError(f"the one name {name} is given to two different sequences")
    if not seen:
        raise ValueError("there are no sequences: the input is empty")


def _is_nucleic_acid(sequence: str) -> bool:
    if not _NUCLEOTIDES.fullmatch(sequence) or len(set(sequence) & set("ACGTU")) < 3:
        return False
    return sum(map(sequence.count, "ACGTUN")) >= 0.9 * len(sequence)


def _text(value: Any) -> Any:
    value = getattr(value, "seq", value)
    return str(value) if isinstance(value, Seq | MutableSeq) else value


def _named(record: Any) -> tuple[str, Any]:
    if not hasattr(record, "seq"):
        raise TypeError(
            "Give proteins as a FASTA path, a mapping of names to sequences, or SeqRecords; "
            f"got a collection of {type(record).__name__}."
        )
    return record.id, _text(record)
