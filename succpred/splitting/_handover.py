"""Parameters that a step has only while it is fitted: the model's settings, and folds by protein.

They are put back afterwards, so that `fit` leaves every parameter as the user set it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from succpred.splitting._folds import ProteinKFold, inner_folds, uses_groups
from succpred.stored import is_ours

SKLEARN_DEFAULT_FOLDS = 5

Change = tuple[Any, str, Any]  # an estimator, the name of one of its parameters, and the new value


@contextmanager
def changed_parameters(changes: list[Change]) -> Iterator[None]:
    """Set these parameters within a `with` block."""
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in changes]
    try:
        for owner, name, value in changes:
            setattr(owner, name, value)
        yield
    finally:
        for owner, name, value in originals:
            # A user's own encoder reads its parameter whenever it encodes, so it has to stay.
            if name != "protease" or getattr(owner, "records_protease", False):
                setattr(owner, name, value)


def model_settings(step: Any, protease: str | None, modification: str | None) -> list[Change]:
    """List what gives the model's protease and modification to the parts of a step.

    A part takes the protease unless it names another one than trypsin, which is an error. It takes
    the modification if its parameter is "auto": a ColumnTransformer hides that column from it.
    """
    changes: list[Change] = []
    if protease is not None:
        for owner in _owners_of("protease", step):
            if str(owner.protease or "trypsin").lower() not in ("trypsin", str(protease).lower()):
                raise ValueError(
                    f"The model's protease={protease!r} contradicts the encoder {owner!r}. Set it "
                    "on the model alone, where its name is sites__protease."
                )
            changes.append((owner, "protease", protease))
    if modification is not None:
        for owner in _owners_of("modification", step):
            if owner.modification == "auto":
                changes.append((owner, "modification", modification))
    return changes


def folds_by_protein(estimator: Any, X: Any, y: Any, groups: Any) -> list[Change]:
    """List what makes a number as `cv` mean folds by protein in another library's estimator.

    The estimator itself gets ready-made folds, which any library takes. One inside it sees only
    some of the rows, so it gets a `ProteinKFold`, whose groups metadata routing has to bring.
    """
    changes: list[Change] = []
    for owner in _owners_of("cv", estimator):
        if is_ours(owner) or not _takes_splitter(owner):
            continue
        cv = owner.cv
        if cv is None and type(owner).__module__.startswith("sklearn."):
            cv = SKLEARN_DEFAULT_FOLDS
        if isinstance(cv, Integral):
            cv = ProteinKFold(int(cv))
        sees_every_row = owner is estimator or owner is vars(estimator).get("final_estimator")
        if sees_every_row and uses_groups(cv):
            # With `identity`, the splitter finds the families in X by itself.
            by = None if getattr(cv, "identity", None) else groups
            changes.append((owner, "cv", inner_folds(cv, X, y, by)[0]))
        elif cv is not owner.cv:
            changes.append((owner, "cv", cv))
    return changes


def _owners_of(parameter: str, estimator: Any) -> list[Any]:
    """List the estimator and those inside it that have this parameter. Frozen ones are left out."""
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    paths = [name.rpartition("__") for name in params]
    owners = [params.get(path) if path else estimator for path, _, own in paths if own == parameter]
    return [owner for owner in owners if parameter in getattr(owner, "__dict__", {})]


def _takes_splitter(estimator: Any) -> bool:
    """Ask the declared constraints: `TargetEncoder` of scikit-learn 1.8 takes only a number."""
    constraints = getattr(estimator, "_parameter_constraints", {}).get("cv", "no_validation")
    return constraints == "no_validation" or "cv_object" in constraints
