import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import bijex

COST = [[4, 1, 3], [2, 0, 5], [3, np.inf, 2]]


@pytest.mark.parametrize(
    ("answer", "finding"),
    [
        (([0, 1, 2], [1, 0, 2]), "optimal"),
        ({"rows": [2, 1, 0], "cols": [2, 0, 1], "total": 5, "u": [9, 9], "v": None}, "optimal"),
        ({"rows": [0, 1, 2], "cols": [1, 0, 2], "total": 4}, "wrong_total"),
        ({"rows": [0, 1, 2], "cols": [1, 0, 2], "total": 5 + 2**64}, "wrong_total"),
        ({"rows": [0, 1, 2], "cols": [1, 0, 2], "total": 10**60}, "wrong_total"),
        (([0, 1, 2], [0, 1, 2]), "suboptimal"),
        (([0, 1, 2], [0, 2, 1]), "bad_pair"),
        (([0, 1, 2], [1, 1, 2]), "bad_pair"),
        (([0, 1, 2], [1, 0, -1]), "bad_pair"),
        (([], []), "incomplete"),
    ],
)
def test_findings(answer, finding):
    verdict = bijex.verify(COST, answer)
    assert verdict.finding == finding
    assert bool(verdict) == verdict.accepted == (finding == "optimal")
    assert verdict.message


def test_accepts_another_solver_and_rejects_a_swap(rng):
    cost = rng.random((80, 90))
    rows, cols = linear_sum_assignment(cost, maximize=True)
    assert bijex.verify(cost, (rows, cols), maximize=True).total == pytest.approx(
        cost[rows, cols].sum()
    )
    assert bijex.verify(cost, (rows, cols), maximize=True)
    cols[[3, 7]] = cols[[7, 3]]
    assert not bijex.verify(cost, (rows, cols), maximize=True)


@pytest.mark.parametrize(
    "answer", [None, ([0], [0, 1]), ([0.5], [0]), ([[0]], [[0]]), {"rows": []}]
)
def test_malformed_answers(answer):
    with pytest.raises(ValueError, match="the answer"):
        bijex.verify(COST, answer)
