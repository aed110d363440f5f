"""Hide a quarter of a study's sites, and count how many each ranking puts in its top 100.

    python examples/benchmarks/missed_sites.py [--development] [--draws N]

By default it runs on three single studies, which give the figures in the manual. `--development`
runs the data on which `rank_missed_sites` was designed: all of PLMD's sites in four species, and
its glutarylation sites. The two modes hide different random quarters.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

import succpred as sp

# The largest study of each species in dbPTM, by PubMed id.
REPORTED = {"Escherichia coli": "23954790", "Mus musculus": "23806337", "Homo sapiens": "23954790"}
DEVELOPMENT = [
    "Mycobacterium tuberculosis",
    "Vibrio parahaemolyticus",
    "Saccharomyces cerevisiae",
    "Escherichia coli",
]

# The site model of the three simple rankings. It is uncalibrated, since only the order matters.
ENCODERS = [
    sp.TrypticContext(),
    sp.PeptideComposition(),
    sp.WindowProperties(),
    sp.ProteinComposition(),
]
TREES = {"n_estimators": 700, "num_leaves": 24, "learning_rate": 0.03, "min_child_samples": 40}
TREES |= {"reg_lambda": 10, "max_bin": 63, "colsample_bytree": 0.2}


def reported_studies() -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    reports = sp.datasets.fetch_known_sites().reports.dropna(subset="sequence")
    reports = reports[reports["modification"] == "succinylation"]
    for species, paper in REPORTED.items():
        rows = reports[(reports["species"] == species) & reports["pubmed"].str.contains(paper)]
        # Give each version of a protein's sequence its own name.
        rows = rows.assign(protein=rows["sequence"].cat.codes.astype(str))
        X = sp.lysine_sites(dict(zip(rows["protein"], rows["sequence"], strict=True)))
        listed = set(zip(rows["protein"], rows["position"], strict=True))
        yield species, X, X.set_index(["protein", "position"]).index.isin(listed).astype(int)


def development_sets() -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    plmd = sp.datasets.fetch_plmd()
    for species in DEVELOPMENT:
        chosen = (plmd.data["species"] == species).to_numpy()
        yield species, plmd.data[chosen], plmd.target[chosen]
    yield "glutarylation", *sp.read_sites(sp.datasets.fetch_file("plmd/Glutarylation.elm"))


def hide_a_quarter(X: pd.DataFrame, y: np.ndarray, seed: int) -> pd.DataFrame:
    sites, seen = np.flatnonzero(y), y.copy()
    seen[np.random.default_rng(seed).choice(sites, len(sites) // 4, replace=False)] = 0
    study = X[["protein", "position", "sequence"]].assign(real=y, seen=seen)
    # Drop the proteins whose sites are all hidden. A real study would not list them, so their
    # presence would leak the fact that they have a hidden site.
    return study[study.groupby("protein")["seen"].transform("any")].reset_index(drop=True)


def rankings(study: pd.DataFrame) -> pd.DataFrame:
    seen, trees = study["seen"], LGBMClassifier(**TREES, random_state=0, verbose=-1, n_jobs=0)
    features = pd.DataFrame(np.hstack([encoder.fit_transform(study) for encoder in ENCODERS]))
    folds = sp.ProteinKFold(5).split(study, seen)
    held_out = cross_val_predict(trees, features, seen, cv=folds, method="predict_proba")[:, 1]
    ours = sp.rank_missed_sites(study, seen)
    prevalence = seen.groupby(study["protein"]).transform("mean")
    scores = {
        "out of fold": held_out,
        "fitted on all sites": trees.fit(features, seen).predict_proba(features)[:, 1],
        "out of fold × protein's prevalence": held_out * prevalence,
        "rank_missed_sites": ours["score"],
        "  without from_protein": ours["score"] - ours["from_protein"],
        "  without from_neighbours": ours["score"] - ours["from_neighbours"],
    }
    return pd.DataFrame(scores, study.index)[seen == 0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--draws", type=int, default=4)
    options, rows = parser.parse_args(), []
    for species, X, y in development_sets() if options.development else reported_studies():
        print(f"{species}: {y.sum():,} sites among {len(y):,} lysines")
        for draw in range(options.draws):
            study = hide_a_quarter(X, y, draw + (100 if options.development else 1000))
            for name, score in rankings(study).items():
                real = study["real"][score.index]
                found = real[score.nlargest(100).index].sum()
                rows.append((species, name, found, average_precision_score(real, score)))
                print(*rows[-1], sep="\t", flush=True)
    results = pd.DataFrame(rows, columns=["species", "ranking", "top 100", "AUPRC"])
    by_ranking = results.groupby(["species", "ranking"], sort=False)
    print(by_ranking.agg({"top 100": ["mean", list], "AUPRC": "mean"}).round(3).to_string())
