"""Turn the rows of a table into reports.

`Reader` handles the common notations. Each program's subclass overrides only the methods for what
that program writes differently.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial

import numpy as np
import pandas as pd

import succpred.io._cells as cells
from succpred.io._notation import TAG, Mark, lysine_marks, merged, parse_list, parse_peptide
from succpred.io._report import OTHER_RESIDUES, UNPLACED, Listing, Outcome, Report
from succpred.io._table import Table, column_key
from succpred.io.formats._guard import ERROR_RATE, UnreadColumnCheck, modification_in_header
from succpred.io.formats._layout import CONTAMINANTS, DECOYS, LYSINE_PROBABILITY, Layout, Row
from succpred.names import (
    LABEL,
    UNIPROT,
    NameIndex,
    accession,
    is_contaminant,
    is_decoy,
    is_of_other_residues,
    modification_name,
    net_names,
    split_protein_group,
)
from succpred.runtime import progress
from succpred.sites import positive_mask

SHARED = "rows that repeat a peptide for a further protein"
_ENTRY_NAME = re.compile(r"^[A-Z0-9]+_(?=[A-Z0-9]{3,5}$)")  # leaves the species code of CPSM_HUMAN
_SYMBOL = re.compile("(?<=K)[*#@^~$]")
_LYSINE = ("K", "LYS", "LYSINE")


class Reader(Layout):
    """Reads a table in the common notations."""

    min_localization = 0.75
    repeats_peptides = False  # whether a shared peptide has a row for each of its proteins
    lists_details = False  # whether the detail columns hold lists, rather than peptides
    file_name = ""  # a pattern for the file name, whose group captures the modification
    split_group = staticmethod(split_protein_group)

    @staticmethod
    def unnamed_header(row: list[str], is_asked: bool) -> list[str] | None:
        """Return the column names if this row is from a download without a header, else None."""
        return None

    @staticmethod
    def normalized_list(text: str) -> str:
        """Rewrite a list of modifications as `K9(Succinyl): 99.5; M2(Oxidation)`."""
        return text

    def normalized_peptide(self, text: str, row: Row) -> str:
        """Rewrite a peptide with each modification in brackets after its residue."""
        return text

    def refine_roles(self, top: Callable[[int], list[str]]) -> None:
        """Refine the columns' roles, given a function that returns each column's first cells."""

    def read(self, table: Table, sequences: Mapping[str, str]) -> Listing | None:
        """Return the table's reports, or None if it lacks the necessary columns."""
        self.sequences, self._index = sequences, NameIndex(sequences)
        self.scored = set(self.detail_columns.values()) - {""}  # modifications with probabilities
        self._labels: set[int | str] = set()
        self._has_percent, self._symbols = False, set[str]()
        self.is_protein, self._shared_fields = (
            cache(self._is_protein),
            lru_cache(1 << 18)(self._parse_shared_fields),
        )
        self._chosen = modification_name(self.options.modification or "")
        self._list = lru_cache(1 << 16)(partial(parse_list, self.normalized_list, self._chosen))
        self.refine_roles(top := table.first_cells())
        roles = self.places
        if any(
            LYSINE_PROBABILITY.search(cell)
            for at in roles.get("localization", [])
            for cell in top(at)
        ):
            self.detail_columns |= dict.fromkeys(roles.pop("localization"), "")
        if "position" in roles:  # positions make a list of modifications redundant
            roles.pop("modifications", None)
        has_peptides = "sequence" in roles and {"label", "modifications"} & set(roles)
        if not (
            self.detail_columns or has_peptides or {"position", "peptide", "window"} & set(roles)
        ):
            return None

        self._in_header = (
            modification_in_header(self.header[roles["position"][0]]) if "position" in roles else ""
        )
        guard = UnreadColumnCheck(self, table.over)
        listing = Listing(self._outcomes(table, guard), "label" in roles)
        if not (len(listing.reports) or listing.without_reports):
            raise ValueError("the table is empty below its header")
        guard.refuse_empty_columns()
        if len(self._symbols) > 1:
            raise ValueError(
                f"the file marks lysines with {sorted(self._symbols)}; replace each symbol by the "
                "name of its modification, as in K(succinyl)"
            )
        listing.without_reports += table.skipped
        listing.min_localization = self.min_localization
        guard.check(is_named=listing.has("modification")[listing.passing].all())
        if self._labels:
            labels = np.array(sorted(self._labels, key=str), dtype=object)
            positive_mask(labels, self.pos_label, both_classes=False)
        self._localize(listing)
        if self.repeats_peptides:
            proteins = pd.Series(listing.reports["protein"], dtype=object).where(listing.passing)
            first = proteins.groupby(pd.factorize(listing.reports["peptide"])[0]).transform("first")
            listing.leave_out((proteins != first).to_numpy() & ~listing.has("fault"), SHARED)
        return listing

    def _outcomes(self, table: Table, guard: UnreadColumnCheck) -> Iterator[Outcome]:
        read = self.listed_sites if "position" in self.places else self.peptide_sites
        above = ""  # a row without a protein may belong to a merged cell
        with progress(None, "Reading", unit=" rows") as bar:
            for block in table.blocks:
                guard.watch(block)
                for number, row in zip(block.numbers, self.rows(block), strict=True):
                    above = row.protein or above
                    try:
                        is_filled = row.protein or any(row[3:-2]) or any(row.details)
                        yield read(row) if is_filled else "rows with no site"
                    except ValueError as error:
                        yield self._faulty(row._replace(protein=above), f"row {number}: {error}")
                bar.update(len(block.numbers))

    def _localize(self, listing: Listing) -> None:
        """Set each report's probability, once the whole column shows whether it is in percent."""
        probabilities, stated = listing.reports["localization"], listing.reports["stated"]
        highest = np.nanmax(stated, initial=0)
        name = self.header[self.places["localization"][0]] if highest else ""
        in_percent = self._has_percent or "%" in name
        if ERROR_RATE.search(column_key(name)):
            raise ValueError(
                f"the column {name} holds error rates, not probabilities. To leave out the rows "
                f'past a cut-off, pass max_q_value={{"{name}": 0.01}} instead'
            )
        is_score = "score" in name.lower() and not (in_percent or "prob" in name.lower())
        if highest > (1.001 if is_score else 100):
            raise ValueError(
                f"the column {name} goes up to {highest:g}, so it holds scores, not probabilities. "
                'Filter the rows by it yourself, and pass columns={"localization": None}'
            )
        is_share = (stated >= 0.5) & (stated <= 1.001)
        if not in_percent and is_share.sum() > (stated > 1.001).sum() > 0:
            raise ValueError(
                f"the column {name} holds probabilities up to 1, but also {highest:g}. Remove any "
                "row of totals, and write all probabilities on one scale"
            )
        scale = 100 if in_percent or highest > 1.001 else 1
        np.copyto(probabilities, np.minimum(stated / scale, 1), where=np.isnan(probabilities))
        # A missing probability counts as 0 where others have one. Examples are a site that ptmRS
        # has moved, and a match between runs, which has no spectrum.
        is_scored = pd.Index(listing.reports["modification"], dtype=object).isin(self.scored)
        probabilities[np.isnan(probabilities) & is_scored & ~listing.has("evidence")] = 0

    def sequence_of(self, name: str) -> str:
        """Return the sequence of the named protein in `fasta=`, or "" if there is none."""
        try:
            return self.sequences.get(self._index.find(name) or "", "")
        except ValueError:
            return ""

    def _is_protein(self, name: str) -> bool:
        try:
            return bool(self._index.versions(name) or re.fullmatch(rf"{UNIPROT}(?:-\d+)?", name))
        except ValueError:
            return True

    def _named(self, modification: str) -> str:
        return modification and net_names([modification], self._chosen)[0]

    def _parse_shared_fields(self, shared: tuple) -> Report:
        """Parse the first seven fields of a `Row`, which all its reports share."""
        cell, groups, reason, kind, label, species, study = shared
        names = [cell] if cell in self.sequences else self.split_group(cell)
        first, *others = dict.fromkeys(names + split_protein_group(";".join(groups))) or [""]
        if "position" in self.places and (ids := cells.site_id(first, lambda name: False)):
            first = first if self.is_protein(first) or ids[0].residue != "K" else ids[0].protein
        fault = ""
        if "label" in self.places and label.lower() in cells.MISSING - {"-", "none"}:
            fault = "the label is missing"
        elif "label" in self.places:
            self._labels.add(label := cells.label_value(label))
        return Report(
            first,
            modification="" if kind.lower() in cells.MISSING else self._named(kind),
            others=tuple((name, UNPLACED) for name in others),
            reason=reason or DECOYS * is_decoy(first) or CONTAMINANTS * is_contaminant(first),
            label=label in ("", 1 if self.pos_label is None else self.pos_label),
            species=species and _ENTRY_NAME.sub("", species),
            study=study and cells.joined_pubmed_ids(study),
            fault=fault,
        )

    def _stated(self, row: Row, common: Report) -> Sequence[float]:
        """Return the highest localisation value of any run, for each site of a row."""
        if common.fault:
            raise ValueError(common.fault)
        if not (row.localization and common.label):
            return (math.nan,)
        self._has_percent |= "%" in "".join(row.localization)
        runs = list(map(cells.parse_probabilities, row.localization))
        if len(runs) == 1:
            return runs[0]
        return [max(run[at % len(run)] for run in runs) for at in range(max(map(len, runs)))]

    def _faulty(self, row: Row, fault: str) -> list[Report]:
        """Return invalid reports for an unparsable row, so that its lysines count as ambiguous."""
        text = TAG.sub("", (row.peptide or row.sequence * ("position" not in self.places))[:999])
        first, *others = (
            re.sub("[^A-Z]", "", max(piece.split("."), key=len))
            for piece in text.upper().split(";")
        )
        report = self._shared_fields(row[:7])._replace(
            peptide=first, window=row.window, fault=fault
        )
        places = re.findall(r"(?:(\w+)_)??[Kk]?(\d{1,9})(?!\d)", row.position[:300])
        sites = [(report.protein or name, int(at)) for name, at in places]
        reports = [report._replace(protein=name, position=at) for name, at in sites] or [report]
        return reports + [report._replace(peptide=peptide) for peptide in others]

    def listed_sites(self, row: Row) -> Outcome:
        """Read a row that has positions."""
        window = row.window.partition(";")[0]
        is_other = row.residue.isalpha() and row.residue.upper() not in _LYSINE
        if is_other and re.search("(?i)k|lys", row.residue):
            raise ValueError(f"the residue {row.residue[:40]!r} is not an amino acid")
        if is_other and not window[len(window) // 2 :].startswith(("K", "k")):
            return OTHER_RESIDUES
        common = self._shared_fields(row[:7])
        stated, others = self._stated(row, common), common.others
        if not row.position:
            raise ValueError(f"{row.protein[:60]!r} has no position")
        sites = cells.parse_positions(row.position, self.is_protein)
        if others and sites[0].protein and len({site.protein for site in sites}) == 1:
            common = _led_by(sites[0].protein, common)
            others = common.others
        elif others and sites[1:] and (names := self.split_group(row.protein))[1:]:
            if len(names) != len(sites):
                raise ValueError(f"there are {len(names)} proteins but {len(sites)} positions")
            others = tuple((name, at.number) for name, at in zip(names, sites, strict=True))[1:]
            sites, stated = sites[:1], stated[:1]
        if len(stated) not in (1, len(sites)):
            raise ValueError(f"there are {len(sites)} positions but {len(stated)} probabilities")
        if not (common.protein or sites[0].protein):
            advice = ' (name its column with columns={"protein": …})'
            raise ValueError("the protein is missing" + advice * ("protein" not in self.places))

        texts = [text for text in row.peptide.split(";") if text.lower() not in cells.MISSING]
        try:
            peptides = [self._peptide(text.strip(), row) for text in texts or [""]]
        except ValueError:
            if not row.window:  # a window could validate the site instead
                raise
            peptides = []
        evidence = tuple((residues, tuple(marks)) for residues, marks in peptides if residues)
        kinds = self.scored or {name for _, marks in evidence for _, name, _ in marks} - {LABEL}
        kind = common.modification or self._in_header or "".join(kinds if len(kinds) == 1 else "")
        probability = (
            0.0 if self.detail_columns and not (row.localization or any(row.details)) else math.nan
        )
        reports = [
            Report(
                common.protein or site.protein, site.number, self._named(site.modification) or kind,
                probability, stated[at % len(stated)], "", 0, others, *common[8:12], row.window,
                row.sequence, evidence,
            )
            for at, site in enumerate(sites)
            if site.residue == "K"
        ]  # fmt: skip
        return "labels" if kind == LABEL else reports or OTHER_RESIDUES

    def peptide_sites(self, row: Row) -> Outcome:
        """Read a row that has a modified peptide, or a window."""
        common = self._shared_fields(row[:7])
        stated, kind = self._stated(row, common), common.modification
        if row.window and (
            "label" in self.places or not (self.detail_columns or "peptide" in self.places)
        ):
            return [common._replace(stated=stated[0], window=row.window)]
        residues, marks = self._peptide(row.peptide or row.sequence, row)
        reports: list[tuple] = []
        rest = common[7:]
        for place, name, probability in marks:
            if (name := name or kind) != LABEL:
                own = stated[len(reports)] if len(stated) == len(marks) else min(stated)
                reports.append(
                    (
                        common.protein,
                        UNPLACED,
                        name,
                        probability,
                        own,
                        residues,
                        place,
                        *rest,
                    )
                )
        return reports or "peptides with no modified lysine"

    def _peptide(self, text: str, row: Row) -> tuple[str, Sequence[Mark]]:
        """Return a peptide's residues and marks, combined from all columns of its row."""
        marks: Sequence[Mark] = ()
        if text:
            residues, marks = parse_peptide(self.normalized_peptide(text, row), "", self._chosen)
            self._symbols.update(() if row.modifications or not marks else _SYMBOL.findall(text))
        else:
            spelt = [cell for cell in row.details if "(" in cell and not self.lists_details]
            residues = parse_peptide(spelt[0])[0] if spelt else ""
        if "K" not in residues:
            return residues, ()
        listed = row.modifications or (not row.position and row.modification)
        if listed and (items := self._list(listed, "")) is not None:
            if marks and not all(residue for residue, _ in items):
                marks = [mark for mark in marks if mark[:2] != (1, "")]  # that k is the N-terminus
            own = lysine_marks(items, residues)
            marks = merged(marks, own, True) if marks else own
        elif row.modifications and text.isupper() and _hides_sites(row.modifications, text):
            raise ValueError(f"{row.modifications[:60]!r} gives no positions in a known notation")
        return residues, self.localized(residues, marks, row)

    def localized(self, residues: str, marks: Sequence[Mark], row: Row) -> Sequence[Mark]:
        """Add the probabilities in the detail columns to a peptide's marks."""
        for at, modification in enumerate(self.detail_columns.values()):
            if len(cell := row.details[at]) < 9 and cell.lower() in cells.MISSING:
                continue
            if self.lists_details and (items := self._list(cell, modification)) is not None:
                self.scored.update(name for _, (_, name, _) in items)
                marks = merged(marks, lysine_marks(items, residues), True)
            elif (detailed := parse_peptide(cell, modification, self._chosen))[0] == residues:
                marks = merged(marks, detailed[1], False)
            else:
                raise ValueError(f"{cell[:60]!r} is not the peptide {residues}")
        return marks


def _led_by(protein: str, common: Report) -> Report:
    """Make the protein that a site id names the leading protein of its group."""
    group = [common.protein, *(name for name, _ in common.others)]
    first, *others = sorted(group, key=lambda name: accession(name) != accession(protein))
    return common._replace(protein=first, others=tuple((name, UNPLACED) for name in others))


def _hides_sites(listed: str, peptide: str) -> bool:
    """Return whether an unparsable list may contain sites that the peptide does not show."""
    names = set() if TAG.search(peptide) else set(map(modification_name, re.split("[,;]", listed)))
    names -= {LABEL, "unmodified", "+0.00", *cells.MISSING}
    return any(not is_of_other_residues(name) or re.search(r"\D\d|\d\S", name) for name in names)
