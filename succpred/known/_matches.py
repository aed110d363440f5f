"""What one search found, as a list of reports, in words, or as features."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex, Table, numbered, rows_of
from succpred.known._mentions import Reports, listed
from succpred.known._search import Search
from succpred.names import (
    asked_species,
    may_be,
    modification_name,
    species_in_cell,
    species_in_name,
    species_name,
)
from succpred.sequences import HEADER_SPECIES
from succpred.sites import SitesLike, as_frame, as_sites, is_table


class Matches:
    """The reports that match the lysines of X. `KnownSites.matches` makes it."""

    def __init__(self, search: Search, reports: Reports, X: SitesLike) -> None:
        self._search, self._reports, self.sites = search, reports, as_sites(X)
        has_index = is_table(X) or isinstance(X, pd.Series)
        self._X = as_frame(X) if has_index else pd.DataFrame(index=range(len(self.sites)))
        found, self._itself = search.matches(self.sites)
        match, report = reports.at_sites(found["site"])
        self._found = rows_of(found, match) | {"report": report}  # at all lysines, in X or not

    def lookup(self, *, species: str | None = None) -> pd.DataFrame:
        """Return the table of `KnownSites.lookup`."""
        found = self._by_row(self.species(species))
        ours = self._X.filter(["protein", "position"]).take(found["row"])
        theirs = self._reports.described(found["report"], self._search.positions(found["site"]))
        theirs = theirs.rename(columns={n: f"reported_{n}" for n in ("protein", "position")})
        theirs.insert(1, "same_site", found["same_site"])
        theirs.insert(2, "identity", found["identity"])
        return ours.assign(**{name: column.array for name, column in theirs.items()})

    def annotate(
        self, modification: str = "succinylation", *, species: str | None = None
    ) -> pd.DataFrame:
        """Return the table of `KnownSites.annotate`."""
        modification, ours = modification_name(modification), self.species(species)
        found, size = self._by_row(ours), len(self.sites)
        kind = self._reports.column("modification", found["report"])
        same, wanted = found["same_site"], kind == modification
        here, relatives = rows_of(found, same & wanted), rows_of(found, ~same & wanted)
        reported = np.bincount(here["row"], minlength=size) > 0
        unknown = ~reported & ~self._covered(modification, ours)
        columns = {
            "reported": pd.arrays.BooleanArray(reported, unknown),
            "reported_in": listed(here["row"], self._in_words(here, in_full=False), size),
            "papers": self._reports.listed("pubmed", here["row"], here["report"], size),
            "relatives": listed(relatives["row"], self._in_words(relatives, in_full=True), size),
            "other_modifications": listed(found["row"][same & ~wanted], kind[same & ~wanted], size),
        }
        return pd.DataFrame(columns, self._X.index)

    def published_until(self, modification: str, *, species: str | None = None) -> Any:
        """Give each row the year of the newest source of this modification in its species.

        A protein that does not name its species has that of the known proteins that it is. Where
        several species are possible, the earliest year is the one that holds for them all.
        """

        def years(names: pd.Categorical) -> np.ndarray:
            each = [self._reports.year(modification, species_name(n)) for n in names.categories]
            return np.array(each, dtype=float)[names.codes]

        ours, itself = self.species(species), self._itself
        theirs = self._search.proteins["species"].array[itself["protein"]]
        by_protein = np.full(len(self.sites.starts), np.nan)
        np.fmin.at(by_protein, itself["owner"], years(theirs.remove_unused_categories()))
        by_residues = by_protein[self.sites.owner]
        is_told = (ours == "") & ~np.isnan(by_residues)
        return pd.array(np.where(is_told, by_residues, years(ours)), dtype="Int64")

    def evidence(self, modifications: Sequence[str], hidden: Sequence[str]) -> np.ndarray:
        """Return the features of `KnownSiteEvidence`, for its `modifications_` and `hidden_`."""
        found, names = self._found, pd.Index(modifications, dtype=object)
        kind = self._reports.column("modification", found["report"])
        column = names.get_indexer(kind.categories)[kind.codes]
        telling = self._reports.rest_on_studies_of(list(hidden), found["report"])
        found = rows_of(
            found | {"column": column}, (column >= 0) & ~(found["own_species"] & telling)
        )
        offsets, first, lysine = np.unique(found["offset"], return_index=True, return_inverse=True)
        best = np.zeros((len(offsets) + 1, len(names)), dtype=np.float32)  # the last: no report
        np.maximum.at(best, (lysine, found["column"]), found["identity"].astype(np.float32))
        in_protein = np.zeros((len(self.sites.starts), len(names)), dtype=np.float32)
        np.add.at(in_protein, found["owner"][first], (best[:-1] > 0).astype(np.float32))
        here = best[pd.Index(offsets).get_indexer(self.sites.offset)]
        features = np.stack([here, in_protein[self.sites.owner] - (here > 0)], axis=2)
        return features.reshape(len(here), 2 * len(names))

    def species(self, species: str | None) -> pd.Categorical:
        """Name each row's species: as given, or else as X says, or else ""."""
        held, X = self._reports.species, self._X
        if species is not None or "protein" not in X:
            name = "" if species is None else asked_species(species, held)
            names = pd.Categorical([name]).repeat(len(X))
        else:
            number, proteins = pd.factorize(X["protein"], use_na_sentinel=False)
            names = pd.Categorical([species_in_name(str(n)) for n in proteins.tolist()])[number]
        if species is not None:
            return names
        # A header's species needs no check, whereas a user's column may mean something else.
        readers: dict[str, Any] = {
            HEADER_SPECIES: species_name,
            "species": partial(species_in_cell, held=held),
        }
        for column, read in readers.items():
            if column in X:
                number, cells = pd.factorize(X[column])  # a missing cell gets -1
                told = np.array([*(read(str(cell)) for cell in cells), ""], object)[number]
                names = pd.Categorical(np.where(told != "", told, names))
        return names

    def _by_row(self, species: pd.Categorical) -> Table:
        """Give each match once for each `row` of X that is its lysine, closest first."""
        row, match = KeyIndex.of(self._found["offset"]).find(self.sites.offset)
        found, held = rows_of(self._found, match) | {"row": row}, self._reports.species
        kind, theirs = (
            self._reports.column(n, found["report"]) for n in ("modification", "species")
        )
        alike = np.array([may_be(a, b) for a in species.categories for b in held], dtype=bool)
        found["same_site"] &= alike[species.codes[row].astype(int) * len(held) + theirs.codes]
        keys = [found["site"], kind.codes, -found["identity"], ~found["same_site"], row]
        return rows_of(found, np.lexsort(keys))

    def _covered(self, modification: str, species: pd.Categorical) -> np.ndarray:
        """Tell for each row whether a report of the modification could have been found."""
        reports, found, itself = self._reports, self._found, self._itself
        covered = np.array([reports.covers(modification, n) for n in species.categories], bool)
        # A protein that does not say has the species of the known proteins that it is.
        theirs = self._search.proteins["species"].array[itself["protein"]]
        fits = [n for n in theirs.unique() if reports.covers(modification, species_name(n))]
        by_residues = np.isin(self.sites.owner, itself["owner"][theirs.isin(fits)])
        # Reports that name no species cover the proteins that they are on.
        kind, theirs = (
            reports.column(name, found["report"]) for name in ("modification", "species")
        )
        on_it = found["owner"][found["same_site"] & (kind == modification) & (theirs == "")]
        return (
            covered[species.codes]
            | (by_residues & (species == ""))
            | np.isin(self.sites.owner, on_it)
        )

    def _in_words(self, found: Table, in_full: bool) -> pd.Categorical:
        """Write `Mus musculus`, or in full `Mus musculus P54071 K48 (95%)`."""
        number = numbered(found["report"], found["identity"])
        found = rows_of(found, np.unique(number, return_index=True)[1])
        labels = (self._reports.column(name, found["report"]) for name in ("species", "protein"))
        columns = [label.categories.take(label.codes) for label in labels]
        columns += [found["identity"], self._reports.column("suspect", found["report"])]
        columns.append(self._search.positions(found["site"]))
        texts = []
        for species, protein, identity, suspect, at in zip(
            *(c.tolist() for c in columns), strict=True
        ):
            words, notes = [species], ["suspect study"] if suspect else []
            if in_full:
                words += [protein, "" if at is pd.NA else f"K{at}"]
                notes.insert(0, f"{identity:.0%}")
            words.append(f"({', '.join(notes)})" if notes else "")
            texts.append(" ".join(filter(None, words)))
        return pd.Categorical(texts)[number]
