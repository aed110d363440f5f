"""Read protein sequences from FASTA files, pasted text and Python objects."""

from succpred.sequences._fasta import fasta_blocks, fasta_records, record_fault
from succpred.sequences._headers import HEADER_SPECIES, with_header_species
from succpred.sequences._proteins import (
    ProteinsLike,
    checked_sequence,
    lysine_sites,
    read_proteins,
    read_records,
)
from succpred.sequences._text import (
    ZIP_MAGIC,
    TextSource,
    decoded_lines,
    errors_name,
    head,
    source_name,
    text_lines,
    unpacked,
)
from succpred.stored import publish

__all__ = [
    "HEADER_SPECIES",
    "ZIP_MAGIC",
    "ProteinsLike",
    "TextSource",
    "checked_sequence",
    "decoded_lines",
    "errors_name",
    "fasta_blocks",
    "fasta_records",
    "head",
    "lysine_sites",
    "read_proteins",
    "read_records",
    "record_fault",
    "source_name",
    "text_lines",
    "unpacked",
    "with_header_species",
]

publish(__name__)
