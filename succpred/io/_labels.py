"""Build X and y from the filtered reports.

A lysine with a report that passed the filter is positive. Any other lysine of those proteins is
negative, unless some report could refer to it: one that is poorly localised or was left out, or a
peptide that is shared with another protein. Such an ambiguous lysine gets no row in X, because a
negative label could be wrong. If the file has its own labels, only its rows are used.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from succpred.io._filter import OTHER_MODIFICATIONS
from succpred.io._report import UNPLACED, Listing, Report
from succpred.io._search import ConcatenatedProteins, isobaric
from succpred.names import LABEL, is_known_modification
from succpred.sites import site_table

# A protein and a position. An accession such as NP_000537 has more digits.
_NUMBERED = re.compile(r"(.+?)[_|:-]K?(\d{1,5})")
_SHARED_FLANK = 3


def label_sites(listing: Listing) -> tuple[pd.DataFrame, np.ndarray, int]:
    """Return X and y for the proteins with a used report, and the count of ambiguous lysines."""
    reports, used = listing.reports, listing.passing
    sequences = dict(zip(reports["protein"][used], reports["sequence"][used], strict=True))
    text = ConcatenatedProteins(sequences)
    lysines = np.flatnonzero(np.frombuffer(text.letters.encode(), "S1") == b"K")
    offsets = text.offsets(reports["protein"], reports["position"])
    # 0: no report, 1: negative, 2: positive. Offset -1 (not found) falls on the final padding.
    state = np.zeros(len(text.letters), dtype=np.uint8)
    state[offsets[used]] = 1 + reports["label"][used]
    kept, y = state[lysines] > 0, state[lysines] == 2
    if not listing.has_labels:
        kept |= ~_possibly_modified(listing, sequences, text, offsets, lysines, state[offsets] == 0)
    X = site_table(sequences)[kept].reset_index(drop=True)
    return X, y[kept].astype(int), 0 if listing.has_labels else int((~kept).sum())


def _possibly_modified(
    listing: Listing,
    sequences: Mapping[str, str],
    text: ConcatenatedProteins,
    at: np.ndarray,
    lysines: np.ndarray,
    is_unsettled: np.ndarray,
) -> np.ndarray:
    """Mark the `lysines` that any report, other than of another modification, could refer to.

    `at` holds each report's offset in `text`, and `is_unsettled` is True for the reports whose
    lysine has no label from any used report.
    """
    reports, is_relevant = listing.reports, listing.reports["reason"] != OTHER_MODIFICATIONS
    is_mentioned = np.zeros(len(text.letters), dtype=bool)
    is_mentioned[at[is_relevant]] = True
    grouped = (
        is_relevant & listing.has("others") & (listing.has("evidence") | ~listing.has("peptide"))
    )
    others = [
        site for r in listing.each(grouped) for site in _sites_in_other_proteins(r, sequences)
    ]
    with_peptides = np.flatnonzero(is_relevant & listing.has("evidence") & listing.has("peptide"))
    has_more = np.zeros(len(reports), dtype=bool)
    has_more[with_peptides] = [
        any(marks[1:] for _, marks in own) for own in reports["evidence"][with_peptides]
    ]
    for report in listing.each(has_more):
        others += _other_marks_on_peptide(report, listing.min_localization)
    names, positions = np.array(others, dtype=object).reshape(-1, 2).T
    is_mentioned[text.offsets(names, positions.astype(int))] = True

    peptides, places = reports["peptide"].copy(), reports["position_in_peptide"].copy()
    peptides[~is_relevant] = ""
    # An ambiguous mark could be on any lysine of its peptide, except a C-terminal one, where the
    # protease cleaved.
    is_ambiguous = listing.has("fault") | (reports["localization"] < listing.min_localization)
    spreads = listing.has("peptide") & is_ambiguous & is_unsettled
    for row in np.flatnonzero(is_relevant & listing.has("fault") & listing.has("window")):
        window = reports["window"][row].split(";")[0].upper()
        peptides[row], places[row] = window * window.encode().isalpha(), len(window) // 2 + 1
    inner = np.fromiter(map(len, peptides), np.int32) - (places > 0)
    # +1 where a range of ambiguous lysines starts and -1 where it ends, for a cumulative sum.
    edges = np.zeros(len(lysines) + 1, dtype=np.int32)
    for found, starts in text.occurrences(peptides):
        is_mentioned[(starts + places[found] - 1)[places[found] > 0]] = True
        found, starts = found[spreads[found]], starts[spreads[found]]
        np.add.at(edges, np.searchsorted(lysines, starts), 1)
        np.add.at(edges, np.searchsorted(lysines, starts + inner[found]), -1)
    return is_mentioned[lysines] | (edges.cumsum()[:-1] > 0)


def _other_marks_on_peptide(report: Report, min_localization: float) -> Iterator[tuple[str, int]]:
    """Yield the lysines of a listed site's peptide that could carry the same modification."""
    start = report.position - report.position_in_peptide
    for residues, marks in report.evidence:
        for place, name, probability in marks if residues == report.peptide else ():
            is_same = report.modification in name.split(" or ") or not report.modification
            is_other = name == LABEL or (is_known_modification(name) and not is_same)
            if not (is_other or probability <= 1 - min_localization):
                yield report.protein, start + place


def _sites_in_other_proteins(
    report: Report, sequences: Mapping[str, str]
) -> Iterator[tuple[str, int]]:
    """Yield the lysines that could be this site in the other proteins of its group."""
    own = report.position
    before = isobaric(report.sequence[max(own - 1 - _SHARED_FLANK, 0) : own - 1])
    after = isobaric(report.sequence[own : own + _SHARED_FLANK])
    for name, position in report.others:
        if position != UNPLACED:
            yield name, position
        elif not report.peptide and not report.fault and name in sequences:
            yield name, own
            if before and after:
                alike = re.finditer(f"(?<={before})K|K(?={after})", isobaric(sequences[name]))
                yield from ((name, k.end()) for k in alike)


def only_on_peptide_ends(listing: Listing) -> list[tuple[str, int]] | None:
    """Return the sites seen only on a peptide's last residue, or None if there are no peptides."""
    reports = listing.reports
    # A window that was searched for as a peptide does not show the cleavage sites.
    is_digested = listing.has("peptide") & (listing.has("evidence") | ~listing.has("window"))
    if not (chosen := listing.passing & reports["label"] & is_digested).any():
        return None
    proteins, positions = reports["protein"][chosen], reports["position"][chosen]
    lengths = [
        np.fromiter(map(len, reports[name][chosen]), int) for name in ("peptide", "sequence")
    ]
    # A peptide that ends at the protein's C-terminus needed no cleavage there.
    is_last = (reports["position_in_peptide"][chosen] == lengths[0]) & (positions != lengths[1])
    sites = pd.factorize(proteins)[0] << 32 | positions
    only = ~np.isin(sites, sites[~is_last])
    return list(dict.fromkeys(zip(proteins[only], positions[only].tolist(), strict=True)))


def label_windows(listing: Listing) -> tuple[pd.DataFrame, np.ndarray, int]:
    """Return X and y for labelled windows, leaving out repeated windows."""
    reports = listing.reports
    table = pd.DataFrame({"protein": reports["protein"], "peptide": reports["window"]})
    is_repeat = table[listing.passing].duplicated().reindex(table.index, fill_value=False)
    listing.leave_out(is_repeat.to_numpy(), "repeated windows")
    X = table[listing.passing].reset_index(drop=True)
    y = reports["label"][listing.passing].astype(int)
    return X if X["protein"].ne("").all() else X[["peptide"]], y, 0


def name_proteins(listing: Listing) -> None:
    """Derive the proteins of windows without positions from their names, if that is possible."""
    is_valid, first = ~listing.has("fault"), {}  # type: ignore[var-annotated]
    names = _protein_names(
        listing.reports["protein"][is_valid], listing.reports["window"][is_valid]
    )
    # One file may write tr|P12345 where the other writes sp|P12345.
    listing.reports["protein"][is_valid] = [
        first.setdefault(re.sub(r"^(?:sp|tr|gi)\|([^|]+).*", r"\1", name), name) for name in names
    ]


def _protein_names(names: np.ndarray, windows: np.ndarray) -> list[str]:
    """Read `NAME_123` as a protein and a position, unless the number is a running number."""
    matches = list(map(_NUMBERED.fullmatch, names))
    sites = sorted({(m[1], int(m[2]), text) for m, text in zip(matches, windows, strict=True) if m})
    if not all(names):
        return [""] * len(names)
    # A position has only one window. A name with several is a protein's, such as P12345-2.
    is_protein = 2 * len({site[:2] for site in sites}) <= len(sites)
    if is_protein or 2 * sum(map(bool, matches)) <= len(names):
        return list(names)
    # If the numbers are positions, overlapping windows agree on the residues that they share.
    agree = [
        first[later - at :] == second[: at - later]
        for (name, at, first), (other, later, second) in pairwise(sites)
        if name == other and 0 < later - at < len(first) == len(second)
    ]
    if 2 * sum(agree) < len(agree):
        return [""] * len(names)
    return [match[1] if match else name for match, name in zip(matches, names, strict=True)]
