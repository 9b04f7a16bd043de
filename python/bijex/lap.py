"""Replacements for the solvers of the package lap, with the same arguments and results."""

import math
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ._core import Assignment, assign, lapjv
from ._errors import InfeasibleError

__all__ = ["FP_1", "FP_2", "FP_DYNAMIC", "LARGE", "lapjv", "lapmod"]

# lap's constants, for code that names them. None has an effect here.
FP_1, FP_2, FP_DYNAMIC = 1, 2, 3
LARGE = 1_000_000


def lapmod(
    n: int,
    cc: ArrayLike,
    ii: ArrayLike,
    kk: ArrayLike,
    fast: bool = True,
    return_cost: bool = True,
    fp_version: int = FP_DYNAMIC,
) -> tuple[Any, ...]:
    """Replaces lap.lapmod: lapjv for an n x n matrix in CSR form.

    Row i has the costs cc[ii[i]:ii[i + 1]] in the columns kk[ii[i]:ii[i + 1]]. Zeros are edges.
    Costs must be finite, but may be negative or large. `fast` and `fp_version` have no effect.
    """
    from scipy.sparse import csr_array

    graph = csr_array((cc, kk, ii), shape=(n, n))
    graph.check_format()
    if graph.nnz == 0:
        raise ValueError("the cost matrix has no entries")
    if np.isinf(graph.data).any():
        position = np.isinf(graph.data).argmax()
        raise ValueError(f"cc[{position}] is infinite; leave the entry out to forbid the pair")
    try:
        answer = assign(graph)
        opt = float(answer.total)
    except InfeasibleError as error:
        answer, opt = cast(Assignment, error.partial), math.inf
    x, y = np.full(n, -1, np.int32), np.full(n, -1, np.int32)
    x[answer.rows], y[answer.cols] = answer.cols, answer.rows
    return (opt, x, y) if return_cost else (x, y)
