"""The table of `predict_sites`, for one chunk of proteins."""

import copy
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from succpred.classifiers import unwrapped
from succpred.known import KnownSites, check_known, species_name
from succpred.models._evidence import Abundances
from succpred.models._facts import ModelFacts, cautions_of, check_unit, model_facts, training_rows
from succpred.models._peptide_columns import peptide_columns
from succpred.models._pretrained import (
    MODIFICATIONS,
    lysine_modification,
    shipped_name,
    shipped_once,
)
from succpred.models._proteome import ProteomeModel
from succpred.models._response import site_scores, threshold_of
from succpred.sites import Sites, as_sites, site_table

WINDOW_FLANK = 15


@dataclass
class Scorer:
    """The checked options of `predict_sites`. A worker loads the shipped models by itself."""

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
            raise ValueError("species says whose reports are a protein's own, so it needs known.")
        own = [given for given in (self.model, self.protein_model) if given is not None]
        if self.protein_model is not None:
            check_unit(self.protein_model, "protein", "protein_model")
            if not all(hasattr(model, "predict_proba") for model in own):
                raise ValueError("Their probabilities are multiplied: both need predict_proba.")
        asked = None if self.modification is None else lysine_modification(self.modification)
        self.modification = asked or "succinylation"
        if self.model is not None:
            check_unit(self.model, "site")
            self.modification = model_facts(self.model).modification
            if asked not in (None, self.modification):
                raise ValueError(f"This model predicts {self.modification}, not {asked}.")
        if self.abundance is not None:
            self.abundance = Abundances(self.abundance)
        if self.abundance and not self.weighs_evidence:
            raise ValueError("Only the shipped models of succinylation can use abundance.")
        for caution in cautions_of(own):
            warnings.warn(caution, stacklevel=5)

    @property
    def facts(self) -> ModelFacts:
        """The facts of the site model."""
        return model_facts(_site_model(self._whole_model()))

    @property
    def weighs_evidence(self) -> bool:
        """Whether published sites and abundances move the scores."""
        return getattr(self._whole_model(), "evidence_model", None) is not None

    def scores(
        self, X: pd.DataFrame, sites: Sites | None = None, matches: Any = None
    ) -> pd.DataFrame:
        """Return the columns of scores for a site table, and last `predicted`."""
        model, sites = self._whole_model(), as_sites(X) if sites is None else sites
        if isinstance(model, ProteomeModel):
            scores = model.probabilities(X, sites, matches)
            return scores.assign(predicted=scores["probability"] >= threshold_of(model))
        values, calls = site_scores(model, X, sites)
        column = "probability" if hasattr(model, "predict_proba") else "score"
        return pd.DataFrame({column: values, "predicted": calls}, X.index)

    def table(self, chunk: Mapping[str, str] | pd.DataFrame) -> tuple[int, pd.DataFrame]:
        """Count the proteins of a site table or of clean sequences, and make their table."""
        if isinstance(chunk, Mapping):
            X, sites = site_table(chunk), Sites.every_lysine(list(chunk.values()))
            protein, count = sites.owner, len(chunk)
        else:
            X, sites = chunk.reset_index(drop=True), as_sites(chunk)
            if sites.peptide_flank is not None:
                raise ValueError("These are peptides: score them with the model's predict_proba.")
            protein = X.groupby(["protein", sites.owner], observed=True).ngroup().to_numpy()
            count = len(sites.starts)
        matches, facts = None if self.known is None else self.known.matches(X), self.facts
        scores = self.scores(X, sites, matches)
        order = np.lexsort([-scores.iloc[:, 0], protein])
        rank = np.empty(len(X), dtype=int)
        rank[order] = np.arange(len(X)) - np.searchsorted(protein[order], protein[order]) + 1
        scores.insert(scores.shape[1] - 1, "rank", rank)

        window = pd.array(sites.peptides(WINDOW_FLANK, "_"), dtype=str)
        columns = [X[["protein", "position"]].assign(window=window), scores]
        columns.append(peptide_columns(sites, facts.protease))
        if facts.knows_training:
            held = training_rows(facts, sites, X["protein"])
            columns.append(pd.DataFrame({"in_training": held}, dtype=bool))
        if matches is not None:
            columns.append(matches.annotate(facts.modification, species=self.species))
        table = pd.concat(columns, axis=1)
        table.index = X.index if isinstance(chunk, Mapping) else chunk.index
        if self.top is not None:
            table = table.iloc[order[rank[order] <= self.top]]
        table.attrs = {name: value for name, value in self._attrs().items() if not pd.isna(value)}
        return count, table

    def _attrs(self) -> dict[str, Any]:
        attrs = {"threshold": threshold_of(model := self._whole_model())}
        if isinstance(model, ProteomeModel):
            attrs["threshold_if_modified"] = threshold_of(_site_model(model))
        if self.known is not None:
            held = self.known.coverage.query("modification == @self.modification")
            if self.species not in (None, "any"):
                held = held[held["species"] == species_name(str(self.species))]
            attrs["published_until"] = (
                None if held["year"].isna().all() else int(held["year"].min())
            )
        return attrs

    def _whole_model(self) -> Any:
        model = self.model
        if model is None:
            model = shipped_once(shipped_name(str(self.modification), "proteome"))
        if self.protein_model is not None:
            # The product is a chance in a whole proteome, which the site model's cut is not for.
            like = self.modification if self.modification in MODIFICATIONS else "succinylation"
            threshold = shipped_once(f"{like}_proteome").threshold_
            return ProteomeModel(_site_model(model), self.protein_model, threshold=threshold)
        if getattr(unwrapped(model), "evidence_model", None) is not None:
            given = {"known": self.known, "abundance": self.abundance}
            model = copy.copy(unwrapped(model))
            vars(model).update({name: v for name, v in given.items() if v is not None})
        return model


def _site_model(model: Any) -> Any:
    inner = unwrapped(model)
    return inner.fitted_parts[0] if isinstance(inner, ProteomeModel) else model
