"""The attributes that each part of a model needs, so that a file which lacks one is refused.

An object from a file is filled in without its `__init__` or `fit`, so nothing else would notice
before a prediction reads the attribute. A class that a file can hold needs an entry here if it
learns anything, or if its attributes are not its constructor's arguments. Classes go by their
names, because some of them load model files themselves.
"""

import inspect
from collections.abc import Iterable, Iterator
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

# What every instance has, where that is not the arguments of its constructor.
_CONSTRUCTED: dict[str, list[str]] = {
    "StoredTrees": ["booster_"],
    "KnownSites": [],  # which reads all of its state as it is loaded
    "PinnedESM2Profiles": ["model", "heads", "trained_on"],
    "TrainingSet": ["flank", "gaps"],
}
# What `fit` adds, after the migrations of earlier formats. A class also needs its bases' entries.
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
    """Name the arguments of a constructor, without `*args` and `**kwargs`."""
    found = inspect.signature(kind).parameters.values()
    return [p.name for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def constructed_attributes(kind: type) -> list[str]:
    """Name the attributes that even an unfitted instance of one of our classes has."""
    return _CONSTRUCTED.get(kind.__name__, parameter_names(kind))


def version_marks(kind: type) -> list[str]:
    """Name the entries without which a migration would take a state for that of an old pickle."""
    return ["format"] if "StoredDigest" in _class_names(kind) else []


def check_present(kind: type, needed: Iterable[str], present: Iterable[str]) -> None:
    """Refuse an instance of this class, unless it has all the attributes that are needed."""
    if missing := sorted(set(needed) - set(present)):
        raise ValueError(f"its {kind.__name__} lacks the attribute {missing[0]!r}")


def check_fitted_throughout(model: Any) -> None:
    """Refuse a model in which a part that predictions use lacks anything that `fit` sets."""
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
    if "ProteomeModel" in kinds and "estimators_" in vars(part):  # it works without `fit`
        yield "learned_threshold_"


def _parts_in_use(model: Any) -> Iterator[Any]:
    """Yield what a fitted model predicts with, and not the templates that `fit` only clones."""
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
