"""Time succpred beside its peers, in one run. docs/speed.md says how to install them.

python examples/benchmarks/speed.py PEERS_PYTHON [encoders sampler ifs coarse predict]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import NearestNeighbors

import succpred as sp
from succpred.profiles._language_model import language_model

LIGHTGBM = sp.make_ifs_lightgbm()["classifier"].estimator
# A child starts with its parent's peak memory, so a small process must be the one to measure it.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def report(work: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{work}: {ours:.3g} s; {peer}: {theirs:.4g} s; ratio {theirs / ours:.3g}", flush=True)


def peer_seconds(peer: str, encoder: str, peptides: list[str]) -> float:
    (file := scratch / "peptides").write_text("\n".join(peptides))
    command = [sys.argv[1], Path(__file__).with_name("peers.py"), peer, encoder, file]
    return float(subprocess.check_output(command).split()[-1])


def encoders() -> None:
    letters = np.random.default_rng(0).choice(list(sp.AMINO_ACIDS), (100_000, 21))
    letters[:, 10] = "K"
    peptides = ["".join(row) for row in letters]
    for encoder in (sp.CKSAAP(), sp.PseAAC()):
        name, ours = type(encoder).__name__, seconds(partial(encoder.fit_transform, peptides), 5)
        trial = {
            p: peer_seconds(p, name, peptides[:2000]) for p in ("iFeatureOmegaCLI", "protlearn")
        }
        print({peer: f"{2000 / taken:.0f} a second" for peer, taken in trial.items()})
        faster = min(trial, key=trial.get)
        report(name, ours, faster, peer_seconds(faster, name, peptides))
        if name == "CKSAAP":
            fill = seconds(partial(np.ones, (len(peptides), 2000), np.float32), 5)
            report(name, ours, "filling its output", fill)


def sampler() -> None:
    X, y = sp.datasets.fetch_cplm(return_X_y=True)
    features = sp.make_success(threshold="paper")[:3].fit_transform(X).to_numpy()
    ours = sp.KNNUndersampler()
    taken = seconds(partial(ours.fit_resample, features, y), 3)
    search, kept = NearestNeighbors().fit(features), {}

    def step(k: int) -> None:
        near_positive = y[search.kneighbors(n_neighbors=k, return_distance=False)].any(axis=1)
        kept[k] = np.flatnonzero((y == 1) | ~near_positive)

    ks = range((y == 0).sum() // y.sum(), ours.k_ + 1)
    each = np.mean([seconds(partial(step, k)) for k in (ks[0], ks[len(ks) // 2], ks[-1])])
    report("KNNUndersampler", taken, f"the loop over {ks}, from three steps", each * len(ks))
    print("rows that differ:", len(np.setxor1d(kept[ours.k_], ours.sample_indices_)))


def ifs() -> None:
    """Time the steps of one default fit, so that the selector need not run twice."""
    (X, y), model = sp.datasets.fetch_dbptm(return_X_y=True), sp.make_ifs_lightgbm()
    began = time.perf_counter()
    features = model[:2].fit_transform(X, y)
    selector = seconds(partial(model["select"].fit, features, y))
    model["classifier"].fit(model["select"].transform(features), y)
    whole = time.perf_counter() - began

    def validate(table: object, folds: int) -> float:
        cv = sp.ProteinKFold(folds)
        return seconds(partial(cross_val_score, LIGHTGBM, table, y, cv=cv, scoring="f1"))

    report("one 10-fold cross-validation", validate(features, 10), "make_ifs_lightgbm().fit", whole)
    sizes = [1, 200, 600, 2501]
    each = [validate(features.loc[:, model["select"].ranking_ <= size], 5) for size in sizes]
    every = np.interp(np.arange(1, 2502), sizes, each).sum()
    report("IncrementalFeatureSelector", selector, "every prefix, from four of them", every)


def coarse() -> None:
    """Check that the coarse search chooses as well as the exhaustive one."""
    X, y = sp.datasets.fetch_dbptm(return_X_y=True)
    train, test = next(sp.ProteinKFold(5).split(X, y))
    for search in ("coarse_to_fine", "exhaustive"):
        model = sp.make_ifs_lightgbm(encoders=sp.PseAAC(), classifier=LIGHTGBM, tune=False)
        model.set_params(select__search=search).fit(X.iloc[train], y[train])
        auroc = roc_auc_score(y[test], model.predict_proba(X.iloc[test])[:, 1])
        print(f"{search}: {model['select'].n_features_} of 40 features, held-out AUROC {auroc:.4f}")


def command_seconds(name: str, sequences: list[str], repeats: int) -> float:
    (fasta := scratch / "in.fasta").write_text(
        "".join(f">p{n}\n{s}\n" for n, s in enumerate(sequences))
    )
    command = [Path(sys.executable).with_name("succpred"), "predict", fasta, "-o", scratch / "out"]
    runs = [
        subprocess.check_output([sys.executable, "-c", MEASURE, *command]) for _ in range(repeats)
    ]
    taken, megabytes = np.median([list(map(float, run.split())) for run in runs], axis=0)
    print(f"{name}, {sum(map(len, sequences)):,} residues: {taken:.2f} s, {megabytes:.0f} MB")
    return taken


def predict() -> None:
    proteome = list(sp.datasets.fetch_proteome("Escherichia coli").values())
    ours = command_seconds("E. coli", proteome, 3)
    # A different first residue, so that no copy can reuse another's work.
    command_seconds(
        "ten times that", [first + s[1:] for first in "ACDEFGHILM" for s in proteome], 1
    )
    long = "".join(proteome)[:35_000]
    for name, sequences in {"one long protein": [long], "one short protein": [long[:100]]}.items():
        command_seconds(name, sequences, 3)
    model, sample = language_model("facebook/esm2_t6_8M_UR50D", "cpu"), proteome[::40]
    rate = sum(map(len, sample)) / seconds(lambda: [model.embed(sequence) for sequence in sample])
    peer = f"ESM-2 8M at {rate:.0f} residues a second, from every 40th protein"
    report("succpred predict", ours, peer, sum(map(len, proteome)) / rate)


PARTS = {part.__name__: part for part in (encoders, sampler, ifs, coarse, predict)}
with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder)
    for part in sys.argv[2:] or PARTS:
        PARTS[part]()
