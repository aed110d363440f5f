"""Public data sets, downloaded on first use, and synthetic data."""

from succpred.datasets._benchmarks import (
    fetch_benchmark,
    fetch_cplm,
    fetch_crotonylation,
    fetch_dbptm,
    fetch_hasan,
    fetch_hydroxybutyrylation,
    fetch_lactylation,
    fetch_plmd,
)
from succpred.datasets._download import data_home, fetch_file
from succpred.datasets._known import fetch_known_sites
from succpred.datasets._proteomes import fetch_proteome, proteome_release
from succpred.datasets._synthetic import make_sites
from succpred.datasets._uniprot import fetch_proteins
from succpred.stored import publish

__all__ = [
    "data_home",
    "fetch_benchmark",
    "fetch_cplm",
    "fetch_crotonylation",
    "fetch_dbptm",
    "fetch_file",
    "fetch_hasan",
    "fetch_hydroxybutyrylation",
    "fetch_known_sites",
    "fetch_lactylation",
    "fetch_plmd",
    "fetch_proteins",
    "fetch_proteome",
    "make_sites",
    "proteome_release",
]

publish(__name__)
