"""Parameters that a step has only while it is fitted: the model's settings, and folds by protein.

They are put back afterwards, so that `fit` leaves every parameter as the user set it.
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
    """Set these parameters, named as `set_params` names them, within a `with` block."""
    originals = {name: getattr(*_place_of(name, estimator)) for name in changes}
    try:
        for name, value in changes.items():
            setattr(*_place_of(name, estimator), value)
        yield
    finally:
        for name, value in originals.items():
            owner, parameter = _place_of(name, estimator)  # a worker may have returned a copy
            # A user's own encoder reads its parameter whenever it encodes, so it has to stay.
            if parameter != "protease" or getattr(owner, "records_protease", False):
                setattr(owner, parameter, value)


def model_settings(step: Any, protease: str | None, modification: str | None) -> dict[str, Any]:
    """Return the changes that give the model's protease and modification to the parts of a step.

    A part takes the protease unless it names another one than trypsin, which is an error. It takes
    the modification if its parameter is "auto": a ColumnTransformer hides that column from it.
    """
    changes = {}
    if protease is not None:
        for name, owner in _owners_of("protease", step).items():
            if str(owner.protease or "trypsin").lower() not in ("trypsin", str(protease).lower()):
                raise ValueError(
                    f"The model's protease={protease!r} contradicts the encoder {owner!r}. Set it "
                    "on the model alone, where its name is sites__protease."
                )
            changes[name] = protease
    if modification is not None:
        for name, owner in _owners_of("modification", step).items():
            if owner.modification == "auto":
                changes[name] = modification
    return changes


def folds_by_protein(estimator: Any, X: Any, y: Any, groups: Any) -> dict[str, Any]:
    """Return the changes that make a number as `cv` mean folds by protein in another library.

    The estimator itself gets ready-made folds, which any library takes. One inside it sees only
    some of the rows, so it gets a `ProteinKFold`, whose groups metadata routing has to bring.
    """
    changes: dict[str, Any] = {}
    for name, cv in foreign_folds(estimator).items():
        if isinstance(cv, Integral):
            changes[name] = cv = ProteinKFold(int(cv))
        elif isinstance(cv, float):  # the share of the rows to hold out once
            seed = getattr(_place_of(name, estimator)[0], "random_state", None)
            changes[name] = cv = GroupShuffleSplit(1, test_size=cv, random_state=seed)
        if name in ("cv", "final_estimator__cv") and uses_groups(cv):  # these see every row
            # With `identity`, the splitter finds the families in X by itself.
            by = None if getattr(cv, "identity", None) else groups
            changes[name] = inner_folds(cv, X, y, by)[0]
    return changes


def foreign_folds(estimator: Any) -> dict[str, Any]:
    """Return by name the `cv` of each of another library's estimators that can take a splitter."""
    found = {}
    for name, owner in _owners_of("cv", estimator).items():
        if not is_ours(owner) and _takes_splitter(owner):
            is_default = owner.cv is None and type(owner).__module__.startswith("sklearn.")
            found[name] = SKLEARN_DEFAULT_FOLDS if is_default else owner.cv
    return found


def _owners_of(parameter: str, estimator: Any) -> dict[str, Any]:
    """Find this parameter at any depth, and return its owners by its full name.

    `get_params` does not look inside a `FrozenEstimator`, so what is frozen is left alone.
    """
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    owners = {}
    for name in params:
        path, _, own = name.rpartition("__")
        owner = params.get(path) if path else estimator
        if own == parameter and parameter in getattr(owner, "__dict__", {}):
            owners[name] = owner
    return owners


def _place_of(name: str, estimator: Any) -> tuple[Any, str]:
    path, _, parameter = name.rpartition("__")
    return estimator.get_params()[path] if path else estimator, parameter


def _takes_splitter(estimator: Any) -> bool:
    """Ask the declared constraints: `TargetEncoder` of scikit-learn 1.8 takes only a number."""
    constraints = getattr(estimator, "_parameter_constraints", {}).get("cv", "no_validation")
    return constraints == "no_validation" or "cv_object" in constraints
