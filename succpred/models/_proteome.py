"""The model of a whole proteome: the product of a protein model and a site model."""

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
THRESHOLD_ROWS = 20_000  # about how many rows `fit` scores to choose its threshold
_COLUMNS = ["probability", "probability_if_modified"]


class ProteomeModel(StoredEvidence, ClassifierMixin, BaseEstimator):
    """Score lysines across a proteome, by combining a protein model and a site model.

    A lysine's probability is the probability that its protein is modified, multiplied by the
    probability of the site given that the protein is modified.

    `fit` takes every lysine of a proteome, labelled with the sites of a study. If both models are
    already fitted, you can predict without calling `fit`. To fit only one of them, wrap the other
    in `FrozenEstimator`.

    Read more in the [user guide](../training.md#a-model-of-a-whole-proteome).

    Parameters
    ----------
    site_model : classifier
        A site model, such as `make_transfer()`. It is fitted on the proteins that have a site.
    protein_model : classifier
        A protein model, such as `make_protein_model()`. It is fitted on one row for each protein.
    threshold : float, default=None
        The decision threshold of `predict`, as a probability. By default `fit` chooses it so that
        the number of predicted sites equals the sum of the probabilities. Without `fit` it is 0.2.
    evidence_model : fitted EvidenceModel, default=None
        Updates both probabilities from `known` and `abundance`, which require it. `fit` does not
        change it.
    evidence_modifications : list of str, default=()
        The modifications whose published sites `evidence_model` uses.
    known : KnownSites, default=None
        Published sites. As in `KnownSiteEvidence`, a report of the predicted modification at a site
        does not raise that site's own score.
    abundance : mapping, default=None
        Each protein's abundance in parts per million, by any of its names.

    Attributes
    ----------
    estimators_ : list
        The fitted site model and the fitted protein model.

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
        """Fit the site model and the protein model, and choose the decision threshold.

        Parameters
        ----------
        X : site table of shape (n_sites, n_columns)
            Every lysine of a proteome, as `label_proteins(..., every_lysine=True)` returns them.
            Some proteins must have no modified site.
        y : array-like of shape (n_sites,)
            0/1, -1/1 or booleans, with 1 or True for a modified site.
        groups : array-like of shape (n_sites,), default=None
            Each row's group, which the inner folds never split. By default its protein.
        sample_weight : array-like of shape (n_sites,), default=None
            A weight for each row. A protein's weight is the mean of its rows' weights.

        Returns
        -------
        self
            The fitted model.
        """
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
        """Return the threshold at which the number of predicted sites equals the expected number.

        Scoring a whole proteome would take longer than fitting the model, so a large one is
        sampled. Each protein is drawn in proportion to its probability of being modified, and its
        rows are weighted by the inverse of that inclusion probability to remove the bias.
        """
        weights = np.ones(len(X)) if weights is None else weights
        if len(X) > THRESHOLD_ROWS:
            proteins = X.iloc[np.unique(owner, return_index=True)[1]]
            modified = site_scores(self.fitted_parts[1], proteins, as_sites(proteins))[0]
            size = modified * np.bincount(owner, weights) / np.bincount(owner)
            inclusion_probability = np.clip(size * THRESHOLD_ROWS / size[owner].sum(), 1e-3, 1)
            order = np.argsort(modified, kind="stable")  # a systematic sample needs no seed
            is_drawn = np.diff(np.floor(np.cumsum(inclusion_probability[order])), prepend=0) > 0
            rows = np.isin(owner, order[is_drawn])
            X, weights = X[rows], (weights / inclusion_probability[owner])[rows]
        probability = self.probabilities(X)["probability"].to_numpy()
        if np.ptp(weights) == 0:
            return expected_count_threshold(probability)
        quantile = 1 - np.average(probability, weights=weights)
        return float(np.quantile(probability, quantile, weights=weights, method="inverted_cdf"))

    @property
    def whole_proteome_(self) -> bool:
        """Always True: the score includes the probability that the protein is modified."""
        return True

    @property
    def fitted_parts(self) -> list[Any]:
        """The site model and the protein model: those from `fit`, or else the ones given."""
        return vars(self).get("estimators_", [self.site_model, self.protein_model])

    @property
    def classes_(self) -> np.ndarray:
        """The two class labels of the site model."""
        return self.fitted_parts[0].classes_

    @property
    def threshold_(self) -> float:
        """The decision threshold: `predict` returns `classes_[1]` from this probability upwards."""
        learned = vars(self).get("learned_threshold_", UNFITTED_THRESHOLD)
        of_sites = learned if self.threshold is None else self.threshold
        return of_sites if positive_column(self.fitted_parts[0]) else 1 - of_sites

    def probabilities(
        self, X: Any, sites: Sites | None = None, matches: Any = None
    ) -> pd.DataFrame:
        """Return each site's probability, both overall and given that its protein is modified.

        Parameters
        ----------
        X : site table of shape (n_sites, n_columns)
            The lysines to score.
        sites : Sites, default=None
            The validated form of X, if you already have it. This only saves time.
        matches : object, default=None
            The result of `known.matches(X)`, if you already have it. This only saves time.

        Returns
        -------
        DataFrame of shape (n_sites, 2)
            The columns `probability` and `probability_if_modified`, with X's index.
        """
        return self.probabilities_and_predictions(X, sites, matches)[_COLUMNS]

    def probabilities_and_predictions(
        self, X: Any, sites: Sites | None = None, matches: Any = None
    ) -> pd.DataFrame:
        """Return the two columns of `probabilities`, and the prediction from each.

        Parameters
        ----------
        X : site table of shape (n_sites, n_columns)
            The lysines to score.
        sites, matches : default=None
            As in `probabilities`.

        Returns
        -------
        DataFrame of shape (n_sites, 4)
            The columns `probability`, `probability_if_modified`, `predicted` and
            `predicted_if_modified`, with X's index.
        """
        check_is_fitted(self)
        self._check_parts()
        site_model, protein_model = self.fitted_parts
        if scores_whole_proteome(site_model):
            raise ValueError(
                "This site model was fitted on a whole proteome, so its score already includes "
                "the probability that the protein is modified. Use it without a protein model."
            )
        X, sites = as_frame(X), as_sites(X) if sites is None else sites
        _, first, owner = np.unique(sites.owner, return_index=True, return_inverse=True)
        site, predicted = site_scores(site_model, X, sites)
        protein = site_scores(protein_model, X.iloc[first], sites.take(first))[0][owner]
        has_evidence = (self.known, self.abundance) != (None, None)
        if self.evidence_model is not None and has_evidence and len(X):
            evidence = self.evidence(X, site, protein, matches)
            if (rows := ~np.isnan(evidence[:, 2:]).all(axis=1)).any():
                site[rows], protein[rows] = self.evidence_model.updated(evidence[rows])
                threshold = threshold_of(site_model)
                predicted[rows] = site[rows] >= (0.5 if threshold is None else threshold)
        columns = {
            "probability": site * protein,
            "probability_if_modified": site,
            "predicted": site * protein >= threshold_of(self),
            "predicted_if_modified": predicted,
        }
        return pd.DataFrame(columns, X.index)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict the probability of each class.

        Parameters
        ----------
        X : site table of shape (n_sites, n_columns)
            The lysines to score.

        Returns
        -------
        ndarray of shape (n_sites, 2)
            A column for each of `classes_`. That of the modified class includes the probability
            that the protein is modified.
        """
        probability = self.probabilities(X)["probability"].to_numpy()
        columns = [1 - probability, probability]
        return np.column_stack(columns if positive_column(self.fitted_parts[0]) else columns[::-1])

    def predict(self, X: Any) -> np.ndarray:
        """Predict each lysine's class with the decision threshold.

        Parameters
        ----------
        X : site table of shape (n_sites, n_columns)
            The lysines to classify.

        Returns
        -------
        ndarray of shape (n_sites,)
            One of `classes_` for each row.
        """
        is_second = self.predict_proba(X)[:, 1] >= self.threshold_
        return self.classes_[is_second.astype(int)]

    def evidence(
        self, X: pd.DataFrame, site: np.ndarray, protein: np.ndarray, matches: Any = None
    ) -> np.ndarray:
        """Build the input of `evidence_model`.

        Parameters
        ----------
        X : site table of shape (n_sites, n_columns)
            The lysines.
        site, protein : ndarray of shape (n_sites,)
            The probabilities from the site model and from the protein model.
        matches : object, default=None
            The result of `known.matches(X)`, if you already have it.

        Returns
        -------
        ndarray of shape (n_sites, 3 + 2 * len(evidence_modifications))
            `site`, `protein`, log10 of the abundance, and the features of `KnownSiteEvidence`.
            Evidence that was not given is NaN, as are the columns of any modification that `known`
            lacks.
        """
        names = list(self.evidence_modifications)
        ppm, reports = np.full(len(X), np.nan), np.full((len(X), 2 * len(names)), np.nan)
        if (given := self.abundance) is not None:
            ppm = (given if isinstance(given, Abundances) else Abundances(given)).log_ppm(X.protein)
        if self.known is not None:
            matches = self.known.matches(X) if matches is None else matches
            own = model_facts(self.fitted_parts[0]).modification
            is_available = np.isin(names, self.known.modifications).repeat(2)
            reports[:, is_available] = matches.evidence(names, [own])[:, is_available]
        return np.column_stack([site, protein, ppm, reports])

    def _check_parts(self) -> None:
        self._validate_params()
        is_given = self.known is not None or self.abundance is not None
        if self.evidence_model is None and (is_given or len(self.evidence_modifications)):
            raise ValueError(
                "known=, abundance= and evidence_modifications= need an evidence_model. The "
                "pretrained model of succinylation has one: use predict_sites(known=, abundance=). "
                "In a model of your own, add the encoder KnownSiteEvidence or a column of "
                "abundances."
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
    """Return the site model of a `ProteomeModel`. Any other model is returned unchanged."""
    inner = underlying_model(model)
    return inner.fitted_parts[0] if isinstance(inner, ProteomeModel) else model
