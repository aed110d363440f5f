"""The public collection of known sites, and its cache."""

import hashlib
import warnings
from contextlib import suppress
from pathlib import Path

import pandas as pd

from succpred.datasets import _sources
from succpred.datasets._download import origins
from succpred.datasets._proteomes import PINNED, fetch_proteome, proteome_file, proteome_release
from succpred.datasets._sources import HUMAN, MOUSE
from succpred.io import accession
from succpred.known import KnownSites, read_indexed, write_indexed
from succpred.runtime import cache_home

RECIPE = 3  # raise it whenever the same files would give another collection or index
DOCUMENTED_RELEASES = {HUMAN: "2020", MOUSE: "2014"}
# When each source was published, and its credit. BiLSTM-Kcr has the year of its pinned commit.
SOURCES = {
    "dbPTM": (2019, "Huang et al."),
    "PLMD": (2017, "Xu et al."),
    "DeepAcet": (2019, "from CPLM, Wu et al."),
    "Hansen 2021": (2021, "through Bludau et al. 2022, Hansen et al."),
    "BiLSTM-Kcr": (2022, "its benchmark of"),
    "PlantPTM": (2025, "Dou et al."),
    "MSTL-Kace": (2023, "Wang et al."),
    "Auto-Kla": (2022, "the sites of Yang et al."),
    "CPLM 4.0": (2022, "the release of"),
    "SLAM": (2024, "Qin et al."),
}


def fetch_known_sites() -> KnownSites:
    """Load the published sites of eleven lysine modifications, from ten public sources.

    The first call downloads the sources and builds the collection, which is then kept in the
    user's cache, or under `$SUCCPRED_CACHE`.

    The sources are pinned, but some give only accessions. Their sites are placed on the human and
    mouse proteomes of `fetch_proteome`, which follow UniProt's releases. The collection's
    `description` names those releases, and the first call warns if they are not the manual's.

    Returns
    -------
    KnownSites
    """
    path = _cache_path()
    with suppress(OSError):  # missing or damaged
        return read_indexed(path)
    known = _build()
    _name_releases(known)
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
    """Name the file by all that goes into it."""
    digest = hashlib.sha256(" ".join(row["sha256"] for row in origins().values()).encode())
    for path in map(proteome_file, DOCUMENTED_RELEASES):
        digest.update(path.name.encode() + path.read_bytes())
    return cache_home() / "known" / f"v{RECIPE}-{digest.hexdigest()[:16]}.npy"


def _build() -> KnownSites:
    proteomes = {
        species: {accession(name): text for name, text in fetch_proteome(species).items()}
        for species in [HUMAN, MOUSE, *PINNED]
    }
    plmd = _sources.plmd()
    # PLMD has some unreviewed human proteins, and the older versions that the lists were made on.
    human = dict(plmd.loc[plmd["species"] == HUMAN, ["protein", "sequence"]].to_numpy())
    tables = [
        *map(_sources.dbptm, _sources.DBPTM.split()),
        plmd,
        _sources.deepacet(proteomes[HUMAN] | human),
        _sources.hansen(human | proteomes[HUMAN]),
        *(_sources.bilstm_kcr(species, proteomes[species]) for species in (HUMAN, MOUSE)),
        *map(_sources.plantptm, _sources.PLANTPTM.split()),
        *(_sources.mstl_kace(species, proteomes[species]) for species in _sources.MSTL),
        _sources.auto_kla(proteomes[HUMAN]),
        _sources.cplm4(),
        _sources.slam(proteomes),
    ]
    table = pd.concat(tables, ignore_index=True)
    table["year"] = table["source"].map({name: year for name, (year, _) in SOURCES.items()})
    return KnownSites(table, proteomes=proteomes)


def _name_releases(known: KnownSites) -> None:
    releases = {species: proteome_release(species) for species in DOCUMENTED_RELEASES}
    used = f"UniProt's releases {releases[HUMAN]} (human) and {releases[MOUSE]} (mouse)"
    credit = "; ".join(f"{name}, {who} {year}" for name, (year, who) in SOURCES.items())
    known.description = f"{credit}. Sites given by accession were placed on {used}."
    if releases != DOCUMENTED_RELEASES:
        warnings.warn(
            f"Some known sites are given only by accession, and were placed on {used}. The "
            f"manual used other releases, so its counts differ from these {len(known):,} reports. "
            f"To repeat an analysis, keep the files in {proteome_file(HUMAN).parent}.",
            stacklevel=3,
        )
