import csv
import itertools
import pickle
import signal

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
from scipy.sparse import csr_array

import bijex
from bijex import QapProblem

METHODS = ["auto", "faq", "sdp", "exact", "2opt"]

VALUES = {
    "small": lambda rng, shape: rng.integers(0, 4, shape),
    "signed": lambda rng, shape: rng.integers(-100, 100, shape).astype(np.int32),
    "sparse": lambda rng, shape: rng.integers(1, 9, shape) * (rng.random(shape) < 0.2),
    "edge_of_int16": lambda rng, shape: rng.choice([0, 1, 4095, 8191], shape),
    "large": lambda rng, shape: rng.integers(0, 10**6, shape),
    "huge": lambda rng, shape: 2**55 + rng.integers(0, 3, shape),
    "floats": lambda rng, shape: rng.normal(size=shape),
    "tiny": lambda rng, shape: rng.random(shape) * 1e-120,
    "stand_in": lambda rng, shape: np.where(rng.random(shape) < 0.1, 1e18, rng.random(shape)),
}


def make_problem(rng, kind, locations):
    def square(n):
        matrix = VALUES[kind](rng, (n, n))
        if rng.random() < 0.5:
            matrix = np.triu(matrix) + np.triu(matrix, 1).T
        if rng.random() < 0.5:
            np.fill_diagonal(matrix, 0)
        return np.asfortranarray(matrix) if rng.random() < 0.3 else matrix

    facilities = locations if rng.random() < 0.6 else int(rng.integers(0, locations + 1))
    count = int(rng.integers(0, facilities + 1)) // 2 if rng.random() < 0.4 else 0
    fixed = zip(rng.permutation(facilities)[:count], rng.permutation(locations), strict=False)
    linear = VALUES[kind](rng, (facilities, locations)) if rng.random() < 0.4 else None
    return QapProblem(square(facilities), square(locations), linear, dict(fixed))


def totals_of(problem, permutations):
    exact = object if problem.flow.dtype.kind == "i" else float
    p = np.array(permutations, int).reshape(len(permutations), len(problem.flow))
    routes = problem.distance.astype(exact)[p[:, :, None], p[:, None, :]]
    totals = (problem.flow.astype(exact) * routes).sum(axis=(1, 2))
    if problem.linear is not None:
        totals += problem.linear.astype(exact)[np.arange(p.shape[1]), p].sum(axis=1)
    return totals


def keeps_fixed(problem, permutation):
    return all(permutation[i] == k for i, k in problem.fixed.items())


@pytest.mark.parametrize("kind", VALUES)
def test_every_method_against_enumeration(rng, kind):
    for case in range(30):
        problem = make_problem(rng, kind, case % 7)
        sign = -1 if case % 2 else 1
        every = itertools.permutations(range(len(problem.distance)), len(problem.flow))
        best = min(sign * totals_of(problem, [p for p in every if keeps_fixed(problem, p)]))
        slack = 1e-9 * abs(best) if isinstance(best, float) else 0
        for method in METHODS:
            answer = bijex.qap(problem, method=method, maximize=sign < 0, seed=case)
            assert bijex.verify(problem, answer)
            assert abs(answer.total - totals_of(problem, [answer.permutation])[0]) <= 1e-9 * abs(
                answer.total
            ) * isinstance(answer.total, float)
            assert sign * answer.bound <= best + slack
            assert answer.status == "optimal" or method not in ("auto", "exact")
            assert (answer.status == "optimal") == (answer.gap == 0) or kind == "huge"
            if answer.status == "optimal":
                assert sign * answer.total <= best + slack


@pytest.mark.parametrize("kind", ["small", "signed", "sparse", "edge_of_int16", "large", "floats"])
def test_no_swap_improves_on_the_search(rng, kind):
    for locations in 15, 16, 17, 23, 33:
        problem = make_problem(rng, kind, locations)
        answer = bijex.qap(problem)
        polished = bijex.qap(problem, method="2opt", start=answer)
        assert keeps_fixed(problem, answer.permutation)
        assert polished.total == answer.total >= answer.bound


@pytest.mark.parametrize("role", ["distance", "linear"])
def test_a_stand_in_for_cannot_hides_nothing(rng, role):
    for n in 11, 18:
        flow, distance, linear = rng.random((3, n, n))
        problem = QapProblem(flow * (rng.random((n, n)) < 0.2), distance, linear)
        barred = rng.random((n, n)) < 0.05
        modest, huge = (
            bijex.qap(problem._replace(**{role: np.where(barred, cost, getattr(problem, role))}))
            for cost in (1e6, 1e18)
        )
        assert huge.total == pytest.approx(modest.total, rel=0.02)
        assert (huge.status == "optimal") == (n == 11)


def test_rounding_for_the_search_finds_a_planted_answer(rng):
    flow, distance, truth = planted(rng, 64)
    linear = -np.eye(64)[truth] * rng.random((64, 64))
    answer = bijex.qap(flow, -distance, linear=linear * 20)
    assert answer.permutation.tolist() == truth.tolist()


def planted(rng, n):
    flow, truth = rng.random((n, n)), rng.permutation(n)
    distance = np.empty((n, n))
    distance[np.ix_(truth, truth)] = flow
    return flow, distance, truth


def test_a_large_problem_starts_from_faq(rng):
    flow, distance, truth = planted(rng, 300)
    answer = bijex.qap(flow, distance, maximize=True, time_limit=20)
    assert (answer.status, answer.permutation.tolist()) == ("optimal", truth.tolist())


@pytest.mark.parametrize("kind", ["signed", "floats"])
def test_threads_do_not_change_the_answer(rng, kind):
    problem = QapProblem(*VALUES[kind](rng, (2, 30, 30)))
    answers = [bijex.qap(problem, seed=5, threads=threads) for threads in (1, 3)]
    assert answers[0].permutation.tolist() == answers[1].permutation.tolist()
    assert answers[0].iterations == answers[1].iterations


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("time_limit", [0, 0.02])
def test_a_time_limit_leaves_a_whole_answer(rng, method, time_limit):
    problem = QapProblem(*rng.integers(0, 99, (2, 200, 200)))
    answer = bijex.qap(problem, method=method, time_limit=time_limit)
    assert bijex.verify(problem, answer)
    assert answer.bound < answer.total
    assert answer.status in {"auto": ["feasible"], "faq": ["feasible", "stopped"]}.get(
        method, ["stopped"]
    )


def test_a_target_ends_a_search(rng):
    problem = QapProblem(*rng.integers(0, 99, (2, 40, 40)))
    target = bijex.qap(problem, method="faq", maximize=True).total
    answer = bijex.qap(problem, maximize=True, target=target, time_limit=1000)
    assert answer.status == "feasible"
    assert answer.total >= target


def test_ctrl_c_ends_a_search(rng):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            bijex.qap(*rng.random((2, 40, 40)), time_limit=1000)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_names_line_up_in_any_order(rng):
    flow, distance, linear = rng.integers(0, 9, (3, 4, 4))
    rooms, sites = list("abcd"), list("wxyz")
    expected = bijex.qap(flow, distance, linear=linear, fixed=[(1, 2)])
    problem = QapProblem(
        pd.DataFrame(flow, rooms, rooms)[rooms[::-1]],
        pd.DataFrame(distance, sites, sites),
        pd.DataFrame(linear, rooms, sites).iloc[::-1, ::-1],
        {"b": "y"},
    )
    answer = pickle.loads(pickle.dumps(bijex.qap(problem)))
    assert answer.total == expected.total
    assert ("b", "y") in answer.pairs
    assert bijex.verify(problem._replace(flow=problem.flow.iloc[::-1]), answer)


def test_absent_flows_are_zero(rng):
    flow, distance = VALUES["sparse"](rng, (8, 8)), rng.integers(1, 9, (8, 8))
    total = bijex.qap(flow, distance).total
    assert bijex.qap(csr_array(flow), distance.tolist()).total == total
    assert bijex.qap(np.ma.masked_equal(flow, 0), distance).total == total


SQUARE = np.ones((3, 3), int)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"flow": np.ones((3, 2))}, "flow is 3 x 2, but must be square"),
        ({"distance": np.ones((2, 2))}, "3 facilities, but distance has only 2 locations"),
        ({"distance": None}, "give flow and distance"),
        ({"linear": np.ones((3, 4))}, "linear is 3 x 4"),
        ({"flow": np.diag([1, np.nan, 1])}, "flow is NaN at row 1, column 1"),
        ({"distance": np.triu(np.full((3, 3), np.inf), 2).T}, "infinite at row 2, column 0"),
        ({"distance": np.ma.masked_equal(np.eye(3), 0)}, "missing at row 0, column 1"),
        ({"flow": SQUARE << 62, "distance": SQUARE << 62}, "could pass 2\\^126"),
        ({"flow": SQUARE * 1e200, "distance": SQUARE * 1e200}, "scale the matrices down"),
        ({"fixed": [(0, 1), (0, 2)]}, "facility 0 is fixed to two locations, 1 and 2"),
        ({"fixed": {0: 1, 2: 1}}, "facilities 0 and 2 are both fixed to location 1"),
        ({"fixed": [(0, 3)]}, "outside the 3 facilities and 3 locations"),
        ({"fixed": [("a", 1)]}, "'a', which is not a facility"),
        ({"fixed": [1, 2]}, "must hold pairs"),
        ({"start": [0, 0, 1]}, "both at location 0"),
        ({"start": [0, 1]}, "start places 2 facilities"),
        ({"method": "tabu"}, "method is 'tabu'"),
        ({"seed": -1}, "seed is -1"),
        ({"distance": np.ones((301, 301)), "method": "sdp"}, "300 at most"),
        ({"distance": np.ones((301, 301)), "method": "exact"}, "256 at most"),
        ({"distance": csr_array((10001, 10001))}, "the limit is 10000"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        bijex.qap(**{"flow": SQUARE, "distance": SQUARE, **arguments})


def test_verify_tells_what_is_wrong(rng):
    problem = QapProblem(*rng.integers(0, 99, (2, 3, 3)))
    inverse_total = bijex.verify(problem, [2, 0, 1]).total
    assert bijex.verify(problem, [1, 1, 0]).finding == "bad_pair"
    assert bijex.verify(problem, [1, 0]).finding == "incomplete"
    assert bijex.verify(problem._replace(fixed={0: 0}), [1, 0, 2]).finding == "bad_pair"
    verdict = bijex.verify(problem, {"permutation": [1, 2, 0], "total": inverse_total})
    assert verdict.finding == "wrong_total"
    assert "inverse" in verdict.message


@pytest.mark.parametrize("method", ["faq", "2opt"])
def test_the_drop_in_gives_scipys_answers(rng, method):
    for case in range(16):
        a, b = rng.random((2, 12, 12)) * (rng.random((2, 12, 12)) < (0.5, 1)[case % 2])
        a, b = a + a.T * (case & 2), b + b.T * (case & 4) / 4
        options = {"maximize": case % 3 == 0, "partial_match": [[3, 5]] if case & 8 else None}
        if method == "faq":
            options |= {"P0": ["barycenter", "randomized"][case % 2], "shuffle_input": case % 3}
        ours, theirs = (
            module.quadratic_assignment(a, b, method, options | {"rng": np.random.default_rng(1)})
            for module in (bijex.scipy, scipy.optimize)
        )
        assert (ours.col_ind.tolist(), ours.nit) == (theirs.col_ind.tolist(), theirs.nit)
        assert ours.fun == pytest.approx(theirs.fun)


def relaxation_by_cvxpy(cp, a, b):
    n = len(a)
    values, vectors = np.linalg.eigh(b)
    x, ones, off = cp.Variable((n, n), nonneg=True), np.ones(n), ~np.eye(n, dtype=bool)
    rules, y = [x @ ones == 1, x.T @ ones == 1], 0
    for sign in 1, -1:
        root = vectors * np.sqrt(np.maximum(sign * values, 0))
        part, whole = cp.Variable((n, n), symmetric=True), root @ root.T
        rules += [cp.bmat([[part, x @ root], [(x @ root).T, np.eye(n)]]) >> 0]
        rules += [cp.diag(part) == x @ np.diag(whole), part @ ones == x @ whole @ ones]
        y = y + sign * part
    rows = b[off].reshape(n, n - 1)
    low, high = (cp.outer(x @ edge, ones) for edge in (rows.min(1), rows.max(1)))
    rules += [cp.multiply(off, y - low) >= 0, cp.multiply(off, high - y) >= 0]
    return cp.Problem(cp.Minimize(cp.trace(a @ y)), rules).solve(solver="SCS", eps=1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_sdp_bound_is_cvxpys(rng):
    cp = pytest.importorskip("cvxpy")
    a, b = (np.triu(m, 1) + np.triu(m, 1).T for m in rng.random((2, 8, 8)))
    expected = max(relaxation_by_cvxpy(cp, a, b), relaxation_by_cvxpy(cp, b, a))
    assert bijex.qap(a, b, method="sdp").bound == pytest.approx(expected, rel=2e-3)


def test_public_files_load_and_their_solutions_are_explained(data_dir):
    for folder in data_dir / "qaplib", data_dir / "qap-hard":
        with (folder / "best_known.tsv").open() as listing:
            rows = list(csv.DictReader(listing, delimiter="\t"))
        for row in rows:
            problem = bijex.read(folder / f"{row['name']}.dat")
            assert len(problem.flow) == int(row["n"])
            assert bijex.qap(problem, method="faq").bound <= int(row["value"])
            if not row["sln_status"].startswith("none"):
                verdict = bijex.verify(problem, folder / f"{row['name']}.sln")
                assert ("inverse" in verdict.message) == (row["sln_status"] == "inverted")
                assert bool(verdict) != row["sln_status"].startswith(("inverted", "wrong"))
