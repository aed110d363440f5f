"""Testing whether a study's sites are enriched at lysines where cleavage is often missed anyway.

Trypsin does not cleave after a modified lysine, so modified sites are found at missed cleavages.
But trypsin also often misses unmodified lysines in two *contexts*: before P, and after K or R. In
most studies, sites are no more frequent in these contexts than other lysines are. A strong excess
suggests an artefact, such as modification of the peptides after digestion.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from succpred.sites._alphabet import UNKNOWN, per_residue
from succpred.sites._digest import protease_named, site_peptides
from succpred.sites._sites import Sites

MIN_SITES_TO_JUDGE = 50
# Odds ratios of the observed to the expected fraction. An excess up to TOLERATED raises no alarm,
# so that a large study is not flagged for a slight real preference. To be called ordinary, a
# study's confidence interval must exclude an excess of RULED_OUT.
TOLERATED, RULED_OUT = 1.5, 2.0
# Every database search misplaces a few sites on a peptide's last residue, but not a quarter.
_LAST_RESIDUE_LIMIT = 0.25
_FLANK = 10
_Z = 1.96


class Skipping(NamedTuple):
    """The result of the test: a `StudyCheck`'s `verdict`, `n_sites` and first `table` columns."""

    verdict: str
    n_sites: int
    table: pd.DataFrame

    @property
    def suspect(self) -> bool:
        """Whether the verdict is "suspect"."""
        return self.verdict == "suspect"


def missed_cleavage_test(
    sites: Sites, protease: str = "trypsin", background: Sites | None = None
) -> Skipping:
    """Test whether sites are enriched in the contexts where the protease misses cleavages.

    Sites with the same window count once. The expected fraction in each context is the larger of
    two estimates. One follows from the residue composition of the rest of the sites' own windows,
    so that proteins rich in K, R or P raise no false alarm. The other is the fraction of the
    `background` lysines that are in that context.
    """
    sites.require_flank(2)
    flank = min(_FLANK, sites.peptide_flank or _FLANK)
    codes = np.unique(sites.window(flank), axis=0)
    rest_of_window = np.delete(codes, [flank - 1, flank, flank + 1], axis=1)
    composition = np.bincount(rest_of_window[rest_of_window != UNKNOWN], minlength=UNKNOWN + 1)
    composition = composition / max(composition.sum(), 1)

    contexts = _contexts(protease)
    found = _in_contexts(codes, contexts)
    expected = pd.Series({name: composition @ kind for name, (_, kind) in contexts.items()})
    if "either" in found:
        expected["either"] = 1 - (1 - expected).prod()
    if background is not None and len(background):
        expected = np.maximum(expected, _in_contexts(background.window(1), contexts).mean())
    table = fractions_with_intervals(found).assign(expected=expected)
    return Skipping(_verdict(table, len(codes)), len(codes), table)


def is_suspect(X: Any, lysines: Sites, positive: np.ndarray, protease: str) -> bool:
    """Return whether `check_study` would give this study the verdict "suspect"."""
    if lysines.peptide_flank == 1:
        return False
    background = observable_lysines(lysines, positive, protease)
    is_enriched = missed_cleavage_test(lysines.take(positive), protease, background).suspect
    return is_enriched or too_many_ends(peptide_ends(X, positive, protease))


def observable_lysines(lysines: Sites, positive: np.ndarray, protease: str) -> Sites:
    """Return the background for the test: lysines whose peptides have a detectable length."""
    if lysines.peptide_flank is None:  # X need not list every lysine of its proteins
        owners = np.unique(lysines.owner[positive])
        lysines = Sites.every_lysine([lysines.sequences[number] for number in owners])
    else:
        lysines = lysines.take(~positive)
    return lysines.take(site_peptides(lysines, protease).observable)


def peptide_ends(X: Any, positive: np.ndarray, protease: str) -> np.ndarray:
    """Mark the sites that were detected only on the last residue of a peptide.

    The protease should not have cleaved after a modified lysine. The result is empty if X does not
    have this information, or if the protease does not cleave after K.
    """
    has_positions = isinstance(X, pd.DataFrame) and {"protein", "position"} <= set(X.columns)
    if not (has_positions and "peptide_end" in X.attrs and "K" in protease_named(protease).after):
        return np.zeros(0, dtype=bool)
    ends = set(X.attrs["peptide_end"])
    reported = X.loc[positive, ["protein", "position"]].itertuples(index=False, name=None)
    return np.array([site in ends for site in reported])


def too_many_ends(ends: np.ndarray) -> bool:
    """Return whether significantly more than a quarter of the mask `peptide_ends` is True."""
    low = fractions_with_intervals(pd.DataFrame(ends))["low"].item()
    return len(ends) >= MIN_SITES_TO_JUDGE and low > _LAST_RESIDUE_LIMIT


def missed_cleavage_contexts(sites: Sites, protease: str = "trypsin") -> pd.DataFrame:
    """Return a boolean column for each missed-cleavage context, True for the lysines in it."""
    return _in_contexts(sites.window(1), _contexts(protease))


def fractions_with_intervals(found: pd.DataFrame) -> pd.DataFrame:
    """Summarise each boolean column as a row: its count, fraction and 95% Wilson interval."""
    count, total = found.sum().astype(int), len(found) or np.nan
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * np.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    low, high = (centre - half).clip(0, 1), (centre + half).clip(0, 1)
    return pd.DataFrame({"count": count, "share": count / total, "low": low, "high": high})


def _contexts(protease: str) -> dict[str, tuple[int, np.ndarray]]:
    protease_named(protease)
    # The suffix "/p" only tells a search engine to allow a rare cleavage; the enzyme is the same.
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

    def with_odds_ratio(odds_ratio: float) -> pd.Series:
        return expit(logit(table["expected"]) + np.log(odds_ratio))

    limit = with_odds_ratio(TOLERATED)
    if table["low"].iloc[-1] <= limit.iloc[-1]:
        is_clear = table["high"].iloc[-1] < with_odds_ratio(RULED_OUT).iloc[-1]
        return "ordinary" if is_clear else "too few sites"
    if (table["share"] > limit).all():
        return "suspect"
    return "one context" if (table["high"] < with_odds_ratio(RULED_OUT)).any() else "too few sites"
