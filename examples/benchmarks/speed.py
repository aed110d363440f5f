"""Time succpred against release 0.3.0 and against alternatives. Run it on an idle machine.

    python examples/benchmarks/speed.py [PART ...]

It needs a git clone, the esm extra and a POSIX system. The parts are listed in `PARTS`, at the end.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.neighbors import NearestNeighbors

import succpred as sp

ROOT, RELEASE = Path(__file__).parents[2], "91cba2e"
# A child starts with its parent's peak memory, so a small process must be the one to measure it.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stderr=subprocess.STDOUT)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
COMMAND = "import sys; from succpred.cli import main; sys.exit(main())"
PRELUDE = """
import time, numpy as np, succpred as sp
from sklearn.metrics import roc_auc_score
def timed(job):
    began, cpu = time.perf_counter(), time.process_time()
    result = job()
    print(f"{time.perf_counter() - began:.2f} s ({time.process_time() - cpu:.2f} s of CPU);")
    return result
"""


def both_versions(work: str, *arguments: object, repeats: int = 1) -> None:
    """Run Python with each version, and print its median time, memory and final output."""
    taken = {}
    for version, folder in {RELEASE: scratch / RELEASE, "now": ROOT}.items():
        command = [sys.executable, "-c", MEASURE, sys.executable, *map(str, arguments)]
        own = {"PYTHONPATH": str(folder), "SUCCPRED_CACHE": str(scratch / f"cache-{version}")}
        options = {"cwd": scratch, "env": os.environ | own, "text": True}
        runs = [subprocess.check_output(command, **options).split() for _ in range(repeats)]
        taken[version], megabytes = np.median(np.array([run[-2:] for run in runs], float), axis=0)
        said = " ".join(runs[0][:-2])[-200:]
        print(f"{work}, {version}: {taken[version]:.2f} s, {megabytes:.0f} MB | {said}")
    print(f"{work}: the whole process is {taken[RELEASE] / taken['now']:.1f}× faster", flush=True)


def start() -> None:
    both_versions("succpred --help", "-c", COMMAND, "--help", repeats=3)
    for code in ("from succpred import predict_sites", "import sklearn.base, pandas, lightgbm"):
        both_versions(code, "-c", code, repeats=3)


def command(work: str, proteins: dict[str, str], *options: str, repeats: int = 1) -> None:
    (scratch / "in.fasta").write_text("".join(f">{name}\n{s}\n" for name, s in proteins.items()))
    both_versions(work, "-c", COMMAND, "predict", "in.fasta", *options, repeats=repeats)


def predict() -> None:
    human, coli = map(sp.datasets.fetch_proteome, ("Homo sapiens", "Escherichia coli"))
    one = {"SDHA": human["sp|P31040|SDHA_HUMAN"]}
    command("predict, one protein", one, "-o", "out.tsv", repeats=3)
    # The first of these runs fills the cache.
    command("predict --known, one protein", one, "--known", "-o", "out.tsv", repeats=3)
    command("predict, human", human, "-o", "out.tsv", repeats=3)
    command("predict --known, human", human, "--known", "-o", "out.tsv")
    command("predict to xlsx, E. coli", coli, "-o", "out.xlsx")


def study() -> None:
    sites = sp.datasets.data_home() / "studies/mouse_lung_PXD049146.tsv.gz"
    fasta = sp.datasets.data_home() / "proteomes/mouse_swissprot_2014.fasta.gz"
    options = "--modification", "succinylation", "--on-mismatch", "drop", "--known", "-o", "r.html"
    both_versions("study --known, lung", "-c", COMMAND, "study", sites, "--fasta", fasta, *options)


def evaluate() -> None:
    code = """
X, y = sp.datasets.fetch_hasan("test", return_X_y=True)
model = sp.make_succpred()
print(timed(lambda: sp.evaluate(model, X, y)).table["auroc"].round(4).tolist())
"""
    both_versions("evaluate on hasan test", "-c", PRELUDE + code)


def fit() -> None:
    code = """
(X, y), (X_test, y_test) = (sp.datasets.fetch_hasan(s, return_X_y=True) for s in ("train", "test"))
model = timed(lambda: sp.make_succpred().fit(X, y))
print(f"AUROC {roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]):.4f}")
"""
    both_versions("make_succpred().fit on hasan train", "-c", PRELUDE + code)


def ifs() -> None:
    code = """
(X, y), (X_new, y_new) = (sp.datasets.fetch_hasan(s, return_X_y=True) for s in ("test", "train"))
model = sp.make_ifs_lightgbm()
timed(lambda: model.fit(X, y))
print(f"AUROC {roc_auc_score(y_new[:8000], model.predict_proba(X_new[:8000])[:, 1]):.4f}")
"""
    both_versions("make_ifs_lightgbm().fit on hasan test", "-c", PRELUDE + code)


def ifs_folds(work: str, data: str) -> None:
    code = """
from sklearn.model_selection import cross_validate
run = lambda: cross_validate(sp.make_ifs_lightgbm(), X, y, cv=cv, scoring=["roc_auc", "f1"])
scores = timed(run)
print(f"AUROC {scores['test_roc_auc'].mean():.4f}, F {scores['test_f1'].mean():.4f};")
print("each fit:", scores["fit_time"].round().astype(int).tolist())
"""
    both_versions(work, "-c", PRELUDE + data + code)


def ifs_dbptm() -> None:
    data = "(X, y), cv = sp.datasets.fetch_dbptm(return_X_y=True), sp.ProteinKFold(5)"
    ifs_folds("five folds of make_ifs_lightgbm() on dbPTM", data)


def ifs_unbalanced() -> None:
    """Fit on each of four twelfths of hasan train, and score on a separate third."""
    data = """
X, y = sp.datasets.fetch_hasan("train", return_X_y=True)
parts = [rows for _, rows in sp.ProteinKFold(12).split(X, y)]
cv = [(rows, np.concatenate(parts[8:])) for rows in parts[:4]]
"""
    ifs_folds("make_ifs_lightgbm() on four parts of hasan train", data)


def ifs_selector() -> None:
    code = """
X, y = sp.datasets.fetch_dbptm(return_X_y=True)
features, proteins = sp.make_ifs_lightgbm()[:2].fit_transform(X), X["protein"].to_numpy()
selector = timed(lambda: sp.IncrementalFeatureSelector().fit(features, y, groups=proteins))
print(f"kept {selector.n_features_} features")
"""
    both_versions("IncrementalFeatureSelector().fit on dbPTM", "-c", PRELUDE + code)


def success_grid() -> None:
    code = """
from sklearn.model_selection import GridSearchCV
X, y = sp.datasets.fetch_cplm(return_X_y=True)
values = {"C": [0.3, 1, 3], "gamma": [0.003, 0.01, 0.03]}
grid = {f"classifier__estimator__svc__{name}": own for name, own in values.items()}
search = GridSearchCV(sp.make_success(), grid, cv=sp.ProteinKFold(3), scoring="roc_auc")
scores = timed(lambda: search.fit(X, y)).cv_results_["mean_test_score"]
print(f"best AUROC {scores.max():.6f}, mean {scores.mean():.6f}")
"""
    both_versions("GridSearchCV(make_success()) on CPLM", "-c", PRELUDE + code)


def inner_folds() -> None:
    """Compare learning Success's decision threshold on two and on three inner folds."""
    X, y = sp.datasets.fetch_cplm(return_X_y=True)
    train, test = next(sp.ProteinKFold(3).split(X, y))
    for cv in (2, 3):
        models = [sp.make_success(cv=cv, random_state=seed) for seed in range(5)]
        predictions = [model.fit(X.iloc[train], y[train]).predict(X.iloc[test]) for model in models]
        found = [balanced_accuracy_score(y[test], predicted) for predicted in predictions]
        print(f"{cv} inner folds: balanced accuracy {np.mean(found):.4f} ± {np.std(found):.4f}")


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def report(work: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{work}: {ours:.3g} s; {peer}: {theirs:.3g} s; ratio {theirs / ours:.3g}", flush=True)


def sampler() -> None:
    X, y = sp.datasets.fetch_cplm(return_X_y=True)
    features = sp.make_success(threshold="paper")[:3].fit_transform(X)
    ours, kept = sp.KNNUndersampler(), []
    # Each run gets another scale, which keeps the neighbours but misses the sampler's cache.
    scaled = [features * factor for factor in (1, 2, 4)]
    taken = seconds(lambda: ours.fit_resample(scaled.pop(), y), 3)

    def with_the_right_k() -> None:
        neighbours = NearestNeighbors(n_neighbors=ours.k_).fit(features).kneighbors()[1]
        kept[:] = np.flatnonzero((y == 1) | ~y[neighbours].any(axis=1))

    report("KNNUndersampler", taken, "NearestNeighbors, given k", seconds(with_the_right_k, 3))
    print("rows that differ:", len(np.setxor1d(kept, ours.sample_indices_)))


def selector() -> None:
    X, y = sp.datasets.fetch_dbptm(return_X_y=True)
    (train, test), taken = next(sp.ProteinKFold(5).split(X, y)), []
    for search in ("coarse_to_fine", "exhaustive"):
        model = sp.make_ifs_lightgbm(encoders=sp.PseAAC(), tune=False)
        model.set_params(select__search=search)
        taken.append(seconds(partial(model.fit, X.iloc[train], y[train])))
        auroc = roc_auc_score(y[test], model.predict_proba(X.iloc[test])[:, 1])
        print(f"{search}: {model['select'].n_features_} of 40 features, held-out AUROC {auroc:.4f}")
    report("coarse to fine", taken[0], "exhaustive", taken[1])


def language_model() -> None:
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "facebook/esm2_t6_8M_UR50D"
    model, tokenizer = AutoModel.from_pretrained(name).eval(), AutoTokenizer.from_pretrained(name)
    proteins = dict(list(sp.datasets.fetch_proteome("Escherichia coli").items())[:200])
    by_length = sorted(proteins.values(), key=len)

    @torch.inference_mode()
    def forward(size: int) -> None:
        for at in range(0, len(by_length), size):
            model(**tokenizer(by_length[at : at + size], padding=True, return_tensors="pt"))

    fastest = min(seconds(partial(forward, size)) for size in (1, 8))
    report("predict_sites", seconds(partial(sp.predict_sites, proteins), 3), "ESM-2 8M", fastest)


BESIDE_RELEASE = [start, predict, study, evaluate, fit, success_grid]
BESIDE_RELEASE += [ifs, ifs_dbptm, ifs_unbalanced, ifs_selector]
PARTS = [*BESIDE_RELEASE, inner_folds, sampler, selector, language_model]
with tempfile.TemporaryDirectory() as temporary:
    scratch = Path(temporary)
    subprocess.run(["git", "archive", "-o", scratch / "old.zip", RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(scratch / "old.zip", scratch / RELEASE)
    for folder in (scratch / RELEASE, ROOT):  # as an install would
        compileall.compile_dir(folder / "succpred", quiet=1)
    for part in sys.argv[1:] or [part.__name__ for part in PARTS]:
        {part.__name__: part for part in PARTS}[part]()
