"""Time the study tools and the plots, on a small and a large study."""

import io
import time
import warnings
from collections.abc import Callable
from typing import Any

import succpred as sp
from succpred import plotting


def timed(function: Callable[..., Any], *arguments: Any) -> Any:
    began = time.process_time()
    result = function(*arguments)
    if hasattr(result, "figure"):
        result.figure.savefig(io.BytesIO())
    print(f"  {function.__name__}: {time.process_time() - began:.2f} s of CPU", flush=True)
    return result


def functions(n_proteins: int) -> None:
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


warnings.filterwarnings("ignore", "More than 20 figures")
for size in (40, 2000):
    functions(size)
