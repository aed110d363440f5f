"""The table of `predict_sites`, for one chunk of proteins."""

import copy
import warnings
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from succpred.classifiers import unwrapped
from succpred.io import modification_name
from succpred.known import KnownSites, check_known
from succpred.models._facts import check_unit, model_facts
from succpred.models._peptide_columns import peptide_columns
from succpred.models._pretrained import MODIFICATIONS, load_proteome_model
from succpred.models._proteome import ProteomeModel, checked_abundance
from succpred.models._response import scores_and_calls, threshold_of
from succpred.sites import Sites, site_table

MAX_ROWS_AT_ONCE = 20_000
WINDOW_FLANK = 15

# Private copies: what the loaders return is the caller's to change.
shipped_model = cache(load_proteome_model)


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
        if self.protein_model is not None and not all(hasattr(m, "predict_proba") for m in own):
            raise ValueError("Their probabilities are multiplied: both models need predict_proba.")
        for caution in model_facts(own).cautions:
            warnings.warn(caution, stacklevel=5)
        if self.protein_model is not None:
            check_unit(self.protein_model, "protein", "protein_model")
        if self.model is not None:
            check_unit(self.model, "site")
            learned = model_facts(self.model).modification
            if self.modification is not None and modification_name(self.modification) != learned:
                raise ValueError(f"This model predicts {learned}, not {self.modification}.")
            self.modification = learned
        self.modification = modification_name(self.modification or "succinylation")
        model = self.whole_model()
        if self.abundance is not None:
            self.abundance = checked_abundance(self.abundance)
            if getattr(model, "evidence_model", None) is None:
                raise ValueError("Only the shipped models of succinylation can use abundance.")

    def whole_model(self) -> Any:
        model = shipped_model(modification=self.modification) if self.model is None else self.model
        if self.protein_model is not None:
            of_sites = getattr(model, "site_model", model)
            # The product is a chance in a whole proteome, which the site model's cut is not for.
            like = self.modification if self.modification in MODIFICATIONS else "succinylation"
            threshold = shipped_model(modification=like).threshold
            return ProteomeModel(of_sites, self.protein_model, threshold=threshold)
        if isinstance(unwrapped(model), ProteomeModel):
            given = {"known": self.known, "abundance": self.abundance}
            model = copy.copy(unwrapped(model))
            vars(model).update({name: v for name, v in given.items() if v is not None})
        return model

    def table(self, proteins: dict[str, str]) -> tuple[int, pd.DataFrame]:
        model, X = self.whole_model(), site_table(proteins)
        of_sites = getattr(model, "site_model", model)
        sites, facts = Sites.every_lysine(list(proteins.values())), model_facts(of_sites)
        starts = range(0, max(len(X), 1), MAX_ROWS_AT_ONCE)
        scores = pd.concat(_scores(model, X.iloc[at : at + MAX_ROWS_AT_ONCE]) for at in starts)
        order = np.lexsort([-scores.iloc[:, 0], sites.owner])
        rank = np.empty(len(X), dtype=int)
        rank[order] = np.arange(len(X)) - np.searchsorted(sites.owner, sites.owner) + 1
        scores.insert(scores.shape[1] - 1, "rank", rank)

        window = pd.array(sites.peptides(WINDOW_FLANK, "_"), dtype=str)
        columns = [X[["protein", "position"]].assign(window=window), scores]
        columns.append(peptide_columns(sites, facts.protease))
        if facts.knows_training:
            columns.append(pd.DataFrame({"in_training": facts.in_training(sites)}))
        if self.known is not None:
            columns.append(self.known.annotate(X, facts.modification, species=self.species))
        table = pd.concat(columns, axis=1)
        if self.top is not None:
            table = table.iloc[order[rank[order] <= self.top]]
        thresholds = {"threshold": threshold_of(model)}
        if of_sites is not model:
            thresholds["threshold_if_modified"] = threshold_of(of_sites)
        table.attrs = {name: value for name, value in thresholds.items() if value is not None}
        return len(proteins), table


def _scores(model: Any, X: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of scores, and last `predicted`."""
    if isinstance(model, ProteomeModel):
        scores = model.probabilities(X)
        return scores.assign(predicted=scores["probability"] >= model.threshold)
    values, calls = scores_and_calls(model, X) if len(X) else (np.empty(0), np.empty(0, bool))
    column = "probability" if hasattr(model, "predict_proba") else "score"
    return pd.DataFrame({column: values, "predicted": calls}, X.index)
