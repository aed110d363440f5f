"""The LightGBM classifiers and default settings that all of succpred's models share."""

from typing import Any, ClassVar, Self

import numpy as np
from lightgbm import Booster, LGBMClassifier
from sklearn.utils import check_array, column_or_1d

from succpred.runtime import check_lightgbm_parameters
from succpred.sites import checked_weights, is_table, row_keys, take_rows


class StableLGBMClassifier(LGBMClassifier):
    """`LGBMClassifier` whose fit depends on neither the order of the rows nor the number of cores.

    It takes the same parameters as `LGBMClassifier`, and rejects misspelt ones.
    """

    __metadata_request__fit: ClassVar = {"sample_weight": True}

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Self:  # type: ignore[override]
        """Sort the rows by their content, so that their given order does not matter, and fit.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            The training features.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each row. The weights are scaled to a mean of 1.
        **options
            Further arguments of `LGBMClassifier.fit`. An `init_score` is sorted with the rows.

        Returns
        -------
        self
            The fitted classifier.
        """
        check_lightgbm_parameters(self, self.get_params())
        y, sample_weight = column_or_1d(y, warn=True), checked_weights(sample_weight, X, y)
        if not is_table(X):
            X = check_array(X, accept_sparse="csr", ensure_all_finite=False)
        order = np.lexsort([np.unique(y, return_inverse=True)[1], row_keys(X)])
        for name, values in {"sample_weight": sample_weight, **options}.items():
            if name in ("sample_weight", "init_score") and values is not None:
                options[name] = np.asarray(values)[order]
        n_jobs = self.n_jobs
        if "goss" in (self.boosting_type, getattr(self, "data_sample_strategy", None)):
            self.set_params(n_jobs=1)  # each thread of GOSS samples its own block of the rows
        try:
            super().fit(take_rows(X, order), y[order], **options)
        finally:
            self.set_params(n_jobs=n_jobs)
        return self


class StoredTrees:
    """The trees of a fitted `LGBMClassifier` that was loaded from a model file.

    It can predict, but cannot be fitted. `LGBMClassifier` itself has no public way to load trees.
    """

    def __init__(self, booster: Booster) -> None:
        self.booster_ = booster

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities of the two classes, with shape (n_samples, 2)."""
        # An array is much faster, but categorical columns must stay in a DataFrame.
        if all(isinstance(kind, np.dtype) for kind in getattr(X, "dtypes", [])):
            X = np.ascontiguousarray(X)
        probability = np.asarray(self.booster_.predict(X, num_threads=0))
        return np.column_stack([1 - probability, probability])


def lightgbm_classifier(random_state: Any, **parameters: Any) -> StableLGBMClassifier:
    """Make a LightGBM classifier that logs nothing, and gives the same trees with any threads."""
    return StableLGBMClassifier(
        random_state=random_state,
        importance_type="gain",
        deterministic=True,
        force_col_wise=True,
        # 0 follows OpenMP's limit, which joblib and Dask set in each worker. None takes all cores.
        n_jobs=0,
        verbose=-1,
        **parameters,
    )


def regularised_trees(random_state: Any, **parameters: Any) -> StableLGBMClassifier:
    """Make a strongly regularised LightGBM classifier with a low learning rate.

    succpred's own models share these defaults, and differ mainly in their trees' number and size.
    """
    defaults = {
        "learning_rate": 0.03,
        "min_child_samples": 40,
        "reg_lambda": 10,
        "max_bin": 63,
        "colsample_bytree": 0.2,
    }
    return lightgbm_classifier(random_state, **defaults | parameters)
