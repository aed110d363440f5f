"""Analysing a new study (quality check, motifs, missed sites, report) and sequence variants."""

from succpred.stored import publish
from succpred.study._check import StudyCheck, check_study
from succpred.study._missed import rank_missed_sites
from succpred.study._model import why_no_model
from succpred.study._motifs import find_motifs
from succpred.study._page import require_page_libraries
from succpred.study._report import StudyReport, study_report
from succpred.study._variants import variant_effects

__all__ = [
    "StudyCheck",
    "StudyReport",
    "check_study",
    "find_motifs",
    "rank_missed_sites",
    "require_page_libraries",
    "study_report",
    "variant_effects",
    "why_no_model",
]

publish(__name__)
