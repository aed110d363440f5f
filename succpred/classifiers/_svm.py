"""A support vector machine whose RBF kernel is one matrix product."""

from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.svm import SVC
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

KERNELS = ("rbf", "linear", "poly", "sigmoid")
MAX_ROWS = 8000  # the kernel matrix then takes 512 MB; with more, LIBSVM computes it on demand
_BATCH_ROWS = 512
_GRID = 2.0**24


class MatrixSVC(SVC):
    """`SVC` that computes a binary problem's RBF kernel with BLAS, far faster than LIBSVM.

    It takes `SVC`'s parameters, and LIBSVM still solves the optimisation problem. For two classes,
    dense features and a built-in kernel, predictions are computed in NumPy from the public fitted
    attributes alone, so `save_model` can store it. Any other problem is left to `SVC`.

    Read more in the [user guide](../success.md#the-model).

    Attributes
    ----------
    by_matrix_ : bool
        Whether predictions are computed in NumPy.
    gamma_ : float
        The numeric value of `gamma`. It is only set if `by_matrix_` is True.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the SVM.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The training features.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            Multiplies `C` for each row. LIBSVM then computes the kernel itself.

        Returns
        -------
        self
        """
        self._validate_params()
        labels = np.asarray(y)
        self.by_matrix_ = (
            self.kernel in KERNELS
            and not issparse(X)
            and len(np.unique(labels)) == 2
            and not hasattr(self, "predict_proba")  # only LIBSVM can compute SVC's probabilities
        )
        if not self.by_matrix_:
            return super().fit(X, y, sample_weight)
        rows = validate_data(self, X, dtype=np.float64)
        self.gamma_ = _numeric_gamma(self.gamma, rows)
        if self.kernel != "rbf" or len(rows) > MAX_ROWS or sample_weight is not None:
            return super().fit(X, y, sample_weight)
        self.set_params(kernel="precomputed")
        try:
            grid = self._on_grid(rows)
            super().fit(_rbf_kernel(grid, grid), y)
        finally:
            self.set_params(kernel="rbf")
        validate_data(self, X, skip_check_array=True)  # the features are X's, not the kernel's
        self.support_vectors_, self.shape_fit_ = rows[self.support_], rows.shape
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Score each row. A row's score does not depend on the other rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The features.

        Returns
        -------
        ndarray of shape (n_samples,)
            Above 0 for `classes_[1]`. With more than two classes, what `SVC` returns.
        """
        check_is_fitted(self)
        if not self.by_matrix_:
            return super().decision_function(X)
        rows = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        is_rbf, sums = self.kernel == "rbf", np.empty(len(rows))
        vectors = self._on_grid(self.support_vectors_) if is_rbf else self.support_vectors_
        for batch in gen_batches(len(rows), _BATCH_ROWS):
            if is_rbf:
                kernel = _rbf_kernel(self._on_grid(rows[batch]), vectors)
            else:
                kernel = self._dot_product_kernel(rows[batch], vectors)
            sums[batch] = np.multiply(kernel, self.dual_coef_, out=kernel).sum(axis=1)
        return sums + self.intercept_

    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The features.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`.
        """
        check_is_fitted(self)
        if not self.by_matrix_:
            return super().predict(X)
        return self.classes_[(self.decision_function(X) > 0).astype(int)]

    def _on_grid(self, rows: np.ndarray) -> np.ndarray:
        """Multiply by the square root of gamma, and round to multiples of 2^-24.

        Products of such numbers add up without rounding, so the order in which BLAS adds them,
        which changes with the size of a batch and the number of threads, cannot change a score.
        """
        scaled = np.multiply(rows, self.gamma_**0.5 * _GRID, dtype=np.float64)
        np.rint(scaled, out=scaled)
        scaled *= 1 / _GRID
        return scaled

    def _dot_product_kernel(self, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        # Pair by pair, since a matrix product rounds differently in batches of different sizes.
        products = np.vecdot(np.ascontiguousarray(rows, np.float64)[:, None], vectors)
        if self.kernel == "linear":
            return products
        shifted = self.gamma_ * products + self.coef0
        return shifted**self.degree if self.kernel == "poly" else np.tanh(shifted)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("by_matrix_"):  # before format v4, this implied that gamma was a number
            state = {"gamma_": state["gamma"]} | state
        super().__setstate__(state)


def _numeric_gamma(gamma: str | float, rows: np.ndarray) -> float:
    """Resolve "scale" and "auto" as `SVC` documents them."""
    if gamma == "scale":
        variance = rows.var()
        return float(1 / (rows.shape[1] * variance)) if variance else 1.0
    return 1 / rows.shape[1] if gamma == "auto" else float(gamma)


def _rbf_kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return exp(-|a - b|²) for each pair of rows, where |a - b|² = |a|² + |b|² - 2 a·b."""
    kernel = first @ second.T
    kernel *= 2
    kernel -= np.vecdot(first, first)[:, None]
    kernel -= np.vecdot(second, second)
    return np.exp(kernel, out=kernel)
