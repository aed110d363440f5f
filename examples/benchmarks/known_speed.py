"""Time `succpred predict` with and without known sites, and the lookup on growing inputs.

    python examples/benchmarks/known_speed.py [commands] [growth]

Each command runs in a separate process. Measuring its memory needs Linux.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import succpred as sp


def predict(fasta: Path, *options: str) -> str:
    main = "import sys; from succpred.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", main, "predict", fasta, "-o", "sites.tsv", *options]
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=fasta.parent) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    wall, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
    return f"{wall:.1f} s, {cpu:.1f} s of CPU, {used.ru_maxrss // 1000} MB"


def commands() -> None:
    human = sp.datasets.fetch_proteome("Homo sapiens")
    inputs = {
        "one protein": {"SDHA": human["sp|P31040|SDHA_HUMAN"]},
        "the human proteome": human,
        **{f"a run of {size:,} lysines": {"K": "K" * size} for size in (17_500, 70_000)},
    }
    with tempfile.TemporaryDirectory() as folder:
        fasta = Path(folder, "proteins.fasta")
        for number, (name, proteins) in enumerate(inputs.items()):
            fasta.write_text("".join(f">{title}\n{text}\n" for title, text in proteins.items()))
            if not number:
                predict(fasta, "--known")  # fills the cache
            print(f"{name}: {predict(fasta)}; with --known {predict(fasta, '--known')}", flush=True)


def growth() -> None:
    """Time the worst case: near-identical proteins that all list each other as homologues."""
    rng, alphabet = np.random.default_rng(0), np.array([*sp.AMINO_ACIDS])
    ancestor = rng.choice([*alphabet, "K"], 400)
    for count in (30, 100, 300):
        changes = rng.choice(alphabet, (count, 400))
        strains = np.where(rng.random((count, 400)) < 0.005, changes, ancestor)
        X = sp.lysine_sites({f"P{number}": "".join(row) for number, row in enumerate(strains)})
        known, began = sp.KnownSites(X[rng.random(len(X)) < 0.3]), time.process_time()
        answer = known.annotate(X)["relatives"]
        cpu, size = time.process_time() - began, answer.str.len().sum()
        print(f"{count} proteins: {cpu:.2f} s of CPU for an output of {size:,} characters")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["commands", "growth"]:
        {"commands": commands, "growth": growth}[part]()
