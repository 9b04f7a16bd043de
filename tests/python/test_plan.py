"""bijex.plan against a linear program, and its inputs and explanations."""

import itertools
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import bijex
from plan_oracle import Program, random_problem, solve

nan, inf = np.nan, np.inf
FRAME = pd.DataFrame(
    [[1, 4, nan], [2, 9, 3], [3, 5, nan]], ["Comet", "Nova", "Moon"], ["Keck", "Gemini", "Évora"]
)


def check_explanation(program, plan):
    """The competing tasks need more than their sensors can give them."""
    rows, cols = plan.competing_rows, plan.competing_cols
    served = np.bincount(plan.rows, minlength=len(program.demand))
    assert (plan.status == "infeasible") == (served < program.demand)[program.required].any()
    usable = program.allowed[rows] & (program.capacity > 0)
    assert program.required[rows].all()
    assert set(np.flatnonzero(usable.any(axis=0))) == set(cols)
    supply = np.minimum(usable.sum(axis=0), program.capacity).sum()
    assert plan.status == "optimal" or supply < program.demand[rows].sum()


@pytest.mark.parametrize(
    ("tasks", "sensors", "kind", "count"),
    [
        (6, 4, {}, 80),
        (150, 7, {}, 15),
        (30, 40, {}, 15),
        (70, 45, {"single": True}, 15),
        (200, 50, {"blanks": [0.8, 0.95]}, 25),
    ],
)
def test_plans_equal_the_linear_program(tasks, sensors, kind, count):
    rng = np.random.default_rng(tasks)
    for _ in range(count):
        shape = rng.integers(tasks // 2, tasks + 1), rng.integers(sensors // 2, sensors + 1)
        cost, options = random_problem(rng, *shape, **kind)
        program = Program(cost, options)
        best = program.optimum()
        entries = np.nonzero(program.allowed)
        whole = np.ma.array(np.nan_to_num(cost).astype(np.int32), mask=~program.allowed)
        for form in (
            cost,
            np.asfortranarray(cost),
            whole,
            csr_array((cost[entries], entries), shape),
        ):
            plan = solve(form, **options)
            assert program.values(plan.rows, plan.cols) == best, (cost, options)
            assert plan.total == cost[plan.rows, plan.cols].sum()
            check_explanation(program, plan)


@pytest.mark.parametrize(
    "values",
    [
        [2**63 - 1, 2**63 - 2, 2**63 - 600, -(2**63), -(2**63) + 3, 1],
        [1e18, 1e18, 0.001, 0.002, 0.0035],
        [1.7e308, -1.7e308, 1e200, 1.0, 1.5, 5e-324],
    ],
)
def test_extreme_costs_swallow_nothing(values):
    rng = np.random.default_rng(0)
    for _ in range(40):
        cost = rng.choice(np.array(values), (5, 3))
        exact = [[Fraction(value) for value in row] for row in cost.tolist()]
        totals = [
            sum(row[col] for row, col in zip(exact, cols, strict=True))
            for cols in set(itertools.permutations([0, 0, 1, 1, 2]))
        ]
        for maximize, best in (False, min(totals)), (True, max(totals)):
            plan = bijex.plan(cost, capacity=[2, 2, 1], maximize=maximize)
            assert sum(exact[row][col] for row, col in plan.pairs) == best
            assert bijex.verify(cost, plan, capacity=[2, 2, 1], maximize=maximize)
            assert cost.dtype.kind == "f" or plan.total == best


@pytest.mark.parametrize("scale", [0, 5e-324, 1, 1e200])
@pytest.mark.parametrize("odd", [0, 1e12, 1e18, -1e18])
def test_sparse_float_plans_verify(scale, odd):
    rng = np.random.default_rng(2)
    for share in 0.05, 0.5, 1:
        cost = scale * 100 * rng.random((300, 60)) + odd * (rng.random((300, 60)) < share)
        cost[rng.random(cost.shape) < 0.9] = nan
        options = {"capacity": rng.integers(16, size=60), "demand": rng.integers(3, size=300)}
        assert bijex.verify(cost, bijex.plan(cost, **options), **options)


@pytest.mark.parametrize("stand_in", [inf, 1e18, 1e300])
@pytest.mark.parametrize(
    ("tasks", "sensors", "capacity"), [(100, 100, 1), (120, 60, 2), (400, 8, 50)]
)
def test_float_costs_agree_with_assign(tasks, sensors, capacity, stand_in):
    rng = np.random.default_rng(1)
    cost = np.abs(rng.random((tasks, 1, 2)) - 2 * rng.random((sensors, 2))).sum(axis=2) ** 1.5
    cost[rng.random(cost.shape) < 0.3] = stand_in
    expected = bijex.assign(np.repeat(cost, capacity, axis=1)).total
    assert bijex.plan(cost, capacity=capacity).total == pytest.approx(expected, rel=1e-12)


def test_decimal_ties_keep_the_previous_pairs():
    for previous in [(0, 0), (1, 1)], [(0, 1), (1, 0)]:
        plan = bijex.plan([[0.1, 0.3], [0.0, 0.2]], previous=previous)
        assert (plan.pairs, plan.changes) == (previous, [])


def test_the_order_of_named_input_does_not_matter():
    rng = np.random.default_rng(2)
    for shape, capacity in ((40, 6), 5), ((50, 50), 1):
        frame = pd.DataFrame(rng.integers(2, size=shape)).add_prefix("s")
        pairs = set(bijex.plan(frame, capacity=capacity).pairs)
        shuffled = frame.iloc[rng.permutation(shape[0]), rng.permutation(shape[1])]
        assert set(bijex.plan(shuffled, capacity=capacity).pairs) == pairs


def test_settings_go_by_name():
    plan = bijex.plan(
        FRAME.astype("Int64"),
        capacity=pd.Series({"gemini": 0, " KECK ": inf}),
        demand={"nova": 2},
        after={"Moon": "comet"},
        available={"éVORA": True},
    )
    assert plan.pairs == [("Comet", "Keck"), ("Nova", "Keck"), ("Nova", "Évora")]
    assert (plan.total, plan.unserved.tolist(), plan.shortfalls) == (
        6,
        [2],
        [("Moon", 1, "waiting")],
    )


def test_each_shortfall_has_its_reason():
    cost = [[nan, nan], [inf, 1], [5, 1], [1, nan], [2, nan]]
    plan = bijex.plan(cost, available=[True, False], skip_cost=[None, None, 4, None, None])
    reasons = ["no_sensor", "unavailable", "too_costly", "full"]
    assert [shortfall.reason for shortfall in plan.shortfalls] == reasons


def test_changes_follow_names_as_they_come_and_go():
    before = pickle.loads(pickle.dumps(bijex.plan(FRAME)))
    assert "('Comet', 'Keck')" in repr(before)
    table = pd.DataFrame(before.pairs, columns=["task", "sensor"])
    for previous in before, before.pairs, dict(before.pairs), table:
        after = bijex.plan(FRAME.drop(index="Nova", columns="Keck"), capacity=2, previous=previous)
        assert after.changes == [("Comet", "Keck", "Gemini")]


def test_competing_required_tasks_are_named():
    with pytest.raises(bijex.InfeasibleError, match=r'"Comet", "Moon".*sensor "Keck"') as caught:
        bijex.plan(FRAME, required=True, available={"Gemini": False})
    assert pickle.loads(pickle.dumps(caught.value)).partial.pairs[0] == ("Comet", "Keck")


@pytest.mark.parametrize(
    ("cost", "options", "message"),
    [
        (FRAME, {"capacity": {"Gemeni": 2}}, 'no sensor "Gemeni"; the nearest is "Gemini"'),
        (FRAME, {"capacity": [1, 2]}, "there are 3 sensors"),
        (FRAME, {"demand": [1, 1.5, 1]}, "demand of task 'Nova' must be a whole number"),
        (FRAME, {"available": [0, 2, 1]}, "available of sensor 'Gemini' must be True or False"),
        (FRAME, {"after": ["Nova", "Comet", None]}, "could never start"),
        (FRAME, {"change_penalty": -1}, "change_penalty must be"),
        (FRAME, {"previous": [("Sun", "Hubble")]}, 'there is no task "Sun"'),
        (FRAME.rename(index={"Moon": "NOVA"}), {}, "'Nova' and 'NOVA' are the same name"),
        ([[1, 2]], {"previous": [(0, 2)]}, "there is no sensor 2"),
        ([[1, -inf]], {}, "task 0 on sensor 1 costs -inf"),
    ],
)
def test_bad_input_is_explained(cost, options, message):
    with pytest.raises(ValueError, match=message):
        bijex.plan(cost, **options)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0)])
def test_empty_problems(shape):
    plan = bijex.plan(np.zeros(shape), previous=[])
    assert (plan.pairs, plan.total, len(plan.unserved)) == ([], 0, shape[0])


@pytest.mark.parametrize("time_limit", [0, 0.002, 0.01])
def test_a_stopped_plan_keeps_within_capacities(time_limit):
    cost = np.outer(np.arange(3000.0), np.arange(300.0))
    plan = bijex.plan(cost, capacity=10, time_limit=time_limit)
    assert plan.status == "stopped" or time_limit > 0
    assert np.bincount(plan.cols, minlength=1).max() <= 10
    assert len(plan.rows) + len(plan.unserved) == 3000


def test_verify_accepts_just_the_best_plans():
    rng = np.random.default_rng(3)
    findings = set()
    for _ in range(300):
        cost, options = random_problem(rng, 7, 4)
        program, best = Program(cost, options), solve(cost, **options)
        assert bijex.verify(cost, best, **options)
        other = solve(cost + rng.integers(-2, 3, cost.shape), **options)
        kept = rng.random(len(other.rows)) < 0.95
        rows, cols = other.rows[kept], other.cols[kept]
        verdict = bijex.verify(cost, (rows, cols), **{"capacity": 1, **options})
        assert verdict.accepted == (
            program.values(rows, cols)[:3] == program.values(best.rows, best.cols)[:3]
        )
        findings.add(verdict.finding)
    assert findings == {"optimal", "best_partial", "suboptimal"}


@pytest.mark.parametrize(
    ("pairs", "total", "message"),
    [
        ([("Comet", "Évora")], None, "cannot do it"),
        ([("Comet", "Keck"), ("Moon", "Keck")], None, "over capacity"),
        ([("Comet", "Keck"), ("Comet", "Gemini")], None, "more sensors than it may have"),
        ([("Sun", "Keck")], None, "does not exist"),
        ([("Comet", "Keck")], 2, "the total is not"),
    ],
)
def test_verify_explains_a_bad_plan(pairs, total, message):
    verdict = bijex.verify(FRAME, {"pairs": pairs, "total": total}, capacity=1)
    assert not verdict
    assert message in verdict.message
