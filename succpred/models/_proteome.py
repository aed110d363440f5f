"""The chance that a study reports a lysine of any protein."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin

from succpred.known import KnownSiteEvidence, KnownSites, accession
from succpred.models._facts import model_facts
from succpred.models._response import scores_and_calls
from succpred.sites import as_sites, first_few

MIN_PPM = 0.01  # less than this is not measured well
_COLUMNS = ["probability", "probability_if_modified"]


class ProteomeModel(ClassifierMixin, BaseEstimator):
    """Multiply the chance that a protein is modified by the chance of each site, if it is.

    With `known` or `abundance`, trees then add to the log-odds of that product.

    Parameters
    ----------
    site_model : classifier
        Such as `make_succpred()`, trained on modified proteins.
    protein_model : classifier
        Such as `make_protein_model()`, trained on whole proteomes.
    threshold : float, default=0.2
        The probability from which `predict` calls a site.
    evidence_model : fitted LightGBM classifier, default=None
        Trained on `evidence`, with the product's log-odds as its `init_score`. `fit` leaves it as
        it is. Without one, `known` and `abundance` have no effect.
    evidence_modifications : list of str, default=()
        The modifications whose reports `evidence_model` reads.
    known : KnownSites, default=None
        Published sites. As in `KnownSiteEvidence`, a site's own report does not raise its score.
    abundance : mapping, default=None
        Parts per million, by protein name or accession.

    See Also
    --------
    load_proteome_model : The shipped one.
    predict_sites : Its scores as a table.

    Examples
    --------
    >>> import succpred as sp
    >>> model = ProteomeModel(sp.load_pretrained(), sp.load_protein_model())
    >>> model.predict_proba(sp.lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"})).shape
    (2, 2)
    """

    def __init__(
        self,
        site_model: Any,
        protein_model: Any,
        *,
        threshold: float = 0.2,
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

    @property
    def threshold_(self) -> float:
        """The probability from which `predict` calls a site."""
        return self.threshold

    @property
    def classes_(self) -> np.ndarray:
        """Unreported and reported."""
        return np.array([0, 1])

    def fit(self, X: Any, y: Any) -> Self:
        """Refuse, since the parts learn from different data and are given already fitted."""
        raise TypeError("A ProteomeModel joins fitted models. To score it, use FrozenEstimator.")

    def probabilities(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return each site's `probability`, and its `probability_if_modified`."""
        if not len(X):
            return pd.DataFrame(index=X.index, columns=_COLUMNS, dtype=float)
        owner = as_sites(X).owner
        site = scores_and_calls(self.site_model, X)[0]
        first_rows = np.unique(owner, return_index=True)[1]
        protein = scores_and_calls(self.protein_model, X.iloc[first_rows])[0][owner]
        probability = site * protein
        has_evidence = self.known is not None or self.abundance is not None
        if self.evidence_model is not None and has_evidence:
            probability = self.updated(probability, self.evidence(X, site, protein))
        return pd.DataFrame(np.column_stack([probability, site]), X.index, _COLUMNS)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        """Return the probability of each class."""
        probability = self.probabilities(X)["probability"].to_numpy()
        return np.column_stack([1 - probability, probability])

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Return 1 for the sites that reach the threshold."""
        return (self.predict_proba(X)[:, 1] >= self.threshold).astype(int)

    def evidence(self, X: pd.DataFrame, site: np.ndarray, protein: np.ndarray) -> np.ndarray:
        """Return the two probabilities, log10 of the abundance, and `KnownSiteEvidence`.

        What was not given is missing, as are the columns of a modification that `known` lacks.
        """
        ppm = np.full(len(X), np.nan)
        if (given := self.abundance) is not None:
            number, names = pd.factorize(X["protein"])
            found = [given.get(name, given.get(accession(str(name)), np.nan)) for name in names]
            ppm = np.array(found, dtype=float)[number]
        names = list(self.evidence_modifications)
        reports = np.full((len(X), 2 * len(names)), np.nan, dtype=np.float32)
        if self.known is not None:
            own = model_facts(self.site_model).modification
            encoder = KnownSiteEvidence(self.known, modification=own, modifications=names)
            is_held = np.isin(names, self.known.modifications).repeat(2)
            reports[:, is_held] = np.asarray(encoder.fit_transform(X))[:, is_held]
        columns = [site, protein, np.log10(ppm.clip(MIN_PPM)), reports]
        return np.column_stack(columns).astype(np.float32)

    def updated(self, probability: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        """Return the probabilities in the light of `evidence`, for the rows that have any."""
        change = self.evidence_model.booster_.predict(evidence, raw_score=True, num_threads=0)
        has_none = np.isnan(evidence[:, 2:]).all(axis=1)
        return np.where(has_none, probability, expit(logit(probability) + change))

    def __sklearn_is_fitted__(self) -> bool:
        return True


def checked_abundance(abundance: Any) -> dict[str, float]:
    """Return the parts per million by name and by accession, without the missing values."""
    if not isinstance(abundance, Mapping | pd.Series):
        raise TypeError(
            "abundance is a mapping or Series from each protein's name to its parts per million; "
            f"got {type(abundance).__name__}."
        )
    given = pd.Series(abundance if isinstance(abundance, pd.Series) else dict(abundance)).dropna()
    ppm = pd.to_numeric(given, errors="coerce").astype(float).rename(str)
    if wrong := [f"{name}: {v}" for name, v in given[~ppm.between(0, 1e6).to_numpy()].items()]:
        raise ValueError(
            f"abundance is in parts per million, from 0 to 1,000,000; got {first_few(wrong)}. "
            "Divide intensities, such as iBAQ, by their sum and multiply by a million."
        )
    if repeated := ppm.index[ppm.groupby(level=0).transform("nunique") > 1].unique().tolist():
        raise ValueError(f"abundance has several values for {first_few(repeated)}.")
    return ppm.rename(accession).to_dict() | ppm.to_dict()
