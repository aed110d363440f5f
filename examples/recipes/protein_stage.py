"""Train the protein model, and the trees that add known sites and abundance to the product."""

import numpy as np
import pandas as pd
from scipy.special import logit
from site_data import (
    HUMAN,
    LABELLED,
    MOUSE,
    SHIPPED,
    SUCCINYLATION,
    cached,
    first_lysines,
    lysines,
    proteins,
    site_counts,
    site_table,
)
from site_network import finished
from sklearn.base import clone
from word_table import LEARNED, protein_traits, word_encoder

import succpred as sp
from succpred.classifiers import lightgbm_classifier
from succpred.models import ProteomeModel

TREES = {"learning_rate": 0.06, "min_child_samples": 100, "reg_lambda": 30, "max_bin": 63}
PROTEIN_TREES = {**TREES, "n_estimators": 300, "num_leaves": 12, "colsample_bytree": 0.3}
PROTEIN_TREES |= {"learning_rate": 0.08, "extra_trees": True}
EVIDENCE_TREES = {**TREES, "n_estimators": 120, "num_leaves": 10, "colsample_bytree": 0.6}
EVIDENCE = [*SHIPPED, "2-hydroxyisobutyrylation", "glutarylation"]
# How much the word table knows of a protein's species, and the weight of each case in training.
CASES = {"own species": 1.0, "relatives": 1.0, "no mammals": 0.3, "no labels": 0.2}
# A word's count of labelled proteins changes when a species' own sites join the table.
UNREAD = "words_succinylation_share"


def traits_without(species: list[str], names: tuple[str, ...] = (SUCCINYLATION,)) -> pd.DataFrame:
    traits = protein_traits()
    traits.loc[proteins()["species"].isin(species), list(names)] = np.nan
    return traits


@cached
def composition(species: str) -> pd.DataFrame:
    table = proteins().query("species == @species and not is_test")
    return (
        sp.ProteinComposition().set_output(transform="pandas").fit_transform(first_lysines(table))
    )


@cached
def training_rows(species: str, traits: pd.DataFrame) -> pd.DataFrame:
    """Describe a species' proteins once for each case, by a table that lacks their own labels."""
    X = first_lysines(proteins().loc[composition(species).index])

    def described(without: tuple[str, ...], X: pd.DataFrame = X) -> pd.DataFrame:
        return word_encoder(traits, without).set_output(transform="pandas").fit_transform(X)

    cases = {"own species": described(()), "relatives": described((species,))}
    if species in (HUMAN, MOUSE):
        cases["no mammals"] = described((HUMAN, MOUSE))
    # A family that was kept out has its words, but traits only by chance, as if read backwards.
    backwards = described((), first_lysines(X.assign(sequence=X["sequence"].str[::-1])))
    learned = backwards.filter(regex="|".join(LEARNED))
    cases["no labels"] = cases["own species"].assign(**learned)
    rows = {case: composition(species).join(words) for case, words in cases.items()}
    return pd.concat(rows, names=["case", "owner"]).assign(**{UNREAD: 0})


def studied(modification: str, held_out: list[str]) -> list[str]:
    """Name the species that have a whole proteome and a study of this modification."""
    totals = site_counts()[modification].groupby(proteins()["species"]).sum()
    return [species for species in LABELLED if totals[species] >= 1000 and species not in held_out]


def protein_rows(modification: str, held_out: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the features and labels of the proteomes that have a study of this modification."""
    counts = site_counts()[modification]
    parts = []
    own = (SUCCINYLATION,) if modification == SUCCINYLATION else (SUCCINYLATION, "acylation")
    for species in studied(modification, held_out):
        traits = traits_without([species], own)
        traits.loc[proteins()["species"].isin(held_out), SUCCINYLATION] = np.nan
        parts.append(training_rows(species, traits))
    rows = pd.concat(parts)
    return rows, counts.to_numpy()[rows.index.get_level_values("owner")] > 0


@cached
def protein_trees(rows: pd.DataFrame, y: np.ndarray, **changes: object) -> object:
    weights = rows.index.get_level_values("case").map(CASES).to_numpy()
    trees = lightgbm_classifier(0, **PROTEIN_TREES | changes)
    return trees.fit(rows.to_numpy(np.float32), y, sample_weight=weights)


def protein_model(modification: str, held_out: list[str]) -> object:
    """Return a fitted `make_protein_model`, which has seen no succinylation of `held_out`."""
    rows, y = protein_rows(modification, held_out)
    trees = protein_trees(rows, y)
    encoders = [sp.ProteinComposition(), word_encoder(traits_without(held_out))]
    model = sp.make_protein_model(
        encoders=encoders, classifier=clone(trees), modification=modification
    )
    model[:-1].fit(first_lysines(proteins().head(1)))
    model["sites"].training_ = None  # the hashes of five proteomes would take 6 MB
    return finished(model, trees, trees.predict_proba(rows.to_numpy(np.float32))[:, 1])


def matching_threshold(model: ProteomeModel, species: list[str]) -> float:
    """Return the threshold that makes as many calls in these proteomes as sites are expected."""
    pool = proteins()
    sample = pool.index[pool["species"].isin(species) & ~pool["is_test"]][::7]
    X = site_table(lysines()[lysines()["owner"].isin(sample)])
    probability = model.predict_proba(X)[:, 1]
    return round(float(np.quantile(probability, 1 - probability.mean())), 2)


def evidence_rows(model: ProteomeModel, held_out: list[str]) -> tuple[np.ndarray, ...]:
    """Return the evidence, label and weight of the training proteomes' lysines.

    The protein's probability is out of fold. Most lysines with next to no chance are left out, and
    the others weighted up.
    """
    random, pool = np.random.default_rng(0), proteins()
    rows, y = protein_rows(SUCCINYLATION, held_out)
    fold = random.integers(3, size=len(pool))[rows.index.get_level_values("owner")]
    chance = pd.Series(np.nan, rows.index)
    for number in range(3):
        trees = protein_trees(rows[fold != number], y[fold != number])
        chance[fold == number] = trees.predict_proba(rows[fold == number].to_numpy(np.float32))[
            :, 1
        ]
    chance = chance.unstack("case")
    is_new = random.random(len(chance)) < 0.4
    chance = chance["own species"].mask(is_new, chance["relatives"])

    kept = np.where(
        site_counts().loc[chance.index, SUCCINYLATION] > 0, 1, (10 * chance).clip(0.1, 1)
    )
    weight = pd.Series(1 / kept, chance.index)[random.random(len(kept)) < kept]
    table = lysines()[lysines()["owner"].isin(weight.index)]
    known = sp.datasets.fetch_known_sites()
    if held_out:
        known = known.without(modification=SUCCINYLATION, species=held_out)
    abundance = pool["ppm"].dropna().rename(str).to_dict()
    reader = ProteomeModel(
        model.site_model, None, evidence_modifications=EVIDENCE, known=known, abundance=abundance
    )
    X, owner = site_table(table), table["owner"].to_numpy()
    site = model.site_model.predict_proba(X)[:, 1]
    evidence = reader.evidence(X, site, chance[owner].to_numpy())
    return evidence, table[SUCCINYLATION].to_numpy(), weight[owner].to_numpy()


def evidence_trees(evidence: np.ndarray, y: np.ndarray, weight: np.ndarray) -> object:
    """Train on each mixture of evidence that a user can give."""
    random = np.random.default_rng(0)
    abundance, reports, others = np.s_[2:3], np.s_[3:], np.s_[5:]
    mixtures = [
        ([], 1),
        ([abundance], 1),
        ([reports], 1),
        ([abundance, others], 0.5),
        ([others], 0.3),
    ]
    product = evidence[:, 0] * evidence[:, 1]
    kept = np.where(y, 1, (20 * product * weight).clip(0.05, 1))
    parts = []
    for missing, share in mixtures:
        rows = np.flatnonzero(random.random(len(y)) < kept * share)
        features = evidence[rows]
        for columns in missing:
            features[:, columns] = np.nan
        parts.append((features, rows))
    features, rows = (np.concatenate(part) for part in zip(*parts, strict=True))
    # More evidence never lowers a score.
    rising = [0, 0] + [1] * (evidence.shape[1] - 2)
    return lightgbm_classifier(0, **EVIDENCE_TREES, monotone_constraints=rising).fit(
        features, y[rows], sample_weight=(weight / kept)[rows], init_score=logit(product[rows])
    )
