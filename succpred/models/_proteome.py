"""The chance that a study reports a lysine of any protein."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, column_or_1d
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from succpred.classifiers import expected_count_threshold, underlying_model
from succpred.known import KnownSites
from succpred.models._evidence import Abundances
from succpred.models._facts import (
    check_unit,
    model_facts,
    scores_whole_proteome,
    stated_modification,
)
from succpred.models._migrations import StoredEvidence
from succpred.models._response import positive_column, site_scores, threshold_of
from succpred.sites import (
    Sites,
    as_frame,
    as_sites,
    check_aligned,
    checked_weights,
    modification_of,
    site_mask,
    with_modification,
)
from succpred.splitting import fit_on, known_groups

UNFITTED_THRESHOLD = 0.2
THRESHOLD_ROWS = 20_000  # that `fit` scores to find its threshold
_COLUMNS = ["probability", "probability_if_modified"]


class ProteomeModel(StoredEvidence, ClassifierMixin, BaseEstimator):
    """Multiply the chance that a protein is modified by the chance of each site, if it is.

    `fit` takes every lysine of a proteome, and a study's labels. Parts that are fitted already
    need no `fit`; to keep one through it, wrap it in `FrozenEstimator`.

    Parameters
    ----------
    site_model : classifier
        Such as `make_transfer()`. It learns from the proteins that have a site.
    protein_model : classifier
        Such as `make_protein_model()`. It learns from one row of each protein.
    threshold : float, default=None
        The probability from which `predict` calls a site. By default `fit` takes the one that gives
        as many calls as sites are expected; without `fit` it is 0.2.
    evidence_model : fitted EvidenceModel, default=None
        Updates both chances from `known` and `abundance`, which are an error without it. `fit`
        leaves it as it is.
    evidence_modifications : list of str, default=()
        The modifications whose reports `evidence_model` reads.
    known : KnownSites, default=None
        Published sites. As in `KnownSiteEvidence`, a site's own report does not raise its score.
    abundance : mapping, default=None
        Parts per million, by any name of each protein.

    Attributes
    ----------
    estimators_ : list
        The site model and the protein model, as `fit` left them.

    Examples
    --------
    >>> import succpred as sp
    >>> model = sp.ProteomeModel(sp.load_pretrained(), sp.load_protein_model())
    >>> model.predict_proba(sp.lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"})).shape
    (2, 2)
    """

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    _parameter_constraints: ClassVar = {"threshold": [Interval(Real, 0, 1, closed="both"), None]}

    def __init__(
        self,
        site_model: Any,
        protein_model: Any,
        *,
        threshold: float | None = None,
        evidence_model: Any = None,
        evidence_modifications: Any = (),
        known: KnownSites | None = None,
        abundance: Mapping[str, float] | None = None,
    ) -> None:
        self.site_model = site_model
        self.protein_model = protein_model
        self.threshold = threshold
        self.evidence_model = evidence_model
        self.evidence_modifications = evidence_modifications
        self.known = known
        self.abundance = abundance

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit both parts. A protein's weight is the mean of its sites'."""
        check_aligned(X, y, groups)
        self._check_parts()
        weights, owner = checked_weights(sample_weight, X, y), as_sites(X).owner
        X, y, positive = as_frame(X), column_or_1d(y), site_mask(y)
        if name := stated_modification(clone(self.site_model)) or modification_of(X):
            X = with_modification(X, name)  # for the protein model, too
        groups = known_groups(X) if groups is None else groups
        is_modified = (np.bincount(owner, positive) > 0)[owner]
        if is_modified.all():
            raise ValueError(
                "Every protein here has a site. Give the lysines of the whole proteome, as "
                "label_proteins does with every_lysine=True, or fit a site model alone."
            )
        sizes = np.bincount(owner)[owner]
        means = None if weights is None else np.bincount(owner, weights)[owner] / sizes
        jobs = [
            (self.site_model, np.flatnonzero(is_modified), y, weights),
            (
                self.protein_model,
                np.unique(owner, return_index=True)[1],
                is_modified.astype(int),
                means,
            ),
        ]
        self.estimators_ = [
            fit_on(part, rows, X, labels, groups, sample_weight=own)
            for part, rows, labels, own in jobs
        ]
        self.learned_threshold_ = self._expected_threshold(X, owner, weights)
        return self

    def _expected_threshold(self, X: pd.DataFrame, owner: np.ndarray, weights: Any) -> float:
        """Find the threshold that gives as many calls as sites are expected.

        Scoring a whole proteome would take longer than the fit. So this scores a sample of its
        proteins, each drawn in proportion to its chance of being modified, and weights them back.
        """
        weights = np.ones(len(X)) if weights is None else weights
        if len(X) > THRESHOLD_ROWS:
            proteins = X.iloc[np.unique(owner, return_index=True)[1]]
            modified = site_scores(self.fitted_parts[1], proteins, as_sites(proteins))[0]
            size = modified * np.bincount(owner, weights) / np.bincount(owner)
            chance = np.clip(size * THRESHOLD_ROWS / size[owner].sum(), 1e-3, 1)
            order = np.argsort(modified, kind="stable")  # a systematic sample needs no seed
            is_drawn = np.diff(np.floor(np.cumsum(chance[order])), prepend=0) > 0
            rows = np.isin(owner, order[is_drawn])
            X, weights = X[rows], (weights / chance[owner])[rows]
        probability = self.probabilities(X)["probability"].to_numpy()
        if np.ptp(weights) == 0:
            return expected_count_threshold(probability)
        share = 1 - np.average(probability, weights=weights)
        return float(np.quantile(probability, share, weights=weights, method="inverted_cdf"))

    @property
    def whole_proteome_(self) -> bool:
        """True: the score includes the chance that the protein is modified."""
        return True

    @property
    def fitted_parts(self) -> list[Any]:
        """The site model and the protein model that score."""
        return vars(self).get("estimators_", [self.site_model, self.protein_model])

    @property
    def classes_(self) -> np.ndarray:
        """The labels."""
        return self.fitted_parts[0].classes_

    @property
    def threshold_(self) -> float:
        """The probability of `classes_[1]` from which `predict` gives it."""
        learned = vars(self).get("learned_threshold_", UNFITTED_THRESHOLD)
        of_sites = learned if self.threshold is None else self.threshold
        return of_sites if positive_column(self.fitted_parts[0]) else 1 - of_sites

    def probabilities(
        self, X: Any, sites: Sites | None = None, matches: Any = None
    ) -> pd.DataFrame:
        """Return each site's `probability`, and its `probability_if_modified`.

        A caller that has validated X already, or searched `known` for it, can hand that in.
        """
        return self.probabilities_and_calls(X, sites, matches)[_COLUMNS]

    def probabilities_and_calls(
        self, X: Any, sites: Sites | None = None, matches: Any = None
    ) -> pd.DataFrame:
        """Return `probabilities`, with each one's call: `predicted` and `predicted_if_modified`."""
        check_is_fitted(self)
        self._check_parts()
        site_model, protein_model = self.fitted_parts
        if scores_whole_proteome(site_model):
            raise ValueError(
                "This site model was fitted on a whole proteome, so its score already includes "
                "the chance that the protein is modified. Use it without a protein model."
            )
        X, sites = as_frame(X), as_sites(X) if sites is None else sites
        _, first, owner = np.unique(sites.owner, return_index=True, return_inverse=True)
        site, called = site_scores(site_model, X, sites)
        protein = site_scores(protein_model, X.iloc[first], sites.take(first))[0][owner]
        has_evidence = (self.known, self.abundance) != (None, None)
        if self.evidence_model is not None and has_evidence and len(X):
            evidence = self.evidence(X, site, protein, matches)
            if (told := ~np.isnan(evidence[:, 2:]).all(axis=1)).any():
                site[told], protein[told] = self.evidence_model.updated(evidence[told])
                threshold = threshold_of(site_model)
                called[told] = site[told] >= (0.5 if threshold is None else threshold)
        columns = {
            "probability": site * protein,
            "probability_if_modified": site,
            "predicted": site * protein >= threshold_of(self),
            "predicted_if_modified": called,
        }
        return pd.DataFrame(columns, X.index)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class."""
        probability = self.probabilities(X)["probability"].to_numpy()
        columns = [1 - probability, probability]
        return np.column_stack(columns if positive_column(self.fitted_parts[0]) else columns[::-1])

    def predict(self, X: Any) -> np.ndarray:
        """Return the class at the threshold."""
        is_second = self.predict_proba(X)[:, 1] >= self.threshold_
        return self.classes_[is_second.astype(int)]

    def evidence(
        self, X: pd.DataFrame, site: np.ndarray, protein: np.ndarray, matches: Any = None
    ) -> np.ndarray:
        """Return the two probabilities, log10 of the abundance, and `KnownSiteEvidence`.

        What was not given is missing, as are the columns of a modification that `known` lacks.
        """
        names = list(self.evidence_modifications)
        ppm, reports = np.full(len(X), np.nan), np.full((len(X), 2 * len(names)), np.nan)
        if (given := self.abundance) is not None:
            ppm = (given if isinstance(given, Abundances) else Abundances(given)).log_ppm(X.protein)
        if self.known is not None:
            matches = self.known.matches(X) if matches is None else matches
            own = model_facts(self.fitted_parts[0]).modification
            is_held = np.isin(names, self.known.modifications).repeat(2)
            reports[:, is_held] = matches.evidence(names, [own])[:, is_held]
        return np.column_stack([site, protein, ppm, reports])

    def _check_parts(self) -> None:
        self._validate_params()
        is_given = self.known is not None or self.abundance is not None
        if self.evidence_model is None and (is_given or len(self.evidence_modifications)):
            raise ValueError(
                "known=, abundance= and evidence_modifications= need an evidence_model. The "
                "shipped model of succinylation has one: use predict_sites(known=, abundance=). In "
                "a model of your own, add the encoder KnownSiteEvidence or a column of abundances."
            )
        check_unit(self.site_model, "site", "site_model")
        check_unit(self.protein_model, "protein", "protein_model")

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(part, "classes_") for part in self.fitted_parts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.classifier_tags.multi_class = True, False
        return tags


def site_model_of(model: Any) -> Any:
    """Return the site model of a `ProteomeModel`, or any other model as it is."""
    inner = underlying_model(model)
    return inner.fitted_parts[0] if isinstance(inner, ProteomeModel) else model
