"""Why a site scored as it did, and what a model leans on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from succpred.models._calibration import CalibratedThresholdClassifier
from succpred.models._predict import shipped_site_model
from succpred.models._response import last_step, positive_column
from succpred.sites import SitesLike, as_sites


@dataclass(frozen=True)
class Explanation:
    """LightGBM's SHAP values, in log-odds, with a row per site.

    Attributes
    ----------
    base : float
        The log-odds of an average site. With a row of `by_feature` or `by_encoder`, it adds up to
        the log-odds of that site's probability.
    by_feature, by_encoder : DataFrame
    by_residue : DataFrame
        A column for each offset from the lysine, summing the features tied to that one residue.
        Features of a stretch, the peptide or the protein are not in it.
    residues : DataFrame
        The residue at each of those offsets.
    """

    base: float
    by_feature: pd.DataFrame
    by_encoder: pd.DataFrame
    by_residue: pd.DataFrame
    residues: pd.DataFrame


def explain_sites(X: SitesLike, model: Any = None) -> Explanation:
    """Split each site's score into contributions by feature, by encoder and by residue.

    Parameters
    ----------
    X : site table or peptides
    model : fitted Pipeline, optional
        One that ends in LightGBM, bare, tuned or calibrated. By default the shipped site model.

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> explanation = explain_sites(lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"}))
    >>> explanation.residues.loc[0, -2:2].tolist()
    ['V', 'I', 'K', 'M', 'T']
    """
    model = shipped_site_model() if model is None else model
    classifier, features = last_step(model, X)
    slope, intercept = 1.0, 0.0
    if isinstance(classifier, CalibratedThresholdClassifier):
        slope, intercept = classifier.slope_, classifier.intercept_
    sign = 1 if positive_column(model) else -1
    values = _booster(model).predict(np.asarray(features), pred_contrib=True, num_threads=0)
    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    parts = _feature_parts(model)
    by_feature = pd.DataFrame(sign * slope * values[:, :-1], index, parts.index)
    by_residue = by_feature.T.groupby(parts["offset"]).sum().T
    offsets = by_residue.columns.to_numpy(dtype=int)
    flank = int(np.abs(offsets).max(initial=0))
    letters = np.array([list(peptide) for peptide in as_sites(X).peptides(flank)])
    return Explanation(
        base=float(sign * (slope * values[0, -1] + intercept)),
        by_feature=by_feature,
        by_encoder=by_feature.T.groupby(parts["encoder"], sort=False).sum().T,
        by_residue=by_residue.set_axis(offsets, axis=1),
        residues=pd.DataFrame(letters[:, offsets + flank], index, offsets),
    )


def feature_importances(model: Any) -> pd.DataFrame:
    """Return each feature's share of LightGBM's gain, with its encoder and offset, if it has one.

    Parameters
    ----------
    model : fitted Pipeline
        One that ends in LightGBM, bare, tuned or calibrated.
    """
    gain = _booster(model).feature_importance("gain")
    return _feature_parts(model).assign(importance=gain / (gain.sum() or 1))


def _booster(model: Any) -> Any:
    classifier = model[-1]
    for wrapped in ("best_estimator_", "estimator_"):
        classifier = getattr(classifier, wrapped, classifier)
    if not hasattr(classifier, "booster_"):
        raise TypeError(
            f"This needs a fitted Pipeline that ends in LightGBM, not {classifier!r:.60}."
        )
    return classifier.booster_


def _feature_parts(model: Any) -> pd.DataFrame:
    names = None
    for _, step in model.steps[:-1]:
        if hasattr(step, "transform"):
            names = step.get_feature_names_out(names)
    text = pd.Series(names, index=names)
    offsets = text.str.extract(r"_([+-]\d+)(?:_|$)", expand=False).astype(float)
    # A union names its columns `encoder__feature`; a lone encoder starts them with its own name.
    encoders = text.str.split("__" if text.str.contains("__").all() else "_").str[0]
    return pd.DataFrame({"encoder": encoders, "offset": offsets.astype("Int64")})
