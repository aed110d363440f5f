"""The small neural network of the pretrained site models, trained and run with NumPy."""

from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state, gen_batches
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from succpred.classifiers._descent import TrainingData, merged_networks, trained_layers
from succpred.classifiers._inputs import binary_labels
from succpred.sites import check_aligned, checked_weights, row_keys
from succpred.splitting import known_groups

# Inputs and weights are quantised to integer multiples of these steps. Every sum is then exact in
# any order, so a row's score depends neither on the other rows nor on the machine.
INPUT_STEP = 2.0**-5
WEIGHT_STEP = 2.0**-10
_INPUT_LIMIT = 4
_BLOCK_ROWS = 512
_SAMPLE_ROWS = 50_000  # enough to estimate a median
_PREVALENCE_HIDDEN = (16, 8)  # the hidden layers of the second stage
_PRIOR_ROWS = 1  # smoothing, so that a small group's prevalence does not leak its labels


class NetworkClassifier(ClassifierMixin, BaseEstimator):
    """An ensemble of small neural networks, whose log-odds can be attributed to the features.

    Each member of the ensemble is a perceptron with two hidden layers, trained without one fold of
    the proteins. Training stops early, when the loss on those held-out folds no longer improves.
    The ensemble predicts the mean of its members' log-odds.

    A protein's prevalence of reported sites largely reflects how deeply it was covered by mass
    spectrometry, so training has two stages. The first gets the log-odds of each protein's
    prevalence as a fixed offset, and so learns only which lysines *within* a protein are reported.
    The prevalence of a new protein is unknown, so the second stage trains a smaller network to
    replace that offset, from the features that are constant within a protein. The two networks are
    then added together.

    The pretrained site models are one multi-task fit to eight modifications. For multi-task
    learning, give y one column for each task, with the values 1, 0, and NaN where a row has no
    label for that task. The fitted classifier predicts the first task; see `for_task` for the
    others.

    Read more in the [user guide](../model-card.md).

    Parameters
    ----------
    hidden : pair of int, default=(48, 24)
        The widths of each member's two hidden layers in the first stage.
    members : int, default=4
        The number of networks in the ensemble.
    max_epochs : int, default=30
        The maximum number of epochs in each stage.
    random_state : int, RandomState or None, default=0
        Seeds the initial weights and the mini-batches.

    Attributes
    ----------
    center_, scale_ : ndarray of shape (n_features,)
        Each feature's median in training, and the mean absolute deviation from it of the values
        that differ from it.
    weights_, biases_ : list of ndarray
        The layers, as integer multiples of 1/1024. The first axis is the member.
    feature_importances_ : ndarray of shape (n_features,)
        The mean absolute contribution of each feature, on a sample of the training rows.

    References
    ----------
    Shrikumar et al. 2017, Learning important features through propagating activation differences.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(500, 2))
    >>> NetworkClassifier().fit(X, X[:, 0] > 0).predict([[2, 0], [-2, 0]]).tolist()
    [True, False]
    """

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    _parameter_constraints: ClassVar = {
        "hidden": ["array-like"],
        "members": [Interval(Integral, 2, None, closed="left")],
        "max_epochs": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        hidden: tuple[int, int] = (48, 24),
        *,
        members: int = 4,
        max_epochs: int = 30,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.members = members
        self.max_epochs = max_epochs
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None, folds: Any = None
    ) -> Self:
        """Train the ensemble.

        Parameters
        ----------
        X : array-like of shape (n_sites, n_features)
            The features.
        y : array-like of shape (n_sites,) or (n_sites, n_tasks)
            Binary labels, or a column of 1, 0 and NaN for each task.
        groups : array-like of shape (n_sites,), default=None
            Each row's protein. By default it is derived from X if possible; otherwise each distinct
            row is its own group.
        sample_weight : array-like of shape (n_sites,), default=None
            The weight of each row in the loss.
        folds : array-like of int of shape (n_sites,), default=None
            For each row, the index of the member that must not be trained on it. By default the
            groups are assigned to the members in turn.

        Returns
        -------
        self
            The fitted classifier.
        """
        self._validate_params()
        if np.shape(self.hidden) != (2,) or min(self.hidden) < 1:
            raise ValueError(
                f"hidden must be a pair of layer widths, such as (48, 24); got {self.hidden!r}."
            )
        check_aligned(X, y, groups, folds)
        groups, weights = (
            known_groups(X) if groups is None else groups,
            checked_weights(sample_weight, X, y),
        )
        X = validate_data(self, X, dtype=np.float32, ensure_min_samples=self.members)
        labels = self._tasks(y)
        weights = ~np.isnan(labels) * (1.0 if weights is None else weights[:, None])
        labels, keys = np.nan_to_num(labels), row_keys(X)
        order = np.lexsort([*labels.T, keys])  # so that the result is independent of row order
        groups = np.unique(keys if groups is None else groups, return_inverse=True)[1][order]
        folds = groups % self.members if folds is None else np.asarray(folds)[order]
        if not np.array_equal(np.unique(folds), range(self.members)):
            raise ValueError(
                f"There is too little data: {self.members} members need at least as many groups "
                "(proteins), since each member holds out some of them."
            )

        sample = X[order[:: 1 + len(X) // _SAMPLE_ROWS]]
        self.center_ = np.median(sample, axis=0)
        distance = np.abs(sample - self.center_)
        spread = distance.sum(axis=0) / np.maximum(np.count_nonzero(distance, axis=0), 1)
        self.scale_ = np.where(spread > 0, spread, 1).astype(np.float32)
        blocks = (self._scaled(X[order[rows]]) for rows in gen_batches(len(X), _BLOCK_ROWS))
        inputs = np.vstack([(b / INPUT_STEP).clip(max=127).astype(np.int8) for b in blocks])
        labels, weights = labels[order], weights[order].astype(np.float32)
        data = TrainingData(
            inputs,
            INPUT_STEP,
            folds,
            labels,
            weights,
            _prevalence_log_odds(labels, weights, groups),
        )
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        within = trained_layers(data, self.hidden, self.max_epochs, random)
        group_features = _constant_within_groups(inputs, groups)
        data = replace(
            data, inputs=inputs[:, group_features].copy(), offsets=data.held_out_odds(within)
        )
        between = trained_layers(data, _PREVALENCE_HIDDEN, self.max_epochs, random)
        first = np.zeros((self.members, len(group_features), _PREVALENCE_HIDDEN[0]))
        first[:, group_features] = between[0]
        layers = merged_networks(within, [first, *between[1:]])
        steps = [np.rint(layer / WEIGHT_STEP).astype(np.int16) for layer in layers]
        self.weights_, self.biases_ = steps[::2], steps[1::2]
        contributions = (
            self._contributions(sample[:2000], task) for task in range(labels.shape[1])
        )
        self.task_importances_ = np.array([np.abs(s[:, :-1]).mean(axis=0) for s in contributions])
        self.feature_importances_ = self.task_importances_[0]
        return self

    def for_task(self, task: int) -> Self:
        """Return a fitted copy that predicts one task of a multi-task fit.

        Parameters
        ----------
        task : int
            The index of the task's column in the y that was given to `fit`.

        Returns
        -------
        NetworkClassifier
            A copy that shares this classifier's hidden layers.
        """
        head = copy(self)
        head.weights_ = [*self.weights_[:2], self.weights_[2][..., [task]]]
        head.biases_ = [*self.biases_[:2], self.biases_[2][..., [task]]]
        head.task_importances_ = self.task_importances_[[task]]
        head.feature_importances_ = self.task_importances_[task]
        return head

    def member_log_odds(self, X: Any) -> np.ndarray:
        """Return each member's log-odds for each task.

        Parameters
        ----------
        X : array-like of shape (n_sites, n_features)
            The features.

        Returns
        -------
        ndarray of shape (members, n_sites, n_tasks)
            The log-odds of the positive class.
        """
        X, layers = self._checked(X), self._layers()
        blocks = (self._scaled(X[rows]) for rows in gen_batches(len(X), _BLOCK_ROWS))
        return np.concatenate([_preactivations(inputs, layers)[-1] for inputs in blocks], axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the mean of the members' log-odds.

        Parameters
        ----------
        X : array-like of shape (n_sites, n_features)
            The features.

        Returns
        -------
        ndarray of shape (n_sites,)
            The log-odds of the positive class, `classes_[1]`.
        """
        return self.member_log_odds(X)[..., 0].mean(axis=0)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_sites, n_features)
            The features.

        Returns
        -------
        ndarray of shape (n_sites, 2)
            The probabilities, in the order of `classes_`.
        """
        probability = expit(self.decision_function(X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: Any) -> np.ndarray:
        """Predict the more probable class.

        Parameters
        ----------
        X : array-like of shape (n_sites, n_features)
            The features.

        Returns
        -------
        ndarray of shape (n_sites,)
            A label from `classes_` for each row.
        """
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def contributions(self, X: Any) -> np.ndarray:
        """Attribute each row's log-odds to its features, with DeepLIFT's rescale rule.

        Parameters
        ----------
        X : array-like of shape (n_sites, n_features)
            The features.

        Returns
        -------
        ndarray of shape (n_sites, n_features + 1)
            Each feature's contribution, followed by the baseline: the log-odds of a row in which
            every feature has its median. Each row sums to its `decision_function`.
        """
        return self._contributions(self._checked(X), 0)

    def _contributions(self, X: np.ndarray, task: int) -> np.ndarray:
        inputs, layers = self._scaled(X), self._layers()
        sums, baseline = (
            _preactivations(inputs, layers),
            _preactivations(np.zeros_like(inputs[:1]), layers),
        )
        gradients = np.eye(sums[-1].shape[2])[[task]]
        for number in (1, 0):
            change = sums[number] - baseline[number]
            passed = np.maximum(sums[number], 0) - np.maximum(baseline[number], 0)
            gradients = (
                gradients @ layers[number + 1][0].mT * passed / np.where(change == 0, 1, change)
            )
        contributions = (gradients @ layers[0][0].mT).mean(axis=0) * inputs
        return np.column_stack([contributions, np.full(len(X), baseline[-1][..., task].mean())])

    def _tasks(self, y: Any) -> np.ndarray:
        """Return a column of 0, 1 and NaN for each task."""
        if np.asarray(y).shape[1:] in [(), (1,)]:
            labels, self.classes_ = binary_labels(y)
            return (labels == self.classes_[1]).astype(np.float32)[:, None]
        labels, self.classes_ = np.asarray(y, dtype=np.float32), np.array([0, 1])
        if not np.isin(labels[~np.isnan(labels)], self.classes_).all():
            raise ValueError("With a column for each task, y must hold only 1, 0 and NaN.")
        return labels

    def _checked(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "weights_")
        # Validating a DataFrame directly is far slower than validating its array.
        values = check_array(np.asarray(X) if hasattr(X, "columns") else X, dtype=np.float32)
        validate_data(self, X, reset=False, skip_check_array=True)
        return values

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        """Return the network's inputs: centred, scaled, softly bounded to ±4 and quantised."""
        distance = X - self.center_
        distance /= np.abs(distance) + _INPUT_LIMIT * self.scale_
        distance *= _INPUT_LIMIT / INPUT_STEP
        return np.rint(distance, out=distance) * np.float32(INPUT_STEP)

    def _layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        # The first and largest product is exact in float32's 24 bits; the later ones need float64.
        steps: list[Any] = [
            np.float32(WEIGHT_STEP),
            np.float64(WEIGHT_STEP),
            np.float64(WEIGHT_STEP),
        ]
        layers = zip(self.weights_, self.biases_, steps, strict=True)
        return [(weights * step, biases * step) for weights, biases, step in layers]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _prevalence_log_odds(labels: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return for each row and task the log-odds of the smoothed prevalence in its group."""
    sides = []
    for side in (labels, 1 - labels):
        counts = [np.bincount(groups, column) for column in (side * (weights > 0)).T]
        sides.append(np.column_stack(counts))
    overall = (sides[0].sum(axis=0) + 1) / (sides[0].sum(axis=0) + sides[1].sum(axis=0) + 2)
    odds = (sides[0] + _PRIOR_ROWS * overall) / (sides[1] + _PRIOR_ROWS * (1 - overall))
    return np.log(odds).astype(np.float32)[groups]


def _constant_within_groups(inputs: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Mark the features that are constant within each group, or all features if none is."""
    sample = slice(None, None, 1 + len(inputs) // _SAMPLE_ROWS)
    first = np.unique(groups, return_index=True)[1][groups[sample]]
    is_shared = (inputs[sample] == inputs[first]).all(axis=0) & inputs[sample].any(axis=0)
    return is_shared if is_shared.any() else ~is_shared


def _preactivations(
    inputs: np.ndarray, layers: list[tuple[np.ndarray, np.ndarray]]
) -> list[np.ndarray]:
    """Return each layer's pre-activations: its output before the ReLU."""
    sums: list[np.ndarray] = []
    for weights, biases in layers:
        given = np.maximum(sums[-1], 0, dtype=weights.dtype) if sums else inputs
        sums.append(given @ weights)
        sums[-1] += biases
    return sums
