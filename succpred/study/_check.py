"""The quality check of a study: are its sites enriched where cleavage is often missed anyway?"""

import html
import textwrap
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from succpred.sites import (
    SitesLike,
    as_sites,
    check_aligned,
    fractions_with_intervals,
    missed_cleavage_contexts,
    missed_cleavage_test,
    modification_of,
    observable_lysines,
    peptide_ends,
    positive_mask,
    too_many_ends,
)
from succpred.study._wording import counted

LAST_RESIDUE = "on a peptide's last residue"


@dataclass(frozen=True, repr=False, eq=False)
class StudyCheck:
    """The result of `check_study`. Printing or displaying it shows `message` and `summary()`.

    Read more in the [user guide](../study.md#can-the-sites-be-trusted).

    Attributes
    ----------
    suspect : bool
        Whether the verdict is "suspect". False does not mean that the study passed: only the
        verdict "ordinary" does.
    verdict : str
        "suspect", "ordinary", "too few sites", "one context" (sites are enriched in only one
        context, which a real motif would also explain) or "not applicable" (the protease does not
        cleave at lysine).
    message : str
        The verdict and the evidence for it, in plain sentences.
    n_sites : int
        The number of sites. Sites with identical windows count once.
    table : DataFrame
        One row per missed-cleavage context, such as "before P". `count` and `share` are the number
        and fraction of sites in that context, and `low` and `high` bound the 95% confidence
        interval. `expected` is the fraction expected by chance. `lysines`, `lysines_low` and
        `lysines_high` give the fraction of the observable lysines in that context, with its
        interval.
    published : DataFrame
        `share`, `low` and `high` for each context in published succinylomes, with each study's
        `pubmed` id, `species`, `n_sites` and `verdict`. Empty unless the protease is trypsin.
    modification : str
        The modification, or "" if X does not name it.
    """

    verdict: str
    message: str
    n_sites: int
    table: pd.DataFrame
    published: pd.DataFrame
    modification: str = ""

    @property
    def suspect(self) -> bool:
        return self.verdict == "suspect"

    def summary(self) -> pd.DataFrame:
        """Format the fractions in each context as percentages, for display.

        Returns
        -------
        DataFrame of str
            One row per context. The columns give the fraction among this study's sites, the
            fraction expected by chance, the fraction among the observable lysines, and the range
            in ordinary published studies. A column without data is left out.
        """
        table, ordinary = self.table, self.published[self.published["verdict"] == "ordinary"]
        ranges = ordinary.groupby("context")["share"].agg(
            lambda shares: f"{shares.min():.0%} to {shares.max():.0%}"
        )
        columns = {
            "sites": _with_interval(table[["share", "low", "high"]]),
            "chance": table["expected"].dropna().map("{:.0%}".format),
            "observable lysines": _with_interval(table.filter(like="lysines")),
            "ordinary studies": ranges,
        }
        return pd.DataFrame(columns, table.index, dtype=object).dropna(axis=1, how="all").fillna("")

    def __repr__(self) -> str:
        table = "" if self.summary().empty else "\n\n" + self.summary().to_string()
        return textwrap.fill(self.message, 96) + table

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.message)}</p>{self.summary().to_html()}"


def check_study(
    X: SitesLike, y: Any = None, *, protease: str = "trypsin", pos_label: Any = None
) -> StudyCheck:
    """Check whether a study's sites are enriched where the protease often misses cleavages.

    A modified lysine blocks trypsin, so search engines look for sites at missed cleavages. But
    trypsin also often misses unmodified lysines before P and after K or R. A study is suspect if
    the odds of a site being in those contexts are significantly more than 1.5 times the odds
    expected by chance. It is also suspect if significantly more than a quarter of its sites were
    detected only on the last residue of a peptide.

    Read more in the [user guide](../study.md#can-the-sites-be-trusted).

    Parameters
    ----------
    X : site table or peptides
        The lysines of one study and one modification. Peptides must have at least 5 residues.
    y : array-like, default=None
        The label of each lysine: reported by the study or not. By default every row is a site.
    protease : str, default="trypsin"
        The protease used in the study. `TrypticContext` lists the choices.
    pos_label : default=None
        The label of modified sites. Required unless the labels are 0/1, -1/1 or booleans.

    Returns
    -------
    StudyCheck

    Examples
    --------
    >>> from succpred.datasets import make_sites
    >>> check = check_study(*make_sites())
    >>> check.suspect, check.verdict, check.n_sites
    (False, 'ordinary', 110)
    """
    lysines = as_sites(X)
    positive = np.ones(len(lysines), dtype=bool)
    if y is not None:
        check_aligned(X, y)
        positive = positive_mask(y, pos_label, both_classes=False)
    background = observable_lysines(lysines, positive, protease)
    verdict, n_sites, table = missed_cleavage_test(lysines.take(positive), protease, background)
    in_background = fractions_with_intervals(missed_cleavage_contexts(background, protease))
    table = table.assign(
        lysines=in_background["share"],
        lysines_low=in_background["low"],
        lysines_high=in_background["high"],
    )
    message = _message(verdict, n_sites, table, protease)

    if len(ends := peptide_ends(X, positive, protease)):
        table = pd.concat([table, fractions_with_intervals(pd.DataFrame({LAST_RESIDUE: ends}))])
        share = table.loc[LAST_RESIDUE, "share"]
        count = (
            f"{ends.sum():,} of {counted(len(ends), 'sites')} ({share:.0%}) "
            f"{'was' if ends.sum() == 1 else 'were'} detected only {LAST_RESIDUE}, although "
            f"{protease} should not cleave after a modified lysine."
        )
        if verdict != "suspect" and too_many_ends(ends):
            verdict, message = "suspect", f"Suspect: {count} {_POSSIBLE_CAUSE}"
        else:
            message += f" {count}"

    with (files(__package__) / "published.tsv").open("rb") as file:
        published = pd.read_csv(file, sep="\t")
    is_trypsin = protease.lower().startswith("trypsin")
    published = published if is_trypsin else published[:0]
    return StudyCheck(verdict, message, n_sites, table, published, modification_of(X) or "")


def _with_interval(columns: pd.DataFrame) -> pd.Series:
    rows = columns.dropna()
    return pd.Series(
        ["{:.0%} [{:.0%}, {:.0%}]".format(*row) for row in rows.to_numpy()], rows.index
    )


_POSSIBLE_CAUSE = (
    "The check measures this pattern, not its cause. One possible cause is that the lysines were "
    "modified after digestion, for example during labelling. Check the spectra and the protocol "
    "before you rely on these sites or train a model on them."
)


def _message(verdict: str, n_sites: int, table: pd.DataFrame, protease: str) -> str:
    if verdict == "not applicable":
        return (
            f"Not applicable: this check is about missed cleavages at lysine, and {protease} does "
            "not cleave at lysine."
        )
    if not n_sites:
        return "Too few sites to judge: the study has no sites."
    row, contexts = table.iloc[-1], ", or ".join(table.index.drop("either", errors="ignore"))
    measured = (
        f"{row['share']:.0%} of {counted(n_sites, 'sites')} (95% confidence interval "
        f"{row['low']:.0%} to {row['high']:.0%}) lie {contexts}, where {protease} often misses a "
        f"cleavage even if the lysine is unmodified. By chance, {row['expected']:.0%} would be "
        "expected there."
    )
    return {
        "suspect": f"Suspect: {measured} {_POSSIBLE_CAUSE}",
        "ordinary": f"Ordinary: {measured} The study passes this check, which does not test for "
        "other problems.",
        "too few sites": f"Too few sites to judge: {measured}",
        "one context": f"Unclear: {measured} The sites are enriched in only one of these "
        "contexts, which the sequence preference of a modifying enzyme could also explain.",
    }[verdict]
