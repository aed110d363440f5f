"""The public collection of known sites, and its cache."""

import hashlib
import warnings
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from succpred.datasets import _sources
from succpred.datasets._download import origins
from succpred.datasets._proteomes import PINNED, fetch_proteome, proteome_file, proteome_release
from succpred.datasets._sources import HUMAN, MOUSE
from succpred.known import KnownSites, accession
from succpred.runtime import cache_home, written_whole

RECIPE = 2  # raise it whenever the same files would give another collection
DOCUMENTED_RELEASES = {HUMAN: "2020", MOUSE: "2014"}
CREDIT = (
    "dbPTM, Huang et al. 2019; PLMD, Xu et al. 2017; DeepAcet, Wu et al. 2019, from CPLM; Hansen "
    "et al. 2021, through Bludau et al. 2022; the BiLSTM-Kcr benchmark; PlantPTM, Dou et al. 2025; "
    "MSTL-Kace, Wang et al. 2023; CPLM 4.0; SLAM, Qin et al. 2024; Auto-Kla, Lai and Gao 2023, "
    "from Yang et al. 2022."
)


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

    See Also
    --------
    succpred.KnownSites.lookup : The reports at some lysines.

    Examples
    --------
    >>> len(fetch_known_sites().modifications)  # doctest: +SKIP
    11
    """
    path = _cache_path()
    known = KnownSites.__new__(KnownSites)
    try:
        with path.open("rb") as file, np.load(file) as state:
            known.__setstate__(state)
        return known
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):  # missing or damaged
        known = _build()
    _name_releases(known)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path) as draft:
            np.savez(draft, **known.__getstate__())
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
    return cache_home() / "known" / f"v{RECIPE}-{digest.hexdigest()[:16]}.npz"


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
    return KnownSites(pd.concat(tables, ignore_index=True), proteomes=proteomes)


def _name_releases(known: KnownSites) -> None:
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
