"""One call from a lab's results to X and y, or to the table of what they report."""

import math
import warnings
from collections import Counter
from typing import Any, Literal

import numpy as np
import pandas as pd

from succpred.io._checks import check_windows, place_reports, tidy_window
from succpred.io._labels import (
    label_sites,
    label_windows,
    mark_conflicts,
    name_proteins,
    only_on_peptide_ends,
)
from succpred.io._layouts import Columns
from succpred.io._modifications import modification_name
from succpred.io._proteins import ProteinsLike, clean_proteins, read_proteins
from succpred.io._report import Listing, Report
from succpred.io._site_fasta import read_windows
from succpred.io._sources import Options, read_listing
from succpred.io._text import TextSource, errors_name, source_name, text_lines
from succpred.sites import first_few

_REPORT_COLUMNS = {
    "protein": str,
    "position": "Int64",
    "modification": str,
    "localization": float,
    "label": bool,
    "window": str,
    "peptide": str,
    "position_in_peptide": "Int64",
    "species": str,
    "study": str,
    "sequence": "category",
}
_NO_SEQUENCES = "it gives no whole sequences, so pass the proteins with fasta="


class _Shared(tuple[Any, ...]):
    """A long tuple for `attrs`, which pandas would otherwise copy item by item at every slice."""

    def __deepcopy__(self, memo: Any) -> "_Shared":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


def read_sites(
    source: TextSource | pd.DataFrame,
    fasta: ProteinsLike | None = None,
    *,
    negatives: TextSource | None = None,
    format: str | None = None,
    columns: Columns | None = None,
    pos_label: Any = None,
    modification: str | None = None,
    min_localization: float | None = None,
    sheet: str | None = None,
    on_mismatch: Literal["raise", "drop"] = "raise",
) -> tuple[pd.DataFrame, np.ndarray]:
    """Read modified sites as `(X, y)`.

    The listed lysines are positive and the other lysines of those proteins negative. A lysine
    that the file leaves in doubt is neither. If the file has labels, X holds just its rows.
    An argument that cannot apply to the file is an error.

    Parameters
    ----------
    source : path, open file or DataFrame
        A table of sites or of modified peptides from a search engine, a database or a paper;
        UniProt text or GFF; FASTA with marked sites; or labelled peptides.
    fasta : what `read_proteins` takes, default=None
        The sequences, where `source` has none.
    negatives : path or open file, default=None
        A file of negative peptides; `source` then holds the positive ones.
    format : str, default=None
        Overrides the guess: "cplm", "dbptm", "diann", "fragpipe", "gff", "ilearn",
        "marked_fasta", "maxquant", "mztab", "peaks", "perseus", "phosphositeplus",
        "proteome_discoverer", "spectronaut", "table" or "uniprot".
    columns : mapping, default=None
        The table's own names, or places counted from 0, for `protein`, `position`, `residue`,
        `modification`, `localization`, `window`, `peptide`, `modifications`, `sequence`, `label`,
        `species`, `study`, `decoy` and `contaminant`. None says that there is no such column.
    pos_label : object, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    modification : str, default=None
        The modification to keep, in any spelling. Needed where the file has several. Where
        the file names none, this says what its sites are.
    min_localization : float, default=None
        Sites localised with a lower probability are left out, not labelled negative. None means
        0.75, or 0.5 for the probability that PEAKS' AScore stands for.
    sheet : str, default=None
        The workbook's sheet, where several list sites.
    on_mismatch : {"raise", "drop"}, default="raise"
        What to do with a row that is no site, or does not fit its protein.

    Returns
    -------
    X : DataFrame
        The site table, or peptides. What was left out is told in a warning. `X.attrs` may hold
        `left_out` (counts by reason), `dropped` (each mismatch), `modification`, and
        `peptide_end` (the protein and position of sites seen only on a peptide's last residue).
    y : ndarray of 0 and 1

    See Also
    --------
    read_site_reports : Everything that the file reports, before any is chosen or labelled.
    lysine_sites : The site table of proteins that have no labels.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Accession": ["P12345"], "Modified sequence": ["VLAK(succ)EK"]})
    >>> X, y = read_sites(table, fasta={"sp|P12345|TEST_HUMAN": "MKVLAKEK"})
    >>> X["position"].tolist(), y.tolist(), X.attrs["modification"]
    ([2, 6, 8], [0, 1, 0], 'succinylation')
    """
    options = Options(format, dict(columns or {}), pos_label, sheet)
    listing = _checked_listing(source, fasta, negatives, options, on_mismatch)
    with errors_name(source):
        has_sequences = fasta is not None or any(report.sequence for report in listing.reports)
        if not has_sequences and not (
            listing.has_labels and any(r.window for r in listing.reports)
        ):
            raise ValueError(_NO_SEQUENCES)
        name, reports, doubtful = _of_one_modification(listing, modification)
        mark_conflicts(reports)
        fitting, dropped = _fitting(listing, reports, on_mismatch)
        sure, unsure = _localized(listing, fitting, min_localization)
        _refuse_if_none(listing, sure)
        if has_sequences:
            doubtful += unsure + [report for report in reports if report.fault]
            X, y = label_sites(listing, sure, doubtful)
        else:
            X, y = label_windows(sure)
    if name:
        X.attrs["modification"] = name
    if (ends := only_on_peptide_ends(sure)) is not None:
        X.attrs["peptide_end"] = _Shared(ends)
    _tell_left_out(X, listing, dropped, f"{source_name(source)}: kept {y.sum():,} modified sites")
    return X, y


def read_site_reports(
    source: TextSource | pd.DataFrame,
    fasta: ProteinsLike | None = None,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    pos_label: Any = None,
    sheet: str | None = None,
    on_mismatch: Literal["raise", "drop"] = "raise",
) -> pd.DataFrame:
    """Read all that a file reports about lysines, as one long table.

    Modifications are not merged, and poorly localised sites stay. Each report is checked
    against its sequence where there is one.

    Parameters
    ----------
    source : path, open file or DataFrame
        What `read_sites` takes.
    fasta : what `read_proteins` takes, default=None
        The sequences. Only tables of modified peptides need them.
    format : str, default=None
        Overrides the guess, as in `read_sites`.
    columns : mapping, default=None
        The table's own names or places for its columns, as in `read_sites`.
    pos_label : object, default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    sheet : str, default=None
        The workbook's sheet, where several list sites.
    on_mismatch : {"raise", "drop"}, default="raise"
        What to do with a row that is no site, or does not fit its protein.

    Returns
    -------
    DataFrame
        A row per distinct report, with its best localisation:
        `protein`, `position`, `modification`, `localization`, `label`,
        `window`, `peptide`, `position_in_peptide`, `species`, `study` (PubMed ids, joined by
        `;`) and `sequence`. Positions are 1-based. What the file does not say is "" for text,
        and missing for numbers. `attrs` tells what was left out, as in `read_sites`.

    See Also
    --------
    read_sites : X and y for one modification.
    modification_name : The names in the column `modification`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Modified sequence": ["K(UniMod:1)VLAK[+100.016]EK"]})
    >>> read_site_reports(table, {"A": "MKVLAKEK"})[["protein", "position", "modification"]]
      protein  position   modification
    0       A         2    acetylation
    1       A         6  succinylation
    """
    options = Options(format, dict(columns or {}), pos_label, sheet)
    listing = _checked_listing(source, fasta, None, options, on_mismatch)
    with errors_name(source):
        reports, dropped = _fitting(listing, listing.reports, on_mismatch)
        _refuse_if_none(listing, reports)
    return _report_table(reports, listing, dropped, source)


def passing_reports(
    source: TextSource | pd.DataFrame,
    fasta: ProteinsLike | None = None,
    *,
    modification: str | None = None,
    min_localization: float | None = None,
    on_mismatch: Literal["raise", "drop"] = "raise",
    **options: Any,
) -> pd.DataFrame:
    """Return the rows of `read_site_reports` that `read_sites` would make positive.

    With no `modification`, those of every modification that the file names pass.
    """
    options = dict.fromkeys(["format", "pos_label", "sheet"]) | options
    chosen = Options(columns=dict(options.pop("columns", None) or {}), **options)
    listing = _checked_listing(source, fasta, None, chosen, on_mismatch)
    with errors_name(source):
        reports = [r for r in listing.reports if r.modification or r.fault]
        if modification is not None:
            name, reports, _ = _of_one_modification(listing, modification)
            for report in reports:
                report.modification = name
        elif any(report.modification for report in reports):
            listing.left_out["rows of no named modification"] = len(listing.reports) - len(reports)
        else:
            reports = listing.reports
        fitting, dropped = _fitting(listing, reports, on_mismatch)
        sure = [r for r in _localized(listing, fitting, min_localization)[0] if r.label]
        _refuse_if_none(listing, sure)
        if not all(report.sequence or report.window for report in sure):
            raise ValueError(_NO_SEQUENCES)
    return _report_table(sure, listing, dropped, source)


def _report_table(
    reports: list[Report], listing: Listing, dropped: list[str], source: Any
) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            name: pd.Series([getattr(report, name) for report in reports], dtype=dtype)
            for name, dtype in _REPORT_COLUMNS.items()
        }
    )
    table["window"] = table["window"].map(tidy_window)
    table = table.drop_duplicates(ignore_index=True)
    _tell_left_out(table, listing, dropped, f"{source_name(source)}: kept {len(table):,} reports")
    return table


def _checked_listing(
    source: Any, fasta: Any, negatives: Any, options: Options, on_mismatch: str
) -> Listing:
    if on_mismatch not in ("raise", "drop"):
        raise ValueError(f'on_mismatch is "raise" or "drop"; got {on_mismatch!r}.')
    sequences = {} if fasta is None else dict(read_proteins(fasta))
    if negatives is None:
        with errors_name(source):
            listing = read_listing(source, options, sequences)
    else:
        options.refuse("two files of peptides", "format", "columns", "pos_label", "sheet")
        listing = Listing(has_labels=True)
        for file, label in [(source, True), (negatives, False)]:
            with errors_name(file):
                listing.reports += read_windows(text_lines(file), label)

    reports = listing.reports
    with errors_name(source):
        if listing.has_labels and all(report.position is None for report in reports):
            if sequences:
                raise ValueError("fasta= does not apply to labelled peptides with no positions")
            check_windows(reports)
            name_proteins([report for report in reports if not report.fault])
            return listing
        if own := dict.fromkeys((r.protein, r.sequence) for r in reports if r.sequence):
            sequences = sequences or dict(clean_proteins(own))
        if sequences:
            place_reports(reports, sequences)
        elif any(report.peptide for report in reports):
            raise ValueError(_NO_SEQUENCES)
        else:
            check_windows(reports)
    if options.columns.get("modification", "") is None:  # the user asked to keep them all
        for report in reports:
            report.modification = ""
    return listing


def _of_one_modification(
    listing: Listing, wanted: str | None
) -> tuple[str, list[Report], list[Report]]:
    """Return the modification's name, its reports, and those that might be of it."""
    counts = Counter(r.modification for r in listing.reports if r.label and not r.fault)
    counts = counts or Counter(report.modification for report in listing.reports)
    kinds = [name or "no name" for name, _ in counts.most_common()]
    if wanted is None:
        if len(kinds) > 1:
            raise ValueError(f"it lists {kinds[:12]}. Choose one with modification=")
        return next(iter(counts), ""), listing.reports, []
    name = modification_name(wanted)
    if set(counts) == {""}:
        return name, listing.reports, []
    reports: list[Report] = []
    unnamed: list[Report] = []
    for report in listing.reports:
        if name == report.modification or name in report.modification.split(" or "):
            reports.append(report)
        elif not report.modification:
            (reports if report.fault or not report.label else unnamed).append(report)
    if counts and not any(report.modification for report in reports):
        raise ValueError(f"it lists no {name}, only {kinds[:12]}. Choose one with modification=")
    listing.left_out["rows of other modifications"] = len(listing.reports) - len(reports)
    return name, reports, unnamed


def _fitting(
    listing: Listing, reports: list[Report], on_mismatch: str
) -> tuple[list[Report], list[str]]:
    fitting = [report for report in reports if not report.fault]
    faults = list(dict.fromkeys(report.fault for report in reports if report.fault))
    if faults and (on_mismatch == "raise" or not fitting):
        total = len(faults) + len({r.site for r in fitting})
        advice = ' Correct them, or pass on_mismatch="drop".' if fitting else ""
        raise ValueError(
            f"{len(faults):,} of {total:,} sites do not fit: {first_few(faults)}.{advice}"
        )
    listing.left_out["sites that do not fit"] = len(faults)
    return fitting, faults


def _localized(
    listing: Listing, reports: list[Report], lowest: float | None
) -> tuple[list[Report], list[Report]]:
    """Part the sure reports from the others. One sure report is enough for a site."""
    if lowest is not None and not 0 <= lowest <= 1:
        raise ValueError(f"min_localization is a probability; got {lowest}.")
    if lowest and reports and all(math.isnan(report.localization) for report in reports):
        raise ValueError("it gives no localisation, so min_localization= does not apply")
    lowest = listing.min_localization if lowest is None else lowest
    sure = [report for report in reports if not report.localization < lowest]
    unsure = [report for report in reports if report.localization < lowest]
    lost = {report.site for report in unsure} - {report.site for report in sure}
    listing.left_out = Counter({f"sites localised below {lowest}": len(lost), **listing.left_out})
    return sure, unsure


def _refuse_if_none(listing: Listing, reports: list[Report]) -> None:
    if not reports:
        left_out = _counts(listing)
        raise ValueError(f"it lists no usable sites{left_out and f', only {left_out}'}")


def _counts(listing: Listing) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in (+listing.left_out).items())


def _tell_left_out(table: pd.DataFrame, listing: Listing, dropped: list[str], kept: str) -> None:
    if left_out := dict(+listing.left_out):
        table.attrs.update(left_out=left_out, dropped=_Shared(dropped))
        details = f" ({first_few(dropped)})" if dropped else ""
        warnings.warn(f"{kept}; left out {_counts(listing)}{details}.", stacklevel=3)
