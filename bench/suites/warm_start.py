"""Solving again after 1% of the rows change, against bijex's own cold solve."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

import bijex
from families import Problem
from race import Solver, race
from report import COMPARISON, Settings, comparison, table
from solvers import score_answer

PACKAGES: list[str] = []


def changed_problem(rng: Generator, n: int) -> tuple[Problem, Any]:
    """Distances after some points have moved anywhere, and the answer from before."""
    x, y = rng.random((2, n, 2))
    earlier = bijex.assign(cdist(x, y))
    moved = rng.choice(n, max(n // 100, 1), replace=False)
    x[moved] = rng.random((len(moved), 2))
    return Problem(cdist(x, y)), earlier


def solver(name: str, is_warm: bool) -> Solver:
    return Solver(
        name,
        lambda case: partial(
            bijex.assign, case[0].cost.copy(), warm_start=case[1] if is_warm else None, threads=1
        ),
        lambda case, answer: score_answer(case[0], answer),
    )


def run(settings: Settings) -> str:
    rng = np.random.default_rng(0)
    n = settings.scaled(2000)
    rounds = [[changed_problem(rng, n)] for _ in range(7)]
    result = race(solver("bijex", True), [solver("bijex from cold", False)], rounds)
    return table([COMPARISON, comparison(f"Euclidean, n = {n}", result, 3)])
