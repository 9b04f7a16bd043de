"""The residual network as a differentiable layer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import is_tensor, tensor_to_array


def soft_assign(
    cost: Any, *, smoothing: float = 0.1, maximize: bool = False, time_limit: float | None = None
) -> NDArray[np.float64]:
    """Return weights for every pair that vary continuously with the costs.

    They minimise sum(cost * x) + smoothing / 2 * sum(x * x), where each line of the shorter side
    sums to 1 and each of the longer to at most 1. As `smoothing`, which is in the costs' units,
    shrinks, they become an optimal assignment. soft_assign_vjp gives their gradient.

    Raises what assign does, and RuntimeError if the weights do not settle in time.

    >>> soft_assign([[0, 1], [1, 0]], smoothing=2).round(6).tolist()
    [[0.75, 0.25], [0.25, 0.75]]
    """
    weights, status = _core.soft_assign(cost, smoothing, maximize, time_limit)
    if status == "infeasible":
        _core.assign(cost, maximize=maximize)  # Raises the error that explains it.
    if status != "optimal":
        raise RuntimeError(f"the weights are {status}; allow more time or more smoothing")
    return weights


def soft_assign_vjp(
    weights: Any, upstream: Any, *, smoothing: float = 0.1, maximize: bool = False
) -> NDArray[np.float64]:
    """Return a loss's gradient with respect to the costs.

    weights: what soft_assign returned, in double precision, with the same options.
    upstream: the loss's gradient with respect to the weights.
    """
    weights, upstream = _as_doubles(weights), _as_doubles(upstream)
    if weights.ndim != 2 or weights.shape != upstream.shape:
        raise ValueError(
            f"weights has shape {weights.shape} and upstream {upstream.shape}; "
            "give two matrices of one shape"
        )
    return _core.soft_assign_vjp(weights, upstream, smoothing, maximize)[0]


def _as_doubles(values: Any) -> NDArray[np.float64]:
    array = np.asarray(tensor_to_array(values) if is_tensor(values) else values)
    return np.require(array, np.float64, ["C_CONTIGUOUS", "ALIGNED"])
