"""Seeded random problems, built to reach each of the solver's strategies."""

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial.distance import cdist

DTYPES = [np.float64, np.float32, np.int64, np.int32, np.uint64]


def _distances(rng, rows, cols, metric="euclidean", width=2, shift=0):
    return cdist(rng.random((rows, width)), rng.random((cols, width)) + shift, metric)


def _gated(rng, rows, cols):
    distances = _distances(rng, rows, cols)
    return np.where(distances < 0.1, 1000 * distances, 1e6)


def _repeated_lines(rng, rows, cols):
    distinct = rng.integers(0, 100, (rows // 4 + 1, cols // 4 + 1))
    row_kinds = rng.integers(0, len(distinct), rows)
    return distinct[row_kinds][:, rng.integers(0, distinct.shape[1], cols)]


def _grid(rng, rows, cols):
    return cdist(rng.integers(0, 12, (rows, 2)), rng.integers(0, 12, (cols, 2)), "cityblock")


# Each gives costs from 0 to below 2^31 that stay interesting when cut to integers.
PATTERNS = {
    "uniform": lambda rng, rows, cols: 1e6 * rng.random((rows, cols)),
    "few_values": lambda rng, rows, cols: rng.integers(0, 3, (rows, cols)),
    "tenths": lambda rng, rows, cols: rng.integers(1, 100, (rows, cols)) / 10,
    "constant": lambda rng, rows, cols: np.full((rows, cols), 7),
    "euclidean": lambda rng, rows, cols: 1e4 * _distances(rng, rows, cols),
    "shifted": lambda rng, rows, cols: 1e4 * _distances(rng, rows, cols, "sqeuclidean", shift=2),
    "line": lambda rng, rows, cols: 1e4 * _distances(rng, rows, cols, width=1),
    "product": lambda rng, rows, cols: np.outer(rng.permutation(rows), rng.permutation(cols)),
    "low_rank": lambda rng, rows, cols: 1e3 * rng.random((rows, 3)) @ rng.random((3, cols)),
    "offsets": lambda rng, rows, cols: rng.integers(0, 99, (rows, 1)) + rng.integers(0, 99, cols),
    "grid": _grid,
    "gated": _gated,
    "repeated_lines": _repeated_lines,
}


def forbidden_cells(rng, shape):
    """A mask of one of several kinds, some of which leave no full matching."""
    i, j = np.indices(shape)
    match rng.integers(5):
        case 0:
            return rng.random(shape) < 0.3
        case 1:
            return rng.random(shape) > 3 / max(*shape, 5)
        case 2:
            return np.abs(i - j) > rng.integers(1, 4)
        case 3:
            return j > i
        case _:
            return (i <= shape[0] // 2) & (j >= shape[1] // 3)


def forbid(rng, cost, mask, maximize):
    if cost.dtype.kind == "f" and rng.random() < 0.7:
        return np.where(mask, cost.dtype.type(-np.inf if maximize else np.inf), cost)
    return np.ma.array(cost, mask=mask)


def random_problem(rng, pattern, shape):
    """Costs of a random type and order, perhaps with forbidden pairs, and options for them."""
    dtype = DTYPES[rng.integers(len(DTYPES))]
    values = PATTERNS[pattern](rng, *shape)
    if dtype != np.uint64 and rng.random() < 0.3:
        values = values - values.max(initial=0) // 2
    options = {"maximize": bool(rng.random() < 0.3)}
    cost = values.astype(dtype)
    if rng.random() < 0.3 and cost.size > 0:
        options["cost_limit"] = float(rng.choice(cost.ravel())) + rng.choice([0, 0.5])
    if rng.random() < 0.35:
        cost = forbid(rng, cost, forbidden_cells(rng, shape), options["maximize"])
    return cost.copy(order=rng.choice(["C", "F"])), options


def random_pattern(rng):
    return rng.choice(list(PATTERNS))


def random_shape(rng, least, most):
    """Square, nearly square or far from it."""
    side, other = (int(length) for length in rng.integers(least, most + 1, 2))
    other = int(rng.choice([side, side, max(side - 2, least), other, other // 5 + 1]))
    return (side, other) if rng.random() < 0.5 else (other, side)


def to_sparse(cost):
    """The allowed cells of a dense problem, zeros included."""
    values = np.ma.getdata(cost)
    rows, cols = np.nonzero(~np.ma.getmaskarray(cost) & np.isfinite(values))
    return coo_array((values[rows, cols], (rows, cols)), shape=cost.shape)
