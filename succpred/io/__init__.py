"""Readers of site reports. They know nothing of models.

Each module of `formats` turns its files into reports. These are placed in their proteins
(`_placing`), pass one filter (`_filter`) and are then labelled (`_labels`).
"""

from succpred.io._abundance import read_abundance
from succpred.io._protein_table import label_proteins
from succpred.io._read_sites import passing_reports, read_site_reports, read_sites
from succpred.sequences import read_proteins
from succpred.stored import publish

__all__ = [
    "label_proteins",
    "passing_reports",
    "read_abundance",
    "read_proteins",
    "read_site_reports",
    "read_sites",
]

publish(__name__)
