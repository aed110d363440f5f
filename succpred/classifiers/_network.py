"""The small network of the shipped site models, run with NumPy."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neural_network import MLPClassifier
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

# Inputs and weights are whole multiples of these. Every sum is then exact, in any order, so a row's
# score depends neither on the other rows nor on the machine.
INPUT_STEP = 2.0**-5
WEIGHT_STEP = 2.0**-10
_INPUT_LIMIT = 4
_BLOCK_ROWS = 1024


class NetworkClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier with two hidden layers, whose scores can be split among the features.

    The shipped site models end in one. Their recipe trains it on eight modifications at once and
    hands over the layers; `fit` trains one from nothing, on one set of labels.

    Parameters
    ----------
    hidden : pair of int, default=(128, 64)
        The widths of the hidden layers.
    random_state : int, RandomState or None, default=0
        The seed of `fit`.

    Attributes
    ----------
    center_, scale_ : ndarray
        Each feature's median in training, and the mean distance of the other values from it.
    weights_, biases_ : list of ndarray
        The layers, in whole steps of 1/1024.
    feature_importances_ : ndarray
        The mean size of each feature's contribution in training.

    See Also
    --------
    load_pretrained : The shipped site models.
    explain_sites : Reads `contributions`.

    References
    ----------
    Shrikumar et al. 2017, Learning important features through propagating activation differences.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(2000, 2))
    >>> NetworkClassifier().fit(X, X[:, 0] > 0).predict([[2, 0], [-2, 0]]).tolist()
    [True, False]
    """

    def __init__(self, hidden: tuple[int, int] = (128, 64), *, random_state: Any = 0) -> None:
        self.hidden = hidden
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Train with scikit-learn's `MLPClassifier`, until a tenth held out stops improving."""
        network = MLPClassifier(
            self.hidden, alpha=0.1, early_stopping=True, random_state=self.random_state
        ).fit(self.fit_scaling(X).scaled(X), y)
        if len(network.classes_) != 2:
            raise ValueError("Only binary classification is supported.")
        return self.set_layers(network.coefs_, network.intercepts_, X, network.classes_)

    def fit_scaling(self, X: Any) -> Self:
        """Learn each feature's centre and scale."""
        X = validate_data(self, X, dtype=np.float32)
        self.center_ = np.median(X, axis=0)
        distance = np.abs(X - self.center_)
        spread = distance.sum(axis=0) / np.maximum(np.count_nonzero(distance, axis=0), 1)
        self.scale_ = np.where(spread > 0, spread, 1).astype(np.float32)
        return self

    def scaled(self, X: Any) -> np.ndarray:
        """Return the network's inputs: scaled, squeezed to within 4 and rounded."""
        return self._scaled(self._checked(X))

    def set_layers(
        self, weights: Sequence[Any], biases: Sequence[Any], X: Any, classes: Any = (0, 1)
    ) -> Self:
        """Take three layers that were trained on `scaled`, and some training rows X."""
        self.weights_, self.biases_ = (
            [np.rint(np.asarray(layer) / WEIGHT_STEP).astype(np.int16) for layer in layers]
            for layers in (weights, biases)
        )
        self.classes_ = np.asarray(classes)
        self.feature_importances_ = np.abs(self.contributions(X)[:, :-1]).mean(axis=0)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of the second class."""
        check_is_fitted(self, "weights_")
        X, layers = self._checked(X), self._layers()
        blocks = (X[start : start + _BLOCK_ROWS] for start in range(0, len(X), _BLOCK_ROWS))
        return np.concatenate([_sums(self._scaled(block), layers)[-1][:, 0] for block in blocks])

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
        inputs, layers = self.scaled(X), self._layers()
        sums, typical = _sums(inputs, layers), _sums(np.zeros_like(inputs[:1]), layers)
        slopes = np.ones((len(inputs), 1))
        for number in reversed(range(len(layers) - 1)):
            change = sums[number] - typical[number]
            passed = np.maximum(sums[number], 0) - np.maximum(typical[number], 0)
            slopes = slopes @ layers[number + 1][0].T * passed / np.where(change == 0, 1, change)
        shares = slopes @ layers[0][0].T * inputs
        return np.column_stack([shares, typical[-1][0].repeat(len(inputs))])

    def _checked(self, X: Any) -> np.ndarray:
        validate_data(self, X, reset=False, skip_check_array=True)
        return check_array(np.asarray(X), dtype=np.float32)  # a DataFrame's check is far slower

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        distance = X - self.center_
        distance /= np.abs(distance) + _INPUT_LIMIT * self.scale_
        distance *= _INPUT_LIMIT / INPUT_STEP
        return np.rint(distance, out=distance) * np.float32(INPUT_STEP)

    def _layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        # The first and largest product fits in float32's 24 bits; the later ones need float64's.
        steps = [np.float32(WEIGHT_STEP), np.float64(WEIGHT_STEP), np.float64(WEIGHT_STEP)]
        layers = zip(self.weights_, self.biases_, steps, strict=True)
        return [(weights * step, biases * step) for weights, biases, step in layers]


def _sums(inputs: np.ndarray, layers: list[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
    """Return what each layer adds up, before its negative values are cut off."""
    sums: list[np.ndarray] = []
    for weights, biases in layers:
        sums.append((np.maximum(sums[-1], 0) if sums else inputs) @ weights + biases)
    return sums
