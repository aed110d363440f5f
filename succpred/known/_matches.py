"""What one search found, as a list of reports, in words, or as features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from succpred.io import modification_name
from succpred.known._keys import KeyIndex, numbered
from succpred.known._mentions import Reports, listed
from succpred.known._search import Search
from succpred.known._species import (
    asked_species,
    is_understood,
    may_be,
    species_in_name,
    species_name,
)
from succpred.sites import SitesLike, as_frame, as_sites, is_table


class Matches:
    """The reports that match the lysines of X. `KnownSites.matches` makes it."""

    def __init__(self, search: Search, reports: Reports, X: SitesLike) -> None:
        self._search, self._reports, self.sites = search, reports, as_sites(X)
        has_index = is_table(X) or isinstance(X, pd.Series)
        self._X = as_frame(X) if has_index else pd.DataFrame(index=range(len(self.sites)))
        found, self._itself = search.matches(self.sites)
        match, report = reports.at_sites(found["site"].to_numpy())
        columns = {name: found[name].to_numpy()[match] for name in found} | {"report": report}
        facts = reports.table.drop(columns="site").iloc[report].reset_index(drop=True)
        self._found = facts.assign(**columns)  # at every lysine of the sequences, in X or not

    def lookup(self, *, species: str | None = None) -> pd.DataFrame:
        """Return the table of `KnownSites.lookup`."""
        found = self._by_row(self._species(species))
        row, report = found["row"].to_numpy(), found["report"].to_numpy()
        table = found[["modification", "same_site", "identity"]].assign(
            reported_protein=found["protein"].astype(str),
            reported_position=self._search.positions(found["site"].to_numpy()),
            species=found["species"].astype(str),
            pubmed=self._reports.listed("pubmed", np.arange(len(row)), report, len(row)),
            source=self._reports.listed("source", np.arange(len(row)), report, len(row)),
            suspect=found["suspect"],
        )
        for name in ("position", "protein"):
            if name in self._X:
                table.insert(0, name, self._X[name].array.take(row))
        return table.astype({"modification": str}).set_axis(self._X.index[row])

    def annotate(
        self, modification: str = "succinylation", *, species: str | None = None
    ) -> pd.DataFrame:
        """Return the table of `KnownSites.annotate`."""
        modification, ours = modification_name(modification), self._species(species)
        found, size = self._by_row(ours), len(self.sites)
        row, report, same = (found[name].to_numpy() for name in ("row", "report", "same_site"))
        wanted = (found["modification"] == modification).to_numpy()
        here, relative, other = same & wanted, ~same & wanted, same & ~wanted
        reported = np.bincount(row[here], minlength=size) > 0
        unknown = ~reported & ~self._covered(modification, ours)
        columns = {
            "reported": pd.arrays.BooleanArray(reported, unknown),
            "reported_in": listed(row[here], self._described(found[here], False), size),
            "papers": self._reports.listed("pubmed", row[here], report[here], size),
            "relatives": listed(row[relative], self._described(found[relative], True), size),
            "other_modifications": listed(row[other], found["modification"].array[other], size),
        }
        return pd.DataFrame(columns).set_axis(self._X.index)

    def evidence(self, modifications: Sequence[str], hidden: Sequence[str]) -> np.ndarray:
        """Return the features of `KnownSiteEvidence`, for its `modifications_` and `hidden_`."""
        found, names = self._found, pd.Index(modifications, dtype=object)
        kind = found["modification"].array
        column = names.get_indexer(kind.categories)[kind.codes]
        telling = self._reports.rest_on_studies_of(list(hidden), found["report"].to_numpy())
        shown = (column >= 0) & ~(found["own_species"].to_numpy() & telling)
        owner, offset, identity = (
            found[n].to_numpy()[shown] for n in ("owner", "offset", "identity")
        )
        offsets, first, lysine = np.unique(offset, return_index=True, return_inverse=True)
        best = np.zeros((len(offsets) + 1, len(names)), dtype=np.float32)  # the last: no report
        np.maximum.at(best, (lysine, column[shown]), identity.astype(np.float32))
        in_protein = np.zeros((len(self.sites.starts), len(names)), dtype=np.float32)
        np.add.at(in_protein, owner[first], best[:-1] > 0)
        here = best[pd.Index(offsets).get_indexer(self.sites.offset)]
        features = np.stack([here, in_protein[self.sites.owner] - (here > 0)], axis=2)
        return features.reshape(len(here), 2 * len(names))

    def _species(self, species: str | None) -> pd.Categorical:
        """Name each row's species: as given, or else as X says, or else ""."""
        names = np.full(len(self.sites), "", dtype=object)
        held = self._reports.species
        if species is not None:
            names[:] = asked_species(species, held)
        if species is None and "protein" in self._X:
            number, proteins = pd.factorize(self._X["protein"], use_na_sentinel=False)
            names = np.array([species_in_name(str(name)) for name in proteins], object)[number]
        if species is None and "species" in self._X:
            number, cells = pd.factorize(self._X["species"], use_na_sentinel=False)
            told = np.array([species_name(str(cell)) for cell in cells], dtype=object)
            usable = np.array([name != "" and is_understood(name, held) for name in told], bool)
            names = np.where(usable[number], told[number], names)
        return pd.Categorical(names)

    def _by_row(self, species: pd.Categorical) -> pd.DataFrame:
        """Give each match once for each `row` of X that is its lysine, closest first."""
        found = self._found
        row, match = KeyIndex.of(found["offset"].to_numpy()).find(self.sites.offset)
        held = self._reports.species
        alike = np.array([may_be(a, b) for a in species.categories for b in held], dtype=bool)
        pair = species.codes[row].astype(int) * len(held) + found["species"].array.codes[match]
        same = found["same_site"].to_numpy()[match] & alike[pair]
        keys = [found["site"].to_numpy(), found["modification"].array.codes]
        keys.append(-found["identity"].to_numpy())
        order = np.lexsort([*(key[match] for key in keys), ~same, row])
        table = found.take(match[order]).reset_index(drop=True)
        return table.assign(row=row[order], same_site=same[order])

    def _covered(self, modification: str, species: pd.Categorical) -> np.ndarray:
        """Tell for each row whether a report of the modification could have been found."""
        reports, found, itself = self._reports, self._found, self._itself
        covered = np.array([reports.covers(modification, n) for n in species.categories], bool)
        # A protein that does not say has the species of the known proteins that it is.
        theirs = self._search.proteins["species"].array[itself["protein"].to_numpy()]
        fits = [n for n in theirs.unique() if reports.covers(modification, species_name(n))]
        by_residues = np.isin(self.sites.owner, itself["owner"][theirs.isin(fits)])
        # Reports that name no species cover the proteins that they are on.
        on_it = found["same_site"] & (found["modification"] == modification)
        nameless = np.isin(self.sites.owner, found["owner"][on_it & (found["species"] == "")])
        return covered[species.codes] | (by_residues & (species == "")) | nameless

    def _described(self, found: pd.DataFrame, in_full: bool) -> pd.Categorical:
        """Write `Mus musculus`, or in full `Mus musculus P54071 K48 (95%)`."""
        number = numbered(found["report"].to_numpy(), found["identity"].to_numpy())
        found = found.take(np.unique(number, return_index=True)[1])
        columns = [found[name].tolist() for name in ("species", "protein", "identity", "suspect")]
        columns.append(self._search.positions(found["site"].to_numpy()).tolist())
        texts = []
        for species, protein, identity, suspect, position in zip(*columns, strict=True):
            words, notes = [species], ["suspect study"] * suspect
            if in_full:
                words += [protein, "" if position is pd.NA else f"K{position}"]
                notes.insert(0, f"{identity:.0%}")
            words.append(f"({', '.join(notes)})" if notes else "")
            texts.append(" ".join(filter(None, words)))
        return pd.Categorical.from_codes(*pd.factorize(pd.Index(texts, dtype=object)))[number]
