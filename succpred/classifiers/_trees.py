"""LightGBM, set up the one way that the library uses it."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from lightgbm import Booster, LGBMClassifier
from sklearn.utils import check_array, column_or_1d

from succpred.runtime import check_lightgbm_parameters
from succpred.sites import checked_weights, is_table, row_keys, take_rows

# The main names of what LightGBM lets one tune, beside the arguments of LGBMClassifier.
TUNABLE = frozenset(
    """bagging_fraction bagging_freq bagging_seed bin_construct_sample_cnt boost_from_average
    boosting cat_l2 cat_smooth cegb_penalty_split cegb_tradeoff data_sample_strategy drop_rate
    enable_bundle extra_seed extra_trees feature_fraction feature_fraction_bynode
    feature_fraction_seed feature_pre_filter interaction_constraints is_unbalance lambda_l1
    lambda_l2 linear_lambda linear_tree max_bin max_cat_threshold max_cat_to_onehot max_delta_step
    max_drop min_data_in_bin min_data_in_leaf min_data_per_group min_gain_to_split
    min_sum_hessian_in_leaf monotone_constraints monotone_constraints_method monotone_penalty
    neg_bagging_fraction num_grad_quant_bins num_iterations other_rate path_smooth
    pos_bagging_fraction scale_pos_weight seed sigmoid skip_drop top_rate uniform_drop use_missing
    use_quantized_grad xgboost_dart_mode zero_as_missing""".split()  # noqa: SIM905
)


class StableLGBMClassifier(LGBMClassifier):
    """`LGBMClassifier` whose trees depend on neither the order of the rows nor the cores."""

    __metadata_request__fit: ClassVar = {"sample_weight": True}

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Self:  # type: ignore[override]
        """Fit on the rows in an order of their own."""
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
            self.set_params(n_jobs=1)  # GOSS samples within each thread's share of the rows
        try:
            super().fit(take_rows(X, order), y[order], **options)
        finally:
            self.set_params(n_jobs=n_jobs)
        return self


class StoredTrees:
    """The scoring half of an `LGBMClassifier`, which has no public way to load from text."""

    def __init__(self, booster: Booster) -> None:
        self.booster_ = booster

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each of two classes."""
        # A matrix is far faster, but only a table has the codes of its categories.
        if all(isinstance(kind, np.dtype) for kind in getattr(X, "dtypes", [])):
            X = np.ascontiguousarray(X)
        probability = np.asarray(self.booster_.predict(X, num_threads=0))
        return np.column_stack([1 - probability, probability])


def lightgbm_classifier(random_state: Any, **parameters: Any) -> StableLGBMClassifier:
    """Make a quiet classifier whose trees do not depend on the number of threads."""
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
    """Make the slow-learning trees of our own models, which differ mostly in number and size."""
    defaults = {
        "learning_rate": 0.03,
        "min_child_samples": 40,
        "reg_lambda": 10,
        "max_bin": 63,
        "colsample_bytree": 0.2,
    }
    return lightgbm_classifier(random_state, **defaults | parameters)


def check_lightgbm_names(names: Iterable[str]) -> None:
    """Refuse a misspelt parameter, which a quiet LightGBM would ignore for the whole search."""
    if unknown := sorted(set(names) - TUNABLE - set(LGBMClassifier().get_params())):
        raise ValueError(f"LightGBM has no parameter to tune whose main name is {unknown[0]!r}.")
