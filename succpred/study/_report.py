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
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from succpred.evaluation import Evaluation, evaluate
from succpred.known import KnownSites, check_known
from succpred.names import modification_name
from succpred.pipelines import make_detectability_baseline, make_succpred
from succpred.runtime import progress, written_whole
from succpred.sites import (
    DEFAULT_MODIFICATION,
    SitesLike,
    as_frame,
    as_sites,
    check_aligned,
    modification_of,
    positive_mask,
    protein_groups,
    with_modification,
)
from succpred.study._check import StudyCheck, check_study
from succpred.study._missed import rank_missed_sites
from succpred.study._motifs import SUSPECT_MOTIFS, checked_motifs
from succpred.study._page import figures, render
from succpred.study._tables import about_sources, overlap, with_genes
from succpred.study._thinning import ThinnedClassifier, quick_trees

# Enough for each of five folds, and of the model's inner ones, to hold both classes.
MIN_PROTEINS, MIN_SITES, MODEL_FLANK = 15, 30, 10
MANY_SITES = 3000  # from which trees overfit too little for their threshold to need inner folds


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
        The result of `find_motifs`, if there are unmodified lysines.
    evaluation : Evaluation or None
        A quicker fit of `model`, cross-validated beside the baseline.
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

    @cached_property
    def sites(self) -> pd.DataFrame:
        """The study's own sites, with X's index.

        The columns are `protein`, `gene` and `position` where X has proteins, the `window`, the
        `score` from a model that never saw the protein, and those of `KnownSites.annotate`.
        """
        lysines = as_sites(self.X)
        table = with_genes(self.X.filter(["protein", "position"]), self.X).assign(
            window=lysines.peptides(min(15, lysines.peptide_flank or 15), "_"),
            score=np.nan if self.evaluation is None else self.evaluation.scores.iloc[:, 0],
        )
        table.attrs = {}
        return pd.concat([table, self._published], axis=1)[self.y]

    @cached_property
    def model(self) -> Any:
        """`make_succpred`, fitted on the whole study when it is first asked for."""
        if self.why_no_model:
            raise ValueError(self.why_no_model)
        caution = f"This model learned from a study that failed its check. {self.check.message}"
        model = clone(self._template).set_params(
            sites__caution=caution if self.check.suspect else None
        )
        with progress(None, "Fitting the model", bar_format="{desc}", delay=0):
            return model.fit(self.X, self.y.astype(int))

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
        parts = [f"{self.title}: {self.y.sum():,} sites among {len(self.y):,} lysines", self.check]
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
    X = as_frame(X).reset_index(drop=True)
    modification = modification_name(modification or modification_of(X) or DEFAULT_MODIFICATION)
    X = with_modification(X, modification)
    if known is not None:
        check_known(known)
    elif species is not None:
        raise ValueError("species says whose reports are a protein's own, so it needs known.")
    model = make_succpred(protease=protease, modification=modification, random_state=random_state)
    given = {"modification": modification, "protease": protease, "species": species}
    methods = _methods(known, **given, random_state=random_state)
    parts: dict[str, Any] = dict.fromkeys(["overlap", "motifs", "evaluation", "missed"])
    with progress(None, "Study", total=4, unit=" parts", delay=0) as bar:
        if known is not None:
            parts |= _compared(known, X, positive, modification, species)
        bar.update()
        parts["check"] = check = check_study(X, positive, protease=protease)
        if 0 < positive.sum() < len(positive):
            flank = min(7, sites.peptide_flank or 7)
            parts["motifs"] = checked_motifs(sites, positive, check.suspect, flank, protease)
        bar.update()
        if not (reason := why_no_model(X, positive)):
            parts["evaluation"] = _evaluated(model, X, positive, protease, n_jobs, random_state)
            bar.update()
            missed = rank_missed_sites(X, positive, protease=protease, random_state=random_state)
            missed = with_genes(missed, X)
            parts["missed"] = missed if known is None else missed.join(parts["_published"])
    parts |= {"why_no_model": reason, "methods": methods, "_template": model}
    return StudyReport(title, modification, protease, X, positive, **parts)


def why_no_model(X: SitesLike, y: Any) -> str:
    """Say why a report on this study would have no model. The text is empty if it would."""
    check_aligned(X, y)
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


def _evaluated(
    model: Any, X: pd.DataFrame, positive: np.ndarray, protease: str, n_jobs: int | None, seed: Any
) -> Evaluation:
    """Cross-validate a quicker form of the model, and of the baseline."""
    proteins, cv = protein_groups(X, as_sites(X)), 2 if positive.sum() < MANY_SITES else None

    def quick(template: Any, trees: Any) -> Any:
        # These encoders learn nothing, so every fold can share their features.
        features = pd.DataFrame(np.asarray(clone(template["features"]).fit_transform(X)), proteins)
        encoder = FunctionTransformer(lambda rows: features.iloc[rows.index])
        return make_pipeline(encoder, ThinnedClassifier(trees, cv=cv))

    baseline = make_detectability_baseline(protease=protease)
    name = "detectability baseline" + " (peptide only)" * ("sequence" not in X)
    models = {
        "this study's model": quick(model, quick_trees(seed, 350, 20, learning_rate=0.05)),
        name: quick(baseline, quick_trees(seed, 150, 24, colsample_bytree=0.4)),
    }
    return evaluate(models, X, positive, baseline=False, n_jobs=n_jobs, random_state=seed)


def _methods(known: KnownSites | None, **settings: Any) -> dict[str, str]:
    libraries = ["succpred", "scikit-learn", "lightgbm", "numpy", "scipy", "pandas"]
    versions = [f"{name} {version(name)}" for name in libraries]
    methods = {
        "Settings": ", ".join(f"{name}={value!r}" for name, value in settings.items()),
        "Versions": ", ".join([*versions, f"Python {platform.python_version()}"]),
    }
    if known is not None:
        methods["Published sites"] = f"{len(known):,} reports. {known.description}"
    return methods
