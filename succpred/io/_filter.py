"""The one filter of which reports pass, and the count of the rows that it leaves out."""

from collections import Counter

import numpy as np
import pandas as pd

from succpred.io._placing import misfit
from succpred.io._report import Listing, Options, Report
from succpred.names import is_known, modification_name
from succpred.sites import first_few

OTHER_MODIFICATIONS = "rows of other modifications"
_UNKNOWN = "rows of unknown modifications"


def choose_modification(listing: Listing, options: Options, takes_all: bool) -> str:
    """Leave out all but the wanted modification, or the only one, and return its name."""
    kinds, is_sound = listing.reports["modification"], ~listing.has("fault")
    is_named, is_positive = listing.has("modification"), listing.reports["label"]
    # A lysine that only might carry something unnamed makes no further modification.
    matters = is_named | ~(listing.reports["localization"] < listing.min_localization)
    counts = Counter(kinds[listing.passing & is_sound & is_positive & matters])
    counts = counts or Counter(kinds[is_named]) or Counter([""])
    listed = [name or "no name" for name, _ in counts.most_common(12)]
    advice = "Choose one with modification="
    if not any(map(is_known, listed)):
        advice += ', or if these are no modifications, pass columns={"modification": None}'
    if options.modification is not None:
        name = modification_name(options.modification)
    elif takes_all:
        listing.leave_out(~is_named & is_sound & any(counts), _UNKNOWN)
        return ""
    elif len(counts) > 1:
        raise ValueError(f"it lists {listed}. {advice}")
    else:
        name = next(iter(counts))

    codes, distinct = pd.factorize(kinds)
    verdicts = np.array([_verdict(kind, name) for kind in distinct], dtype=object)[codes]
    if any(counts) and not (is_named & (verdicts == "")).any():
        if len(listed) == 1 and not is_known(listed[0]):
            advice = f'If that means {name}, also pass columns={{"modification": None}}'
        raise ValueError(f"it lists no {name}, only {listed}. {advice}")
    verdicts[~is_named & (~is_sound | ~is_positive | (not any(counts)))] = ""
    listing.leave_out(verdicts == _UNKNOWN, _UNKNOWN)
    listing.reports["reason"][verdicts == OTHER_MODIFICATIONS] = OTHER_MODIFICATIONS
    kinds[verdicts == ""] = name
    return name


def _verdict(kind: str, wanted: str) -> str:
    if wanted in (kind, *kind.split(" or ")):
        return ""
    is_other = wanted and is_known(kind) and not {*kind.split(" or ")} & {*wanted.split(" or ")}
    return OTHER_MODIFICATIONS if is_other else _UNKNOWN


def _site(report: Report) -> tuple[str, int | str]:
    return report.protein, report.position if report.position >= 0 else report.window


def mark_conflicts(listing: Listing) -> None:
    """Give a fault to each site that is both positive and negative."""
    chosen = listing.passing & ~listing.has("fault") & listing.has_labels
    seen = {(_site(report), report.modification, report.label) for report in listing.each(chosen)}

    def checked(report: Report) -> Report:
        if (_site(report), report.modification, not report.label) not in seen:
            return report
        name = " ".join(map(str, _site(report))).strip()
        return report._replace(fault=f"{name} has conflicting labels")

    listing.update(chosen, checked)


def drop_faults(listing: Listing, on_mismatch: str) -> list[str]:
    """Refuse or leave out the reports that do not fit, and return their faults."""
    faulty = listing.passing & listing.has("fault")
    if not (faults := list(dict.fromkeys(listing.reports["fault"][faulty]))):
        return []
    fitting = len(set(map(_site, listing.each(listing.passing & ~faulty))))
    summary = f"{len(faults):,} of {len(faults) + fitting:,} sites do not fit: {first_few(faults)}."
    checked = listing.each(listing.is_listed & listing.passing & listing.has("sequence"))
    if cause := _common_cause(list({(*_site(r), r.fault): r for r in checked}.values())):
        raise ValueError(f"{summary} {cause}")
    if on_mismatch == "raise" or not fitting:
        raise ValueError(summary + ' Correct them, or pass on_mismatch="drop".' * bool(fitting))
    listing.leave_out(faulty, "rows that do not fit")
    return faults


def _common_cause(listed: list[Report]) -> str:
    """From shifted positions, dropping the misfits would keep those on another K: all wrong."""
    fitting = sum(not report.fault for report in listed)
    letters = {r.sequence[r.position - 1 : r.position] for r in listed if r.fault}
    # A few phosphorylation sites may well lie beside lysines.
    fewest = 5 if letters <= set("STY") else 2
    for shift, advice in [(1, "0-based: add 1 to"), (-1, "one too high: subtract 1 from")]:
        shifted = sum(not misfit(r, r.sequence, r.position + shift) for r in listed)
        if shifted > fitting and shifted >= max(0.8 * len(listed), fewest):
            return f"The positions seem to be {advice} each."
    if listed and not fitting and letters <= set("STY"):
        return "They are on other residues, and succpred reads sites on lysines."
    only_letters = not any(report.window or report.evidence for report in listed)
    if only_letters and len(listed) >= 20 and fitting < len(listed) / 5:
        return "So few fit that it may be by chance: are these the proteins?"
    return ""


def drop_unsure(listing: Listing, options: Options) -> None:
    """Leave out the poorly localised reports. One sure report is enough for a site."""
    chances, lowest = listing.reports["localization"], listing.min_localization
    if (
        options.min_localization
        and listing.passing.any()
        and np.isnan(chances[listing.passing]).all()
    ):
        raise ValueError("it gives no localisation, so min_localization= does not apply")
    listing.leave_out(chances < lowest, f"rows localised below {lowest}")


def count_rows(listing: Listing) -> tuple[int, dict[str, int]]:
    """Return the number of rows that are used, and that of the others by reason.

    A row is used if one of its reports passes. Otherwise the chosen modification's reason counts.
    """
    reasons = listing.reports["reason"]
    order = np.lexsort((reasons == OTHER_MODIFICATIONS, reasons != "", listing.row))
    counts = Counter(reasons[order[np.diff(listing.row, prepend=-1) > 0]]) + listing.without_reports
    return counts.pop("", 0), dict(counts)
