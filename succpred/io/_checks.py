"""The one set of checks: each report is placed in its protein, or gets a fault."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from succpred.io._modifications import LABEL
from succpred.io._names import NameIndex, is_decoy
from succpred.io._notation import Peptide, parse_peptide
from succpred.io._report import Report
from succpred.sites import first_few

_LONGEST_PEPTIDE = 60
_WINDOW = re.compile("[A-Z_]{1,201}")
_PADDING = str.maketrans("-*.", "___")
# Databases write these as X or as padding.
_UNKNOWN = str.maketrans("XUBZOJ", "______")


def tidy_window(text: str) -> str:
    """Put a window in upper case, padded with `_`."""
    return text.strip().upper().translate(_PADDING)


def isobaric(residues: str) -> str:
    """Spell I as L, since a mass spectrometer cannot tell them apart."""
    return residues.replace("I", "L")


def occurrences(
    peptides: Iterable[str], sequences: Mapping[str, str]
) -> Iterator[tuple[str, str, int]]:
    """Yield the peptide, protein and 0-based start of each match, in one pass over the proteins."""
    spellings = defaultdict(list)
    for peptide in set(peptides):
        spellings[isobaric(peptide)].append(peptide)
    seed = min([6, *map(len, spellings)])
    lengths = defaultdict(set)
    for peptide in spellings:
        lengths[peptide[:seed]].add(len(peptide))
    for name, sequence in sequences.items() if spellings else ():
        text = isobaric(sequence)
        for start in [at for at in range(len(text)) if text[at : at + seed] in lengths]:
            for length in lengths[text[start : start + seed]]:
                if start + length <= len(text):
                    for peptide in spellings.get(text[start : start + length], ()):
                        yield peptide, name, start


def check_windows(reports: list[Report]) -> None:
    """Check what can be checked with no sequences."""
    for report in reports:
        report.window = re.sub("[*.]", "_", report.window.split(";")[0].upper())
        window = tidy_window(report.window)
        if report.fault or (not window and report.position is not None):
            continue
        name = f"{report.protein} {window[:40]}".strip()
        if not _WINDOW.fullmatch(window) or len(window) % 2 == 0:
            report.fault = (
                f"{name} is not a window of an odd number of residues, up to 201 (for whole "
                "proteins, use lysine_sites)"
            )
        elif window[len(window) // 2] != "K":
            report.fault = f"{name} has no K at its centre"


def place_reports(reports: list[Report], sequences: Mapping[str, str]) -> None:
    """Give each report its protein's name in `sequences`, a checked position and its sequence."""
    reports = [report for report in reports if not report.fault]
    for report in reports:
        if report.position is None and not report.peptide:
            _window_as_peptide(report)
    _resolve_names([report for report in reports if not report.fault], sequences)
    unnamed = [report for report in reports if not report.protein and not report.fault]
    targets = {name: text for name, text in sequences.items() if not is_decoy(name)}
    homes: dict[str, str] = {}
    for peptide, name, _ in occurrences((report.peptide for report in unnamed), targets):
        homes.setdefault(peptide, name)
    for report in unnamed:
        report.protein = homes.get(report.peptide, "")
        report.fault = "" if report.protein else f"{report.peptide} is in none of the proteins"

    listed = []
    for report in (report for report in reports if not report.fault):
        sequence = sequences[report.protein]
        if report.position is not None:
            listed.append(report)
            if fault := _misfit(report, sequence, report.position):
                report.fault = f"{report.listed_as} {report.position} {fault}"
                continue
            _take_evidence(report, sequence, report.position)
        elif (start := _find(report.peptide, sequence)) < 0:
            report.fault = f"{report.peptide} is not in {report.protein}"
        else:
            report.position = start + (report.position_in_peptide or 0)
        report.sequence = sequence
    _refuse_chance_fits(listed, sequences)


def _window_as_peptide(report: Report) -> None:
    check_windows([report])
    left = report.window[: len(report.window) // 2 + 1].lstrip("-_X")
    report.peptide, report.position_in_peptide = report.window.strip("-_X"), len(left)


def _find(peptide: str, sequence: str) -> int:
    start = sequence.find(peptide)
    return start if start >= 0 else isobaric(sequence).find(isobaric(peptide))


def _resolve_names(reports: list[Report], sequences: Mapping[str, str]) -> None:
    index = NameIndex(sequences)
    by_name = defaultdict(list)
    for report in reports:
        by_name[report.protein].append(report)
    by_name.pop("", None)
    held_as: dict[str, str] = {}
    faults = {}
    for name in {*by_name, *(other for report in reports for other, _ in report.others)}:
        try:
            versions = index.versions(name)
        except ValueError as error:
            faults[name], versions = str(error), []
        if len(versions) > 1:  # the first version in which the most reports fit
            own = by_name.get(name, [])
            versions = [max(versions, key=lambda v: sum(_fits(r, sequences[v]) for r in own))]
        held_as[name] = "".join(versions)

    for name, own in by_name.items():
        for report in own:
            members = [(name, report.position), *report.others]
            held = [(held_as[member], at) for member, at in members if held_as[member]]
            # Another member of the group may stand in, if the site can be placed there.
            if name in faults or not held or (held[0][1] is None and report.position is not None):
                where = report.peptide or report.position
                report.fault = faults.get(name) or f"{name} {where} has no sequence"
                continue
            report.listed_as = name if held_as[name] else held[0][0]
            (report.protein, report.position), report.others = held[0], tuple(held[1:])


def _fits(report: Report, sequence: str) -> bool:
    if report.position is None:
        return _find(report.peptide, sequence) >= 0
    return not _misfit(report, sequence, report.position)


def _misfit(report: Report, sequence: str, position: int) -> str:
    """Say why a site is not at this position, if it is not."""
    if report.sequence and _is_other_version(report.sequence, sequence):
        return "is given two different sequences, by the file and by fasta="
    if not 1 <= position <= len(sequence):
        return f"is outside the sequence of {len(sequence)} residues"
    if sequence[position - 1] != "K":
        return f"is {sequence[position - 1]}, not K"
    if report.window:
        fits = any(_is_window(sequence, position, w) for w in report.window.split(";"))
        return "" if fits else f"does not match its Sequence window, {report.window}"
    if (peptides := _peptides(report, sequence)) and not any(
        _places(peptide, sequence, position, report.localization) for peptide in peptides
    ):
        return f"is not the lysine of its peptide, {peptides[0].residues}"
    return ""


@lru_cache(maxsize=8)
def _is_other_version(own: str, sequence: str) -> bool:
    is_protein = own.isalpha() and len(own) >= min(len(sequence), _LONGEST_PEPTIDE)
    return is_protein and own.upper().strip("X") not in sequence


def _is_window(sequence: str, position: int, text: str) -> bool:
    window = tidy_window(text).translate(_UNKNOWN)
    width, after = len(window), len(sequence) - position
    # A window that reaches past an end of the protein may lack its padding.
    for flank in (width // 2, width - position, width - 1 - after):
        left = sequence[max(position - 1 - flank, 0) : position - 1].translate(_UNKNOWN)
        right = sequence[position - 1 : position + flank].translate(_UNKNOWN)
        if window in (left + right, left.rjust(flank, "_") + right.ljust(flank + 1, "_")):
            return True
    return False


def _peptides(report: Report, sequence: str) -> tuple[Peptide, ...]:
    """Return a site's peptides. Beside `fasta=`, a column of sequences may hold them."""
    if report.evidence or not 0 < len(report.sequence) < min(len(sequence), _LONGEST_PEPTIDE):
        return report.evidence
    try:
        return (parse_peptide(report.sequence),)
    except ValueError:
        return ()


def _places(peptide: Peptide, sequence: str, position: int, localization: float) -> list[int]:
    """Return the places that the lysine at `position` can have in a peptide."""
    residues = isobaric(peptide.residues)
    padding = len(residues) - len(residues.lstrip("X"))
    core = residues.strip("X")
    marked = {mark.place for mark in peptide.marks if mark.name != LABEL}
    return [
        k.end() + padding
        for k in re.finditer("K", core)
        if position >= k.end()
        and isobaric(sequence[position - k.end() : position - k.end() + len(core)]) == core
        # An unlikely site's peptide shows the likely one.
        and (not marked or k.end() + padding in marked or localization <= 0.5)
    ]


def _take_evidence(report: Report, sequence: str, position: int) -> None:
    """Keep the window and peptide that fit, and what the peptide's mark says of the site."""
    windows = [w for w in report.window.split(";") if w and _is_window(sequence, position, w)]
    report.window = tidy_window("".join(windows[:1]))
    found = [
        (place == len(peptide.residues), place, peptide)
        for peptide in _peptides(report, sequence)
        for place in _places(peptide, sequence, position, report.localization)
    ]
    if found:
        _, place, peptide = min(found, key=lambda match: match[0])
        report.peptide, report.position_in_peptide = peptide.residues, place
        for mark in peptide.marks:
            is_other = mark.name and report.modification not in ("", mark.name)
            if mark.place == place and mark.name != LABEL and not is_other:
                report.modification = report.modification or mark.name
                if math.isnan(report.localization):
                    report.localization = mark.probability


def _refuse_chance_fits(listed: list[Report], sequences: Mapping[str, str]) -> None:
    """From shifted positions, dropping the misfits would keep those on another K: all wrong."""
    faults = [report.fault for report in listed if report.fault]
    if not faults:
        return
    fitting = len(listed) - len(faults)
    summary = f"{len(faults):,} of {len(listed):,} sites do not fit: {first_few(faults)}."
    for shift, advice in [
        (1, "0-based: add 1 to each"),
        (-1, "one too high: subtract 1 from each"),
    ]:
        shifted = sum(
            not _misfit(report, sequences[report.protein], (report.position or 0) + shift)
            for report in listed
        )
        if shifted > fitting and shifted >= 0.8 * len(listed):
            raise ValueError(f"{summary} The positions seem to be {advice}.")
    only_letters = not any(report.window or report.evidence for report in listed)
    if only_letters and len(listed) >= 20 and fitting < len(listed) / 5:
        raise ValueError(f"{summary} So few fit that it may be by chance: are these the proteins?")
