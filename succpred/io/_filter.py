"""Decide which reports are used, in one way for all formats, and count the other rows."""

from collections import Counter

import numpy as np
import pandas as pd

from succpred.io._placing import describe_mismatch
from succpred.io._report import Listing, Options, Report
from succpred.names import is_known_modification, modification_name
from succpred.sites import first_few

OTHER_MODIFICATIONS = "rows of other modifications"
_UNKNOWN = "rows of unknown modifications"


def choose_modification(listing: Listing, options: Options, takes_all: bool) -> str:
    """Keep the requested modification, or the file's only one, and return its name.

    If none was requested and `takes_all` is True, keep every named modification and return "".
    """
    kinds, is_valid = listing.reports["modification"], ~listing.has("fault")
    is_named, is_positive = listing.has("modification"), listing.reports["label"]
    # A poorly localised mark without a name does not count as a further modification.
    matters = is_named | ~(listing.reports["localization"] < listing.min_localization)
    counts = Counter(kinds[listing.passing & is_valid & is_positive & matters])
    counts = counts or Counter(kinds[is_named]) or Counter([""])
    listed = [name or "no name" for name, _ in counts.most_common(12)]
    advice = "Choose one with modification="
    if not any(map(is_known_modification, listed)):
        advice += ', or if these are not modifications, pass columns={"modification": None}'
    if options.modification is not None:
        name = modification_name(options.modification)
    elif takes_all:
        listing.leave_out(~is_named & is_valid & any(counts), _UNKNOWN)
        return ""
    elif len(counts) > 1:
        raise ValueError(f"the file lists several modifications: {listed}. {advice}")
    else:
        name = next(iter(counts))

    codes, distinct = pd.factorize(kinds)
    reasons = np.array([_reason_to_leave_out(kind, name) for kind in distinct], dtype=object)[codes]
    if any(counts) and not (is_named & (reasons == "")).any():
        if len(listed) == 1 and not is_known_modification(listed[0]):
            advice = f'If that means {name}, also pass columns={{"modification": None}}'
        raise ValueError(f"the file lists no {name}, only {listed}. {advice}")
    reasons[~is_named & (~is_valid | ~is_positive | (not any(counts)))] = ""
    listing.leave_out(reasons == _UNKNOWN, _UNKNOWN)
    listing.reports["reason"][reasons == OTHER_MODIFICATIONS] = OTHER_MODIFICATIONS
    kinds[reasons == ""] = name
    return name


def _reason_to_leave_out(kind: str, wanted: str) -> str:
    """Return why a report of this modification is left out, or "" if it is the wanted one."""
    if wanted in (kind, *kind.split(" or ")):
        return ""
    is_other = (
        wanted
        and is_known_modification(kind)
        and not {*kind.split(" or ")} & {*wanted.split(" or ")}
    )
    return OTHER_MODIFICATIONS if is_other else _UNKNOWN


def _site(report: Report) -> tuple[str, int | str]:
    return report.protein, report.position if report.position >= 0 else report.window


def mark_conflicts(listing: Listing) -> None:
    """Mark as invalid each site that is labelled both positive and negative."""
    chosen = listing.passing & ~listing.has("fault") & listing.has_labels
    seen = {(_site(report), report.modification, report.label) for report in listing.each(chosen)}

    def checked(report: Report) -> Report:
        if (_site(report), report.modification, not report.label) not in seen:
            return report
        place = f"position {report.position}" if report.position >= 0 else report.window
        name = f"{report.protein} {place}".strip()
        return report._replace(fault=f"{name} has conflicting labels")

    listing.update(chosen, checked)


def drop_faults(listing: Listing, on_mismatch: str) -> list[str]:
    """Raise an error for the invalid reports, or leave them out and return their faults."""
    faulty = listing.passing & listing.has("fault")
    if not (faults := list(dict.fromkeys(listing.reports["fault"][faulty]))):
        return []
    fitting = len(set(map(_site, listing.each(listing.passing & ~faulty))))
    counts = f"{len(faults):,} of {len(faults) + fitting:,}"
    summary = f"{counts} sites do not fit their proteins or are invalid: {first_few(faults)}."
    checked = listing.each(listing.is_listed & listing.passing & listing.has("sequence"))
    if cause := _common_cause(list({(*_site(r), r.fault): r for r in checked}.values())):
        raise ValueError(f"{summary} {cause}")
    if on_mismatch == "raise" or not fitting:
        advice = "Check these rows, and that the sequences are the ones that were searched."
        if fitting:
            advice += ' To leave the rows out, pass on_mismatch="drop".'
        raise ValueError(f"{summary} {advice}")
    listing.leave_out(faulty, "rows that do not fit")
    return faults


def _common_cause(listed: list[Report]) -> str:
    """Describe a systematic cause of the mismatches, or return "" if there is none.

    With such a cause, dropping the mismatches is unsafe. If all positions are shifted, for example,
    the sites that still fall on a K are on the wrong lysine.
    """
    fitting = sum(not report.fault for report in listed)
    letters = {r.sequence[r.position - 1 : r.position] for r in listed if r.fault}
    # A few phosphorylation sites could be next to lysines by chance, so require more of them.
    fewest = 5 if letters <= set("STY") else 2
    for shift, advice in [(1, "0-based: add 1 to"), (-1, "one too high: subtract 1 from")]:
        shifted = sum(not describe_mismatch(r, r.sequence, r.position + shift) for r in listed)
        if shifted > fitting and shifted >= max(0.8 * len(listed), fewest):
            return f"The positions seem to be {advice} each."
    if listed and not fitting and letters <= set("STY"):
        return "They are on other residues, and succpred reads only sites on lysines."
    only_letters = not any(report.window or report.evidence for report in listed)
    if only_letters and len(listed) >= 20 and fitting < len(listed) / 5:
        return (
            "So few sites are on a K that they may be there by chance. Check that these are the "
            "right protein sequences."
        )
    return ""


def drop_poorly_localized(listing: Listing, options: Options) -> None:
    """Leave out the poorly localised reports. One confident report is enough to keep a site."""
    probabilities, lowest = listing.reports["localization"], listing.min_localization
    if (
        options.min_localization
        and listing.passing.any()
        and np.isnan(probabilities[listing.passing]).all()
    ):
        raise ValueError(
            "the file gives no localisation probabilities, so min_localization= does not apply"
        )
    listing.leave_out(probabilities < lowest, f"rows localised below {lowest}")


def count_rows(listing: Listing) -> tuple[int, dict[str, int]]:
    """Return the number of rows that were used, and the number left out for each reason.

    A row is used if any of its reports is. Otherwise it is counted once, preferably under the
    reason of a report of the chosen modification.
    """
    reasons = listing.reports["reason"]
    order = np.lexsort((reasons == OTHER_MODIFICATIONS, reasons != "", listing.row))
    counts = Counter(reasons[order[np.diff(listing.row, prepend=-1) > 0]]) + listing.without_reports
    return counts.pop("", 0), dict(counts)
