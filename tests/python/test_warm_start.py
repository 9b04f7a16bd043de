import pickle

import numpy as np
import pytest

import bijex
from oracle import check_by_certificate, check_by_enumeration, solve
from problems import PATTERNS, random_pattern, random_problem, random_shape, to_sparse

SIZES = pytest.mark.parametrize(
    ("least", "most", "count"), [(1, 5, 60), (20, 130, 20), (260, 500, 5)]
)


def check(cost, answer, options):
    checker = check_by_enumeration if max(cost.shape) <= 5 else check_by_certificate
    checker(cost, answer, **options)


@SIZES
def test_after_some_rows_change(rng, least, most, count):
    for _ in range(count):
        cost, options = random_problem(rng, random_pattern(rng), random_shape(rng, least, most))
        answer = solve(cost, **options)
        for _ in range(2):
            for row in rng.integers(0, len(cost), 1 + len(cost) // 50):
                cost[row] = cost[row, rng.permutation(cost.shape[1])]
            given = to_sparse(cost) if rng.random() < 0.3 else cost
            answer = solve(given, warm_start=answer, **options)
            check(cost, answer, options)


@SIZES
def test_from_an_unrelated_problem(rng, least, most, count):
    for _ in range(count):
        shape = random_shape(rng, least, most)
        other_shape = shape if rng.random() < 0.5 else random_shape(rng, least, most)
        other, other_options = random_problem(rng, random_pattern(rng), other_shape)
        cost, options = random_problem(rng, random_pattern(rng), shape)
        answer = solve(cost, warm_start=solve(other, **other_options), **options)
        check(cost, answer, options)


@pytest.mark.parametrize("shape", [(4, 4), (60, 70), (300, 300), (330, 300)])
@pytest.mark.parametrize("junk", [np.nan, np.inf, -np.inf, 1e300, -1e18, 1e9, 0])
def test_from_a_damaged_answer(rng, shape, junk):
    cost = PATTERNS["euclidean"](rng, *shape)
    restore, (status, total, arrays, *rest) = bijex.assign(cost).__reduce__()
    rows, cols = (np.frombuffer(data, np.int64).copy() for data in arrays[:2])
    u, v = (np.frombuffer(data).copy() for data in arrays[2:4])
    for duals in u, v:
        duals[rng.random(len(duals)) < 0.5] = junk
    for indices in rows, cols:
        indices[rng.integers(0, len(indices), 3)] = [-5, 2**40, 0]
    damaged = tuple(array.tobytes() for array in (rows, cols, u, v))
    start = restore(status, total, damaged + arrays[4:], *rest)
    check(cost, bijex.assign(cost, warm_start=start), {})


def test_points(rng):
    x, y = rng.random((2, 400, 2))
    start = bijex.assign_points(x, y)
    x[:4] = rng.random((4, 2))
    assert bijex.assign_points(x, y, warm_start=start).pairs == bijex.assign_points(x, y).pairs


def test_the_start_is_left_alone(rng):
    start = bijex.assign(rng.random((300, 300)))
    before = pickle.dumps(start)
    bijex.assign(rng.random((300, 300)), warm_start=start)
    assert pickle.dumps(start) == before
