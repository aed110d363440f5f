"""Train the protein models, and the trees that weigh known sites and abundance."""

from functools import cache

import numpy as np
import pandas as pd
from site_data import (
    BACTERIA,
    HUMAN,
    LABELLED,
    MOUSE,
    SALMONELLA,
    SHIPPED,
    SUCCINYLATION,
    Without,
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
EVIDENCE = [*SHIPPED, "2-hydroxyisobutyrylation", "glutarylation"]
# How much the word table knows of a protein's species, and the weight of each case in training.
CASES = {"own species": 1.0, "relatives": 1.0, "no mammals": 0.3, "no labels": 0.2}
# A word's count of labelled proteins changes when a species' own sites join the table.
UNREAD = "words_succinylation_share"
MIN_SITES = 600  # in a species, for its unreported proteins to count as unmodified


@cache
def composition(species: str) -> pd.DataFrame:
    X = first_lysines(proteins().query("species == @species"))
    return sp.ProteinComposition().set_output(transform="pandas").fit_transform(X)


@cached
def described(species: str, traits: pd.DataFrame) -> pd.DataFrame:
    """Describe a species' proteins once for each case."""
    X = first_lysines(proteins().loc[composition(species).index])

    def words(without: tuple[str, ...], X: pd.DataFrame = X) -> pd.DataFrame:
        return word_encoder(traits, without).set_output(transform="pandas").fit_transform(X)

    cases = {"own species": words(()), "relatives": words((species,))}
    if species in (HUMAN, MOUSE):
        cases["no mammals"] = words((HUMAN, MOUSE))
    # A family that nobody has studied has its words, but traits only by chance, as if backwards.
    backwards = words((), first_lysines(X.assign(sequence=X["sequence"].str[::-1])))
    cases["no labels"] = cases["own species"].assign(**backwards.filter(regex="|".join(LEARNED)))
    rows = {case: composition(species).join(found) for case, found in cases.items()}
    rows = pd.concat(rows, names=["case", "owner"]).assign(**{UNREAD: 0}).astype(np.float32)
    return rows.rename(columns=lambda name: f"{_encoder_of(name)}__{name}")


def studied(modification: str, without: Without) -> list[str]:
    """Name the species that have a whole proteome and a study of this modification."""
    totals = site_counts()[modification].groupby(proteins()["species"]).sum()
    left_out = [without.species, without.succinylation_of, without.acetylation_of]
    return [name for name in LABELLED if totals[name] >= MIN_SITES and name not in left_out]


def species_rows(modification: str, species: str, without: Without) -> pd.DataFrame:
    """Describe a species' proteins by a table that lacks their own labels."""
    traits = protein_traits(without)
    telling = {SUCCINYLATION: [SUCCINYLATION], "ubiquitination": []}
    own = telling.get(modification, ["acylation"])
    traits.loc[proteins()["species"] == species, own] = np.nan
    return described(species, traits)


def protein_rows(modification: str, without: Without) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the features and labels of the proteomes whose answer is known."""
    species = studied(modification, without)
    if modification == "ubiquitination":  # bacteria have no ubiquitin
        species += [name for name in BACTERIA if name not in (SALMONELLA, without.species)]
    rows = pd.concat(species_rows(modification, name, without) for name in species)
    rows = rows[~without.everything[_owners(rows)]]
    return rows, site_counts()[modification].to_numpy()[_owners(rows)] > 0


@cached
def protein_trees(rows: pd.DataFrame, y: np.ndarray, trees: object = TREES) -> object:
    weights = rows.index.get_level_values("case").map(CASES).to_numpy()
    return clone(trees).fit(rows, y * 1, sample_weight=weights)


def protein_model(modification: str, without: Without) -> Pipeline:
    """Return a fitted `make_protein_model`."""
    rows, y = protein_rows(modification, without)
    words = word_encoder(protein_traits(without), (without.species,) if without.species else ())
    model = sp.make_protein_model(
        encoders=[sp.ProteinComposition(), words],
        classifier=FrozenEstimator(protein_trees(rows, y)),
    )
    owners, first = np.unique(_owners(rows), return_index=True)
    X = first_lysines(proteins().loc[owners[::5]])
    X = X.assign(modification=modification)
    # This fit only sets the threshold. The hashes of whole proteomes would take 6 MB.
    folds = model["classifier"].cv
    model.set_params(classifier__cv=None, sites__remember=False).fit(X, y[first[::5]] * 1)
    return model.set_params(classifier__estimator=TREES, classifier__cv=folds, sites__remember=True)


def matching_threshold(model: sp.ProteomeModel, species: list[str]) -> float:
    """Return the threshold that makes as many calls in these proteomes as sites are expected."""
    sample = proteins().index[proteins()["species"].isin(species)][::7]
    X = site_table(lysines()[lysines()["owner"].isin(sample)])
    return round(expected_count_threshold(model.predict_proba(X)[:, 1]), 2)


def known_sites(without: Without) -> sp.KnownSites:
    known = sp.datasets.fetch_known_sites()
    if without.species:
        return known.without(species=without.species)
    if without.succinylation_of:
        return known.without(modification=SUCCINYLATION, species=without.succinylation_of)
    return known


def evidence_model(site_model: Pipeline, without: Without) -> EvidenceModel:
    """Train on each mixture of evidence that a user can give.

    The protein's probability is out of fold. Most proteins with next to no chance are left out, and
    the others weighted up.
    """
    random = np.random.default_rng(0)
    rows, y = protein_rows(SUCCINYLATION, without)
    fold = random.integers(3, size=len(proteins()))[_owners(rows)]
    chance = pd.Series(np.nan, rows.index)
    for number in range(3):
        trees = protein_trees(rows[fold != number], y[fold != number])
        chance[fold == number] = trees.predict_proba(rows[fold == number])[:, 1]
    chance = chance.unstack("case")
    chance = chance["own species"].mask(random.random(len(chance)) < 0.4, chance["relatives"])
    is_modified = site_counts()[SUCCINYLATION] > 0
    kept = np.where(is_modified[chance.index], 1, (10 * chance).clip(0.15, 1))
    weight = pd.Series(1 / kept, chance.index)[random.random(len(kept)) < kept]

    # One row tells all that an unmodified protein teaches.
    table = lysines()[lysines()["owner"].isin(weight.index)]
    table = table[is_modified.to_numpy()[table["owner"]] | ~table["owner"].duplicated()]
    X, owner, y = site_table(table), table["owner"].to_numpy(), table[SUCCINYLATION].to_numpy()
    reader = sp.ProteomeModel(
        site_model,
        None,
        evidence_modifications=EVIDENCE,
        # In bacteria acetylation all but implies succinylation, which would mislead in mammals.
        known=known_sites(without).without(source="MSTL-Kace"),
        abundance=measurements()["ppm"].dropna().rename(str),
    )
    evidence = reader.evidence(X, site_model.predict_proba(X)[:, 1], chance[owner].to_numpy())

    abundance, reports, others = [2], [*range(3, evidence.shape[1])], [*range(5, evidence.shape[1])]
    mixtures = [([], 1), (abundance, 1), (reports, 1), (abundance + others, 0.5), (others, 0.3)]
    parts = []
    for number, (missing, share) in enumerate(mixtures):
        given = np.where(np.isin(np.arange(evidence.shape[1]), missing), np.nan, evidence)
        parts.append((given, y, owner * len(mixtures) + number, share * weight[owner].to_numpy()))
    return EvidenceModel().fit(*map(np.concatenate, zip(*parts, strict=True)))


def _owners(rows: pd.DataFrame) -> np.ndarray:
    return rows.index.get_level_values("owner").to_numpy()


def _encoder_of(feature: str) -> str:
    return "conservedwords" if feature.startswith("words") else "proteincomposition"
