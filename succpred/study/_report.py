"""Everything about one study, in one result."""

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
    cross_validated,
    fit_proteome_model,
    proteome_sample,
    unfitted_site_model,
    why_no_model,
)
from succpred.study._motifs import SUSPECT_MOTIFS, checked_motifs
from succpred.study._page import figures, render
from succpred.study._tables import about_sources, overlap, supplement, with_genes
from succpred.study._wording import counted


@dataclass(frozen=True, repr=False, eq=False)
class StudyReport:
    """The result of `study_report`. In a notebook it displays as the page that `save` writes.

    Attributes
    ----------
    title, modification, protease : str
    X : DataFrame
        The lysines, with their own index. Its `attrs` tell what `read_sites` left out.
    y : ndarray of bool
        Which are sites.
    check : StudyCheck
    overlap : DataFrame or None
        How many of the sites, and of the other lysines, are published. None without `known`.
    motifs : DataFrame or None
        The result of `find_motifs`, if there are unmodified lysines.
    evaluation : Evaluation or None
        A quicker fit of the site model, cross-validated beside the baseline.
    missed : DataFrame or None
        The result of `rank_missed_sites`, with `gene` and the columns of `KnownSites.annotate`.
    why_no_model : str
        Why `evaluation` and `missed` are None, or empty if they are not.
    sources : str
        What `known` could have found, and how recent it is.
    coverage : DataFrame or None
        The rows of `known.coverage` for this modification.
    methods : dict of str
        The lines of the page's last section. You can add your own.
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
    # The defaults are for reports that were pickled without these.
    sources: str = ""
    coverage: pd.DataFrame | None = None
    methods: dict[str, str] | None = None
    _published: pd.DataFrame | None = None
    _proteome: ProteomeSample | None = None
    _random_state: Any = 0

    @cached_property
    def sites(self) -> pd.DataFrame:
        """The study's own sites, with X's index.

        The columns are:

        - `protein`, `gene` and `position`, where X has proteins, and the `modification`;
        - `peptide` and `position_in_peptide`. `peptide_source` is "identified" for the best
          localised one in the study's file, and "in silico" where the file lists none;
        - `localization_probability`: the best that the file gives, or missing;
        - the `window`, and `succpred_score`, from a site model that never saw the protein;
        - with `known`, those of `KnownSites.annotate`.
        """
        table = supplement(self.X.reset_index(drop=True)[self.y], self.modification, self.protease)
        scores = np.nan if self.evaluation is None else self.evaluation.scores.to_numpy()[self.y, 0]
        table["succpred_score"] = scores
        if self._published is not None:
            table = table.join(self._published)
        return table.set_axis(self.X.index[self.y])

    @cached_property
    def model(self) -> Any:
        """A quick `make_transfer`, fitted on the whole study when it is first asked for.

        If the report was given a whole `proteome`, it is inside a `ProteomeModel`.
        """
        if self.why_no_model:
            raise ValueError(self.why_no_model)
        caution = f"This model learned from a study that failed its check. {self.check.message}"
        model = clone(self._template).set_params(
            sites__caution=caution if self.check.suspect else None
        )
        with progress(None, "Fitting the model", bar_format="{desc}", delay=0):
            if self._proteome is None:
                return model.fit(self.X, self.y.astype(int))
            return fit_proteome_model(model, self._proteome, self._random_state)

    def figures(self) -> dict[str, Any]:
        """Draw the page's figures. Each is a matplotlib Figure, which can be saved as a PDF."""
        return figures(self)

    def to_html(self) -> str:
        """Return the report as one page that needs no other file. It needs the `plot` extra."""
        return render(self, whole_page=True)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write that page to `path`. The file appears whole or not at all."""
        with written_whole(Path(path)) as file:
            file.write(self.to_html().encode(errors="replace"))

    def __repr__(self) -> str:
        sites = counted(self.y.sum(), f"{self.modification} sites")
        parts = [f"{self.title}: {sites} among {counted(len(self.y), 'lysines')}", self.check]
        if self.overlap is not None:
            parts += [self.sources, self.overlap.to_string(float_format="{:.1%}".format)]
        if self.motifs is not None:
            favoured = self.motifs[self.motifs["log2_ratio"] > 0]
            names = [f"{row.residue} at {row.offset:+d}" for row in favoured.itertuples()]
            caution = SUSPECT_MOTIFS * self.check.suspect
            parts.append(f"Favoured residues: {', '.join(names) or 'none'}. {caution}".strip())
        if self.missed is not None:
            best = self.missed.head(10).filter(["rank", "protein", "gene", "position", "window"])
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

    Parameters
    ----------
    X : site table or peptides
        The lysines of one study, as `read_sites` returns them.
    y : array-like
        Which the study reported.
    known : KnownSites, default=None
        Published sites to compare with, such as `fetch_known_sites()`.
    species : str, default=None
        The study's species, as in `KnownSites.lookup`. By default what X or its headers say.
    proteome : what `lysine_sites` takes, default=None
        Every protein of the organism, such as the FASTA file of the search. The report's `model`
        then also learns which proteins are modified, and how many sites to expect.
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
    numbered = X.reset_index(drop=True)  # X's own index may repeat a label
    if known is not None:
        check_known(known)
    elif species is not None:
        raise ValueError("species says whose reports are a protein's own, so it needs known.")
    model = unfitted_site_model(positive.sum(), modification, protease, random_state)
    given = {"modification": modification, "protease": protease, "species": species}
    methods = _methods(known, **given, random_state=random_state)
    parts: dict[str, Any] = dict.fromkeys(["overlap", "motifs", "evaluation", "missed"])
    with progress(None, "Study", total=4, unit=" parts", delay=0) as bar:
        if known is not None:
            parts |= _compared(known, numbered, positive, modification, species)
        bar.update()
        parts["check"] = check = check_study(X, positive, protease=protease)
        if 0 < positive.sum() < len(positive):
            flank = min(7, sites.peptide_flank or 7)
            motifs = checked_motifs(sites, positive, check.suspect, flank, protease)
            parts["motifs"] = with_modification(motifs, modification)
        bar.update()
        if not (reason := why_no_model(X, positive)):
            parts["_proteome"] = proteome_sample(X, positive, proteome)
            parts["evaluation"] = cross_validated(model, X, positive, n_jobs, random_state)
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


def _compared(
    known: KnownSites, X: pd.DataFrame, positive: np.ndarray, modification: str, species: str | None
) -> dict[str, Any]:
    matches = known.matches(X)
    reports = matches.lookup(species=species)
    published = matches.annotate(modification, species=species)
    coverage = known.coverage.query("modification == @modification")
    # Where X does not name its species, its own reports do.
    told = matches.species(species), reports.loc[reports["same_site"], "species"]
    usual = [name for own in told for name in pd.Series(own)[lambda n: n != ""].mode()][:1]
    return {
        "overlap": overlap(reports, published["reported"], positive, modification),
        "sources": about_sources(coverage, "".join(usual), published["reported"], modification),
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
