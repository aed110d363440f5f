"""The result of one search, as a table of reports, a summary per lysine, or features."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from succpred.known._keys import KeyIndex, Table, numbered, rows_of
from succpred.known._mentions import Reports, listed
from succpred.known._search import Search
from succpred.names import (
    may_be_same_species,
    modification_name,
    species_from_argument,
    species_in_cell,
    species_in_name,
    species_name,
)
from succpred.sequences import HEADER_SPECIES
from succpred.sites import SitesLike, as_frame, as_sites, is_table


class Matches:
    """The reports that match the lysines of X, as returned by `KnownSites.matches`."""

    def __init__(self, search: Search, reports: Reports, X: SitesLike) -> None:
        self._search, self._reports, self.sites = search, reports, as_sites(X)
        has_index = is_table(X) or isinstance(X, pd.Series)
        self._X = as_frame(X) if has_index else pd.DataFrame(index=range(len(self.sites)))
        found, self._same_protein = search.matches(self.sites)
        match, report = reports.at_sites(found["site"])
        # These are the matches of all lysines in X's proteins, including those that X omits.
        self._found = rows_of(found, match) | {"report": report}

    def lookup(self, *, species: str | None = None) -> pd.DataFrame:
        """Return the table of `KnownSites.lookup`."""
        found = self._by_row(self.species(species))
        query = self._X.filter(["protein", "position"]).take(found["row"])
        reported = self._reports.public_table(
            found["report"], self._search.positions(found["site"])
        )
        reported = reported.rename(columns={n: f"reported_{n}" for n in ("protein", "position")})
        reported.insert(1, "same_site", found["same_site"])
        reported.insert(2, "identity", found["identity"])
        return query.assign(**{name: column.array for name, column in reported.items()})

    def annotate(
        self, modification: str = "succinylation", *, species: str | None = None
    ) -> pd.DataFrame:
        """Return the table of `KnownSites.annotate`."""
        modification, row_species = modification_name(modification), self.species(species)
        found, size = self._by_row(row_species), len(self.sites)
        kind = self._reports.column("modification", found["report"])
        same, wanted = found["same_site"], kind == modification
        here, homologues = rows_of(found, same & wanted), rows_of(found, ~same & wanted)
        reported = np.bincount(here["row"], minlength=size) > 0
        unknown = ~reported & ~self._covered(modification, row_species)
        columns = {
            "reported": pd.arrays.BooleanArray(reported, unknown),
            "reported_in": listed(here["row"], self._as_text(here, in_full=False), size),
            "papers": self._reports.listed("pubmed", here["row"], here["report"], size),
            "relatives": listed(homologues["row"], self._as_text(homologues, in_full=True), size),
            "other_modifications": listed(found["row"][same & ~wanted], kind[same & ~wanted], size),
        }
        return pd.DataFrame(columns, self._X.index)

    def published_until(self, modification: str, *, species: str | None = None) -> Any:
        """Return, for each row, the year of the newest source for this modification and species.

        A protein of unknown species takes the species of the known proteins that it is identified
        as. If several species are possible, the earliest year is returned, since it holds for all.
        """

        def years(names: pd.Categorical) -> np.ndarray:
            each = [self._reports.year(modification, species_name(n)) for n in names.categories]
            return np.array(each, dtype=float)[names.codes]

        row_species, same_protein = self.species(species), self._same_protein
        known_species = self._search.proteins["species"].array[same_protein["protein"]]
        by_protein = np.full(len(self.sites.starts), np.nan)
        np.fmin.at(
            by_protein, same_protein["owner"], years(known_species.remove_unused_categories())
        )
        by_sequence = by_protein[self.sites.owner]
        is_inferred = (row_species == "") & ~np.isnan(by_sequence)
        return pd.array(np.where(is_inferred, by_sequence, years(row_species)), dtype="Int64")

    def evidence(self, modifications: Sequence[str], hidden: Sequence[str]) -> np.ndarray:
        """Return the features of `KnownSiteEvidence`, for its `modifications_` and `hidden_`."""
        found, names = self._found, pd.Index(modifications, dtype=object)
        kind = self._reports.column("modification", found["report"])
        column = names.get_indexer(kind.categories)[kind.codes]
        may_leak = self._reports.only_from_studies_of(list(hidden), found["report"])
        found = rows_of(
            found | {"column": column}, (column >= 0) & ~(found["own_species"] & may_leak)
        )
        offsets, first, lysine = np.unique(found["offset"], return_index=True, return_inverse=True)
        best = np.zeros((len(offsets) + 1, len(names)), dtype=np.float32)  # last row: no report
        np.maximum.at(best, (lysine, found["column"]), found["identity"].astype(np.float32))
        in_protein = np.zeros((len(self.sites.starts), len(names)), dtype=np.float32)
        np.add.at(in_protein, found["owner"][first], (best[:-1] > 0).astype(np.float32))
        here = best[pd.Index(offsets).get_indexer(self.sites.offset)]
        features = np.stack([here, in_protein[self.sites.owner] - (here > 0)], axis=2)
        return features.reshape(len(here), 2 * len(names))

    def species(self, species: str | None) -> pd.Categorical:
        """Return each row's species: the argument, or else what X states, or else ""."""
        held, X = self._reports.species, self._X
        if species is not None or "protein" not in X:
            name = "" if species is None else species_from_argument(species, held)
            names = pd.Categorical([name]).repeat(len(X))
        else:
            number, proteins = pd.factorize(X["protein"], use_na_sentinel=False)
            names = pd.Categorical([species_in_name(str(n)) for n in proteins.tolist()])[number]
        if species is not None:
            return names
        # A FASTA header's species is trusted. A user's column is checked, since it may hold
        # something else, such as a tissue.
        readers: dict[str, Any] = {
            HEADER_SPECIES: species_name,
            "species": partial(species_in_cell, known_species=held),
        }
        for column, read in readers.items():
            if column in X:
                number, cells = pd.factorize(X[column])  # a missing cell gets -1
                stated = np.array([*(read(str(cell)) for cell in cells), ""], object)[number]
                names = pd.Categorical(np.where(stated != "", stated, names))
        return names

    def _by_row(self, species: pd.Categorical) -> Table:
        """Return the matches of each `row` of X: the same site first, then by falling identity."""
        row, match = KeyIndex.of(self._found["offset"]).find(self.sites.offset)
        found, held = rows_of(self._found, match) | {"row": row}, self._reports.species
        kind, report_species = (
            self._reports.column(n, found["report"]) for n in ("modification", "species")
        )
        same_species = np.array(
            [may_be_same_species(a, b) for a in species.categories for b in held], dtype=bool
        )
        found["same_site"] &= same_species[
            species.codes[row].astype(int) * len(held) + report_species.codes
        ]
        keys = [found["site"], kind.codes, -found["identity"], ~found["same_site"], row]
        return rows_of(found, np.lexsort(keys))

    def _covered(self, modification: str, species: pd.Categorical) -> np.ndarray:
        """Return, for each row, whether the collection covers the modification in its species."""
        reports, found, same_protein = self._reports, self._found, self._same_protein
        covered = np.array([reports.covers(modification, n) for n in species.categories], bool)
        # A protein of unknown species takes that of the known proteins that it is identified as.
        known_species = self._search.proteins["species"].array[same_protein["protein"]]
        fits = [n for n in known_species.unique() if reports.covers(modification, species_name(n))]
        by_sequence = np.isin(self.sites.owner, same_protein["owner"][known_species.isin(fits)])
        # A report of unknown species covers only its own protein.
        kind, known_species = (
            reports.column(name, found["report"]) for name in ("modification", "species")
        )
        with_own_report = found["owner"][
            found["same_site"] & (kind == modification) & (known_species == "")
        ]
        return (
            covered[species.codes]
            | (by_sequence & (species == ""))
            | np.isin(self.sites.owner, with_own_report)
        )

    def _as_text(self, found: Table, in_full: bool) -> pd.Categorical:
        """Format each match as `Mus musculus` or, in full, `Mus musculus P54071 K48 (95%)`."""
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
