"""Choose the words of `ConservedWords`, and learn their traits."""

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
    Without,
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
    """Return each protein's `ppm` and whether it is `mitochondrial`, from tables placed by hand."""
    folder, names = sp.datasets.data_home() / "proteins", proteins()["protein"]
    ppm = pd.concat(pd.read_csv(file, sep="\t") for file in sorted(folder.glob("paxdb4_*")))
    places = pd.read_csv(folder / "go_cellular_component.tsv.gz", sep="\t", index_col="protein")
    return pd.DataFrame(
        {
            "ppm": names.map(ppm.groupby("protein")["ppm"].max()),
            "mitochondrial": names.map(places["go"].str.contains(_MITOCHONDRION) * 1.0),
        }
    )


def protein_traits(without: Without) -> pd.DataFrame:
    """Return each protein's traits from 0 to 1, missing where nobody has looked."""
    species, counts, measured = proteins()["species"], site_counts(), measurements()
    own, acyls = counts[SUCCINYLATION], counts[ACYLS].sum(axis=1)
    ppm = measured["ppm"].fillna(0).clip(0.1)  # a protein that PaxDb lacks is rare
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
    """Give each slot to one word, by a lottery that favours those that many species share.

    Returns the slots' checks and counts of species, and a slot and a protein for each occurrence.
    A word's presence would betray a label, so the lottery reads none that any model is trained
    or tested on.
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
    tickets = np.maximum.reduceat(favour[owner], starts) * n_species**3
    draw = np.random.default_rng(0).standard_exponential(len(starts)) / tickets
    slot, check = np.divmod(words[starts], 2 ** (32 - SLOT_BITS))
    best = np.full(2**SLOT_BITS, np.inf)
    np.minimum.at(best, slot, draw)
    won = draw == best[slot]

    checks = np.full(2**SLOT_BITS, 2**16 - 1, dtype=np.uint16)
    spread = np.zeros(2**SLOT_BITS, dtype=np.uint8)
    checks[slot[won]], spread[slot[won]] = check[won], n_species[won]
    kept = np.repeat(won, np.diff(starts, append=len(words)))
    return checks, spread, words[kept] >> (32 - SLOT_BITS), owner[kept]


def word_encoder(traits: pd.DataFrame, without: tuple[str, ...] = ()) -> ConservedWords:
    """Average the traits over each word's proteins, as if some species had never been sequenced."""
    checks, spread, slot, owner = chosen_words(without)
    levels = []
    for _, trait in traits.items():
        values = trait.to_numpy()[owner]
        is_told = ~np.isnan(values)
        count, total = (
            np.bincount(slot[is_told], weights, len(checks)) for weights in (None, values[is_told])
        )
        levels.append((count > 0) + np.rint((LEVELS - 1) * total / np.maximum(count, 1)))
    return ConservedWords(checks, np.array([*levels, spread], np.uint8), [*traits, "species"])


def _is_new(values: np.ndarray) -> np.ndarray:
    return np.append(True, values[1:] != values[:-1])
