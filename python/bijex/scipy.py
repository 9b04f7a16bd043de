"""Replacements for SciPy's assignment solvers, with the same arguments, results and errors."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import assign, linear_sum_assignment
from ._errors import InfeasibleError
from ._inputs import compress, is_sparse
from ._scipy_qap import quadratic_assignment

__all__ = ["linear_sum_assignment", "min_weight_full_bipartite_matching", "quadratic_assignment"]


def min_weight_full_bipartite_matching(
    biadjacency: Any, maximize: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Replaces scipy.sparse.csgraph.min_weight_full_bipartite_matching.

    Returns (row_ind, col_ind), the edges of least total weight that cover the smaller side, with
    rows ascending. Raises ValueError if there are none. As in SciPy, and unlike in bijex.assign,
    stored zeros are dropped with a warning.
    """
    if not is_sparse(biadjacency):
        raise TypeError("graph must be sparse")
    graph = compress(biadjacency)
    if not graph.data.all():
        warnings.warn("explicit zero weights are removed before matching", stacklevel=2)
        graph = graph.copy()
        graph.eliminate_zeros()
    try:
        answer = assign(graph, maximize=maximize)
    except InfeasibleError as error:
        raise InfeasibleError(f"no full matching exists: {error}", error.partial) from None
    return answer.rows, answer.cols
