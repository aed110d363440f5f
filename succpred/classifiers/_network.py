"""The small network of the shipped site models, trained and run with NumPy."""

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

from succpred.classifiers._descent import Lessons, added, trained_layers
from succpred.classifiers._inputs import binary_labels
from succpred.sites import check_aligned, checked_weights, row_keys
from succpred.splitting import known_groups

# Inputs and weights are whole multiples of these. Every sum is then exact, in any order, so a row's
# score depends neither on the other rows nor on the machine.
INPUT_STEP = 2.0**-5
WEIGHT_STEP = 2.0**-10
_INPUT_LIMIT = 4
_BLOCK_ROWS = 512
_SAMPLE_ROWS = 50_000  # enough for a median
_STAND_IN = (16, 8)
_PRIOR_ROWS = 1  # so that a small group's share does not give its labels away


class NetworkClassifier(ClassifierMixin, BaseEstimator):
    """The mean of a few small networks, whose scores can be split among the features.

    Each member learns without one fold of the proteins, and training stops once the members no
    longer improve on them. A member is first told each protein's share of sites, so that it learns
    which lysines of a protein are reported and not how deep the study went. A few further units
    then learn to stand in for that share.

    The shipped site models are one such fit to eight modifications. For that, give y a column for
    each task, of 1, 0, and NaN where a row teaches the task nothing. It then predicts the first.

    Parameters
    ----------
    hidden : pair of int, default=(48, 24)
        The widths of each member's hidden layers.
    members : int, default=4
        The number of networks.
    max_epochs : int, default=30
        The most passes over the rows.
    random_state : int, RandomState or None, default=0
        Seeds the weights and the batches.

    Attributes
    ----------
    center_, scale_ : ndarray
        Each feature's median in training, and the mean distance of the other values from it.
    weights_, biases_ : list of ndarray
        The layers, with a first axis of members, in whole steps of 1/1024.
    feature_importances_ : ndarray
        The mean size of each feature's contribution in training.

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
        """Train the members.

        `groups` are the proteins, if X does not tell them. `folds` may number, for each row, the
        member that must not see it; by default the groups are dealt to the members in turn.
        """
        self._validate_params()
        if np.shape(self.hidden) != (2,) or min(self.hidden) < 1:
            raise ValueError(f"hidden is a pair of widths, such as (48, 24); got {self.hidden!r}.")
        check_aligned(X, y, groups, folds)
        groups, weights = (
            known_groups(X) if groups is None else groups,
            checked_weights(sample_weight, X, y),
        )
        X = validate_data(self, X, dtype=np.float32, ensure_min_samples=self.members)
        labels = self._tasks(y)
        weights = ~np.isnan(labels) * (1.0 if weights is None else weights[:, None])
        labels, keys = np.nan_to_num(labels), row_keys(X)
        order = np.lexsort([*labels.T, keys])  # so that the order given changes nothing
        groups = np.unique(keys if groups is None else groups, return_inverse=True)[1][order]
        folds = groups % self.members if folds is None else np.asarray(folds)[order]
        if not np.array_equal(np.unique(folds), range(self.members)):
            raise ValueError(
                f"There is too little data: {self.members} members need as many groups."
            )

        sample = X[order[:: 1 + len(X) // _SAMPLE_ROWS]]
        self.center_ = np.median(sample, axis=0)
        distance = np.abs(sample - self.center_)
        spread = distance.sum(axis=0) / np.maximum(np.count_nonzero(distance, axis=0), 1)
        self.scale_ = np.where(spread > 0, spread, 1).astype(np.float32)
        blocks = (self._scaled(X[order[rows]]) for rows in gen_batches(len(X), _BLOCK_ROWS))
        inputs = np.vstack([(b / INPUT_STEP).clip(max=127).astype(np.int8) for b in blocks])
        labels, weights = labels[order], weights[order].astype(np.float32)
        lessons = Lessons(
            inputs, INPUT_STEP, folds, labels, weights, _shares(labels, weights, groups)
        )
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        within = trained_layers(lessons, self.hidden, self.max_epochs, random)
        read = _of_whole_groups(inputs, groups)
        lessons = replace(
            lessons, inputs=inputs[:, read].copy(), offsets=lessons.held_out_odds(within)
        )
        level = trained_layers(lessons, _STAND_IN, self.max_epochs, random)
        first = np.zeros((self.members, len(read), _STAND_IN[0]))
        first[:, read] = level[0]
        layers = added(within, [first, *level[1:]])
        steps = [np.rint(layer / WEIGHT_STEP).astype(np.int16) for layer in layers]
        self.weights_, self.biases_ = steps[::2], steps[1::2]
        shares = (self._contributions(sample[:2000], task) for task in range(labels.shape[1]))
        self.task_importances_ = np.array([np.abs(s[:, :-1]).mean(axis=0) for s in shares])
        self.feature_importances_ = self.task_importances_[0]
        return self

    def for_task(self, task: int) -> Self:
        """Return a fitted copy that predicts this column of the y that it was trained on."""
        head = copy(self)
        head.weights_ = [*self.weights_[:2], self.weights_[2][..., [task]]]
        head.biases_ = [*self.biases_[:2], self.biases_[2][..., [task]]]
        head.task_importances_ = self.task_importances_[[task]]
        head.feature_importances_ = self.task_importances_[task]
        return head

    def member_log_odds(self, X: Any) -> np.ndarray:
        """Return the log-odds by member, row and task."""
        X, layers = self._checked(X), self._layers()
        blocks = (self._scaled(X[rows]) for rows in gen_batches(len(X), _BLOCK_ROWS))
        return np.concatenate([_sums(inputs, layers)[-1] for inputs in blocks], axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of the second class."""
        return self.member_log_odds(X)[..., 0].mean(axis=0)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class."""
        probability = expit(self.decision_function(X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: Any) -> np.ndarray:
        """Return the likelier class."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def contributions(self, X: Any) -> np.ndarray:
        """Split each row's log-odds among the features, by DeepLIFT's rescale rule.

        The last column is the log-odds of a row of medians, and each row adds up to its own.
        """
        return self._contributions(self._checked(X), 0)

    def _contributions(self, X: np.ndarray, task: int) -> np.ndarray:
        inputs, layers = self._scaled(X), self._layers()
        sums, typical = _sums(inputs, layers), _sums(np.zeros_like(inputs[:1]), layers)
        slopes = np.eye(sums[-1].shape[2])[[task]]
        for number in (1, 0):
            change = sums[number] - typical[number]
            passed = np.maximum(sums[number], 0) - np.maximum(typical[number], 0)
            slopes = slopes @ layers[number + 1][0].mT * passed / np.where(change == 0, 1, change)
        shares = (slopes @ layers[0][0].mT).mean(axis=0) * inputs
        return np.column_stack([shares, np.full(len(X), typical[-1][..., task].mean())])

    def _tasks(self, y: Any) -> np.ndarray:
        """Return a column of 0, 1 and NaN for each task."""
        if np.asarray(y).shape[1:] in [(), (1,)]:
            labels, self.classes_ = binary_labels(y)
            return (labels == self.classes_[1]).astype(np.float32)[:, None]
        labels, self.classes_ = np.asarray(y, dtype=np.float32), np.array([0, 1])
        if not np.isin(labels[~np.isnan(labels)], self.classes_).all():
            raise ValueError("With a column for each task, y holds only 1, 0 and NaN.")
        return labels

    def _checked(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "weights_")
        # A DataFrame's own check is far slower.
        values = check_array(np.asarray(X) if hasattr(X, "columns") else X, dtype=np.float32)
        validate_data(self, X, reset=False, skip_check_array=True)
        return values

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        """Return the network's inputs: scaled, squeezed to within 4 and rounded."""
        distance = X - self.center_
        distance /= np.abs(distance) + _INPUT_LIMIT * self.scale_
        distance *= _INPUT_LIMIT / INPUT_STEP
        return np.rint(distance, out=distance) * np.float32(INPUT_STEP)

    def _layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        # The first and largest product fits in float32's 24 bits; the later ones need float64's.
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


def _shares(labels: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return for each row and task the log-odds of its group's share of positives."""
    sides = []
    for side in (labels, 1 - labels):
        counts = [np.bincount(groups, column) for column in (side * (weights > 0)).T]
        sides.append(np.column_stack(counts))
    usual = (sides[0].sum(axis=0) + 1) / (sides[0].sum(axis=0) + sides[1].sum(axis=0) + 2)
    odds = (sides[0] + _PRIOR_ROWS * usual) / (sides[1] + _PRIOR_ROWS * (1 - usual))
    return np.log(odds).astype(np.float32)[groups]


def _of_whole_groups(inputs: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Mark the features that differ only between groups. Peptides have none, so then mark all."""
    sample = slice(None, None, 1 + len(inputs) // _SAMPLE_ROWS)
    first = np.unique(groups, return_index=True)[1][groups[sample]]
    is_shared = (inputs[sample] == inputs[first]).all(axis=0) & inputs[sample].any(axis=0)
    return is_shared if is_shared.any() else ~is_shared


def _sums(inputs: np.ndarray, layers: list[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
    """Return what each layer adds up, before its negative values are cut off."""
    sums: list[np.ndarray] = []
    for weights, biases in layers:
        given = np.maximum(sums[-1], 0, dtype=weights.dtype) if sums else inputs
        sums.append(given @ weights)
        sums[-1] += biases
    return sums
