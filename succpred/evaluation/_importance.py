"""Permutation importance of each encoder of a fitted model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import check_random_state

from succpred.classifiers import underlying_model
from succpred.evaluation._leakage import unseen_rows
from succpred.models import positive_column, scores_and_predictions
from succpred.sites import (
    SitesLike,
    as_frame,
    as_sites,
    check_aligned,
    positive_mask,
    protein_groups,
)


def encoder_importances(
    model: Any, X: SitesLike, y: Any, *, n_repeats: int = 5, random_state: Any = 0
) -> pd.DataFrame:
    """Measure how far held-out AUROC and AUPRC fall when one encoder's features are shuffled.

    This is permutation importance, with all the columns of an encoder shuffled together. It works
    with any classifier. If two encoders carry the same information, the model can fall back on
    either, so both look less important. Proteins that the model was trained on are left out, with
    a warning.

    Read more in the [user guide](../evaluation.md#measure-each-encoders-importance).

    Parameters
    ----------
    model : fitted Pipeline
        A Pipeline with a union of encoders, as every `make_*` function builds, or a fitted
        hyperparameter search around one.
    X : site table or peptides
        Held-out sites.
    y : array-like of shape (n_sites,)
        The label of each site.
    n_repeats : int, default=5
        The number of times to shuffle each encoder's features.
    random_state : int, RandomState or None, default=0
        Seeds the shuffles.

    Returns
    -------
    DataFrame
        One row per encoder, the most important first. `auroc` and `auprc` are the mean decreases in
        those metrics, and `auroc_std` and `auprc_std` their standard deviations over the shuffles.

    References
    ----------
    Breiman 2001, doi:10.1023/A:1010933404324.
    """
    check_aligned(X, y)
    X, model = as_frame(X), underlying_model(model)
    steps = model.steps if isinstance(model, Pipeline) else []
    kinds = FeatureUnion | ColumnTransformer
    unions = [n for n, (_, step) in enumerate(steps, 1) if isinstance(step, kinds)]
    if not unions:
        raise TypeError(f"model must be a Pipeline with a union of encoders, not {model!r:.60}.")
    encode, rest = model[: unions[0]], model[unions[0] :]
    label = model.classes_[positive_column(model)]
    rows = unseen_rows({"model": [model]}, X, protein_groups(X, as_sites(X)), [])
    positive, features = positive_mask(y, label)[rows], encode.transform(X.iloc[rows])
    names = pd.Series(encode[-1].get_feature_names_out())

    def measure(values: np.ndarray) -> np.ndarray:
        table = pd.DataFrame(values, columns=names) if hasattr(features, "iloc") else values
        if hasattr(features, "iloc") and features.dtypes.nunique() > 1:
            table = table.astype(features.dtypes)
        scores = scores_and_predictions(rest, table, label)[0]
        return np.array(
            [roc_auc_score(positive, scores), average_precision_score(positive, scores)]
        )

    values = features.toarray() if hasattr(features, "toarray") else np.asarray(features)
    unshuffled, rng, found = measure(values), check_random_state(random_state), {}
    for encoder, columns in names.groupby(names.str.split("__").str[0]).indices.items():
        shuffled, decreases = values.copy(), []
        for _ in range(n_repeats):
            shuffled[:, columns] = values[np.ix_(rng.permutation(len(values)), columns)]
            decreases.append(unshuffled - measure(shuffled))
        found[encoder] = [*np.mean(decreases, axis=0), *np.std(decreases, axis=0)]
    table = pd.DataFrame(found, ["auroc", "auprc", "auroc_std", "auprc_std"]).T
    return table.rename_axis("encoder").sort_values("auroc", ascending=False)
