"""Find each report's protein and position, and check the report against the sequence."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial

import numpy as np
import pandas as pd

from succpred.io._notation import Peptide, parse_peptide
from succpred.io._report import UNPLACED, Listing, Report
from succpred.io._search import ConcatenatedProteins, isobaric
from succpred.names import LABEL, NameIndex, is_decoy

_LONGEST_PEPTIDE = 60
_WINDOW = re.compile("[A-Z_]{1,201}")
_PADDING = str.maketrans("-*.", "___")
# Databases write rare residues as X or as padding. I and L are indistinguishable by mass.
_UNKNOWN = str.maketrans("XUBZOJI", "______L")


def tidy_window(text: str) -> str:
    """Put a window in upper case, padded with `_`."""
    return text.strip().upper().translate(_PADDING)


def checked_window(report: Report) -> Report:
    """Validate a report's window, as far as that is possible without a protein sequence."""
    text = re.sub("[*.]", "_", report.window.split(";")[0].upper())
    window, fault = tidy_window(text), ""
    name = f"{report.protein} {window[:40]}".strip()
    if not window and report.position != UNPLACED:
        return report
    if not _WINDOW.fullmatch(window) or len(window) % 2 == 0:
        fault = (
            f"{name} is not a window of an odd number of residues, up to 201 (for whole "
            "proteins, use lysine_sites)"
        )
    elif (centre := window[len(window) // 2]) != "K":
        fault = f"{name} has no K at its centre, but {centre}"
    return report._replace(window=text, fault=report.fault or fault)


def place_reports(listing: Listing, sequences: Mapping[str, str], origin: str) -> None:
    """Give each report its protein's name in `sequences`, a checked position and a sequence.

    A report that cannot be placed gets a fault. `origin` names the sequences in its message.
    """
    reports, index = listing.reports, NameIndex(sequences)
    is_listed = listing.is_listed
    listing.update(~is_listed & ~listing.has("peptide") & ~listing.has("fault"), _as_peptide)
    # A peptide that was left out needs no position: its lysines are ambiguous wherever it occurs.
    waiting = is_listed | (listing.passing & ~listing.has("fault"))
    if (nameless := waiting & ~is_listed & ~listing.has("protein")).any():
        text = ConcatenatedProteins(
            {name: text for name, text in sequences.items() if not is_decoy(name)}
        )
        reports["protein"][nameless] = text.first_proteins(reports["peptide"][nameless])
    rows_of = cache(lambda: pd.Series(listing.row).groupby(reports["protein"]).indices)

    @cache
    def resolved(name: str) -> tuple[str, str]:
        """Return the protein's name in `sequences` and "", or "" and why the name is ambiguous."""
        try:
            versions = index.versions(name) if name else []
        except ValueError as error:
            return "", str(error)
        if len(versions) > 1:  # choose the first version that fits the most reports
            own = [Report._make(reports.item(at)) for at in rows_of().get(name, [])]
            versions.sort(
                key=lambda known_name: sum(bool(_fit(r, sequences[known_name]).fault) for r in own)
            )
        return "".join(versions[:1]), ""

    # Fast path: most reports of a large file are peptides that occur verbatim in their protein.
    exact = np.flatnonzero(waiting & ~is_listed)
    codes, given = pd.factorize(reports["protein"][exact])
    names = np.array([resolved(name)[0] for name in given], dtype=object)
    texts = np.array([sequences.get(name, "") for name in names], dtype=object)[codes]
    starts = np.fromiter(map(str.find, texts, reports["peptide"][exact]), int)
    exact, found = exact[starts >= 0], starts >= 0
    reports["protein"][exact], reports["sequence"][exact] = names[codes[found]], texts[found]
    reports["position"][exact] = starts[found] + reports["position_in_peptide"][exact]
    waiting[exact] = False

    def placed(report: Report) -> Report:
        group = [(report.protein, report.position), *report.others]
        known = [(resolved(name)[0], at) for name, at in group if resolved(name)[0]]
        own, fault = resolved(report.protein)
        # If the leading protein is missing, use another of the group in which the site has a
        # position.
        if fault or not known or (known[0][1] == UNPLACED != report.position):
            site = f"peptide {report.peptide}" if report.peptide else f"position {report.position}"
            fault = fault or f"the protein {report.protein} ({site}) is not in {origin}"
            if not report.protein:
                fault = f"the peptide {report.peptide} is in none of the proteins"
            return report._replace(fault=report.fault or fault, sequence="")
        (name, position), others = known[0], tuple(known[1:])
        shown = report._replace(protein=report.protein if own else name, position=position)
        return _fit(shown, sequences[name])._replace(protein=name, others=others)

    listing.update(waiting, placed)


def _as_peptide(report: Report) -> Report:
    """Treat a window without a position as a peptide, to be searched for in the proteins."""
    window = (report := checked_window(report)).window
    place = len(window[: len(window) // 2 + 1].lstrip("-_X"))
    peptide = "" if report.fault else window.strip("-_X")
    return report._replace(peptide=peptide, position_in_peptide=place)


def _fit(report: Report, sequence: str) -> Report:
    """Check a report against a sequence, and keep the window and the peptide that match."""
    own, position = report.sequence, report.position
    if report.fault:
        return report
    if position == UNPLACED:
        if (start := isobaric(sequence).find(isobaric(report.peptide))) < 0:
            return report._replace(fault=f"the peptide {report.peptide} is not in {report.protein}")
        return report._replace(position=start + report.position_in_peptide, sequence=sequence)
    # When `fasta=` is given, a column named "sequence" may hold the peptides.
    if not report.evidence and 0 < len(own) < min(len(sequence), _LONGEST_PEPTIDE):
        with suppress(ValueError):
            report = report._replace(evidence=(parse_peptide(own),))
    if own and _is_other_version(own, sequence):
        fault = "is given two different sequences, in the table and in the FASTA file"
        return report._replace(fault=f"{report.protein} position {position} {fault}", sequence="")
    if fault := describe_mismatch(report, sequence, position):
        return report._replace(
            fault=f"{report.protein} position {position} {fault}", sequence=sequence
        )

    window = next(filter(partial(_is_window, sequence, position), report.window.split(";")), "")
    report = report._replace(window=tidy_window(window), sequence=sequence)
    if not (found := list(_places(report, sequence, position))):
        return report
    place, (residues, marks) = min(found, key=lambda match: match[0] == len(match[1][0]))
    name, probability = report.modification, report.localization
    for at, own_name, own_probability in marks:
        if at == place and own_name != LABEL and (not own_name or name in ("", own_name)):
            name = name or own_name
            probability = own_probability if math.isnan(probability) else probability
    return report._replace(
        peptide=residues, position_in_peptide=place, modification=name, localization=probability
    )


def describe_mismatch(report: Report, sequence: str, position: int) -> str:
    """Return why the report does not match the sequence at this position, or "" if it does."""
    if not 1 <= position <= len(sequence):
        return f"is outside the sequence of {len(sequence)} residues"
    if sequence[position - 1] != "K":
        return f"is {sequence[position - 1]}, not K"
    if report.window:
        fits = any(_is_window(sequence, position, w) for w in report.window.split(";"))
        return "" if fits else f"does not match its sequence window, {report.window}"
    if report.evidence and not any(_places(report, sequence, position)):
        return f"is not the lysine of its peptide, {report.evidence[0][0]}"
    return ""


@lru_cache(maxsize=8)
def _is_other_version(own: str, sequence: str) -> bool:
    is_protein = own.isalpha() and len(own) >= min(len(sequence), _LONGEST_PEPTIDE)
    return is_protein and own.upper().strip("X") not in sequence


@lru_cache(maxsize=1 << 14)
def _is_window(sequence: str, position: int, text: str) -> bool:
    window = tidy_window(text).translate(_UNKNOWN)
    width, after = len(window), len(sequence) - position
    # A window that reaches past an end of the protein may lack its padding.
    for flank in (width // 2, width - position, width - 1 - after) if window else ():
        left = sequence[max(position - 1 - flank, 0) : position - 1].translate(_UNKNOWN)
        right = sequence[position - 1 : position + flank].translate(_UNKNOWN)
        if window in (left + right, left.rjust(flank, "_") + right.ljust(flank + 1, "_")):
            return True
    return False


def _places(report: Report, sequence: str, position: int) -> Iterator[tuple[int, Peptide]]:
    """Yield each position that the site's lysine could have in the report's peptides."""
    for residues, marks in report.evidence:
        padding, core = len(residues) - len(residues.lstrip("X")), isobaric(residues).strip("X")
        # The peptide of an improbable site has its mark on the more probable lysine instead.
        marked = {at for at, name, _ in marks if name != LABEL and not report.localization <= 0.5}
        for place in (k.end() for k in re.finditer("K", core) if k.end() <= position):
            occurs = isobaric(sequence[position - place : position - place + len(core)]) == core
            if occurs and (not marked or place + padding in marked):
                yield place + padding, (residues, marks)
