"""An SVM whose kernel is one matrix product."""

from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.svm import SVC
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

MAX_ROWS = 8000  # whose kernel takes 512 MB; beyond, LIBSVM computes what it needs as it goes
_GRID = 2.0**24


class MatrixSVC(SVC):
    """`SVC` that computes a binary problem's RBF kernel with BLAS, far faster than LIBSVM."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit as `SVC` does."""
        is_plain = self.kernel == "rbf" and isinstance(self.gamma, Real) and not issparse(X)
        self.by_matrix_ = (
            is_plain and self.probability is not True and len(np.unique(np.asarray(y))) == 2
        )
        if not self.by_matrix_ or len(np.asarray(y)) > MAX_ROWS or sample_weight is not None:
            return super().fit(X, y, sample_weight)
        rows = validate_data(self, X, dtype=np.float64)
        self.set_params(kernel="precomputed")
        try:
            grid = self._on_grid(rows)
            super().fit(_kernel(grid, grid), y)
        finally:
            self.set_params(kernel="rbf")
        validate_data(self, X, skip_check_array=True)  # the features are X's, not the kernel's
        self.support_vectors_, self.shape_fit_ = rows[self.support_], rows.shape
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return each row's signed distance from the boundary."""
        check_is_fitted(self)
        if not self.by_matrix_:
            return super().decision_function(X)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        vectors, sums = self._on_grid(self.support_vectors_), np.empty(len(rows))
        for part in gen_batches(len(rows), 512):
            kernel = _kernel(self._on_grid(rows[part]), vectors)
            sums[part] = np.multiply(kernel, self.dual_coef_, out=kernel).sum(axis=1)
        return sums + self.intercept_

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's class."""
        check_is_fitted(self)
        if not self.by_matrix_:
            return super().predict(X)
        return self.classes_[(self.decision_function(X) > 0).astype(int)]

    def _on_grid(self, rows: np.ndarray) -> np.ndarray:
        # On a grid the products add up exactly, so a row's score ignores the rest of the batch.
        return np.rint(rows * (self.gamma**0.5 * _GRID)) / _GRID


def _kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    kernel = first @ second.T
    kernel *= 2
    kernel -= np.vecdot(first, first)[:, None]
    kernel -= np.vecdot(second, second)
    return np.exp(kernel, out=kernel)
