"""Rank each encoder alone, both papers' models and ours, on the same folds by homology.

python examples/rank_methods.py [--proteins 600] [--jobs 2] [--page docs/ranking.md]

It needs MMseqs2. Add a line to `methods` to see where a method of your own stands.
"""

import argparse
import inspect
import re
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier

import succpred as sp

FOLDS = sp.ProteinKFold(3, identity=0.3, shuffle=True, random_state=0)
METRICS = {
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "within_protein_auroc": "AUROC within a protein",
    "mcc": "MCC",
}
TREES = LGBMClassifier(
    n_estimators=150,
    learning_rate=0.04,
    num_leaves=8,
    min_child_samples=40,
    colsample_bytree=0.3,
    reg_lambda=10,
    max_bin=63,
    n_jobs=0,
    random_state=0,
    verbose=-1,
)


def encoders() -> dict[str, sp.SiteEncoder]:
    """Every encoder at its defaults. Those that need an argument are given one, or left out."""
    found = {
        name: kind()
        for name, kind in inspect.getmembers(sp.encoders, inspect.isclass)
        if issubclass(kind, sp.SiteEncoder)
        and not inspect.isabstract(kind)
        and kind is not sp.LanguageModelEmbedding
    }
    if not find_spec("transformers"):
        del found["ESM2Embedding"]
    found["CKSAAP(grouped=True)"] = sp.CKSAAP(grouped=True)
    found["KnownSiteEvidence"] = sp.KnownSiteEvidence(sp.datasets.fetch_known_sites())
    return found


def methods() -> dict[str, Any]:
    return {
        "**succpred**": sp.make_succpred(),
        "**transfer**": sp.make_transfer(),
        "**Success**": sp.make_success(),
        "**IFS-LightGBM**": sp.make_ifs_lightgbm(tune=False, cv=2, scoring="average_precision"),
        **{
            f"`{name}`": sp.make_succpred(encoders=[encoder], classifier=TREES, cv=2)
            for name, encoder in encoders().items()
        },
    }


def as_markdown(report: sp.Evaluation) -> str:
    lines = [f"| Method | {' | '.join(METRICS.values())} |", "|---" * (len(METRICS) + 1) + "|"]
    for name, row in report.table.sort_values("auroc", ascending=False).iterrows():
        cells = [f"{row[metric]:.3f}" for metric in METRICS]
        cells[0] += f" [{report.low.at[name, 'auroc']:.3f}, {report.high.at[name, 'auroc']:.3f}]"
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--proteins", type=int, default=600, help="how many to draw, of 2,196")
    parser.add_argument("--jobs", type=int, help="workers")
    parser.add_argument("--page", type=Path, help="a page whose table is to be replaced")
    options = parser.parse_args()

    X, y = sp.datasets.fetch_hasan("train", return_X_y=True)
    drawn = np.random.default_rng(0).permutation(sorted(set(X["protein"])))[: options.proteins]
    rows = X["protein"].isin(drawn).to_numpy()
    report = sp.evaluate(methods(), X[rows], y[rows], cv=FOLDS, n_jobs=options.jobs)
    table = (
        f"{len(drawn):,} proteins have {rows.sum():,} lysines, of which {y[rows].sum():,} are "
        f"sites, so chance gives an AUPRC of {y[rows].mean():.3f}.\n\n{as_markdown(report)}"
    )
    print(f"{table}\n\nThis process took {time.process_time() / 60:.0f} minutes of CPU.")
    if options.page:
        text = options.page.read_text(encoding="utf-8")
        filled = re.sub("(?s)(?<=<!-- table -->).*(?=<!-- end -->)", f"\n{table}\n\n", text)
        options.page.write_text(filled, encoding="utf-8")


if __name__ == "__main__":
    main()
