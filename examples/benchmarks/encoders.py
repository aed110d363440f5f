"""Time the encoders, sources and evaluation, or compare the encoders with other libraries.

python examples/benchmarks/encoders.py  # CPU seconds on the hasan test and training sets
python examples/benchmarks/encoders.py PEERS_PYTHON [IFEATURE_FOLDER]

PEERS_PYTHON is a Python that has the other libraries; docs/speed.md says how to install them.
IFEATURE_FOLDER is a clone of Superzchen/iFeature on GitHub.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import succpred as sp

N_PEPTIDES = 20_000
ENCODERS = {
    **{kind.__name__: kind() for kind in [sp.AAC, sp.EAAC, sp.EGAAC, sp.AAIndex, sp.BLOSUM62]},
    **{kind.__name__: kind() for kind in [sp.ZScale, sp.CTD, sp.CTriad, sp.CKSAAP, sp.PseAAC]},
    "grouped CKSAAP": sp.CKSAAP(grouped=True),
}


def from_peers(task: str, peptides: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        given, output = Path(folder, "peptides"), Path(folder, "output")
        given.write_text("\n".join(peptides))
        script = Path(__file__).with_name("peers.py")
        command = [sys.argv[1], script, task, given, output, *sys.argv[2:]]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(output.read_text())


def compare_outputs(whole: list[str]) -> None:
    kinds = {
        "whole": whole,
        "padded": [f"----{peptide[4:]}" for peptide in whole],
        "with X": [f"{peptide[:6]}X{peptide[7:]}" for peptide in whole],
    }
    peptides = [peptide for some in kinds.values() for peptide in some]
    for name, theirs in from_peers("encode", peptides).items():
        ours, columns = ENCODERS[name].fit_transform(peptides), ENCODERS[name].feature_names()
        # iFeatureOmega puts the columns of these two encoders in alphabetical order.
        order = np.argsort(columns) if name in ("AAC", "CKSAAP") else np.arange(len(columns))
        differs = ~np.isclose(ours[:, order], theirs, rtol=1e-5, atol=1e-6)
        for kind, rows in zip(kinds, np.split(differs, len(kinds)), strict=True):
            found = np.take(columns, order[rows.any(axis=0)])
            print(f"{name}, {kind}: {len(found)} of {len(columns)} columns differ", *found[:3])


def compare_speeds(peptides: list[str]) -> None:
    print("| Encoder | succpred | iFeatureOmega | Ratio | Faster library |\n|---|---|---|---|---|")
    for name, theirs in from_peers("time", peptides).items():
        times = []
        for _ in range(9):
            began = time.process_time()
            ENCODERS[name].fit_transform(peptides)
            times.append(time.process_time() - began)
        ours, omega = np.median(times), theirs.pop("iFeatureOmega")
        faster = "".join(f"{peer}: {s:.3g} s, {s / ours:.0f}×" for peer, s in theirs.items())
        print(f"| {name} | {1000 * ours:.1f} ms | {omega:.3g} s | {omega / ours:.0f}× | {faster} |")


def jobs(X: Any, y: np.ndarray) -> dict[str, Callable[[], Any]]:
    """Return a job to time for each encoder, source and function that needs no other program."""
    sequences, scores = list(X["sequence"].unique()), np.random.default_rng(0).random(len(y))
    found = {"PredictedProfiles": partial(sp.PredictedProfiles().get, sequences, "pssm")}
    for name in sp.encoders.__all__:
        if hasattr(sp, name) and name[0].isupper() and not name.endswith(("Embedding", "Encoder")):
            found[name] = partial(getattr(sp, name)().fit_transform, X, y)
    features, others = sp.PseAAC().fit_transform(X), sp.datasets.make_sites(100)
    return found | {
        "KNNUndersampler": partial(sp.KNNUndersampler().fit_resample, features, y),
        "IncrementalFeatureSelector": partial(
            sp.IncrementalFeatureSelector().fit, features, y, groups=X["protein"]
        ),
        "evaluate, given scores": partial(sp.evaluate, scores, X, y, baseline=False),
        "within_protein_auroc": partial(sp.within_protein_auroc, y, scores, X["protein"]),
        "encoder_importances": partial(
            sp.encoder_importances, sp.make_succpred().fit(*others), X, y, n_repeats=1
        ),
    }


def seconds(job: Callable[[], Any]) -> float:
    began = time.process_time()
    job()
    return time.process_time() - began


def time_everything() -> None:
    small, large = (jobs(*sp.datasets.fetch_hasan(p, return_X_y=True)) for p in ("test", "train"))
    print("| Call | 3,231 lysines | 55,221 lysines |\n|---|---|---|")
    for name in small:
        print(f"| {name} | {seconds(small[name]):.3f} s | {seconds(large[name]):.3f} s |")


if sys.argv[1:]:
    letters = np.random.default_rng(0).choice(list(sp.AMINO_ACIDS), (N_PEPTIDES, 21))
    letters[:, 10] = "K"
    random_peptides = ["".join(row) for row in letters]
    with threadpool_limits(1):
        compare_outputs(random_peptides[:200])
        compare_speeds(random_peptides)
else:
    with threadpool_limits(1):
        time_everything()
