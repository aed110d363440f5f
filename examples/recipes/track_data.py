"""The labelled residues for training and testing the networks that predict per-residue tracks.

Reads `structure/` and `disorder/` under $SUCCPRED_DATA; docs/profiles.md lists their origins.
"""

import json
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from succpred._mmseqs import homologous_pairs
from succpred.profiles._base import Profile
from succpred.profiles._pssm import parse_pssm

DATA = Path(os.environ["SUCCPRED_DATA"])
THREE_STATES = dict.fromkeys("HGI", 0) | dict.fromkeys("EB", 1)
UNANNOTATED_DISORDER = 0.15  # DisProt's 0 means unannotated, so it is only a soft label


def ss3_labels(states: Iterable[str], known: np.ndarray) -> np.ndarray:
    one_hot = np.eye(3)[[THREE_STATES.get(state, 2) for state in states]]
    return np.where(known[:, None], one_hot, np.nan)


def records(text: str) -> dict[str, list[str]]:
    blocks = (block.splitlines() for block in text.split(">")[1:])
    return {header.split()[0]: [header, *lines] for header, *lines in blocks}


def dssp_chains(held_out: bool) -> Iterator[Profile]:
    """Yield the held-out or the training chains. A hash of the name holds out a tenth."""
    chains = pd.read_csv(DATA / "structure/chains.tsv", sep="\t", index_col="id")
    for name, chain in pd.read_csv(DATA / "structure/residues.tsv.gz", sep="\t").groupby("id"):
        if (zlib.crc32(name.encode()) % 10 == 0) != held_out or chains.ts115_homolog[name]:
            continue
        tracks = {track: chain[track].to_numpy() for track in ("asa", "phi", "psi", "theta", "tau")}
        tracks["ss3"] = ss3_labels(chain.ss8, known=chain.ss8.notna().to_numpy())
        yield Profile(chains.sequence[name], tracks)


def netsurfp_chains() -> Iterator[Profile]:
    with zipfile.ZipFile(DATA / "structure/netsurfp2_ss3.zip") as archive:
        sequences, states, masks = (
            records(archive.read(f"splits/{name}.fasta").decode())
            for name in ("sequences", "sampled", "mask")
        )
    for name, (header, labels) in states.items():
        if "SET=train" in header:
            resolved = np.array(list(masks[name][1])) == "1"
            ss3 = ss3_labels(labels, known=resolved)
            yield Profile(sequences[name][1], {"ss3": ss3, "disorder": 1.0 - resolved})


def pssms(part: str) -> Iterator[Profile]:
    with tarfile.open(DATA / f"structure/jpred4_{part}_pssm.tar.gz") as archive:
        for member in archive:
            if member.isfile():
                yield parse_pssm(archive.extractfile(member).read().decode())


def disorder(file: str, zero: float = 0.0) -> Iterator[Profile]:
    meaning = {"1": 1.0, "0": zero, "-": np.nan}
    for _, sequence, labels in records((DATA / "disorder" / file).read_text()).values():
        yield Profile(sequence, {"disorder": np.array([meaning[label] for label in labels])})


def ts115() -> Iterator[Profile]:
    for row in pd.read_csv(DATA / "structure/TS115.csv").itertuples():
        resolved = np.array(json.loads(row.disorder)) == 1  # the column is 1 where ordered
        yield Profile(row.input, {"ss3": ss3_labels(row.dssp8, known=resolved)})


def held_out_sets() -> dict[str, list[Profile]]:
    return {
        "ts115": list(ts115()),
        "chains": list(dssp_chains(held_out=True)),
        "caid2": list(disorder("caid2_disorder_pdb.fasta")),
        "pssms": list(pssms("blindTest")),
    }


def training_sets() -> dict[str, list[Profile]]:
    """Return each training set, without proteins 30% identical to any held-out protein."""
    sets = {
        "netsurfp": list(netsurfp_chains()),
        "chains": list(dssp_chains(held_out=False)),
        "pssms": list(pssms("training")),
        "caid1": list(disorder("caid1_disorder_pdb.fasta")),
        "disprot": list(disorder("disprot2022.fasta", zero=UNANNOTATED_DISORDER)),
    }
    held_out = [profile.sequence for part in held_out_sets().values() for profile in part]
    pool = sorted({profile.sequence for part in sets.values() for profile in part})
    homologues = {pool[target] for _, target in homologous_pairs(held_out, pool, 0.3)}
    return {name: [p for p in part if p.sequence not in homologues] for name, part in sets.items()}
