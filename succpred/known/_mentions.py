"""Who says that a site is modified.

A mention is one source's word that one paper (or none that it names) found a modification at a
site. All the mentions of a site and a modification make one report.
"""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex
from succpred.names import may_be, species_name
from succpred.sites import MIN_SITES_TO_JUDGE, Sites, skipping_test

LABELS = ["modification", "protein", "species", "pubmed", "source", "year"]


def mentions_of(table: pd.DataFrame, windows: np.ndarray) -> pd.DataFrame:
    """Give each paper of a row a row of its own. `windows` holds the text of each `site`."""
    mentions = table[["site", *LABELS]].assign(pubmed=table["pubmed"].str.split(" "))
    mentions = mentions.explode("pubmed")
    mentions = mentions.drop_duplicates(["site", "modification", "pubmed", "source"])
    mentions = mentions.astype(dict.fromkeys(LABELS, str)).astype(dict.fromkeys(LABELS, "category"))
    suspect, site = np.zeros(len(mentions), dtype=bool), mentions["site"].to_numpy()
    by_study = mentions.groupby([_studies(mentions), "species", "modification"], observed=True)
    for rows in by_study.indices.values():
        if len(rows) >= MIN_SITES_TO_JUDGE:
            sites = Sites.from_peptides("".join(windows[site[rows]]), len(windows[0]) // 2)
            suspect[rows] = skipping_test(sites).suspect
    return mentions.assign(suspect=suspect).reset_index(drop=True)


class Reports:
    """Mentions, gathered into the reports of `table`, in order of site and modification."""

    def __init__(self, mentions: pd.DataFrame) -> None:
        self.mentions, self._study = mentions, _studies(mentions)
        key = mentions["site"].to_numpy(int) << 31 | mentions["modification"].array.codes
        _, first, self.number = np.unique(key, return_index=True, return_inverse=True)
        self.table = mentions[["site", "modification", "protein", "species"]].take(first)
        self.table["suspect"] = for_all(self.number, mentions["suspect"])
        self.at_sites = KeyIndex.of(self.table["site"].to_numpy()).find
        self._mentions_in = KeyIndex.of(self.number).find
        # Stored collections may hold a name that has since become understood.
        self.species = [species_name(name) for name in mentions["species"].cat.categories]
        held = self.table[["modification", "species"]].drop_duplicates().to_numpy()
        self.held = {(modification, species_name(name)) for modification, name in held}

    def column(self, name: str, report: np.ndarray) -> Any:
        """Return a column of `table` at these reports."""
        return self.table[name].array.take(report)

    def described(self, report: np.ndarray, position: Any) -> pd.DataFrame:
        """Make the table that users see of some reports."""
        row, size = np.arange(len(report)), len(report)
        columns = {name: self.column(name, report) for name in ("modification", "protein")}
        columns |= {"position": position, "species": self.column("species", report)}
        columns |= {name: self.listed(name, row, report, size) for name in ("pubmed", "source")}
        table = pd.DataFrame(columns).astype({name: str for name in columns if name != "position"})
        return table.assign(suspect=self.column("suspect", report))

    def covers(self, modification: str, species: str) -> bool:
        """Tell whether a report could be found in a species, or with "" in an unknown one."""
        # What names no species is taken for the collection's own, unless that has several.
        presumed = len({name for _, name in self.held} - {""}) <= 1
        theirs = [name for kind, name in self.held if kind == modification]
        return any(may_be(species, name) if species and name else presumed for name in theirs)

    def year(self, modification: str, species: str) -> float:
        """Return the year until which a species is covered, or with "" every one. NaN if none."""
        held = self.coverage[self.coverage["modification"] == modification]
        years = held["year"].astype(float)
        if not species:
            return years.min()
        is_own = [bool(name) and may_be(species, species_name(name)) for name in held["species"]]
        if any(is_own):
            return years[is_own].max()
        return years[held["species"] == ""].min() if self.covers(modification, species) else np.nan

    @cached_property
    def coverage(self) -> pd.DataFrame:
        """The table of `KnownSites.coverage`."""
        keys = ["modification", "species"]
        table = self.table.groupby(keys, observed=True).size().reset_index(name="reports")
        sources = self.mentions[[*keys, "source", "year"]].drop_duplicates()
        sources = table.reset_index(names="row").merge(sources)
        source, year = sources["source"].astype(str), sources["year"].astype(str)
        dated = (source + " (" + year + ")").str.removesuffix(" ()").str.strip()
        newest = pd.to_numeric(year).fillna(np.inf).groupby(sources["row"]).max()
        return table.astype(dict.fromkeys(keys, str)).assign(
            sources=listed(sources["row"].to_numpy(), pd.Categorical(dated), len(table)),
            year=newest.where(newest < np.inf).astype("Int64"),
        )

    def listed(self, column: str, row: np.ndarray, report: np.ndarray, size: int) -> Any:
        """For each of `size` rows, list the papers or sources of its reports."""
        which, mention = self._mentions_in(report)
        return listed(row[which], self.mentions[column].array[mention], size)

    def rest_on_studies_of(self, modifications: list[str], report: np.ndarray) -> np.ndarray:
        """Tell which reports come only from studies that report one of these modifications."""
        studies = pd.unique(self._study[self.mentions["modification"].array.isin(modifications)])
        which, mention = self._mentions_in(report)
        study = self._study[mention]
        return for_all(which, with_copies(which, study < 0, np.isin(study, studies)))


def _studies(mentions: pd.DataFrame) -> np.ndarray:
    """Number each mention's study: its paper, or else below 0 its source."""
    paper, source = (mentions[name].cat.codes.to_numpy(int) for name in ("pubmed", "source"))
    return np.where(mentions["pubmed"] == "", -1 - source, paper)


def for_all(report: np.ndarray, values: np.ndarray | pd.Series) -> np.ndarray:
    """Tell, for each report, whether `values` holds for all its mentions."""
    return np.bincount(report, ~np.asarray(values)) == 0


def with_copies(report: np.ndarray, no_paper: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Add to some mentions those that name no paper, and may be another database's copy of them."""
    no_other_paper = for_all(report, chosen | no_paper)
    return chosen | (no_other_paper & ~for_all(report, ~chosen | no_paper))[report]


def listed(rows: np.ndarray, texts: pd.Categorical, size: int) -> Any:
    """Join the distinct texts of each of `size` rows, which are in order, with semicolons."""
    rows, codes = np.divmod(pd.unique((rows << 31 | texts.codes)[texts != ""]), 2**31)
    words = texts.categories.take(codes).tolist()
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    joined = ["; ".join(words[a:b]) for a, b in pairwise([*starts.tolist(), len(words)])]
    place = np.zeros(size, dtype=int)
    place[rows[starts]] = np.arange(len(starts)) + 1
    return pd.Series(["", *joined], dtype=str).array.take(place)
