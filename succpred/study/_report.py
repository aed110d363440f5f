"""`study_report`, which runs every analysis of one study, and its result."""

import os
import platform
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from succpred.evaluation import Evaluation
from succpred.known import KnownSites, check_known
from succpred.names import modification_name
from succpred.runtime import progress, written_whole
from succpred.sequences import ProteinsLike
from succpred.sites import (
    DEFAULT_MODIFICATION,
    SitesLike,
    as_frame,
    as_sites,
    check_aligned,
    modification_of,
    positive_mask,
    with_modification,
)
from succpred.study._check import StudyCheck, check_study
from succpred.study._missed import rank_missed_sites
from succpred.study._model import (
    ProteomeSample,
    cross_validate_study,
    fit_proteome_model,
    proteome_sample,
    unfitted_site_model,
    why_no_model,
)
from succpred.study._motifs import SUSPECT_MOTIFS, motif_table
from succpred.study._page import figures, render
from succpred.study._tables import (
    describe_sources,
    overlap,
    overlap_for_display,
    supplement,
    with_genes,
)
from succpred.study._wording import counted


@dataclass(frozen=True, repr=False, eq=False)
class StudyReport:
    """The result of `study_report`. A notebook displays it as the page that `save` writes.

    Read more in the [user guide](../study.md#get-everything-on-one-page).

    Attributes
    ----------
    title, modification, protease : str
        The heading of the page, and the study's modification and protease.
    X : DataFrame
        The lysines, with their original index. `X.attrs` records what `read_sites` left out.
    y : ndarray of bool
        True for the lysines that the study reported.
    check : StudyCheck
        The result of `check_study`.
    overlap : DataFrame or None
        How many of the sites, and of the other lysines, are published. In its index, a "relative"
        is a homologous protein. None without `known`.
    motifs : DataFrame or None
        The result of `find_motifs`. None unless there are both sites and unmodified lysines.
    evaluation : Evaluation or None
        The cross-validation of a faster version of the site model, and of the detectability
        baseline.
    missed : DataFrame or None
        The result of `rank_missed_sites`, with `gene` and the columns of `KnownSites.annotate`.
    why_no_model : str
        The reason why `evaluation` and `missed` are None, or "" if they are not.
    sources : str
        How many published sites `known` has for this modification, and how recent they are.
    coverage : DataFrame or None
        The rows of `known.coverage` for this modification.
    methods : dict of str
        The entries of the page's Methods section, by heading. You can add your own.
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
    # A report pickled by an earlier release may lack these fields, and then gets the defaults.
    sources: str = ""
    coverage: pd.DataFrame | None = None
    methods: dict[str, str] | None = None
    _published: pd.DataFrame | None = None
    _proteome: ProteomeSample | None = None
    _random_state: Any = 0

    @cached_property
    def sites(self) -> pd.DataFrame:
        """A supplementary table of the study's sites, with X's index.

        The columns are:

        - `protein`, `gene` and `position`, if X has proteins, and the `modification`;
        - `peptide` and `position_in_peptide`. `peptide_source` is "identified" if this is the best
          localised peptide in the study's file, or "in silico" if the file lists no peptide;
        - `localization_probability`: the highest in the file for this site, or missing;
        - the `window`, and `succpred_score`: the site model's score, cross-validated by protein;
        - with `known`, the columns of `KnownSites.annotate`.
        """
        table = supplement(self.X.reset_index(drop=True)[self.y], self.modification, self.protease)
        scores = np.nan if self.evaluation is None else self.evaluation.scores.to_numpy()[self.y, 0]
        table["succpred_score"] = scores
        if self._published is not None:
            table = table.join(self._published)
        return table.set_axis(self.X.index[self.y])

    @cached_property
    def model(self) -> Any:
        """A faster `make_transfer`, fitted on the whole study at first access.

        If the report was given a whole `proteome`, the model is wrapped in a `ProteomeModel`.
        """
        if self.why_no_model:
            raise ValueError(self.why_no_model)
        caution = f"This model was trained on a study that failed its check. {self.check.message}"
        model = clone(self._template).set_params(
            sites__caution=caution if self.check.suspect else None
        )
        with progress(None, "Fitting the model", bar_format="{desc}", delay=0):
            if self._proteome is None:
                return model.fit(self.X, self.y.astype(int))
            return fit_proteome_model(model, self._proteome, self._random_state)

    def figures(self) -> dict[str, Any]:
        """Draw the figures of the page, for example to save them as PDF files.

        Returns
        -------
        dict of matplotlib Figure
            Those of "check", "motifs", "roc" and "precision-recall" that the report has data for.
        """
        return figures(self)

    def to_html(self) -> str:
        """Render the report as a self-contained HTML page. This requires the `plot` extra.

        Returns
        -------
        str
        """
        return render(self, whole_page=True)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report as a self-contained HTML page. This requires the `plot` extra.

        Parameters
        ----------
        path : str or path
            The file to write. If writing fails, no partial file is left behind.
        """
        with written_whole(Path(path)) as file:
            file.write(self.to_html().encode(errors="replace"))

    def __repr__(self) -> str:
        sites = counted(self.y.sum(), f"{self.modification} sites")
        parts = [f"{self.title}: {sites} among {counted(len(self.y), 'lysines')}", self.check]
        if self.overlap is not None:
            table = overlap_for_display(self.overlap)
            parts += [self.sources, table.to_string(float_format="{:.1%}".format)]
        if self.motifs is not None:
            enriched = self.motifs[self.motifs["log2_ratio"] > 0]
            names = [f"{row.residue} at {row.offset:+d}" for row in enriched.itertuples()]
            caution = SUSPECT_MOTIFS * self.check.suspect
            parts.append(f"Enriched residues: {', '.join(names) or 'none'}. {caution}".strip())
        if self.missed is not None:
            best = self.missed.head(10).filter(["rank", "protein", "gene", "position", "window"])
            parts += [
                self.evaluation,
                "The unreported lysines most likely to be sites:\n" + best.to_string(index=False),
            ]
        return "\n\n".join(map(str, [*parts, self.why_no_model])).strip()

    def _repr_html_(self) -> str:
        return render(self, whole_page=False)


def study_report(
    X: SitesLike,
    y: Any,
    *,
    known: KnownSites | None = None,
    species: str | None = None,
    proteome: ProteinsLike | None = None,
    title: str = "Study report",
    modification: str | None = None,
    protease: str = "trypsin",
    pos_label: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> StudyReport:
    """Check a study, compare it with published sites, and find its motifs and missed sites.

    Read more in the [user guide](../study.md#get-everything-on-one-page).

    Parameters
    ----------
    X : site table or peptides
        The lysines of one study, as `read_sites` returns them.
    y : array-like
        The label of each lysine: reported by the study or not.
    known : KnownSites, default=None
        Published sites to compare with, such as `fetch_known_sites()`.
    species : str, default=None
        The study's species, as in `KnownSites.lookup`. By default it is read from X or from its
        FASTA headers. It requires `known`.
    proteome : path, mapping, SeqRecords or str, default=None
        Every protein of the organism, such as the FASTA file of the database search. The report's
        `model` then also learns which proteins are modified, and how many sites to expect.
    title : str, default="Study report"
        The page's heading.
    modification : str, default=None
        The study's modification. By default the one that X names, or else succinylation.
    protease : str, default="trypsin"
        The protease used in the study. `TrypticContext` lists the choices.
    pos_label : default=None
        The label of modified sites. Required unless the labels are 0/1, -1/1 or booleans.
    n_jobs : int, default=None
        The number of workers for the cross-validation.
    random_state : int, RandomState or None, default=0
        The seed of the folds and the models.

    Returns
    -------
    StudyReport

    Examples
    --------
    >>> from succpred.datasets import make_sites
    >>> report = study_report(*make_sites(12))
    >>> report.check.verdict, report.motifs["residue"][0]
    ('too few sites', 'D')
    """
    check_aligned(X, y)
    sites, positive = as_sites(X), positive_mask(y, pos_label, both_classes=False)
    modification = modification_name(modification or modification_of(X) or DEFAULT_MODIFICATION)
    X = with_modification(as_frame(X), modification)
    numbered = X.reset_index(drop=True)  # X's index may have duplicates
    if known is not None:
        check_known(known)
    elif species is not None:
        raise ValueError(
            "species is only used to match proteins to published sites, so it needs known=."
        )
    model = unfitted_site_model(positive.sum(), modification, protease, random_state)
    given = {"modification": modification, "protease": protease, "species": species}
    methods = _methods(known, **given, random_state=random_state)
    parts: dict[str, Any] = dict.fromkeys(["overlap", "motifs", "evaluation", "missed"])
    with progress(None, "Study", total=4, unit=" parts", delay=0) as bar:
        if known is not None:
            parts |= _compare_with_published(known, numbered, positive, modification, species)
        bar.update()
        parts["check"] = check = check_study(X, positive, protease=protease)
        if 0 < positive.sum() < len(positive):
            flank = min(7, sites.peptide_flank or 7)
            motifs = motif_table(sites, positive, check.suspect, flank, protease)
            parts["motifs"] = with_modification(motifs, modification)
        bar.update()
        if not (reason := why_no_model(X, positive)):
            parts["_proteome"] = proteome_sample(X, positive, proteome)
            parts["evaluation"] = cross_validate_study(model, X, positive, n_jobs, random_state)
            bar.update()
            missed = rank_missed_sites(
                numbered, positive, protease=protease, random_state=random_state
            )
            missed = with_genes(missed, numbered)
            missed = missed if known is None else missed.join(parts["_published"])
            parts["missed"] = missed.set_axis(X.index[missed.index])
    parts |= {"why_no_model": reason, "methods": methods}
    parts |= {"_template": model, "_random_state": random_state}
    return StudyReport(title, modification, protease, X, positive, **parts)


def _compare_with_published(
    known: KnownSites, X: pd.DataFrame, positive: np.ndarray, modification: str, species: str | None
) -> dict[str, Any]:
    matches = known.matches(X)
    reports = matches.lookup(species=species)
    published = matches.annotate(modification, species=species)
    coverage = known.coverage.query("modification == @modification")
    # The study's species is the most common one in X or, failing that, in the reports of its sites.
    candidates = matches.species(species), reports.loc[reports["same_site"], "species"]
    most_common = [
        name for names in candidates for name in pd.Series(names)[lambda n: n != ""].mode()
    ][:1]
    return {
        "overlap": overlap(reports, published["reported"], positive, modification),
        "sources": describe_sources(
            coverage, "".join(most_common), published["reported"], modification
        ),
        "coverage": coverage,
        "_published": published,
    }


def _methods(known: KnownSites | None, **settings: Any) -> dict[str, str]:
    libraries = ["succpred", "scikit-learn", "lightgbm", "numpy", "scipy", "pandas"]
    versions = [f"{name} {version(name)}" for name in libraries]
    methods = {
        "Settings": ", ".join(f"{name}={value!r}" for name, value in settings.items()),
        "Versions": ", ".join([*versions, f"Python {platform.python_version()}"]),
    }
    if known is not None:
        methods["Published sites"] = f"{counted(len(known), 'reports')}. {known.description}"
    return methods
