"""The sources and papers behind each report.

A *mention* is one source's statement that one paper (or an unnamed one) found a modification at a
site. All the mentions of one site and modification make up one *report*. A *study* is the paper or,
if none is named, the source.
"""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex
from succpred.names import may_be_same_species, species_name
from succpred.sites import MIN_SITES_TO_JUDGE, Sites, missed_cleavage_test

LABELS = ["modification", "protein", "species", "pubmed", "source", "year"]


def mentions_of(table: pd.DataFrame, windows: np.ndarray) -> pd.DataFrame:
    """Return one row per mention. `windows` holds the window of each `site`, as text.

    A mention is `suspect` if its study's sites, for that species and modification, are enriched at
    missed cleavages.
    """
    mentions = table[["site", *LABELS]].assign(pubmed=table["pubmed"].str.split(" "))
    mentions = mentions.explode("pubmed")
    mentions = mentions.drop_duplicates(["site", "modification", "pubmed", "source"])
    mentions = mentions.astype(dict.fromkeys(LABELS, str)).astype(dict.fromkeys(LABELS, "category"))
    suspect, site = np.zeros(len(mentions), dtype=bool), mentions["site"].to_numpy()
    by_study = mentions.groupby([_studies(mentions), "species", "modification"], observed=True)
    for rows in by_study.indices.values():
        if len(rows) >= MIN_SITES_TO_JUDGE:
            sites = Sites.from_peptides("".join(windows[site[rows]]), len(windows[0]) // 2)
            suspect[rows] = missed_cleavage_test(sites).suspect
    return mentions.assign(suspect=suspect).reset_index(drop=True)


class Reports:
    """The mentions grouped into reports.

    `table` has one row per report, sorted by site and modification. `number` gives each mention's
    row in it, and `held` the (modification, species) pairs that occur.
    """

    def __init__(self, mentions: pd.DataFrame) -> None:
        self.mentions, self._study = mentions, _studies(mentions)
        key = mentions["site"].to_numpy(int) << 31 | mentions["modification"].array.codes
        _, first, self.number = np.unique(key, return_index=True, return_inverse=True)
        self.table = mentions[["site", "modification", "protein", "species"]].take(first)
        self.table["suspect"] = for_all(self.number, mentions["suspect"])
        self.at_sites = KeyIndex.of(self.table["site"].to_numpy()).find
        self._mentions_in = KeyIndex.of(self.number).find
        # A stored collection may hold a species name that only a later release can normalise.
        self.species = [species_name(name) for name in mentions["species"].cat.categories]
        held = self.table[["modification", "species"]].drop_duplicates().to_numpy()
        self.held = {(modification, species_name(name)) for modification, name in held}

    def column(self, name: str, report: np.ndarray) -> Any:
        """Return the values of one column of `table` for the given reports."""
        return self.table[name].array.take(report)

    def public_table(self, report: np.ndarray, position: Any) -> pd.DataFrame:
        """Return the public table of the given reports, with their papers and sources."""
        row, size = np.arange(len(report)), len(report)
        columns = {name: self.column(name, report) for name in ("modification", "protein")}
        columns |= {"position": position, "species": self.column("species", report)}
        columns |= {name: self.listed(name, row, report, size) for name in ("pubmed", "source")}
        table = pd.DataFrame(columns).astype({name: str for name in columns if name != "position"})
        return table.assign(suspect=self.column("suspect", report))

    def covers(self, modification: str, species: str) -> bool:
        """Return whether the modification has reports in the species ("" if it is unknown)."""
        # An unknown species is assumed to match, unless the collection has several species.
        assume_match = len({name for _, name in self.held} - {""}) <= 1
        reported_species = [name for kind, name in self.held if kind == modification]
        return any(
            may_be_same_species(species, name) if species and name else assume_match
            for name in reported_species
        )

    def year(self, modification: str, species: str) -> float:
        """Return the year of the newest source for the species, or NaN if there is none.

        For an unknown species (""), return the earliest such year of any species.
        """
        held = self.coverage[self.coverage["modification"] == modification]
        years = held["year"].astype(float)
        if not species:
            return years.min()
        is_own = [
            bool(name) and may_be_same_species(species, species_name(name))
            for name in held["species"]
        ]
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
        """For each of `size` output rows, join the papers or sources of its reports."""
        which, mention = self._mentions_in(report)
        return listed(row[which], self.mentions[column].array[mention], size)

    def only_from_studies_of(self, modifications: list[str], report: np.ndarray) -> np.ndarray:
        """Mark the reports that come only from studies that report one of these modifications."""
        studies = pd.unique(self._study[self.mentions["modification"].array.isin(modifications)])
        which, mention = self._mentions_in(report)
        study = self._study[mention]
        return for_all(which, with_copies(which, study < 0, np.isin(study, studies)))


def _studies(mentions: pd.DataFrame) -> np.ndarray:
    """Return an id for each mention's study: its paper, or a negative id for its source."""
    paper, source = (mentions[name].cat.codes.to_numpy(int) for name in ("pubmed", "source"))
    return np.where(mentions["pubmed"] == "", -1 - source, paper)


def for_all(report: np.ndarray, values: np.ndarray | pd.Series) -> np.ndarray:
    """Return, for each report, whether `values` is True for all its mentions."""
    return np.bincount(report, ~np.asarray(values)) == 0


def with_copies(report: np.ndarray, no_paper: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Extend the `chosen` mentions with those that may be copies of them in another database.

    A mention that names no paper may have been copied from any paper on that site. It is added if
    the report has at least one paper, and all its papers are chosen.
    """
    no_other_paper = for_all(report, chosen | no_paper)
    return chosen | (no_other_paper & ~for_all(report, ~chosen | no_paper))[report]


def listed(rows: np.ndarray, texts: pd.Categorical, size: int) -> Any:
    """Join the distinct texts of each of `size` rows with semicolons. `rows` must be sorted."""
    rows, codes = np.divmod(pd.unique((rows << 31 | texts.codes)[texts != ""]), 2**31)
    words = texts.categories.take(codes).tolist()
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    joined = ["; ".join(words[a:b]) for a, b in pairwise([*starts.tolist(), len(words)])]
    place = np.zeros(size, dtype=int)
    place[rows[starts]] = np.arange(len(starts)) + 1
    return pd.Series(["", *joined], dtype=str).array.take(place)
