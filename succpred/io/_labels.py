"""From the reports that pass, and those that leave doubt, to X and y."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from succpred.io._filter import OTHER_MODIFICATIONS
from succpred.io._report import UNPLACED, Listing, Report
from succpred.io._search import Text, isobaric
from succpred.names import LABEL, is_known
from succpred.sites import site_table

# A protein and a position. An accession such as NP_000537 has more digits.
_NUMBERED = re.compile(r"(.+?)[_|:-]K?(\d{1,5})")
_SHARED_FLANK = 3


def label_sites(listing: Listing) -> tuple[pd.DataFrame, np.ndarray, int]:
    """Label the lysines of the proteins that have a sure report, and count those in doubt."""
    reports, sure = listing.reports, listing.passing
    sequences = dict(zip(reports["protein"][sure], reports["sequence"][sure], strict=True))
    text = Text(sequences)
    lysines = np.flatnonzero(np.frombuffer(text.letters.encode(), "S1") == b"K")
    offsets = text.offsets(reports["protein"], reports["position"])
    state = np.zeros(len(text.letters), dtype=np.uint8)  # the last stands for the offset -1
    state[offsets[sure]] = 1 + reports["label"][sure]
    kept, y = state[lysines] > 0, state[lysines] == 2
    if not listing.has_labels:
        kept |= ~_named(listing, sequences, text, offsets, lysines, state[offsets] == 0)
    X = site_table(sequences)[kept].reset_index(drop=True)
    return X, y[kept].astype(int), 0 if listing.has_labels else int((~kept).sum())


def _named(
    listing: Listing,
    sequences: Mapping[str, str],
    text: Text,
    at: np.ndarray,
    lysines: np.ndarray,
    is_unsettled: np.ndarray,
) -> np.ndarray:
    """Tell which lysines some report could be about, unless it is of another modification."""
    reports, counts = listing.reports, listing.reports["reason"] != OTHER_MODIFICATIONS
    is_named = np.zeros(len(text.letters), dtype=bool)
    is_named[at[counts]] = True
    grouped = counts & listing.has("others") & (listing.has("evidence") | ~listing.has("peptide"))
    others = [site for r in listing.each(grouped) for site in _in_others(r, sequences)]
    shown = np.flatnonzero(counts & listing.has("evidence") & listing.has("peptide"))
    has_more = np.zeros(len(reports), dtype=bool)
    has_more[shown] = [any(marks[1:] for _, marks in own) for own in reports["evidence"][shown]]
    for report in listing.each(has_more):
        others += _also_marked(report, listing.min_localization)
    names, positions = np.array(others, dtype=object).reshape(-1, 2).T
    is_named[text.offsets(names, positions.astype(int))] = True

    peptides, places = reports["peptide"].copy(), reports["position_in_peptide"].copy()
    peptides[~counts] = ""
    # An unsure mark may belong on any lysine of its peptide that was not cut.
    is_unsure = listing.has("fault") | (reports["localization"] < listing.min_localization)
    spreads = listing.has("peptide") & is_unsure & is_unsettled
    for row in np.flatnonzero(counts & listing.has("fault") & listing.has("window")):
        window = reports["window"][row].split(";")[0].upper()
        peptides[row], places[row] = window * window.encode().isalpha(), len(window) // 2 + 1
    inner = np.fromiter(map(len, peptides), np.int32) - (places > 0)
    edges = np.zeros(len(lysines) + 1, dtype=np.int32)
    for found, starts in text.occurrences(peptides):
        is_named[(starts + places[found] - 1)[places[found] > 0]] = True
        found, starts = found[spreads[found]], starts[spreads[found]]
        np.add.at(edges, np.searchsorted(lysines, starts), 1)
        np.add.at(edges, np.searchsorted(lysines, starts + inner[found]), -1)
    return is_named[lysines] | (edges.cumsum()[:-1] > 0)


def _also_marked(report: Report, min_localization: float) -> Iterator[tuple[str, int]]:
    """Yield the lysines on which a listed site's peptide could have the same modification."""
    start = report.position - report.position_in_peptide
    for residues, marks in report.evidence:
        for place, name, probability in marks if residues == report.peptide else ():
            is_same = report.modification in name.split(" or ") or not report.modification
            is_other = name == LABEL or (is_known(name) and not is_same)
            if not (is_other or probability <= 1 - min_localization):
                yield report.protein, start + place


def _in_others(report: Report, sequences: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """Yield the lysines of the rest of a site's protein group that could be on its peptide."""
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
    # A window that was placed as a peptide tells nothing of where the protease cut.
    is_cut = listing.has("peptide") & (listing.has("evidence") | ~listing.has("window"))
    if not (chosen := listing.passing & reports["label"] & is_cut).any():
        return None
    proteins, positions = reports["protein"][chosen], reports["position"][chosen]
    lengths = [
        np.fromiter(map(len, reports[name][chosen]), int) for name in ("peptide", "sequence")
    ]
    # The protein's own end needs no cut.
    is_last = (reports["position_in_peptide"][chosen] == lengths[0]) & (positions != lengths[1])
    sites = pd.factorize(proteins)[0] << 32 | positions
    only = ~np.isin(sites, sites[~is_last])
    return list(dict.fromkeys(zip(proteins[only], positions[only].tolist(), strict=True)))


def label_windows(listing: Listing) -> tuple[pd.DataFrame, np.ndarray, int]:
    """Make X of peptides, and count the repeats among the rows that are left out."""
    reports = listing.reports
    table = pd.DataFrame({"protein": reports["protein"], "peptide": reports["window"]})
    is_repeat = table[listing.passing].duplicated().reindex(table.index, fill_value=False)
    listing.leave_out(is_repeat.to_numpy(), "repeated windows")
    X = table[listing.passing].reset_index(drop=True)
    y = reports["label"][listing.passing].astype(int)
    return X if X["protein"].ne("").all() else X[["peptide"]], y, 0


def name_proteins(listing: Listing) -> None:
    """Name the proteins of windows that have no positions, if all their names tell one."""
    sound, first = ~listing.has("fault"), {}  # type: ignore[var-annotated]
    names = _protein_names(listing.reports["protein"][sound], listing.reports["window"][sound])
    # One file's tr|P12345 is the other's sp|P12345.
    listing.reports["protein"][sound] = [
        first.setdefault(re.sub(r"^(?:sp|tr|gi)\|([^|]+).*", r"\1", name), name) for name in names
    ]


def _protein_names(names: np.ndarray, windows: np.ndarray) -> list[str]:
    """Read `NAME_123` as a protein and a position, unless the number only counts peptides."""
    matches = list(map(_NUMBERED.fullmatch, names))
    sites = sorted({(m[1], int(m[2]), text) for m, text in zip(matches, windows, strict=True) if m})
    if not all(names):
        return [""] * len(names)
    # A position has one window, so a name with several is a protein's, such as P12345-2.
    is_protein = 2 * len({site[:2] for site in sites}) <= len(sites)
    if is_protein or 2 * sum(map(bool, matches)) <= len(names):
        return list(names)
    # Windows of one protein that overlap agree on the residues that they share.
    agree = [
        first[later - at :] == second[: at - later]
        for (name, at, first), (other, later, second) in pairwise(sites)
        if name == other and 0 < later - at < len(first) == len(second)
    ]
    if 2 * sum(agree) < len(agree):
        return [""] * len(names)
    return [match[1] if match else name for match, name in zip(matches, names, strict=True)]
