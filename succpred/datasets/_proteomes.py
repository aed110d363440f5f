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
# Species that are downloaded from UniProt's current release: the file name's prefix (the release
# follows it) and the NCBI taxon id.
CURRENT = {
    "Homo sapiens": ("human_swissprot_", 9606),
    "Mus musculus": ("mouse_swissprot_", 10090),
    "Arabidopsis thaliana": ("arabidopsis_swissprot_", 3702),
}


def fetch_proteome(species: str) -> dict[str, str]:
    """Load the proteome of a species.

    The microbial proteomes are fixed files, the same for everyone. For the other species, the
    reviewed entries of UniProt's current release are downloaded once; `proteome_release` gives that
    release. All proteomes are from UniProt (CC BY 4.0), except that of C. glutamicum, which is
    translated from RefSeq's coding sequences.

    Read more in the [user guide](../data.md#proteomes).

    Parameters
    ----------
    species : str
        "Homo sapiens", "Mus musculus", "Arabidopsis thaliana", "Saccharomyces cerevisiae",
        "Escherichia coli", "Mycobacterium tuberculosis", "Corynebacterium glutamicum",
        "Salmonella typhimurium" or "Vibrio parahaemolyticus". Common names and taxon ids, such as
        "human" or "9606", are also accepted.

    Returns
    -------
    dict
        Maps each protein's name to its sequence.
    """
    path = proteome_file(species)
    return _translated(path) if ".fna" in path.suffixes else dict(read_proteins(path))


def _translated(path: Path) -> dict[str, str]:
    """Translate a bacterium's coding sequences, skipping pseudogenes."""
    from Bio.Seq import translate

    proteins = {
        title.split()[0]: "M" + translate(gene[3:], table="Bacterial").removesuffix("*")
        for title, gene in fasta_records(text_lines(path))
        if len(gene) % 3 == 0
    }
    return {name: protein for name, protein in proteins.items() if "*" not in protein}


def proteome_release(species: str) -> str:
    """Return the UniProt release of a proteome, downloading the proteome if necessary.

    Parameters
    ----------
    species : str
        As in `fetch_proteome`.

    Returns
    -------
    str
        The release of the file that `fetch_proteome` loads, such as "2025_03" for
        `proteomes/human_swissprot_2025_03.fasta.gz`. For a microbe, whose file is fixed, "pinned".
    """
    if (species := species_name(species)) in PINNED:
        return "pinned"
    return proteome_file(species).name.removeprefix(CURRENT[species][0]).removesuffix(".fasta.gz")


def proteome_file(species: str) -> Path:
    """Return the path of a proteome, downloading it if necessary."""
    if (species := species_name(species)) in PINNED:
        return fetch_file(PINNED[species])
    if species not in CURRENT:
        raise ValueError(f"species must be one of {[*CURRENT, *PINNED]}; got {species!r}.")
    (stem, taxon), folder = CURRENT[species], data_home() / "proteomes"
    if downloaded := sorted(folder.glob(f"{stem}*.fasta.gz")):
        return downloaded[-1]
    query = quote(f"(organism_id:{taxon}) AND (reviewed:true)")
    content, release = download_fasta(f"stream?format=fasta&query={query}", folder / f"{stem}*")
    if not re.fullmatch(r"\d{4}_\d\d", release):
        raise OSError("UniProt did not send proteins with a release number. Try again later.")
    store(path := folder / f"{stem}{release}.fasta.gz", gzip.compress(content, 6))
    return path
