"""SciPy's quadratic_assignment: its options, checks and use of random numbers, over qap."""

import operator
import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

_OPTIONS = {
    "faq": {"P0": "barycenter", "shuffle_input": False, "maxiter": 30, "tol": 0.03},
    "2opt": {"partial_guess": None},
}
_SHARED_OPTIONS = {"maximize": False, "partial_match": None, "rng": None}

# SciPy's settings for balancing a random start.
_BALANCE_TOLERANCE = 1e-3
_MOST_BALANCING_ROUNDS = 1000

Indices = NDArray[np.int64]


def quadratic_assignment(
    A: ArrayLike, B: ArrayLike, method: str = "faq", options: Mapping[str, Any] | None = None
) -> Any:
    """Replaces scipy.optimize.quadratic_assignment, with both methods and all their options.

    Returns an OptimizeResult with col_ind, fun and nit. bijex.qap finds far better answers.
    """
    from scipy.optimize import OptimizeResult, OptimizeWarning

    method = method.lower()
    if method not in _OPTIONS:
        raise ValueError(f"method {method} must be in {list(_OPTIONS)}.")
    defaults: dict[str, Any] = {**_SHARED_OPTIONS, **_OPTIONS[method]}  # type: ignore[dict-item]
    chosen = {**defaults, **(options or {})}
    if unknown := [str(name) for name in chosen if name not in defaults]:
        warnings.warn(f"Unknown solver options: {', '.join(unknown)}", OptimizeWarning, 2)
    rng = _random_source(chosen["rng"])
    a, b = _read_matrices(A, B)
    fixed = _read_pairs(chosen["partial_match"], len(a), "partial_match", "seeds")

    order, start, faq = np.arange(len(a)), None, (None, 0, 0.0)
    if method == "2opt":
        guess = _read_pairs(chosen["partial_guess"], len(a), "partial_guess", "entries")
        start = _complete_at_random(len(a), fixed, guess, rng)
    else:
        faq = _faq_settings(chosen, len(a) - len(fixed), rng)
        if chosen["shuffle_input"]:
            free = np.setdiff1d(order, fixed[:, 1])
            order[free] = rng.permutation(free)
            b = b[np.ix_(order, order)]
    parts = (a, b, None, fixed)
    found, total, *_, steps = _core.qap(parts, chosen["maximize"], method, start, 0, None, 1, faq)
    return OptimizeResult(col_ind=order[found], fun=np.asarray(total)[()], nit=steps)


def _random_source(rng: Any) -> Any:
    """Warns as SciPy does of the sources that it means to retire."""
    if isinstance(rng, np.random.Generator):
        return rng
    if isinstance(rng, np.random.RandomState):
        advice = "Use of `RandomState` is deprecated; pass a Generator"
        warnings.warn(advice, DeprecationWarning, stacklevel=3)
        return rng
    if isinstance(rng, Integral):
        advice = "The behavior when the rng option is an integer may change; pass a Generator"
        warnings.warn(advice, FutureWarning, stacklevel=3)
        return np.random.RandomState(int(rng))
    if rng is not None and rng is not np.random:
        raise ValueError(f"{rng!r} cannot be used to seed a numpy.random.RandomState instance")
    source = np.random.get_bit_generator()  # type: ignore[attr-defined, unused-ignore]
    if getattr(source, "seed_seq", True) is None:
        advice = "The NumPy global RNG was seeded by calling `np.random.seed`; pass a Generator"
        warnings.warn(advice, FutureWarning, stacklevel=3)
    return np.random


def _require(condition: Any, message: str) -> None:
    if not condition:
        raise ValueError(message)


def _read_matrices(A: ArrayLike, B: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    a, b = np.atleast_2d(A), np.atleast_2d(B)
    _require(a.shape[0] == a.shape[1], "`A` must be square")
    _require(b.shape[0] == b.shape[1], "`B` must be square")
    _require(a.ndim == b.ndim == 2, "`A` and `B` must have exactly two dimensions")
    _require(a.shape == b.shape, "`A` and `B` matrices must be of equal size")
    return a, b


def _read_pairs(given: Any, n: int, option: str, noun: str) -> Indices:
    if given is None:
        return np.empty((0, 2), np.int64)
    pairs = np.ascontiguousarray(np.atleast_2d(given).astype(np.int64))
    _require(len(pairs) <= n, f"`{option}` can have only as many {noun} as there are nodes")
    _require(pairs.shape[1] == 2, f"`{option}` must have two columns")
    _require(pairs.ndim == 2, f"`{option}` must have exactly two dimensions")
    _require((pairs >= 0).all(), f"`{option}` must contain only positive indices")
    _require((pairs < n).all(), f"`{option}` entries must be less than number of nodes")
    is_unique = all(len(set(column)) == len(pairs) for column in pairs.T.tolist())
    _require(is_unique, f"`{option}` column entries must be unique")
    return pairs


def _complete_at_random(n: int, fixed: Indices, guess: Indices, rng: Any) -> Indices:
    start = np.full(n, -1, np.int64)
    guess = guess[~np.isin(guess[:, 1], fixed[:, 1])]
    start[guess[:, 0]] = guess[:, 1]
    start[fixed[:, 0]] = fixed[:, 1]
    start[start < 0] = rng.permutation(np.setdiff1d(np.arange(n), start))
    return start


def _faq_settings(chosen: Mapping[str, Any], n: int, rng: Any) -> tuple[Any, int, float]:
    start, most, tolerance = chosen["P0"], operator.index(chosen["maxiter"]), chosen["tol"]
    is_named = isinstance(start, str)
    _require(not is_named or start in ("barycenter", "randomized"), "Invalid 'P0' parameter string")
    _require(most > 0, "'maxiter' must be a positive integer")
    _require(tolerance > 0, "'tol' must be a positive float")
    if not is_named:
        start = np.ascontiguousarray(np.atleast_2d(start), np.float64)
        _require(start.shape == (n, n), "`P0` matrix must have shape m' x m', where m'=n-m")
        is_balanced = all(np.allclose(start.sum(axis), 1) for axis in (0, 1))
        _require(is_balanced and (start >= 0).all(), "`P0` matrix must be doubly stochastic")
    elif start == "randomized" and n > 0:
        start = (_balance(rng.uniform(size=(n, n))) + 1 / n) / 2
    else:
        start = None
    return start, min(most, 2**31 - 1), float(tolerance)


def _balance(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    matrix /= matrix.sum(0)
    matrix /= matrix.sum(1, keepdims=True)
    for _ in range(_MOST_BALANCING_ROUNDS):
        matrix /= matrix.sum(0)
        matrix /= matrix.sum(1, keepdims=True)
        if np.abs(matrix.sum(0) - 1).max() < _BALANCE_TOLERANCE:
            break
    return matrix
