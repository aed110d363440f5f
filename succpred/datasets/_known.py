"""The public collection of known sites, and its cache."""

import hashlib
import warnings
from contextlib import suppress
from pathlib import Path

import pandas as pd

from succpred.datasets._download import origins
from succpred.datasets._proteomes import PINNED, fetch_proteome, proteome_file, proteome_release
from succpred.datasets._sources import HUMAN, MOUSE, all_sources
from succpred.known import KnownSites, read_indexed, write_indexed
from succpred.names import accession
from succpred.runtime import cache_home, progress

CACHE_VERSION = 5  # raise it if the same files would give another collection or index
DOCUMENTED_RELEASES = {HUMAN: "2020", MOUSE: "2014"}
CREDIT = (
    "dbPTM, Huang et al. 2019; PLMD, Xu et al. 2017; DeepAcet, Wu et al. 2019, from CPLM; Hansen "
    "et al. 2021, through Bludau et al. 2022; the BiLSTM-Kcr benchmark; PlantPTM, Dou et al. 2025; "
    "MSTL-Kace, Wang et al. 2023; Yang et al. 2022, through Auto-Kla; CPLM 4.0; SLAM, Qin et al. "
    "2024."
)


def fetch_known_sites() -> KnownSites:
    """Load the published sites of eleven lysine modifications, from ten public sources.

    The first call downloads the sources and builds the collection. The result is saved in the
    user's cache folder, or under `$SUCCPRED_CACHE`.

    The source files are fixed, but some give only accessions and positions. Those sites are placed
    on the human and mouse proteomes of `fetch_proteome`, which change with UniProt's releases. The
    collection's `description` names the releases used, and the first call warns if they differ from
    those behind the manual's figures.

    Read more in the [user guide](../known.md).

    Returns
    -------
    KnownSites
        The collection.
    """
    path = _cache_path()
    with suppress(OSError):  # missing or damaged
        return read_indexed(path)
    known = _build()
    _record_releases(known)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_indexed(known, path)
    except OSError as error:
        warnings.warn(
            f"The known sites could not be cached ({error}), so each call builds them again. Point "
            "$SUCCPRED_CACHE at a folder that you can write to.",
            stacklevel=2,
        )
    return known


def _cache_path() -> Path:
    """Return a path that depends on every input, so a stale cache is never used."""
    digest = hashlib.sha256(" ".join(row["sha256"] for row in origins().values()).encode())
    for path in map(proteome_file, DOCUMENTED_RELEASES):
        digest.update(path.name.encode() + path.read_bytes())
    return cache_home() / "known" / f"v{CACHE_VERSION}-{digest.hexdigest()[:16]}.npy"


def _build() -> KnownSites:
    proteomes = {
        species: {accession(name): text for name, text in fetch_proteome(species).items()}
        for species in progress([HUMAN, MOUSE, *PINNED], "Reading proteomes")
    }
    tables = progress(all_sources(proteomes), "Reading known sites", unit=" lists")
    return KnownSites(pd.concat(list(iter(tables)), ignore_index=True), proteomes=proteomes)


def _record_releases(known: KnownSites) -> None:
    releases = {species: proteome_release(species) for species in DOCUMENTED_RELEASES}
    used = f"UniProt's releases {releases[HUMAN]} (human) and {releases[MOUSE]} (mouse)"
    known.description = f"{CREDIT} Sites given by accession were placed on {used}."
    if releases != DOCUMENTED_RELEASES:
        warnings.warn(
            f"Some known sites are given only by accession, and were placed on {used}. The "
            f"manual used other releases, so its counts differ from these {len(known):,} reports. "
            f"To repeat an analysis, keep the files in {proteome_file(HUMAN).parent}.",
            stacklevel=3,
        )
