"""Parameters that are set on a step only while it is being fitted.

These are the model's protease and modification, and folds by protein. The original values are
restored afterwards, so that `fit` leaves every parameter as the user set it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from sklearn.model_selection import GroupShuffleSplit

from succpred.splitting._folds import ProteinKFold, inner_folds, uses_groups
from succpred.stored import is_ours

SKLEARN_DEFAULT_FOLDS = 5


@contextmanager
def changed_parameters(estimator: Any, changes: dict[str, Any]) -> Iterator[None]:
    """Set parameters for the duration of a `with` block. Names are as in `set_params`."""
    originals = {name: getattr(*_owner_and_name(name, estimator)) for name in changes}
    try:
        for name, value in changes.items():
            setattr(*_owner_and_name(name, estimator), value)
        yield
    finally:
        for name, value in originals.items():
            owner, parameter = _owner_and_name(name, estimator)  # a worker may have returned a copy
            # A user's own encoder reads `protease` again in `transform`, so it keeps the new value.
            if parameter != "protease" or getattr(owner, "records_protease", False):
                setattr(owner, parameter, value)


def model_settings(step: Any, protease: str | None, modification: str | None) -> dict[str, Any]:
    """Return the parameter changes that pass the model's protease and modification into a step.

    Every nested estimator with a `protease` gets the model's. It is an error if the estimator
    already names a different one, other than the default, trypsin. An estimator whose
    `modification` is "auto" gets the model's too, because inside a ColumnTransformer it cannot see
    that column of X.
    """
    changes = {}
    if protease is not None:
        for name, owner in _owners_of("protease", step).items():
            if str(owner.protease or "trypsin").lower() not in ("trypsin", str(protease).lower()):
                raise ValueError(
                    f"The model's protease={protease!r} contradicts the encoder {owner!r}. Set it "
                    "only on the model, whose parameter is named sites__protease."
                )
            changes[name] = protease
    if modification is not None:
        for name, owner in _owners_of("modification", step).items():
            if owner.modification == "auto":
                changes[name] = modification
    return changes


def folds_by_protein(estimator: Any, X: Any, y: Any, groups: Any) -> dict[str, Any]:
    """Return the parameter changes that make another library's estimator split by protein.

    The estimator's own `cv` becomes a list of precomputed folds, which every library accepts. That
    cannot work for a nested estimator, which is fitted on only some of the rows. Its `cv` becomes a
    `ProteinKFold`, which needs metadata routing to receive the groups.
    """
    changes: dict[str, Any] = {}
    for name, cv in foreign_folds(estimator).items():
        if isinstance(cv, Integral):
            changes[name] = cv = ProteinKFold(int(cv))
        elif isinstance(cv, float):  # the fraction of rows in a single validation split
            seed = getattr(_owner_and_name(name, estimator)[0], "random_state", None)
            changes[name] = cv = GroupShuffleSplit(1, test_size=cv, random_state=seed)
        if name in ("cv", "final_estimator__cv") and uses_groups(cv):  # these see every row
            # With `identity`, the splitter derives the homology clusters from X itself.
            by = None if getattr(cv, "identity", None) else groups
            changes[name] = inner_folds(cv, X, y, by)[0]
    return changes


def foreign_folds(estimator: Any) -> dict[str, Any]:
    """Find the `cv` parameters of other libraries' estimators that accept a splitter, by name."""
    found = {}
    for name, owner in _owners_of("cv", estimator).items():
        if not is_ours(owner) and _takes_splitter(owner):
            is_default = owner.cv is None and type(owner).__module__.startswith("sklearn.")
            found[name] = SKLEARN_DEFAULT_FOLDS if is_default else owner.cv
    return found


def _owners_of(parameter: str, estimator: Any) -> dict[str, Any]:
    """Find the estimators, at any depth, that have this parameter, by its full `a__b` name.

    `get_params` does not look inside a `FrozenEstimator`, so frozen estimators are left unchanged.
    """
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    owners = {}
    for name in params:
        path, _, own = name.rpartition("__")
        owner = params.get(path) if path else estimator
        if own == parameter and parameter in getattr(owner, "__dict__", {}):
            owners[name] = owner
    return owners


def _owner_and_name(name: str, estimator: Any) -> tuple[Any, str]:
    path, _, parameter = name.rpartition("__")
    return estimator.get_params()[path] if path else estimator, parameter


def _takes_splitter(estimator: Any) -> bool:
    """Return whether `cv` may be a splitter. In scikit-learn 1.8, `TargetEncoder`'s may not."""
    constraints = getattr(estimator, "_parameter_constraints", {}).get("cv", "no_validation")
    return constraints == "no_validation" or "cv_object" in constraints
