"""Quadratic assignment's named methods: FAQ against SciPy's, and the time to a proof."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.optimize
from scipy.spatial.distance import cdist

import bijex
from families import Array
from report import Row, Settings, duration, speed_up, table

PACKAGES = ["SciPy"]
TARGET = 3


def timed(call: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call(*arguments, **keywords)
    return time.perf_counter() - start, result


def make_pair(family: str, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
    a, b = rng.random((2, n, n))
    if family == "asymmetric":
        return a, b
    if family == "symmetric":
        return a + a.T, b + b.T
    points = rng.random((n, 2))
    return a * (b < 0.1), cdist(points, points)


def compare_faq(family: str, n: int, rounds: int) -> Row:
    rng = np.random.default_rng(0)
    times, ratios, excess = [], [], []
    for _ in range(rounds):
        pair = make_pair(family, rng, n)
        ours, answer = timed(bijex.scipy.quadratic_assignment, *pair)
        theirs, reference = timed(scipy.optimize.quadratic_assignment, *pair)
        times.append(ours)
        ratios.append(theirs / ours)
        excess.append(100 * (answer.fun / reference.fun - 1))
    ratio = statistics.median(ratios)
    return [
        f"{family}, n = {n}",
        duration(statistics.median(times)),
        speed_up(ratio),
        f"{TARGET}x{'' if ratio >= TARGET else ', missed'}",
        f"{statistics.mean(excess):+.3f}%",
    ]


def time_proofs(settings: Settings) -> str:
    rows = [["Proved by `exact`", "Slowest", "Target"]]
    for title, pattern, target in ("n = 12", "*[a-z]12*.dat", 1), ("nug15", "nug15.dat", 60):
        paths = (settings.data / "qaplib").glob(pattern) if settings.data else ()
        problems = [p for p in map(bijex.read, paths) if len(p.flow) <= 15]
        runs = [timed(bijex.qap, problem, method="exact", threads=1) for problem in problems]
        if any(answer.status != "optimal" for _, answer in runs):
            raise RuntimeError(f"{title} was not proved")
        slowest = duration(max(seconds for seconds, _ in runs)) if runs else "no BIJEX_DATA"
        rows.append([title, slowest, f"{target} s"])
    return table(rows)


def run(settings: Settings) -> str:
    rows = [["FAQ", "bijex", "Speed-up over SciPy", "Target", "Total against SciPy's"]]
    for n, rounds in (100, 21), (1000, 3):
        for family in "asymmetric", "symmetric", "planar":
            rows.append(compare_faq(family, settings.scaled(n), rounds))
    return f"{table(rows)}\n\n{time_proofs(settings)}"
