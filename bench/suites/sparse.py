"""Sparse integer costs against OR-Tools and lapmod, whose graphs are built untimed."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import lap
import numpy as np
from numpy.random import Generator
from ortools.graph.python.linear_sum_assignment import SimpleLinearSumAssignment
from scipy.sparse import csr_array
from scipy.spatial import KDTree

import bijex
from families import Array
from race import Call, Solver, race
from report import COMPARISON, Settings, comparison, log_race, table

PACKAGES = ["ortools", "lap"]

# lapmod takes time quadratic in n, and is far behind OR-Tools by this size.
LARGEST_FOR_LAPMOD = 100_000


def graph_of(neighbors: Array, costs: Array) -> Any:
    """Row i allows neighbors[i]; a repeated neighbour keeps one of its costs."""
    n, degree = neighbors.shape
    cells, first = np.unique(
        np.repeat(np.arange(n), degree) * n + neighbors.ravel(), return_index=True
    )
    places = (cells // n).astype(np.int32), (cells % n).astype(np.int32)
    return csr_array((costs.ravel()[first], places), shape=(n, n))


def random_graph(rng: Generator, n: int, degree: int) -> Any:
    """Random neighbours, among them a hidden permutation, which makes the problem feasible."""
    neighbors = np.column_stack([rng.permutation(n), rng.integers(n, size=(n, degree - 1))])
    return graph_of(neighbors, rng.integers(1, 10_001, neighbors.shape))


def geometric_graph(rng: Generator, n: int, degree: int, drift: float = 1) -> Any:
    """Points that have drifted, each allowed its own image and its nearest others."""
    x = rng.random((n, 2)) * math.sqrt(n)
    image = rng.permutation(n)
    y = np.empty_like(x)
    y[image] = x + drift * rng.normal(size=x.shape)
    neighbors = np.column_stack([image, KDTree(y).query(x, degree - 1)[1]])
    distances = np.linalg.norm(x[:, None] - y[neighbors], axis=2)
    return graph_of(neighbors, 1 + (1000 * distances).astype(np.int64))


def total(graph: Any, cols: Array) -> float:
    n = graph.shape[0]
    if not np.array_equal(np.sort(cols), np.arange(n)):
        return math.inf
    costs = graph[np.arange(n), cols]
    return float(costs.sum()) if costs.all() else math.inf


def call_ortools(graph: Any) -> Call:
    solver, edges = SimpleLinearSumAssignment(), graph.tocoo()
    solver.add_arcs_with_cost(edges.row, edges.col, edges.data)
    return lambda: solver if solver.solve() == solver.OPTIMAL else None


def call_lapmod(graph: Any) -> Call:
    costs = graph.data.astype(np.float64)
    return partial(
        lap.lapmod, graph.shape[0], costs, graph.indptr, graph.indices, return_cost=False
    )


BIJEX = Solver(
    "bijex",
    lambda graph: partial(bijex.assign, graph, threads=1),
    lambda graph, answer: total(graph, answer.cols),
)
ORTOOLS = Solver(
    "OR-Tools", call_ortools, lambda _, solver: solver.optimal_cost() if solver else math.inf
)
LAPMOD = Solver("lapmod", call_lapmod, lambda graph, answer: total(graph, answer[0]))


SHAPES = [(10_000, 10), (10_000, 20), (100_000, 10), (100_000, 20), (1_000_000, 10)]
KINDS: list[tuple[str, Callable[[Generator, int, int], Any], list[tuple[int, int]]]] = [
    ("Random", random_graph, [(1000, 10), *SHAPES]),
    ("Geometric", geometric_graph, [(1000, 10), *SHAPES]),
    ("Geometric with little drift", partial(geometric_graph, drift=0.3), SHAPES[::2]),
]


def run(settings: Settings) -> str:
    rng = np.random.default_rng(0)
    rows = [COMPARISON]
    for kind, generate, shapes in KINDS:
        for size, degree in shapes:
            n = settings.scaled(size)
            peers = [ORTOOLS, LAPMOD] if size <= LARGEST_FOR_LAPMOD else [ORTOOLS]
            rounds = [
                [generate(rng, n, degree)]
                for _ in range(7 if size <= 10_000 else 3 if size <= 100_000 else 1)
            ]
            case, result = f"{kind}, n = {n}, degree {degree}", race(BIJEX, peers, rounds)
            log_race(case, result)
            rows.append(comparison(case, result, 2))
    return table(rows)
