"""Two point sets, against cdist followed by the fastest dense peer."""

from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

import bijex
from families import Array, Problem
from race import Solver, race
from report import COMPARISON, Settings, comparison, log_race, table
from solvers import dense_peers, score_answer

PACKAGES = ["SciPy", "lap", "lapx", "lapjv", "POT"]
CASES = [("sqeuclidean", 3), ("euclidean", 2), ("manhattan", 3), ("cosine", 128)]

Points = tuple[Array, Array, str]


def distances(points: Points) -> Problem:
    x, y, metric = points
    return Problem(cdist(x, y, "cityblock" if metric == "manhattan" else metric))


def after_cdist(peer: Solver) -> Solver:
    def solve(points: Points) -> Any:
        return peer.prepare(distances(points))()

    return Solver(
        f"cdist and {peer.name}",
        lambda points: partial(solve, points),
        lambda points, answer: peer.score(distances(points), answer),
    )


BIJEX = Solver(
    "bijex",
    lambda points: partial(bijex.assign_points, *points[:2], metric=points[2], threads=1),
    lambda points, answer: score_answer(distances(points), answer),
)


def run(settings: Settings) -> str:
    rng = np.random.default_rng(0)
    n = settings.scaled(4000)
    peers = [after_cdist(peer) for peer in dense_peers(settings.lapx)]
    rows = [COMPARISON]
    for metric, width in CASES:
        x, y = rng.uniform(-1, 1, (2, n, width))
        case, result = f"{n} points in {width}-D, {metric}", race(BIJEX, peers, [[(x, y, metric)]])
        log_race(case, result)
        rows.append(comparison(case, result, 5))
    return table(rows)
