"""What a file showed, beyond the labels: its peptides and its localisation probabilities."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from succpred.io._filter import OTHER_MODIFICATIONS
from succpred.io._report import UNPLACED, Listing

_FLANK = 10


def modified_peptides(listing: Listing, sequences: Mapping[str, str]) -> list[str]:
    """List the stretches of residues by which to find every protein that may have a site.

    They are the peptides of all reports of the chosen modification, sure or not. Where a site that
    is no positive of X has no peptide, the residues around it stand in.
    """
    reports = listing.reports
    counts = reports["label"] & (reports["reason"] != OTHER_MODIFICATIONS)
    peptides = pd.unique(reports["peptide"][counts]).tolist()
    is_doubtful = ~listing.passing | listing.has("others")
    for report in listing.each(counts & is_doubtful & ~listing.has("peptide")):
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
    """Give each site its protein, position, peptide, place in that, and localisation probability.

    The report is the best localised, and of equals one with a peptide. Sites with neither a
    peptide nor a probability are left out.
    """
    reports = listing.reports
    # A window that was placed as a peptide is not what the instrument saw.
    has_peptide = listing.has("peptide") & (listing.has("evidence") | ~listing.has("window"))
    chances = np.nan_to_num(reports["localization"], nan=-1)
    rows = np.flatnonzero(listing.passing & reports["label"] & (has_peptide | (chances >= 0)))
    rows = rows[np.lexsort([~has_peptide[rows], -chances[rows]])]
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
