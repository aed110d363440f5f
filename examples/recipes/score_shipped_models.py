"""The model card's figures. Needs MMseqs2.

python examples/recipes/score_shipped_models.py [hasan] [species] [proteomes] [human]
"""

import sys

import numpy as np
import pandas as pd
from site_data import PROTEOMES, all_sites, labelled_proteomes, without_test_proteins
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score

import succpred as sp

SHOWN = ["auroc", "auprc", "mcc", "within_protein_auroc"]


def show(result: sp.Evaluation) -> None:
    print(result.summary().T[["status", *SHOWN]].to_string(), flush=True)


def show_calibration(probability: pd.Series, y: np.ndarray) -> None:
    bins = pd.cut(probability.to_numpy(), [0, 0.02, 0.1, 0.2, 0.4, 0.6, 1])
    table = pd.DataFrame({"mean probability": probability.to_numpy(), "reported": y}).groupby(bins)
    print(table.mean().assign(lysines=table.size()).round(3).to_string())


def hasan() -> None:
    X, y = without_test_proteins(*sp.datasets.fetch_hasan("train", return_X_y=True))
    X_test, y_test = sp.datasets.fetch_hasan("test", return_X_y=True)
    print(f"{X['protein'].nunique():,} training proteins")
    published = np.empty(len(y_test))  # its file lists the positives first
    file = sp.datasets.fetch_file("hasan/psuc_edbam_test_scores.csv")
    published[np.argsort(-y_test, kind="stable")] = pd.read_csv(file)["1"]
    models = {
        "make_succpred": sp.make_succpred(),
        "shipped": FrozenEstimator(sp.load_pretrained()),
        "shipped, peptides": FrozenEstimator(sp.load_pretrained(input="peptide")),
        "pSuc-EDBAM": published,
    }
    result = sp.evaluate(models, X, y, test=(X_test, y_test))
    show(result)
    for reference in ("detectability baseline", "pSuc-EDBAM"):
        print("minus", reference)
        print(result.differences(reference).loc["make_succpred"].loc[SHOWN].round(3).to_string())
    show_calibration(result.scores["shipped"], y_test)


def species() -> None:
    X, y = without_test_proteins(*all_sites())
    cv = sp.ProteinKFold(3, identity=0.3)
    result = sp.evaluate({"succpred": sp.make_succpred(cv=2)}, X, y, cv=cv, n_bootstrap=300)
    show(result)
    show_calibration(result.scores["succpred"], y)
    for name, sites in X.assign(y=y).join(result.scores).groupby("species"):
        best = sites.sort_values("succpred").groupby("protein").tail(3)
        chance = best["protein"].map(sites.groupby("protein")["y"].mean()).mean()
        print(f"{name}: {sites['protein'].nunique()} proteins; ", end="")
        print(f"of the top three, {best['y'].mean():.1%} are sites, {chance:.1%} by chance")
        scores = dict(sites[result.scores.columns].items())
        show(sp.evaluate(scores, sites, sites["y"], baseline=False, n_bootstrap=300))


def proteomes() -> None:
    X, y = all_sites()
    known = pd.MultiIndex.from_frame(X.loc[y == 1, ["sequence", "position"]].astype(object))
    for name in PROTEOMES[:2]:
        proteome = sp.datasets.fetch_proteome(name)
        X_test = sp.lysine_sites(proteome)
        y_test = pd.MultiIndex.from_frame(X_test[["sequence", "position"]].astype(object)).isin(
            known
        )
        others = (X["species"] != name).to_numpy()
        sites = sp.drop_homologues(X[others], y[others], proteome)
        proteins = labelled_proteomes([other for other in PROTEOMES if other != name], X, y)
        print(f"{name}: {y_test.sum():,} sites among {len(y_test):,} lysines")

        def scores(model: object, data: tuple, X_test: pd.DataFrame = X_test) -> np.ndarray:
            return model.fit(*data).predict_proba(X_test)[:, 1]

        site, protein = (
            scores(sp.make_succpred(cv=2), sites),
            scores(sp.make_protein_model(), proteins),
        )
        baseline = scores(sp.make_detectability_baseline(), sites)
        given = {
            "site model": site,
            "site x protein": site * protein,
            "baseline": baseline,
            "baseline x protein": baseline * protein,
        }
        show(sp.evaluate(given, X_test, y_test, baseline=False, n_bootstrap=300))


def human() -> None:
    for file in ("Human.MitoCarta3.0.fasta", "human_1.fasta"):
        X, y = sp.label_proteins(sp.datasets.data_home() / "human" / file, *all_sites())
        print(f"{file}: {y.sum()} of {len(y):,} proteins have a site")
        show(sp.evaluate(FrozenEstimator(sp.load_protein_model()), X, y, baseline=False))
        print(f"length alone: AUROC {roc_auc_score(y, X['sequence'].str.len()):.3f}")


PARTS = {"hasan": hasan, "species": species, "proteomes": proteomes, "human": human}
for part in sys.argv[1:] or PARTS:
    print(f"== {part}")
    PARTS[part]()
