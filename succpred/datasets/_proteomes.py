"""Whole proteomes."""

import gzip
import re
from pathlib import Path
from urllib.parse import quote

from succpred.datasets._download import data_home, fetch_file, store
from succpred.datasets._uniprot import download_fasta
from succpred.names import species_name
from succpred.sequences import fasta_records, read_proteins, text_lines

PINNED = {
    "Corynebacterium glutamicum": "bacteria/cglutamicum_CDS.fna.gz",
    "Escherichia coli": "proteomes/ecoli_K12_UP000000625.fasta.gz",
    "Mycobacterium tuberculosis": "proteomes/mtuberculosis_UP000001584.fasta.gz",
    "Saccharomyces cerevisiae": "proteomes/yeast_UP000002311.fasta.gz",
    "Salmonella typhimurium": "proteomes/UP000001014-S.typhimurium.fasta.gz",
    "Vibrio parahaemolyticus": "bacteria/vparahaemolyticus_UP000002493.fasta.gz",
}
# The start of the file's name, which ends in the release, and the NCBI taxon.
CURRENT = {
    "Homo sapiens": ("human_swissprot_", 9606),
    "Mus musculus": ("mouse_swissprot_", 10090),
    "Arabidopsis thaliana": ("arabidopsis_swissprot_", 3702),
}


def fetch_proteome(species: str) -> dict[str, str]:
    """Load a species' proteins.

    The microbes' proteomes are pinned files. Of the other species, the reviewed entries are
    downloaded once from UniProt's current release, which `proteome_release` names. All are from
    UniProt (CC BY 4.0) but C. glutamicum's, which is translated from RefSeq's coding sequences.

    Parameters
    ----------
    species : str
        "Homo sapiens", "Mus musculus", "Arabidopsis thaliana", "Saccharomyces cerevisiae",
        "Escherichia coli", "Mycobacterium tuberculosis", "Corynebacterium glutamicum",
        "Salmonella typhimurium" or "Vibrio parahaemolyticus"; or such as "human" or "9606".

    Returns
    -------
    dict
        Sequences by name.
    """
    path = proteome_file(species)
    return _translated(path) if ".fna" in path.suffixes else dict(read_proteins(path))


def _translated(path: Path) -> dict[str, str]:
    """Translate a bacterium's coding sequences, less the pseudogenes."""
    from Bio.Seq import translate

    proteins = {
        title.split()[0]: "M" + translate(gene[3:], table="Bacterial").removesuffix("*")
        for title, gene in fasta_records(text_lines(path))
        if len(gene) % 3 == 0
    }
    return {name: protein for name, protein in proteins.items() if "*" not in protein}


def proteome_release(species: str) -> str:
    """Name the release that `fetch_proteome` loads, downloading it if there is none.

    Parameters
    ----------
    species : str
        As in `fetch_proteome`.

    Returns
    -------
    str
        The end of the newest file's name, such as "2025_03" for
        `proteomes/human_swissprot_2025_03.fasta.gz`, or "pinned" for a microbe.
    """
    if (species := species_name(species)) in PINNED:
        return "pinned"
    return proteome_file(species).name.removeprefix(CURRENT[species][0]).removesuffix(".fasta.gz")


def proteome_file(species: str) -> Path:
    """Return the path of a proteome, downloading it if there is none."""
    if (species := species_name(species)) in PINNED:
        return fetch_file(PINNED[species])
    if species not in CURRENT:
        raise ValueError(f"species is one of {[*CURRENT, *PINNED]}; got {species!r}.")
    (stem, taxon), folder = CURRENT[species], data_home() / "proteomes"
    if held := sorted(folder.glob(f"{stem}*.fasta.gz")):
        return held[-1]
    query = quote(f"(organism_id:{taxon}) AND (reviewed:true)")
    content, release = download_fasta(f"stream?format=fasta&query={query}", folder / f"{stem}*")
    if not re.fullmatch(r"\d{4}_\d\d", release):
        raise OSError("UniProt did not send proteins and their release. Try again later.")
    store(path := folder / f"{stem}{release}.fasta.gz", gzip.compress(content, 6))
    return path
