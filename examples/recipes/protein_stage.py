"""Train the protein models, and the evidence model that uses known sites and abundances."""

from functools import cache

import numpy as np
import pandas as pd
from site_data import (
    BACTERIA,
    HUMAN,
    LABELLED,
    MOUSE,
    PRETRAINED,
    SALMONELLA,
    SUCCINYLATION,
    LeftOut,
    cached,
    first_lysines,
    lysines,
    proteins,
    site_counts,
    site_table,
)
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from word_table import LEARNED, measurements, protein_traits, word_encoder

import succpred as sp
from succpred.classifiers import expected_count_threshold, lightgbm_classifier
from succpred.models import EvidenceModel

TREES = lightgbm_classifier(
    0,
    n_estimators=300,
    num_leaves=12,
    learning_rate=0.08,
    min_child_samples=100,
    reg_lambda=30,
    max_bin=63,
    colsample_bytree=0.3,
    extra_trees=True,
)
EVIDENCE = [*PRETRAINED, "2-hydroxyisobutyrylation", "glutarylation"]
# Each training protein appears once per case, with the case's sample weight. The cases imitate
# inputs about which the k-mer table has less and less information:
# - own species: the table has the protein's species, but not its labels for this modification;
# - homologues only: the table was built without the protein's species;
# - no mammals: for human and mouse, the table was built without either;
# - no labels: the protein's k-mers are in the table, but say nothing about its traits.
CASES = {"own species": 1.0, "homologues only": 1.0, "no mammals": 0.3, "no labels": 0.2}
# This feature is set to 0 in training, so that the model ignores it. It is higher in the final
# table, which has every species' own sites, than in the tables that the model is trained with.
IGNORED_FEATURE = "words_succinylation_share"
# A species needs this many sites before its proteins without a site count as negatives.
MIN_SITES = 600


@cache
def composition(species: str) -> pd.DataFrame:
    X = first_lysines(proteins().query("species == @species"))
    return sp.ProteinComposition().set_output(transform="pandas").fit_transform(X)


@cached
def features_by_case(species: str, traits: pd.DataFrame) -> pd.DataFrame:
    """Compute the features of a species' proteins, once for each of `CASES`."""
    X = first_lysines(proteins().loc[composition(species).index])

    def words(without: tuple[str, ...], X: pd.DataFrame = X) -> pd.DataFrame:
        return word_encoder(traits, without).set_output(transform="pandas").fit_transform(X)

    cases = {"own species": words(()), "homologues only": words((species,))}
    if species in (HUMAN, MOUSE):
        cases["no mammals"] = words((HUMAN, MOUSE))
    # The k-mers of an unstudied protein family are in the table, but have traits only through
    # random matches. Imitate that by taking the traits from the reversed sequence.
    of_reversed = words((), first_lysines(X.assign(sequence=X["sequence"].str[::-1])))
    cases["no labels"] = cases["own species"].assign(**of_reversed.filter(regex="|".join(LEARNED)))
    rows = {case: composition(species).join(found) for case, found in cases.items()}
    rows = (
        pd.concat(rows, names=["case", "owner"]).assign(**{IGNORED_FEATURE: 0}).astype(np.float32)
    )
    return rows.rename(columns=lambda name: f"{_encoder_of(name)}__{name}")


def studied_species(modification: str, without: LeftOut) -> list[str]:
    """List the species that have a whole proteome and a study of this modification."""
    totals = site_counts()[modification].groupby(proteins()["species"]).sum()
    left_out = [without.species, without.succinylation_of, without.acetylation_of]
    return [name for name in LABELLED if totals[name] >= MIN_SITES and name not in left_out]


def species_features(modification: str, species: str, without: LeftOut) -> pd.DataFrame:
    """Compute a species' features from a table without its labels, to avoid label leakage."""
    traits = protein_traits(without)
    leaking_traits = {SUCCINYLATION: [SUCCINYLATION], "ubiquitination": []}
    own = leaking_traits.get(modification, ["acylation"])
    traits.loc[proteins()["species"] == species, own] = np.nan
    return features_by_case(species, traits)


def protein_training_set(modification: str, without: LeftOut) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the features and labels of the proteomes that have labels for this modification."""
    species = studied_species(modification, without)
    if modification == "ubiquitination":  # bacteria have no ubiquitin
        species += [name for name in BACTERIA if name not in (SALMONELLA, without.species)]
    rows = pd.concat(species_features(modification, name, without) for name in species)
    rows = rows[~without.everything[_owners(rows)]]
    return rows, site_counts()[modification].to_numpy()[_owners(rows)] > 0


@cached
def protein_classifier(rows: pd.DataFrame, y: np.ndarray, trees: object = TREES) -> object:
    weights = rows.index.get_level_values("case").map(CASES).to_numpy()
    return clone(trees).fit(rows, y * 1, sample_weight=weights)


def protein_model(modification: str, without: LeftOut) -> Pipeline:
    """Return a fitted `make_protein_model`."""
    rows, y = protein_training_set(modification, without)
    words = word_encoder(protein_traits(without), (without.species,) if without.species else ())
    model = sp.make_protein_model(
        encoders=[sp.ProteinComposition(), words],
        classifier=FrozenEstimator(protein_classifier(rows, y)),
    )
    owners, first = np.unique(_owners(rows), return_index=True)
    X = first_lysines(proteins().loc[owners[::5]])
    X = X.assign(modification=modification)
    # This fit only sets the decision threshold. It does not record the training proteins, because
    # the fingerprints of whole proteomes would take 6 MB.
    folds = model["classifier"].cv
    model.set_params(classifier__cv=None, sites__remember=False).fit(X, y[first[::5]] * 1)
    return model.set_params(classifier__estimator=TREES, classifier__cv=folds, sites__remember=True)


def matching_threshold(model: sp.ProteomeModel, species: list[str]) -> float:
    """Return the threshold that predicts as many sites in these proteomes as are expected."""
    sample = proteins().index[proteins()["species"].isin(species)][::7]
    X = site_table(lysines()[lysines()["owner"].isin(sample)])
    return round(expected_count_threshold(model.predict_proba(X)[:, 1]), 2)


def known_sites(without: LeftOut) -> sp.KnownSites:
    """Return the known sites, except those that are left out."""
    known = sp.datasets.fetch_known_sites()
    if without.species:
        return known.without(species=without.species)
    if without.succinylation_of:
        return known.without(modification=SUCCINYLATION, species=without.succinylation_of)
    return known


def evidence_model(site_model: Pipeline, without: LeftOut) -> EvidenceModel:
    """Train the evidence model on each combination of evidence that a user can supply.

    Each protein's probability is predicted out of fold. To save time, proteins that are unmodified
    and have a low probability are subsampled, and those that are kept get a higher weight to
    compensate.
    """
    random = np.random.default_rng(0)
    rows, y = protein_training_set(SUCCINYLATION, without)
    fold = random.integers(3, size=len(proteins()))[_owners(rows)]
    probability = pd.Series(np.nan, rows.index)
    for number in range(3):
        trees = protein_classifier(rows[fold != number], y[fold != number])
        probability[fold == number] = trees.predict_proba(rows[fold == number])[:, 1]
    probability = probability.unstack("case")
    probability = probability["own species"].mask(
        random.random(len(probability)) < 0.4, probability["homologues only"]
    )
    is_modified = site_counts()[SUCCINYLATION] > 0
    kept = np.where(is_modified[probability.index], 1, (10 * probability).clip(0.15, 1))
    weight = pd.Series(1 / kept, probability.index)[random.random(len(kept)) < kept]

    # An unmodified protein trains only the protein-level correction, so one row of it is enough.
    table = lysines()[lysines()["owner"].isin(weight.index)]
    table = table[is_modified.to_numpy()[table["owner"]] | ~table["owner"].duplicated()]
    X, owner, y = site_table(table), table["owner"].to_numpy(), table[SUCCINYLATION].to_numpy()
    collector = sp.ProteomeModel(
        site_model,
        None,
        evidence_modifications=EVIDENCE,
        # Leave out bacterial acetylation: it almost implies succinylation, unlike in mammals.
        known=known_sites(without).without(source="MSTL-Kace"),
        abundance=measurements()["ppm"].dropna().rename(str),
    )
    evidence = collector.evidence(
        X, site_model.predict_proba(X)[:, 1], probability[owner].to_numpy()
    )

    abundance, reports, others = [2], [*range(3, evidence.shape[1])], [*range(5, evidence.shape[1])]
    # For each combination of evidence: the columns that are missing, and its sample weight.
    mixtures = [([], 1), (abundance, 1), (reports, 1), (abundance + others, 0.5), (others, 0.3)]
    parts = []
    for number, (missing, case_weight) in enumerate(mixtures):
        given = np.where(np.isin(np.arange(evidence.shape[1]), missing), np.nan, evidence)
        parts.append(
            (given, y, owner * len(mixtures) + number, case_weight * weight[owner].to_numpy())
        )
    return EvidenceModel().fit(*map(np.concatenate, zip(*parts, strict=True)))


def _owners(rows: pd.DataFrame) -> np.ndarray:
    return rows.index.get_level_values("owner").to_numpy()


def _encoder_of(feature: str) -> str:
    return "conservedwords" if feature.startswith("words") else "proteincomposition"
