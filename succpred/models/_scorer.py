"""Building the table of `predict_sites` for one chunk of proteins."""

import copy
import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from succpred.classifiers import underlying_model
from succpred.known import KnownSites, check_known
from succpred.models._evidence import Abundances
from succpred.models._facts import (
    ModelFacts,
    cautions_of,
    check_unit,
    model_facts,
    scores_whole_proteome,
    training_rows,
)
from succpred.models._peptide_columns import peptide_columns
from succpred.models._pretrained import (
    MODIFICATIONS,
    cached_pretrained,
    lysine_modification,
    pretrained_name,
)
from succpred.models._proteome import ProteomeModel, site_model_of
from succpred.models._response import site_scores, threshold_of
from succpred.sequences import with_header_species
from succpred.sites import DEFAULT_MODIFICATION, Sites, as_sites, site_table

WINDOW_FLANK = 15


class Proteins(NamedTuple):
    """Validated sequences and their FASTA headers, both keyed by the protein's name."""

    sequences: dict[str, str]
    headers: dict[str, str]


@dataclass
class Scorer:
    """Validates the options of `predict_sites`, and scores chunks of proteins with them.

    It does not hold the pretrained models. Each worker process loads its own copy, so that they
    need not be pickled with every chunk.
    """

    top: int | None = None
    modification: str | None = None
    known: KnownSites | None = None
    species: str | None = None
    abundance: Any = None
    model: Any = None
    protein_model: Any = None

    def __post_init__(self) -> None:
        if self.top is not None:
            check_scalar(self.top, "top", Integral, min_val=1)
        if self.known is not None:
            check_known(self.known)
        if self.species is not None and self.known is None:
            raise ValueError(
                "species is only used to match proteins to published sites, so it needs known=."
            )
        own = [given for given in (self.model, self.protein_model) if given is not None]
        if self.protein_model is not None:
            check_unit(self.protein_model, "protein", "protein_model")
            if not all(hasattr(model, "predict_proba") for model in own):
                raise ValueError(
                    "model and protein_model both need predict_proba, because their probabilities "
                    "are multiplied."
                )
        asked = None if self.modification is None else lysine_modification(self.modification)
        self.modification = asked or DEFAULT_MODIFICATION
        if self.model is not None:
            check_unit(self.model, "site")
            self.modification = model_facts(self.model).modification
            if asked not in (None, self.modification):
                raise ValueError(f"This model predicts {self.modification}, not {asked}.")
        if self.abundance is not None:
            self.abundance = Abundances(self.abundance)
        if self.abundance and not self.weighs_evidence:
            raise ValueError(
                "Only the pretrained model of succinylation can use abundance. Leave it out, or "
                "add it to your own model as a column."
            )
        for caution in cautions_of(own):
            warnings.warn(caution, stacklevel=5)

    @property
    def facts(self) -> ModelFacts:
        """The metadata of the site model."""
        return model_facts(site_model_of(self._complete_model()))

    @property
    def weighs_evidence(self) -> bool:
        """Whether published sites and abundances change the scores."""
        return getattr(self._complete_model(), "evidence_model", None) is not None

    @property
    def why_no_probability(self) -> str:
        """A message on why the table lacks `probability` and how to get it, or "" if it has it."""
        model = self._complete_model()
        if not hasattr(model, "predict_proba"):
            return (
                "This model has no predict_proba, so the table has its `score` and no "
                "`probability`. To get one, wrap it in CalibratedThresholdClassifier and refit."
            )
        if scores_whole_proteome(model):
            return ""
        return (
            f"No protein model of {self.modification} ships with succpred, so the table has no "
            "`probability` or `predicted`: its scores assume that the protein is modified. To get "
            "them, pass protein_model=, or fit a ProteomeModel on a whole proteome, as `succpred "
            "study --save-model` does when --fasta is a whole proteome."
        )

    def scores(
        self, X: pd.DataFrame, sites: Sites | None = None, matches: Any = None
    ) -> pd.DataFrame:
        """Return the columns of scores for a site table, followed by the columns of predictions."""
        model, sites = self._complete_model(), as_sites(X) if sites is None else sites
        if isinstance(underlying_model(model), ProteomeModel):
            return underlying_model(model).probabilities_and_predictions(X, sites, matches)
        values, predicted = site_scores(model, X, sites)
        condition = "" if scores_whole_proteome(model) else "_if_modified"
        column = f"probability{condition}" if hasattr(model, "predict_proba") else "score"
        return pd.DataFrame({column: values, f"predicted{condition}": predicted}, X.index)

    def table(self, chunk: Proteins | pd.DataFrame) -> tuple[int, pd.DataFrame]:
        """Score a site table or sequences. Return the number of proteins, and their table."""
        if isinstance(chunk, Proteins):
            X, sites = site_table(chunk.sequences), Sites.every_lysine([*chunk.sequences.values()])
            X = X if self.known is None else with_header_species(X, chunk.headers)
            protein, count = sites.owner, len(chunk.sequences)
        else:
            X, sites = chunk.reset_index(drop=True), as_sites(chunk)
            if sites.peptide_flank is not None:
                raise ValueError(
                    "These are peptides, but predict_sites needs whole proteins. Score them with "
                    "the model's predict_proba."
                )
            protein = X.groupby(["protein", sites.owner], observed=True).ngroup().to_numpy()
            count = len(sites.starts)
        matches, facts = None if self.known is None else self.known.matches(X), self.facts
        scores = self.scores(X, sites, matches)
        order = np.lexsort([-scores.iloc[:, 0], protein])
        rank = np.empty(len(X), dtype=int)
        rank[order] = np.arange(len(X)) - np.searchsorted(protein[order], protein[order]) + 1
        scores.insert(scores.columns.str.startswith("predicted").argmax(), "rank", rank)
        scores["modification"] = pd.Series(self.modification, X.index, dtype=str)

        window = pd.array(sites.peptides(WINDOW_FLANK, "_"), dtype=str)
        columns = [X[["protein", "position"]].assign(window=window), scores]
        columns.append(peptide_columns(sites, facts.protease))
        columns.append(pd.DataFrame({"protein_length": sites.before + 1 + sites.after}))
        if facts.knows_training:
            in_training = training_rows(facts, sites, X["protein"])
            columns.append(pd.DataFrame({"in_training": in_training}, dtype=bool))
        if matches is not None:
            columns.append(matches.annotate(facts.modification, species=self.species))
            until = matches.published_until(facts.modification, species=self.species)
            columns.append(pd.DataFrame({"published_until": until}))
        table = pd.concat(columns, axis=1)
        table.index = X.index if isinstance(chunk, Proteins) else chunk.index
        if self.top is not None:
            table = table.iloc[order[rank[order] <= self.top]]
        table.attrs = {
            name: threshold
            for name, threshold in self._thresholds().items()
            if threshold is not None
        }
        return count, table

    def _thresholds(self) -> dict[str, float | None]:
        whole = self._complete_model()
        models = {"threshold": whole} if scores_whole_proteome(whole) else {}
        if not scores_whole_proteome(site_model := site_model_of(whole)):
            models["threshold_if_modified"] = site_model
        return {name: threshold_of(model) for name, model in models.items()}

    def _complete_model(self) -> Any:
        """Return the model, combined with a protein model if it needs one and one is available."""
        model = self.model
        if model is None:
            model = cached_pretrained(pretrained_name(str(self.modification), "proteome"))
        has_pretrained = self.modification in MODIFICATIONS
        needs_pretrained = (
            has_pretrained and hasattr(model, "predict_proba") and not scores_whole_proteome(model)
        )
        if self.protein_model is not None or needs_pretrained:
            # The site model's threshold does not suit the product, so use the pretrained model's.
            pretrained = cached_pretrained(
                f"{self.modification if has_pretrained else 'succinylation'}_proteome"
            )
            of_proteins = (
                pretrained.fitted_parts[1] if self.protein_model is None else self.protein_model
            )
            return ProteomeModel(site_model_of(model), of_proteins, threshold=pretrained.threshold_)
        if getattr(underlying_model(model), "evidence_model", None) is not None:
            given = {"known": self.known, "abundance": self.abundance}
            model = copy.copy(underlying_model(model))
            vars(model).update({name: v for name, v in given.items() if v is not None})
        return model
