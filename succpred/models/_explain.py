"""Explaining a model: the contributions to each site's score, and overall feature importances."""

from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.pipeline import Pipeline

from succpred.classifiers import sub_estimators, underlying_model, walk_estimators
from succpred.models._facts import model_facts
from succpred.models._pretrained import load_pretrained
from succpred.models._proteome import site_model_of
from succpred.models._response import positive_column
from succpred.sites import Sites, SitesLike, as_sites, take_rows

BLOCK_ROWS = 2000  # the network's intermediate arrays take feature_table 20 kB a row


@dataclass(frozen=True)
class Explanation:
    """Each feature's contribution to each site's log-odds, as returned by `explain_sites`.

    The contributions are SHAP values for gradient-boosted trees, and DeepLIFT values for a neural
    network. Every table has one row for each site.

    Read more in the [user guide](../predicting.md#why-a-site-scored-as-it-did).

    Attributes
    ----------
    base : float
        The log-odds of a typical site. Adding the sum of a row of `by_feature` or `by_encoder`
        gives the log-odds of that site's probability.
    by_feature : DataFrame of shape (n_sites, n_features)
        The contribution of each feature.
    by_encoder : DataFrame of shape (n_sites, n_encoders)
        The contributions, summed over each encoder's features.
    by_residue : DataFrame of shape (n_sites, n_offsets)
        A column for each offset from the lysine, which sums the features of that one residue.
        Features of several residues, of the peptide or of the protein are not included.
    residues : DataFrame of shape (n_sites, n_offsets)
        The amino acid at each of those offsets.
    modification : str
        The modification that the model predicts.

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
    modification: str = ""


def explain_sites(X: SitesLike, model: Any = None) -> Explanation:
    """Split each site's score into contributions by feature, by encoder and by residue.

    The sites are processed in blocks, so little memory is needed beyond the result. For the
    pretrained model, the result takes about 3 kB for each site.

    Read more in the [user guide](../predicting.md#why-a-site-scored-as-it-did).

    Parameters
    ----------
    X : site table or peptides
        The lysines to explain.
    model : fitted Pipeline, default=None
        A model that ends in LightGBM or a `NetworkClassifier`, which may be inside a search or a
        calibration. By default the pretrained site model. For a `ProteomeModel`, its site model is
        used, so the score that is explained is `probability_if_modified`.

    Returns
    -------
    Explanation
        The contributions, in log-odds.

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> explanation = explain_sites(lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"}))
    >>> explanation.residues.loc[0, -2:2].tolist()
    ['V', 'I', 'K', 'M', 'T']
    """
    model = load_pretrained() if model is None else site_model_of(model)
    sites, feature_table = as_sites(X), _feature_table(model)
    encoder, encoders = pd.factorize(feature_table["encoder"])
    offsets = np.unique(feature_table["offset"].dropna().to_numpy(dtype=int))
    in_encoder = encoder[:, None] == np.arange(len(encoders))
    at_offset = feature_table["offset"].to_numpy(float, na_value=np.nan)[:, None] == offsets

    values, base = np.empty((len(sites), len(feature_table))), np.nan
    for rows, _ in sites.blocks(BLOCK_ROWS):
        block = take_rows(X, np.arange(len(sites))[rows])
        values[rows], base = _contributions(model, block)

    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    return Explanation(
        base=base,
        by_feature=pd.DataFrame(values, index, feature_table.index, copy=False),
        by_encoder=pd.DataFrame(values @ in_encoder, index, encoders.rename("encoder"), copy=False),
        by_residue=pd.DataFrame(values @ at_offset, index, offsets, copy=False),
        residues=pd.DataFrame(_residues_at(sites, offsets), index),
        modification=model_facts(model).modification,
    )


def _residues_at(sites: Sites, offsets: np.ndarray) -> dict[int, Any]:
    """Return a column of letters for each offset from the lysine."""
    flank = int(np.abs(offsets).max(initial=0))
    text = "".join(sites.peptides(flank))
    return {at: pd.array(list(text[at + flank :: 2 * flank + 1]), dtype=str) for at in offsets}


def feature_importances(model: Any) -> pd.DataFrame:
    """Return each feature's overall importance in a fitted model.

    Read more in the [user guide](../predicting.md#why-a-site-scored-as-it-did).

    Parameters
    ----------
    model : fitted Pipeline
        A model that ends in LightGBM or a `NetworkClassifier`, which may be inside a search or a
        calibration. For a `ProteomeModel`, its site model is used.

    Returns
    -------
    DataFrame
        A row for each feature, with its `encoder`, its `offset` from the lysine if it describes one
        residue, and its `importance`. The importances add up to 1. They are proportional to
        LightGBM's gain or, for a network or `make_transfer`, to the mean absolute contribution.

    See Also
    --------
    explain_sites : The contributions to single sites.

    Examples
    --------
    >>> import succpred as sp
    >>> round(float(feature_importances(sp.load_pretrained())["importance"].sum()), 6)
    1.0
    """
    model = site_model_of(model)
    if hasattr(classifier := _final_classifier(model), "contributions"):
        gain = classifier.feature_importances_
    else:
        gain = classifier.booster_.feature_importance("gain")
    return _feature_table(model).assign(importance=gain / (gain.sum() or 1))


def _contributions(model: Any, X: SitesLike) -> tuple[np.ndarray, float]:
    """Return the features' contributions to the whole model's log-odds, and the base value.

    LightGBM and the network explain only their own output, which a wrapper such as a calibration
    then changes. To support any wrapper, a copy of the model is run in which a proxy replaces the
    final classifier. The first run records the classifier's contributions, and gives the model's
    log-odds. In the second, the proxy returns the classifier's base value, which gives the model's
    base value. Each site's contributions are then scaled to add up to the difference between the
    two, as in DeepLIFT's rescale rule.
    """
    classifier, column = _final_classifier(model), positive_column(model)
    proxy, recorded = copy(classifier), []

    def log_odds(answer: Callable[[Any], np.ndarray], X: SitesLike) -> np.ndarray:
        def predict_proba(rows: Any) -> np.ndarray:  # scikit-learn reads the method's name
            return expit(np.outer(answer(rows), [-1, 1]))

        def decision_function(rows: Any) -> np.ndarray:
            return answer(rows)

        for method in (predict_proba, decision_function):
            if hasattr(classifier, method.__name__):
                setattr(proxy, method.__name__, method)
        probability = deepcopy(model, {id(classifier): proxy}).predict_proba(X)[:, column]
        return logit(probability.clip(1e-12, 1 - 1e-12))

    def explained(features: Any) -> np.ndarray:
        if hasattr(classifier, "contributions"):
            recorded.append(classifier.contributions(features))
        else:
            recorded.append(classifier.booster_.predict(features, pred_contrib=True, num_threads=0))
        return recorded[-1].sum(axis=1)

    total, contributions = log_odds(explained, X), recorded[-1][:, :-1]
    base = log_odds(lambda _: recorded[-1][:1, -1], take_rows(X, np.arange(1))).item()
    change = contributions.sum(axis=1)
    scale = np.divide(total - base, change, out=np.zeros(len(change)), where=change != 0)
    return contributions * scale[:, None], base


def _final_classifier(model: Any) -> Any:
    """Find the one LightGBM model or network that receives a Pipeline's features."""
    estimators = list(walk_estimators(model))
    steps = [step for part in estimators if isinstance(part, Pipeline) for step in part[:-1]]
    upstream = set(map(id, walk_estimators(steps)))  # such as LightGBM inside a selector
    found = {id(p): p for p in map(underlying_model, estimators) if id(p) not in upstream}
    classifiers = [
        p for p in found.values() if hasattr(p, "booster_") or hasattr(p, "contributions")
    ]
    if not steps or len(classifiers) != 1:
        raise TypeError(
            "model must be a fitted Pipeline that ends in LightGBM or a NetworkClassifier, "
            f"not {model!r:.60}."
        )
    return classifiers[0]


def _feature_table(model: Any) -> pd.DataFrame:
    """Return the encoder of each feature that reaches the classifier, and its residue's offset."""
    names = None
    while inside := sub_estimators(model):
        for step in inside[:-1] if isinstance(model, Pipeline) else []:
            if hasattr(step, "transform"):
                names = step.get_feature_names_out(names)
        model = inside[-1] if isinstance(model, Pipeline) else inside[0]
    text = pd.Series(names, index=names)
    offsets = text.str.extract(r"_([+-]\d+)(?:_|$)", expand=False).astype(float)
    # A union names its columns `encoder__feature`. A single encoder's names begin with `encoder_`.
    encoders = text.str.split("__" if text.str.contains("__").all() else "_").str[0]
    return pd.DataFrame({"encoder": encoders, "offset": offsets.astype("Int64")})
