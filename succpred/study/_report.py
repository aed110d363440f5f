"""Everything about one study, in one result."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from succpred.evaluation import Evaluation, evaluate
from succpred.io import modification_name
from succpred.known import KnownSites, check_known
from succpred.pipelines import make_succpred
from succpred.runtime import written_whole
from succpred.sites import (
    SitesLike,
    as_frame,
    as_sites,
    check_aligned,
    positive_mask,
    protein_groups,
)
from succpred.study._check import StudyCheck, check_study
from succpred.study._missed import rank_missed_sites
from succpred.study._motifs import find_motifs
from succpred.study._page import render

# Enough for each of five folds, and of the model's inner ones, to hold both classes.
MIN_PROTEINS, MIN_SITES, MODEL_FLANK = 15, 30, 10


@dataclass(frozen=True, repr=False, eq=False)
class StudyReport:
    """The result of `study_report`. In a notebook it displays as the page that `save` writes.

    Attributes
    ----------
    title, modification, protease : str
    X : DataFrame
        The lysines, numbered from 0. Its `attrs` tell what `read_sites` left out.
    y : ndarray of bool
        Which are sites.
    check : StudyCheck
    overlap : DataFrame or None
        How many of the sites, and of the other lysines, are published. None without `known`.
    motifs : DataFrame or None
        The result of `find_motifs`. None if there are only sites.
    evaluation : Evaluation or None
        A cross-validated `make_succpred` beside the baseline.
    missed : DataFrame or None
        The result of `rank_missed_sites`, with the columns of `KnownSites.annotate` if there is
        `known`.
    why_no_model : str
        Why `evaluation` and `missed` are None, or empty if they are not.

    See Also
    --------
    study_report : Makes this result.

    Examples
    --------
    >>> from succpred import datasets, study_report
    >>> study_report(*datasets.make_sites(5)).why_no_model
    'A model needs sites in 15 proteins or more, and these are in 3.'
    """

    title: str
    modification: str
    protease: str
    X: pd.DataFrame
    y: np.ndarray
    check: StudyCheck
    overlap: pd.DataFrame | None
    motifs: pd.DataFrame | None
    evaluation: Evaluation | None
    missed: pd.DataFrame | None
    why_no_model: str
    _template: Any

    @cached_property
    def model(self) -> Any:
        """The evaluated model, fitted on the whole study when it is first asked for."""
        if self.why_no_model:
            raise ValueError(self.why_no_model)
        return clone(self._template).fit(self.X, self.y.astype(int))

    def to_html(self) -> str:
        """Return the report as one page that needs no other file. It needs the `plot` extra."""
        return render(self, whole_page=True)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write that page. The file appears whole or not at all.

        Parameters
        ----------
        path : path
            Where to write, such as "report.html".
        """
        with written_whole(Path(path)) as file:
            file.write(self.to_html().encode(errors="replace"))

    def __repr__(self) -> str:
        parts = [f"{self.title}: {self.y.sum():,} sites among {len(self.y):,} lysines", self.check]
        if self.overlap is not None:
            parts.append(self.overlap.round(2).to_string())
        if self.motifs is not None:
            favoured = self.motifs[self.motifs["log2_ratio"] > 0]
            names = [f"{row.residue} at {row.offset:+d}" for row in favoured.itertuples()]
            parts.append(f"Favoured residues: {', '.join(names) or 'none'}")
        if self.missed is not None:
            best = self.missed.head(10).filter(["rank", "protein", "position", "window"])
            parts += [
                self.evaluation,
                "The lysines most likely to be sites:\n" + best.to_string(index=False),
            ]
        return "\n\n".join(map(str, [*parts, self.why_no_model])).strip()

    def _repr_html_(self) -> str:
        return render(self, whole_page=False)


def study_report(
    X: SitesLike,
    y: Any,
    *,
    known: KnownSites | None = None,
    title: str = "Study report",
    modification: str | None = None,
    protease: str = "trypsin",
    pos_label: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> StudyReport:
    """Check a study, compare it with published sites, and find its motifs and missed sites.

    A part that the study is too small for is left out, and the report says why.

    Parameters
    ----------
    X : site table or peptides
        The lysines of one study, as `read_sites` returns them.
    y : array-like
        Which the study reported.
    known : KnownSites, default=None
        Published sites to compare with, such as `fetch_known_sites()`.
    title : str, default="Study report"
        The page's heading.
    modification : str, default=None
        What the sites are. By default what the file said, or else succinylation.
    protease : str, default="trypsin"
        The protease of the study; see `TrypticContext`.
    pos_label : default=None
        The label of modified sites. Needed unless labels are 0/1, -1/1 or booleans.
    n_jobs : int, default=None
        Workers to share the cross-validation.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the models.

    Returns
    -------
    StudyReport

    See Also
    --------
    check_study, find_motifs, evaluate, rank_missed_sites : The parts.

    Examples
    --------
    >>> from succpred.datasets import make_sites
    >>> report = study_report(*make_sites(12))
    >>> report.check.verdict, report.motifs["residue"][0]
    ('too few sites', 'D')
    """
    check_aligned(X, y)
    sites, positive = as_sites(X), positive_mask(y, pos_label, both_classes=False)
    X = as_frame(X).reset_index(drop=True)
    modification = modification_name(modification or X.attrs.get("modification", "succinylation"))
    check = check_study(X, positive, protease=protease)
    model = make_succpred(protease=protease, modification=modification, random_state=random_state)
    overlap = motifs = evaluation = missed = None
    if known is not None:
        check_known(known)
        overlap = _overlap(known.lookup(X), positive, modification)
    if 0 < positive.sum() < len(positive):
        flank = min(7, sites.peptide_flank or 7)
        motifs = find_motifs(X, positive, flank=flank, protease=protease)
    if not (reason := why_no_model(X, positive)):
        evaluation = evaluate(
            {"this study's model": model}, X, positive, n_jobs=n_jobs, random_state=random_state
        )
        missed = rank_missed_sites(X, positive, protease=protease, random_state=random_state)
        if known is not None:
            missed = missed.join(known.annotate(X, modification))
    parts = check, overlap, motifs, evaluation, missed
    return StudyReport(title, modification, protease, X, positive, *parts, reason, model)


def why_no_model(X: SitesLike, y: Any) -> str:
    """Say why a report on this study would have no model. The text is empty if it would."""
    sites, positive = as_sites(X), positive_mask(y, both_classes=False)
    proteins = protein_groups(X, sites)
    if (sites.peptide_flank or MODEL_FLANK) < MODEL_FLANK:
        return f"A model needs whole proteins, or peptides of {2 * MODEL_FLANK + 1} residues."
    for name, rows in {"sites": positive, "unmodified lysines": ~positive}.items():
        if (count := len(np.unique(proteins[rows]))) < MIN_PROTEINS:
            found = f"these are in {count}" if count else "there are none"
            return f"A model needs {name} in {MIN_PROTEINS} proteins or more, and {found}."
        if rows.sum() < MIN_SITES:
            return f"A model needs {MIN_SITES} {name} or more, and there are {rows.sum()}."
    return ""


def _overlap(reports: pd.DataFrame, positive: np.ndarray, modification: str) -> pd.DataFrame:
    wanted, here = reports["modification"] == modification, reports["same_site"]
    kinds = {
        "Published": wanted & here & ~reports["suspect"],
        "Published only by a suspect study": wanted & here,
        "Published in a relative": wanted,
        "Only another modification is published": here,
    }
    rows = np.arange(len(positive))
    found = [np.isin(rows, reports.index[chosen]) for chosen in kinds.values()]
    kind = np.select(found, range(len(kinds)), len(kinds))  # the first that applies
    table = pd.DataFrame(index=[*kinds, "Nothing is published"])
    for name, chosen in {"sites": positive, "other_lysines": ~positive}.items():
        table[name] = np.bincount(kind[chosen], minlength=len(table))
        table[f"{name}_share"] = table[name] / max(chosen.sum(), 1)
    return table
