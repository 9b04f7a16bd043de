"""One large dense problem on two threads, against one thread."""

from functools import partial

import numpy as np

from families import FAMILIES
from race import Solver, race
from report import COMPARISON, Settings, comparison, table
from solvers import call_assign, score_answer

PACKAGES: list[str] = []

ONE = Solver("bijex on one thread", call_assign, score_answer)
TWO = Solver("bijex", partial(call_assign, threads=2), score_answer)


def run(settings: Settings) -> str:
    rng = np.random.default_rng(0)
    n = settings.scaled(4000)
    rows = [COMPARISON]
    for family in "uniform", "cosine", "euclidean", "integers":
        result = race(TWO, [ONE], [[FAMILIES[family](rng, n)] for _ in range(3)])
        rows.append(comparison(f"{family}, n = {n}", result, None))
    return table(rows)
