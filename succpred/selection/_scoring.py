"""The selector's metrics."""

from typing import Any

from sklearn.metrics import f1_score
from sklearn.utils.metadata_routing import MetadataRequest

from succpred.sites import has_standard_labels


def default_metric(estimator: Any, n_classes: int) -> str:
    """Name a metric that needs no threshold, since a classifier may never predict a rare class."""
    has_probabilities = hasattr(estimator, "predict_proba")
    if n_classes == 2 and (has_probabilities or hasattr(estimator, "decision_function")):
        return "roc_auc"
    return "roc_auc_ovr" if has_probabilities else "balanced_accuracy"


class FMeasure:
    """The F-measure of the positive class, `classes_[1]`, as a scorer that takes weights."""

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        label = vars(self).get("pos_label")  # which a scorer of formats v1 to v3 may hold
        if label is None or has_standard_labels(estimator.classes_.tolist()):
            label = estimator.classes_[1]
        return f1_score(y, estimator.predict(X), pos_label=label, sample_weight=sample_weight)

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request
