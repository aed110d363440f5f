"""Whether a study's sites crowd where its protease skips lysines anyway."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from succpred.sites._alphabet import UNKNOWN, per_residue
from succpred.sites._digest import protease_named, site_peptides
from succpred.sites._sites import Sites

MIN_SITES_TO_JUDGE = 50
# Odds ratios to chance. The first is a margin, so that a slight real preference in a large study
# is not an alarm. The second is the least excess that a study must rule out to be called ordinary.
TOLERATED, RULED_OUT = 1.5, 2.0
# A few such sites are misplaced by any search. A quarter of all sites is another kind of study.
_LAST_RESIDUE_LIMIT = 0.25
_FLANK = 10
_Z = 1.96


class Skipping(NamedTuple):
    """The `verdict`, `n_sites` and the first columns of the `table` of a `StudyCheck`."""

    verdict: str
    n_sites: int
    table: pd.DataFrame

    @property
    def suspect(self) -> bool:
        """Whether the verdict is "suspect"."""
        return self.verdict == "suspect"


def skipping_test(
    sites: Sites, protease: str = "trypsin", background: Sites | None = None
) -> Skipping:
    """Test whether reported sites crowd where the protease skips a lysine, modified or not.

    Chance is the share of those residues in the rest of the sites' own windows, so proteins rich
    in them raise no alarm, or else that of the `background` lysines if it is larger.
    """
    sites.require_flank(2)
    flank = min(_FLANK, sites.peptide_flank or _FLANK)
    codes = np.unique(sites.window(flank), axis=0)
    further = np.delete(codes, [flank - 1, flank, flank + 1], axis=1)
    composition = np.bincount(further[further != UNKNOWN], minlength=UNKNOWN + 1)
    composition = composition / max(composition.sum(), 1)

    contexts = _contexts(protease)
    found = _in_contexts(codes, contexts)
    chance = pd.Series({name: composition @ kind for name, (_, kind) in contexts.items()})
    if "either" in found:
        chance["either"] = 1 - (1 - chance).prod()
    if background is not None and len(background):
        chance = np.maximum(chance, _in_contexts(background.window(1), contexts).mean())
    table = shares_with_intervals(found).assign(expected=chance)
    return Skipping(_verdict(table, len(codes)), len(codes), table)


def is_suspect(X: Any, lysines: Sites, positive: np.ndarray, protease: str) -> bool:
    """Tell whether `check_study` would call a study suspect."""
    if lysines.peptide_flank == 1:
        return False
    background = observable_lysines(lysines, positive, protease)
    crowds = skipping_test(lysines.take(positive), protease, background).suspect
    return crowds or too_many_ends(peptide_ends(X, positive, protease))


def observable_lysines(lysines: Sites, positive: np.ndarray, protease: str) -> Sites:
    """Return the lysines that a study's sites are compared with."""
    if lysines.peptide_flank is None:  # X need not list every lysine of its proteins
        owners = np.unique(lysines.owner[positive])
        lysines = Sites.every_lysine([lysines.sequences[number] for number in owners])
    else:
        lysines = lysines.take(~positive)
    return lysines.take(site_peptides(lysines, protease).observable)


def peptide_ends(X: Any, positive: np.ndarray, protease: str) -> np.ndarray:
    """Tell which sites were seen only where the protease should not have cut. Empty if unknown."""
    has_positions = isinstance(X, pd.DataFrame) and {"protein", "position"} <= set(X.columns)
    if not (has_positions and "peptide_end" in X.attrs and "K" in protease_named(protease).after):
        return np.zeros(0, dtype=bool)
    ends = set(X.attrs["peptide_end"])
    reported = X.loc[positive, ["protein", "position"]].itertuples(index=False, name=None)
    return np.array([site in ends for site in reported])


def too_many_ends(ends: np.ndarray) -> bool:
    """Judge the result of `peptide_ends`."""
    low = shares_with_intervals(pd.DataFrame(ends))["low"].item()
    return len(ends) >= MIN_SITES_TO_JUDGE and low > _LAST_RESIDUE_LIMIT


def skipped_contexts(sites: Sites, protease: str = "trypsin") -> pd.DataFrame:
    """Tell, in a column for each row of `Skipping.table`, which lysines lie in that context."""
    return _in_contexts(sites.window(1), _contexts(protease))


def shares_with_intervals(found: pd.DataFrame) -> pd.DataFrame:
    """Give each boolean column a row: its count, its share and Wilson's 95% interval."""
    count, total = found.sum().astype(int), len(found) or np.nan
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * np.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    low, high = (centre - half).clip(0, 1), (centre + half).clip(0, 1)
    return pd.DataFrame({"count": count, "share": count / total, "low": low, "high": high})


def _contexts(protease: str) -> dict[str, tuple[int, np.ndarray]]:
    protease_named(protease)
    # "/p" tells a search engine to allow a rare cut. The enzyme is the same.
    rule = protease_named(protease.lower().removesuffix("/p"))
    neighbours = []
    if "K" in rule.after:
        neighbours = [("before", 1, rule.unless_before), ("after", -1, rule.after)]
    elif "K" in rule.before:
        neighbours = [("before", 1, rule.before)]
    return {
        f"{side} {' or '.join(residues)}": (offset, per_residue(dict.fromkeys(residues, 1)) > 0)
        for side, offset, residues in neighbours
        if residues
    }


def _in_contexts(codes: np.ndarray, contexts: dict[str, tuple[int, np.ndarray]]) -> pd.DataFrame:
    centre = codes.shape[1] // 2
    found = pd.DataFrame(
        {name: kind[codes[:, centre + offset]] for name, (offset, kind) in contexts.items()}
    )
    return found.assign(either=found.any(axis=1)) if len(contexts) > 1 else found


def _verdict(table: pd.DataFrame, n_sites: int) -> str:
    if table.empty:
        return "not applicable"
    if n_sites < MIN_SITES_TO_JUDGE:
        return "too few sites"

    def times_chance(odds_ratio: float) -> pd.Series:
        return expit(logit(table["expected"]) + np.log(odds_ratio))

    limit = times_chance(TOLERATED)
    if table["low"].iloc[-1] <= limit.iloc[-1]:
        is_clear = table["high"].iloc[-1] < times_chance(RULED_OUT).iloc[-1]
        return "ordinary" if is_clear else "too few sites"
    if (table["share"] > limit).all():
        return "suspect"
    return "one context" if (table["high"] < times_chance(RULED_OUT)).any() else "too few sites"
