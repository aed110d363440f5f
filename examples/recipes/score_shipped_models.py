"""Print the figures of docs/model-card.md. Needs MMseqs2.

    python examples/recipes/score_shipped_models.py [part ...]

The parts are the keys of `PARTS`, at the end of this file. By default all of them run.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from protein_stage import (
    known_sites,
    protein_classifier,
    protein_model,
    protein_training_set,
    species_features,
    studied_species,
)
from site_data import (
    CORYNEBACTERIUM,
    E_COLI,
    HUMAN,
    LABELLED,
    MOUSE,
    NOTHING,
    PRETRAINED,
    SALMONELLA,
    SUCCINYLATION,
    TUBERCULOSIS,
    VIBRIO,
    YEAST,
    LeftOut,
    cluster_folds,
    first_lysines,
    lysines,
    proteins,
    site_counts,
    site_table,
)
from site_network import labels, modified_lysines, site_model
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import average_precision_score, roc_auc_score
from train_shipped_models import proteome_model
from word_table import measurements

import succpred as sp
from succpred.names import accession

SHOWN = ["auroc", "auprc", "mcc", "within_protein_auroc"]


def show(result: sp.Evaluation) -> None:
    print(result.summary().T.filter(SHOWN).to_string(), flush=True)


def show_scores(scores: dict, X: pd.DataFrame, y: np.ndarray, **options: object) -> sp.Evaluation:
    show(result := sp.evaluate(scores, X, y, baseline=False, n_bootstrap=200, **options))
    return result


def show_calibration(probability: np.ndarray, y: np.ndarray, by: np.ndarray, edges: list) -> None:
    table = pd.DataFrame({"expected": probability, "sites": y, "lysines": 1})
    print(table.groupby(pd.cut(by, edges), observed=True).sum().round().astype(int).T.to_string())


def hasan() -> None:
    """Score our models and the published predictors on the hasan test set."""
    X_test, y_test = sp.datasets.fetch_hasan("test", return_X_y=True)
    X, y = sp.drop_homologues(*sp.datasets.fetch_hasan("train", return_X_y=True), X_test)
    published = np.empty(len(y_test))  # its file lists the positives first
    file = sp.datasets.fetch_file("hasan/psuc_edbam_test_scores.csv")
    published[np.argsort(-y_test, kind="stable")] = pd.read_csv(file)["1"]
    # The pretrained protein model was trained on these proteins, so retrain without their clusters.
    unseen = proteome_model(SUCCINYLATION, LeftOut(clusters=proteins()["is_test"].to_numpy()))
    for name, model in {"retrained without them": unseen, "pretrained": None}.items():
        table = sp.predict_sites(X_test, model=model)
        expected, predicted = table["probability"].sum(), table["predicted"].sum()
        print(f"{name}: {expected:.0f} sites expected, {predicted} predicted")
    models = {
        "make_succpred": sp.make_succpred(),
        "pretrained": FrozenEstimator(sp.load_pretrained()),
        "make_transfer": sp.make_transfer(),
        "retrained, probability": unseen.predict_proba(X_test)[:, 1],
        "pretrained, peptides": FrozenEstimator(sp.load_pretrained(input="peptide")),
        "pSuc-EDBAM": published,
    }
    thresholds = {"pSuc-EDBAM": 0.5, "retrained, probability": unseen.threshold}
    result = sp.evaluate(models, X, y, test=(X_test, y_test), thresholds=thresholds)
    show(result)
    for reference in ("detectability baseline", "pSuc-EDBAM"):
        print(f"minus {reference}\n{result.differences(reference).xs('auroc', level=1).round(3)}")

    fetch = "benchmarks/lmsuccsite/{}".format
    lists = [fetch(f"test_{kind}_sites.csv") for kind in ("positive", "negative")]
    listed = pd.concat(pd.read_csv(sp.datasets.fetch_file(name)) for name in lists)
    listed["score"] = np.load(sp.datasets.fetch_file(fetch("LM_y_prob.npy")))
    places = zip(X_test["protein"].astype(str).map(accession), X_test["position"], strict=True)
    theirs = listed.groupby(["accession", "site"])["score"].first().reindex(list(places)).to_numpy()
    rows = ~np.isnan(theirs)
    scores = {
        name: result.scores[name].to_numpy()[rows] for name in ("make_succpred", "pretrained")
    }
    print(f"The {rows.sum():,} lysines that LMSuccSite scores")
    paired = show_scores(scores | {"LMSuccSite": theirs[rows]}, X_test[rows], y_test[rows])
    print(paired.differences("LMSuccSite").query("metric in @SHOWN").round(3))


def labelled_proteome(
    species: str, modification: str = SUCCINYLATION
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return every lysine of a proteome, and whether it is a published site.

    Succinylation sites of mammals come from dbPTM, matched by accession and position, and those of
    microbes from PLMD, matched by sequence. Sites are matched by their windows instead for other
    modifications, and for the two species whose proteins differ between PLMD and the proteome.
    """
    X = sp.lysine_sites(sp.datasets.fetch_proteome(species))
    if modification != SUCCINYLATION or species in (CORYNEBACTERIUM, VIBRIO):
        places, rows = X[["sequence", "position"]], lysines().query(f"`{modification}`")
        rows = rows[proteins()["species"].to_numpy()[rows["owner"]] == species]
        sites = site_table(rows)[places.columns]
    elif species in (HUMAN, MOUSE):
        file = sp.datasets.fetch_file("known/dbptm/Succinylation.txt.gz")
        sites = pd.read_csv(file, sep="\t", header=None)[[1, 2]]
        places = X[["protein", "position"]].assign(protein=X["protein"].map(accession))
    else:
        plmd = sp.datasets.fetch_plmd()
        places = X[["sequence", "position"]]
        sites = plmd.data.loc[plmd.target == 1, places.columns]
    y = pd.MultiIndex.from_frame(places).isin(pd.MultiIndex.from_frame(sites.astype(object)))
    print(f"{species}, {modification}: {y.sum():,} sites among {len(y):,} lysines")
    return X, y


def show_totals(table: pd.DataFrame, y: np.ndarray) -> None:
    probability, predicted = table["probability"].to_numpy(), table["predicted"].to_numpy()
    print(
        f"{probability.sum():,.0f} sites expected; {predicted.sum():,} predicted, of which "
        f"{y[predicted].sum():,} are reported"
    )
    show_calibration(probability, y, probability, [0, 0.01, 0.03, 0.1, 0.3, 1])


def calibration() -> None:
    """Compare the expected and the reported numbers of sites, for the pretrained model."""
    known = known_sites(NOTHING)
    for species in LABELLED:
        X, y = labelled_proteome(species)
        show_totals(sp.predict_sites(X), y)
        print(f"with known: {sp.predict_sites(X, known=known)['probability'].sum():,.0f} expected")
    random, human = np.random.default_rng(0), sp.datasets.fetch_proteome(HUMAN)
    shuffled = [random.permutation(np.frombuffer(s.encode(), "u1")) for s in human.values()]
    table = sp.predict_sites({str(n): s.tobytes().decode() for n, s in enumerate(shuffled)})
    print(f"shuffled human proteins: {table['predicted'].sum():,} predicted sites")


def held_out(species: str, without: LeftOut) -> None:
    """Retrain without a species, or without its succinylation, and score its proteome."""
    (X, y), model = labelled_proteome(species), proteome_model(SUCCINYLATION, without)
    show_totals(table := sp.predict_sites(X, model=model), y)
    site = table["probability_if_modified"].to_numpy()
    protein = table["probability"].to_numpy() / site
    own = proteins().join(measurements()).query("species == @species")
    ppm = own.groupby("protein")["ppm"].max().dropna()
    model.set_params(known=known_sites(without), abundance=ppm if len(ppm) else None)
    evidence, scores = model.evidence(X, site, protein), {"sequence": site * protein}
    cases = {"known": np.s_[2:3]} | (
        {"abundance": np.s_[3:], "both": np.s_[:0]} if len(ppm) else {}
    )
    for name, missing in cases.items():
        given = evidence.copy()
        given[:, missing] = np.nan
        updated = np.multiply(*model.evidence_model.updated(given))
        scores[name] = np.where(np.isnan(given[:, 2:]).all(axis=1), site * protein, updated)
        print(f"with {name}: expected {scores[name].sum():,.0f}")
    show_scores(scores, X, y)
    print("with known, by the number of modifications reported at the lysine or in homologues")
    count = (evidence[:, 3::2] > 0).sum(axis=1)
    show_calibration(scores["known"], y, count, [-1, 0, 1, 2, 7])


def bacterial_acetylation() -> None:
    """Score acetylation with a species' acetylation left out, then with the species left out."""
    for species in (E_COLI, TUBERCULOSIS, CORYNEBACTERIUM):
        (X, y), scores = labelled_proteome(species, "acetylation"), {}
        cases = {"acetylation": LeftOut(acetylation_of=species), "species": LeftOut(species)}
        for name, without in cases.items():
            of_sites = site_model(labels(without), "acetylation")
            model = sp.ProteomeModel(of_sites, protein_model("acetylation", without))
            scores[f"without its {name}"] = model.predict_proba(X)[:, 1]
        show_scores(scores, X, y)


def new_species(species: str) -> None:
    held_out(species, LeftOut(species=species))


def well_studied_species(species: str) -> None:
    pool, homologues = proteins(), False
    if species == E_COLI:  # also leave homologues' succinylation out of its site model
        others = pool[(site_counts()[SUCCINYLATION] > 0) & (pool["species"] != species)]
        proteome = sp.datasets.fetch_proteome(species)
        homologues = ~pool.index.isin(
            sp.drop_homologues(first_lysines(others), others.index, proteome)[1]
        )
    held_out(species, LeftOut(succinylation_of=species, succinylation_in=homologues))


def clusters(n_folds: int = 3) -> None:
    """Cross-validate each site model and its baseline. Held-out clusters leave every task."""
    fold, template = cluster_folds(n_folds), sp.make_detectability_baseline()
    for name in PRETRAINED:
        own = modified_lysines().loc[labels()[name].dropna().index]
        X, y, site_fold = site_table(own), own[name].to_numpy(), fold[own["owner"]]
        features = template["features"].fit_transform(X).to_numpy()
        scores = pd.DataFrame(0.0, X.index, ["pretrained design", "baseline"])
        for number in range(n_folds):
            test = site_fold == number
            trees = clone(template[-1].estimator).fit(features[~test], y[~test])
            scores.loc[test, "baseline"] = trees.predict_proba(features[test])[:, 1]
            model = site_model(labels(LeftOut(clusters=fold == number)), name)
            scores.loc[test, "pretrained design"] = model.predict_proba(X[test])[:, 1]
        print(f"{name}: {own['owner'].nunique():,} proteins, {y.sum():,} sites, {len(y):,} lysines")
        show_scores(dict(scores.items()), X, y)
        if name == SUCCINYLATION:
            probability = scores["pretrained design"].to_numpy()
            show_calibration(probability, y, probability, [0, 0.02, 0.1, 0.2, 0.4, 0.6, 1])
            species = proteins()["species"].to_numpy()[own["owner"]]
            for of_species, part in X.assign(y=y).join(scores).groupby(species):
                best = part.sort_values("pretrained design").groupby("protein").tail(3)
                print(f"{of_species}: precision of each protein's top three {best['y'].mean():.0%}")
                show_scores({"pretrained design": part["pretrained design"]}, part, part["y"])


def protein_models(n_folds: int = 3) -> None:
    """Score the protein models, in folds by cluster and with each species left out in turn."""

    def scored(name: str, species: str, without: LeftOut, case: str) -> pd.DataFrame:
        rows = species_features(name, species, without).loc[case]
        rows = rows[without.everything[rows.index]]
        probability = protein_classifier(*protein_training_set(name, without)).predict_proba(rows)[
            :, 1
        ]
        return pd.DataFrame({"y": site_counts()[name][rows.index] > 0, "probability": probability})

    def show_ranking(what: str, table: pd.DataFrame) -> None:
        auroc, auprc = (
            m(table["y"], table["probability"]) for m in (roc_auc_score, average_precision_score)
        )
        figures = f"AUROC {auroc:.3f}, AUPRC {auprc:.3f}"
        print(f"{what}: {table['y'].mean():.0%} modified, {figures}", flush=True)

    folds = [LeftOut(clusters=cluster_folds(n_folds) == number) for number in range(n_folds)]
    for name in PRETRAINED[1:]:
        for species in (names := studied_species(name, NOTHING)):
            parts = [scored(name, species, without, "own species") for without in folds]
            show_ranking(f"{name}, {species}, clusters left out", pd.concat(parts))
            if len(names) > 1:
                show_ranking(
                    f"{name}, {species}, species left out",
                    scored(name, species, LeftOut(species), "homologues only"),
                )


def ubiquitination() -> None:
    """Count the predicted ubiquitination sites in eukaryotes, and in bacteria, which have none.

    No protein model was trained on Salmonella or Anabaena.
    """
    fetch = sp.datasets.fetch_proteome
    proteomes = {
        name: fetch(name) for name in (HUMAN, YEAST, "Arabidopsis thaliana", E_COLI, SALMONELLA)
    }
    proteomes["Anabaena"] = sp.datasets.fetch_file(
        "proteomes/UP000002483-Anabaena.PCC7120.fasta.gz"
    )
    for name, proteome in proteomes.items():
        table = sp.predict_sites(proteome, modification="ubiquitination")
        print(f"{name}: {table['predicted'].sum():,} predicted among {len(table):,} lysines")


def benchmarks() -> None:
    """Score `make_succpred` on the benchmarks of other modifications, as their authors split them.

    Their training and test sets share proteins and windows, which `evaluate(test=...)` would
    refuse. So the model is fitted here, and only its scores are passed.
    """
    for name in ("lactylation", "crotonylation", "beta-hydroxybutyrylation"):
        fetch = partial(sp.datasets.fetch_benchmark, name, return_X_y=True)
        print(name)
        model, (X, y) = sp.make_succpred().fit(*fetch("train")), fetch("test")
        given = {"model": model.predict_proba(X)[:, 1]}
        show_scores(given, X, y, thresholds={"model": model[-1].threshold_})


PARTS = {
    "yeast": partial(new_species, YEAST),
    "coli": partial(new_species, E_COLI),
    "tuberculosis": partial(new_species, TUBERCULOSIS),
    "glutamicum": partial(new_species, CORYNEBACTERIUM),
    "vibrio": partial(new_species, VIBRIO),
    "human": partial(well_studied_species, HUMAN),
    "mouse": partial(well_studied_species, MOUSE),
    "studied-coli": partial(well_studied_species, E_COLI),
    "acetylation": bacterial_acetylation,
    "calibration": calibration,
    "hasan": hasan,
    "clusters": clusters,
    "proteins": protein_models,
    "ubiquitination": ubiquitination,
    "benchmarks": benchmarks,
}
if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(f"== {part}")
        PARTS[part]()
