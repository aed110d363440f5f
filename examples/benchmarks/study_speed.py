"""Time the study tools and the plots, or the command beside that of another checkout.

    python examples/benchmarks/study_speed.py
    python examples/benchmarks/study_speed.py CHECKOUT study sites.tsv --fasta p.fasta -o r.html

The second form needs a POSIX system. Run it twice if the command has a cache to fill.
"""

import io
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

COMMAND = "import sys; from succpred.cli import main; sys.exit(main())"


def commands(other: str, *arguments: str) -> None:
    taken = []
    for folder in (other, str(Path(__file__).parents[2])):
        began, command = os.times(), [sys.executable, "-P", "-c", COMMAND, *arguments]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": folder}, check=True)
        *_, user, system, wall = (end - start for start, end in zip(began, os.times(), strict=True))
        taken.append((wall, user + system))
        print(f"{folder}: {wall:.1f} s, {user + system:.1f} s of CPU")
    print("{:.1f} and {:.1f} times faster".format(*(a / b for a, b in zip(*taken, strict=True))))


def timed(function: Callable[..., Any], *arguments: Any) -> Any:
    began = time.process_time()
    result = function(*arguments)
    if hasattr(result, "figure"):
        result.figure.savefig(io.BytesIO())
    print(f"  {function.__name__}: {time.process_time() - began:.2f} s of CPU", flush=True)
    return result


def functions(n_proteins: int) -> None:
    import succpred as sp
    from succpred import plotting

    X, y = sp.datasets.make_sites(n_proteins, length=600, prevalence=0.07)
    protein = "".join(X["sequence"].unique()[: n_proteins // 40])
    variants = [f"{old}{at}W" for at, old in enumerate(protein[:n_proteins], 1) if old != "W"]
    print(f"{len(X):,} lysines; {len(variants):,} variants of {len(protein):,} residues")
    timed(plotting.plot_study_check, timed(sp.check_study, X, y))
    timed(plotting.plot_motifs, timed(sp.find_motifs, X, y))
    timed(plotting.plot_enrichment, X, y)
    timed(sp.rank_missed_sites, X, y)
    report = timed(sp.study_report, X, y)
    timed(report.to_html)
    timed(plotting.plot_roc, report.evaluation)
    timed(plotting.plot_precision_recall, report.evaluation)
    timed(plotting.plot_protein_scores, sp.predict_sites(protein))
    timed(plotting.plot_explanation, sp.explain_sites(X[:n_proteins]))
    timed(sp.variant_effects, protein, variants)


if sys.argv[1:]:
    commands(*sys.argv[1:])
else:
    warnings.filterwarnings("ignore", "More than 20 figures")
    for size in (40, 2000):
        functions(size)
