"""LightGBM, set up the one way that the library uses it."""

from typing import Any

from lightgbm import LGBMClassifier


def lightgbm_classifier(random_state: Any, **parameters: Any) -> LGBMClassifier:
    """Make a quiet classifier whose trees do not depend on the number of threads."""
    return LGBMClassifier(
        random_state=random_state,
        importance_type="gain",
        deterministic=True,
        force_col_wise=True,
        # 0 follows OpenMP's limit, which joblib and Dask set in each worker. None takes all cores.
        n_jobs=0,
        verbose=-1,
        **parameters,
    )
