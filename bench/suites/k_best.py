"""The k best assignments, against Murty's method written over SciPy."""

import heapq
import itertools
import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

import bijex
from families import FAMILIES, Array
from race import Solver, race
from report import COMPARISON, Settings, comparison, table

PACKAGES = ["SciPy"]
K = 100


def murty_totals(cost: Array) -> Iterator[float]:
    """A child fixes its parent's first pairs, drops their rows and columns, and bans the next."""
    queue: list[tuple[float, int, float, Array, Array]] = []
    order = itertools.count()

    def push(fixed: float, rest: Array) -> None:
        try:
            rows, cols = linear_sum_assignment(rest)
        except ValueError:  # infeasible
            return
        heapq.heappush(queue, (fixed + rest[rows, cols].sum(), next(order), fixed, rest, cols))

    push(0, cost)
    while queue:
        total, _, fixed, rest, cols = heapq.heappop(queue)
        yield total
        rest = rest[:, cols]  # puts the chosen pairs on the diagonal
        for row in range(len(rest) - 1):
            child = rest[row:, row:].copy()
            child[0, 0] = np.inf
            push(fixed, child)
            fixed += rest[row, row]


def sum_of_all(totals: list[float]) -> float:
    return math.fsum(totals) if len(totals) == K else math.inf


BIJEX = Solver(
    "bijex",
    lambda cost: partial(bijex.assign_k_best, cost, K, threads=1),
    lambda _, answers: sum_of_all(
        list({answer.cols.tobytes(): answer.total for answer in answers}.values())
    ),
)
MURTY = Solver(
    "Murty over SciPy",
    lambda cost: lambda: list(itertools.islice(murty_totals(cost), K)),
    lambda _, totals: sum_of_all(totals),
)


def run(settings: Settings) -> str:
    rng = np.random.default_rng(0)
    n = settings.scaled(100)
    rows = [COMPARISON]
    for family in "uniform", "euclidean":
        result = race(BIJEX, [MURTY], [[FAMILIES[family](rng, n).cost] for _ in range(5)])
        rows.append(comparison(f"The {K} best, {family}, n = {n}", result, 20))
    return table(rows)
