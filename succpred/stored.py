"""The names under which pickles and model files know our classes.

They name only the package that exports a class, so its module is free to move. Released files hold
this module's name too, and the paths in `OLD_PATHS`.
"""

import copyreg
import inspect
import sys
from functools import partial
from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# What earlier formats name, and is no longer there: v1 has private modules, and v2 packages.
OLD_PATHS = {
    "classifiers": ["HeadStartClassifier"],
    "classifiers._head_start": ["HeadStartClassifier"],
    "encoders._disorder": ["Disorder"],
    "encoders._esm2_embedding": ["ESM2Embedding"],
    "encoders._one_hot_window": ["OneHotWindow"],
    "encoders._peptide_composition": ["PeptideComposition"],
    "encoders._protein_composition": ["ProteinComposition"],
    "encoders._protein_size": ["ProteinSize"],
    "encoders._pssm": ["PSSM"],
    "encoders._pssm_bigram": ["PSSMBigram"],
    "encoders._structure_bigram": ["StructureBigram"],
    "encoders._structure_window": ["StructureWindow"],
    "encoders._tryptic_context": ["TrypticContext"],
    "models": [
        "BalancedThresholdClassifier",
        "CalibratedThresholdClassifier",
        "Choice",
        "MatrixSVC",
        "NetworkClassifier",
        "PlattClassifier",
        "ProgressBayesSearchCV",
        "SearchProgress",
        "StoredTrees",
    ],
    "models._calibration": ["CalibratedThresholdClassifier"],
    "models._pretrained": ["StoredTrees"],
    "models._search": ["ProgressBayesSearchCV", "_Advance"],
    "selection._incremental": ["IncrementalFeatureSelector"],
    "sites": ["GroupedName"],
    "sites._carrying": ["GroupedName"],
    "trees": ["StableLGBMClassifier", "StoredTrees"],
}
_NEW_PACKAGES = {"models": "classifiers", "trees": "classifiers"}
_NEW_PLACES = {
    "_Advance": "classifiers:SearchProgress",
    "BalancedThresholdClassifier": "classifiers._migrations:FormerBalanced",
    "CalibratedThresholdClassifier": "classifiers._migrations:FormerCalibrated",
    "GroupedName": "sites._migrations:FormerGroupedName",
    "HeadStartClassifier": "models._former_transfer:FormerHeadStart",
    "NetworkClassifier": "classifiers._migrations:FormerNetwork",
    "PlattClassifier": "classifiers._migrations:FormerPlatt",
    "ProgressBayesSearchCV": "classifiers._migrations:FormerSearch",
    "StableLGBMClassifier": "classifiers._migrations:FormerTrees",
}


def publish(package: str) -> None:
    """Have pickles name a package for all that it exports, and lead its old paths there."""
    module = sys.modules[package]
    for member in (getattr(module, name) for name in module.__all__):
        if inspect.isclass(member) and member.__module__.startswith(f"{package}._"):
            copyreg.pickle(member, _reduced)  # a new `__module__` would hide its source
        elif inspect.isfunction(member) and member.__module__.startswith(f"{package}._"):
            member.__module__ = package
    keep_old_paths(package)


def keep_old_paths(package: str) -> None:
    """Let the old paths in this package be imported. Their classes are found when asked for."""
    for path in OLD_PATHS:
        if (name := f"succpred.{path}").partition("._")[0] == package:
            module = sys.modules.setdefault(name, ModuleType(name))
            vars(module)["__getattr__"] = partial(_moved, path)


def package_of(kind: type) -> str:
    """Name the package that exports one of our classes."""
    return kind.__module__.partition("._")[0]


def blank(package: str, name: str, *arguments: Any) -> Any:
    """Make the object that a pickle then fills."""
    kind = getattr(import_module(package), name)
    return kind.__new__(kind, *arguments)


def stored_pos_label(estimator: Any) -> Any:
    """Return the `pos_label` that one of our estimators was stored with, up to format v3."""
    if not is_ours(estimator) or not hasattr(estimator, "fit"):
        return None
    if "pos_label" in inspect.signature(type(estimator)).parameters:  # of a user's own subclass
        return None
    return vars(estimator).get("pos_label")


def forget_pos_label(estimator: Any) -> None:
    """Drop that label when the estimator is fitted again, since it spoke of the earlier y."""
    if stored_pos_label(estimator) is not None:
        del estimator.pos_label


def is_ours(instance: Any) -> bool:
    """Tell an instance of one of our classes, or of a subclass."""
    return any(kind.__module__.startswith("succpred.") for kind in type(instance).__mro__)


def _reduced(instance: Any) -> Any:
    _, (kind, *arguments), *state = instance.__reduce_ex__(2)
    return blank, (package_of(kind), kind.__name__, *arguments), *state


def _moved(path: str, name: str) -> Any:
    if name not in OLD_PATHS[path]:
        raise AttributeError(f"module 'succpred.{path}' has no attribute {name!r}")
    package = path.partition(".")[0]
    place = _NEW_PLACES.get(name, f"{_NEW_PACKAGES.get(package, package)}:{name}")
    return resolve_name(f"succpred.{place}")
