"""A collection of published sites."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from succpred.known._matches import Matches
from succpred.known._mentions import LABELS, Reports, mentions_of, with_copies
from succpred.known._placing import placed
from succpred.known._search import Search
from succpred.known._storage import from_arrays, to_arrays
from succpred.known._table import pubmed_ids, report_table
from succpred.known._windows import FLANK
from succpred.names import asked_species, modification_name, species_name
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
    """Reports of lysine modifications, which are found again by their residues.

    A report is one modification of one lysine in one species, with all the papers and sources
    that give it. The collection never changes: `a + b` and `without` return new ones, and `len`
    counts the reports.

    Parameters
    ----------
    X : site table or peptides
        The sites. Columns named as the arguments `species` to `year` take their place.
        A row with no `sequence` needs a `peptide` of 11 residues or more, centred on its lysine.
    y : array-like, default=None
        Labels, as `read_sites` returns them. Given these, only the positive rows are reports.
    modification : str, default=None
        What was found. By default what X's column says, as from `read_sites`, or else
        succinylation. Where that column names several, this is for the rows that name none.
    species : str, default=None
        Where it was found. By default the FASTA header tells, or a name such as `CPSM_HUMAN`.
    pubmed : int, str or list, default=None
        The PubMed ids of the papers.
    source : str, default=None
        A name for the database or study.
    year : int, default=None
        When that source ends, such as the year of its publication, for `coverage`.
    proteomes : mapping, default=None
        For each species, its proteins, in any form that `lysine_sites` takes. They give whole
        sequences to reports that have only a peptide and an accession, and they keep a protein
        with no reports from being taken for its close relative.
    pos_label : int or str, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.

    Attributes
    ----------
    description : str
        Where the reports are from, for a collection made by `fetch_known_sites`.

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
        facts = {"species": species, "pubmed": pubmed, "source": source, "year": year}
        table = report_table(X, y, pos_label, facts | {"modification": modification})
        others = [
            (name, species_name(of), sequence)
            for of, proteins in (proteomes or {}).items()
            for name, sequence in read_proteins(proteins)
        ]
        self._gather(table, others)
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
        """Read a database's download or a study's results, with its species and PubMed ids.

        Parameters
        ----------
        file : path, open file or DataFrame
            What `read_sites` takes.
        fasta : what `lysine_sites` takes, default=None
            The sequences. Needed where the file has neither sequences nor windows.
        modification : str, default=None
            The one modification to keep, or its name if the file gives none. By default all are
            kept, and a file that names none is taken to list succinylation.
        species, pubmed, source, year : default=None
            As in `KnownSites`, for rows that do not say.
        **options
            Further arguments of `read_sites`, such as `min_localization` and `columns`. The sites
            that are kept are those that it would make positive.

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

    def _gather(self, table: pd.DataFrame, others: Iterable[tuple[str, str, str]]) -> None:
        proteins, protein, position = placed(table, others)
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
        """What is held, in a row for each `modification` and `species` (empty if not named).

        `reports` counts them, and `sources` lists where they are from. `year` is that of the newest
        source, so nothing later is held. It is missing if a source has no year.
        """
        return self._reports.coverage.copy()

    def covers(self, modification: str, species: str | None = None) -> bool:
        """Tell whether there are reports of a modification, in the `species` if one is given.

        Where there are none, a site that is not found may well be published.
        """
        modification = modification_name(modification)
        if species is not None and (name := asked_species(species, self._reports.species)):
            return self._reports.covers(modification, name)
        return modification in self.modifications

    @property
    def reports(self) -> pd.DataFrame:
        """A row for each report.

        The columns are `modification`, `protein`, `position`, `species`, `pubmed`, `source`,
        `suspect` (only studies that fail `check_study` report it), `window` (21 residues) and
        `sequence`. Unknown text is empty, and an unknown position or whole sequence is missing.
        """
        sites, site = self._search.sites, self._reports.table["site"].to_numpy()
        proteins = self._proteins()
        whole = proteins["sequence"].where(proteins["extent"] == "whole")
        return self._reports.described(np.arange(len(site)), self._search.positions(site)).assign(
            window=pd.Series(sites.peptides(FLANK, "_"), dtype=str).array.take(site),
            sequence=pd.Categorical(whole.iloc[sites.owner[site]]),
        )

    def matches(self, X: SitesLike) -> Matches:
        """Search once for several answers: the result has `lookup`, `annotate` and `evidence`."""
        return Matches(self._search, self._reports, X)

    def lookup(self, X: SitesLike, *, species: str | None = None) -> pd.DataFrame:
        """List the reports at each lysine, of this very protein or of a relative.

        Sites are found by their residues, so tags, isoforms and new versions of a sequence make
        no difference. A relative's report is one whose 21 residues are at least 60% identical.

        Parameters
        ----------
        X : site table or peptides
            The lysines. Peptides need at least 11 residues.
        species : str, default=None
            The species of X, as a name or taxon id. Another species' report is a relative's, even
            where the two have the same protein. By default a column `species` tells, or else the
            FASTA header, or a name such as `H4_HUMAN`. "any" lets every species' reports count.

        Returns
        -------
        DataFrame
            A row for each lysine and report, with the index label of the lysine's row in X, and
            its `protein` and `position` if X has them. Then come `modification`, `same_site`
            (False for a relative's report), the windows' `identity`, `reported_protein`,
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
        """Sum up in one row for each lysine what is published about it.

        Parameters
        ----------
        X, species
            As in `lookup`.
        modification : str, default="succinylation"
            The modification in question.

        Returns
        -------
        DataFrame
            With the index of X. Its text is empty where there is nothing to say.

            - `reported`: the collection has this very site with that modification. It is missing
              (`pd.NA`) where nothing could have been found: see `covers`. That includes a protein
              whose species neither its name nor its residues tell, if the collection has several;
            - `reported_in`: in which species, and whether only by a suspect study;
            - `papers`: the PubMed ids of those reports;
            - `relatives`: the reports of that modification in relatives, closest first;
            - `other_modifications`: those that are published for this very site.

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
        """Leave out the reports that meet all the given conditions.

        The sequences stay, since they tell relatives apart. A name or id that the collection has
        never held is an error.

        Parameters
        ----------
        modification, species : str or list of str, default=None
            Reports of these modifications, or from these species.
        pubmed : int, str or list, default=None
            What these papers report. A site stays only if another paper reports it too: a source
            that names no paper may have copied it.
        source : str or list of str, default=None
            What these sources list. A site stays if another source lists it too.
        suspect : bool, default=False
            Reports that come only from studies that fail `check_study`.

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
        both._gather(table, whole.itertuples(index=False, name=None))
        both.description = "\n".join(dict.fromkeys([self.description, other.description])).strip()
        return both

    def _proteins(self) -> pd.DataFrame:
        sequences = pd.Series(self._search.sites.sequences, dtype=object)
        return self._search.proteins.astype(object).assign(sequence=sequences)

    def _as_table(self) -> pd.DataFrame:
        """Undo `_gather`."""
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
        return self  # so `clone` shares the index

    def __getstate__(self) -> dict[str, Any]:
        return to_arrays(self._search, self._mentions, self.description)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self._search, self._mentions, self.description = from_arrays(state)


def check_known(known: object) -> None:
    """Refuse anything but a collection of known sites."""
    if not isinstance(known, KnownSites):
        raise TypeError(
            "known must be a KnownSites, such as datasets.fetch_known_sites(); "
            f"got {type(known).__name__}."
        )
