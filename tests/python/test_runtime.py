"""Instruction sets, threads, processes, signals and time limits."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import bijex
from oracle import check_layout, solve
from problems import PATTERNS, random_pattern, random_problem, random_shape, to_sparse


def run_python(code, **environment):
    """Runs in this folder, so that the code can import these tests."""
    package_parent = str(Path(bijex.__file__).parents[1])
    return subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parent,
        env={**os.environ, "PYTHONPATH": package_parent, **environment},
        stdout=subprocess.PIPE,
        text=True,
        timeout=120,
        check=True,
    ).stdout


def fingerprints(threads):
    """One number for the pairs of each of many problems, most of which have many optima."""
    rng = np.random.default_rng(1)
    answers = []
    for pattern in PATTERNS:
        for least, most in (2, 9), (10, 33), (34, 128), (129, 256), (257, 400):
            cost, options = random_problem(rng, pattern, random_shape(rng, least, most))
            answers.append(solve(cost, threads=threads, **options))
            answers.append(solve(to_sparse(cost[:150, :150]), threads=threads, **options))
        answers.append(bijex.assign(PATTERNS[pattern](rng, 1100, 1100), threads=threads))
        answers += bijex.assign_k_best(PATTERNS[pattern](rng, 20, 20), 5, threads=threads)
    for metric in "sqeuclidean", "euclidean", "manhattan", "cosine":
        x, y = rng.integers(1, 9, (2, 700, 3))
        answers.append(bijex.assign_points(x, y, metric=metric, threads=threads))
    return [hash(tuple(answer.pairs)) for answer in answers]


@pytest.fixture(scope="module")
def expected_fingerprints():
    return fingerprints(threads=1)


@pytest.mark.parametrize("simd", ["baseline", "avx2", "avx512"])
def test_same_pairs_on_every_instruction_set(simd, expected_fingerprints):
    if run_python("import bijex; print(bijex.simd_name())", BIJEX_SIMD=simd).strip() != simd:
        pytest.skip(f"this processor lacks {simd}")
    code = "import test_runtime; print(*test_runtime.fingerprints(threads=3))"
    assert list(map(int, run_python(code, BIJEX_SIMD=simd).split())) == expected_fingerprints


def test_import_loads_no_heavy_package():
    code = "import sys, bijex; bijex.assign(range(0)); print(*sys.modules)"
    assert not {"scipy", "pandas", "torch"} & set(run_python(code).split())


def test_eight_threads_at_once(rng):
    shapes = [random_shape(rng, 1, rng.choice([10, 100, 300])) for _ in range(30)]
    problems = [random_problem(rng, random_pattern(rng), shape) for shape in shapes]

    def solve_all(_=None):
        return [solve(cost, **options).pairs for cost, options in problems]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(solve_all, range(8))) == [solve_all()] * 8


def test_a_forked_child_solves_with_threads():
    code = """if True:
        import os, numpy as np, bijex
        costs = np.random.default_rng(0).random((4, 700, 700))
        def totals():
            answers = [*bijex.assign_batch(costs, threads=2), bijex.assign(costs[0])]
            return [answer.total for answer in answers]
        expected = totals()
        if os.fork() == 0:
            os._exit(totals() != expected)
        print(os.wait()[1], totals() == expected)
    """
    assert run_python(code).split() == ["0", "True"]


# Each would run for minutes or more, from a small input.
LONG_SOLVES = {
    "points": lambda rng, **options: bijex.assign_points(
        rng.random((200_000, 8)), rng.random((200_000, 8)) + 1, **options
    ),
    "k_best": lambda rng, **options: bijex.assign_k_best(rng.random((25, 25)), 10**9, **options)[
        -1
    ],
    "batch": lambda rng, **options: bijex.assign_batch(
        [PATTERNS["shifted"](rng, 1500, 1500)] * 1000, threads=2, **options
    )[-1],
}


@pytest.mark.parametrize("name", LONG_SOLVES)
def test_ctrl_c_stops_a_long_solve(rng, name):
    """The signal comes from a thread, which runs only if the solve has released the lock."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            LONG_SOLVES[name](rng)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert bijex.assign([[1, 2], [3, 5]]).total == 5


@pytest.mark.parametrize("name", LONG_SOLVES)
def test_a_time_limit_stops_a_long_solve(rng, name):
    assert LONG_SOLVES[name](rng, time_limit=0.05).status == "stopped"


def test_conversion_counts_against_the_time_limit(rng):
    class SlowToLoad:
        def __array__(self, dtype=None, copy=None):
            time.sleep(0.3)
            return rng.random((500, 500))

    assert bijex.assign(SlowToLoad(), time_limit=0.2).status == "stopped"


@pytest.mark.parametrize("time_limit", [0, 0.001, 0.004, 0.01])
@pytest.mark.parametrize("pattern", ["shifted", "grid"])
def test_a_stopped_answer_is_a_valid_partial_matching(rng, pattern, time_limit):
    cost = PATTERNS[pattern](rng, 1200, 1250)
    answer = bijex.assign(cost, time_limit=time_limit)
    check_layout(cost, answer)
    assert answer.status == "stopped" or (time_limit > 0 and bijex.verify(cost, answer))
    assert bijex.verify(cost, bijex.assign(cost, warm_start=answer))
