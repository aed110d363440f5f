"""Why a site scored as it did, and what a model leans on."""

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

BLOCK_ROWS = 2000  # the network's intermediate arrays take about 20 kB a row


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
    modification : str
        What the model predicts.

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

    The sites are explained in blocks, so little memory is needed beyond the result: about 3 kB a
    site for the shipped model.

    Parameters
    ----------
    X : site table or peptides
        The lysines.
    model : fitted Pipeline, default=None
        One that ends in LightGBM or a `NetworkClassifier`, bare, tuned or calibrated. By default
        the shipped site model. Of a `ProteomeModel` it takes the site model, so the score that
        is explained is `probability_if_modified`.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> explanation = explain_sites(lysine_sites({"A": "MSVIKMTDLDLAGKRVFIR"}))
    >>> explanation.residues.loc[0, -2:2].tolist()
    ['V', 'I', 'K', 'M', 'T']
    """
    model = load_pretrained() if model is None else site_model_of(model)
    sites, about = as_sites(X), _feature_parts(model)
    encoder, encoders = pd.factorize(about["encoder"])
    offsets = np.unique(about["offset"].dropna().to_numpy(dtype=int))
    in_encoder = encoder[:, None] == np.arange(len(encoders))
    at_offset = about["offset"].to_numpy(float, na_value=np.nan)[:, None] == offsets

    values, base = np.empty((len(sites), len(about))), np.nan
    for rows, _ in sites.blocks(BLOCK_ROWS):
        block = take_rows(X, np.arange(len(sites))[rows])
        values[rows], base = _contributions(model, block)

    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    return Explanation(
        base=base,
        by_feature=pd.DataFrame(values, index, about.index, copy=False),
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
    """Return each feature's share of what a model has learned.

    Parameters
    ----------
    model : fitted Pipeline
        One that ends in LightGBM or a `NetworkClassifier`, bare, tuned or calibrated. Of a
        `ProteomeModel` it takes the site model.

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
    model = site_model_of(model)
    if hasattr(scorer := _scorer(model), "contributions"):
        gain = scorer.feature_importances_
    else:
        gain = scorer.booster_.feature_importance("gain")
    return _feature_parts(model).assign(importance=gain / (gain.sum() or 1))


def _contributions(model: Any, X: SitesLike) -> tuple[np.ndarray, float]:
    """Return the features' shares of the model's own log-odds, and the base that they add to.

    Whatever is wrapped around the scorer, such as a calibration, is run as it is, on a stand-in
    that answers for the scorer. The shares are then stretched to fit, as DeepLIFT does.
    """
    scorer, column = _scorer(model), positive_column(model)
    stand_in, seen = copy(scorer), []

    def log_odds(answer: Callable[[Any], np.ndarray], X: SitesLike) -> np.ndarray:
        def predict_proba(rows: Any) -> np.ndarray:  # scikit-learn goes by a method's name
            return expit(np.outer(answer(rows), [-1, 1]))

        def decision_function(rows: Any) -> np.ndarray:
            return answer(rows)

        for method in (predict_proba, decision_function):
            if hasattr(scorer, method.__name__):
                setattr(stand_in, method.__name__, method)
        probability = deepcopy(model, {id(scorer): stand_in}).predict_proba(X)[:, column]
        return logit(probability.clip(1e-12, 1 - 1e-12))

    def explained(features: Any) -> np.ndarray:
        if hasattr(scorer, "contributions"):
            seen.append(scorer.contributions(features))
        else:
            seen.append(scorer.booster_.predict(features, pred_contrib=True, num_threads=0))
        return seen[-1].sum(axis=1)

    total, shares = log_odds(explained, X), seen[-1][:, :-1]
    base = log_odds(lambda _: seen[-1][:1, -1], take_rows(X, np.arange(1))).item()
    change = shares.sum(axis=1)
    stretch = np.divide(total - base, change, out=np.zeros(len(change)), where=change != 0)
    return shares * stretch[:, None], base


def _scorer(model: Any) -> Any:
    """Find the one set of trees, or the network, that the features of a Pipeline go to."""
    steps = [
        step for part in walk_estimators(model) if isinstance(part, Pipeline) for step in part[:-1]
    ]
    upstream = set(map(id, walk_estimators(steps)))  # such as the trees inside a selector
    found = {
        id(part): part
        for part in map(underlying_model, walk_estimators(model))
        if id(part) not in upstream
    }
    scorers = [p for p in found.values() if hasattr(p, "booster_") or hasattr(p, "contributions")]
    if not steps or len(scorers) != 1:
        raise TypeError(
            "This needs a fitted Pipeline that ends in LightGBM or a NetworkClassifier, "
            f"not {model!r:.60}."
        )
    return scorers[0]


def _feature_parts(model: Any) -> pd.DataFrame:
    names = None
    while inside := sub_estimators(model):
        for step in inside[:-1] if isinstance(model, Pipeline) else []:
            if hasattr(step, "transform"):
                names = step.get_feature_names_out(names)
        model = inside[-1] if isinstance(model, Pipeline) else inside[0]
    text = pd.Series(names, index=names)
    offsets = text.str.extract(r"_([+-]\d+)(?:_|$)", expand=False).astype(float)
    # A union names its columns `encoder__feature`; a lone encoder starts them with its own name.
    encoders = text.str.split("__" if text.str.contains("__").all() else "_").str[0]
    return pd.DataFrame({"encoder": encoders, "offset": offsets.astype("Int64")})
