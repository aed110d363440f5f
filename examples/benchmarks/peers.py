"""Run the encoders of other libraries. `encoders.py` runs this in their Python environment.

python peers.py (time|encode) PEPTIDES OUTPUT [IFEATURE_FOLDER]
"""

import gc
import json
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import iFeatureOmegaCLI
import numpy as np
from protlearn import features

OMEGA = {
    **{name: [name] for name in ["AAC", "EAAC", "EGAAC", "AAIndex", "BLOSUM62", "ZScale"]},
    "CTD": ["CTDC", "CTDT", "CTDD"],
    "CTriad": ["CTriad"],
    "CKSAAP": ["CKSAAP type 1"],
    "grouped CKSAAP": ["CKSAAGP type 1"],
    "PseAAC": ["PAAC"],
}
OMEGA_SETTINGS = {
    "CKSAAP type 1": {"kspace": 4},
    "CKSAAGP type 1": {"kspace": 4},
    "PAAC": {"weight": 0.05, "lambdaValue": 20},
}
BATCHES = (100, 1000)  # iFeature holds each value as a Python object, so large batches are slower
TRIAL = 1000

Encode = Callable[[list[str]], object]


def omega(descriptors: list[str], batch: list[str]) -> np.ndarray:
    (scratch / "in.fasta").write_text("".join(f">p{n}\n{p}\n" for n, p in enumerate(batch)))
    protein, parts = iFeatureOmegaCLI.iProtein(str(scratch / "in.fasta")), []
    if descriptors[0] in OMEGA_SETTINGS:
        protein.import_parameters(str(scratch / "settings.json"))
    for descriptor in descriptors:
        protein.get_descriptor(descriptor)
        parts.append(protein.encodings)
    return np.hstack(parts)


def others() -> dict[str, dict[str, Encode]]:
    found: dict[str, dict[str, Encode]] = {
        "AAC": {"protlearn": features.aac},
        "PseAAC": {"protlearn": partial(features.paac, lambda_=20)},
        "CKSAAP": {"protlearn": lambda batch: [features.cksaap(batch, k=k) for k in range(5)]},
    }
    for folder in sys.argv[4:]:
        cksaap = runpy.run_path(f"{folder}/codes/CKSAAP.py")["CKSAAP"]
        # It returns lists. The time to convert them to a matrix is not counted.
        found["CKSAAP"]["iFeature"] = lambda batch, run=cksaap: run(
            list(enumerate(batch)), 4, order=None
        )
    return found


def seconds(encode: Encode, peptides: list[str], size: int) -> float:
    began = time.process_time()
    for start in range(0, len(peptides), size):
        encode(peptides[start : start + size])
    return time.process_time() - began


def timings(name: str) -> dict[str, float]:
    """Time iFeatureOmega, and the fastest library in a trial, each at its best batch size."""
    peers = {"iFeatureOmega": partial(omega, OMEGA[name]), **others().get(name, {})}
    trials = {
        peer: min((seconds(encode, peptides[:TRIAL], size), size) for size in BATCHES)
        for peer, encode in peers.items()
    }
    chosen = {"iFeatureOmega", min(trials, key=trials.get)}
    return {peer: seconds(peers[peer], peptides, trials[peer][1]) for peer in chosen}


task, peptides, output = sys.argv[1], Path(sys.argv[2]).read_text().split(), Path(sys.argv[3])
gc.disable()  # or the collector would slow these libraries by scanning their many objects
with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder)
    (scratch / "settings.json").write_text(json.dumps(OMEGA_SETTINGS))
    if task == "time":
        results = {name: timings(name) for name in OMEGA}
    else:  # iFeatureOmega refuses PseAAC for a peptide that is too short without its padding
        names = [name for name in OMEGA if name != "PseAAC"]
        results = {name: omega(OMEGA[name], peptides).tolist() for name in names}
output.write_text(json.dumps(results))
