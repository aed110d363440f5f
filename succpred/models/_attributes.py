"""The attributes that each part of a model needs, so that an incomplete model file is rejected.

An object in a file is restored without calling its `__init__` or `fit`, so a missing attribute
would otherwise go unnoticed until a prediction reads it. A class that a file can hold needs an
entry here if it learns anything, or if its attributes differ from its constructor's arguments.
The classes are named by strings, not imported, because some of them load model files themselves.
"""

import inspect
from collections.abc import Iterable, Iterator
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

# The attributes of every instance, for classes in which they are not the constructor's arguments.
_CONSTRUCTED: dict[str, list[str]] = {
    "StoredTrees": ["booster_"],
    "KnownSites": [],  # loading reads all of its state, so anything missing fails there
    "PinnedESM2Profiles": ["model", "heads", "trained_on"],
    "TrainingSet": ["flank", "gaps"],
}
# The attributes that `fit` adds, as they are after any migration from an earlier format. A class
# also needs the attributes that are listed for its base classes.
_FITTED: dict[str, list[str]] = {
    "CalibratedThresholdClassifier": [
        "classes_",
        "estimator_",
        "intercept_",
        "slope_",
        "threshold_",
    ],
    "InitialScoreClassifier": [
        "booster_",
        "center_",
        "classes_",
        "coef_",
        "feature_importances_",
        "intercept_",
        "score_columns_",
    ],
    "MatrixSVC": ["support_vectors_"],
    "NetworkClassifier": [
        "biases_",
        "center_",
        "classes_",
        "feature_importances_",
        "n_features_in_",
        "scale_",
        "weights_",
    ],
    "ColumnTransformer": ["transformers_"],
    "AAIndex": ["indices_", "table_"],
    "EncoderUnion": ["columns_"],
    "KNNScore": ["positive_", "windows_"],
    "LanguageModelEmbedding": ["model_digest_", "width_"],
    "PeptideComposition": ["has_v1_masses_", "protease_"],
    "PositionPropensity": ["pairs_", "residues_"],
    "SiteEncoder": ["peptide_flank_"],
    "TrypticContext": ["protease_"],
    "EvidenceModel": ["protein_trees_", "site_trees_"],
    "IncrementalFeatureSelector": ["cv_results_", "importances_", "n_features_", "ranking_"],
    "KNNUndersampler": ["k_", "sample_indices_"],
    "KnownSiteEvidence": ["hidden_", "modifications_"],
    "MinMaxScaler": ["scale_"],
    "PretrainedScores": ["encoders_", "network_"],
    "SiteIndexer": ["columns_", "training_"],
}


def parameter_names(kind: type) -> list[str]:
    """Return the names of a constructor's arguments, without `*args` and `**kwargs`."""
    found = inspect.signature(kind).parameters.values()
    return [p.name for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def constructed_attributes(kind: type) -> list[str]:
    """Return the attributes that even an unfitted instance of a succpred class has."""
    return _CONSTRUCTED.get(kind.__name__, parameter_names(kind))


def version_marks(kind: type) -> list[str]:
    """Return the state entries whose absence would make a migration treat the state as old."""
    return ["format"] if "StoredDigest" in _class_names(kind) else []


def check_present(kind: type, needed: Iterable[str], present: Iterable[str]) -> None:
    """Raise a ValueError if any `needed` attribute of this class is not among those `present`."""
    if missing := sorted(set(needed) - set(present)):
        raise ValueError(f"its {kind.__name__} lacks the attribute {missing[0]!r}")


def check_fitted_throughout(model: Any) -> None:
    """Raise a ValueError if a part that predictions use lacks an attribute that `fit` sets."""
    if isinstance(model, list | tuple):
        for item in model:
            check_fitted_throughout(item)
    elif hasattr(model, "__dict__"):
        check_present(type(model), _fitted_attributes(model), vars(model))
        check_fitted_throughout(list(_parts_in_use(model)))


def _fitted_attributes(part: Any) -> Iterator[str]:
    kinds = _class_names(type(part))
    for kind in kinds:
        yield from _FITTED.get(kind, [])
    if "SiteEncoder" in kinds and part.tracks:
        yield "source_"
    if "ProteomeModel" in kinds and "estimators_" in vars(part):  # `fit` is optional
        yield "learned_threshold_"


def _parts_in_use(model: Any) -> Iterator[Any]:
    """Yield the parts that a fitted model predicts with, not those that `fit` only clones."""
    if isinstance(model, Pipeline):
        yield model.steps
    elif isinstance(model, FeatureUnion):
        yield model.transformer_list
    elif isinstance(model, FrozenEstimator):
        yield model.estimator
    elif "ProteomeModel" in _class_names(type(model)):
        yield model.fitted_parts, model.evidence_model
    elif "SiteNetwork" in _class_names(type(model)):
        check_present(type(model.network), ["feature_names_in_"], vars(model.network))
        yield model.network
    elif isinstance(model, BaseEstimator):
        yield [value for name, value in vars(model).items() if name.endswith("_")]


def _class_names(kind: type) -> set[str]:
    return {base.__name__ for base in kind.__mro__}
