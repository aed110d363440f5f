"""The import paths that pickles and model files use for our classes.

A pickle normally records the module that defines each class, so moving the class would break every
stored model. Our pickles and model files record only the package that exports it, such as
`succpred.encoders`. Paths that earlier releases recorded and that no longer exist are listed in
`OLD_PATHS`, and are redirected. Released pickles also refer to `succpred.stored.blank`, so neither
this module nor that function may be renamed.
"""

import copyreg
import inspect
import sys
from functools import partial
from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# Paths in earlier formats that no longer exist. v1 recorded private modules, and v2 packages.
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
_NEW_PATHS = {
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
    """Make pickles record the package as the path of its exports, and redirect its old paths."""
    module = sys.modules[package]
    for export in (getattr(module, name) for name in module.__all__):
        if inspect.isclass(export) and export.__module__.startswith(f"{package}._"):
            # Changing a class's `__module__` instead would break `inspect.getsource`.
            copyreg.pickle(export, _reduce_by_package)
        elif inspect.isfunction(export) and export.__module__.startswith(f"{package}._"):
            export.__module__ = package
    keep_old_paths(package)


def keep_old_paths(package: str) -> None:
    """Make this package's old paths importable. Each class is looked up on first access."""
    for path in OLD_PATHS:
        if (name := f"succpred.{path}").partition("._")[0] == package:
            module = sys.modules.setdefault(name, ModuleType(name))
            vars(module)["__getattr__"] = partial(_moved_class, path)


def package_of(kind: type) -> str:
    """Return the name of the package that exports one of our classes."""
    return kind.__module__.partition("._")[0]


def blank(package: str, name: str, *arguments: Any) -> Any:
    """Create an uninitialised instance, whose state the unpickler then restores."""
    kind = getattr(import_module(package), name)
    return kind.__new__(kind, *arguments)


def stored_pos_label(estimator: Any) -> Any:
    """Return the `pos_label` that one of our estimators was stored with, up to format v3."""
    label = vars(estimator).get("pos_label")
    if label is None or not is_ours(estimator) or not hasattr(estimator, "fit"):
        return None
    is_parameter = "pos_label" in inspect.signature(type(estimator)).parameters
    return None if is_parameter else label  # as it may be of a user's own subclass


def forget_pos_label(estimator: Any) -> None:
    """Remove a stored `pos_label` when the estimator is refitted, since it described the old y."""
    if stored_pos_label(estimator) is not None:
        del estimator.pos_label


def is_ours(instance: Any) -> bool:
    """Return whether this is an instance of one of succpred's classes, or of a subclass."""
    return any(kind.__module__.startswith("succpred.") for kind in type(instance).__mro__)


def _reduce_by_package(instance: Any) -> Any:
    _, (kind, *arguments), *state = instance.__reduce_ex__(2)
    return blank, (package_of(kind), kind.__name__, *arguments), *state


def _moved_class(path: str, name: str) -> Any:
    if name not in OLD_PATHS[path]:
        raise AttributeError(f"module 'succpred.{path}' has no attribute {name!r}")
    package = path.partition(".")[0]
    new_path = _NEW_PATHS.get(name, f"{_NEW_PACKAGES.get(package, package)}:{name}")
    return resolve_name(f"succpred.{new_path}")
