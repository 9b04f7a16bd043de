"""The matching step of a detector's training batch: 900 predictions against 1 to 80 objects."""

from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

import bijex
from families import Array, Problem, detector_losses
from race import Solver, race
from report import COMPARISON, Settings, comparison, table
from solvers import objective, score_answer

PACKAGES = ["SciPy"]


def warm_copies(costs: list[Array]) -> list[Array]:
    """Whichever solver goes first would otherwise find the costs colder in the cache."""
    return [cost.copy() for cost in costs]


def solve_each(costs: list[Array]) -> list[tuple[Array, Array]]:
    return [linear_sum_assignment(cost) for cost in costs]


def on_threads(name: str, threads: int, *, is_fresh: bool = True) -> Solver:
    return Solver(
        name,
        lambda costs: partial(
            bijex.assign_batch, warm_copies(costs) if is_fresh else costs, threads=threads
        ),
        lambda costs, answers: sum(map(score_answer, map(Problem, costs), answers)),
    )


SCIPY_LOOP = Solver(
    "SciPy in a loop",
    lambda costs: partial(solve_each, warm_copies(costs)),
    lambda costs, answers: sum(
        objective(Problem(cost), *pairs) for cost, pairs in zip(costs, answers, strict=True)
    ),
)


def run(settings: Settings) -> str:
    rng = np.random.default_rng(0)
    rounds = [
        [[detector_losses(rng, 900, objects) for objects in rng.integers(1, 81, 64)]]
        for _ in range(1 if settings.quick else 15)
    ]
    one, two = on_threads("bijex on one thread", 1), on_threads("bijex", 2)
    one_again = on_threads(one.name, 1, is_fresh=False)
    two_again = on_threads(two.name, 2, is_fresh=False)
    repeats = [batches * 10 for batches in rounds]
    return table(
        [
            COMPARISON,
            comparison("64 problems, one thread", race(one, [SCIPY_LOOP], rounds), 4),
            comparison("64 problems, two threads", race(two, [one], rounds), 1.7),
            comparison(
                "The same 64 ten times, two threads", race(two_again, [one_again], repeats), 1.7
            ),
        ]
    )
