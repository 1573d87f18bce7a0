"""scikit-learn's checks of an estimator's input, with Vicinal's messages."""

from typing import Any

from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import check_array, validate_data

from vicinal.arrays import as_matrix
from vicinal.errors import VicinalError


def validated(estimator: Any, X: Any, *, reset: bool, sparse: bool) -> Any:
    """`X` as a matrix. The estimator learns its columns if `reset`, and else must know them."""
    try:
        matrix = check_array(X, accept_sparse=sparse and "csr", ensure_all_finite=False)
        matrix = csr_array(matrix) if issparse(matrix) else as_matrix(matrix, "X")
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    except ValueError as error:
        raise VicinalError(str(error)) from None
    return matrix
