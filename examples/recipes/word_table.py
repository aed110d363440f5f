"""Build the k-mer table of `ConservedWords`: choose the k-mers, and average their traits.

A "word" is a spaced k-mer: 8 of 11 consecutive residues, in a reduced alphabet. A trait is a
property of a protein, such as its abundance.
"""

from functools import cache

import numpy as np
import pandas as pd
from site_data import (
    BACTERIA,
    CORYNEBACTERIUM,
    E_COLI,
    HUMAN,
    LABELLED,
    MOUSE,
    NOTHING,
    PLANTS,
    SUCCINYLATION,
    TUBERCULOSIS,
    YEAST,
    LeftOut,
    cached,
    proteins,
    site_counts,
)

import succpred as sp
from succpred.models import ConservedWords
from succpred.sites import Sites

SLOT_BITS = 20
LEVELS = 8
ACYLS = [
    "acetylation",
    "malonylation",
    "crotonylation",
    "2-hydroxyisobutyrylation",
    "glutarylation",
]
LEARNED = ["succinylation", "acylation", "abundance", "mitochondrion"]
_IN_PAXDB = [HUMAN, MOUSE, YEAST, E_COLI, TUBERCULOSIS]
_ACYLOMES = [HUMAN, MOUSE, E_COLI, TUBERCULOSIS, CORYNEBACTERIUM]
_MITOCHONDRION = "GO:0005739|GO:0005759|GO:0005743"


@cache
def measurements() -> pd.DataFrame:
    """Return each protein's abundance (`ppm`) and whether it is `mitochondrial`.

    These tables are not downloaded. docs/model-card.md says where to put them.
    """
    folder, names = sp.datasets.data_home() / "proteins", proteins()["protein"]
    ppm = pd.concat(pd.read_csv(file, sep="\t") for file in sorted(folder.glob("paxdb4_*")))
    places = pd.read_csv(folder / "go_cellular_component.tsv.gz", sep="\t", index_col="protein")
    return pd.DataFrame(
        {
            "ppm": names.map(ppm.groupby("protein")["ppm"].max()),
            "mitochondrial": names.map(places["go"].str.contains(_MITOCHONDRION) * 1.0),
        }
    )


def protein_traits(without: LeftOut) -> pd.DataFrame:
    """Return each protein's traits, scaled from 0 to 1, and NaN where they were not measured."""
    species, counts, measured = proteins()["species"], site_counts(), measurements()
    own, acyls = counts[SUCCINYLATION], counts[ACYLS].sum(axis=1)
    ppm = measured["ppm"].fillna(0).clip(0.1)  # assume low abundance if PaxDb has none
    traits = pd.DataFrame(
        {
            "succinylation": np.log1p(own).where(species.isin(LABELLED) | (own > 0)) / 2.5,
            "acylation": np.log1p(acyls).where(species.isin(_ACYLOMES) | (acyls > 0)) / 3.5,
            "abundance": (np.log10(ppm).where(species.isin(_IN_PAXDB)) + 1) / 5,
            "mitochondrion": measured["mitochondrial"].where(
                species.isin([HUMAN, MOUSE, YEAST, PLANTS])
            ),
        }
    ).clip(0, 1)
    traits.loc[without.everything] = np.nan
    traits.loc[without.succinylation, SUCCINYLATION] = np.nan
    traits.loc[species == without.acetylation_of, "acylation"] = np.nan
    return traits.assign(bacterium=species.isin(BACTERIA) * 1.0)


@cache
@cached
def chosen_words(without: tuple[str, ...]) -> tuple[np.ndarray, ...]:
    """Choose one k-mer for each slot of the hash table, ignoring the species in `without`.

    Many k-mers hash to each slot. One wins a weighted random draw, which favours k-mers that many
    species share, and those of short, abundant or modified proteins. If the draw used the labels of
    a species that a model is trained or tested on, a k-mer's presence in the table would leak them.
    So it uses only the labels of the other species.

    Returns four arrays: each slot's check (the rest of its k-mer's hash) and number of species,
    then the slot and the protein of each occurrence of a chosen k-mer.
    """
    pool, traits = proteins(), protein_traits(NOTHING)
    length = pool["sequence"].str.len().to_numpy(int)
    words, owner = ConservedWords.hashes(Sites.every_lysine(pool["sequence"].tolist()))
    words = words << (32 - SLOT_BITS) | words >> SLOT_BITS  # so that a sort is by slot
    pairs = (words.astype(np.uint64) << 32 | owner.astype(np.uint64))[
        ~pool["species"].isin(without).to_numpy()[owner]
    ]
    pairs.sort()
    pairs = pairs[_is_new(pairs)]
    words, owner = (pairs >> 32).astype(np.uint32), pairs.astype(np.int32)

    is_new = _is_new(words)
    starts, species = np.flatnonzero(is_new), pd.factorize(pool["species"])[0].astype(np.uint8)
    n_species = np.add.reduceat(is_new | _is_new(species[owner]), starts, dtype=np.int32)
    is_modified = (traits["succinylation"] > 0) | (traits["acylation"] > 0.4)
    is_labelled = pool["species"].isin(LABELLED) | pool["is_test"]
    is_notable = (traits["abundance"] > 0.5) | (is_modified & ~is_labelled)
    favour = ((1 + 3 * is_notable.to_numpy()) / np.sqrt(length)).astype(np.float32)
    weight = np.maximum.reduceat(favour[owner], starts) * n_species**3
    # The smallest exponential variate divided by its weight wins in proportion to that weight.
    draw = np.random.default_rng(0).standard_exponential(len(starts)) / weight
    slot, check = np.divmod(words[starts], 2 ** (32 - SLOT_BITS))
    best = np.full(2**SLOT_BITS, np.inf)
    np.minimum.at(best, slot, draw)
    won = draw == best[slot]

    checks = np.full(2**SLOT_BITS, 2**16 - 1, dtype=np.uint16)
    species_count = np.zeros(2**SLOT_BITS, dtype=np.uint8)
    checks[slot[won]], species_count[slot[won]] = check[won], n_species[won]
    kept = np.repeat(won, np.diff(starts, append=len(words)))
    return checks, species_count, words[kept] >> (32 - SLOT_BITS), owner[kept]


def word_encoder(traits: pd.DataFrame, without: tuple[str, ...] = ()) -> ConservedWords:
    """Average the traits over each k-mer's proteins, ignoring the species in `without`."""
    checks, species_count, slot, owner = chosen_words(without)
    levels = []
    for _, trait in traits.items():
        values = trait.to_numpy()[owner]
        is_known = ~np.isnan(values)
        count, total = (
            np.bincount(slot[is_known], weights, len(checks))
            for weights in (None, values[is_known])
        )
        levels.append((count > 0) + np.rint((LEVELS - 1) * total / np.maximum(count, 1)))
    return ConservedWords(
        checks, np.array([*levels, species_count], np.uint8), [*traits, "species"]
    )


def _is_new(values: np.ndarray) -> np.ndarray:
    return np.append(True, values[1:] != values[:-1])
