"""The public readers, which run all the steps from a file to X and y, or to its reports."""

import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from succpred.io._evidence import best_identifications, modified_peptides
from succpred.io._filter import (
    choose_modification,
    count_rows,
    drop_faults,
    drop_poorly_localized,
    mark_conflicts,
)
from succpred.io._labels import label_sites, label_windows, name_proteins, only_on_peptide_ends
from succpred.io._placing import checked_window, place_reports, tidy_window
from succpred.io._report import UNPLACED, Columns, Listing, Options
from succpred.io._table import COMMENTS, HEADERS
from succpred.io.formats import read_listing
from succpred.sequences import (
    ProteinsLike,
    TextSource,
    checked_sequence,
    errors_name,
    read_records,
    source_name,
    with_header_species,
)
from succpred.sites import first_few, with_modification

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
_NO_SEQUENCES = "the file has no whole protein sequences, so pass the proteins with fasta="


class _Shared(tuple[Any, ...]):
    """A long tuple for `attrs` that is never deep-copied, as pandas would do at every slice."""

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
    max_q_value: float | Mapping[str, float] | None = None,
    sheet: str | None = None,
    on_mismatch: Literal["raise", "drop"] = "raise",
) -> tuple[pd.DataFrame, np.ndarray]:
    """Read a file of modified sites as `(X, y)`.

    The listed lysines are positive, and the other lysines of those proteins are negative. Ambiguous
    lysines, such as poorly localised sites, are left out. If the file has a column of labels, X has
    only the file's rows. An argument that does not apply to the file raises an error.

    Read more in the [user guide](../reading.md).

    Parameters
    ----------
    source : path, open file or DataFrame
        A table of sites or modified peptides from a search engine, a database or a paper; UniProt
        text or GFF; FASTA with marked sites; or labelled peptides.
    fasta : path, open file, str, mapping or SeqRecords, default=None
        The protein sequences. Required unless `source` has them, or has labelled windows.
    negatives : path or open file, default=None
        A file of negative peptides. `source` is then the file of positive peptides.
    format : str, default=None
        The format, if the detected one is wrong: "cplm", "dbptm", "diann", "fragpipe", "gff",
        "ilearn", "marked_fasta", "maxquant", "metamorpheus", "mztab", "peaks", "perseus",
        "phosphositeplus", "proteome_discoverer", "sage", "spectronaut", "table" or "uniprot".
    columns : mapping, default=None
        Says which of the table's columns to use, by name or by 0-based index. The keys are
        `protein`, `position`, `residue`, `modification`, `localization`, `window`, `peptide`,
        `modifications`, `sequence`, `label`, `species`, `study`, `decoy` and `contaminant`. A value
        of None means that the table has no such column.
    pos_label : object, default=None
        The label of modified sites. Required unless the labels are 0/1, -1/1 or booleans.
    modification : str, default=None
        The modification to keep, in any spelling. Required if the file has several. If the file
        names none, this names the modification of its sites.
    min_localization : float, default=None
        Sites with a lower localisation probability are left out, not labelled negative. None means
        0.75, or 0.5 for probabilities that are derived from PEAKS' AScore.
    max_q_value : float or mapping, default=None
        Identifications with a higher q-value are left out. None uses each program's usual cut-offs,
        mostly 0.01. A number replaces all of them. A mapping from column names to numbers sets the
        cut-offs of those columns.
    sheet : str, default=None
        The sheet to read, if several sheets of a workbook list sites.
    on_mismatch : {"raise", "drop"}, default="raise"
        Whether to raise an error for, or to leave out, a row that cannot be parsed or does not
        match its protein's sequence.

    Returns
    -------
    X : DataFrame with n_sites rows
        A site table, or a table of peptides. It has a column `modification` if the file or the
        argument names one. `X.attrs` may contain:

        - `genes`: the gene of each protein;
        - `identifications`: each site's best peptide and localisation probability;
        - `peptide_end`: the sites that were seen only on a peptide's last residue;
        - `modified_peptides`: all modified peptides, confidently localised or not, which
          `label_proteins` uses to find proteins that may be modified;
        - `rows_used`, `left_out` (the other rows, by reason), `dropped` (each mismatch) and
          `lysines_in_doubt` (the number of ambiguous lysines), if anything was left out. A warning
          then gives these counts.
    y : ndarray of shape (n_sites,)
        1 for modified sites, and 0 for the others.

    See Also
    --------
    read_site_reports : Everything that the file reports, before filtering and labelling.
    lysine_sites : The site table of proteins that have no labels.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Accession": ["P12345"], "Modified sequence": ["VLAK(succ)EK"]})
    >>> X, y = read_sites(table, fasta={"sp|P12345|TEST_HUMAN": "MKVLAKEK"})
    >>> X["position"].tolist(), y.tolist(), X["modification"][0]
    ([2, 6, 8], [0, 1, 0], 'succinylation')
    """
    options = Options(
        format, columns, pos_label, sheet, max_q_value, modification, min_localization, on_mismatch
    )
    listing, sequences, headers = _listing(source, fasta, options, negatives)
    with errors_name(source):
        has_sequences = fasta is not None or listing.has("sequence").any()
        if not has_sequences and not (listing.has_labels and listing.has("window").any()):
            raise ValueError(_NO_SEQUENCES)
        name = choose_modification(listing, options, takes_all=False)
        mark_conflicts(listing)
        dropped = _apply_filter(listing, options)
        X, y, in_doubt = (label_sites if has_sequences else label_windows)(listing)
    if name:
        X = with_modification(X, name)
    if has_sequences:
        X = with_header_species(X, headers)
        details: dict[str, list[Any]] = {
            "genes": _genes(X["protein"].unique(), headers),
            "identifications": best_identifications(listing),
            "modified_peptides": modified_peptides(listing, sequences),
        }
        X.attrs.update({key: _Shared(items) for key, items in details.items() if items})
    if (ends := only_on_peptide_ends(listing)) is not None:
        X.attrs["peptide_end"] = _Shared(ends)
    kept = f"{source_name(source)}: kept {y.sum():,} modified sites"
    _record_left_out(X, listing, dropped, kept, in_doubt)
    return X, y


def read_site_reports(
    source: TextSource | pd.DataFrame,
    fasta: ProteinsLike | None = None,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    pos_label: Any = None,
    max_q_value: float | Mapping[str, float] | None = None,
    sheet: str | None = None,
    on_mismatch: Literal["raise", "drop"] = "raise",
) -> pd.DataFrame:
    """Read everything that a file reports about lysines, as one long table.

    Unlike `read_sites`, this keeps all modifications and the poorly localised sites, and adds no
    negatives. Each report is checked against its protein's sequence, if there is one.

    Read more in the [user guide](../reading.md#every-report-in-a-file).

    Parameters
    ----------
    source : path, open file or DataFrame
        Any source that `read_sites` accepts.
    fasta : path, open file, str, mapping or SeqRecords, default=None
        The protein sequences. Required only for tables of modified peptides.
    format, columns, pos_label, max_q_value, sheet : default=None
        As in `read_sites`.
    on_mismatch : {"raise", "drop"}, default="raise"
        Whether to raise an error for, or to leave out, a row that cannot be parsed or does not
        match its protein's sequence.

    Returns
    -------
    DataFrame
        One row per distinct report, with its highest localisation probability. The columns are
        `protein`, `position`, `modification`, `localization`, `label`, `window`, `peptide`,
        `position_in_peptide`, `species`, `study` (PubMed ids, joined by `;`) and `sequence`.
        Positions are 1-based. Values that the file does not give are "" for text, and missing for
        numbers. `attrs` records what was left out, as in `read_sites`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Modified sequence": ["K(UniMod:1)VLAK[+100.016]EK"]})
    >>> read_site_reports(table, {"A": "MKVLAKEK"})[["protein", "position", "modification"]]
      protein  position   modification
    0       A         2    acetylation
    1       A         6  succinylation
    """
    options = Options(format, columns, pos_label, sheet, max_q_value, None, 0, on_mismatch)
    listing, _, _ = _listing(source, fasta, options)
    with errors_name(source):
        return _report_table(listing, _apply_filter(listing, options), source)


def passing_reports(
    source: TextSource | pd.DataFrame, fasta: ProteinsLike | None = None, **arguments: Any
) -> pd.DataFrame:
    """Return the rows of `read_site_reports` that `read_sites` would label as positive.

    It takes the arguments of `read_sites`. Without `modification`, all named modifications are
    kept.
    """
    listing, _, headers = _listing(source, fasta, options := Options(**arguments))
    with errors_name(source):
        choose_modification(listing, options, takes_all=True)
        mark_conflicts(listing)
        listing.leave_out(~listing.reports["label"] & ~listing.has("fault"), "negatives")
        dropped = _apply_filter(listing, options)
        if (listing.passing & ~listing.has("sequence") & ~listing.has("window")).any():
            raise ValueError(_NO_SEQUENCES)
        return with_header_species(_report_table(listing, dropped, source), headers)


def _listing(
    source: Any, fasta: Any, options: Options, negatives: Any = None
) -> tuple[Listing, dict[str, str], dict[str, str]]:
    """Return a source's reports, checked and placed, and each protein's sequence and header."""
    sequences, headers = {}, {}
    for name, sequence, title in () if fasta is None else read_records(fasta):
        sequences[name], headers[name] = sequence, title
    listing = read_listing(source, negatives, options, sequences)
    if options.min_localization is not None:
        listing.min_localization = options.min_localization
    reports, everything = listing.reports, np.ones(len(listing.reports), dtype=bool)
    with errors_name(source):
        has_peptides = (listing.has("peptide") & ~listing.has("fault")).any()
        if listing.has_labels and not (has_peptides or listing.is_listed.any()):
            if sequences:
                raise ValueError("fasta= does not apply to labelled peptides with no positions")
            listing.update(everything, checked_window)
            name_proteins(listing)
        elif sequences:
            place_reports(listing, sequences, "the FASTA file")
        elif sequences := _own_sequences(reports):
            place_reports(listing, sequences, "the file's own sequences")
        elif has_peptides:
            raise ValueError(_NO_SEQUENCES)
        else:
            listing.update(everything, checked_window)
    if options.columns.get("modification", "") is None:  # the user asked to merge all modifications
        reports["modification"] = ""
    return listing, sequences, headers


def _genes(proteins: Iterable[str], headers: Mapping[str, str]) -> list[tuple[str, str]]:
    found = ((name, re.search(r" GN=(\S+)", headers.get(name, ""))) for name in proteins)
    return [(name, gene[1]) for name, gene in found if gene]


def _own_sequences(reports: np.ndarray) -> dict[str, str]:
    """Return the sequences that the file itself gives."""
    sequences: dict[str, str] = {}
    given = list(zip(reports["protein"], reports["sequence"], strict=True))
    checked = {pair: checked_sequence(*pair) for pair in dict.fromkeys(given) if pair[1]}
    for (name, _), (sequence, _) in checked.items():
        if sequence and sequences.setdefault(name, sequence) != sequence:
            raise ValueError(
                f"the name {name} is given to two different sequences; give each its own name"
            )
    for at, pair in enumerate(given if checked else []):
        reports["fault"][at] = reports["fault"][at] or checked.get(pair, ("", ""))[1]
    return sequences


def _apply_filter(listing: Listing, options: Options) -> list[str]:
    """Leave out the invalid and the poorly localised reports, and return the faults."""
    dropped = drop_faults(listing, options.on_mismatch)
    drop_poorly_localized(listing, options)
    if not listing.passing.any():
        counts = _counts(count_rows(listing)[1])
        raise ValueError(f"the file lists no usable sites{counts and f', only {counts}'}")
    return dropped


def _report_table(listing: Listing, dropped: list[str], source: Any) -> pd.DataFrame:
    columns = {name: listing.reports[name][listing.passing] for name in _REPORT_COLUMNS}
    table = pd.DataFrame({name: pd.Series(own, dtype=own.dtype) for name, own in columns.items()})
    table["window"] = table["window"].map(tidy_window)
    keys = [name for name in table if name != "localization"]
    table = table.groupby(keys, sort=False).max().reset_index()
    table = table[list(columns)].astype(_REPORT_COLUMNS)
    table = table.replace({"position": {UNPLACED: pd.NA}, "position_in_peptide": {0: pd.NA}})
    _record_left_out(
        table, listing, dropped, f"{source_name(source)}: kept {len(table):,} reports", 0, 4
    )
    return table


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)


def _record_left_out(
    X: pd.DataFrame, listing: Listing, dropped: list[str], kept: str, in_doubt: int, level: int = 3
) -> None:
    """Count the used and left-out rows in `X.attrs`, and warn if any data was left out."""
    used, left_out = count_rows(listing)
    if left_out or in_doubt or dropped:
        X.attrs.update(rows_used=used, left_out=left_out, lysines_in_doubt=in_doubt)
        X.attrs["dropped"] = _Shared(dropped)
    if set(left_out) - {COMMENTS, HEADERS} or in_doubt or dropped:
        counts = _counts(left_out | {"lysines in doubt": in_doubt})
        rows = f"from {used:,} of {used + sum(left_out.values()):,} rows"
        details = f" ({first_few(dropped)})" if dropped else ""
        warnings.warn(f"{kept} {rows}; left out {counts}{details}.", stacklevel=level)
