"""Readers of sequences and of sites. They know nothing of models.

Each module of `formats` turns its files into reports. These are placed in their proteins
(`_placing`), pass one filter (`_filter`) and are then labelled (`_labels`).
"""

from succpred.io._abundance import read_abundance
from succpred.io._cells import ungrouped_ids
from succpred.io._fasta import fasta_records
from succpred.io._modifications import is_of_other_residues, modification_name
from succpred.io._names import NameIndex, accession
from succpred.io._protein_table import label_proteins
from succpred.io._proteins import ProteinsLike, lysine_sites, read_proteins
from succpred.io._read_sites import passing_reports, read_site_reports, read_sites
from succpred.io._text import TextSource, errors_name, text_lines
from succpred.stored import publish

__all__ = [
    "NameIndex",
    "ProteinsLike",
    "TextSource",
    "accession",
    "errors_name",
    "fasta_records",
    "is_of_other_residues",
    "label_proteins",
    "lysine_sites",
    "modification_name",
    "passing_reports",
    "read_abundance",
    "read_proteins",
    "read_site_reports",
    "read_sites",
    "text_lines",
    "ungrouped_ids",
]

publish(__name__)
