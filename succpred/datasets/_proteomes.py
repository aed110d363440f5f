"""Whole proteomes."""

import io
import re
from pathlib import Path
from urllib.parse import quote

from succpred.datasets._download import data_home, download, fetch_file, store
from succpred.io import fasta_records, read_proteins, text_lines
from succpred.sites import clean_sequence

UNIPROT_URL = "https://rest.uniprot.org/uniprotkb/stream"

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
        "Salmonella typhimurium" or "Vibrio parahaemolyticus".

    Returns
    -------
    dict
        Sequences by name.

    See Also
    --------
    proteome_release : The release to name beside a figure.

    Examples
    --------
    >>> len(fetch_proteome("Mycobacterium tuberculosis"))  # doctest: +SKIP
    3993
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

    See Also
    --------
    fetch_proteome : The proteins.

    Examples
    --------
    >>> proteome_release("Escherichia coli")
    'pinned'
    """
    if species in PINNED:
        return "pinned"
    return proteome_file(species).name.removeprefix(CURRENT[species][0]).removesuffix(".fasta.gz")


def proteome_file(species: str) -> Path:
    """Return the path of a proteome, downloading it if there is none."""
    if species in PINNED:
        return fetch_file(PINNED[species])
    if species not in CURRENT:
        raise ValueError(f"species is one of {[*CURRENT, *PINNED]}; got {species!r}.")
    (stem, taxon), folder = CURRENT[species], data_home() / "proteomes"
    if held := sorted(folder.glob(f"{stem}*.fasta.gz")):
        return held[-1]
    query = quote(f"(organism_id:{taxon}) AND (reviewed:true)")
    url = f"{UNIPROT_URL}?format=fasta&query={query}"
    content, headers = download(url, f"{folder} has no {stem}<release>.fasta.gz")
    release = headers.get("X-UniProt-Release", "")
    try:
        # With no hash to go by, this is what keeps an error page out of the folder.
        for _, sequence in fasta_records(text_lines(io.BytesIO(content))):
            clean_sequence(sequence)
        if not re.fullmatch(r"\d{4}_\d\d", release):
            raise ValueError("it names no release")
    except ValueError as error:
        raise OSError(f"{url} did not send a proteome ({error}). Try again later.") from error
    store(path := folder / f"{stem}{release}.fasta.gz", content)
    return path
