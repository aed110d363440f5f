"""A collection of published sites."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from succpred.known._matches import Matches
from succpred.known._mentions import LABELS, Reports, mentions_of, with_copies
from succpred.known._placing import place_on_proteins
from succpred.known._search import Search
from succpred.known._storage import from_arrays, to_arrays
from succpred.known._table import pubmed_ids, report_table
from succpred.known._windows import FLANK
from succpred.names import modification_name, species_from_argument, species_name
from succpred.sequences import ProteinsLike, TextSource, read_proteins
from succpred.sites import (
    DEFAULT_MODIFICATION,
    MAX_PROTEIN_LENGTH,
    SitesLike,
    as_frame,
    first_few,
    modifications_in,
    with_modification,
)


class KnownSites:
    """A collection of published lysine modification sites, searchable by sequence.

    A *report* is one modification of one lysine in one species, together with all the papers and
    sources that list it. A collection is immutable: `a + b` and `without` return new collections.
    `len` gives the number of reports.

    Read more in the [user guide](../known.md).

    Parameters
    ----------
    X : site table or peptides of length n_sites
        The sites. Columns named `species`, `pubmed`, `source` or `year` override the arguments of
        those names. A row without a `sequence` needs a `peptide` of at least 11 residues, centred
        on its lysine.
    y : array-like of shape (n_sites,), default=None
        Labels, as returned by `read_sites`. If given, only the positive rows become reports.
    modification : str, default=None
        The modification that was found. By default it is taken from X's column `modification`, or
        else is succinylation. If that column has several modifications, this argument applies only
        to the rows that name none.
    species : str, default=None
        The species in which the sites were found. By default it is taken from the FASTA header, or
        from an entry name such as `CPSM_HUMAN`.
    pubmed : int, str or list, default=None
        The PubMed ids of the papers.
    source : str, default=None
        A name for the database or study.
    year : int, default=None
        The last year that the source covers, such as its year of publication. It is shown in
        `coverage`.
    proteomes : mapping, default=None
        Maps each species to its proteins, in any form that `lysine_sites` accepts. They supply
        whole sequences for reports that have only a peptide and an accession. They also prevent a
        protein without reports from being mistaken for a close homologue that has some.
    pos_label : int or str, default=None
        The label of modified sites. Required unless the labels are 0/1, -1/1 or booleans.

    Attributes
    ----------
    description : str
        The origin of the reports, for a collection made by `fetch_known_sites`.

    See Also
    --------
    succpred.datasets.fetch_known_sites : The public collection.
    KnownSiteEvidence : The reports as features for a model.

    Examples
    --------
    >>> import succpred as sp
    >>> protein = "MSVIKMTDLDLAGKRVFIRADLNVPVKDGKVTSDARIRASLPTIELALKQGAK"
    >>> X = sp.lysine_sites({"PGK": protein})
    >>> known = sp.KnownSites(X, X["position"] == 27, species="E. coli", source="my study")
    >>> known.lookup(sp.lysine_sites({"tagged": "MHHHHHH" + protein}))["position"].tolist()
    [34]
    """

    def __init__(
        self,
        X: SitesLike,
        y: Any = None,
        *,
        modification: str | None = None,
        species: str | None = None,
        pubmed: Any = None,
        source: str | None = None,
        year: int | None = None,
        proteomes: Mapping[str, ProteinsLike] | None = None,
        pos_label: Any = None,
    ) -> None:
        if len(named := modifications_in(X)) == 1:
            X = with_modification(as_frame(X), modification or named[0])
        modification = modification or DEFAULT_MODIFICATION
        defaults = {"species": species, "pubmed": pubmed, "source": source, "year": year}
        table = report_table(X, y, pos_label, defaults | {"modification": modification})
        others = [
            (name, species_name(of), sequence)
            for of, proteins in (proteomes or {}).items()
            for name, sequence in read_proteins(proteins)
        ]
        self._build(table, others)
        self.description = ""

    @classmethod
    def read(
        cls,
        file: TextSource | pd.DataFrame,
        fasta: ProteinsLike | None = None,
        *,
        modification: str | None = None,
        species: str | None = None,
        pubmed: Any = None,
        source: str | None = None,
        year: int | None = None,
        **options: Any,
    ) -> Self:
        """Read a database download or a study's results, including species and PubMed ids.

        Parameters
        ----------
        file : path, open file or DataFrame
            Any source that `read_sites` accepts.
        fasta : path, open file, str, mapping or SeqRecords, default=None
            The protein sequences. Required if the file has neither sequences nor windows.
        modification : str, default=None
            The one modification to keep or, if the file names none, the modification of its sites.
            By default all are kept, and a file that names none is assumed to list succinylation.
        species, pubmed, source, year : default=None
            As in `KnownSites`. They apply to the rows for which the file has no value.
        **options
            Further arguments of `read_sites`, such as `min_localization` and `columns`.

        Returns
        -------
        KnownSites
            The sites that `read_sites` would label as positive.

        Examples
        --------
        >>> import pandas as pd
        >>> from succpred import KnownSites
        >>> table = pd.DataFrame({"protein": "A", "position": [5, 14], "type": ["succ", "acetyl"]})
        >>> KnownSites.read(table, {"A": "MSVIKMTDLDLAGKRVFIRADLNVPV"})
        <KnownSites: 2 reports of acetylation; succinylation>
        """
        # The one upward import of the package (see docs/architecture.md). It is made here, so that
        # using a collection, or a model that holds one, does not load the file readers.
        from succpred.io import passing_reports

        table = passing_reports(file, fasta, modification=modification, **options)
        table = table.assign(peptide=table["window"], pubmed=table["study"])
        return cls(table, species=species, pubmed=pubmed, source=source, year=year)

    def _build(self, table: pd.DataFrame, others: Iterable[tuple[str, str, str]]) -> None:
        proteins, protein, position = place_on_proteins(table, others)
        step = MAX_PROTEIN_LENGTH + 1
        places, site = np.unique(protein.astype(np.int64) * step + position, return_inverse=True)
        sequences = proteins.pop("sequence").tolist()
        residues = np.frombuffer("".join(sequences).encode(), dtype=np.uint8)
        ends = np.cumsum([*map(len, sequences)], dtype=int)
        self._search = Search(proteins.astype("category"), residues, ends, *np.divmod(places, step))
        table = table.assign(site=site, species=proteins["species"].to_numpy()[protein])
        windows = np.array(self._search.sites.peptides(FLANK, "X"), dtype=object)
        self._mentions = mentions_of(table, windows)

    @cached_property
    def _reports(self) -> Reports:
        return Reports(self._mentions)

    @property
    def modifications(self) -> list[str]:
        """The modifications that have reports, in alphabetical order."""
        return sorted({modification for modification, _ in self._reports.held})

    @property
    def coverage(self) -> pd.DataFrame:
        """A summary with one row per `modification` and `species` (empty if unknown).

        `reports` is the number of reports, and `sources` lists their sources. `year` is that of the
        newest source, so the collection has nothing published later. It is missing if any source
        has no year.
        """
        return self._reports.coverage.copy()

    def covers(self, modification: str, species: str | None = None) -> bool:
        """Return whether the collection has any report of a modification.

        If it has none, the absence of a site says nothing about whether it is published.

        Parameters
        ----------
        modification : str
            The modification, in any spelling.
        species : str, default=None
            Count only the reports from this species.

        Returns
        -------
        bool
        """
        modification = modification_name(modification)
        if species is not None and (name := species_from_argument(species, self._reports.species)):
            return self._reports.covers(modification, name)
        return modification in self.modifications

    @property
    def reports(self) -> pd.DataFrame:
        """A table with one row per report.

        The columns are `modification`, `protein`, `position`, `species`, `pubmed`, `source`,
        `suspect` (True if all the studies that report it fail `check_study`), `window` (21
        residues) and `sequence`. Unknown text is an empty string. An unknown position or whole
        sequence is a missing value.
        """
        sites, site = self._search.sites, self._reports.table["site"].to_numpy()
        proteins = self._proteins()
        whole = proteins["sequence"].where(proteins["extent"] == "whole")
        return self._reports.public_table(
            np.arange(len(site)), self._search.positions(site)
        ).assign(
            window=pd.Series(sites.peptides(FLANK, "_"), dtype=str).array.take(site),
            sequence=pd.Categorical(whole.iloc[sites.owner[site]]),
        )

    def matches(self, X: SitesLike) -> Matches:
        """Search once, to get several results without repeating the search.

        Parameters
        ----------
        X : site table or peptides of length n_sites
            The lysines to look up.

        Returns
        -------
        Matches
            An object with the methods `lookup` and `annotate`, which take the arguments of this
            class's methods other than X, and `evidence`, which `KnownSiteEvidence` uses.
        """
        return Matches(self._search, self._reports, X)

    def lookup(self, X: SitesLike, *, species: str | None = None) -> pd.DataFrame:
        """List the reports that match each lysine, in the same protein or in a homologue.

        Sites are matched by sequence, so tags, isoforms and new sequence versions do not affect the
        result. A homologue's report matches if the 21-residue windows are at least 60% identical.

        Parameters
        ----------
        X : site table or peptides of length n_sites
            The lysines to look up. Peptides need at least 11 residues.
        species : str, default=None
            The species of X, as a name or taxon id. A report from another species counts as a
            homologue's, even if the two proteins are identical. By default the species is taken
            from the column `species`, or else the FASTA header, or else an entry name such as
            `H4_HUMAN`. With "any", a report from any species can count as the same site.

        Returns
        -------
        DataFrame
            One row per lysine and matching report, indexed by the lysine's index label in X. It has
            X's `protein` and `position`, if present, followed by `modification`, `same_site` (False
            for a homologue's report), the `identity` of the windows, `reported_protein`,
            `reported_position`, `species`, `pubmed`, `source` and `suspect`.

        Examples
        --------
        >>> from succpred import KnownSites
        >>> known = KnownSites(["FIRADLNVPVKDGKVTSDARI"], modification="acetylation")
        >>> known.lookup(["LIRADLNVPVKEGKVTSDARL"])[["modification", "same_site", "identity"]]
          modification  same_site  identity
        0  acetylation      False  0.857143
        """
        return self.matches(X).lookup(species=species)

    def annotate(
        self, X: SitesLike, modification: str = "succinylation", *, species: str | None = None
    ) -> pd.DataFrame:
        """Summarise what is published about each lysine, in one row per lysine.

        Parameters
        ----------
        X : site table or peptides of length n_sites
            The lysines to look up.
        modification : str, default="succinylation"
            The modification of interest.
        species : str, default=None
            The species of X, as in `lookup`.

        Returns
        -------
        DataFrame of shape (n_sites, 5)
            It has the index of X. Text columns are empty where there is no report.

            - `reported`: whether the collection has this site with that modification. It is `pd.NA`
              if the collection does not cover the modification in the protein's species (see
              `covers`). It is also `pd.NA` if the collection has several species, and the protein's
              cannot be inferred from its name or sequence.
            - `reported_in`: the species of those reports, marked if only suspect studies give them.
            - `papers`: the PubMed ids of those reports.
            - `relatives`: the reports of that modification in homologues, most similar first.
            - `other_modifications`: the other modifications reported at this site.

        Examples
        --------
        >>> from succpred import KnownSites
        >>> known = KnownSites(["FIRADLNVPVKDGKVTSDARI"], species="Escherichia coli")
        >>> known.annotate(["LIRADLNVPVKEGKVTSDARL"])["relatives"].tolist()
        ['Escherichia coli (86%)']
        """
        return self.matches(X).annotate(modification, species=species)

    def without(
        self,
        *,
        modification: str | Iterable[str] | None = None,
        species: str | Iterable[str] | None = None,
        pubmed: Any = None,
        source: str | Iterable[str] | None = None,
        suspect: bool = False,
    ) -> Self:
        """Return a collection without the reports that meet all the given conditions.

        The protein sequences are kept, because they help to tell homologues apart. A name or id
        that has never been in the collection raises an error.

        Parameters
        ----------
        modification, species : str or list of str, default=None
            Remove the reports of these modifications, or from these species.
        pubmed : int, str or list, default=None
            Remove what these papers report. A site is kept only if another paper reports it too. A
            source that names no paper is not enough, since it may have copied the site.
        source : str or list of str, default=None
            Remove what these sources list. A site is kept if another source lists it too.
        suspect : bool, default=False
            Remove the reports that come only from studies that fail `check_study`.

        Returns
        -------
        KnownSites
            The remaining reports.

        Examples
        --------
        >>> from succpred import KnownSites
        >>> site = ["FIRADLNVPVKDGKVTSDARI"]
        >>> known = KnownSites(site) + KnownSites(site, modification="acetylation")
        >>> len(known), known.without(modification="succinylation").modifications
        (2, ['acetylation'])
        """
        mentions, report = self._mentions, self._reports.number
        chosen = self._reports.table["suspect"].to_numpy()[report] | (not suspect)
        conditions: dict[str, tuple[Any, Callable[[Any], str]]] = {
            "modification": (modification, modification_name),
            "species": (species, species_name),
            "source": (source, str.strip),
            "pubmed": (None if pubmed is None else pubmed_ids(pubmed), str),
        }
        for column, (given, read) in conditions.items():
            if given is not None:
                values = list(map(read, [given] if isinstance(given, str | int) else given))
                held = [read(value) for value in mentions[column].cat.categories]
                if unknown := [value for value in values if value not in held]:
                    raise ValueError(
                        f"No report has the {column} {first_few(unknown)}. "
                        f"There are: {first_few(list(filter(None, held)), 12) or 'none'}."
                    )
                chosen &= np.isin(held, values)[mentions[column].array.codes]
        if not suspect and all(given is None for given, _ in conditions.values()):
            return self
        if pubmed is not None:
            chosen = with_copies(report, (mentions["pubmed"] == "").to_numpy(), chosen)
        kept = object.__new__(type(self))
        kept._search, kept.description = self._search, self.description
        kept._mentions = mentions[~chosen]
        return kept

    def __add__(self, other: "KnownSites") -> Self:
        if not isinstance(other, KnownSites):
            return NotImplemented
        proteins = pd.concat([part._proteins() for part in (self, other)])
        whole = proteins.loc[proteins["extent"] == "whole", ["name", "species", "sequence"]]
        both = object.__new__(type(self))
        table = pd.concat([self._as_table(), other._as_table()], ignore_index=True)
        both._build(table, whole.itertuples(index=False, name=None))
        both.description = "\n".join(dict.fromkeys([self.description, other.description])).strip()
        return both

    def _proteins(self) -> pd.DataFrame:
        sequences = pd.Series(self._search.sites.sequences, dtype=object)
        return self._search.proteins.astype(object).assign(sequence=sequences)

    def _as_table(self) -> pd.DataFrame:
        """Return the mentions in the form that `_build` takes."""
        sites, site = self._search.sites, self._mentions["site"].to_numpy()
        sequence, extent = self._proteins()[["sequence", "extent"]].to_numpy()[sites.owner[site]].T
        window = np.array(sites.peptides(FLANK, "X"), dtype=object)[site]
        table = self._mentions[LABELS].assign(
            sequence=np.where(extent == "whole", sequence, ""),
            peptide=np.where(extent == "peptide", sequence, window),
            position=self._search.positions(site).to_numpy(int, na_value=0),
        )
        return table.astype(object)

    def __len__(self) -> int:
        return len(self._reports.table)

    def __repr__(self) -> str:
        kinds = first_few(self.modifications, 3) or "nothing"
        return f"<KnownSites: {len(self):,} reports of {kinds}>"

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # it is immutable, so `clone` can share the index

    def __getstate__(self) -> dict[str, Any]:
        return to_arrays(self._search, self._mentions, self.description)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self._search, self._mentions, self.description = from_arrays(state)


def check_known(known: object) -> None:
    """Raise a TypeError unless `known` is a `KnownSites`."""
    if not isinstance(known, KnownSites):
        raise TypeError(
            "known must be a KnownSites, such as datasets.fetch_known_sites(); "
            f"got {type(known).__name__}."
        )
