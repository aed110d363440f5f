"""Whether a study's sites can be trusted."""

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
    """The result of `check_study`. It prints, and displays, as its message and `summary()`.

    Attributes
    ----------
    suspect : bool
        Whether that is the verdict. Only "ordinary" clears a study.
    verdict : str
        "suspect", "ordinary", "too few sites", "one context" (an excess that a motif would also
        give) or "not applicable" (the protease does not cut at lysine).
    message : str
        The verdict and its grounds, in words.
    n_sites : int
        The number of sites. Those that repeat a window count once.
    table : DataFrame
        A row per context: the `count` and `share` of sites there, with the 95% interval from
        `low` to `high`; the share `expected` by chance; and the share of the observable
        `lysines`, from `lysines_low` to `lysines_high`.
    published : DataFrame
        The `share`, `low` and `high` of each context in published succinylomes, with their
        `pubmed` id, `species`, `n_sites` and `verdict`. Empty unless the protease is trypsin.
    modification : str
        What the sites are, if X names it.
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
        """Return the shares as text: this study's, chance, its lysines' and published ones."""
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
    """Check whether a study's sites crowd where the protease skips lysines anyway.

    Search engines look for sites at missed cuts, and trypsin also misses unmodified lysines before
    P and after K or R. A study is suspect if the odds of its sites lying there are clearly over 1.5
    times chance, or if over a quarter were seen only on a peptide's last residue.

    Parameters
    ----------
    X : site table or peptides
        The lysines of one study, of one modification. Peptides need 5 residues or more.
    y : array-like, default=None
        Which lysines the study reported. By default all the rows are.
    protease : str, default="trypsin"
        The protease of the study; see `TrypticContext`.
    pos_label : default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.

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
    own = fractions_with_intervals(missed_cleavage_contexts(background, protease))
    table = table.assign(lysines=own["share"], lysines_low=own["low"], lysines_high=own["high"])
    message = _message(verdict, n_sites, table, protease)

    if len(ends := peptide_ends(X, positive, protease)):
        table = pd.concat([table, fractions_with_intervals(pd.DataFrame({LAST_RESIDUE: ends}))])
        share = table.loc[LAST_RESIDUE, "share"]
        count = (
            f"{ends.sum():,} of {counted(len(ends), 'sites')} ({share:.0%}) "
            f"{'was' if ends.sum() == 1 else 'were'} seen only {LAST_RESIDUE}, where {protease} "
            "should not have cut."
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
    "Only this pattern is measured. One possible cause is that the group was added after "
    "digestion, during labelling for example. Check the spectra and the protocol before you rely "
    "on these sites or train on them."
)


def _message(verdict: str, n_sites: int, table: pd.DataFrame, protease: str) -> str:
    if verdict == "not applicable":
        return f"Not applicable: {protease} does not cut at lysine, so it skips none."
    if not n_sites:
        return "Too few sites to judge: there are none."
    row, places = table.iloc[-1], ", or ".join(table.index.drop("either", errors="ignore"))
    measured = (
        f"{row['share']:.0%} of {counted(n_sites, 'sites')} (95% interval {row['low']:.0%} to "
        f"{row['high']:.0%}) lie {places}, where {protease} often skips a lysine whether or not it "
        f"is modified. Chance would put {row['expected']:.0%} there."
    )
    return {
        "suspect": f"Suspect: {measured} {_POSSIBLE_CAUSE}",
        "ordinary": f"Ordinary: {measured} This clears the study of that pattern only.",
        "too few sites": f"Too few sites to judge: {measured}",
        "one context": f"Unclear: {measured} The excess lies in only one of those contexts, "
        "which an enzyme's motif would also explain.",
    }[verdict]
