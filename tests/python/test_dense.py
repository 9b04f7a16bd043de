import numpy as np
import pytest

import bijex
from oracle import (
    check_against_scipy,
    check_by_certificate,
    check_by_enumeration,
    check_duals,
    check_layout,
    check_verdict,
    solve,
)
from problems import PATTERNS, forbid, forbidden_cells, random_problem, random_shape, to_sparse

FLOAT_MAX, INT_MAX = np.finfo(np.float64).max, np.iinfo(np.int64).max
STAND_INS = [
    ("float64", 1e18),
    ("float64", 1e300),
    ("float64", FLOAT_MAX),
    ("float32", np.finfo(np.float32).max),
    ("int32", np.iinfo(np.int32).max),
    ("int64", 10**18),
    ("int64", INT_MAX),
    ("uint64", 2**64 - 1),
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_tiny(rng, pattern):
    for _ in range(40):
        cost, options = random_problem(rng, pattern, random_shape(rng, 1, 6))
        answer = solve(cost, **options)
        check_by_enumeration(cost, answer, **options)
        if answer.status == "optimal":
            check_duals(cost, answer, **options)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize(("least", "most", "count"), [(7, 33, 30), (34, 130, 16), (131, 520, 6)])
def test_small_and_medium(rng, pattern, least, most, count):
    for _ in range(count):
        cost, options = random_problem(rng, pattern, random_shape(rng, least, most))
        answer = solve(cost, **options)
        check_by_certificate(cost, answer, **options)
        if max(cost.shape) <= 300:
            check_against_scipy(cost, answer, **options)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_large(rng, pattern):
    square = PATTERNS[pattern](rng, 1500, 1500)
    check_by_certificate(square, bijex.assign(square))
    cost, options = random_problem(rng, pattern, random_shape(rng, 900, 1500))
    check_by_certificate(cost, solve(cost, **options), **options)


@pytest.mark.parametrize("side", [8, 16, 32, 64, 128, 256])
def test_sizes_around_vector_and_mask_widths(rng, side):
    for rows in side - 1, side, side + 1:
        for cols in side - 1, side, side + 1:
            cost = PATTERNS["euclidean"](rng, rows, cols)
            check_by_certificate(cost, bijex.assign(cost))


@pytest.mark.parametrize("shape", [(1, 5000), (5000, 1), (900, 3), (20, 4000), (4000, 20)])
def test_long_and_thin(rng, shape):
    for pattern in "uniform", "few_values", "shifted":
        cost, options = random_problem(rng, pattern, shape)
        check_by_certificate(cost, solve(cost, **options), **options)


@pytest.mark.parametrize(("dtype", "huge"), STAND_INS)
def test_stand_in_costs_hide_nothing_in_tiny_problems(rng, dtype, huge):
    for _ in range(40):
        shape = random_shape(rng, 2, 6)
        cost = rng.integers(0, 20, shape).astype(dtype)
        cost[rng.random(shape) < rng.random()] = huge
        maximize = bool(rng.random() < 0.3)
        answer = bijex.assign(cost, maximize=maximize)
        check_by_enumeration(cost, answer, exactly=True, maximize=maximize)


@pytest.mark.parametrize(("dtype", "huge"), STAND_INS)
@pytest.mark.parametrize(("least", "most", "count"), [(10, 128, 6), (200, 400, 2)])
def test_stand_in_costs_act_as_a_penalty_that_outweighs_the_rest(
    rng, dtype, huge, least, most, count
):
    for _ in range(count):
        shape = random_shape(rng, least, most)
        mask, ordinary = forbidden_cells(rng, shape), rng.integers(0, 1000, shape)
        cost = ordinary.astype(dtype)
        cost[mask] = huge
        answer = bijex.assign(cost)
        check_layout(cost, answer)
        check_verdict(cost, answer)
        check_against_scipy(np.where(mask, 10**6, ordinary), answer)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint64])
def test_integers_over_their_whole_range(rng, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    for trial in range(60):
        shape = random_shape(rng, 1, 6)
        cost = rng.integers(low, high, shape, dtype, endpoint=True)
        if trial % 2:  # Differences in the last bits, which doubles cannot see.
            near = rng.integers(0, 4, shape, dtype)
            cost = np.where(rng.random(shape) < 0.5, low + near, high - near)
        if trial % 3 == 0:
            cost = forbid(rng, cost, forbidden_cells(rng, shape), False)
        maximize = bool(rng.random() < 0.5)
        check_by_enumeration(cost, solve(cost, maximize=maximize), maximize=maximize)


@pytest.mark.parametrize("side", [40, 300])
@pytest.mark.parametrize("offset", [2**50, 2**53, 2**62, -(2**63)])
def test_a_large_offset_leaves_the_optimum(rng, side, offset):
    cost = rng.integers(0, 50, (side, side))
    assert bijex.assign(cost + offset).total == bijex.assign(cost).total + side * offset


def test_floats_of_every_magnitude(rng):
    for _ in range(100):
        shape = random_shape(rng, 2, 5)
        spread = rng.choice([10, 60, 300])
        cost = rng.choice([-1, 1, 1], shape) * 10 ** rng.uniform(-spread, spread, shape)
        check_by_enumeration(cost, bijex.assign(cost))


@pytest.mark.parametrize("side", [30, 300])
@pytest.mark.parametrize("exponent", [-1060, -900, 900, 1010])
def test_scaling_leaves_the_optimum(rng, side, exponent):
    cost = rng.integers(0, 1000, (side, side))
    check_against_scipy(cost, bijex.assign(np.ldexp(cost, exponent)))


@pytest.mark.parametrize("side", [5, 60, 400])
def test_a_limit_above_everything_gives_the_full_optimum(rng, side):
    cost = rng.random((side, side + 3))
    for limit in 1e6, 1e18, FLOAT_MAX, np.inf:
        assert bijex.assign(cost, cost_limit=limit).pairs == bijex.assign(cost).pairs


@pytest.mark.parametrize("shape", [(3, 3), (9, 70), (70, 9), (300, 300), (900, 40)])
@pytest.mark.parametrize(("bad", "maximize"), [(np.nan, False), (-np.inf, False), (np.inf, True)])
def test_one_bad_cell_is_found_anywhere(rng, shape, bad, maximize):
    for trial in range(8):
        cost = rng.random(shape).astype(rng.choice(["f4", "f8"]), order=rng.choice(["C", "F"]))
        row, col = rng.integers(shape)
        cost[row, col] = bad
        with pytest.raises(ValueError, match=f"row {row}, column {col} "):
            bijex.assign(cost, maximize=maximize, cost_limit=0.5 if trial % 2 else None)


@pytest.mark.parametrize(("most", "count"), [(12, 300), (90, 60), (700, 6)])
def test_faint_gains_count_beside_strong_ones(rng, most, count):
    """Integers are solved exactly, so the same costs as floats must reach their total."""
    for _ in range(count):
        shape = random_shape(rng, most // 2, most)
        gains = rng.integers(1, 100, shape)
        is_strong = rng.random(shape) < rng.uniform(1, 4) / max(shape)
        gains[is_strong] = rng.integers(2**44, 2**45, is_strong.sum()) << 10
        limit = rng.choice([None, 90])
        best = bijex.assign(gains, maximize=True, cost_limit=limit)
        cost = rng.choice([np.ascontiguousarray, np.asfortranarray, to_sparse])(gains * 2.0**-55)
        answer = bijex.assign(cost, maximize=True, cost_limit=limit and limit * 2.0**-55)
        chosen = gains[answer.rows, answer.cols].tolist()
        if limit is None and min(chosen) < 100:
            assert sum(chosen) == best.total
        elif min(chosen, default=0) < 100:
            assert sum(chosen) - limit * len(chosen) == best.total - limit * len(best.rows)
        check_verdict(cost, answer, maximize=True, cost_limit=limit and limit * 2.0**-55)


@pytest.mark.parametrize("is_masked", [False, True])
def test_equal_rows_that_are_not_stored_in_one_piece(rng, is_masked):
    cost = np.abs(np.subtract.outer(rng.integers(40, 90, 1800), rng.integers(20, 80, 1200)))
    if is_masked:
        cost = np.ma.masked_greater(cost.T.copy(), 45)
    check_by_certificate(cost, bijex.assign(cost))


@pytest.mark.parametrize("order", ["C", "F"])
def test_equal_rows_over_distinct_columns(rng, order):
    cost = np.abs(np.subtract.outer(20 * rng.integers(40, 90, 1100), rng.integers(400, 1600, 1100)))
    check_by_certificate(cost, bijex.assign(cost.copy(order)))


CLASS_COSTS = {
    "small": lambda rng, shape: rng.integers(-3, 9, shape).astype(np.int32),
    "tenths": lambda rng, shape: (rng.integers(0, 90, shape) / 10).astype(rng.choice(["f4", "f8"])),
    "spread": lambda rng, shape: rng.lognormal(0, 30, shape),
    "rounded": lambda rng, shape: 2**62 + rng.integers(0, 300, shape),
    "stand_ins": lambda rng, shape: np.where(rng.random(shape) < 0.8, 1e18, rng.random(shape)),
}


def expand_classes(rng, table):
    rows, cols = rng.choice([256, 301], 2)
    cost = table[rng.integers(table.shape[0], size=rows)][
        :, rng.integers(table.shape[1], size=cols)
    ]
    return cost.copy(rng.choice(["C", "F"]))


@pytest.mark.parametrize("kind", CLASS_COSTS)
def test_few_classes_of_rows_and_columns(rng, kind):
    for trial in range(12):
        cost = expand_classes(rng, CLASS_COSTS[kind](rng, rng.integers(1, 50, 2)))
        options = {"maximize": trial % 2 == 0}
        if trial % 3 == 0:
            options["cost_limit"] = float(rng.choice(cost.ravel()))
        if trial % 4 == 0:  # One cell sets its row and its column apart.
            cost[tuple(rng.integers(cost.shape))] = cost.max() + 1
        answer = bijex.assign(cost, **options)
        check_layout(cost, answer)
        check_verdict(cost, answer, **options)
        if kind in ("small", "tenths"):
            check_by_certificate(cost, answer, **options)


def test_classes_with_forbidden_and_bad_cells(rng):
    for share in 0.2, 0.5, 0.8, 0.8:
        cost = expand_classes(rng, np.where(rng.random((9, 9)) < share, np.inf, rng.random((9, 9))))
        check_by_certificate(cost, solve(cost))
        cost[200, 100] = np.nan
        with pytest.raises(ValueError, match="row 200, column 100 "):
            bijex.assign(cost)


def test_spare_columns_of_a_few_grades(rng):
    cost = rng.integers(1, 6, (1100, 1600)) + rng.integers(1, 6, 1600)
    check_by_certificate(cost, bijex.assign(cost))
