"""Why a site scored as it did, and what a model leans on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from succpred.classifiers import CalibratedThresholdClassifier, NetworkClassifier
from succpred.models._facts import parts
from succpred.models._pretrained import load_pretrained
from succpred.models._response import last_step, positive_column
from succpred.sites import SitesLike, as_sites


@dataclass(frozen=True)
class Explanation:
    """Contributions in log-odds, with a row per site: SHAP values of trees, DeepLIFT of a network.

    Attributes
    ----------
    base : float
        The log-odds of a typical site. With a row of `by_feature` or `by_encoder`, it adds up to
        the log-odds of that site's probability.
    by_feature, by_encoder : DataFrame
    by_residue : DataFrame
        A column for each offset from the lysine, summing the features tied to that one residue.
        Features of a stretch, the peptide or the protein are not in it.
    residues : DataFrame
        The residue at each of those offsets.

    See Also
    --------
    explain_sites : Returns this.

    Examples
    --------
    >>> import succpred as sp
    >>> sp.explain_sites(sp.lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"})).by_residue.shape
    (2, 21)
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
        The lysines.
    model : fitted Pipeline, default=None
        One that ends in LightGBM or a `NetworkClassifier`, bare, tuned or calibrated. By default
        the shipped site model, whose score is `probability_if_modified`.

    Returns
    -------
    Explanation

    See Also
    --------
    feature_importances : What a model leans on over all its training sites.

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> explanation = explain_sites(lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"}))
    >>> explanation.residues.loc[0, -2:2].tolist()
    ['V', 'I', 'K', 'M', 'T']
    """
    model = _pipeline(load_pretrained() if model is None else model)
    classifier, features = last_step(model, X)
    slope, intercept = 1.0, 0.0
    if isinstance(classifier, CalibratedThresholdClassifier):
        slope, intercept = classifier.slope_, classifier.intercept_
    sign = 1 if positive_column(model) else -1
    if isinstance(scorer := _scorers(model)[0], NetworkClassifier):
        values = scorer.contributions(features)
    else:
        values = scorer.booster_.predict(np.asarray(features), pred_contrib=True, num_threads=0)
    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    about = _feature_parts(model)
    by_feature = pd.DataFrame(sign * slope * values[:, :-1], index, about.index)
    by_residue = by_feature.T.groupby(about["offset"]).sum().T
    offsets = by_residue.columns.to_numpy(dtype=int)
    flank = int(np.abs(offsets).max(initial=0))
    letters = np.array([list(peptide) for peptide in as_sites(X).peptides(flank)])
    return Explanation(
        base=float(sign * (slope * values[0, -1] + intercept)),
        by_feature=by_feature,
        by_encoder=by_feature.T.groupby(about["encoder"], sort=False).sum().T,
        by_residue=by_residue.set_axis(offsets, axis=1),
        residues=pd.DataFrame(letters[:, offsets + flank], index, offsets),
    )


def feature_importances(model: Any) -> pd.DataFrame:
    """Return each feature's share of what a model has learned.

    Parameters
    ----------
    model : fitted Pipeline
        One that ends in LightGBM or a `NetworkClassifier`, bare, tuned or calibrated.

    Returns
    -------
    DataFrame
        A row per feature: its `encoder`, its `offset` if it has one, and its `importance`. That is
        its share of LightGBM's gain, or of the size of a network's contributions.

    See Also
    --------
    explain_sites : The contributions to single sites.

    Examples
    --------
    >>> import succpred as sp
    >>> round(float(feature_importances(sp.load_pretrained())["importance"].sum()), 6)
    1.0
    """
    model = _pipeline(model)
    if isinstance(scorer := _scorers(model)[0], NetworkClassifier):
        gain = scorer.feature_importances_
    else:
        gain = scorer.booster_.feature_importance("gain")
    return _feature_parts(model).assign(importance=gain / (gain.sum() or 1))


def _pipeline(model: Any) -> Pipeline:
    """Find the one Pipeline of encoders inside a search, calibration or other wrapper."""
    pipelines = [part for part in parts(model) if isinstance(part, Pipeline)]
    if not pipelines or len(_scorers(model)) != 1:
        raise TypeError(
            "This needs a fitted Pipeline that ends in LightGBM or a NetworkClassifier, "
            f"not {model!r:.60}."
        )
    return pipelines[0]


def _scorers(model: Any) -> list[Any]:
    return [p for p in parts(model) if hasattr(p, "booster_") or isinstance(p, NetworkClassifier)]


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
