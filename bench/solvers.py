"""bijex and its peers on dense problems. Each peer gets the form that it takes best, untimed."""

import importlib
import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lap
import lapjv
import numpy as np
import ot
from scipy.optimize import linear_sum_assignment

import bijex
from families import Array, Problem
from race import Call, Solver

Pairs = tuple[Array, Array]

# bijex never starts threads below this many costs, where passing a keyword would show in the time.
CELLS_FOR_THREADS = 10_000


def objective(problem: Problem, rows: Array, cols: Array) -> float:
    """What is to be minimised. Pairs in a peer's padding, or past the limit, are left out."""
    height, width = problem.cost.shape
    inside = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
    rows, cols = rows[inside], cols[inside]
    sign = -1 if problem.maximize else 1
    costs = sign * problem.cost[rows, cols].astype(np.float64)
    if not len(rows) == len(set(rows.tolist())) == len(set(cols.tolist())):
        return math.inf
    if problem.cost_limit is not None:
        return math.fsum(np.minimum(costs - sign * problem.cost_limit, 0))
    return math.fsum(costs) if len(rows) == min(height, width) else math.inf


def score_answer(problem: Problem, answer: Any) -> float:
    return objective(problem, answer.rows, answer.cols)


def call_assign(problem: Problem, threads: int = 1) -> Call:
    """Spelled as a user would: `partial` merges keywords slowly enough to show in tiny problems."""
    # The copy leaves the costs as warm in the cache as a peer's converted ones.
    assign, cost = bijex.assign, problem.cost.copy()
    maximize, limit = problem.maximize, problem.cost_limit
    if maximize or cost.size > CELLS_FOR_THREADS:
        return lambda: assign(cost, maximize=maximize, cost_limit=limit, threads=threads)
    if limit is not None:
        return lambda: assign(cost, cost_limit=limit)
    return lambda: assign(cost)


def as_minimised_doubles(problem: Problem) -> Array:
    """Clipping at the limit keeps the optimum, once the pairs at the limit are dropped."""
    cost = problem.cost.astype(np.float64)
    if problem.cost_limit is not None:
        (np.maximum if problem.maximize else np.minimum)(cost, problem.cost_limit, out=cost)
    return np.negative(cost, out=cost) if problem.maximize else cost


def without_infinities(cost: Array) -> Array:
    forbidden = np.isinf(cost)
    if forbidden.any():
        cost[forbidden] = 2 * len(cost) * np.abs(cost[~forbidden]).max()
    return cost


def padded(cost: Array, height: int, width: int) -> Array:
    extra = (0, height - cost.shape[0]), (0, width - cost.shape[1])
    return cost if cost.shape == (height, width) else np.pad(cost, extra)


def call_lapjv(cost: Array) -> Call:
    square = padded(without_infinities(cost), max(cost.shape), max(cost.shape))
    return lambda: lapjv.lapjv(square, force_doubles=True)


def call_pot(cost: Array) -> Call:
    """One extra row or column takes up the mass that the longer side has to spare."""
    height, width = cost.shape
    cost = padded(without_infinities(cost), height + (height < width), width + (width < height))
    cost -= min(cost.min(), 0)
    supply, demand = np.ones(cost.shape[0]), np.ones(cost.shape[1])
    supply[height:], demand[width:] = width - height, height - width
    return partial(ot.emd, supply, demand, cost, numItermax=10**9)


def pairs_of_columns(cols: Array) -> Pairs:
    return np.arange(len(cols)), cols


def peer(name: str, call: Callable[[Array], Call], pairs: Callable[[Any], Any]) -> Solver:
    return Solver(
        name,
        lambda problem: call(as_minimised_doubles(problem)),
        lambda problem, answer: objective(problem, *pairs(answer)),
    )


def lap_peer(name: str, solve: Callable[..., Any]) -> Solver:
    def call(cost: Array) -> Call:
        is_square = cost.shape[0] == cost.shape[1]
        return (lambda: solve(cost)) if is_square else (lambda: solve(cost, extend_cost=True))

    return peer(name, call, lambda answer: pairs_of_columns(answer[1]))


def load_lapx(folder: Path) -> Callable[..., Any]:
    """Imports the package that calls itself lap from `folder`, and puts the real lap back."""

    def take_modules() -> dict[str, Any]:
        names = [name for name in sys.modules if name.partition(".")[0] == "lap"]
        return {name: sys.modules.pop(name) for name in names}

    real = take_modules()
    sys.path.insert(0, str(folder))
    solve: Callable[..., Any] = importlib.import_module("lap").lapjv
    sys.path.pop(0)
    take_modules()
    sys.modules.update(real)
    return solve


BIJEX = Solver("bijex", call_assign, score_answer)
SCIPY = peer("SciPy", lambda cost: lambda: linear_sum_assignment(cost), tuple)


def dense_peers(lapx: Path | None) -> list[Solver]:
    return [
        peer("POT", call_pot, np.nonzero),
        SCIPY,
        lap_peer("lap", lap.lapjv),
        *([lap_peer("lapx", load_lapx(lapx))] if lapx else []),
        peer("lapjv", call_lapjv, lambda answer: pairs_of_columns(answer[0])),
    ]
