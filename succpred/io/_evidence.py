"""The evidence behind the labels, for `X.attrs`: peptides and localisation probabilities."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from succpred.io._filter import OTHER_MODIFICATIONS
from succpred.io._report import UNPLACED, Listing

_FLANK = 10


def modified_peptides(listing: Listing, sequences: Mapping[str, str]) -> list[str]:
    """List the peptides that identify every protein that may have a site.

    These are the peptides of all reports of the chosen modification, whether confidently localised
    or not. If a report has no peptide, and was left out or belongs to a protein group, the residues
    around its site are used instead.
    """
    reports = listing.reports
    is_relevant = reports["label"] & (reports["reason"] != OTHER_MODIFICATIONS)
    peptides = pd.unique(reports["peptide"][is_relevant]).tolist()
    is_ambiguous = ~listing.passing | listing.has("others")
    for report in listing.each(is_relevant & is_ambiguous & ~listing.has("peptide")):
        peptides.append(_around(report.sequence, report.position))
        peptides += [
            _around(sequences.get(name, ""), report.position if at == UNPLACED else at)
            for name, at in report.others
        ]
        if not report.sequence:
            peptides.append(report.window.split(";")[0].upper().strip("_-X*."))
    return [text for text in dict.fromkeys(peptides) if text.isalpha() and text.isascii()]


def _around(sequence: str, position: int) -> str:
    position = min(position, len(sequence))
    return sequence[max(position - 1 - _FLANK, 0) : position + _FLANK] if position > 0 else ""


def best_identifications(listing: Listing) -> list[tuple[str, int, str, int, float | None]]:
    """List each site's protein, position, peptide, position in the peptide, and probability.

    Each site's best-localised report is used, and ties go to a report with a peptide. Sites that
    have neither a peptide nor a probability are omitted.
    """
    reports = listing.reports
    # A window that was searched for as a peptide is not an identified peptide.
    has_peptide = listing.has("peptide") & (listing.has("evidence") | ~listing.has("window"))
    probabilities = np.nan_to_num(reports["localization"], nan=-1)
    rows = np.flatnonzero(listing.passing & reports["label"] & (has_peptide | (probabilities >= 0)))
    rows = rows[np.lexsort([~has_peptide[rows], -probabilities[rows]])]
    site = pd.factorize(reports["protein"][rows])[0] << 32 | reports["position"][rows]
    rows = rows[np.unique(site, return_index=True)[1]]
    columns = [
        reports["protein"][rows].tolist(),
        reports["position"][rows].tolist(),
        np.where(has_peptide[rows], reports["peptide"][rows], "").tolist(),
        reports["position_in_peptide"][rows].tolist(),
        [None if math.isnan(p) else p for p in reports["localization"][rows].tolist()],
    ]
    return list(zip(*columns, strict=True))
