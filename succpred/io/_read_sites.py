"""One call from a lab's results to X and y, or to the table of what they report."""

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
    drop_unsure,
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
    max_q_value: float | Mapping[str, float] | None = None,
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
        "marked_fasta", "maxquant", "metamorpheus", "mztab", "peaks", "perseus", "phosphositeplus",
        "proteome_discoverer", "sage", "spectronaut", "table" or "uniprot".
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
    max_q_value : float or mapping, default=None
        Matches with a higher q-value are left out. None means the cut-offs that suit the program,
        mostly 0.01. A number replaces them all, and a mapping those of the columns that it names.
    sheet : str, default=None
        The workbook's sheet, where several list sites.
    on_mismatch : {"raise", "drop"}, default="raise"
        What to do with a row that is no site, or does not fit its protein.

    Returns
    -------
    X : DataFrame
        The site table, or peptides. It has a column `modification` if the file or the argument
        names one. `X.attrs` may hold:

        - `genes`, and `identifications`: each site's best peptide and localisation probability;
        - `peptide_end`: the sites seen only on a peptide's last residue;
        - `modified_peptides`: sure or not, by which `label_proteins` finds the proteins in doubt;
        - with a warning, `rows_used`, `left_out` (the other rows, by reason), `dropped` (each
          mismatch) and `lysines_in_doubt`.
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
        dropped = _keep_sure(listing, options)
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
    _account(X, listing, dropped, kept, in_doubt)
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
    """Read all that a file reports about lysines, as one long table.

    Modifications are not merged, and poorly localised sites stay. Each report is checked
    against its sequence where there is one.

    Parameters
    ----------
    source : path, open file or DataFrame
        What `read_sites` takes.
    fasta : what `read_proteins` takes, default=None
        The sequences. Only tables of modified peptides need them.
    format, columns, pos_label, max_q_value, sheet : default=None
        As in `read_sites`.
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
        return _report_table(listing, _keep_sure(listing, options), source)


def passing_reports(
    source: TextSource | pd.DataFrame, fasta: ProteinsLike | None = None, **arguments: Any
) -> pd.DataFrame:
    """Return the rows of `read_site_reports` that `read_sites` would make positive.

    It takes the arguments of `read_sites`. With no `modification`, all that the file names pass.
    """
    listing, _, headers = _listing(source, fasta, options := Options(**arguments))
    with errors_name(source):
        choose_modification(listing, options, takes_all=True)
        mark_conflicts(listing)
        listing.leave_out(~listing.reports["label"] & ~listing.has("fault"), "negatives")
        dropped = _keep_sure(listing, options)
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
        elif sequences := sequences or _own_sequences(reports):
            place_reports(listing, sequences)
        elif has_peptides:
            raise ValueError(_NO_SEQUENCES)
        else:
            listing.update(everything, checked_window)
    if options.columns.get("modification", "") is None:  # the user asked to keep them all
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
            raise ValueError(f"the one name {name} is given to two different sequences")
    for at, pair in enumerate(given if checked else []):
        reports["fault"][at] = reports["fault"][at] or checked.get(pair, ("", ""))[1]
    return sequences


def _keep_sure(listing: Listing, options: Options) -> list[str]:
    """Leave out what does not fit or is poorly localised, and return the faults."""
    dropped = drop_faults(listing, options.on_mismatch)
    drop_unsure(listing, options)
    if not listing.passing.any():
        counts = _counts(count_rows(listing)[1])
        raise ValueError(f"it lists no usable sites{counts and f', only {counts}'}")
    return dropped


def _report_table(listing: Listing, dropped: list[str], source: Any) -> pd.DataFrame:
    columns = {name: listing.reports[name][listing.passing] for name in _REPORT_COLUMNS}
    table = pd.DataFrame({name: pd.Series(own, dtype=own.dtype) for name, own in columns.items()})
    table["window"] = table["window"].map(tidy_window)
    keys = [name for name in table if name != "localization"]
    table = table.groupby(keys, sort=False).max().reset_index()
    table = table[list(columns)].astype(_REPORT_COLUMNS)
    table = table.replace({"position": {UNPLACED: pd.NA}, "position_in_peptide": {0: pd.NA}})
    _account(table, listing, dropped, f"{source_name(source)}: kept {len(table):,} reports", 0, 4)
    return table


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)


def _account(
    X: pd.DataFrame, listing: Listing, dropped: list[str], kept: str, in_doubt: int, level: int = 3
) -> None:
    """Record what became of each row, and warn if any with data, or any lysine, was left out."""
    used, left_out = count_rows(listing)
    if left_out or in_doubt or dropped:
        X.attrs.update(rows_used=used, left_out=left_out, lysines_in_doubt=in_doubt)
        X.attrs["dropped"] = _Shared(dropped)
    if set(left_out) - {COMMENTS, HEADERS} or in_doubt or dropped:
        counts = _counts(left_out | {"lysines in doubt": in_doubt})
        rows = f"from {used:,} of {used + sum(left_out.values()):,} rows"
        details = f" ({first_few(dropped)})" if dropped else ""
        warnings.warn(f"{kept} {rows}; left out {counts}{details}.", stacklevel=level)
